"""The student's check of an exercise whose properties are all hidden."""

from typing import Any

from propgrade.kit.expectations import expect_close
from propgrade.kit.pasting import pasting_names
from propgrade.kit.subjects import Subject
from propgrade.kit.tensors import tolerance_for


def runs_on_examples(answer: Subject, lines: list[str]) -> None:
    """It runs on a few examples, with results of the right form. Grading tests their values."""
    exec("\n".join(lines), pasting_names() | {answer.name: answer})


def matches_examples(answer: Subject, lines: list[str], result: Any, tolerance: float) -> None:
    """It gives the right result on a few examples."""
    runs_on_examples(answer, lines)
    call = answer.calls[-1]
    tolerance = tolerance_for([call.args, call.kwargs], tolerance)
    expect_close(call.result, result, "The result", tolerance=tolerance)
