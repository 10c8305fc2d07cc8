"""All that a module in `graders/` needs, with the modules `laws` and `strategies`."""

from propgrade.author.exercise import Exercise
from propgrade.author.kinds.choice import MultipleChoice
from propgrade.author.kinds.column import NewColumn
from propgrade.author.kinds.master_function import MasterFunction
from propgrade.author.kinds.plot import Plot
from propgrade.author.kinds.questions import CodeQuestion, Question
from propgrade.author.kinds.stored import StoredAnswer
from propgrade.author.kinds.test_cell import TestCell
from propgrade.author.like import like
from propgrade.author.strategies import Array, example
from propgrade.kit import (
    Callback,
    Subject,
    assume,
    expect_close,
    expect_distribution,
    expect_frequencies,
    expect_table,
    expect_unchanged,
    generators,
    show,
)

__all__ = [
    "Array",
    "Callback",
    "CodeQuestion",
    "Exercise",
    "MasterFunction",
    "MultipleChoice",
    "NewColumn",
    "Plot",
    "Question",
    "StoredAnswer",
    "Subject",
    "TestCell",
    "assume",
    "example",
    "expect_close",
    "expect_distribution",
    "expect_frequencies",
    "expect_table",
    "expect_unchanged",
    "generators",
    "like",
    "show",
]
