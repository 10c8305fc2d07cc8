"""The ready strategies draw what they promise, and shrink to what can be worked by hand."""

import datetime
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import find, given, settings
from hypothesis import strategies as st

from propgrade.author import strategies as ready
from propgrade.author.exercise import PLAIN_RUN

QUICK = settings(PLAIN_RUN, max_examples=20, derandomize=True)
PEOPLE = ready.table(
    {
        "age": int,
        "mass": float,
        "paid": bool,
        "name": str,
        "size": ["S", "L"],
        "day": datetime.date,
    },
    missing=["mass", "paid", "name", "size", "day"],
    categories=["size"],
    any_order=True,
)


@QUICK
@given(
    ready.arguments(
        ready.lengths(N=(3, 9), c=(2, "N")),
        ready.labelled("X", "y", classes="c"),
        W=ready.matrix("n", "c"),
        S=ready.positive_definite("n"),
        names=ready.labels("N", ["a", "b", "c"]),
        k=ready.integer(1, "N"),
        flag=st.booleans(),
    )
)
def test_a_name_is_one_length_throughout_a_case(case):
    (N, n), c = case["X"].shape, case["W"].shape[1]
    assert 3 <= N <= 9 and 2 <= c <= N and 1 <= case["k"] <= N
    assert len(case["y"]) == len(case["names"]) == N and len(case["W"]) == n
    assert set(case["y"]) == set(range(c)) and set(case["names"]) == set("abc")
    assert case["S"].shape == (n, n) and np.linalg.eigvalsh(case["S"]).min() > 0.999


@QUICK
@given(ready.arguments(ready.grains("real"), x=ready.vector(8)))
def test_real_numbers_do_not_tie(case):
    assert len(set(case["x"])) == 8


@ready.with_dice
def pairs(dice, reach):
    x = dice.numbers(dice.length("n"), reach=reach)
    return {"x": x, "twice": 2 * x}


@QUICK
@given(ready.arguments(pairs(reach=1), w=ready.vector("n")))
def test_an_authors_own_strategy_shares_the_lengths(case):
    assert len(case["x"]) == len(case["w"]) and abs(case["twice"]).max() <= 2


def test_a_case_shrinks_to_a_few_whole_numbers():
    cases = ready.arguments(X=ready.matrix(), w=ready.vector())
    case = find(cases, lambda case: len(case["X"]) > 1, settings=QUICK)
    assert case["X"].shape == (2, 1) and (case["X"] % 1 == 0).all()


def test_tables_are_as_untidy_as_asked():
    frames = []

    @QUICK
    @given(ready.arguments(frame=PEOPLE, weights=ready.series()))
    def collect(case):
        assert len(case["frame"]) == len(case["weights"])
        frames.append(case["frame"])

    collect()
    for frame in frames:
        assert frame.index.is_unique and frame.notna().any().all()
        kinds = [frame[name].dtype.kind for name in ("age", "mass", "paid", "day")]
        assert kinds == list("ifbM") and list(frame["size"].cat.categories) == ["S", "L"]
    gaps = {name for frame in frames for name in frame if frame[name].isna().any()}
    assert gaps == {"mass", "paid", "name", "size", "day"}
    assert len({tuple(frame.columns) for frame in frames}) > 1
    assert {frame.index.is_monotonic_increasing for frame in frames} == {True, False}


def test_a_slip_in_a_table_is_refused_at_once():
    with pytest.raises(ValueError, match="'Age' is not among the columns"):
        ready.table({"age": int}, missing=["Age"])
    with pytest.raises(TypeError, match="the column 'age' needs"):
        ready.table({"age": "int"})


def test_pandas_is_imported_only_for_a_table():
    code = (
        "import sys; from propgrade.author import laws, strategies; print('pandas' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"


@pytest.mark.parametrize("option", [1, 1.0, True, 0.0, -0.0, [1]], ids=repr)
def test_a_pick_is_the_option_given_and_not_an_equal_one(option):
    for earlier in 1, 1.0, 0.0, option:
        picked = find(ready.rolled(lambda dice, o=earlier: dice.pick(o)), lambda _: True)
    assert repr(picked) == repr(option)
