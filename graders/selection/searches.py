"""Individual selection and exhaustive search."""

from collections.abc import Sequence
from functools import cache
from itertools import combinations
from typing import Any

import numpy as np

from assignments.support import selection as public
from assignments.support.selection import search_table
from graders.selection import cases
from graders.selection.cases import tables
from propgrade.author import Array, Callback, Exercise, Subject, expect_close, laws, show
from reference import selection as reference

CHOICE = "subset: int[m], score: float"
SELECTORS = {"a ready-made selector": ["sklearn", "mlxtend"]}


def score_alone(choice: tuple[Array, float], *args: Any) -> float:
    """The choice among tied subsets, and the order within one, are free."""
    return choice[1]


def is_best(search: Subject, table: Array, m: int, best: float) -> None:
    _, score, true = search_table(search, table, m)
    assert true == best, f"That subset scores {show(true, 12)}, but another {show(best, 12)}."
    expect_close(score, best, "The score", scale=abs(table).max())


def add_edge_cases(search: Exercise) -> None:
    laws.passes(search, 0.5, examples=cases.EXTREME, check=is_best).named(
        "any_scores", "Scores may be negative, zero, huge, tiny or very close together."
    )
    laws.passes(search, 0.5, examples=cases.TIED, check=is_best).named(
        "ties", "Among tied subsets, any one will do."
    )
    laws.passes(search, 0.5, examples=cases.EVERYTHING, check=is_best).named(
        "everything", "With m = n, all the features are chosen."
    )


individual = Exercise(
    reference.select_individually, returns=CHOICE, forbid=SELECTORS, essence=score_alone
)
individual.public(public.keeps_the_best_singles, points=2.5, given=tables(), examples=cases.HARD)
individual.public(public.reports_its_score, points=1, examples=cases.SAMPLE)
add_edge_cases(individual)

individual.mistake_table("""
    keeping the worst (worth 0.5): , reverse=True ->
        You keep the features that score least.
        Larger scores are better, and sorting puts the smallest first.
    adding up single scores: criterion(subset) -> sum(criterion([i]) for i in subset)
        You add up the single features' scores.
        They score differently together than alone, so ask the criterion about the whole subset.
    ranking by magnitude (minor): criterion([i]) -> abs(criterion([i]))
        You rank the features by the magnitude of their scores.
        A negative score is worse than zero, however large its magnitude.
    last feature forgotten: range(n) -> range(n - 1)
        You never try the last feature, n − 1. It is a candidate too.
""")


@individual.mistake(
    "greedy growth",
    "You judge each feature together with those already chosen. Here each should be judged alone.",
    worth=0.3,
)
def individual_by_growing(criterion: Any, n: int, m: int) -> Any:
    kept: list[int] = []
    for _ in range(m):
        kept.append(max(set(range(n)) - set(kept), key=lambda i: criterion([*kept, i])))
    return kept, criterion(kept)


@individual.variation("plain loops")
def individual_by_loops(criterion: Any, n: int, m: int) -> Any:
    scores = [criterion((i,)) for i in range(n)]
    kept: list[int] = []
    while len(kept) < m:
        top = -1
        for i in range(n):
            if i not in kept and (top < 0 or scores[i] >= scores[top]):
                top = i
        kept.append(top)
    return [kept, criterion(kept)]


@individual.variation("argsort")
def individual_by_argsort(criterion: Any, n: int, m: int) -> Any:
    kept = np.argsort([criterion(single) for single in np.arange(n)[:, None]])[-m:]
    return kept, criterion(kept)


exhaustive = Exercise(
    reference.exhaustive_search, returns=CHOICE, forbid=SELECTORS, essence=score_alone
)
exhaustive.public(public.finds_the_best, points=2, given=tables(), examples=cases.HARD)
exhaustive.public(public.reports_its_score, points=1, examples=cases.SAMPLE)
add_edge_cases(exhaustive)


@cache
def all_subsets(n: int, m: int) -> frozenset[tuple[int, ...]]:
    return frozenset(combinations(range(n), m))


@exhaustive.law(points=0.5, examples=[{"n": 16, "m": 8}])
def tries_every_subset(search: Subject, n: int, m: int) -> None:
    """It finds the best subset however many there are, even if only that one stands out."""
    untried = set(all_subsets(n, m))
    total, best = len(untried), tuple(range(n - m, n))

    def score(subset: Sequence[int]) -> float:
        """The best subset is settled only now: it is the last to be tried, in any order."""
        nonlocal best
        key = tuple(sorted(map(int, subset)))
        if key in untried:
            untried.remove(key)
            best = key
        return 2.0 if key == best and not untried else 1.0

    criterion = Callback(
        score,
        lambda: f"lambda s: 1.0 + (set(s) == {set(max(untried, default=best))})",
        constant_for=total - 1,
    )
    subset, _ = search(criterion, n, m)
    assert not untried, (
        f"It tried {total - len(untried):,} of the {total:,} subsets, and missed the best."
    )
    assert tuple(sorted(subset)) == best, f"That subset scores 1, but {list(best)} scores 2."


exhaustive.mistake_table("""
    minimising (worth 0.5): max( -> min(
        You return the subset that scores least. Larger scores are better.
    neighbours only (worth 0.25):
        combinations(range(n), m) -> [range(i, i + m) for i in range(n - m + 1)]
        You try only runs of neighbouring features. Every subset of m features is a candidate.
    last feature forgotten: combinations(range(n), m) -> combinations(range(max(m, n - 1)), m)
        You never try the last feature, n − 1. It is a candidate too.
    giving up (minor): in combinations(range(n), m) -> in list(combinations(range(n), m))[:10_000]
        You try only some of the subsets when there are many. The best may be any one of them.
    comparing subsets, not scores (worth 0.5): choice[1] -> choice[0]
        You return the last subset that you tried, whatever its score.
        It should be the one that scores most.
    best score starts at 0 (minor): max(scored, -> max([((), 0), *scored],
        You start the best score at 0.
        Every subset may score 0 or less, and one of them is still the best.
    None unless a score is positive (minor): max(scored, -> max([(None, 0), *scored],
        You return None unless some score is positive.
        Every subset may score 0 or less, and one of them is still the best.
""")


@exhaustive.variation("bit masks")
def exhaustive_by_masks(criterion: Any, n: int, m: int) -> Any:
    best: Any = None
    for mask in range(2**n):
        subset = [i for i in reversed(range(n)) if mask >> i & 1]
        if len(subset) == m and (best is None or criterion(subset) >= best[1]):
            best = [subset, criterion(subset)]
    return best


@exhaustive.variation("recursion over sets")
def exhaustive_by_recursion(criterion: Any, n: int, m: int) -> Any:
    def best_with(kept: set[int], start: int) -> Any:
        if len(kept) == m:
            return kept, np.float64(criterion(sorted(kept)))
        options = [best_with(kept | {i}, i + 1) for i in range(start, n - m + len(kept) + 1)]
        return options[np.argmax([score for _, score in options])]

    return best_with(set(), 0)
