"""The one support file of a release, and the proof that a release holds no secret."""

import ast
import inspect
import json
import math
import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from propgrade.author.forms import FORMS
from propgrade.author.loading import Graders
from propgrade.author.places import PACKAGES
from propgrade.author.stored import StoredAnswer
from propgrade.build.cases import LawCases
from propgrade.build.examples import examples_for
from propgrade.build.lesson import SUPPORT, Lesson
from propgrade.build.sources import Library, check_flattens
from propgrade.grading.sandbox.codec import decode
from propgrade.kit.pasting import as_code
from propgrade.kit.trial import Case, keys_used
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
explain_name_errors()


def check(name):
    """Runs the public properties of the exercise with this name."""
    check_exercise(name, sys._getframe(1).f_globals)
'''
KIT_NAMES = {  # that the template and the cases use, by module
    "handout": ["HANDOUT", "PublicExercise"],
    "forms": list(FORMS),
    "selfcheck": ["sys", "check_exercise"],
    "lesson_cells": ["explain_name_errors"],
    "pasting": ["np"],
}
LEAST_SECONDS = 5  # for one call in a student's check, on a machine that may be slow


def support_source(
    root: Path,
    lesson: Lesson,
    graders: Graders,
    cases: Mapping[str, Sequence[LawCases]],
    budgets: Mapping[str, float],
    seed: int,
) -> str:
    library = Library(root, SUPPORT)
    wanted = [
        (ENGINE / "kit" / f"{m}.py", name) for m, names in KIT_NAMES.items() for name in names
    ]
    for module, name in lesson.imports:
        if not (file := library.locate(module)) or name not in library.module(file).bindings:
            raise Problem(f"{lesson.place_of(module)}: {module} does not define {name}.")
        wanted.append((file, name))
    entries = []
    for name, exercise in graders.exercises.items():
        entries += [
            f"    {name!r}: PublicExercise(",
            f"        {exercise.form!r},",
            f"        {exercise.forbid!r},",
            "        [",
        ]
        for check, public in public_checks(cases[name], seed):
            wanted.append((Path(check.__code__.co_filename), check.__name__))
            rows = [f"                {as_code(keys_used(check, case))}," for case in public]
            entries += [f"            ({check.__name__}, [", *rows, "            ]),"]
        entries += [
            "        ],",
            f"        {max(LEAST_SECONDS, math.ceil(budgets[name]))},",
            "    ),",
        ]
    pieces = library.gather(wanted)
    check_flattens(pieces, [*PACKAGES, "propgrade", "hypothesis"], "the support file")
    for piece in pieces:
        if piece.name == "check" or piece.name in graders.exercises:
            raise Problem(f"{piece.place}: the notebook has its own {piece.name}. Rename this one.")
    imports = {piece.text for piece in pieces if piece.is_import}
    if any(re.search(r"\bpd\.[A-Z]", entry) for entry in entries):
        imports.add("import pandas as pd")
    return TEMPLATE.format(
        assignment=lesson.file.stem,
        imports="\n".join(sorted(imports, key=import_order)),
        definitions="\n\n\n".join(piece.text for piece in pieces if not piece.is_import),
        exercises="\n".join(entries),
        origins=as_literal(lesson.origins()),
        variables=lesson.variables(),
    )


def public_checks(
    laws: Sequence[LawCases], seed: int
) -> list[tuple[Callable[..., None], list[Case]]]:
    public = [(each.law.function, each.public_cases()) for each in laws if each.law.public]
    if public or laws[0].exercise.kind == "stored":
        return public
    check, examples = examples_for(laws, seed)
    return [(check, examples)] if examples else []


def lesson_calls_source(calls: Mapping[str, Sequence[str]]) -> str:
    """The end of the support file, which is known only once the lesson has run."""
    return f"\n\nHANDOUT.lesson_calls = {as_literal(calls)}\n"


def as_literal(texts: Mapping[str, object]) -> str:
    return json.dumps(texts, indent=4, ensure_ascii=False)


def import_order(line: str) -> tuple[bool, str]:
    return line.startswith("from"), line


LAYOUT = r"[\s'\"()]"  # what can differ between two spellings of the same code


def squeezed(text: str) -> str:
    return re.sub(LAYOUT, "", text)


def holds_code(release: str, source: str) -> bool:
    """Whether nearly all the telling statements of a function are in the squeezed release."""
    nodes = ast.walk(ast.parse(source))
    kinds = (ast.Assign, ast.AugAssign, ast.Return, ast.Assert)
    parts = [
        n.test if isinstance(n, ast.Assert) else n.value for n in nodes if isinstance(n, kinds)
    ]
    telling = [text for part in parts if part and len(text := squeezed(ast.unparse(part))) >= 8]
    length = sum(map(len, telling))
    return length >= 16 and sum(len(t) for t in telling if t in release) >= 0.9 * length


def holds_value(lesson: str, exercise: StoredAnswer) -> bool:
    """Whether a lesson assigns the answer, or has a number that would pass and is too long to be
    there by chance."""
    signs = map(re.escape, squeezed(f"{exercise.name} = {as_code(exercise.value)}"))
    if re.search(rf"(?<!\w){f'{LAYOUT}*'.join(signs)}(?!\w|\.\d)", lesson):
        return True
    numbers = map(float, re.findall(r"(?<![\w.])-?\d+\.\d{4,}", lesson))
    is_float = isinstance(exercise.value, float) and round(exercise.value, 3) != exercise.value
    return is_float and any(math.isclose(n, exercise.value, rel_tol=1e-4) for n in numbers)


def verify_release(
    lesson: str,
    support: str,
    graders: Graders,
    solutions: Mapping[str, str],
    cases: Mapping[str, Sequence[LawCases]],
    seed: int,
) -> None:
    """Raises Problem if the text of a release holds something that students must not see."""
    text = f"{lesson}\n{support}"
    release = squeezed(text)
    leaks = []
    public = {
        as_code(keys_used(stored.law.function, case))
        for laws in cases.values()
        for stored in laws
        if stored.law.public
        for case in stored.public_cases()
    }
    if len(str(seed)) > 6 and re.search(rf"(?<![\d.]){seed}(?!\d)", text):
        leaks.append("the course's seed")
    for question in graders.questions.values():
        if len(question.answer) > 20 and squeezed(question.answer) in release:
            leaks.append(f"the model answer to {question.name} ({question.place})")
        if question.name in solutions and holds_code(release, solutions[question.name]):
            leaks.append(f"the model answer to {question.name} ({question.place})")
    for name, exercise in graders.exercises.items():
        if isinstance(exercise, StoredAnswer):
            if holds_value(lesson, exercise):
                leaks.append(f"the answer to {name} ({exercise.place})")
        elif holds_code(release, solutions[name]):
            leaks.append(f"the solution of {name} ({exercise.place})")
        for law, stored in zip(exercise.laws, cases[name]):
            body = inspect.getsource(law.function).partition("def ")[2]
            if not law.public and squeezed(body) in release:
                leaks.append(f"the hidden property {law.name} ({law.place})")
            # A short case, or another property's public one, can be the same by chance.
            hidden = {as_code(keys_used(law.function, decode(case))) for case in stored.hidden}
            if any(len(case) > 200 and case in text for case in hidden - public):
                leaks.append(f"a hidden case of {law.name} ({law.place})")
    if leaks:
        raise Problem(f"The release would give away {leaks[0]}. Take it out of the lesson.")
