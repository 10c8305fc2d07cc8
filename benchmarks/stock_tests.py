"""Baseline A's test cells: the course's properties, run by Hypothesis in the student's kernel."""

import contextlib
import importlib
import warnings
from typing import Any

from hypothesis import Phase, Verbosity, given, reject, settings

from propgrade.author.exercise import PLAIN_RUN, Exercise, Law, declared_in
from propgrade.kit.objects import ObjectStore
from propgrade.kit.subjects import Subject
from propgrade.kit.trial import Case, Discard, attempt, call_here


def passes(law: Law, subject: Subject, drawn: int) -> bool:
    def holds(case: Case) -> None:
        try:
            assert attempt(law.function, subject, case) is None
        except Discard:
            reject()

    with contextlib.suppress(Exception):
        for case in law.examples or ([{}] if law.given is None else []):
            holds(case)
        if law.given is not None:
            options = settings(
                PLAIN_RUN,
                max_examples=drawn,
                phases=[Phase.generate, Phase.shrink],
                derandomize=True,
                report_multiple_bugs=False,
                verbosity=Verbosity.quiet,
            )
            options(given(law.given)(holds))()
        return True
    return False


def score(
    assignment: str, name: str, answer: Any, counts: list[int], form: str, value: Any
) -> float:
    """The form and a stored answer's value come from our build, so A does not work them out."""
    warnings.simplefilter("ignore")
    exercise = declared_in(vars(importlib.import_module(f"graders.{assignment}")), Exercise)[name]
    exercise.restore(form, value)
    function = exercise.form.as_function(answer, ObjectStore())
    subject = Subject(name, exercise.form, call_here(function, lambda file: False))
    passed = [
        law
        for law, count in zip(exercise.laws, counts)
        if passes(law, subject, count - len(law.examples))
    ]
    return float(sum(law.points for law in passed)) if any(not law.weak for law in passed) else 0.0
