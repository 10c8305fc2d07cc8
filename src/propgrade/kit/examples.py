"""The checks on examples that the build has picked."""

from collections.abc import Collection
from typing import Any

from propgrade.kit.expectations import expect_close, expect_table
from propgrade.kit.failures import KnownMistake
from propgrade.kit.objects import ObjectNumber
from propgrade.kit.pasting import pasting_names
from propgrade.kit.subjects import Subject
from propgrade.kit.tensors import tolerance_for

REPEATS = 20


def runs_on_examples(answer: Subject, lines: list[str]) -> None:
    """It runs on a few examples, with results of the right form. Grading tests their values."""
    quiet = {"print": lambda *_, **__: None}  # a callback may print, for whoever pastes it
    exec("\n".join(lines), pasting_names() | quiet | {answer.name: answer})


def matches_examples(
    answer: Subject, lines: list[str], result: Any, tolerance: float, ignore: Collection[str] = ()
) -> None:
    """It gives the right result on a few examples."""
    runs_on_examples(answer, lines)
    call = answer.calls[-1]
    tolerance = tolerance_for([call.args, call.kwargs], tolerance)
    if ignore:
        expect_table(call.result, result, "The result", ignore=ignore, tolerance=tolerance)
    else:
        expect_close(call.result, result, "The result", tolerance=tolerance)


def avoids_known_mistakes(answer: Subject, calls: list[tuple[list[str], Any]], words: str) -> None:
    """It gives none of the results that known mistakes give."""
    for lines, wrong in calls:  # None, for a mistake whose results vary where they should not
        answer.forget()
        runs_on_examples(answer, lines)
        if not (varies(answer, lines) if wrong is None else are_same(results_of(answer), wrong)):
            return
    known = f"That is wrong, in the same way as a known mistake: {words}"
    raise KnownMistake(known if words else "That result is wrong.")


def are_same(results: Any, others: Any) -> bool:
    try:
        expect_close(results, others, "", tolerance=1e-11)
    except (AssertionError, TypeError, ValueError):
        return False
    return True


def varies(answer: Subject, lines: list[str]) -> bool:
    """Whether making the same calls again gives other results. If so, it holds both sets."""
    first, calls = results_of(answer), answer.calls
    for _ in range(REPEATS):
        answer.forget()
        runs_on_examples(answer, lines)
        if not are_same(results_of(answer), first):
            answer.calls[:0] = calls
            return True
    return False


def results_of(answer: Subject) -> list[dict[str, Any]]:
    return [
        {"result": None if isinstance(c.result, ObjectNumber) else c.result, "changed": c.changed}
        for c in answer.calls
    ]
