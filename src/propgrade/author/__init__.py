"""All that a module in `graders/` needs."""

from propgrade.author.exercise import Exercise, Question
from propgrade.author.strategies import Array, example
from propgrade.kit import Callback, Subject, assume, expect_close, expect_unchanged, show

__all__ = [
    "Array",
    "Callback",
    "Exercise",
    "Question",
    "Subject",
    "assume",
    "example",
    "expect_close",
    "expect_unchanged",
    "show",
]
