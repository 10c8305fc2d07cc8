"""The one support file of a release."""

import inspect
import json
import math
import pprint
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from propgrade.author.exercise import Exercise
from propgrade.author.loading import Graders
from propgrade.author.places import PACKAGES
from propgrade.author.sources import CourseSource, check_flattens
from propgrade.build.checks.choosing import Checks
from propgrade.build.lesson import SUPPORT, Lesson
from propgrade.kit.pasting import as_code, imports_for
from propgrade.kit.trial import keys_used
from propgrade.model.errors import Problem
from propgrade.model.home import ENGINE

TEMPLATE = '''\
"""Checks, plots and data for the notebook {assignment}.ipynb. Keep this file beside it."""

from __future__ import annotations

{imports}


{definitions}


HANDOUT.exercises = {{
{exercises}
}}
HANDOUT.origins = {origins}
HANDOUT.variables = {variables!r}
HANDOUT.versions = {versions!r}
HANDOUT.files = {files!r}
explain_errors()
follow_saved_files()


def check(name):
    """Runs the public properties of the exercise with this name."""
    check_exercise(name, sys._getframe(1).f_globals)
'''
KIT_NAMES = {  # that the template and the cases use, by module
    "handout": ["HANDOUT", "PublicExercise"],
    "forms": ["Form"],
    "selfcheck": ["sys", "check_exercise"],
    "lesson_cells": ["explain_errors"],
    "saved_files": ["follow_saved_files"],
    "pasting": ["np"],
}
HEADING = '"""The public tests of the notebook {assignment}.ipynb. Keep this file beside it."""\n'
PUBLIC_FIELDS = "style", "source", "expected", "reads_prints", "success_message", "failure_message"
LEAST_SECONDS = 5  # for one call in a student's check, on a machine that may be slow


def support_source(
    root: Path,
    lesson: Lesson,
    graders: Graders,
    checks_of: Mapping[str, Checks],
    budgets: Mapping[str, float],
    files: Iterable[str],
) -> str:
    source = CourseSource(root, SUPPORT)
    wanted = [
        (ENGINE / "kit" / f"{m}.py", name) for m, names in KIT_NAMES.items() for name in names
    ]
    for module, name in lesson.imports:
        if not (file := source.locate(module)) or name not in source.module(file).bindings:
            raise Problem(f"{lesson.place_of(module)}: {module} does not define {name}.")
        wanted.append((file, name))
    entries = []
    for name, exercise in graders.exercises.items():
        checks = checks_of[name]
        needed: list[Callable[..., Any]] = [type(exercise.form), *(check for check, _ in checks)]
        wanted += [(Path(inspect.getfile(each)), each.__name__) for each in needed]
        entries += public_exercise(exercise, checks, budgets[name])
    pieces = source.gather(wanted)
    check_flattens(pieces, [*PACKAGES, "propgrade", "hypothesis"], "the support file")
    for piece in pieces:
        if piece.name == "check" or piece.name in graders.exercises:
            raise Problem(f"{piece.place}: the notebook has its own {piece.name}. Rename this one.")
    imports = {piece.text for piece in pieces if piece.is_import}
    imports.update(imports_for("\n".join(entries)))
    return TEMPLATE.format(
        assignment=lesson.file.stem,
        imports="\n".join(sorted(imports, key=import_order)),
        definitions="\n\n\n".join(piece.text for piece in pieces if not piece.is_import),
        exercises="\n".join(entries),
        origins=as_literal(lesson.origins()),
        variables=lesson.variables(),
        versions=lesson.versions,
        files=sorted(files),
    )


def plain_tests_source(lesson: Lesson) -> str:
    """The part of the support file that runs a master's public tests, if it needs one."""
    test_cells = lesson.master.test_cells if lesson.master else {}
    public = {
        name: [{key: getattr(test, key) for key in PUBLIC_FIELDS} for test in each.shipped_tests]
        for name, each in test_cells.items()
        if each.shipped_tests
    }
    runner = (ENGINE / "kit" / "plain_tests.py").read_text("utf-8").partition("\n")[2]
    tests = pprint.pformat(public, width=100, sort_dicts=False)
    return f"{runner}\n\nPUBLIC_TESTS.update({tests})\n" if public else ""


def masters_support(lesson: Lesson, of_exercises: str) -> str:
    """A master with nothing for students to run has no support file."""
    if not (tests := plain_tests_source(lesson)):
        return of_exercises
    return (of_exercises or HEADING.format(assignment=lesson.file.stem)) + tests


def public_exercise(exercise: Exercise, checks: Checks, budget: float) -> list[str]:
    """The lines of its entry in `HANDOUT.exercises`."""
    lines = [
        f"    {exercise.name!r}: PublicExercise(",
        f"        {exercise.form!r},",
        f"        {exercise.forbid!r},",
        "        [",
    ]
    for check, cases in checks:
        rows = [f"                {as_code(keys_used(check, case))}," for case in cases]
        lines += [f"            ({check.__name__}, [", *rows, "            ]),"]
    rest = max(LEAST_SECONDS, math.ceil(budget)), exercise.given, exercise.file
    return [*lines, "        ],", *(f"        {value!r}," for value in rest), "    ),"]


def lesson_calls_source(calls: Mapping[str, Sequence[str]]) -> str:
    """The end of the support file, which is known only once the lesson has run."""
    return f"\n\nHANDOUT.lesson_calls = {as_literal(calls)}\n"


def as_literal(texts: Mapping[str, object]) -> str:
    return json.dumps(texts, indent=4, ensure_ascii=False)


def import_order(line: str) -> tuple[bool, str]:
    return line.startswith("from"), line
