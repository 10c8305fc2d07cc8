"""Labelled samples, pairs of scatter matrices, posteriors and discrete features."""

from inspect import unwrap
from typing import Any

import numpy as np

from propgrade.author.strategies import Array, Case, Dice, example, with_dice
from reference import criteria as reference

NAMES = ([1, 2, 3, 4], [9, -1, 10, -20], ["pear", "fig", "plum", "apple"], [0.5, 0.25, -1.5, 8.0])
ALPHAS = (2.0, 0.5, 3.0, 1.5, 0.25, 5.0)


def labelled(X: Any, labels: Any, priors: Any = None) -> Case:
    """Samples with their scatter matrices. `options` holds the priors, if there are any."""
    X, labels = np.asarray(X), np.asarray(labels)
    options = {} if priors is None else {"priors": np.asarray(priors)}
    Sw, Sb = unwrap(reference.scatter_matrices)(X, labels, **options)
    centred = X - X.mean(axis=0)
    covariance = centred.T @ centred / len(X)
    facts = {"Sw": Sw, "Sb": Sb, "covariance": covariance, "variance": float(covariance.trace())}
    return {"X": X, "labels": labels, "options": options, **facts}


def distribution(dice: Dice, c: int) -> Array:
    """c positive probabilities: eighths unless the grain is real."""
    if dice.grain == "real":
        weights = dice.rng.uniform(0.02, 1, c)
        return np.asarray(weights / weights.sum())
    return (1 + dice.rng.multinomial(8 - c, dice.rng.dirichlet(np.ones(c)))) / 8


@with_dice
def samples(dice: Dice, priors: bool = False, named: bool = False) -> Case:
    """Two to four classes of unequal sizes, shuffled; the labels are 0, 1, … unless named."""
    c, n, extra = dice.size(2, 4), dice.size(2, 5), dice.size(0, 8)
    index = dice.rng.permutation([*range(c), *range(c), *dice.rng.integers(0, c, extra)])
    X = dice.numbers(len(index), n) + dice.numbers(c, n)[index]
    labels = np.array(dice.pick(*NAMES))[index] if named else index
    weighted = priors or (named and dice.pick(False, True))
    return labelled(X, labels, distribution(dice, c) if weighted else None)


_rng = np.random.default_rng(7)
_POINTS, _LABELS = np.array([[1, 0], [2, 3], [0, 1], [4, 1], [3, 5]]), [1, 0, 1, 0, 0]
MANY = [labelled(_rng.normal(20, 3, (40, 9)), _rng.permutation(40) % 11)]
UNSORTED = [
    labelled(_POINTS * 1.0, names, [0.25, 0.75])
    for names in ([8, 1, 8, 1, 1], [9, 10, 9, 10, 10], list("babaa"), [0, -1, 0, -1, -1])
]
FEW = [
    labelled([[0.0], [2], [5], [9]], [0, 0, 1, 1]),
    labelled([[0.0, 1], [2, 5], [5, 0]], [0, 0, 1]),
    labelled([[0.0, 1], [2, 5]], [1, 0]),
    labelled([[0.0, 1], [2, 5]], [0, 0]),
    labelled([[1.0, 1], [1, 1], [4, 1], [1, 1], [3, 2]], [0, 0, 0, 1, 1]),
    labelled([[0.0, 1, 2, 1], [2, 5, 0, 0], [5, 0, 1, 3]], [1, 0, 1]),
]
INTEGERS = [labelled(_POINTS, _LABELS)]
SCALED = [labelled(_POINTS * scale, _LABELS) for scale in (1e-7, 1e7)]
_UNWEIGHTED = example(X=_POINTS * 1.0, labels=_LABELS)
WEIGHTED = [_UNWEIGHTED, example(**_UNWEIGHTED, priors=[0.25, 0.75])]


def mixing(dice: Dice, n: int) -> Array:
    """A well-conditioned matrix; of whole numbers unless the grain is real."""
    if dice.grain == "real":
        return np.asarray(dice.rotation(n) * dice.rng.uniform(0.5, 2.5, n) @ dice.rotation(n))
    band = np.diag(dice.rng.integers(1, 3, n)) + np.diag(dice.rng.integers(-1, 2, n - 1), -1)
    return np.asarray(dice.rotation(n) @ band)


def planted(B: Any, ratios: Any) -> Case:
    """Sw = BBᵀ, and an Sb such that Sw⁻¹Sb has the eigenvalues `ratios`, with J1 to J5."""
    B, ratios = np.asarray(B), np.asarray(ratios)
    Sw, Sb = B @ B.T, B * ratios @ B.T
    Sb = np.triu(Sb) + np.triu(Sb, 1).T
    within, between = Sw.trace(), Sb.trace()
    J3 = np.log(ratios).sum() if ratios.all() else -np.inf
    J = [within + between, ratios.sum(), J3, between / within, (1 + ratios).prod()]
    return {"Sw": Sw, "Sb": Sb, "J": [float(value) for value in J]}


