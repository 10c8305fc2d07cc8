"""One property on one case: the calls that it made, and how it ended."""

import copy
import inspect
import traceback
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from propgrade.kit.forms import Form
from propgrade.kit.wording import as_call, clip, show

Case = Mapping[str, Any]
# Calls an answer, and gives its result with the positions of the arguments that it changed.
Invoke = Callable[[tuple[Any, ...], dict[str, Any]], tuple[Any, list[int]]]


class Discard(Exception):
    """The case does not meet the property's precondition."""


class Raised(Exception):
    """The answer raised an exception."""

    def __init__(self, kind: str, message: str, line: str = "") -> None:
        super().__init__(f"It raised {kind}: {message}" if message else f"It raised {kind}.")
        self.kind, self.message, self.line = kind, message, line


class Stopped(Exception):
    """The answer's process hung, crashed or broke a limit."""


@dataclass
class Call:
    args: tuple[Any, ...]
    kwargs: dict[str, Any]
    returned: bool = False
    conforms: bool = False
    raw: Any = None  # the result as it came, before it was given its form
    result: Any = None
    changed: list[int] = field(default_factory=list)


class Subject:
    """The function under test, as a property sees it. It remembers its calls."""

    def __init__(self, name: str, form: Form, invoke: Invoke) -> None:
        self.name, self.form, self.invoke = name, form, invoke
        self.calls: list[Call] = []

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        call = Call(args, kwargs)
        self.calls.append(call)
        call.raw, call.changed = self.invoke(args, kwargs)
        call.returned, call.result = True, call.raw
        call.result = self.form.conform(call.raw, args, kwargs)
        call.conforms = True
        return call.result


def keys_used(check: Callable[..., None], case: Case) -> dict[str, Any]:
    """The entries of a case that a property names as parameters."""
    code = check.__code__
    if code.co_flags & inspect.CO_VARKEYWORDS:
        return dict(case)
    names = code.co_varnames[1 : code.co_argcount + code.co_kwonlyargcount]
    return {name: case[name] for name in names if name in case}


def attempt(check: Callable[..., None], subject: Subject, case: Case) -> Exception | None:
    """Why the answer fails this case, or None. Any exception that escapes is the grader's."""
    subject.calls = []
    try:
        with np.errstate(all="ignore"):
            check(subject, **keys_used(check, case))
    except (AssertionError, Raised, Stopped) as failure:
        if not subject.calls:
            raise
        return failure
    return None


def explain(subject: Subject, failure: Exception) -> list[tuple[str, str]]:
    """A failure as lines of two kinds, "code" and "text"."""
    lines = []
    calls = subject.calls if isinstance(failure, AssertionError) else subject.calls[-1:]
    if len(calls) > 3:
        lines.append(("text", f"The last of {len(calls)} calls:"))
        calls = calls[-1:]
    for call in calls:
        lines.append(("code", as_call(subject.name, call.args, call.kwargs)))
        if call.returned:
            lines.append(("text", f"returned {clip(show(call.result, most=60), 1000)}"))
    lines.append(("text", clip(str(failure), 1000) or "That breaks this property."))
    if isinstance(failure, Raised) and failure.line:
        lines += [("text", "Your line:"), ("code", failure.line)]
    return lines


def changed_arguments(before: list[Any], after: list[Any]) -> list[int]:
    pairs = enumerate(zip(before, after))
    return [i for i, (old, new) in pairs if old is not new and not is_intact(old, new)]


def is_intact(old: Any, new: Any) -> bool:
    if isinstance(old, np.ndarray):
        same_layout = isinstance(new, np.ndarray) and new.shape == old.shape
        return same_layout and new.tobytes() == old.tobytes()
    if isinstance(old, list | tuple):
        return type(new) is type(old) and len(new) == len(old) and all(map(is_intact, old, new))
    if isinstance(old, dict):
        return isinstance(new, dict) and is_intact(list(old.items()), list(new.items()))
    return old is new or (type(new) is type(old) and bool(old == new))


def fresh(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return value.copy()
    return copy.deepcopy(value) if isinstance(value, (list, tuple, dict, set)) else value


def call_here(function: Callable[..., Any], is_theirs: Callable[[str], bool]) -> Invoke:
    """Calls a function of this process on copies. `is_theirs` knows the student's file names."""

    def invoke(args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple[Any, list[int]]:
        originals = [*args, *kwargs.values()]
        copies = [fresh(value) for value in originals]
        try:
            result = function(*copies[: len(args)], **dict(zip(kwargs, copies[len(args) :])))
        except (MemoryError, Stopped):
            raise
        except (Exception, SystemExit) as error:
            raise as_raised(error, is_theirs) from error
        return result, changed_arguments(originals, copies)

    return invoke


def as_raised(error: BaseException, is_theirs: Callable[[str], bool]) -> Raised:
    frames = [f for f in traceback.extract_tb(error.__traceback__) if is_theirs(f.filename)]
    line = frames[-1].line if frames else getattr(error, "text", "")
    return Raised(type(error).__name__, clip(str(error), 500), clip((line or "").strip(), 300))
