"""Public properties and data of the ADALINE lesson."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from propgrade.kit import Subject, expect_close, show

Numbers = NDArray[Any]


def corners() -> Numbers:
    """The four patterns of two ±1 inputs."""
    return np.array([[-1.0, -1.0], [-1.0, 1.0], [1.0, -1.0], [1.0, 1.0]])


def island(seed: int = 0) -> tuple[Numbers, Numbers]:
    """Points X and targets d: 40 of class +1 on a tilted island, and 40 of class -1 around it."""
    rng = np.random.default_rng(seed)
    angle = rng.uniform(0, 2 * np.pi, 80)
    radius = np.concatenate([rng.uniform(0, 0.8, 40), rng.uniform(1.3, 1.7, 40)])
    disc = radius[:, None] * np.column_stack([np.cos(angle), np.sin(angle)])
    return disc @ np.array([[1.0, 0.3], [0.3, 0.8]]), np.repeat([1.0, -1.0], 40)


def computes_and(output: Subject) -> None:
    """The weights (-0.5, 0.5, 0.5) compute AND on the four ±1 patterns."""
    expect_close(output(corners(), np.array([-0.5, 0.5, 0.5])), [-1, -1, -1, 1], "The outputs")


def tells_the_sides_apart(output: Subject, X: Numbers, w: Numbers, sides: Numbers) -> None:
    """The output is +1 on the positive side of the boundary, and -1 on the other side."""
    expect_close(output(X, w), sides, "The outputs")


def zero_is_negative(output: Subject) -> None:
    """A sample exactly on the boundary gets -1."""
    outputs = output(np.array([[1.0, 1.0], [2.0, 0.0]]), np.array([-2.0, 1.0, 1.0]))
    expect_close(outputs, [-1, -1], "Both analogue outputs are 0, so the binary outputs")


def keeps_fractions(output: Subject) -> None:
    """Integer inputs may have analogue outputs that are fractions."""
    outputs = output(np.array([[1, 0], [0, 1]]), np.array([0.25, 0.5, -0.75]))
    expect_close(outputs, [1, -1], "The analogue outputs are 0.75 and -0.5, so the binary outputs")


def fits_and(wiener: Subject) -> None:
    """The Wiener weights of AND are (-0.5, 0.5, 0.5)."""
    X = np.array([[1.0, -1.0, -1.0], [1.0, -1.0, 1.0], [1.0, 1.0, -1.0], [1.0, 1.0, 1.0]])
    expect_close(wiener(X, np.array([-1.0, -1.0, -1.0, 1.0])), [-0.5, 0.5, 0.5], "w")


def residuals_are_orthogonal(wiener: Subject, X: Numbers, d: Numbers) -> None:
    """The residuals d - Xw are orthogonal to every column of X."""
    overlaps = (d - X @ wiener(X, d)) @ X
    assert np.abs(overlaps).max() <= 1e-8 * len(X) * np.abs(X).max() * max(1, np.abs(d).max()), (
        f"The residuals' dot products with the columns are {show(overlaps)}; all should be 0."
    )


def survives_dependent_columns(wiener: Subject, X: Numbers, d: Numbers, best: Numbers) -> None:
    """When R is singular, the predictions Xw are still the best possible."""
    expect_close(X @ wiener(X, d), best, "The predictions Xw", tolerance=1e-8)


def expands_two_and_three(expand: Subject) -> None:
    """The sample (2, 3) becomes (1, 2, 4, 6, 9, 3)."""
    expect_close(expand(np.array([[2.0, 3.0]])), [[1, 2, 4, 6, 9, 3]], "The result")


def draws_circles(expand: Subject, X: Numbers, centre: Numbers) -> None:
    """The weights (a² + b², -2a, 1, 0, 1, -2b) give the squared distance from the point (a, b)."""
    a, b = centre
    w = np.array([a * a + b * b, -2 * a, 1, 0, 1, -2 * b])
    what = f"With w = {show(w)}, the analogue outputs"
    expect_close(expand(X) @ w, ((X - centre) ** 2).sum(axis=1), what)


def computes_xor(output: Subject) -> None:
    """The units (1, 1, 1) and (1, -1, -1) together compute XOR."""
    W = np.array([[1.0, 1.0, 1.0], [1.0, -1.0, -1.0]])
    expect_close(output(corners(), W), [-1, 1, 1, -1], "The outputs")


def needs_every_unit(output: Subject, X: Numbers, W: Numbers, inside: Numbers) -> None:
    """The output is +1 exactly for samples on the positive side of every unit."""
    expect_close(output(X, W), inside, "The outputs")


def fits_or_and_nand(fit: Subject) -> None:
    """The targets of OR and NAND give the units (0.5, 0.5, 0.5) and (0.5, -0.5, -0.5)."""
    D = np.array([[-1.0, 1.0], [1.0, 1.0], [1.0, 1.0], [1.0, -1.0]])
    expect_close(fit(corners(), D), [[0.5, 0.5, 0.5], [0.5, -0.5, -0.5]], "W")


def fits_each_unit(fit: Subject, X: Numbers, D: Numbers, W: Numbers) -> None:
    """Where the least-squares weights are unique, each row holds those of its unit."""
    expect_close(fit(X, D), W, "W", tolerance=1e-8)
