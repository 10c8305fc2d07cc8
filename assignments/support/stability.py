"""Public properties and inputs for the lesson on step size and stability."""

import itertools
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from propgrade.kit import Subject, expect_close, expect_unchanged, show

Vectors = NDArray[Any]

LIMIT_TOLERANCE = 2e-8  # twice what the exercise asks for, so that no root finder is borderline


def sign_inputs(n: int) -> Vectors:
    """All 2ⁿ rows of ±1. Drawn with equal probability, they have R = I."""
    return np.array(list(itertools.product([1.0, -1.0], repeat=n)))


def gaussian_like_inputs(n: int) -> Vectors:
    """6ⁿ rows that, drawn with equal probability, share the first five moments of N(0, I)."""
    return np.array(list(itertools.product([-(3**0.5), 0, 0, 0, 0, 3**0.5], repeat=n)))


def simulated_curve(
    step: Callable[..., Any], n: int, eta: float, noise: float, steps: int, runs: int, seed: int = 0
) -> Vectors:
    """The mean squared error of `step`, averaged over random runs on n standard normal inputs.

    Every run starts from zero, and the best weights are all ones.
    """
    rng = np.random.default_rng(seed)
    inputs = rng.normal(size=(runs, steps, n))
    targets = inputs.sum(axis=2) + rng.normal(size=(runs, steps)) * np.sqrt(noise)
    weights = np.zeros((runs, steps + 1, n))
    for path, X, d in zip(weights, inputs, targets.tolist()):
        for t in range(steps):
            path[t + 1] = step(path[t].copy(), X[t], d[t], eta)
    return np.asarray(noise + ((weights - 1) ** 2).sum(axis=2).mean(axis=0))


def leaves_inputs_unchanged(function: Subject, arguments: tuple[Any, ...]) -> None:
    """The inputs are left unchanged."""
    function(*arguments)
    expect_unchanged(function)


def step_example(step: Subject) -> None:
    """From w = (1, 0), the input (1, 2) with target 3 and η = 0.1 leads to (1.2, 0.4)."""
    expect_close(step(np.array([1.0, 0.0]), np.array([1.0, 2.0]), 3.0, 0.1), [1.2, 0.4], "w")


def rescales_the_error(step: Subject, w: Vectors, x: Vectors, d: float, eta: float) -> None:
    """A step multiplies the error on its own sample by 1 − η‖x‖²."""
    before, after = d - w @ x, d - step(w, x, d, eta) @ x
    what = f"The error was {show(before)}. Afterwards it"
    expect_close(after, (1 - eta * (x @ x)) * before, what)


def trace_bound_on_signs(
    step: Subject, X: Vectors, w_star: Vectors, w: Vectors, eta: float
) -> None:
    """On ±1 inputs, the mean of ‖w − w*‖² shrinks if η < 2/tr R and grows if η > 2/tr R."""
    bound = 2 / X.shape[1]
    before = ((w - w_star) ** 2).sum()
    after = ((np.array([step(w, x, float(w_star @ x), eta) for x in X]) - w_star) ** 2).sum()
    change = after / len(X) / before - 1
    assert change < -1e-9 if eta < bound else change > 1e-9, (
        f"With the equally likely inputs {show(X)} and w* = {show(w_star)}, 2/tr R is "
        f"{show(bound)}. So η = {show(eta)} should {'lower' if eta < bound else 'raise'} the mean "
        f"of ‖w − w*‖², but it went from {show(before)} to {show(after / len(X))}."
    )


def correlation_example(correlation: Subject) -> None:
    """One feature with the values 1 and 3 gives R = [[1, 2], [2, 5]]."""
    expect_close(correlation(np.array([[1.0], [3.0]])), [[1, 2], [2, 5]], "R")


def gives_the_output_power(correlation: Subject, X: Vectors, w: Vectors) -> None:
    """For any weights w, bias first, wᵀRw is the mean square of the unit's output."""
    power = ((w[0] + X @ w[1:]) ** 2).sum() / len(X)
    expect_close(w @ correlation(X) @ w, power, f"For w = {show(w)}, wᵀRw", tolerance=1e-4)


def bounds_example(bounds: Subject) -> None:
    """The eigenvalues (3, 1) give the bounds (2/3, 1/2), and (4, 1, 1) give (1/2, 1/3)."""
    expect_close(bounds(np.array([[2.0, 1.0], [1.0, 2.0]])), [2 / 3, 1 / 2], "The bounds")
    expect_close(bounds(np.eye(3) + 1), [1 / 2, 1 / 3], "The bounds")


def bounds_meet_at_rank_one(bounds: Subject, x: Vectors) -> None:
    """If the input is always the same x, so that R has rank one, both bounds are 2/‖x‖²."""
    both = 2 / (x @ x)
    expect_close(bounds(np.outer(x, x)), [both, both], "The bounds", scale=both)


def deviation_example(deviation: Subject) -> None:
    """On the rows (1, 1) and (1, −1), each step multiplies the mean by 0.68 if η = 0.8."""
    X = np.array([[1.0, 1.0], [1.0, -1.0]])
    curve = deviation(X, np.array([1.0, 2.0]), np.array([2.0, 2.0]), 0.8, 3)
    expect_close(curve, 0.68 ** np.arange(4), "The means")


def one_input_is_geometric(
    deviation: Subject, X: Vectors, w_star: Vectors, w0: Vectors, eta: float, steps: int
) -> None:
    """With a single input, each step multiplies the mean by E[(1 − ηx²)²]."""
    factor = ((1 - eta * X**2) ** 2).sum() / len(X)
    expected = (w0 - w_star) ** 2 * factor ** np.arange(steps + 1)
    expect_close(deviation(X, w_star, w0, eta, steps), expected, "The means")


def limit_examples(limit: Subject) -> None:
    """The spectra (1), (1, 1), (3, 1) and ten ones have the limits 2/3, 1/2, 0.211325 and 1/6."""
    table = {(1,): 2 / 3, (1, 1): 1 / 2, (3, 1): 0.211324865405, (1,) * 10: 1 / 6}
    for spectrum, expected in table.items():
        found = limit(np.array(spectrum, dtype=float))
        expect_close(found, expected, "η*", tolerance=LIMIT_TOLERANCE)


def limit_is_bracketed(limit: Subject, eigenvalues: Vectors) -> None:
    """η* is at least 2/(tr R + 2λmax), and strictly below the textbook's 2/tr R."""
    eta = limit(eigenvalues)
    low, high = 2 / (eigenvalues.sum() + 2 * eigenvalues.max()), 2 / eigenvalues.sum()
    assert 0.99 * low <= eta < 0.99 * high, (
        f"η* should be at least {show(low)}, and clearly below {show(high)}."
    )


def curve_example(curve: Subject) -> None:
    """λ = (2, 1), k₀ = (1, 4), η = 0.25 and σ² = 0.5 give the curve 6.5, 6.03125, 5.51367."""
    found = curve(np.array([2.0, 1.0]), np.array([1.0, 4.0]), 0.25, 0.5, 2)
    expect_close(found, [6.5, 6.03125, 5.513671875], "The curve")


def stays_at_the_floor(
    curve: Subject, eigenvalues: Vectors, k0: Vectors, eta: float, noise: float, floor: float
) -> None:
    """Started in its steady state, the curve stays at σ²(1 + S/(1 − S))."""
    expect_close(curve(eigenvalues, k0, eta, noise, 3), floor, "Every point of the curve")
