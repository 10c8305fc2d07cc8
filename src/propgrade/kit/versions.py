"""Tells a student when their libraries differ from the grader's in a way that matters."""

import ast
import contextlib
import inspect
import linecache
import re
import sys
import textwrap
import warnings
from collections.abc import Iterator, Sequence
from typing import Any

from propgrade.kit.handout import HANDOUT, is_students_file
from propgrade.kit.pandas_idioms import changed_idioms
from propgrade.kit.wording import clip


def release_of(version: str) -> tuple[int, ...]:
    """Its first two numbers. A later one only mends bugs."""
    return tuple(map(int, [*re.findall(r"\d+", version), "0"][:2]))


@contextlib.contextmanager
def warnings_of_change() -> Iterator[list[warnings.WarningMessage]]:
    """Keeps those by which a library announces a change, and drops all others."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("ignore")
        warnings.simplefilter("default", FutureWarning)
        warnings.simplefilter("default", DeprecationWarning)
        yield caught


def version_notes(answer: Any, caught: Sequence[warnings.WarningMessage]) -> list[str]:
    notes, older = [], {}
    for library, (oldest, graders) in HANDOUT.versions.items():
        own = getattr(sys.modules.get(library), "__version__", graders)
        if release_of(own) < release_of(oldest):
            notes.append(f"You have {library} {own}, but the course needs {oldest} or later.")
        elif release_of(own)[0] > release_of(graders)[0]:
            notes.append(f"You have {library} {own}. Avoid what is new since grading's {graders}.")
        if release_of(own) < release_of(graders):
            older[library] = release_of(own), release_of(graders)
    risks = [*announced_changes(caught)] if older else []
    if "pandas" in older and older["pandas"][0] < (3,) <= older["pandas"][1]:
        risks += silent_changes(answer)
    if risks:
        used = " and ".join(f"{library} {HANDOUT.versions[library][1]}" for library in older)
        notes.append(f"Grading uses {used}, later than yours. Write this so that it works there:")
        notes += [f"  {clip(risk, 300)}" for risk in list(dict.fromkeys(risks))[:3]]
    return [f"  ! {note}" for note in notes]


def announced_changes(caught: Sequence[warnings.WarningMessage]) -> Iterator[str]:
    for warning in caught:
        if is_students_file(warning.filename):
            line = linecache.getline(warning.filename, warning.lineno).strip()
            yield f"`{line}`: {' '.join(str(warning.message).split())}"


def silent_changes(answer: Any) -> Iterator[str]:
    for function in vars(answer).values() if inspect.isclass(answer) else [answer]:
        with contextlib.suppress(TypeError, OSError, SyntaxError):  # it has no source
            tree = ast.parse(textwrap.dedent(inspect.getsource(function)))
            for code, risk in changed_idioms(tree, has_categories=False):
                yield f"`{code}` {risk}."
