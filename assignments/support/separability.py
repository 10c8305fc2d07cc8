"""The data and public properties of the assignment on separability."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from propgrade.kit import Subject, expect_close, show

Array = NDArray[Any]


def square_corners() -> Array:
    """The four inputs of a Boolean function of two variables, in counting order."""
    return np.array([[0, 0], [0, 1], [1, 0], [1, 1]])


def split_corners(table: str) -> tuple[Array, Array]:
    """The corners where a truth table, such as "0001" for AND, is 1, and those where it is 0."""
    true = np.array([bit == "1" for bit in table])
    return square_corners()[true], square_corners()[~true]


def two_clouds(bend: float, seed: int = 0) -> tuple[Array, Array]:
    """Random points above and below the curve x₂ = x₁/2 + bend·(x₁² − 1)."""
    X = np.random.default_rng(seed).uniform(-2, 2, (70, 2))
    height = X[:, 1] - X[:, 0] / 2 - bend * (X[:, 0] ** 2 - 1)
    return X[height > 0.3], X[height < -0.3]


def fires_on_one_side(outputs: Subject, X: Array, w: Array, sides: Array) -> None:
    """The output is 1 on the side that w points to, and 0 on the other."""
    expect_close(outputs(X, w), sides, "The outputs")


def is_silent_on_the_boundary(outputs: Subject) -> None:
    """With w = (1, −1), only the corner (1, 0) gives 1: on the boundary the output is 0."""
    expect_close(outputs(square_corners(), np.array([1, -1])), [0, 0, 1, 0], "The outputs")


def absorbs_the_threshold_of_and(absorb: Subject) -> None:
    """The unit x₁ + x₂ > 1.5 gets the weights (1, 1, −1.5), and a last input of 1."""
    inputs, w = absorb(square_corners(), np.array([1, 1]), 1.5)
    expect_close(inputs, [[0, 0, 1], [0, 1, 1], [1, 0, 1], [1, 1, 1]], "inputs")
    expect_close(w, [1, 1, -1.5], "w")


def keeps_every_score(absorb: Subject, X: Array, a: Array, theta: float) -> None:
    """For every sample, the new w·x equals the original a·x − θ."""
    inputs, w = absorb(X, a, theta)
    expect_close(inputs @ w, X @ a - theta, "inputs @ w")


def finds_a_witness(separate: Subject, positives: Array, negatives: Array) -> None:
    """For separable sets, the result has every point on its own side."""
    result = separate(positives, negatives)
    assert result is not None, "These sets are separable, so a hyperplane should come back."
    a, theta = result
    above, below = positives @ a - theta, negatives @ a - theta
    assert above.min() > 0, (
        f"The positive {show(positives[above.argmin()])} has a·x − theta = {show(above.min())}."
    )
    assert below.max() <= 1e-6 * above.min(), (  # a negative on the plane may be off by rounding
        f"The negative {show(negatives[below.argmax()])} has a·x − theta = {show(below.max())}."
    )


def refuses_overlapping_hulls(
    separate: Subject, positives: Array, negatives: Array, shared: Array
) -> None:
    """If the two convex hulls share a point, the result is None."""
    assert separate(positives, negatives) is None, (
        f"{show(shared)} lies in both convex hulls, so no hyperplane separates these sets."
    )


def separates_close_sets(separate: Subject) -> None:
    """A point that is just off a segment is separated from it."""
    finds_a_witness(separate, np.array([[2, 1.0005]]), np.array([[0.0, 0], [4, 2]]))


def tells_and_from_xor(separate: Subject) -> None:
    """AND is separable, and XOR is not."""
    finds_a_witness(separate, *split_corners("0001"))
    refuses_overlapping_hulls(separate, *split_corners("0110"), np.array([0.5, 0.5]))


def weighs_one_feature(weights: Subject) -> None:
    """For p = 0.8, q = 0.5 and equal priors, w = ln 4 and b = ln 0.4."""
    w, b = weights(np.array([0.8]), np.array([0.5]), 0.5)
    expect_close(w, np.log([4]), "w")
    expect_close(b, np.log(0.4), "b")


def gives_the_log_odds(
    weights: Subject, p: Array, q: Array, prior: float, x: Array, log_odds: float
) -> None:
    """w·x + b is the logarithm of the posterior odds."""
    w, b = weights(p, q, prior)
    expect_close(w @ x + b, log_odds, f"At x = {show(x)}, w·x + b")


def fits_and(fit: Subject) -> None:
    """Fitted to AND, both weights are ln 3 and b is ln(25/243)."""
    w, b = fit(*split_corners("0001"))
    expect_close(w, np.log([3, 3]), "w")
    expect_close(b, np.log(25 / 243), "b")


def treats_classes_alike(fit: Subject, positives: Array, negatives: Array) -> None:
    """Swapping the classes negates w and b."""
    w, b = fit(positives, negatives)
    swapped_w, swapped_b = fit(negatives, positives)
    expect_close(swapped_w, -w, "After the swap, w")
    expect_close(swapped_b, -b, "After the swap, b")
