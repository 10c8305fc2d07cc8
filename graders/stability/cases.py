"""Inputs for the stability graders, with the facts about them that are costly to work out."""

import itertools

import numpy as np
from hypothesis import strategies as st

from propgrade.author.strategies import Array, Case, Dice, floats, with_dice
from reference import stability as reference


def step_size(dice: Dice) -> float:
    """On either side of the limit for inputs of ordinary size."""
    if dice.grain == "real":
        return float(10 ** dice.rng.uniform(-2.5, 0.2))
    return float(dice.rng.choice([0.5, 0.25, 0.125, 1.0]))


def nonzero(dice: Dice, n: int) -> Array:
    """A vector whose entries are at least a quarter in size."""
    v = dice.numbers(n)
    return np.where(np.abs(v) < 0.25, 1.0, v)


def spectrum(dice: Dice, most: int) -> Array:
    """Descending eigenvalues, the largest between 1 and 10."""
    n = dice.size(1, most)
    if dice.grain == "real":
        values = dice.rng.uniform(1, 10) * dice.pick(0.5, 0.1, 1e-3) ** dice.rng.random(n)
        values *= max(1, 1 / values.max())
    else:
        values = 1 + np.abs(dice.numbers(n))
    return np.sort(values)[::-1].copy()


@with_dice
def samples(dice: Dice) -> Case:
    n = dice.size(1, 8)
    d = float(dice.numbers(1)[0])
    return {"w": dice.numbers(n), "x": dice.numbers(n), "d": d, "eta": step_size(dice)}


@st.composite
def scaled_samples(draw: st.DrawFn) -> Case:
    """A sample in other units: the weights are multiplied by `unit`, the input by `size`."""
    case = draw(samples())
    unit, size = (draw(st.sampled_from([1e-6, 1e6, 1.0])) for _ in range(2))
    w, x, d, eta = case["w"] * unit, case["x"] * size, case["d"] * unit * size, case["eta"]
    return {"w": w, "x": x, "d": d, "eta": eta / size**2, "unit": unit}


@with_dice
def noisy_sources(dice: Dice) -> Case:
    """Equally likely samples, with R and the Wiener weights. There may be fewer than inputs."""
    N, n = dice.size(1, 3), dice.size(1, 8)
    X, w_star = dice.numbers(N, n), dice.numbers(n)
    d = X @ w_star
    if N == 3:  # one input with two targets, whose noise cancels
        X[2] = X[1]
        d[1:] = d[1] + floats(1, -1)
    case = {"X": X, "d": d, "R": X.T @ X / N, "w_star": w_star, "w": dice.numbers(n)}
    return {**case, "eta": step_size(dice)}


@with_dice
def sign_sources(dice: Dice) -> Case:
    """Rows of ±1 with a non-singular R, and a step on either side of 2/tr R."""
    n = dice.size(1, 4)
    X = (1 - 2 * np.tri(n, k=-1))[:, dice.rng.permutation(n)] * dice.rng.choice([-1, 1], n)
    w_star, share = dice.numbers(n), dice.pick(0.75, 1.25, 0.99, 1.01, 0.1, 2.0)
    return {"X": X, "w_star": w_star, "w": w_star + nonzero(dice, n), "eta": share * 2 / n}


def sign_source(eta: float) -> Case:
    return {"X": floats([1, 1], [1, -1]), "w_star": floats(1, 2), "w": floats(2, 2), "eta": eta}


