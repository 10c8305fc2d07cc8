"""Criteria as tables of scores, and scatter matrices with the J2 of every subset.

Each call of a criterion crosses the boundary, so the tables are small, every search has only one
generated property on them, and its other properties use a few chosen tables.
"""

from inspect import unwrap
from typing import Any

import numpy as np

from assignments.support.selection import three_features
from propgrade.author.strategies import Array, Case, Dice, with_dice
from reference import selection as reference

subset_score = unwrap(reference.subset_score)


def membership(n: int) -> Array:
    """(2ⁿ, n): row k marks the features of the subset at position k of a table."""
    return np.arange(2**n)[:, None] >> np.arange(n) & 1


def choosing(m: int, table: Any) -> Case:
    table = np.asarray(table)
    sizes = np.bitwise_count(np.arange(len(table)))
    return {"table": table, "m": m, "best": table[sizes == m].max().item()}


def additive(*weights: float) -> Array:
    return np.asarray(membership(len(weights)) @ weights)


def monotone(raw: Any) -> Array:
    """Distinct ranks in which each subset beats its own subsets, and otherwise follows `raw`."""
    table, positions = np.asarray(raw), np.arange(len(raw))
    for i in range(len(table).bit_length() - 1):
        table = np.maximum(table, table[positions & ~(1 << i)])
    return np.asarray(table.argsort(kind="stable").argsort())


def random_monotone(rng: np.random.Generator, n: int) -> Array:
    return monotone(rng.random(2**n) * membership(n).sum(axis=1))


@with_dice
def tables(dice: Dice, rising: bool = False) -> Case:
    """Distinct positive scores for the subsets of up to five features, and an m below n."""
    n = dice.size(2, 5)
    table = random_monotone(dice.rng, n) if rising else dice.rng.permutation(2**n) + 1
    if dice.grain == "real":
        table = (table + dice.rng.uniform(0, 0.9, 2**n)) / 2**n
    return choosing(int(dice.rng.integers(1, n)), table)


# {2, 3} is the best pair, but 0 and 1 are the best singles, and {0, 1, 2} is the best triple.
MISLEADING = choosing(2, monotone([0, 4, 3, 5, 2, 6, 7, 12, 1, 6, 7, 8, 9, 10, 11, 13]))
_rng = np.random.default_rng(8)
HARD = [
    MISLEADING,
    *(choosing(2, additive(*weights)) for weights in ((4, 2, 1), (4, 1, 2), (1, 2, 4))),
    choosing(5, random_monotone(_rng, 7)),
]
SAMPLE = [MISLEADING, *(choosing(m, random_monotone(_rng, 4) / 7) for m in (1, 2, 3))]
EVERYTHING = [choosing(1, [0, 3]), choosing(2, [0, 2, 1, 5]), choosing(3, [0, 1, 2, 4, 3, 5, 6, 9])]
TIED = [
    choosing(1, additive(0, 0, 0)),
    *(choosing(2, additive(*weights)) for weights in ((1, 1, 1), (2, 2, 1), (1, 2, 0, 1))),
]
EXTREME = [
    choosing(m, additive(1, 4, 2) * scale + shift)
    for m, scale, shift in ((1, 1, -8), (2, 1, -6), (1, 1e20, -1e21), (1, 1e-14, 0), (2, 2**-30, 1))
] + [choosing(1, additive(*weights) * 2**-40 + 1) for weights in ((4, 1, 2), (1, 2, 4))]

# Every order of branches that we know of needs under 1,800 calls for these, even without
# skipping the branches that cannot reach a leaf.
PRUNABLE = [
    {"weights": [2**k for k in shuffle], **MISLEADING}
    for shuffle in (
        (8, 3, 6, 11, 10, 4, 12, 5, 14, 2, 13, 15, 7, 0, 1, 9),
        (8, 9, 7, 12, 15, 1, 4, 6, 13, 14, 3, 11, 2, 5, 10, 0),
    )
]


