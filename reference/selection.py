"""Choosing m of n features: one by one, by trying every subset, and by branch and bound."""

from collections.abc import Callable, Sequence
from itertools import combinations

import numpy as np

from reference.arguments import POSITIVE_COUNT, Array, Rule, checked
from reference.criteria import INVERTIBLE, SYMMETRIC, is_singular

Criterion = Callable[[Sequence[int]], float]
Choice = tuple[tuple[int, ...], float]  # a subset and its score

ENOUGH_FEATURES: Rule = (lambda n, m: m <= n, "m must be at most n")
VALID_SUBSET: Rule = (
    lambda Sw, subset: (
        np.asarray(subset).dtype.kind in "iu"
        and 0 < len(subset) == len(set(subset) & set(range(len(Sw))))
    ),
    "subset must hold one or more distinct indices of features",
)
SCORABLE: Rule = (
    lambda Sw, subset, kind: (
        not is_singular(Sw[np.ix_(subset, subset)])
        if kind == "J2"
        else Sw.diagonal()[list(subset)].sum() > 0
    ),
    "Sw is singular on this subset",
)
KIND: Rule = (lambda kind: kind in ("J2", "J4"), '"J2" or "J4"')
SHARE: Rule = (lambda share: 0 < share < 1, "between 0 and 1")


@checked(VALID_SUBSET, SCORABLE, Sw="n n", Sb="n n", kind=KIND)
def subset_score(Sw: Array, Sb: Array, subset: Sequence[int], kind: str = "J2") -> float:
    """The criterion that the data would have if only the features in `subset` were measured.

    Sw, Sb: (n, n) scatter matrices of all n features; floats or integers. Sw is invertible.
    subset: one or more distinct indices, in any order, as a list, a tuple or an array.
    kind: "J2" for tr(Sw⁻¹Sb), or "J4" for tr Sb / tr Sw, of the subset's own scatter matrices.
    Returns a number. The inputs are left unchanged.
    """
    within = Sw.take(subset, axis=0).take(subset, axis=1)
    between = Sb.take(subset, axis=0).take(subset, axis=1)
    if kind == "J4":
        return float(between.trace() / within.trace())
    return float(np.linalg.solve(within, between).trace())


@checked(ENOUGH_FEATURES, n=POSITIVE_COUNT, m=POSITIVE_COUNT)
def select_individually(criterion: Criterion, n: int, m: int) -> Choice:
    """The m features that score highest when each is taken alone.

    criterion: takes a sequence of distinct indices, such as [2] or (0, 3), and returns a finite
        number of any sign and size. Larger is better.
    n, m: the features are 0 … n−1, and 1 ≤ m ≤ n.
    Returns (subset, score): m indices in any order, and the criterion of these m together.
    Ties may go either way.
    """
    ranking = sorted(range(n), key=lambda i: criterion([i]), reverse=True)
    subset = tuple(sorted(ranking[:m]))
    return subset, criterion(subset)


@checked(ENOUGH_FEATURES, n=POSITIVE_COUNT, m=POSITIVE_COUNT)
def exhaustive_search(criterion: Criterion, n: int, m: int) -> Choice:
    """The best subset of exactly m features under any criterion, found by trying them all.

    criterion: takes a sequence of distinct indices, such as [2] or (0, 3), and returns a finite
        number of any sign and size. Larger is better.
    n, m: the features are 0 … n−1, and 1 ≤ m ≤ n ≤ 16.
    Returns (subset, score): m indices in any order, and their criterion. Ties may go either way.
    """
    scored = ((subset, criterion(subset)) for subset in combinations(range(n), m))
    return max(scored, key=lambda choice: choice[1])


@checked(ENOUGH_FEATURES, n=POSITIVE_COUNT, m=POSITIVE_COUNT)
def branch_and_bound(criterion: Criterion, n: int, m: int) -> Choice:
    """The best subset of exactly m features under a monotone criterion, found by pruning.

    Start from all the features, delete one per level, and search depth first. Skip all that lies
    below a node which scores no more than the best m-subset so far. Any order of branches will
    do, but it must prune: choosing 8 of 16 features that differ widely in worth may take at most
    6,435 calls of the criterion, half of what exhaustive search needs.

    criterion: takes a sequence of distinct indices, such as [2] or (0, 3), and returns a finite
        number of any sign and size. Larger is better, and deleting a feature never raises it.
    n, m: the features are 0 … n−1, and 1 ≤ m ≤ n.
    Returns (subset, score): m indices in any order, and their criterion. Ties may go either way.
    """
    best, bound = tuple(range(m)), -np.inf
    stack = [(tuple(range(n)), 0)]  # a node, and how many of its first features must stay
    while stack:
        subset, fixed = stack.pop()
        score = criterion(subset)
        if score <= bound:
            continue
        if len(subset) == m:
            best, bound = subset, score
        else:
            stack += [(subset[:i] + subset[i + 1 :], i) for i in range(fixed, m + 1)]
    return best, bound


@checked(SYMMETRIC, INVERTIBLE, Sw="n n", Sb="n n", share=SHARE)
def fewest_features(Sw: Array, Sb: Array, share: float) -> Choice:
    """The smallest subset whose J2 is at least `share` times the J2 of all n features.

    Of the subsets of that size, return the one with the largest J2. Ties may go either way.

    Sw, Sb: (n, n) scatter matrices; floats or integers. Sw is invertible, and Sb is not zero.
    share: a number strictly between 0 and 1. It may take all n features to reach it.
    Returns (subset, score): the indices in any order, and their J2. The inputs are left unchanged.
    """
    n = len(Sw)
    target = share * subset_score(Sw, Sb, list(range(n)))
    for m in range(1, n + 1):
        subset, score = exhaustive_search(lambda kept: subset_score(Sw, Sb, kept), n, m)
        if score >= target:
            break
    return subset, score


def calls_made(
    search: Callable[[Criterion, int, int], Choice], criterion: Criterion, n: int, m: int
) -> int:
    """How many times a search evaluates the criterion."""
    calls = 0

    def counting(subset: Sequence[int]) -> float:
        nonlocal calls
        calls += 1
        return criterion(subset)

    search(counting, n, m)
    return calls


@checked(ENOUGH_FEATURES, n=POSITIVE_COUNT, m=POSITIVE_COUNT, trials=POSITIVE_COUNT)
def pruning_costs(n: int = 6, m: int = 2, trials: int = 300, seed: int = 0) -> Array:
    """(trials,): branch and bound's calls on random two-class problems, choosing m of n by J2."""
    rng = np.random.default_rng(seed)

    def trial() -> int:
        noise, gap = rng.normal(size=(2 * n, n)), rng.normal(size=n)
        Sw, Sb = noise.T @ noise / len(noise), np.outer(gap, gap) / 4
        return calls_made(branch_and_bound, lambda subset: subset_score(Sw, Sb, subset), n, m)

    return np.array([trial() for _ in range(trials)])
