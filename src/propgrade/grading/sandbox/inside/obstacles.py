"""Tells where this machine, and not the student, stands in the way.

An obstacle is only a claim. It earns no mark: it has a failing answer held for a person.
"""

import ast
import builtins
import difflib
import errno
import linecache
import re
import sys
from collections.abc import Callable
from types import FrameType, ModuleType, SimpleNamespace
from typing import Any, NoReturn

from propgrade.grading.sandbox.channel import printable
from propgrade.grading.sandbox.inside.other_versions import may_be_from_other_version
from propgrade.model.holds import Obstacle, Reason

IMPORT = builtins.__import__
REFUSALS = (errno.EPERM, errno.EACCES, errno.EXDEV, errno.EROFS, errno.ENOSYS, errno.ENOTTY)
LIMITS = (errno.ENOMEM, errno.EFBIG, errno.EMFILE, errno.ENOSPC)
# Libraries often give no type or code to tell these by, so their messages have to do.
NO_MEMORY = re.compile(r"can't allocate memory|can't start new thread|bad_alloc|out of memory")
REFUSED = re.compile(
    r"name resolution|urlopen error|Max retries exceeded|not permitted|unable to open database"
)
REMOVED = re.compile(r"was removed (in|from)|was a deprecated alias")
# Before Python 3.14, new syntax came to f-strings, generics and `except` alone.
MAY_BE_NEWER = re.compile(r"""(?im)\b(r?[ft]|[ft]r)["']|^\s*(type|def|class) +\w+ *[\[=]|except""")


class NoInput(EOFError):
    """What `input()` raises in grading."""


class Folder:
    path = "\0"  # the student's, once this process has one


def is_theirs(file: str) -> bool:
    """Whether code comes from the student's cells or files."""
    is_in_folder = file.startswith(Folder.path) or not file.startswith(("/", "<"))
    is_module = is_in_folder and file.endswith(".py") and not file.endswith("_support.py")
    return is_module or file.startswith("<ipython-input")


def obstacle_in(error: BaseException | None) -> Obstacle | None:
    """Looks at the errors behind this one too, since libraries wrap them."""
    for _ in range(10):
        if error is None:
            break
        if reason := reason_for(error):
            return Obstacle(reason, printable(f"{type(error).__name__}: {error}"))
        error = error.__cause__ or error.__context__
    return None


def reason_for(error: BaseException) -> Reason | None:
    if isinstance(error, ImportError) or MissingLibrary.__name__ in str(error):
        return Reason.MISSING_LIBRARY
    if isinstance(error, AttributeError) and is_from_another_version(error):
        return Reason.MISSING_LIBRARY
    if isinstance(error, SyntaxError):
        source = "".join(linecache.getlines(error.filename or ""))
        return Reason.NEWER_SYNTAX if is_newer_syntax(source) else None
    code = getattr(error, "errno", None)
    if isinstance(error, FileNotFoundError):
        return Reason.MISSING_FILE
    if code in LIMITS or NO_MEMORY.search(str(error)):
        return Reason.RESOURCE_LIMIT
    is_refused = code in REFUSALS or REFUSED.search(str(error)) or isinstance(error, NoInput)
    if is_refused:
        return Reason.REFUSED_BY_SANDBOX
    return Reason.OTHER_VERSION if may_be_from_other_version(error, is_theirs) else None


def is_from_another_version(error: AttributeError) -> bool:
    """Whether a library lacks a name that is no slip of the finger, as NumPy now lacks `trapz`."""
    library = error.obj
    if REMOVED.search(str(error)):
        return True
    if not isinstance(library, ModuleType) or is_theirs(vars(library).get("__file__") or ""):
        return False
    is_typo = difflib.get_close_matches(error.name or "", dir(library), 1, cutoff=0.85)
    return not is_typo


def is_newer_syntax(source: str) -> bool:
    """Whether this Python cannot parse it, but a later one can."""
    if not MAY_BE_NEWER.search(source):
        return False
    try:
        ast.parse(source)
    except SyntaxError:
        import libcst

        try:
            libcst.parse_module(source)
        except Exception:
            return False
        return True
    return False


class MissingLibrary:
    """Stands for what could not be imported. Naming it is free, and using it raises the error."""

    def __init__(self, error: ImportError) -> None:
        self.__error = error

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return self

    def fail(self, *_: Any, **__: Any) -> NoReturn:
        raise self.__error.with_traceback(None)

    def in_annotation(self, other: Any) -> "MissingLibrary":
        return self

    __or__ = __ror__ = __getitem__ = in_annotation
    __call__ = __bool__ = __iter__ = __float__ = __index__ = __array__ = __mro_entries__ = fail


def forgive_imports(note: Callable[[Obstacle], None]) -> None:
    """A student's import that fails gives a `MissingLibrary`, unless their own `try` awaits it."""

    def import_(name: str, *args: Any, **kwargs: Any) -> Any:
        frame = sys._getframe(1)
        if len(args) < 3 or not is_theirs(frame.f_code.co_filename):
            return IMPORT(name, *args, **kwargs)
        wanted = args[2] or ()
        try:
            module = IMPORT(name, *args, **kwargs)
        except ImportError as error:
            if "*" in wanted or is_in_try(frame):
                note(
                    Obstacle(Reason.MISSING_LIBRARY, printable(f"{type(error).__name__}: {error}"))
                )
            if is_in_try(frame):
                raise
            if "*" in wanted:
                return SimpleNamespace()
            package = None if wanted else sys.modules.get(name.partition(".")[0])
            return package or MissingLibrary(error)
        if "*" in wanted or all(hasattr(module, part) for part in wanted) or is_in_try(frame):
            return module
        gone = {n: MissingLibrary(ImportError(f"cannot import {n} from {name}")) for n in wanted}
        return SimpleNamespace(**{n: getattr(module, n, gone[n]) for n in wanted})

    builtins.__import__ = import_


def is_in_try(frame: FrameType) -> bool:
    try:
        tree = ast.parse("".join(linecache.getlines(frame.f_code.co_filename)))
    except SyntaxError:
        return True
    guards = (node for node in ast.walk(tree) if isinstance(node, ast.Try | ast.With))
    return any(g.lineno <= frame.f_lineno <= (g.body[-1].end_lineno or 0) for g in guards)
