"""A stored answer accepts every right value, and its failure tells none."""

import itertools

import pandas as pd
import pytest

from propgrade.author import StoredAnswer, expect_close, expect_table

COUNTS = pd.Series(list("aaabbccd")).value_counts()


def failure_of(exercise, answer):
    try:
        exercise.expect_right(answer)
    except AssertionError as error:
        return str(error)
    return None


def test_counts_may_have_their_ties_in_any_order_and_nothing_else():
    counts = StoredAnswer("counts", COUNTS, 1)
    orders = map("".join, itertools.permutations("abcd"))
    failures = {order: failure_of(counts, COUNTS[list(order)]) for order in orders}
    assert [order for order, failure in failures.items() if not failure] == ["abcd", "acbd"]
    assert failures["dcba"] == "It has the right rows, in another order."
    assert failure_of(counts, COUNTS.set_axis(list("bacd"))) == "That is not the right answer."


def test_a_table_that_is_sorted_otherwise_keeps_its_order():
    rain = COUNTS.rename("rain")
    assert failure_of(StoredAnswer("rain", rain, 1), rain[list("acbd")])


@pytest.mark.parametrize("wrong", [COUNTS * 2, COUNTS[:2], COUNTS.reset_index(drop=True)])
def test_a_tables_failure_tells_nothing_of_the_right_one(wrong):
    assert failure_of(StoredAnswer("counts", COUNTS, 1), wrong) == "That is not the right answer."


def test_a_law_accepts_several_right_answers():
    root = StoredAnswer("root", 3.0, 1)

    @root.right_if
    def squares_alike(answer, right):
        """It solves the equation."""
        assert answer != 0, "Zero does not count."
        expect_close(answer**2, right**2, "Its square")

    assert root.laws[0].sentence == "It solves the equation."
    assert [failure_of(root, answer) for answer in (3.0, -3.0)] == [None, None]
    assert failure_of(root, 0.0).startswith("Zero does not count.")
    assert failure_of(root, 2.0) == "That is not the right answer."


def test_two_long_indexes_are_told_by_where_they_differ():
    right = pd.Series(range(40))
    with pytest.raises(AssertionError, match="should have 20 at position 20, not 21"):
        expect_table(right[[*range(20), 21, 20, *range(22, 40)]], right, "It")
