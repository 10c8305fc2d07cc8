"""A table of mistakes declares what single calls would, and its slips are found at their line."""

import inspect

import pytest

from propgrade.author import Exercise
from propgrade.model.errors import Problem


def mean(values):
    return sum(values) / len(values)


def declared(table):
    exercise = Exercise(mean, returns="mean: float")
    exercise.mistake_table(table)
    return [(m.name, m.edits, m.hint, m.minor, m.worth) for m in exercise.mistakes]


TABLE = """
    sum (minor): / len(values) ->
        You add up: that is all.
        Divide too.

    N − 1, or 1 (minor, worth 0.25):
        len(values)
        -> max(len(values[1:]), 1)
        sum( -> float(sum(
        Divide by N.
"""


@pytest.mark.parametrize(
    "table",
    [TABLE, TABLE.replace("    ", "\t"), TABLE.replace("\n", "  \n"), TABLE.replace("->", " -> ")],
)
def test_a_table_however_it_is_spaced(table):
    edits = {"len(values)": "max(len(values[1:]), 1)", "sum(": "float(sum("}
    assert declared(table) == [
        ("sum", {"/ len(values)": ""}, "You add up: that is all. Divide too.", True, None),
        ("N − 1, or 1", edits, "Divide by N.", True, 0.25),
    ]


def test_each_mistake_knows_its_line():
    exercise, line = Exercise(mean, returns="mean: float"), inspect.currentframe().f_lineno
    exercise.mistake_table("""
        first: sum -> max
            A hint.
        second: sum -> min
            A hint.
    """)
    assert [mistake.place.line - line for mistake in exercise.mistakes] == [2, 4]


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ("a: sum -> max\nA hint at the margin.", "needs an edit, `old -> new`, and a hint"),
        ("a: Only a hint.", "needs an edit"),
        ("no colon sum -> max\n  Hint.", "starts as `name: old -> new`"),
        ("a (minr): sum -> max\n  Hint.", r"not \(minr\)"),
        ("a (worth 40%): sum -> max\n  Hint.", r"as \(worth 0.4\)"),
        ("a (worth 1): sum -> max\n  Hint.", r"as \(worth 0.4\)"),
        ("a: sum->max\n  Hint.", "not `sum->max`"),
        ("a: sum -> max -> min\n  Hint.", "each edit once"),
        ("a: sum -> max\n  sum -> min\n  Hint.", "each edit once"),
    ],
)
def test_a_slip_is_refused(entry, cause):
    with pytest.raises(Problem, match=rf"test_mistake_table.py:\d+: .*{cause}"):
        declared(entry)
