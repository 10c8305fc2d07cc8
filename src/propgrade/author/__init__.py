"""All that a module in `graders/` needs."""

from propgrade.author.exercise import Exercise, Question
from propgrade.kit import Callback, Subject, assume, expect_close, expect_unchanged, show

__all__ = [
    "Callback",
    "Exercise",
    "Question",
    "Subject",
    "assume",
    "expect_close",
    "expect_unchanged",
    "show",
]
