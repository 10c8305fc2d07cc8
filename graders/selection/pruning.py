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

branch.mistake_table("""
    minimising (worth 0.5): -np.inf -> np.inf
        score <= bound -> score >= bound and len(subset) == m
        You look for the lowest score. Larger scores are better, so the bound should only ever rise.
    pruning the promising nodes (worth 0.4):
        score <= bound -> (score <= bound if len(subset) == m else score > bound > -np.inf)
        You prune the nodes that score more than the best leaf.
        Those are the ones that may still hold a better leaf.
    stopping at the first pruned node (worth 0.5): continue -> break
        You end the search at the first pruned node. It must go back and try the remaining branches.
    last feature never deleted: range(fixed, m + 1) -> range(fixed, min(m + 1, len(subset) - 1))
        You never delete the last feature, so some subsets are missing from your tree.
        Every subset of m features should be a leaf.
    neighbours never deleted together: :], i) -> :], i + 1)
        You never delete two neighbouring features.
        After feature i, feature i + 1 can be deleted too.
    no answer for m = n (minor): len(subset) == m -> len(subset) == m < n
        You find no answer when m = n. The root of the tree is then itself a leaf.
""")
for name, start in (
    ("bound starts at 0", "tuple(range(m)), 0"),
    ("None unless a score is positive", "None, 0"),
    ("empty unless a score is positive", "(), 0"),
):
    branch.mistake(
        name,
        "You start the bound at 0. "
        "Scores may be 0 or negative, so nothing should be pruned before a leaf has been seen.",
        {"tuple(range(m)), -np.inf": start},
        minor=True,
    )
branch.mistake(
    "bound from inner nodes",
    "You let inner nodes set the bound. Only a subset of exactly m features may set it.",
    {"stack += [": "bound = score\n            stack += ["},
    worth=0.4,
)
branch.mistake(
    "siblings pruned too",
    "You prune a node's siblings along with it. Its score bounds only what lies below it.",
    {"continue": "stack = [s for s in stack if len(s[0]) > len(subset)]\n            continue"},
    worth=0.5,
)


@branch.mistake(
    "too little pruning",
    "Your answers are right, but you score too many subsets. "
    "The search should skip what cannot beat the bound.",
    worth=0.3,
)
def by_enumeration(criterion: Any, n: int, m: int) -> Any:
    best = max(combinations(range(n), m), key=criterion)
    return best, criterion(best)


@branch.mistake(
    "greedy elimination",
    "You always make the cheapest deletion, and never go back. "
    "That need not lead to the best leaf, so a search must backtrack.",
    worth=0.2,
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
