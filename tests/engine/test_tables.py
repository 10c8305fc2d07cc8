"""Tables, dates and generators: across the boundary, as code to paste, and compared in words."""

import contextlib
import datetime
import math

import msgspec
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from propgrade.author import (
    expect_close,
    expect_distribution,
    expect_frequencies,
    expect_table,
    generators,
)
from propgrade.author.exercise import Exercise
from propgrade.grading.repair.results import result_changes
from propgrade.grading.sandbox.codec import Garbled, NotPlain, decode, encode
from propgrade.kit import chance
from propgrade.kit.forms import Form
from propgrade.kit.pasting import as_code
from propgrade.kit.wording import show
from propgrade.model.slips import Slip

quick = settings(max_examples=60, derandomize=True, deadline=None, database=None)
DAYS = pd.to_datetime(["2024-02-29 08:30", None, "2024-10-27 12:00"])
COLUMNS = [
    pd.Series(values, dtype=dtype)
    for values, dtype in [
        ([1, -2, 3], "int64"),
        ([1, 2, 3], "uint8"),
        ([0.1, np.nan, np.inf], "float64"),
        ([True, False, True], "bool"),
        ([1, None, 3], "Int64"),
        ([True, None, False], "boolean"),
        (["a", None, "é"], "string"),
        (["a", np.nan, "it's"], "str"),
        (["a", None, "b"], "object"),
        ([(1, 2), 2.5, datetime.date(2024, 1, 2)], "object"),
        (["lo", None, "hi"], pd.CategoricalDtype(["lo", "mid", "hi"], ordered=True)),
        (pd.cut([1, 5, 9], [0, 4, 10]), None),
        (DAYS, None),
        (DAYS.tz_localize("Europe/Paris"), None),
        (DAYS.tz_localize("UTC"), None),
        (DAYS - DAYS[0], None),
        (DAYS.to_period("M"), None),
    ]
]
columns = st.sampled_from(range(len(COLUMNS))).map(COLUMNS.__getitem__)
indexes = (
    st.sampled_from([pd.RangeIndex(3), pd.RangeIndex(9, 0, -3, name="n")])
    | columns.map(lambda column: pd.Index(column, name="key", tupleize_cols=False))
    | st.just(pd.MultiIndex.from_tuples([("a", 1), ("a", 2), ("b", 1)], names=["x", None]))
)


@st.composite
def tables(draw):
    parts = draw(st.lists(columns, min_size=1, max_size=3))
    names = draw(st.sampled_from([["b", "a", "c"], [2, 1, 0], ["a", "a", "b"]]))
    table = pd.concat(parts, axis=1).set_axis(names[: len(parts)], axis=1).set_axis(draw(indexes))
    table = table.iloc[: draw(st.sampled_from([3, 3, 1, 0]))]
    return table.iloc[:, 0] if draw(st.booleans()) else table


def assert_same(one, other):
    compare = pd.testing.assert_frame_equal if one.ndim == 2 else pd.testing.assert_series_equal
    compare(one, other, check_exact=True)


@quick
@given(tables())
def test_a_table_crosses_and_pastes_as_it_is(table):
    assert_same(crossed := decode(encode(table)), table)
    assert_same(eval(as_code(table), {"np": np, "pd": pd}), table)
    expect_table(crossed, table, "It")


def parts_of(packed):
    for position, part in enumerate(packed):
        yield packed, position
        if isinstance(part, list):
            yield from parts_of(part)


@settings(quick, max_examples=200)
@given(tables(), st.data())
def test_a_forged_table_is_refused_or_safe_to_use(table, data):
    packed = msgspec.msgpack.decode(encode(table))
    places = list(parts_of(packed))
    holder, position = places[data.draw(st.integers(0, len(places) - 1))]
    forgeries = [None, -1, 2**62, "../etc", "category", "dateutil//etc/hosts", b"", [0], [1, 1, 2]]
    holder[position] = data.draw(st.sampled_from(forgeries))
    with contextlib.suppress(Garbled, AssertionError):
        forged = decode(msgspec.msgpack.encode(packed))
        show(forged)
        expect_close(forged, table, "It")


def test_what_cannot_cross_or_would_take_long_is_refused():
    with pytest.raises(NotPlain, match="Sparse"):
        encode(pd.Series([1.0], dtype="Sparse[float]"))
    with pytest.raises(NotPlain, match="20,000"):
        encode([pd.NA] * 20_001)
    with pytest.raises(Garbled):
        decode(encode(pd.DataFrame(index=range(10**9))))


