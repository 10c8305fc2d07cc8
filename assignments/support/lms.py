"""Public properties and data of the LMS lesson."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from propgrade.kit import Subject, expect_close, show

Numbers = NDArray[Any]

ECHO_GAINS = (0.0, 0.8, -0.5, 0.3)  # of the noise that arrives 0, 1, 2 and 3 samples late


def and_problem() -> tuple[Numbers, Numbers]:
    """X, with its bias column, and d for AND on the four ±1 patterns."""
    X = np.array([[1.0, -1.0, -1.0], [1.0, -1.0, 1.0], [1.0, 1.0, -1.0], [1.0, 1.0, 1.0]])
    return X, np.array([-1.0, -1.0, -1.0, 1.0])


def noisy_runs(runs: int, length: int, noise: float, seed: int = 0) -> tuple[Numbers, Numbers]:
    """X and d for several runs: d = 2x₁ + x₂ + noise, with input variances 2 and 0.5."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(runs, length, 2)) * np.sqrt([2.0, 0.5])
    return X, X @ np.array([2.0, 1.0]) + rng.normal(0, noise, (runs, length))


def noisy_heartbeat(seed: int = 0) -> tuple[Numbers, Numbers, Numbers]:
    """(heartbeat, primary, reference): 1,000 simulated samples of each.

    The reference is white noise of variance 1. The primary is the heartbeat plus its echoes.
    """
    phase = np.arange(1000) % 125
    waves = (0.15, 25, 6), (1.0, 50, 2.5), (-0.25, 57, 2.5), (0.3, 88, 9)  # height, time, width
    heartbeat = np.sum([h * np.exp(-(((phase - t) / s) ** 2) / 2) for h, t, s in waves], axis=0)
    reference = np.random.default_rng(seed).normal(size=1000)
    return heartbeat, heartbeat + np.convolve(reference, ECHO_GAINS)[:1000], reference


def gradient_by_hand(gradient: Subject) -> None:
    """At w = (1, 0), the sample x = (1, 2) with target 4 has the gradient (-3, -6)."""
    result = gradient(np.array([1.0, 0.0]), np.array([1.0, 2.0]), 4.0)
    expect_close(result, [-3, -6], "The gradient")


def matches_slopes(gradient: Subject, w: Numbers, x: Numbers, d: float, slopes: Numbers) -> None:
    """Each entry is the slope of e²/2 along one weight, as measured by finite differences."""
    expect_close(gradient(w, x, d), slopes, "The gradient", tolerance=1e-4)


def small_but_not_zero(draw: Subject, n: int, size: float, seed: int) -> None:
    """Every weight lies between -size and size, and none is zero."""
    w = draw(n, size, seed)
    assert np.abs(w).max() <= size, f"A weight is further than {show(size)} from zero."
    assert w.all(), "A weight is zero."


def seed_decides(draw: Subject, size: float, seed: int) -> None:
    """The weights are random, and the seed decides them."""
    w = draw(40, size, seed)
    assert w.min() < w.max(), "All 40 weights are equal."
    assert (draw(40, size, seed) == w).all(), "The same seed gave different weights."
    assert (draw(40, size, seed + 1) != w).any(), "Another seed gave the same weights."


def one_pass_over_and(lms: Subject) -> None:
    """One pass over AND from zero, with η = 0.1, gives the lesson's errors and weights."""
    w, errors = lms(*and_problem(), np.zeros(3), 0.1, 4)
    expect_close(errors, [-1, -0.9, -0.99, 1.089], "errors")
    expect_close(w, [-0.1801, 0.1999, 0.2179], "w")


def shrinks_the_error(lms: Subject, X: Numbers, d: Numbers, w0: Numbers, eta: float) -> None:
    """An update multiplies its own sample's error by 1 - η‖x‖²."""
    w, _ = lms(X, d, w0, eta, 1)
    before, after = d[0] - X[0] @ w0, d[0] - X[0] @ w
    what = f"Row 0 had the error {show(before)}. After the update its error"
    expect_close(after, (1 - eta * (X[0] @ X[0])) * before, what)


