"""What runs on both sides: in the judge, and in each student's support file.

`build` copies the parts that a lesson reaches into one file, so this package needs only NumPy,
and its modules import each other's names directly.
"""

from propgrade.kit.chance import expect_distribution, expect_frequencies, generators
from propgrade.kit.expectations import (
    Callback,
    assume,
    expect_close,
    expect_table,
    expect_unchanged,
)
from propgrade.kit.lesson_cells import when_ready
from propgrade.kit.subjects import Subject
from propgrade.kit.wording import show

__all__ = [
    "Callback",
    "Subject",
    "assume",
    "expect_close",
    "expect_distribution",
    "expect_frequencies",
    "expect_table",
    "expect_unchanged",
    "generators",
    "show",
    "when_ready",
]
