"""Short LMS runs, each with the facts that its properties need."""

from typing import Any

import numpy as np
from hypothesis import assume
from hypothesis import strategies as st

from propgrade.author.strategies import Array, Case, Dice, with_dice
from reference import lms as reference

NO_LIBRARIES = {"a machine-learning library": ["sklearn", "mlxtend", "padasip"]}


def stable_step(dice: Dice, X: Array) -> float:
    """A step with η‖x‖² < 2 for every row; a power of two unless the grain is real."""
    limit = 2 / max(float((X**2).sum(axis=-1).max()), 0.5)
    if dice.grain == "real":
        return limit * dice.rng.uniform(0.05, 0.95)
    return float(2.0 ** np.floor(np.log2(0.75 * limit)) / dice.rng.choice([1, 2]))


def problem(dice: Dice, least_steps: int = 1) -> Case:
    N, n = dice.size(1, 6), dice.size(1, 5)
    X, d, w0 = dice.numbers(N, n, reach=2), dice.numbers(N), dice.numbers(n, reach=2)
    eta, steps = stable_step(dice, X), dice.size(least_steps, 12)
    return {"X": X, "d": d, "w0": w0, "eta": eta, "steps": steps}


def worked(X: Any, d: Any, w0: Any, eta: float, steps: int, **options: Any) -> Case:
    """A run, with the weights that it visits and the errors that it makes until it stops."""
    X, d, w0 = np.array(X), np.array(d), np.array(w0)
    errors = reference.lms(X, d, w0, eta, steps, **options)[1]
    visited = reference.lms_path(X, d, w0, eta, len(errors))
    run = {"X": X, "d": d, "w0": w0, "eta": eta, "steps": steps}
    facts = {"visited": visited, "errors": errors}
    return {**run, "arguments": tuple(run.values()), "options": options, **facts}


@with_dice
def runs(dice: Dice) -> Case:
    return problem(dice)


@with_dice
def worked_runs(dice: Dice) -> Case:
    return worked(**problem(dice))


@with_dice
def stopped_runs(dice: Dice, stop: str, patient: bool = False) -> Case:
    """Runs that stop before the cap, with no step's size anywhere near the tolerance."""
    patience = dice.size(2, 4) if patient else 1
    run = problem(dice, least_steps=patience + 2)
    errors = reference.lms(**run)[1]
    lengths = np.resize(np.linalg.norm(run["X"], axis=1), len(errors))
    sizes = np.abs(errors) * (1 if stop == "error" else run["eta"] * lengths)
    last = dice.rng.integers(patience, len(sizes))
    tol = float(f"{1.1 * sizes[last - patience : last].max() + 0.01:.2g}")
    assume(np.abs(sizes - tol).min() > 1e-3 * tol)
    return worked(**run, stop=stop, tol=tol, **({"patience": patience} if patient else {}))


@with_dice
def bipolar_runs(dice: Dice) -> Case:
    """±1 inputs, targets that `best` fits exactly, and a step on either side of 2/n."""
    n = dice.size(1, 6)
    X = dice.rng.choice([-1.0, 1.0], (dice.size(1, 6), n))
    best, w0 = dice.numbers(n), dice.numbers(n)
    assume(abs(X[0] @ (best - w0)) > 0.1)
    eta = dice.pick(0.5, 1.5, 0.25, 0.95, 1.05) * 2 / n
    return {"X": X, "d": X @ best, "w0": w0, "eta": eta, "steps": dice.size(1, 12), "best": best}


@with_dice
def single_samples(dice: Dice) -> Case:
    """A sample with its cost's central differences, which are exact for a quadratic."""
    n = dice.size(1, 6)
    w, x, d = dice.numbers(n), dice.numbers(n), float(dice.numbers(1)[0])
    ahead, behind = ((d - (w + shift * np.eye(n)) @ x) ** 2 / 2 for shift in (1, -1))
    return {"w": w, "x": x, "d": d, "slopes": (ahead - behind) / 2}


@st.composite
def starts(draw: st.DrawFn) -> Case:
    return {
        "n": draw(st.integers(1, 30)),
        "size": draw(st.sampled_from([0.1, 1.0, 0.01, 5.0])),
        "seed": draw(st.integers(1, 10**6)),
    }


@with_dice
def ensembles(dice: Dice) -> Case:
    count, T, n = dice.size(1, 5), dice.size(1, 7), dice.size(1, 4)
    X, d, w0 = dice.numbers(count, T, n, reach=2), dice.numbers(count, T), dice.numbers(n)
    ensemble: Case = {"X": X, "d": d, "w0": w0, "eta": stable_step(dice, X)}
    return {**ensemble, "mean_squares": reference.learning_curve(**ensemble)}


@with_dice
def memories(dice: Dice) -> Case:
    """A step size, with the shares that LMS itself gives to each target."""
    real = dice.grain == "real"
    eta = dice.rng.uniform(0.01, 0.99) if real else dice.pick(0.5, 0.25, 0.75, 0.1, 0.01)
    steps = dice.size(1, 12)
    shares = np.zeros(steps)
    for target in np.eye(steps):
        shares += eta * (target - shares)
    return {"eta": eta, "steps": steps, "shares": shares}


MIXED_TYPES = [
    worked([[1, 2], [1, -1]], [1, -2], [1, 0], 0.125, 3),
    worked([[1, 2], [1, -1]], [0.5, -2.0], [0.5, 0.25], 0.125, 3),
    worked([[1.0, 0.5], [1.0, -1.5]], [1, -2], [1, 0], 0.125, 3),
]
PLAIN_RUN = worked([[1.0, 2.0], [1.0, -1.0]], [1.0, -2.0], [1.0, 0.0], 0.125, 3)
EXTREME_RUNS = [
    worked([[1.0, 2.0], [1.0, -1.0]], [1e-15, -2e-15], [1e-15, 0.0], 0.125, 3),
    worked([[1.0, 2.0], [1.0, -1.0]], [1e12, -2e12], [1e12, 0.0], 0.125, 3),
    worked([[1e-6, 2e-6], [1e-6, -1e-6]], [1.0, -2.0], [0.0, 0.0], 1e11, 3),
    worked([[1e6, 2e6], [1e6, -1e6]], [1.0, -2.0], [0.0, 0.0], 1e-13, 3),
    worked([[1.0]], [1.0], [0.0], 0.001, 1100),
]
NO_STEPS = worked([[1.0, 2.0]], [3.0], [1.0, -1.0], 0.125, 0)
