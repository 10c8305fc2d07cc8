"""The fewest features that keep a share of J2."""

from itertools import combinations
from typing import Any

import numpy as np

from assignments.support import selection as public
from assignments.support.selection import expect_subset
from graders.selection import cases
from graders.selection.cases import shares
from graders.selection.pruning import branch
from graders.selection.scores import score
from graders.selection.searches import SELECTORS, exhaustive, individual, score_alone
from propgrade.author import Array, Exercise, Subject, expect_close, laws
from reference import selection as reference
from reference.selection import branch_and_bound, subset_score

fewest = Exercise(
    reference.fewest_features,
    returns="subset: int[:], score: float",
    builds_on=[score, individual, exhaustive, branch],
    forbid=SELECTORS,
    essence=score_alone,
)

fewest.public(public.fewest_example, points=0.5)
fewest.public(public.just_enough, points=2, given=shares(), examples=cases.HARD_SHARES)


@fewest.law(points=1.5, given=shares(middling=True), examples=cases.MIDDLING_SHARES)
def best_of_its_size(
    fewest: Subject, Sw: Array, Sb: Array, share: float, table: Array, best: float
) -> None:
    """It has the largest J2 of that size, and that J2 is the score returned."""
    subset, J2 = fewest(Sw, Sb, share)
    expect_close(table[expect_subset(subset, len(Sw))], best, "The subset's J2", scale=best)
    expect_close(J2, best, "The score", scale=best)


@fewest.law(points=0.5, examples=cases.EDGE_SHARES)
def at_the_edges(
    fewest: Subject, Sw: Array, Sb: Array, share: float, table: Array, size: int, best: float
) -> None:
    """Meeting the share exactly is enough; one feature, all, integers and tiny scores work."""
    public.just_enough(fewest, Sw, Sb, share, table, size)
    best_of_its_size(fewest, Sw, Sb, share, table, best)


HALF = [cases.sharing(*public.three_features(), 0.5)]
laws.keeps_inputs(fewest, 0.5, examples=HALF, name="fewest_keeps_inputs")

fewest.mistake_table("""
    share taken as a score (worth 0.5): share * subset_score(Sw, Sb, list(range(n))) -> share
        You compare J2 with the share itself. The share is a fraction of the J2 of all the features.
    never all the features: range(1, n + 1) -> range(1, n)
        You never try all n features. Sometimes only all of them reach the share.
    never a single feature: range(1, n + 1) -> range(min(2, n), n + 1)
        You never try a single feature. Sometimes one reaches the share alone.
    largest size first (worth 0.4): range(1, n + 1) -> range(n, 0, -1)
        You try the largest size first, and all n features always reach the share.
        The task is to find the fewest that do.
    share for score: return subset, score -> return subset, score * share / target
        You return the subset's fraction of the whole as its score.
        The score should be its J2 itself.
    exact share refused (minor): score >= target -> score > target
        You refuse a subset that meets the share exactly. It is good enough.
""")
fewest.equivalent("for m in range(0, n + 1):", "The empty subset scores 0, below any target.")
fewest.equivalent("for m in range(1, n + 2):", "All n features always reach the target.")


@fewest.mistake(
    "adding the best singles",
    "You add features in the order of their scores alone. "
    "The best subset of a size need not consist of the best single features, so search each size.",
    worth=0.3,
)
def fewest_by_ranking(Sw: Array, Sb: Array, share: float) -> Any:
    ranking = np.argsort(-Sb.diagonal() / Sw.diagonal())
    scores = [subset_score(Sw, Sb, list(ranking[: m + 1])) for m in range(len(Sw))]
    last = next(m for m, J2 in enumerate(scores) if share * scores[-1] <= J2)
    return ranking[: last + 1], scores[last]


@fewest.mistake(
    "greedy growth",
    "You grow one subset, a feature at a time. "
    "The best subset of one size need not contain the best of the size below, so search each size.",
    worth=0.35,
)
def fewest_by_growing(Sw: Array, Sb: Array, share: float) -> Any:
    kept: list[int] = []
    J2, features = 0.0, list(range(len(Sw)))
    while share * subset_score(Sw, Sb, features) > J2:
        larger = [[*kept, i] for i in features if i not in kept]
        kept = max(larger, key=lambda subset: subset_score(Sw, Sb, subset))
        J2 = subset_score(Sw, Sb, kept)
    return kept, J2


@fewest.mistake(
    "first that is enough",
    "You return the first subset that reaches the share. "
    "Several of that size may reach it; return the best.",
)
def fewest_in_haste(Sw: Array, Sb: Array, share: float) -> Any:
    features = range(len(Sw))
    target = share * subset_score(Sw, Sb, features)
    subsets = (subset for last in features for subset in combinations(features, last + 1))
    first = next(subset for subset in subsets if subset_score(Sw, Sb, subset) >= target)
    return first, subset_score(Sw, Sb, first)


@fewest.variation("plain loops over every subset")
def fewest_by_loops(Sw: Array, Sb: Array, share: float) -> Any:
    found: list[Any] = []
    for mask in range(1, 2 ** len(Sw)):
        kept = [i for i in range(len(Sw)) if mask >> i & 1]
        J2 = np.trace(np.linalg.inv(Sw[kept][:, kept]) @ Sb[kept][:, kept])
        found.append([kept, J2])
    enough = [choice for choice in found if choice[1] / found[-1][1] >= share]
    return min(enough, key=lambda choice: (len(choice[0]), -choice[1]))


@fewest.variation("shrinking by branch and bound")
def fewest_by_pruning(Sw: Array, Sb: Array, share: float) -> Any:
    n = len(Sw)
    best = (tuple(range(n)), subset_score(Sw, Sb, list(range(n))))
    target = share * best[1]
    for m in range(n - 1, 0, -1):
        choice = branch_and_bound(lambda kept: subset_score(Sw, Sb, kept), n, m)
        if choice[1] < target:
            break
        best = choice
    return best