@with_dice
def scatter_pairs(dice: Dice, singular: bool = False) -> Case:
    """Planted scatter matrices, with an invertible map A of the features."""
    n = dice.size(2, 5)
    rank = n - dice.size(1, n - 1) if singular else n
    while True:
        ratios = abs(dice.numbers(n)) + (1 if dice.grain == "whole" else 0.25)
        case = planted(mixing(dice, n), ratios * (dice.rng.permutation(n) < rank))
        # Every sound test of rank must agree about Sb, NumPy's matrix_rank among them.
        clear = not singular or np.linalg.cond(case["Sb"]) > 1e16
        if clear and np.linalg.cond(case["Sw"]) < 100:
            return {**case, "A": mixing(dice, n)}


def rank_one(a: float, b: float) -> Case:
    """Sw = I and an Sb in short decimals, whose determinant would be 0 but for rounding."""
    case = planted([[a, -b], [b, a]] / np.hypot(a, b), [a * a + b * b, 0])
    return {**case, "Sw": np.eye(2), "Sb": np.outer([a, b], [a, b]).round(2)}


_SHEAR = np.array([[1, 0, 0], [1, 1, 0], [0, -1, 2]])
WIDE_PAIR = [planted(np.eye(9) + _rng.uniform(-0.2, 0.2, (9, 9)), _rng.uniform(0.5, 2, 9))]
SINGULAR_PAIRS = [
    planted(np.eye(2), [0.0, 0]),
    planted([[1, 0], [0, (2 / 3) ** 0.5]], [32 / 9, 0]),
    *(
        rank_one(a / 10, b / 10)
        for a, b in ((1, 3), (1, 7), (3, 7), (1, 9), (7, 9), (3, 1), (7, 3))
    ),
    *(planted([[1e4 * k / 7, 1e4], [7e3, -1e4]], [0.3, 0]) for k in range(1, 5)),
]
SCALED_PAIRS = [
    *(planted(_SHEAR * scale, [1.0, 2, 4]) for scale in (1e-7, 1e7)),
    planted(np.eye(2), [1, 1e-9]),
    planted(np.eye(3), [1e-5, 1e-5, 1e-5]),
]
PLAIN_PAIRS = [planted([[2.0]], [0.75]), planted(_SHEAR, [1, 2, 4])]


def posterior(p: Any, alpha: float) -> Case:
    p = np.asarray(p)
    return {"p": p, "alpha": alpha, "H": unwrap(reference.generalized_entropy)(p, alpha)}


@with_dice
def posteriors(dice: Dice, *alphas: float, zeros: bool = False) -> Case:
    """A posterior p with its entropy H, and a second posterior q."""
    p = distribution(dice, dice.size(1 if zeros else 2, 7))
    if zeros:
        p = dice.rng.permutation([*p, *[0.0] * dice.size(1, 3)])
    alpha = dice.pick(*alphas)
    if dice.grain == "real" and alpha != 1:
        alpha *= dice.rng.uniform(0.8, 1.2)
    return {**posterior(p, alpha), "q": distribution(dice, dice.size(2, 3))}


DELICATE = [
    *(posterior([0.5, 0.25, 0.25], 1 + offset) for offset in (2**-9, -(2**-9))),
    *(posterior([1 - tiny, tiny], 0.25) for tiny in (2**-20, 2**-50)),
    posterior([1.0, 1e-20], 0.1),
    posterior([1 - 2**-24, 2**-24], 1),
    posterior(np.full(100, 0.01), 20),
    posterior(np.full(100, 0.01), 1),
]
AWKWARD = [posterior(p, alpha) for p in ([0, 1], [0.75, 0, 0.25]) for alpha in (2, 1, 0.5)]


def cells(X: Any, labels: Any, alpha: float) -> Case:
    return example(X=X, labels=labels, alpha=alpha)


@with_dice
def discrete_samples(dice: Dice, least: int, most: int, alphas: Any = (2, 1, 0.5, 3)) -> Case:
    """Between `least` and `most` features, in so few cells that many cells are mixed."""
    n, N, c = dice.size(least, most), dice.size(3, 14), dice.size(2, 4)
    rows = dice.rng.integers(0, 3 if n == 1 else 2, (4, n))
    _, labels = np.unique(dice.rng.integers(0, c, N), return_inverse=True)
    return cells(rows[dice.rng.integers(0, 4, N)], labels, dice.pick(*alphas))


ODD_CELLS = [
    cells([[1], [1], [1], [2]], ["fig", "pear", "fig", "pear"], 2),
    cells([[0], [0], [0], [0]], [-1, 1, 7, 7], 1),
    cells([[0], [0], [0]], [0.25, 0.5, 0.5], 2),
    cells([[-1], [1], [1], [-1], [0]], [0, 1, 0, 0, 1], 2),
    cells([[1, 11], [11, 1], [1, 11]], [0, 1, 1], 2),
    cells([[0, 10], [1, 0], [0, 2], [0, 2]], [0, 1, 1, 0], 2),
    # Every row is a cell of its own, which a hash or a code in some base may fail to see.
    cells([[-1], [-2]], [0, 1], 2),
    cells([[-1, 1], [1, 0], [1, -1], [0, 1]], [0, 1, 2, 3], 2),
    *(cells([[base, 0], [0, 1], [0, base], [1, 0]], [0, 1, 2, 3], 2) for base in (10, 100, 1000)),
    cells([[10**6], [10**6 + 1], [10**6]], [0, 1, 1], 2),
    cells([[3, 4]], [0], 1),
    cells(np.vstack([np.eye(9, dtype=int)] * 3), np.arange(27) % 13 // 2, 1),
]
