"""The student's own checks, which run in their kernel."""

import contextlib
import io
import os
import sys
import traceback
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from propgrade.kit.forms import Form
from propgrade.kit.shortcuts import find_shortcuts, module_names
from propgrade.kit.trial import Case, Discard, Raised, Subject, attempt, call_here, explain


@dataclass
class PublicExercise:
    form: Form
    forbid: Mapping[str, Sequence[str]]
    laws: Sequence[tuple[Callable[..., None], Sequence[Case]]]


def sentence_of(check: Callable[..., None]) -> str:
    return " ".join((check.__doc__ or "").split())


def is_unattempted(failure: Exception | None) -> bool:
    return isinstance(failure, Raised) and failure.kind == "NotImplementedError"


def waiting_for(error: BaseException) -> str:
    """The function whose stub raised this error."""
    return traceback.extract_tb(error.__traceback__)[-1].name


@contextlib.contextmanager
def when_ready() -> Iterator[None]:
    """Ends a lesson's cell with one polite line if it calls an unfinished exercise."""
    try:
        yield
    except NotImplementedError as error:
        print(f"Finish {waiting_for(error)} and run this cell again.")


def check_exercise(
    name: str, exercises: Mapping[str, PublicExercise], notebook: Mapping[str, Any]
) -> None:
    """Prints the public properties' verdicts; to stderr on failure, for `nbgrader validate`."""
    if os.environ.get("NBGRADER_EXECUTION") == "autograde":
        return
    with contextlib.redirect_stdout(io.StringIO()), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        passed, lines = public_verdicts(name, exercises[name], notebook)
    print("\n".join(lines), file=sys.stdout if passed else sys.stderr)


def public_verdicts(
    name: str, exercise: PublicExercise, notebook: Mapping[str, Any]
) -> tuple[bool, list[str]]:
    function = notebook.get(name)
    if not callable(function):
        return False, [f"{name} is not defined. Run the cell that defines it."]
    files = [*Path().glob("*/*.py"), *Path().glob("*.py")] if exercise.forbid else []
    modules = {
        m: f.read_text("utf-8", "replace") for f in files for m in module_names(f.as_posix())
    }
    for hit in find_shortcuts(name, exercise.forbid, notebook.get("In", []), modules):
        return False, [name, f"  {hit.rule}", f"  {hit.line}"]

    def is_theirs(file: str) -> bool:
        return file != __file__ and "-packages" not in file and "/lib/python" not in file

    subject = Subject(name, exercise.form, call_here(function, is_theirs))
    lines, failures = [], 0
    for check, cases in exercise.laws:
        failure = next(filter(None, (public_attempt(check, subject, c) for c in cases)), None)
        if failure and failure.__cause__ and is_unattempted(failure):
            stub = waiting_for(failure.__cause__)
            return False, [f"{name}: " + ("not attempted" if stub == name else f"needs {stub}")]
        lines.append(f"  {'✗' if failure else '✓'} {sentence_of(check)}")
        if failure:
            failures += 1
            lines += [f"      {line}" for _, line in explain(subject, failure)]
    total = len(exercise.laws)
    return not failures, [f"{name}: {total - failures} of {total} public checks pass", *lines]


def public_attempt(check: Callable[..., None], subject: Subject, case: Case) -> Exception | None:
    try:
        return attempt(check, subject, case)
    except Discard:
        return None
    except (ArithmeticError, ValueError) as error:
        return AssertionError(f"That result cannot be used: {error}")
