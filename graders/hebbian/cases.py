"""Short runs whose steps are small enough to be stable, and noiseless data for long ones."""

from typing import Any

import numpy as np
from hypothesis import strategies as st
from numpy.typing import ArrayLike

from propgrade.author.strategies import Array, Case, Dice, with_dice
from reference import hebbian as reference

ROUND_STEPS = [digit / 10**power for power in range(1, 9) for digit in (5, 2, 1)]


def safe_steps(X: Array, reach: float) -> list[float]:
    """The three largest round steps that are stable for weights of length up to `reach`."""
    load = np.sum(X**2, axis=-1).max() * max(1.0, reach) ** 2
    return [step for step in ROUND_STEPS if step * load <= 1][:3]


def nonzero(dice: Dice, *shape: int, reach: int = 2) -> Array:
    while not (values := dice.numbers(*shape, reach=reach)).any():
        pass
    return values


def oja_run(X: ArrayLike, w0: ArrayLike, eta: float, steps: int) -> Case:
    case: Case = {"X": np.asarray(X), "w0": np.asarray(w0), "eta": eta, "steps": steps}
    return {**case, "w_after": reference.oja(**case)}


@with_dice
def oja_runs(dice: Dice, single: bool = False) -> Case:
    n = dice.size(1, 6)
    N, steps = (1, 1) if single else (dice.size(2, 6), dice.size(2, 12))
    X, w0 = nonzero(dice, N, n), nonzero(dice, n)
    return oja_run(X, w0, dice.pick(*safe_steps(X, float(np.linalg.norm(w0)))), steps)


def noiseless(spectrum: Array, axes: Array, starts: Array) -> Case:
    """The rows √(nλᵢ)uᵢ, on which both rules converge exactly. The uᵢ are the rows of `axes`."""
    X, eta = reference.axis_samples(spectrum, axes.T), float(0.05 / spectrum[0])
    W0 = starts / np.linalg.norm(starts, axis=1, keepdims=True)
    return {"X": X, "W0": W0, "eta": eta, "axes": axes, "spectrum": spectrum}


@st.composite
def noiseless_sets(draw: st.DrawFn, neurons: int) -> Case:
    """Eigenvalue ratios in [0.4, 0.5], and unit starts that overlap every axis by 0.1 or more."""
    dice = Dice(draw, "real")
    n = dice.size(neurons + 1, 4)
    spectrum = dice.rng.uniform(1, 9) * np.cumprod(dice.rng.uniform(0.4, 0.5, n))
    axes = dice.rotation(n)
    overlaps = dice.rng.uniform(0.25, 1, (neurons, n)) * dice.rng.choice([-1, 1], (neurons, n))
    return noiseless(spectrum, axes, overlaps @ axes)


def neuron_start(dice: Dice, X: Array, k: int) -> tuple[list[Array], list[float]]:
    """[W, w, a], in which W is seldom orthonormal, and the steps that are safe from there."""
    n = X.shape[-1]
    W, w, a = dice.numbers(k, n, reach=1), nonzero(dice, n, reach=1), dice.numbers(k, reach=1)
    size = np.linalg.norm(W)
    return [W, w, a], safe_steps(X, float(max(size, np.linalg.norm(w) + size * np.linalg.norm(a))))


def single_update(start: list[Any], x: ArrayLike, beta: float, gamma: float) -> Case:
    W, w, a, sample = (np.asarray(array) for array in (*start, x))
    case: Case = {"W": W, "w": w, "a": a, "x": sample, "beta": beta, "gamma": gamma}
    return {**case, "step": beta, "after": list(reference.apex_step(**case))}


@with_dice
def single_updates(dice: Dice, equal: bool = True) -> Case:
    n = dice.size(2, 6)
    x = nonzero(dice, n)
    start, _ = neuron_start(dice, x, dice.size(1, n))
    beta, gamma = dice.rng.permutation([0.5, 0.25, 0.1])[:2].tolist()
    return single_update(start, x, beta, beta if equal else gamma)


def trajectory(X: Array, start: list[Array], steps: list[float], passes: int) -> list[list[Array]]:
    """[w, a] at the start and after each pass."""
    (W, w, a), (beta, gamma) = start, steps
    path = [[w, a]]
    for _ in range(passes):
        w, a, _, _ = reference.train_neuron(X, W, w, a, beta, gamma, 0.0, 1)
        path.append([w, a])
    return path


