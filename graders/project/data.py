"""Tidying the table, and splitting it into folds."""

import itertools

import numpy as np
import pandas as pd

from assignments.support import project as public
from propgrade.author import (
    Exercise,
    Subject,
    expect_frequencies,
    expect_table,
    expect_unchanged,
    generators,
    laws,
)
from propgrade.author import strategies as draw
from reference import project as reference

NO_LIBRARIES = {"scikit-learn": ["sklearn"]}
SPELLINGS = ["one", "six", "two", "One", " six", "TWO "]


@draw.with_dice
def tables(
    dice: draw.Dice, spellings: list[str], gaps: bool = False, repeats: bool = False
) -> draw.Case:
    columns: dict[str, draw.Column] = {"digit": spellings, "r0c0": [0, 5], "r0c1": [0, 9]}
    table = dice.draw(draw.table(columns, missing=list(columns) * gaps, any_order=True))
    names = dice.rng.choice(range(1, 2 + len(table) * (2 - repeats)), len(table), replace=repeats)
    return {"table": table.set_axis(pd.Index(names, name="image"))}


def images(index: list[int], digits: list[str], pixels: list[float]) -> draw.Case:
    return {"table": pd.DataFrame({"digit": digits, "r0c0": pixels}, index=index)}


def is_tidy(tidy: Subject, table: pd.DataFrame) -> None:
    """The labels' dtype is charged for once, and pixels may be whole numbers or floats."""
    expect_table(tidy(table), reference.tidy(table), "The table", ignore=["dtypes"])


UNTIDY = tables(SPELLINGS, gaps=True, repeats=True)
REPEATS = [images([4, 4], ["one", "six"], [0, 5]), images([4, 2], ["one", "one"], [5, 5])]
GAP_FIRST = [images([4, 4], ["one", "one"], [np.nan, 5])]

tidy = Exercise(reference.tidy)
tidy.public(public.tidies_four_rows, points=0.5)
tidy.public(public.makes_categories, points=0.5)
laws.passes(tidy, 0.5, tables(SPELLINGS), check=is_tidy, cases=8).named(
    "spells_labels", "Each label gets one spelling."
)
laws.passes(tidy, 1, tables(["one"], gaps=True), check=is_tidy, cases=10).named(
    "drops_gaps", "Rows with a missing entry are dropped."
)
laws.passes(tidy, 1, tables(["one"], repeats=True), check=is_tidy, cases=8, examples=REPEATS).named(
    "drops_repeats", "The first row of each image stays, whatever its pixels."
)
laws.passes(tidy, 0.5, UNTIDY, check=is_tidy, cases=8, examples=GAP_FIRST).named(
    "does_all", "An image whose first row has a gap is kept by its next one."
)
laws.keeps_inputs(tidy, 0.5, UNTIDY, cases=6)

tidy.mistake(
    "labels left as text",
    "You leave the labels as text. Turn their column into categories, once they are spelt right.",
    {'.astype("category")': ""},
    minor=True,
)
tidy.mistake(
    "index lost",
    "You number the rows anew. The index names the images, so it should stay.",
    {'astype("category"))': 'astype("category")).reset_index(drop=True)'},
    worth=0.6,
)
tidy.mistake(
    "equal pixels taken for a repeat",
    "You drop rows whose entries are equal. A repeat is a row with the same index label.",
    {"complete.index.duplicated()": "complete.duplicated()"},
)
tidy.mistake(
    "last repeat kept",
    "You keep the last row of each image. The first should stay.",
    {"duplicated()": 'duplicated(keep="last")'},
)
tidy.mistake(
    "repeats dropped first",
    "You drop repeats before incomplete rows, so an image is lost if its first row has a gap.",
    {"table.dropna()": "table[~table.index.duplicated()].dropna()"},
    minor=True,
)
tidy.mistake(
    "spaces kept",
    "You leave spaces around labels, so 'six' and ' six' count as two classes.",
    {".str.strip()": ""},
)
tidy.variation(
    "one row at a time",
    {
        "complete[~complete.index.duplicated()]": "complete.groupby(level=0).head(1).copy()",
        'once["digit"].str.strip().str.lower()': 'once["digit"].map(lambda s: s.lower().strip())',
    },
)


@draw.with_dice
def labelled_rows(dice: draw.Dice) -> draw.Case:
    labels = dice.draw(draw.series(dice.pick(["one", "six"], [7, 3, 5]), dice.size(2, 14)))
    labels = labels.astype("category") if dice.pick(False, True) else labels
    return {"labels": labels, "k": dice.size(2, 4), "rng": dice.draw(draw.generator())}


folds = Exercise(reference.stratified_folds, forbid=NO_LIBRARIES)
folds.public(public.spreads_each_class, points=2, given=labelled_rows(), cases=20)
folds.public(public.follows_its_generator, points=0.25)
folds.public(public.shuffles, points=0.25)
laws.repeats(folds, 0.75, labelled_rows(), cases=10).says(
    "The same generator gives the same folds."
)


@folds.law(points=0.5, given=labelled_rows(), cases=10, weak=True)
def keeps_the_index(folds: Subject, labels: pd.Series, k: int, rng: np.random.Generator) -> None:
    """The folds have the index of the labels, which are left unchanged."""
    index = list(folds(labels, k, rng).index)
    assert index == list(labels.index), f"The index should be {list(labels.index)}, not {index}."
    expect_unchanged(folds)


@folds.law(points=1.25, given=draw.arguments(seed=draw.integer(0, 1000)), cases=1)
def is_random(folds: Subject, seed: int) -> None:
    """Every even split of a class is equally likely."""
    labels = pd.Series(["one", "six", "one", "one", "six", "one"])
    splits = [folds(labels, 2, rng).to_numpy()[[0, 2, 3, 5]] for rng in generators(150, seed)]
    even = dict.fromkeys(itertools.permutations([0, 0, 1, 1]), 1 / 6)
    expect_frequencies(splits, even, "The split of the class 'one'")


folds.mistake(
    "global random state",
    "You draw from np.random, so the folds cannot be repeated. Draw from rng.",
    {"rng.permutation": "np.random.permutation"},
)
folds.mistake(
    "not shuffled",
    "You deal the rows in their order. Shuffle each class with rng first.",
    {"rng.permutation(rows)": "rows"},
)
folds.mistake(
    "index lost",
    "Your Series is numbered from 0. It should have the index of the labels.",
    {", index=labels.index": ""},
    minor=True,
)
folds.mistake(
    "each row drawn alone",
    "You draw each row's fold independently, which spreads a class unevenly. Deal the rows out.",
    {"np.arange(len(rows)) % k": "rng.integers(k, size=len(rows))"},
    worth=0.3,
)


@folds.variation("one shuffle, then a count within each class")
def by_counting(labels: pd.Series, k: int, rng: np.random.Generator) -> pd.Series:
    order = rng.permutation(len(labels))
    shuffled = pd.Series(np.asarray(labels)[order], index=order)
    return (shuffled.groupby(shuffled).cumcount() % k).sort_index().set_axis(labels.index)
