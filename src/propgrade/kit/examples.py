"""The student's check of an exercise whose properties are all hidden."""

import sys
from typing import Any

import numpy as np

from propgrade.kit.expectations import expect_close
from propgrade.kit.subjects import Subject


def runs_on_examples(answer: Subject, lines: list[str]) -> None:
    """It runs on a few examples, with results of the right form. Grading tests their values."""
    exec("\n".join(lines), {"np": np, "pd": sys.modules.get("pandas"), answer.name: answer})


def matches_examples(answer: Subject, lines: list[str], result: Any, tolerance: float) -> None:
    """It gives the right result on a few examples."""
    runs_on_examples(answer, lines)
    expect_close(answer.calls[-1].result, result, "The result", tolerance=tolerance)
