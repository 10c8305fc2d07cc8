"""Branch and bound."""

import heapq
from itertools import combinations
from typing import Any

import numpy as np
from hypothesis import strategies as st

from assignments.support import selection as public
from graders.selection import cases
from graders.selection.cases import tables
from graders.selection.searches import CHOICE, SELECTORS, add_edge_cases, score_alone
from propgrade.author import Exercise
from reference import selection as reference

branch = Exercise(reference.branch_and_bound, returns=CHOICE, forbid=SELECTORS, essence=score_alone)

branch.public(public.finds_the_best, points=3.5, given=tables(rising=True), examples=cases.HARD)
branch.public(public.reports_its_score, points=1, examples=cases.SAMPLE)
add_edge_cases(branch)
branch.public(public.prunes, points=4, given=st.sampled_from(cases.PRUNABLE), cases=2)

branch.mistake(
    "minimising",
    "Larger scores are better, so the bound should only ever rise.",
    {"-np.inf": "np.inf", "score <= bound": "score >= bound and len(subset) == m"},
)
for name, start in (
    ("bound starts at 0", "tuple(range(m)), 0"),
    ("None unless a score is positive", "None, 0"),
    ("empty unless a score is positive", "(), 0"),
):
    branch.mistake(
        name,
        "Scores may be 0 or negative, so nothing can be pruned before a leaf has been seen.",
        {"tuple(range(m)), -np.inf": start},
        minor=True,
    )
branch.mistake(
    "bound from inner nodes",
    "Only a subset of exactly m features may set the bound.",
    {"stack += [": "bound = score\n            stack += ["},
)
branch.mistake(
    "pruning the promising nodes",
    "A node that scores more than the best leaf is the one that may still hold a better leaf.",
    {"score <= bound": "(score <= bound if len(subset) == m else score > bound > -np.inf)"},
)
branch.mistake(
    "stopping at the first pruned node",
    "After pruning one node, the search must go back and try the remaining branches.",
    {"continue": "break"},
)
branch.mistake(
    "siblings pruned too",
    "A node's score bounds only what lies below it, and says nothing about its siblings.",
    {"continue": "stack = [s for s in stack if len(s[0]) > len(subset)]\n            continue"},
)
branch.mistake(
    "last feature never deleted",
    "Some subsets are missing from the tree: the last feature is never deleted.",
    {"range(fixed, m + 1)": "range(fixed, min(m + 1, len(subset) - 1))"},
)
branch.mistake(
    "neighbours never deleted together",
    "Some subsets are missing from the tree: after feature i, feature i + 1 can be deleted too.",
    {":], i)": ":], i + 1)"},
)
branch.mistake(
    "no answer for m = n",
    "With m = n the root of the tree is itself a leaf.",
    {"if len(subset) == m:": "if len(subset) == m < n:"},
    minor=True,
)


@branch.mistake(
    "too little pruning",
    "The answers are right, but the search does not skip enough of what cannot beat the bound.",
)
def by_enumeration(criterion: Any, n: int, m: int) -> Any:
    best = max(combinations(range(n), m), key=criterion)
    return best, criterion(best)


@branch.mistake(
    "greedy elimination",
    "The cheapest deletion now need not lead to the best leaf, so a search must backtrack.",
)
def by_elimination(criterion: Any, n: int, m: int) -> Any:
    kept = tuple(range(n))
    while len(kept) > m:
        kept = max(combinations(kept, len(kept) - 1), key=criterion)
    return kept, criterion(kept)


branch.variation("leftmost branch first", {"range(fixed, m + 1)": "range(m, fixed - 1, -1)"})
branch.equivalent("if score < bound:", "Exploring a tied node costs calls, and changes no score.")


@branch.variation("plain recursion, with dead ends and repeated calls")
def by_recursion(criterion: Any, n: int, m: int) -> Any:
    best: list[Any] = [None, float("-inf")]

    def visit(kept: list[int], start: int) -> None:
        if len(kept) == m:
            if criterion(kept) > best[1]:
                best[:] = kept, criterion(kept)
            return
        for i in range(n - 1, start - 1, -1):
            child = [j for j in kept if j != i]
            if criterion(child) > best[1]:
                visit(child, i + 1)

    visit(list(range(n)), 0)
    return best


@branch.variation("best first")
def by_priority(criterion: Any, n: int, m: int) -> Any:
    queue = [(-criterion(range(n)), -1, list(range(n)))]
    while len(queue[0][2]) > m:
        _, last, kept = heapq.heappop(queue)
        for i in range(last + 1, n):
            child = [j for j in kept if j != i]
            heapq.heappush(queue, (-criterion(child), i, child))
    return set(queue[0][2]), -queue[0][0]


@branch.variation("keep or delete each feature")
def by_decisions(criterion: Any, n: int, m: int) -> Any:
    def decide(kept: list[int], i: int, best: Any) -> Any:
        possible = np.array(kept if len(kept) == m else [*kept, *range(i, n)])
        score = criterion(possible)
        if score <= best[1]:
            return best
        if len(possible) == m:
            return possible, score
        return decide(kept, i + 1, decide([*kept, i], i + 1, best))

    return decide([], 0, (None, -np.inf))
