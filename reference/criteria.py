"""How well a set of features separates the classes: distance criteria and entropy."""

import math
from collections import Counter, defaultdict
from typing import Any

import numpy as np

from reference.arguments import NON_NEGATIVE, POSITIVE, POSITIVE_COUNT, Array, Rule, checked


def is_distribution(p: Array) -> bool:
    return bool(p.min() >= 0 and abs(p.sum() - 1) <= 1e-6)


def is_singular(S: Array) -> bool:
    """Whether a symmetric matrix's smallest eigenvalue is lost in the rounding of its largest."""
    eigenvalues = np.linalg.eigvalsh(S)
    return bool(eigenvalues.min() <= 1e-12 * eigenvalues.max())


ONE_LABEL_EACH: Rule = (
    lambda X, labels: np.shape(labels) == (len(X),),
    "labels must hold one label for each row of X",
)
VALID_PRIORS: Rule = (
    lambda labels, priors: (
        priors is None or (len(priors) == len(np.unique(labels)) and is_distribution(priors))
    ),
    "priors must hold one probability for each class, and sum to 1",
)
VALID_POSTERIOR: Rule = (is_distribution, "p must hold probabilities that sum to 1")
SYMMETRIC: Rule = (
    lambda Sw, Sb: all(abs(S - S.T).max() <= 1e-6 * abs(S).max() for S in (Sw, Sb)),
    "Sw and Sb must be symmetric",
)
INVERTIBLE: Rule = (
    lambda Sw: not is_singular(Sw),
    "Sw is singular: use more samples, fewer features or a ridge",
)


def _classes(labels: Array, priors: Array | None) -> tuple[Array, Array, Array]:
    """Each sample's class number, and each class's size and prior, in sorted label order."""
    _, index, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    return index, sizes, sizes / len(labels) if priors is None else priors


@checked(ONE_LABEL_EACH, VALID_PRIORS, X="N n", priors="c")
def scatter_matrices(X: Array, labels: Array, priors: Array | None = None) -> tuple[Array, Array]:
    """The within-class and between-class scatter matrices.

    Sw = Σ Pᵢ Σᵢ and Sb = Σ Pᵢ (mᵢ − m)(mᵢ − m)ᵀ. Class i has Nᵢ samples, the prior Pᵢ, the mean mᵢ
    and the covariance Σᵢ (with divisor Nᵢ); m = Σ Pᵢ mᵢ.

    X: (N, n), one sample per row; floats or integers.
    labels: (N,), any numbers or strings, in any order. A class may have a single sample.
    priors: (c,), one per class in sorted label order, summing to 1. None means Pᵢ = Nᵢ/N.
    Returns (Sw, Sb), each of shape (n, n), also when n = 1. The inputs are left unchanged.
    """
    index, sizes, P = _classes(labels, priors)
    means = (np.eye(len(sizes)) / sizes)[index].T @ X
    within, between = X - means[index], means - P @ means
    Sw = (within.T * (P / sizes)[index]) @ within
    Sb = (between.T * P) @ between
    return Sw, Sb


@checked(ONE_LABEL_EACH, VALID_PRIORS, X="N n", priors="c")
def mean_pairwise_distance(X: Array, labels: Array, priors: Array | None = None) -> float:
    """Half the mean squared distance between two samples, with classes weighted by their priors.

    That is ½ Σᵢⱼ PᵢPⱼ/(NᵢNⱼ) Σₖₗ ‖xₖ − xₗ‖², where xₖ runs over class i and xₗ over class j. Every
    ordered pair counts, also within one class, and also a sample paired with itself.

    X: (N, n), one sample per row; floats or integers.
    labels: (N,), any numbers or strings, in any order. A class may have a single sample.
    priors: (c,), one per class in sorted label order, summing to 1. None means Pᵢ = Nᵢ/N.
    Returns a number. The inputs are left unchanged.
    """
    index, sizes, P = _classes(labels, priors)
    weights = (P / sizes)[index]
    squares = sum(np.subtract.outer(column, column, dtype=float) ** 2 for column in X.T)
    return float(weights @ squares @ weights / 2)