def test_generators_dates_and_arrays_of_objects_cross_and_paste():
    used = np.random.default_rng(7)
    used.random()
    for rng in np.random.default_rng(3), used:
        copies = decode(encode(rng)), eval(as_code(rng), {"np": np})
        assert [copy.random() for copy in copies] == [rng.random()] * 2
    assert as_code(np.random.default_rng(3)) == "np.random.default_rng(3)"
    for value in (
        np.array(["a", None], dtype=object),
        np.array(["2024-02-29", "NaT"], dtype="M8[D]"),
        np.timedelta64(3, "h"),
        datetime.datetime(2024, 2, 29, 8, 30),
    ):
        assert repr(decode(encode(value))) == repr(eval(as_code(value), {"np": np})) == repr(value)


def test_a_table_still_does_for_an_array():
    form = Form("", "w: float[2], steps: int")
    for w in pd.Series([1, 2]), pd.Series([1, 2], dtype=object), np.array([1, 2], dtype=object):
        assert form.conform(decode(encode((w, 3))), (), {})[0].tolist() == [1.0, 2.0]


RIGHT = pd.DataFrame(
    {"kind": pd.Categorical(["x", "y"]), "size": [1.5, np.nan], "day": DAYS[::2]}, index=[7, 3]
)
DIFFERENCES = {
    "should be a DataFrame, not [": (RIGHT.to_numpy(), None),
    "lacks the columns ['day']": (RIGHT.drop(columns="day"), None),
    "should not have the columns ['more']": (RIGHT.assign(more=1), None),
    "columns in the order": (RIGHT.iloc[:, ::-1], "column order"),
    "should have 2 rows, not 1": (RIGHT.dropna(), None),
    "Was the index reset": (RIGHT.reset_index(drop=True), "index"),
    "rows are in another order": (RIGHT.sort_index(), "row order"),
    "'kind' should hold categories, not text": (RIGHT.astype({"kind": str}), "dtypes"),
    "'day' should hold dates, not text": (RIGHT.astype({"day": str}), None),
    "the categories ['x', 'y'], not": (
        RIGHT.astype({"kind": pd.CategoricalDtype([*"xyz"])}),
        "dtypes",
    ),
    "'size' should be missing in the row 3, not 0": (RIGHT.fillna({"size": 0}), None),
    "'size' should be 1.5 in the row 7, not 1.5001": (RIGHT.replace(1.5, 1.5001), None),
}


@pytest.mark.parametrize("words", DIFFERENCES)
def test_a_difference_is_told_in_words(words):
    table, excuse = DIFFERENCES[words]
    with pytest.raises(AssertionError) as failure:
        expect_close(table, RIGHT, "It")
    assert words in str(failure.value)
    if excuse:
        expect_table(table, RIGHT, "It", ignore=[excuse])


def test_widths_units_and_names_make_no_difference():
    other = RIGHT.astype({"size": "Float32", "day": "M8[s]"}).rename_axis("id")
    expect_close(other, RIGHT, "It")


@pytest.mark.parametrize("draws", [5, 200, 5000])
@pytest.mark.parametrize("p", [0.001, 0.2, 0.5])
def test_the_exact_chance_of_a_false_alarm_is_within_the_bound(draws, p):
    limit = math.log(4 / chance.FALSE_ALARM)
    alarms = [k for k in range(draws + 1) if draws * chance.surprise_at(k / draws, p) > limit]
    assert stats.binom.pmf(alarms, draws, p).sum() < chance.FALSE_ALARM
    for count in alarms[:1] + alarms[-1:]:
        with pytest.raises(AssertionError, match="probability should be"):
            expect_frequencies([1] * count + [0] * (draws - count), [1 - p, p], "It")


def test_a_wrong_distribution_is_told_from_the_right_one():
    samples = np.array([rng.normal() for rng in generators(2000)])
    expect_distribution(samples, stats.norm.cdf, "It")
    with pytest.raises(AssertionError, match="but should be with probability"):
        expect_distribution(2 * samples, stats.norm.cdf, "It")
    with pytest.raises(AssertionError, match="should never happen"):
        expect_frequencies([(0, 1), (1, 1)], {(0, 1): 0.5, (1, 0): 0.5}, "It")


RAIN = pd.DataFrame({"town": pd.Categorical(["Ayr"]), "rain": [4.5]})


def rain():
    return RAIN


@pytest.mark.parametrize(
    ("result", "slips"),
    [
        (RAIN.astype({"town": object}), [Slip.COLUMN_TYPE]),
        (RAIN.assign(rain=4.501), [Slip.PRECISION]),
        (RAIN.astype({"town": object}).assign(rain=4.501), []),
    ],
)
def test_a_wrong_dtype_is_not_taken_for_rounding(result, slips):
    changes = result_changes(Exercise(rain, returns="table: DataFrame"))
    mended = {c.slip: c.of(lambda *_: (result, []))((), {})[0] for c in changes}
    assert [
        slip for slip in (Slip.COLUMN_TYPE, Slip.PRECISION) if mended[slip].equals(RAIN)
    ] == slips
