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


class Imprecise(AssertionError):
    """A result is wrong only in digits that are not usually shown."""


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
    except (np.linalg.LinAlgError, OverflowError) as error:
        if not subject.calls:
            raise
        return AssertionError(f"That result cannot be used: {error}")
    return None


def explain(subject: Subject, failure: Exception) -> list[tuple[str, str]]:
    """A failure as lines: "code", "text", or an "error" that would have broken any property."""
    lines = []
    is_error = not (isinstance(failure, AssertionError) and subject.calls[-1].conforms)
    calls = subject.calls[-1:] if is_error else subject.calls
    if len(calls) > 3:
        lines.append(("text", f"The last of {len(calls)} calls:"))
        calls = calls[-1:]
    digits = 13 if isinstance(failure, Imprecise) else 6
    for call in calls:
        lines.append(("code", as_call(subject.name, call.args, call.kwargs)))
        if call.returned:
            lines.append(("text", f"returned {clip(show(call.result, digits, most=60), 1000)}"))
    message = clip(str(failure), 1000) or "That breaks this property."
    lines.append(("error" if is_error else "text", message))
    if isinstance(failure, Raised) and failure.line:
        line, _, inner = failure.line.partition("\n")
        lines += [("text", "Your line:"), ("code", line)]
        if inner:
            lines += [("text", "led to this one; either may be at fault:"), ("code", inner)]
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
    lines = lines_at_fault(error, frames) if frames else [getattr(error, "text", "") or ""]
    line = "\n".join(clip(text.strip().split("\n")[0], 299 // len(lines)) for text in lines)
    message = error.msg if isinstance(error, SyntaxError) else error  # without a cell's file name
    return Raised(type(error).__name__, clip(str(message), 500), line)


def lines_at_fault(error: BaseException, frames: list[traceback.FrameSummary]) -> list[str]:
    """The line that raised. If that is a helper's, the line that called it comes first, since a
    right helper fails on wrong arguments. No argument can cause an unknown name, though."""
    outer, inner = frames[0], frames[-1]
    caller = [frame for frame in frames if frame.name == outer.name][-1]
    helpers = [f for f in frames[frames.index(caller) + 1 :] if not f.name.startswith("<")]
    is_certain = isinstance(error, NameError) or outer.name == "<module>"
    suspects = [caller, inner] if helpers and not is_certain else [inner]
    return list(dict.fromkeys(frame.line or "" for frame in suspects))
