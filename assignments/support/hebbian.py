"""Public properties and data for the lesson on neural principal components."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from propgrade.kit import Subject, expect_close, show

Array = NDArray[Any]


def tilted_cloud(count: int, seed: int = 0) -> tuple[Array, Array]:
    """(X, u): Gaussian samples in the plane, of variance 1 along the unit u and 0.25 across it."""
    axes = np.array([[0.8, 0.6], [-0.6, 0.8]])
    return np.random.default_rng(seed).normal(size=(count, 2)) * [1, 0.5] @ axes, axes[0]


def four_samples() -> tuple[Array, Array]:
    """(X, U): four samples whose R has eigenvalues 1, 1/2, 1/4 and 1/8 along the rows of U."""
    U = np.array([[1, 1, 1, 1], [1, -1, 1, -1], [1, 1, -1, -1], [1, -1, -1, 1]]) / 2
    return np.sqrt([4, 2, 1, 0.5])[:, None] * U, U


def degrees_off(weights: Array, u: Array) -> Array:
    """The angle from each row of weights to the line along the unit vector u."""
    cosines = np.abs(np.asarray(weights) @ u) / np.linalg.norm(weights, axis=-1)
    return np.asarray(np.degrees(np.arccos(cosines.clip(max=1))))


def expect_axis(w: Array, axis: Array, what: str, tolerance: float) -> None:
    nearest = -axis if w @ axis < 0 else axis
    expect_close(w, nearest, f"Up to its sign, {what}", tolerance=tolerance)


def makes_the_example_step(oja: Subject) -> None:
    """From w = (1, 0), the sample (1, 2) and eta = 0.1 give (1, 0.2)."""
    expect_close(oja(np.array([[1.0, 2]]), np.array([1.0, 0]), 0.1, 1), [1, 0.2], "w")


def cycles_through_the_rows(
    oja: Subject, X: Array, w0: Array, eta: float, steps: int, w_after: Array
) -> None:
    """It makes `steps` updates, one row each, and starts again at row 0 after the last."""
    expect_close(oja(X, w0, eta, steps), w_after, "w")


def finds_the_leading_axis(oja: Subject, X: Array, W0: Array, eta: float, axes: Array) -> None:
    """With small steps on noiseless data, w becomes the leading eigenvector, of length 1."""
    expect_axis(oja(X, W0[0], eta, 1000), axes[0], "w", tolerance=1e-6)


def makes_the_example_update(apex_step: Subject) -> None:
    """W = [[1, 0]], w = (0.5, 1), a = 0.5, x = (1, 2) and steps 0.1 give (0.35, 0.7) and −0.25."""
    W, x = np.array([[1.0, 0]]), np.array([1.0, 2])
    w, a = apex_step(W, np.array([0.5, 1]), np.array([0.5]), x, 0.1, 0.1)
    expect_close(w, [0.35, 0.7], "w")
    expect_close(a, [-0.25], "a")


def updates_both_weights(
    apex_step: Subject, W: Array, w: Array, a: Array, x: Array, step: float, after: list[Array]
) -> None:
    """Both w and a follow the rule, with the old weights on every right-hand side."""
    expect_weights(apex_step(W, w, a, x, step, step), after)


def is_oja_when_alone(apex_step: Subject, X: Array, w0: Array, eta: float, w_after: Array) -> None:
    """With no earlier neurons, the update is Oja's."""
    w, _ = apex_step(np.zeros((0, len(w0))), w0, np.zeros(0), X[0], eta, eta)
    expect_close(w, w_after, "w")


def expect_weights(result: tuple[Array, ...], after: list[Array]) -> None:
    expect_close(result[0], after[0], "w")
    expect_close(result[1], after[1], "a")


def makes_one_pass(
    train_neuron: Subject, X: Array, start: list[Array], steps: list[float], after: list[Array]
) -> None:
    """A pass makes one update for each row, in order, from w0 and a0."""
    expect_weights(train_neuron(X, *start, *steps, 100.0, 1), after)


def finds_the_next_axis(
    train_neuron: Subject, X: Array, W0: Array, axes: Array, spectrum: Array
) -> None:
    """Beside exact earlier neurons, w becomes the next eigenvector and a fades to zero."""
    k = len(W0) - 1
    step = float(0.05 / spectrum[k - 1])
    w, a, _, _ = train_neuron(X, axes[:k], W0[k], np.full(k, 0.1), step, step, 1e-6, 600)
    expect_axis(w, axes[k], "w", tolerance=1e-3)
    expect_close(a, np.zeros(k), "a", tolerance=1e-3)


def reports_power_and_passes(train_neuron: Subject) -> None:
    """After the example update and a sample of zeros, the power is 1.125 and 1 pass is counted."""
    X, W = np.array([[1.0, 2], [0, 0]]), np.array([[1.0, 0]])
    _, _, power, passes = train_neuron(X, W, np.array([0.5, 1]), np.array([0.5]), 0.1, 0.1, 1.0, 9)
    expect_close(power, 1.125, "With outputs 1.5 and 0, the power")
    assert passes == 1, f"w moved by 0.34 and a by 0.75, so 1 pass is enough, not {passes}."


def stops_when_both_settle(
    train_neuron: Subject,
    X: Array,
    start: list[Array],
    steps: list[float],
    tol: float,
    max_passes: int,
    moves: Array,
) -> None:
    """It stops after the first pass that moves both w and a by less than tol, and counts it."""
    passes = train_neuron(X, *start, *steps, tol, max_passes)[3]
    assert passes == len(moves), (
        f"Pass by pass, w moves by {show(moves[:, 0], 4)} and a by {show(moves[:, 1], 4)},"
        f" so passes should be {len(moves)}, not {passes}."
    )


def finds_the_leading_axes(
    apex: Subject, X: Array, W0: Array, eta: float, axes: Array, spectrum: Array
) -> None:
    """The rows of W become the leading eigenvectors, and the powers their eigenvalues."""
    W, eigenvalues = apex(X, W0, eta, 1e-6, 600)
    for i, w in enumerate(W):
        expect_axis(w, axes[i], f"row {i} of W", tolerance=1e-3)
    expect_close(
        eigenvalues, spectrum[: len(W)], "The eigenvalues", tolerance=1e-3, scale=spectrum[0]
    )


def trains_one_after_another(
    apex: Subject, X: Array, W0: Array, eta: float, tol: float, max_passes: int, after: list[Array]
) -> None:
    """Each neuron trains beside the frozen earlier ones, its step set by the last one's power."""
    expect_network(apex(X, W0, eta, tol, max_passes), after)


def expect_network(result: tuple[Array, Array], after: list[Array]) -> None:
    expect_close(result[0], after[0], "W")
    expect_close(result[1], after[1], "The eigenvalues", scale=after[1].max())
