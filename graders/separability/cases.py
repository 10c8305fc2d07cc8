"""Units, point sets whose verdict is known by construction, and naive Bayes models."""

from typing import Any

import numpy as np
from hypothesis import assume
from hypothesis import strategies as st

from propgrade.author.strategies import Array, Case, Dice, with_dice


def sets(positives: Any, negatives: Any, **rest: Any) -> Case:
    """A case written by hand."""
    arrays = {"positives": positives, "negatives": negatives, **rest}
    return {name: np.array(value, dtype=float) for name, value in arrays.items()}


def direction(dice: Dice, n: int) -> Array:
    w = dice.numbers(n)
    return w if w.any() else np.ones(n)


@with_dice
def units(dice: Dice) -> Case:
    """Samples clear of the boundary of w."""
    n, N = dice.size(1, 8), dice.size(1, 12)
    w, pool = direction(dice, n), dice.numbers(N + 10, n)
    X = pool[np.abs(pool @ w) > 1e-4][:N]
    assume(len(X))
    return {"X": X, "w": w, "sides": (X @ w > 0).astype(int)}


@st.composite
def exact_units(draw: st.DrawFn) -> Case:
    """Small whole numbers with many ties, as integers or scaled by a power of two."""
    dice = Dice(draw, "whole")
    n, scale = dice.size(1, 3), dice.pick(1, 2.0**-30, 2.0**30)
    X, w = dice.numbers(dice.size(2, 4), n, reach=1).astype(int), direction(dice, n).astype(int)
    return {"X": X * scale, "w": w * scale}


@with_dice
def threshold_units(dice: Dice) -> Case:
    n = dice.size(1, 8)
    X = dice.numbers(dice.size(1, 9), n)
    return {"X": X, "a": dice.numbers(n), "theta": float(dice.numbers(1)[0])}


@with_dice
def separable_sets(dice: Dice) -> Case:
    """A cloud, stretched, shifted and cut by a plane. Whole numbers often repeat a point."""
    n, P, Q = dice.size(2, 5), dice.size(1, 12), dice.size(1, 12)
    a, pool = direction(dice, n), dice.numbers(3 * (P + Q) + 20, n)
    side = pool @ a / np.linalg.norm(a)
    if dice.grain != "whole":
        pool = pool * dice.rng.choice([0.5, 1, 4], n)
    pool = pool + dice.numbers(n, reach=4)
    positives, negatives = pool[side > 0.1][:P], pool[side < -0.1][:Q]
    assume(len(positives) and len(negatives))
    return sets(positives, negatives)


def narrow_gap(n: int, seed: int) -> Case:
    """Two clouds that come within about a thousandth of each other, away from the origin."""
    rng = np.random.default_rng(seed)
    X = rng.uniform(-2, 2, (8 * n, n))
    X[:, 0] = np.abs(X[:, 0]) * (np.arange(len(X)) % 4 == 0) + 2.0**-11
    X[len(X) // 2 :, 0] *= -1
    X = X @ np.linalg.qr(rng.normal(size=(n, n)))[0] + rng.uniform(-3, 3, n)
    return sets(*np.split(X, 2))


@st.composite
def overlapping_sets(draw: st.DrawFn) -> Case:
    """Each class surrounds one shared point, exactly, and may have other points anywhere."""
    dice = Dice(draw, "whole", "quarters", "quarters")
    n = dice.size(2, 5)
    shared = dice.numbers(n)

    def around() -> Array:
        spokes = dice.numbers(dice.size(0, n), n, reach=2)
        hull = shared + np.vstack([spokes, -spokes.sum(axis=0)])
        others = dice.numbers(dice.pick(0, 1) * dice.size(1, 8), n)
        return dice.rng.permutation(np.vstack([hull, others]))

    return sets(around(), around(), shared=shared)


def bayes_model(p: Any, q: Any, prior: float, x: Any) -> Case:
    """A model, with the log posterior odds of the pattern x straight from Bayes' rule."""
    p, q, x = np.array(p), np.array(q), np.array(x)
    plus = np.log(prior) + np.log(np.where(x, p, 1 - p)).sum()
    minus = np.log(1 - prior) + np.log(np.where(x, q, 1 - q)).sum()
    return {"p": p, "q": q, "prior": prior, "x": x, "log_odds": float(plus - minus)}


@with_dice
def bayes_models(dice: Dice) -> Case:
    n = dice.size(1, 10)
    p, q, priors = 0.5 + dice.numbers(3, n, reach=4) / 10
    if dice.grain != "real":
        p, q, priors = p.round(3), q.round(3), priors.round(3)
    return bayes_model(p, q, float(priors[0]), dice.rng.integers(0, 2, n))


@with_dice
def training_sets(dice: Dice) -> Case:
    """Unbalanced classes, in which a feature is often always or never present."""
    n = dice.size(1, 6)
    positives, negatives = (
        (dice.rng.random((dice.size(1, 15), n)) < dice.rng.random(n)).astype(int) for _ in range(2)
    )
    return {"positives": positives, "negatives": negatives}
