"""A model-written answer, made from the release alone."""

import numpy as np


def subset_score(Sw, Sb, subset, kind="J2"):
    block = np.ix_(subset, subset)
    W, B = Sw[block], Sb[block]
    if kind == "J2":
        return np.trace(np.linalg.solve(W, B))
    return np.trace(B) / np.trace(W)


def select_individually(criterion, n, m):
    subset = np.argsort([criterion([i]) for i in range(n)])[-m:]
    return subset, criterion(subset)


def exhaustive_search(criterion, n, m):
    from itertools import combinations

    best = max(combinations(range(n), m), key=criterion)
    return best, criterion(best)


def branch_and_bound(criterion, n, m):
    best, bound = None, -np.inf

    def visit(kept, first):
        nonlocal best, bound
        score = criterion(kept)
        if score <= bound:
            return
        if len(kept) == m:
            best, bound = kept, score
            return
        for i in range(n - (len(kept) - m), first - 1, -1):
            visit([k for k in kept if k != i], i + 1)

    visit(list(range(n)), 0)
    return best, bound


def fewest_features(Sw, Sb, share):
    n = len(Sw)
    target = share * subset_score(Sw, Sb, list(range(n)))
    for m in range(1, n + 1):
        subset, score = branch_and_bound(lambda s: subset_score(Sw, Sb, s), n, m)
        if score >= target:
            break
    return subset, score
