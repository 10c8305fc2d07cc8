"""Samples with a known spectrum, and scatter matrices with known solutions."""

import numpy as np
from numpy.typing import ArrayLike

from propgrade.author.strategies import Array, Case, Dice, with_dice


def samples(rows: ArrayLike, m: int, center: bool = True) -> Case:
    """A K-L problem with its answer, found by a singular value decomposition."""
    X = np.asarray(rows)
    N, n = X.shape
    origin = X.mean(axis=0) if center else np.zeros(n)
    centred = X - origin
    _, sizes, axes = np.linalg.svd(centred)
    spectrum = np.zeros(n)
    spectrum[: len(sizes)] = sizes**2 / N
    coefficients = centred @ axes[:m].T
    return {
        "X": X,
        "m": m,
        "origin": origin,
        "moments": centred.T @ centred / N,
        "spectrum": spectrum,
        "coefficients": coefficients,
        "nearest": origin + coefficients @ axes[:m],
    }


def is_well_spread(spectrum: Array) -> bool:
    """No eigenvalue is near zero or near another, so the axes are unique but for their signs."""
    return bool(spectrum[-1] > 1e-4 * spectrum[0] and (spectrum[1:] < 0.9 * spectrum[:-1]).all())


@with_dice
def clouds(dice: Dice, center: bool = True) -> Case:
    """Samples with distinct eigenvalues and a mean that is seldom zero."""
    n = dice.size(2, 7)
    N, m = dice.size(n + 1, 3 * n + 4), int(dice.rng.integers(1, n + 1))
    if m == n and dice.rng.random() < 0.6:
        m -= 1
    while True:
        X = dice.numbers(N, n)
        if dice.grain == "real":
            X = X * 0.75 ** np.arange(n) @ dice.rotation(n)
        case = samples(X + dice.numbers(n, reach=2), m, center)
        if is_well_spread(case["spectrum"]):
            return case


@with_dice
def flat_clouds(dice: Dice) -> Case:
    """Samples with repeated eigenvalues: too few of them, or spread alike in several directions."""
    n = dice.size(2, 6)
    if dice.pick(True, False):
        X = dice.numbers(dice.size(2, n), n)
    else:
        arms = dice.rng.integers(1, 3, (n, 1)) * dice.rotation(n)
        X = np.vstack([arms, -arms]) + dice.numbers(n)
    return samples(X, dice.size(1, n))


def large_cloud(N: int, n: int, m: int) -> Case:
    rng = np.random.default_rng(n)
    rotation = np.linalg.qr(rng.normal(size=(n, n)))[0]
    return samples(rng.normal(size=(N, n)) * 0.8 ** np.arange(n) @ rotation + 1, m)


SMALL = np.array([[0, 1], [1, 3], [3, 2], [5, 5]])
SOLID = np.array([[0, 1, 2], [1, 3, 0], [3, 2, 2], [5, 5, 1], [2, 0, 4]])
WIDE = np.array([[1.0, 2, 0, 3, 1], [2, 0, 1, 1, 4]])
ORDINARY = [samples(SMALL * 1.0, 1), samples(SOLID * 1.0, 2), large_cloud(40, 12, 9)]
WHOLE = [samples(SMALL, 1), samples(SOLID, 2), samples(SMALL * 1.0, 1)]
UNCENTRED = [samples(SMALL * 1.0, 1, center=False)]
ONE_FEATURE = samples(SMALL[:, :1] * 1.0, 1)
RESCALED = [samples(SOLID * scale, 2) for scale in (1e-8, 1e-3, 1e6)]


def pencil(mix: ArrayLike, levels: ArrayLike, m: int) -> Case:
    """Sw = BBᵀ and Sb = B·diag(ℓ)·Bᵀ for B = mix, so the solutions are the columns of B⁻ᵀ."""
    B, ell = np.asarray(mix), np.asarray(levels)
    Sb = B * ell @ B.T
    symmetric = np.triu(Sb) + np.triu(Sb, 1).T
    return {"Sw": B @ B.T, "Sb": symmetric, "m": m, "unmix": B.T, "levels": ell}


def invertible(dice: Dice, n: int) -> Array:
    """A matrix of condition number at most 20; its inverse is whole unless the grain is real."""
    if dice.grain == "real":
        return np.asarray(dice.rotation(n) * dice.rng.uniform(0.3, 3, n) @ dice.rotation(n))
    while True:
        B = dice.rotation(n) @ (np.eye(n) + np.tril(dice.rng.integers(-1, 2, (n, n)), -1))
        if np.linalg.cond(B) <= 20:
            return np.asarray(B[:, dice.rng.permutation(n)])


def distinct_levels(dice: Dice, n: int) -> Array:
    gaps = dice.rng.uniform(0.2, 2, n) if dice.grain == "real" else dice.rng.integers(1, 3, n)
    return np.cumsum(gaps, dtype=float)[::-1].copy()


@with_dice
def pencils(dice: Dice) -> Case:
    """Scatter matrices whose m largest ℓ are positive and distinct; Sb is often singular."""
    n = dice.size(2, 7)
    rank = int(dice.rng.integers(1, n + 1))
    m = int(dice.rng.integers(1, min(rank, n - 1) + 1))
    levels = distinct_levels(dice, n) * (np.arange(n) < rank)
    return pencil(invertible(dice, n), levels, m)


@with_dice
def tied_pencils(dice: Dice) -> Case:
    """Scatter matrices with equal ℓ, many of them zero, and any m."""
    n = dice.size(2, 7)
    levels = np.sort(dice.rng.choice([0.0, 0.0, 0.0, 1.0, 2.0], n))[::-1].copy()
    levels[0] = max(levels[0], 1.0)
    return pencil(invertible(dice, n), levels, dice.size(1, n))


def mixture(case: Case, indices: ArrayLike, blend: ArrayLike) -> Case:
    """Adds an A whose columns are blends of the solutions with these indices."""
    picks = np.asarray(indices)
    A = np.linalg.inv(case["unmix"])[:, picks] @ np.asarray(blend)
    return {**case, "A": A.round(12) + 0.0, "chosen": case["levels"][picks]}


@with_dice
def mixtures(dice: Dice) -> Case:
    n = dice.size(2, 6)
    m = dice.size(1, n)
    case = pencil(invertible(dice, n), distinct_levels(dice, n), m)
    return mixture(case, dice.rng.permutation(n)[:m], invertible(dice, m))


def features(case: Case, columns: ArrayLike) -> Case:
    """Adds any A, with its J2: the sum of the ℓ, weighted by how much of each solution A spans."""
    A = np.asarray(columns)
    span = np.linalg.qr(case["unmix"] @ A)[0]
    return {**case, "A": A, "j2": float(case["levels"] @ (span**2).sum(axis=1))}


@with_dice
def any_features(dice: Dice) -> Case:
    n = dice.size(1, 7)
    m, rank = dice.size(1, n), int(dice.rng.integers(1, n + 1))
    levels = distinct_levels(dice, n) * (np.arange(n) < rank)
    return features(pencil(invertible(dice, n), levels, m), invertible(dice, n)[:, :m])


SHEAR = np.array([[1, 0, 0], [1, 2, 0], [-1, 1, 1]])
BLEND = np.array([[1, 0], [2, 1], [0, 3]])
