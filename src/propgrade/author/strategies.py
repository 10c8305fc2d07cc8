"""Ready strategies for vectors, matrices, labelled data and tables.

    arguments(X=matrix("N", "n"), w=vector("n"), k=integer(1, "N"))

A length is a number or a name, and a name stands for one length throughout a case. Stored cases
are kept for as long as the author's code is the same, so a change here redraws nobody's.
"""

import datetime
import functools
import importlib
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Concatenate, Literal, ParamSpec, TypeVar, get_args

import numpy as np
from hypothesis import strategies as st
from numpy.typing import NDArray

from propgrade.author.places import Place, declared_at
from propgrade.model.errors import Problem

Array = NDArray[Any]
Case = dict[str, Any]
Grain = Literal["whole", "quarters", "decimals", "real"]
Length = int | str
# float, int, bool, str or datetime.date; a list of values to choose from; or any strategy.
Column = type | Sequence[Any] | st.SearchStrategy[Any]

P = ParamSpec("P")
T = TypeVar("T")

WORDS = ("fig", "pear", "plum", "apple", "lime")


# To make and validate a strategy takes longer than to draw from it, so these are kept.
between = functools.lru_cache(maxsize=1024, typed=True)(st.integers)


@functools.lru_cache(maxsize=1024)
def among_plain(options: tuple[Any, ...], written: str) -> st.SearchStrategy[Any]:
    """`written` tells apart options that are equal, as 1, 1.0 and True are."""
    return st.sampled_from(options)


def among(options: tuple[Any, ...]) -> st.SearchStrategy[Any]:
    is_plain = {*map(type, options)} <= {str, int, float, bool, type(None)}
    return among_plain(options, repr(options)) if is_plain else st.sampled_from(options)


class Dice:
    """Draws one case's numbers, all of one grain, so that many cases can be worked by hand.

    Hypothesis chooses, and shrinks, the sizes, the grain and a seed. NumPy fills the arrays from
    that seed, which is many times faster than drawing each entry.
    """

    def __init__(self, draw: st.DrawFn, *grains: Grain) -> None:
        self.draw = draw
        self.grain: Grain = draw(among(grains or ("whole", "quarters", "real", "real")))
        self.rng = np.random.default_rng(draw(between(0, 2**32 - 1)))
        self.lengths: dict[str, int] = {}

    def size(self, least: int, most: int) -> int:
        """A length. With whole numbers it is among the three smallest."""
        return self.draw(between(least, min(most, least + 2) if self.grain == "whole" else most))

    def length(self, length: Length) -> int:
        """A number as it is. A name stands for one length throughout the case, from 1 to 8."""
        if isinstance(length, str) and length not in self.lengths:
            self.lengths[length] = self.size(1, 8)
        return self.lengths[length] if isinstance(length, str) else length

    def pick(self, *options: Any) -> Any:
        """One of the options; it shrinks towards the first."""
        return self.draw(among(options))

    def numbers(self, *shape: int, reach: int = 3) -> Array:
        """Floats between -reach and reach. Whole numbers and quarters give exact ties."""
        if self.grain == "real":
            return self.rng.uniform(-reach, reach, shape)
        parts = {"whole": 1, "quarters": 4, "decimals": 1000}[self.grain]
        return self.rng.integers(-reach * parts, reach * parts + 1, shape) / parts

    def rotation(self, n: int) -> Array:
        """An orthogonal matrix; a signed permutation unless the grain is real."""
        if self.grain == "real":
            return np.asarray(np.linalg.qr(self.rng.normal(size=(n, n)))[0])
        return np.asarray(np.eye(n)[self.rng.permutation(n)] * self.rng.choice([-1, 1], n) + 0.0)


@st.composite
def new_dice(draw: st.DrawFn) -> Dice:
    return Dice(draw)


SHARED_DICE = st.shared(new_dice())  # one for all the strategies of a case


@st.composite
def roll(draw: st.DrawFn, make: Callable[[Dice], Any], place: Place) -> Any:
    try:
        return make(draw(SHARED_DICE))
    except (ValueError, TypeError, LookupError) as error:
        if getattr(make, "__module__", "") != __name__:
            raise  # the traceback holds the author's own line
        raise Problem(f"{place}: this strategy cannot draw a case: {error}") from error


def rolled(make: Callable[[Dice], T]) -> st.SearchStrategy[T]:
    """A strategy of your own, which shares the case's grain and lengths: `make(dice)`."""
    strategy: st.SearchStrategy[T] = roll(make, declared_at())
    return strategy