def gaussian_source(eigenvalues: Array, axes: Array, w_star: Array, v: Array, share: float) -> Case:
    """Weighted rows that stand for a Gaussian exactly, and a step of `share` times η*.

    The rows are the grid of −√3, 0, √3 along each axis. Of x and −x, which give the same update,
    one is kept. With weights 1/(1 − η*λᵢ) on the axes, the mean square deviation falls from every
    start if η < η* and rises from every start if η > η*, so one step decides stability.
    """
    n, limit = len(eigenvalues), reference.gaussian_step_limit(eigenvalues)
    grid = np.array(list(itertools.product([1, 0, -1], repeat=n)))[: 3**n // 2 + 1][::-1]
    chances = np.where(grid, 1 / 6, 4 / 6).prod(axis=1) * np.where(grid.any(axis=1), 2, 1)
    return {
        "X": grid * np.sqrt(3 * eigenvalues) @ axes.T,
        "chances": chances,
        "metric": axes / np.sqrt(1 - limit * eigenvalues),
        "eigenvalues": eigenvalues,
        "limit": limit,
        "w_star": w_star,
        "w": w_star + v,
        "eta": share * limit,
    }


@with_dice
def gaussian_sources(dice: Dice) -> Case:
    """Every step here is below 2/tr R, which is over 1.6 η* for three inputs or fewer."""
    eigenvalues = spectrum(dice, dice.pick(2, 2, 2, 3))
    n, share = len(eigenvalues), dice.pick(0.75, 1.5, 0.99, 1.01)
    return gaussian_source(eigenvalues, dice.rotation(n), dice.numbers(n), nonzero(dice, n), share)


@with_dice
def tables(dice: Dice, scaled: bool = False) -> Case:
    """Features with a non-zero mean, and weights to probe their R with."""
    N, n = dice.size(1 if scaled else 2, 12), dice.size(1, 6)
    X = dice.numbers(N, n, reach=2) + 1
    if scaled:
        X *= dice.rng.choice([1e-6, 1.0, 1e6], n)
    return {"X": X, "w": nonzero(dice, n + 1)}


@with_dice
def correlations(dice: Dice, awkward: bool = False) -> Case:
    """R with its eigenvalues. An awkward one may be singular, tiny or huge."""
    if dice.grain == "real":
        eigenvalues = spectrum(dice, 8)
        if awkward:
            eigenvalues[dice.size(1, len(eigenvalues)) :] = 0
        A = dice.rotation(len(eigenvalues)) * np.sqrt(eigenvalues)
    else:
        n = dice.size(1, 8)
        A = np.tril(dice.numbers(n, n, reach=1), -1) + np.diag(dice.rng.integers(1, 3, n))
        A = dice.rotation(n) @ A[:, : dice.size(1, n) if awkward else n]
    R = A @ A.T * (dice.pick(1.0, 1e-12, 1e12) if awkward else 1.0)
    return {"R": (R + R.T) / 2, "eigenvalues": np.linalg.eigvalsh(R)}


@with_dice
def directions(dice: Dice) -> Case:
    return {"x": nonzero(dice, dice.size(1, 6))}


@with_dice
def ensembles(dice: Dice, most_inputs: int) -> Case:
    N, steps = dice.pick((2, 1), (2, 2), (3, 1), (1, 3), (3, 2), (5, 1), (2, 3))
    n = dice.size(1, most_inputs)
    X, w_star = dice.numbers(N, n, reach=2), dice.numbers(n)
    w0 = w_star + nonzero(dice, n)
    return {"X": X, "w_star": w_star, "w0": w0, "eta": step_size(dice), "steps": steps}


@with_dice
def spectra(dice: Dice, shuffled: bool = False, scaled: bool = False) -> Case:
    eigenvalues = spectrum(dice, 12)
    if shuffled:
        eigenvalues = dice.rng.permutation(eigenvalues)
    return {"eigenvalues": eigenvalues * (dice.pick(1 / 32, 100.0, 1000.0) if scaled else 1.0)}


def run(eigenvalues: Array, k0: Array, eta: float, noise: float, steps: int) -> Case:
    arguments = (eigenvalues, k0, eta, noise, steps)
    return {"arguments": arguments, "expected": reference.gaussian_learning_curve(*arguments)}


@with_dice
def runs(dice: Dice, noisy: bool) -> Case:
    """Steps on both sides of the limit, but not on it."""
    eigenvalues = spectrum(dice, 8)
    k0, eta = np.abs(nonzero(dice, len(eigenvalues))), step_size(dice) / 2
    if abs(eta / reference.gaussian_step_limit(eigenvalues) - 1) < 0.01:
        eta /= 2
    noise = float(abs(nonzero(dice, 1)[0])) if noisy else 0.0
    return run(eigenvalues, k0, eta, noise, dice.size(1, 8))


@with_dice
def steady_states(dice: Dice) -> Case:
    eigenvalues, noise = spectrum(dice, 8), float(abs(nonzero(dice, 1)[0]))
    eta = dice.pick(0.5, 0.1, 0.9) * reference.gaussian_safe_step(eigenvalues)
    floor = noise * (1 + reference.misadjustment(eigenvalues, eta))
    k0 = eta * floor / (2 * (1 - eta * eigenvalues))
    return {"eigenvalues": eigenvalues, "k0": k0, "eta": eta, "noise": noise, "floor": floor}
