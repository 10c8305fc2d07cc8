"""Separability criteria: the lesson's data, and the checks that students run."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from propgrade.kit import Subject, expect_close, show

Array = NDArray[Any]


def six_points() -> tuple[Array, Array]:
    """(X, labels): the corners of a square in class 0, and two points beside it in class 1."""
    return np.array([[0.0, 0], [2, 0], [0, 2], [2, 2], [4, 1], [6, 1]]), np.repeat([0, 1], [4, 2])


def three_clouds(gap: float, seed: int = 0) -> tuple[Array, Array]:
    """(X, labels): three classes of 30 points, whose means lie `gap` away from the origin."""
    noise = np.random.default_rng(seed).normal(size=(3, 15, 2)) @ [[1.0, 0.3], [0.3, 0.7]]
    directions = np.array([[[1.0, 0.0]], [[-0.6, 0.8]], [[-0.6, -0.8]]])
    clouds = gap * directions + np.hstack([noise, -noise])
    return clouds.reshape(-1, 2), np.repeat([0, 1, 2], 30)


def scatter_example(scatter: Subject) -> None:
    """The lesson's six points have Sw = diag(1, 2/3) and Sb = diag(32/9, 0)."""
    Sw, Sb = scatter(*six_points())
    expect_close(Sw, np.diag([1, 2 / 3]), "Sw")
    expect_close(Sb, np.diag([32 / 9, 0]), "Sb")


def scatter_example_with_priors(scatter: Subject) -> None:
    """Priors belong to the labels in sorted order, whatever the labels are."""
    X, _ = six_points()
    Sw, Sb = scatter(X, np.repeat(["square", "pair"], [4, 2]), priors=np.array([0.75, 0.25]))
    expect_close(Sw, np.diag([1, 0.25]), "Sw")
    expect_close(Sb, np.diag([3.0, 0]), "Sb")


def scatter_adds_up(scatter: Subject, X: Array, labels: Array, covariance: Array) -> None:
    """With the default priors, Sw + Sb is the covariance of all the samples together."""
    Sw, Sb = scatter(X, labels)
    expect_close(Sw + Sb, covariance, "Sw + Sb")


def pairwise_example(distance: Subject) -> None:
    """The six points give 47/9; with the priors 1/4 and 3/4 they give 17/4."""
    expect_close(distance(*six_points()), 47 / 9, "The distance")
    expect_close(distance(*six_points(), priors=np.array([0.25, 0.75])), 17 / 4, "The distance")


def pairwise_is_variance(distance: Subject, X: Array, labels: Array, variance: float) -> None:
    """With the default priors, the result is the sum of the features' variances."""
    expect_close(distance(X, labels), variance, "The distance", tolerance=1e-5)


def expect_criteria(actual: tuple[float, ...], expected: Any, *numbers: int) -> None:
    for k in numbers:
        expect_close(actual[k - 1], expected[k - 1], f"J{k}", tolerance=1e-8)


def criteria_example(criteria: Subject) -> None:
    """Sw = [[2, 1], [1, 1]] and Sb = diag(1, 3) give 7, 7, ln 3, 4/3 and 11."""
    J = criteria(np.array([[2.0, 1], [1, 1]]), np.diag([1.0, 3]))
    expect_criteria(J, (7.0, 7.0, np.log(3), 4 / 3, 11.0), 1, 2, 3, 4, 5)


def criteria_ignore_coordinates(criteria: Subject, Sw: Array, Sb: Array, A: Array) -> None:
    """An invertible linear map of the features changes none of J2, J3 and J5."""
    before, after = criteria(Sw, Sb), criteria(A.T @ Sw @ A, A.T @ Sb @ A)
    for k in (2, 3, 5):
        expect_close(after[k - 1], before[k - 1], f"After the map, J{k}", tolerance=1e-7)


def criteria_of_singular_sb(criteria: Subject, Sw: Array, Sb: Array, J: list[float]) -> None:
    """When Sb is singular, J3 is −∞ whatever the rounding, and J2 and J5 are still right."""
    result = criteria(Sw, Sb)
    assert result[2] == -np.inf, f"Sb is singular, so J3 should be -inf, not {show(result[2])}."
    expect_criteria(result, J, 2, 5)


def entropy_example(entropy: Subject) -> None:
    """(1/2, 1/4, 1/4) has the entropies 1.707107, 1.5, 1.25 and 1.125 at α = 0.5, 1, 2 and 3."""
    for alpha, expected in ((2, 1.25), (3, 1.125), (1, 1.5), (0.5, 1 + 0.5**0.5)):
        expect_close(entropy(np.array([0.5, 0.25, 0.25]), alpha), expected, "The entropy")


def entropy_of_a_product(entropy: Subject, p: Array, q: Array, alpha: float) -> None:
    """For independent p and q, H(p⊗q) = H(p) + H(q) + (2^(1−α) − 1) H(p) H(q)."""
    a, b, both = entropy(p, alpha), entropy(q, alpha), entropy(np.outer(p, q).ravel(), alpha)
    expect_close(both, a + b + (2.0 ** (1 - alpha) - 1) * a * b, "By this law, the last entropy")


def entropy_ignores_zeros(entropy: Subject, p: Array, alpha: float, H: float) -> None:
    """Classes of probability 0 contribute nothing, and certainty has entropy 0."""
    expect_close(entropy(p, alpha), H, "The entropy")


def cells_example(criterion: Subject) -> None:
    """A pure cell of one sample beside an evenly mixed cell of four gives 0.8; shares of 1/4 and
    3/4 give 0.75 at α = 2."""
    X, labels = np.array([[0], [1], [1], [1], [1]]), np.array([0, 0, 1, 0, 1])
    expect_close(criterion(X, labels, 2), 0.8, "The criterion")
    expect_close(criterion(X[1:], np.array([0, 1, 1, 1]), 2), 0.75, "The criterion")


def cells_of_xor(criterion: Subject) -> None:
    """For XOR, either input alone leaves one bit of doubt, and both together leave none."""
    X, labels = np.array([[0, 0], [0, 1], [1, 0], [1, 1]]), np.array([0, 1, 1, 0])
    expect_close(criterion(X[:, :1], labels, 1), 1.0, "The criterion")
    expect_close(criterion(X, labels, 1), 0.0, "The criterion")


def a_feature_never_hurts(criterion: Subject, X: Array, labels: Array, alpha: float) -> None:
    """Adding a feature never raises the criterion."""
    fewer, more = criterion(X[:, :-1], labels, alpha), criterion(X, labels, alpha)
    assert more <= fewer + 1e-9, f"The last feature raised it from {show(fewer)} to {show(more)}."
