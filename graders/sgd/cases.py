"""Inputs for the sgd graders, with the facts about them that are costly to work out."""

import numpy as np
from hypothesis import strategies as st

from propgrade.author.strategies import Array, Case, Dice, with_dice


def with_threshold(X: Array) -> Array:
    return np.column_stack([-np.ones(len(X)), X])


def data(dice: Dice) -> tuple[Array, Array, Array]:
    """X, y and weights. Targets are labels or any numbers; there may be more weights than rows."""
    N, n = dice.size(1, 10), dice.size(1, 6)
    y = dice.numbers(N) if dice.rng.random() < 0.7 else dice.rng.choice([-1.0, 1.0], N)
    return dice.numbers(N, n, reach=2), y, dice.numbers(n + 1, reach=2)


def step_size(dice: Dice) -> float:
    if dice.grain == "real":
        return float(10 ** dice.rng.uniform(-2.5, -0.5))
    return float(dice.rng.choice([0.25, 0.125, 0.5]))


def smoothing(dice: Dice) -> float:
    """Never a half, which would hide a swap of λ and 1 − λ."""
    if dice.grain == "real":
        return float(10 ** dice.rng.uniform(-2.5, -0.01))
    return float(dice.rng.choice([0.25, 0.75]))


@with_dice
def surfaces(dice: Dice) -> Case:
    X, y, w = data(dice)
    return {"X": X, "y": y, "w": w, "h": dice.numbers(len(w), reach=1)}


@with_dice
def descents(dice: Dice) -> Case:
    """Short runs, some with a step that diverges."""
    X, y, w0 = data(dice)
    return {"X": X, "y": y, "w0": w0, "eta": step_size(dice) / 2, "steps": dice.size(1, 6)}


@with_dice
def round_bowls(dice: Dice) -> Case:
    """Rows ±aᵢuᵢ with orthonormal uᵢ, so that a few steps suffice to converge."""
    n = dice.size(1, 4)
    stretch = dice.rng.uniform(0.8, 1.3, n) * n if dice.grain == "real" else np.ones(n)
    half = dice.rotation(n) * np.sqrt(stretch)
    X, y, w0 = np.vstack([half, -half]), dice.numbers(2 * n), dice.numbers(n + 1)
    curvatures = np.append(2 * n, 2 * stretch)
    eta = float(1 / (curvatures.min() + curvatures.max()))
    rate = max(np.ptp(curvatures) * eta, 0.1)
    best = np.linalg.lstsq(with_threshold(X), y)[0]
    steps = int(np.ceil(np.log(2e-5) / np.log(rate)))
    return {"X": X, "y": y, "w0": w0, "eta": eta, "steps": steps, "best": best}


def run(X: Array, y: Array, w0: Array, eta: float, smoothing: float, order: Array) -> Case:
    """A stochastic run with what LMS makes of it, given a bias input of +1 and a negated bias."""
    flip = np.append(-1.0, np.ones(X.shape[1]))
    inputs, w, squares = with_threshold(X) * flip, w0 * flip, []
    start = float(np.sum((y - inputs @ w) ** 2))
    for i in order:
        error = y[i] - inputs[i] @ w
        w = w + eta * error * inputs[i]
        squares.append(error**2)
    case = {"X": X, "y": y, "w0": w0, "eta": eta, "smoothing": smoothing, "order": order}
    facts = {"final": w * flip, "start": start, "squares": np.array(squares)}
    return {**case, "arguments": tuple(case.values()), **facts}


@with_dice
def runs(dice: Dice) -> Case:
    X, y, w0 = data(dice)
    order = dice.rng.integers(len(X), size=dice.size(1, 10))
    return run(X, y, w0, step_size(dice), smoothing(dice), order)


@with_dice
def fitted_runs(dice: Dice) -> Case:
    """The start fits every row but the last, which is never visited."""
    X, y, w0 = data(dice)
    X = np.vstack([X, X[0] + 1])
    y = with_threshold(X) @ w0
    y[-1] += 2
    order = dice.rng.integers(len(X) - 1, size=dice.size(1, 6))
    return run(X, y, w0, step_size(dice) / 4, smoothing(dice), order)


def orders(rows: st.SearchStrategy[int], steps: st.SearchStrategy[int]) -> st.SearchStrategy[Case]:
    return st.fixed_dictionaries({"N": rows, "steps": steps, "seed": st.integers(0, 2**31 - 2)})


@with_dice
def histories(dice: Dice, weights: bool = False, patient: bool = False) -> Case:
    """A history built from a pattern of quiet (q) and loud (L) steps, none of them near tol.

    All meet the rule. Quiet vectors are long enough to be loud in the 1-norm, and loud ones
    short enough to be quiet in the maximum norm.
    """
    patience = dice.size(2, 5) if patient else 1
    chance = 0.7 if patient else 0.3
    quiet = dice.rng.random(dice.size(2 * patience, 14)) < chance
    last = dice.rng.integers(len(quiet) // 2, len(quiet))
    quiet[last + 1 - patience : last + 1] = True
    pattern = "".join(np.where(quiet, "q", "L"))
    if dice.grain == "real":
        tol = float(10 ** dice.rng.uniform(-4, 1))
        sizes = tol * (1 + np.where(quiet, -1, 1) * dice.rng.uniform(0.01, 0.6, len(quiet)))
        moves = dice.rng.normal(size=(len(quiet), dice.size(1, 5) if weights else 1))
        moves *= (sizes / np.linalg.norm(moves, axis=1))[:, None]
    else:
        tol, small, large = (2.5, [2, 1], [2, 2]) if weights else (1.5, [1], [2])
        moves = np.where(quiet[:, None], small, large)
        moves = moves * dice.rng.choice([-1.0, 1.0], moves.shape)
    history = np.cumsum(np.vstack([np.zeros(moves.shape[1]), moves]), axis=0)
    history += dice.numbers(moves.shape[1]) if weights else 2 - history.min()
    expected = pattern.index("q" * patience) + patience
    case = {"history": history if weights else history[:, 0], "tol": tol, "expected": expected}
    return {**case, "patience": patience} if patient else case