def distances(path: list[list[Array]]) -> Array:
    """How far w and a move in each pass, shape (passes, 2)."""
    return np.column_stack([np.linalg.norm(np.diff(part, axis=0), axis=1) for part in zip(*path)])


def neuron_run(X: ArrayLike, start: list[Any], steps: list[float], tol: float, cap: int) -> Case:
    X, start = np.asarray(X), [np.asarray(array) for array in start]
    path = trajectory(X, start, steps, cap)
    moves = distances(path)
    passes = next((i + 1 for i, move in enumerate(moves) if move.max() < tol), cap)
    case = dict(zip(["X", "W", "w0", "a0", "beta", "gamma"], [X, *start, *steps]))
    case |= {"start": start, "steps": steps, "tol": tol, "max_passes": cap}
    return {**case, "after": path[passes], "moves": moves[:passes]}


@with_dice
def neuron_runs(dice: Dice, most_passes: int = 1, equal: bool = False) -> Case:
    """Runs that end at the cap."""
    n = dice.size(2, 5)
    X = nonzero(dice, dice.size(1, 4), n)
    start, safe = neuron_start(dice, X, dice.pick(1, 0, n - 1))
    beta, gamma = dice.rng.permutation(safe)[:2].tolist()
    return neuron_run(X, start, [beta, beta if equal else gamma], 0.0, dice.size(1, most_passes))


@with_dice
def settling_runs(dice: Dice) -> Case:
    """Runs whose tol is a little above or below what some pass moves, but never near a tie."""
    n, cap = dice.size(2, 4), dice.size(2, 4)
    while True:
        X = nonzero(dice, int(dice.rng.integers(1, 4)), n)
        start, safe = neuron_start(dice, X, int(dice.rng.integers(1, n)))
        steps = [safe[0], safe[0]]
        moves = distances(trajectory(X, start, steps, cap))
        chosen = dice.rng.choice(moves.max(axis=1)[:-1])
        tol = float(f"{chosen * dice.rng.choice([0.95, 1.05]):.3g}")
        if tol > 1e-4 and np.abs(moves / tol - 1).min() > 1e-3 and moves.max(axis=1).min() < tol:
            return neuron_run(X, start, steps, tol, cap)


def network_run(X: ArrayLike, W0: ArrayLike, eta: float, tol: float, max_passes: int) -> Case:
    case: Case = {"X": np.asarray(X), "W0": np.asarray(W0), "eta": eta, "tol": tol}
    case["max_passes"] = max_passes
    return {**case, "after": list(reference.apex(**case))}


@with_dice
def network_runs(dice: Dice) -> Case:
    """Runs that end at the cap, in which no neuron is so weak that the next one's step is wild."""
    n = dice.size(2, 4)
    m, N = dice.pick(2, min(n, 3)), dice.size(3, 4)
    passes = dice.size(1, 4 - m)
    while True:
        X, W0 = dice.numbers(N, n, reach=2), dice.numbers(m, n, reach=1)
        if np.linalg.matrix_rank(X) < m or not (X @ W0.T).any(axis=0).all():
            continue
        with np.errstate(all="ignore"):
            try:
                case = network_run(X, W0, safe_steps(X, n**0.5)[0], 0.0, passes)
            except ValueError:
                continue
        W, powers = case["after"]
        if np.abs(W).max() < 2 and np.sum(X**2, axis=1).max() < 40 * powers[:-1].min():
            return case


def tall_network_run(N: int) -> Case:
    X = np.random.default_rng(N).integers(-2, 3, (N, 2)) * 1.0
    return network_run(X, [[1.0, 0.5], [-0.5, 1.0]], 0.02, 0.0, 1)


ROWS = np.array([[1, 2, 0], [-1, 0, 1], [2, 1, 1]])
START = [np.array([[1, 0, 1], [0, 1, -1]]), np.array([1, -1, 1]), np.array([1, -1])]
REAL_START = [array / 2 for array in START]
STARTS = np.array([[1, 0, 0], [0, 1, 1], [1, 0, -1]])
SCALES = (1e-6, 1e4)
THREE_AXES = noiseless(
    np.array([4.0, 2, 1]),
    np.array([[2, 2, 1], [-2, 1, 2], [1, -2, 2]]) / 3,
    np.array([[1.0, 0, 0], [0, 0, 1], [0, -1, 0]]),
)
