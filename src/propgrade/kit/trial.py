"""One property on one case: the calls that it made, and how it ended."""

import copy
import inspect
import traceback
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from propgrade.kit.failures import Imprecise, Raised, Stopped, Unusable, WrongForm
from propgrade.kit.objects import ObjectNumber
from propgrade.kit.subjects import Call, Invoke, Subject
from propgrade.kit.tables import is_pandas_table
from propgrade.kit.tensors import (
    BACKWARD,
    backward_pass,
    copy_of_tensor,
    holds_tensors,
    is_tensor,
    tensor_as_array,
    with_tensors,
)
from propgrade.kit.wording import clip, show

Case = Mapping[str, Any]
IMMUTABLE = frozenset({int, float, bool, str, type(None)})
MOST_LINES = 24  # of a counterexample that makes objects


class Discard(Exception):
    """The case does not meet the property's precondition."""


def keys_used(check: Callable[..., None], case: Case) -> dict[str, Any]:
    """The entries of a case that a property names as parameters."""
    code = check.__code__
    if code.co_flags & inspect.CO_VARKEYWORDS:
        return dict(case)
    names = code.co_varnames[1 : code.co_argcount + code.co_kwonlyargcount]
    return {name: case[name] for name in names if name in case}


@np.errstate(all="ignore")
def attempt(check: Callable[..., None], subject: Subject, case: Case) -> Exception | None:
    """Why the answer fails this case, or None. Any exception that escapes is the grader's."""
    subject.forget()
    try:
        check(subject, **keys_used(check, case))
    except (AssertionError, Raised, Stopped) as failure:
        if not subject.calls:
            raise
        return failure
    except (np.linalg.LinAlgError, OverflowError) as error:
        if not subject.calls:
            raise
        return AssertionError(f"That result cannot be used: {error}")
    except (ValueError, LookupError, TypeError, RuntimeError) as error:
        if not any(call.form.is_open for call in subject.calls):
            raise
        unusable = Unusable(f"That result cannot be used: {type(error).__name__}: {error}")
        unusable.__cause__ = error
        return unusable
    return None


def explain(subject: Subject, failure: Exception) -> list[tuple[str, str]]:
    """A failure as paragraphs: "code", its "result", other "text", or an "error" that would have
    broken any property."""
    is_error = isinstance(failure, Raised | Stopped | WrongForm)
    calls, digits = subject.calls, 13 if isinstance(failure, Imprecise) else 6
    if subject.form.makes_objects:
        lines = object_story(calls, digits)
    elif not subject.form.is_called:
        lines = [
            ("result", f"{subject.name} is {told_result(c, digits)}") for c in calls if c.returned
        ]
    else:
        is_long = len(calls) > 3 and not is_error
        lines = [("text", f"The last of {len(calls)} calls:")] if is_long else []
        for call in calls[-1:] if is_long or is_error else calls:
            lines.append(("code", call.code))
            lines += [("result", f"returned {told_result(call, digits)}")] if call.returned else []
    message = clip(str(failure), 1000) or "That breaks this property."
    lines.append(("error" if is_error else "text", message))
    return lines


def told_result(call: Call, digits: int) -> str:
    return clip(show(call.result, digits, most=60), 1000)


def object_story(calls: list[Call], digits: int) -> list[tuple[str, str]]:
    """Every call, since any may have left state behind, and the last few results."""
    lines = []
    if (skipped := len(calls) - MOST_LINES) > 0:
        lines.append(("text", f"After {skipped} earlier calls:"))
    plain = [c for c in calls if c.returned and not isinstance(c.raw, ObjectNumber | None)]
    for call in calls[-MOST_LINES:]:
        lines.append(("code", call.code))
        if any(call is told for told in plain[-3:]) or (call is calls[-1] and call.raw is None):
            lines += [("result", f"returned {told_result(call, digits)}")] if call.returned else []
    return lines


def changed_arguments(before: list[Any], after: list[Any]) -> list[int]:
    pairs = enumerate(zip(before, after))
    return [i for i, (old, new) in pairs if old is not new and not is_intact(old, new)]


def is_intact(old: Any, new: Any) -> bool:
    if isinstance(old, np.ndarray):
        same_layout = isinstance(new, np.ndarray) and new.shape == old.shape
        return same_layout and new.tobytes() == old.tobytes()
    if isinstance(old, np.random.Generator):  # it is there to be drawn from
        return True
    if is_pandas_table(old):
        return bool(old.equals(new) and old.index.names == new.index.names)
    if is_tensor(old):
        return is_tensor(new) and is_intact(tensor_as_array(old), tensor_as_array(new))
    if isinstance(old, list | tuple):
        return type(new) is type(old) and len(new) == len(old) and all(map(is_intact, old, new))
    if isinstance(old, dict):
        return isinstance(new, dict) and is_intact(list(old.items()), list(new.items()))
    return old is new or (type(new) is type(old) and bool(old == new))


def fresh(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return value.copy()
    if type(value) in IMMUTABLE:
        return value
    if type(value) in (list, tuple):  # several times faster than `deepcopy`
        return type(value)(map(fresh, value))
    if holds_tensors(value):  # PyTorch copies only those that belong to no graph
        return copy.deepcopy(with_tensors(value, copy_of_tensor))
    is_mutable = isinstance(value, (list, tuple, dict, set, np.random.Generator))
    return copy.deepcopy(value) if is_mutable or is_pandas_table(value) else value


def call_copying(
    function: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]
) -> tuple[Any, list[int]]:
    if BACKWARD in kwargs:
        return backward_pass(function, args, kwargs), []
    copies = [*map(fresh, args)]
    named = {name: fresh(value) for name, value in kwargs.items()} if kwargs else kwargs
    result = function(*copies, **named)
    return result, changed_arguments([*args, *kwargs.values()], [*copies, *named.values()])


def call_here(function: Callable[..., Any], is_theirs: Callable[[str], bool]) -> Invoke:
    """Calls a function of this process on copies. `is_theirs` knows the student's file names."""

    def invoke(args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple[Any, list[int]]:
        try:
            return call_copying(function, args, kwargs)
        except (MemoryError, Stopped):
            raise
        except (Exception, SystemExit) as error:
            raise as_raised(error, is_theirs) from error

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