def with_dice(make: Callable[Concatenate[Dice, P], T]) -> Callable[P, st.SearchStrategy[T]]:
    """Decorates `make(dice, …)`, as `st.composite` does a function of `draw`."""

    def strategy(*args: P.args, **kwargs: P.kwargs) -> st.SearchStrategy[T]:
        return rolled(functools.wraps(make)(lambda dice: make(dice, *args, **kwargs)))

    return strategy


def example(**entries: Any) -> Case:
    """A case written by hand, in which each list becomes an array of the type that it shows."""
    return {name: np.array(v) if isinstance(v, list) else v for name, v in entries.items()}


def floats(*values: Any) -> Array:
    """A vector from its entries, or a matrix from its rows."""
    return np.array(values, dtype=float)


def arguments(
    *groups: st.SearchStrategy[Case], **named: st.SearchStrategy[Any]
) -> st.SearchStrategy[Case]:
    """Draws a dict, with one entry for each name. Any Hypothesis strategy will do.

    groups: strategies of whole dicts to start from, such as `lengths`, `grains` and `labelled`.
    """
    for name, strategy in [*(("each group", group) for group in groups), *named.items()]:
        if not isinstance(strategy, st.SearchStrategy):
            raise TypeError(f"{name} must be a strategy. For a fixed value, use `one_of(value)`.")

    def make(dice: Dice) -> Case:
        case = {name: value for group in groups for name, value in dice.draw(group).items()}
        return case | {name: dice.draw(strategy) for name, strategy in named.items()}

    return rolled(make)


def lengths(**ranges: tuple[Length, Length]) -> st.SearchStrategy[Case]:
    """For the start of `arguments`: the least and most of named lengths, as `N=(3, 20)`."""

    def make(dice: Dice) -> Case:
        for name, (least, most) in ranges.items():
            if name in dice.lengths:
                raise ValueError(f"{name} is drawn already. Put `lengths` first.")
            dice.lengths[name] = dice.size(dice.length(least), dice.length(most))
        return {}

    return rolled(make)


def grains(*allowed: Grain) -> st.SearchStrategy[Case]:
    """For the start of `arguments`: the kinds of number. "decimals" have three places, so they are
    easy to read and hardly ever tie; "real" ones never do."""
    if not allowed or not set(allowed) <= set(get_args(Grain)):
        raise ValueError(f"the grains are {', '.join(get_args(Grain))}.")

    def make(dice: Dice) -> Case:
        dice.grain = dice.pick(*allowed)
        return {}

    return rolled(make)


def one_of(*values: Any) -> st.SearchStrategy[Any]:
    """One of these values; it shrinks towards the first."""
    return st.sampled_from(values)


def integer(least: Length, most: Length) -> st.SearchStrategy[int]:
    """A whole number between two lengths, both included: `integer(1, "N")`."""
    return rolled(lambda dice: dice.draw(between(dice.length(least), dice.length(most))))


def number(reach: int = 3) -> st.SearchStrategy[float]:
    return rolled(lambda dice: float(dice.numbers(reach=reach)))


def array(*shape: Length, reach: int = 3) -> st.SearchStrategy[Array]:
    """Floats between -reach and reach."""
    return rolled(lambda dice: dice.numbers(*map(dice.length, shape), reach=reach))


def vector(length: Length = "n", *, reach: int = 3) -> st.SearchStrategy[Array]:
    return array(length, reach=reach)


def matrix(
    rows: Length = "N", columns: Length = "n", *, reach: int = 3
) -> st.SearchStrategy[Array]:
    return array(rows, columns, reach=reach)


def tensor(*shape: Length, reach: int = 3, requires_grad: bool = False) -> st.SearchStrategy[Any]:
    """As `array`, but a PyTorch tensor of float32."""
    return as_tensors(array(*shape, reach=reach)).map(lambda t: t.requires_grad_(requires_grad))


def as_tensors(strategy: st.SearchStrategy[Any]) -> st.SearchStrategy[Any]:
    """Another strategy, with each of its arrays as a PyTorch tensor. Floats become float32."""
    torch = importlib.import_module("torch")

    def converted(value: Any) -> Any:
        if isinstance(value, dict):
            return {name: converted(part) for name, part in value.items()}
        if isinstance(value, list | tuple):
            return type(value)(map(converted, value))
        if not isinstance(value, np.ndarray):
            return value
        return torch.tensor(value, dtype=torch.float32 if value.dtype.kind == "f" else None)

    return strategy.map(converted)


@with_dice
def positive_definite(dice: Dice, size: Length = "n") -> Array:
    """A symmetric matrix whose eigenvalues are at least 1, such as a covariance."""
    root = dice.numbers(dice.length(size), dice.length(size), reach=1)
    return np.asarray(root @ root.T + np.eye(len(root)))


