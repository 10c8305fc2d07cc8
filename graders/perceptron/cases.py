"""Problems for the perceptron, with a separator planted in them or ruled out."""

from collections.abc import Callable
from typing import Any

import numpy as np
from hypothesis import reject
from hypothesis import strategies as st

from propgrade.author.strategies import Array, Case, Dice, with_dice
from reference.perceptron import margin, novikoff_bound, radius, train_perceptron, unit_rows, visits

SHORT_RUN = 6  # passes


def problem(positives: Any, negatives: Any, w0: Any, **rest: Any) -> Case:
    """A case written by hand."""
    arrays = {"positives": positives, "negatives": negatives, "w0": w0}
    return {name: np.array(value, dtype=float) for name, value in arrays.items()} | rest


def arguments(case: Case) -> tuple[Array, Array, Array]:
    return case["positives"], case["negatives"], case["w0"]


def first(make: Callable[[], Case], accept: Callable[[Case], bool]) -> Case:
    """The first acceptable case. Retrying here is far cheaper than a new draw by Hypothesis."""
    return next(filter(accept, (make() for _ in range(30))), None) or reject()


def clearance(positives: Array, negatives: Array, w0: Array, passes: int) -> float:
    """The least |w·x| in training, relative to the scale of the problem."""
    D = radius(positives, negatives)
    least = min(abs(w.dot(x)) for x, w, _ in visits(positives, negatives, w0, passes))
    return float(least / (D * (D + np.linalg.norm(w0))))


def is_plain(case: Case, normalize: bool = False) -> bool:
    """Training is short, has something to do, and meets no tie or near-tie."""
    positives, negatives, w0 = arguments(case)
    if normalize:
        positives, negatives = unit_rows(positives), unit_rows(negatives)
    _, updates, passes, converged = train_perceptron(positives, negatives, w0, SHORT_RUN)
    return converged and updates > 0 and clearance(positives, negatives, w0, passes) > 1e-6


def planter(dice: Dice, least: int = 2, unit: bool = False) -> Callable[[], Case]:
    """Makes problems of one size that a direction u separates with a margin of at least 0.3."""
    n, P, Q = dice.size(least, 6), dice.size(1, 7), dice.size(1, 7)

    def plant() -> Case:
        u = dice.rotation(n)[0] if unit else dice.numbers(n)
        if not u.any():
            u[0] = 1
        pool = dice.numbers(4 * (P + Q) + 30, n)
        side = pool @ u / np.linalg.norm(u)
        X = (pool * np.sign(side)[:, None])[np.abs(side) >= 0.3] + 0.0
        return {"positives": X[:P], "negatives": 0.0 - X[P : P + Q], "w0": dice.numbers(n), "u": u}

    return plant


@with_dice
def separable_sets(dice: Dice, normalize: bool = False) -> Case:
    case = first(planter(dice), lambda case: is_plain(case, normalize))
    return case | {"normalize": True} if normalize else case


def with_bound(case: Case) -> Case:
    """Adds Novikoff's bound for the direction u, as a number of updates."""
    bound = novikoff_bound(case["positives"], case["negatives"], case["u"], case["w0"])
    return case | {"bound": int(bound + 1e-6)}


def from_rows(dice: Dice, rows: Array, w0: Array, u: Array) -> Case:
    """Turns a problem at random, and deals rows with u·x > 0 to the two classes."""
    turn, P = dice.rotation(len(u)), dice.rng.integers(1, len(rows))
    X = dice.rng.permutation(rows) @ turn
    return problem(X[:P] + 0.0, 0.0 - X[P:], w0 @ turn + 0.0, u=u @ turn + 0.0)


def zigzag(dice: Dice) -> Case:
    """Two samples (1, ±h) among easier ones. Each update throws w across, and gains 1 along u.

    From a start halfway across, that takes about h²/2 updates, which is half of the bound.
    """
    n, h = dice.size(2, 4), int(dice.rng.integers(5, 13))
    u, across = np.eye(n)[:2]
    easy = dice.numbers(dice.size(0, 2), n, reach=1) + 3 * u
    w0 = h / 2 * across + dice.rng.choice([-1.25, -0.25, 0.25]) * u  # quarters rule out ties
    return from_rows(dice, np.vstack([u + h * across, u - h * across, easy]), w0, u)


def orthogonal(dice: Dice) -> Case:
    """Orthonormal samples, so no update helps another. One update each meets the bound exactly."""
    n, updates_each = dice.size(4, 10), dice.pick(1, 2, 3)
    w0 = np.full(n, 1 - updates_each - 1 / 32)
    return from_rows(dice, np.eye(n), w0, np.ones(n))