@checked(SYMMETRIC, INVERTIBLE, Sw="n n", Sb="n n")
def distance_criteria(Sw: Array, Sb: Array) -> tuple[float, float, float, float, float]:
    """The five distance criteria.

    J1 = tr(Sw + Sb)       J2 = tr(Sw⁻¹Sb)       J3 = ln(det Sb / det Sw)
    J4 = tr Sb / tr Sw     J5 = det(Sw + Sb) / det Sw

    J3 is -np.inf if Sb is singular. Count it as singular when its smallest eigenvalue is at most
    1e-12 times its largest.

    Sw, Sb: (n, n) scatter matrices in any units; floats or integers. Sw is invertible.
    Returns (J1, J2, J3, J4, J5). The inputs are left unchanged.
    """
    ratio = np.linalg.solve(Sw, Sb)
    J1 = np.trace(Sw) + np.trace(Sb)
    J2 = np.trace(ratio)
    J3 = -np.inf if is_singular(Sb) else np.linalg.slogdet(ratio).logabsdet
    J4 = np.trace(Sb) / np.trace(Sw)
    J5 = np.linalg.det(np.eye(len(Sw)) + ratio)
    return float(J1), float(J2), float(J3), float(J4), float(J5)


@checked(Sw="n n", Sb="n n")
def j1(Sw: Array, Sb: Array) -> float:
    """tr(Sw + Sb). Sw may be singular."""
    return float(np.trace(Sw) + np.trace(Sb))


def j2(Sw: Array, Sb: Array, ridge: float = 0.0) -> float:
    """tr(Sw⁻¹Sb), with `ridge` added to the diagonal of Sw."""
    return distance_criteria(with_ridge(Sw, ridge), Sb)[1]


def j3(Sw: Array, Sb: Array, ridge: float = 0.0) -> float:
    """ln(det Sb / det Sw), with `ridge` added to the diagonal of Sw; −∞ if Sb is singular."""
    return distance_criteria(with_ridge(Sw, ridge), Sb)[2]


@checked((lambda Sw: np.trace(Sw) > 0, "Sw must have a positive trace"), Sw="n n", Sb="n n")
def j4(Sw: Array, Sb: Array) -> float:
    """tr Sb / tr Sw. Sw may be singular."""
    return float(np.trace(Sb) / np.trace(Sw))


def j5(Sw: Array, Sb: Array, ridge: float = 0.0) -> float:
    """det(Sw + Sb) / det Sw, with `ridge` added to the diagonal of Sw."""
    return distance_criteria(with_ridge(Sw, ridge), Sb)[4]


@checked(Sw="n n", ridge=NON_NEGATIVE)
def with_ridge(Sw: Array, ridge: float) -> Array:
    """Sw + ridge·I, which is invertible for any positive ridge."""
    return Sw + ridge * np.eye(len(Sw))


@checked(J2=NON_NEGATIVE)
def gaussian_bayes_error(J2: float) -> float:
    """Φ(−√J2): the least error for two equiprobable Gaussians that share a covariance."""
    return math.erfc(math.sqrt(J2 / 2)) / 2


@checked(VALID_POSTERIOR, p="c", alpha=POSITIVE)
def generalized_entropy(p: Array, alpha: float) -> float:
    """H_α(p) = (Σ pᵢ^α − 1) / (2^(1−α) − 1), and for α = 1 its limit, −Σ pᵢ log₂ pᵢ.

    p: (c,) probabilities that sum to 1; floats or integers. Zero entries contribute nothing.
    alpha: any positive number; either exactly 1, or at least 0.001 away from it.
    Returns a number. p is left unchanged.
    """
    p = p[p > 0]
    if alpha == 1:
        return float(-p @ np.log2(p))
    # Written with expm1, the formula keeps its accuracy as α nears 1.
    return float(p @ np.expm1((alpha - 1) * np.log(p)) / np.expm1((1 - alpha) * np.log(2)))


@checked(c=POSITIVE_COUNT, alpha=POSITIVE)
def greatest_entropy(c: int, alpha: float) -> float:
    """(c^(1−α) − 1) / (2^(1−α) − 1): the entropy of c equally likely classes."""
    return generalized_entropy(np.full(c, 1 / c), alpha)


@checked(VALID_POSTERIOR, p="c")
def posterior_error(p: Array) -> float:
    """The chance that the most probable class is the wrong one."""
    return float(1 - p.max())


@checked(ONE_LABEL_EACH, X="N n", alpha=POSITIVE)
def entropy_criterion(X: Array, labels: Array, alpha: float) -> float:
    """The mean, over the N samples, of the entropy H_α of the posterior at that sample.

    The features are discrete. Samples whose whole rows are equal form a cell, and the posterior
    in a cell is the share that each class has among the cell's samples.

    X: (N, n), one sample per row; any integers.
    labels: (N,), any numbers or strings, in any order.
    alpha: as in generalized_entropy.
    Returns a number; smaller is better. The inputs are left unchanged.
    """
    cells: dict[Any, list[Any]] = defaultdict(list)
    for row, label in zip(X.tolist(), labels):
        cells[tuple(row)].append(label)
    total = 0.0
    for members in cells.values():
        counts = np.array(list(Counter(members).values()))
        total += len(members) * generalized_entropy(counts / len(members), alpha)
    return total / len(X)