def scatter_pair(dice: Dice, n: int) -> tuple[Array, Array]:
    """A well-conditioned Sw with correlated features, and an Sb of any rank but 0."""
    noise, gaps = dice.numbers(n, n, reach=2), dice.numbers(dice.size(1, n), n, reach=2)
    gaps[0, dice.rng.integers(n)] = 1
    return noise.T @ noise + np.eye(n), gaps.T @ gaps


def scored(Sw: Array, Sb: Array, subset: Any) -> Case:
    scores = {kind: subset_score(Sw, Sb, subset, kind) for kind in ("J2", "J4")}
    return {"Sw": Sw, "Sb": Sb, "subset": subset, **scores}


@with_dice
def subsets(dice: Dice, /, **options: str) -> Case:
    n = dice.size(2, 9)
    Sw, Sb = scatter_pair(dice, n)
    subset = sorted(dice.rng.permutation(n)[: dice.size(1, n)].tolist())
    return {"Sw": Sw, "Sb": Sb, "subset": subset, **options}


_SW, _SB = np.array([[2, 1, 0], [1, 3, 1], [0, 1, 2]]), np.array([[1, 2, 0], [2, 5, 1], [0, 1, 1]])
SCALED_SUBSETS = [scored(_SW * scale, _SB * scale, [0, 1]) for scale in (1, 1e-14, 1e14)]
UNSORTED_SUBSETS = [scored(_SW * 1.0, _SB * 1.0, subset) for subset in ([2, 1], [2, 0, 1])]


def sharing(Sw: Array, Sb: Array, share: float) -> Case:
    """The J2 of every subset, the least size that reaches the share, and its best J2."""
    table = table_of(Sw, Sb)
    size = int(membership(len(Sw)).sum(axis=1)[table >= share * table[-1]].min())
    return {"Sw": Sw, "Sb": Sb, "share": share, "size": size, **choosing(size, table)}


def table_of(Sw: Array, Sb: Array) -> Array:
    rows = membership(len(Sw))[1:]
    return np.array([0, *(subset_score(Sw, Sb, np.flatnonzero(row)) for row in rows)])


@with_dice
def shares(dice: Dice, middling: bool = False) -> Case:
    """Scatter matrices, and a share that no subset meets within rounding.

    A middling share takes more than one feature and fewer than all, and is no close call.
    """
    n, margin = (dice.size(3, 4), 0.01) if middling else (dice.size(2, 4), 1e-6)
    while True:
        case = sharing(*scatter_pair(dice, n), int(dice.rng.integers(30, 100)) / 100)
        clear = abs(case["table"] / case["table"][-1] - case["share"]).min() > margin
        if clear and (not middling or 1 < case["size"] < n):
            return case


HARD_SHARES = [
    *(sharing(*three_features(), share) for share in (0.1, 0.4, 0.99)),
    sharing(np.eye(3), np.diag([2.0, 3, 4]), 0.1),
    sharing(np.eye(6), np.diag([2.0, 3, 4, 1, 7, 5]), 0.9),
    # The best pair, {0, 1}, is not part of the best triple, {0, 2, 3}.
    sharing(
        np.array([[2.0, 1, 0, 0], [1, 1, 0, 0], [0, 0, 10, 3], [0, 0, 3, 1]]),
        np.diag([6.0, 0, 5, 0]),
        0.4,
    ),
]
MIDDLING_SHARES = [case for case in HARD_SHARES if 1 < case["size"] < len(case["Sw"])]
EDGE_SHARES = [
    *(sharing(np.eye(3), np.diag([2.0, 4, 3]), share) for share in (0.1, 0.9)),
    sharing(np.eye(3), np.diag([1.0, 2, 1]), 0.5),
    sharing(np.eye(1), np.eye(1), 0.5),
    sharing(_SW, _SB, 0.8),
    sharing(np.eye(3), np.diag([1.0, 4, 2]) * 1e-14, 0.8),
]