@with_dice
def labels(dice: Dice, length: Length = "N", classes: Length | Sequence[Any] = 2) -> Array:
    """Shuffled labels from 0 to classes - 1, or from a list. Each occurs, if there is room."""
    names = class_names(dice, classes)
    return names[class_indices(dice, dice.length(length), len(names))]


@with_dice
def labelled(
    dice: Dice, samples: str = "X", targets: str = "y", classes: Length | Sequence[Any] = 2
) -> Case:
    """A dict of an N × n matrix and its labels, under these two names.

    Each class lies about a centre of its own, and classes overlap. Unless `lengths` says otherwise,
    N is large enough for every class to occur.
    """
    names = class_names(dice, classes)
    if "N" not in dice.lengths:
        dice.lengths["N"] = dice.size(len(names), len(names) + 10)
    N, n = dice.length("N"), dice.length("n")
    index = class_indices(dice, N, len(names))
    X = dice.numbers(len(names), n)[index] + dice.numbers(N, n, reach=2)
    return {samples: X, targets: names[index]}


def class_names(dice: Dice, classes: Length | Sequence[Any]) -> Array:
    return np.arange(dice.length(classes)) if isinstance(classes, int | str) else np.array(classes)


def class_indices(dice: Dice, length: int, classes: int) -> Array:
    each_once = dice.rng.permutation(classes)[:length]
    others = dice.rng.integers(0, classes, length - len(each_once))
    return dice.rng.permutation(np.concatenate([each_once, others]))


def generator() -> st.SearchStrategy[np.random.Generator]:
    return st.integers(0, 2**32 - 1).map(np.random.default_rng)


def table(
    columns: Mapping[str, Column],
    rows: Length = "N",
    *,
    missing: Sequence[str] = (),
    categories: Sequence[str] = (),
    any_order: bool = False,
) -> st.SearchStrategy[Any]:
    """A DataFrame. Its index is often not 0, 1, 2, …, as after a filter or a sort.

    columns: for each name, its type (float, int, bool, str or datetime.date), a list of values to
        choose from, or a strategy for one entry.
    missing: the columns that may have gaps. Each keeps at least one value.
    categories: the columns of dtype "category". One given as a list has all of it as categories.
    any_order: the columns come in any order.
    """
    import pandas as pd

    for name in (*missing, *categories):
        if name not in columns:
            raise ValueError(f"{name!r} is not among the columns {list(columns)}.")
    for name, kind in columns.items():
        is_type = any(kind is known for known in (float, int, bool, str, datetime.date))
        if not (is_type or isinstance(kind, list | tuple | range | st.SearchStrategy)):
            raise TypeError(
                f"the column {name!r} needs float, int, bool, str, datetime.date, "
                "a list of values or a strategy."
            )

    def make(dice: Dice) -> Any:
        if isinstance(rows, str) and rows not in dice.lengths:  # enough to outlast some cleaning
            dice.lengths[rows] = dice.draw(st.integers(1, 5) | st.integers(6, 16))
        N = dice.length(rows)
        frame = pd.DataFrame({name: entries(dice, kind, N) for name, kind in columns.items()})
        for name in categories:
            listed = columns[name] if isinstance(columns[name], Sequence) else None
            frame[name] = pd.Categorical(frame[name], categories=listed)
        for name in missing:
            gaps = dice.rng.permutation(N) < dice.rng.integers(max(N, 1))
            kept = frame[name].astype("boolean") if columns[name] is bool else frame[name]
            frame[name] = kept.mask(gaps)
        if dice.pick(False, True):
            frame.index = dice.rng.permutation(2 * N)[:N]
        return frame[dice.draw(st.permutations(list(columns)))] if any_order else frame

    return rolled(make)


def series(
    kind: Column = float, rows: Length = "N", *, name: str = "value", missing: bool = False
) -> st.SearchStrategy[Any]:
    """One column of a `table`."""
    frames = table({name: kind}, rows, missing=[name] if missing else [])
    return frames.map(lambda frame: frame[name])


def entries(dice: Dice, kind: Column, length: int) -> Any:
    if isinstance(kind, st.SearchStrategy):
        return [dice.draw(kind) for _ in range(length)]
    if kind is float:
        return dice.numbers(length, reach=9)
    if kind is int:
        return dice.rng.integers(0, 10, length)
    if kind is bool:
        return dice.rng.random(length) < 0.5
    if kind is datetime.date:  # across a year's end and a leap day
        return np.datetime64("2023-12-01", "ns") + dice.rng.integers(0, 120, length).astype("m8[D]")
    values = kind if isinstance(kind, Sequence) else WORDS
    return [values[i] for i in dice.rng.integers(0, len(values), length)]
