"""Draws examples for the student's check, where an exercise has no public property."""

from collections.abc import Callable, Sequence
from typing import Any

from propgrade.build.cases import Enough, LawCases, explore
from propgrade.kit.examples import runs_on_examples
from propgrade.kit.trial import Case, attempt
from propgrade.model.files import digest

EXAMPLES = 4
MOST_CALLS = 8


def examples_for(
    cases: LawCases, laws: Sequence[LawCases], seed: int
) -> tuple[Callable[..., None], list[Case]]:
    """One law's calls, on cases that none of the laws grades. They come with their results only if
    that law asks for the reference's."""
    law, drawn = cases.law, list[bytes]()
    graded = {case for each in laws for case in each.hidden}

    def keep(case: bytes) -> None:
        if case not in graded and case not in drawn and cases.size(case):
            drawn.append(case)
        if len(drawn) == EXAMPLES:
            raise Enough

    explore(law, digest(seed, cases.exercise.name, "examples"), 20 * EXAMPLES, keep)
    drawn = drawn or cases.hidden[:1]  # its strategy has no other case to give
    check: Any = runs_on_examples if law.tolerance is None else cases.exercise.check_on_examples
    examples: list[Case] = []
    for calls in (cases.calls[case][:MOST_CALLS] for case in cases.ordered(drawn)):
        example: dict[str, Any] = {"lines": [call.code for call in calls]}
        if law.tolerance is not None:
            example |= {"result": calls[-1].result, "tolerance": law.tolerance}
        if can_be_written(check, cases, example):
            examples.append(example)
    return check, examples


def can_be_written(check: Callable[..., None], cases: LawCases, example: Case) -> bool:
    """A callback's code, for one, may need names that a notebook lacks."""
    try:
        return attempt(check, cases.exercise.model(), example) is None
    except (NameError, SyntaxError):
        return False