@with_dice
def slow_sets(dice: Dice) -> Case:
    """Sets that come near the bound, and now and then an ordinary one."""
    kind = dice.rng.choice(["zigzag", "orthogonal", "ordinary"], p=[0.6, 0.25, 0.15])
    if kind == "ordinary":
        return with_bound(first(planter(dice), is_plain))
    return with_bound(zigzag(dice) if kind == "zigzag" else orthogonal(dice))


@with_dice
def separated_sets(dice: Dice) -> Case:
    """The start already separates."""
    case = planter(dice)()
    return case | {"w0": case["u"]}


@st.composite
def tied_sets(draw: st.DrawFn) -> Case:
    """Small whole numbers, on which training meets w·x = 0 exactly."""

    def has_tie(case: Case) -> bool:
        _, _, passes, converged = train_perceptron(*arguments(case), SHORT_RUN)
        return converged and clearance(*arguments(case), passes) == 0

    return first(planter(Dice(draw, "whole")), has_tie)


@st.composite
def unusual_sets(draw: st.DrawFn) -> Case:
    """Integer arrays, an integer start with fractional samples, or a huge or tiny scale."""
    kind = draw(st.sampled_from(["integers", "integer start", "tiny", "huge"]))
    plant = planter(Dice(draw, "whole" if kind == "integers" else "quarters"), least=1)

    def make() -> Case:
        positives, negatives, w0 = arguments(plant())
        if kind == "integers":
            positives, negatives = positives.astype(int), negatives.astype(int)
        if kind in ("tiny", "huge"):
            scale = 2.0**-30 if kind == "tiny" else 2.0**30
            return problem(positives * scale, negatives * scale, w0 * scale)
        return {"positives": positives, "negatives": negatives, "w0": w0.astype(int)}

    return first(make, is_plain)


@with_dice
def inseparable_sets(dice: Dice) -> Case:
    """One negative is a sum of positives, so w·x is positive there if it is on all of them."""
    plant, max_passes = planter(dice), dice.size(1, 4)

    def make() -> Case:
        positives, negatives, w0 = arguments(plant())
        negatives[dice.rng.integers(len(negatives))] = positives[:2].sum(axis=0)
        return problem(positives, negatives, w0, max_passes=max_passes)

    return first(make, lambda case: clearance(*arguments(case), max_passes) > 1e-6)


@with_dice
def capped_sets(dice: Dice) -> Case:
    """Separable sets, with a cap at or just before the pass without updates."""
    case = first(planter(dice), is_plain)
    passes = train_perceptron(*arguments(case))[2]
    return case | {"options": {"max_passes": max(1, passes - dice.pick(0, 1, 2))}}


@with_dice
def any_sets(dice: Dice) -> Case:
    n = dice.size(1, 6)
    positives, negatives = dice.numbers(dice.size(1, 9), n), dice.numbers(dice.size(1, 9), n)
    return {"positives": positives, "negatives": negatives, "x": dice.numbers(n)}


@with_dice
def sets_with_margin(dice: Dice, unit: bool = True) -> Case:
    """Sets with a separator u, away from a double root of Novikoff's quadratic."""
    plant = planter(dice, least=1, unit=unit)
    scale = 1.0 if unit else dice.pick(1.0, 1.0, 2.0**-20, 2.0**20)

    def make() -> Case:
        case = {name: value * scale for name, value in plant().items()}
        positives, negatives, u = case["positives"], case["negatives"], case["u"]
        gamma = margin(positives, negatives, u / np.linalg.norm(u))
        return case | {"gamma": gamma, "D": radius(positives, negatives)}

    def has_distinct_roots(case: Case) -> bool:
        a = case["u"] @ case["w0"] / np.linalg.norm(case["u"])
        return bool(abs(1 - 2 * a * case["gamma"] / case["D"] ** 2) > 0.01)

    case = first(make, has_distinct_roots)
    bound = novikoff_bound(case["positives"], case["negatives"], case["u"], case["w0"])
    return case | {"bound": bound}


@with_dice
def single_patterns(dice: Dice) -> Case:
    n = dice.size(1, 30)
    return {"pattern": dice.rng.integers(0, 2, n), "k": dice.draw(st.integers(1, n))}


@st.composite
def pattern_sets(draw: st.DrawFn, ties: bool = False) -> Case:
    """The weights are exact. Unless ties are wanted, an odd eighth in the bias rules them out."""
    dice = Dice(draw, "whole") if ties else Dice(draw, "whole", "quarters", "quarters")
    n = dice.size(2, 8)
    w = dice.numbers(n + 1, reach=1 if ties else 3)
    if not ties:
        w[-1] += 0.5 if dice.grain == "whole" else 0.125
    return {
        "positives": dice.rng.integers(0, 2, (dice.size(1, 3), n)),
        "negatives": dice.rng.integers(0, 2, (dice.size(1, 3), n)),
        "w": w,
        "k": draw(st.integers(1, n)),
        "bias": dice.pick(1.0, -1.0),
    }