def runs_compose(lms: Subject, X: Numbers, d: Numbers, w0: Numbers, eta: float) -> None:
    """A run that goes past the last row equals one pass, continued by a second call."""
    halfway, first = lms(X, d, w0, eta, len(X))
    end, second = lms(X, d, halfway, eta, 2)
    w, errors = lms(X, d, w0, eta, len(X) + 2)
    expect_close(w, end, "To match the two shorter runs, w")
    expect_close(errors, np.append(first, second), "To match the two shorter runs, errors")


def stops_by_hand(lms: Subject) -> None:
    """On a run that can be worked by hand, both rules stop at the right step."""
    X, d = np.full((4, 1), 2.0), np.array([0.0, -8.0, -4.0, -7.0])
    for stop, tol, patience, count in (
        ("error", 1, 1, 1),
        ("error", 4, 2, 4),
        ("weights", 1, 2, 4),
    ):
        _, errors = lms(X, d, np.zeros(1), 0.125, 6, stop=stop, tol=tol, patience=patience)
        assert len(errors) == count, (
            "Its errors begin 0, -8, 0, -3 and its changes of w 0, -2, 0, -0.75, so it should "
            f"stop after update {count}, but errors has length {len(errors)}."
        )


def path_by_hand(path: Subject) -> None:
    """With the one sample x = 1, d = 8 and η = 0.5, the weight goes 0, 4, 6, 7."""
    result = path(np.ones((1, 1)), np.array([8.0]), np.zeros(1), 0.5, 3)
    expect_close(result, [[0], [4], [6], [7]], "The path")


def visits_every_weight(
    path: Subject, X: Numbers, d: Numbers, w0: Numbers, eta: float, steps: int, visited: Numbers
) -> None:
    """Row t holds the weights after t updates."""
    expect_close(path(X, d, w0, eta, steps), visited, "The path")


def curve_by_hand(curve: Subject) -> None:
    """Two runs whose errors are (2, 1) and (-4, -2) have the learning curve (10, 2.5)."""
    result = curve(np.ones((2, 2, 1)), np.array([[2.0, 2.0], [-4.0, -4.0]]), np.zeros(1), 0.5)
    expect_close(result, [10, 2.5], "The curve")


def averages_squared_errors(
    curve: Subject, X: Numbers, d: Numbers, w0: Numbers, eta: float, mean_squares: Numbers
) -> None:
    """Entry t is the mean of e² at step t, over runs that all start from w0."""
    expect_close(curve(X, d, w0, eta), mean_squares, "The curve")


def memory_by_hand(memory: Subject) -> None:
    """After three steps with η = 0.25, w0 counts 27/64 and the targets 9/64, 12/64 and 16/64."""
    start, shares = memory(0.25, 3)
    expect_close(start, 27 / 64, "start")
    expect_close(shares, np.array([9, 12, 16]) / 64, "shares")


def is_an_average(memory: Subject, eta: float, steps: int) -> None:
    """The start's share and the targets' shares add up to 1."""
    start, shares = memory(eta, steps)
    expect_close(start + shares.sum(), 1, "Their sum")


def cancels_by_hand(cancel: Subject) -> None:
    """With two taps, the reference 1, 2, -1 gives the inputs (1, 0), (2, 1) and (-1, 2)."""
    cleaned, w = cancel(np.array([4.0, 4.0, 1.0]), np.array([1.0, 2.0, -1.0]), 2, 0.25)
    expect_close(cleaned, [4, 2, 2], "cleaned")
    expect_close(w, [1.5, 1.5], "w")


def keeps_the_errors(
    cancel: Subject, primary: Numbers, reference: Numbers, taps: int, eta: float, errors: Numbers
) -> None:
    """The cleaned signal is the error of LMS on the delay line, before each update."""
    expect_close(cancel(primary, reference, taps, eta)[0], errors, "cleaned")
