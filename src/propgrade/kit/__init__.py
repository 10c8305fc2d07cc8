"""What runs on both sides: in the judge, and in each student's support file.

`build` copies the parts that a lesson reaches into one file, so this package needs only NumPy,
and its modules import each other's names directly.
"""

from propgrade.kit.expectations import Callback, assume, expect_close, expect_unchanged
from propgrade.kit.lesson_cells import when_ready
from propgrade.kit.trial import Subject
from propgrade.kit.wording import show

__all__ = [
    "Callback",
    "Subject",
    "assume",
    "expect_close",
    "expect_unchanged",
    "show",
    "when_ready",
]
