import math
from functools import partial

import numpy as np
import pytest
from mlxtend.feature_selection import ExhaustiveFeatureSelector
from pytest import approx
from sklearn.dummy import DummyClassifier

from assignments.support.datasets import load_wine
from assignments.support.selection import three_features, watch, wine_scatter
from reference.criteria import entropy_criterion, j1, j2, j5, scatter_matrices
from reference.selection import (
    branch_and_bound,
    calls_made,
    exhaustive_search,
    fewest_features,
    pruning_costs,
    select_individually,
    subset_score,
)

X, LABELS = load_wine()


def test_the_best_pair_lacks_the_best_feature():
    J2 = partial(subset_score, *three_features())
    assert [J2([i]) for i in range(3)] == approx([2.25, 1, 0])
    assert select_individually(J2, 3, 2) == ((0, 1), approx(3.25))
    assert exhaustive_search(J2, 3, 2) == branch_and_bound(J2, 3, 2) == ((1, 2), approx(5.263158))


def test_pruning_misses_under_j4():
    J4 = partial(subset_score, np.diag([6, 7, 1]), np.diag([8, 2, 4]), kind="J4")
    assert [J4([0, 2]), J4([1, 2])] == approx([12 / 7, 0.75])
    assert exhaustive_search(J4, 3, 1) == ((2,), 4)
    assert branch_and_bound(J4, 3, 1) == ((0,), approx(4 / 3))


def test_individuals_are_best_when_the_criterion_adds_up():
    Sw, Sb = wine_scatter()
    J2 = partial(subset_score, np.diag(Sw.diagonal()), Sb)
    assert select_individually(J2, 7, 3) == exhaustive_search(J2, 7, 3)


@pytest.mark.parametrize(
    "criterion",
    [
        *(lambda s, j=j: j(*scatter_matrices(X[:, s], LABELS)) for j in (j1, j2, j5)),
        lambda s: -entropy_criterion(X[::6, s] > X.mean(axis=0)[list(s)], LABELS[::6], 2),
    ],
)
@pytest.mark.parametrize("m", [1, 3, 5])
def test_pruning_is_exact_for_monotone_criteria(criterion, m):
    assert branch_and_bound(criterion, 5, m)[1] == approx(exhaustive_search(criterion, 5, m)[1])


def test_pruning_can_cost_more():
    assert (pruning_costs(6, 2, trials=40) > 15).mean() > 0.7


def test_pruning_saves_when_worths_differ_widely():
    for seed in range(5):
        worths = (2 ** np.random.default_rng(seed).permutation(16)).tolist()
        calls = calls_made(branch_and_bound, lambda s, w=worths: sum(w[i] for i in s), 16, 8)
        assert calls <= math.comb(16, 8) / 2


def test_the_lessons_tree():
    subset, score, calls = watch(
        branch_and_bound, lambda s: sum([9, 2, 8, 1, 4, 3][i] for i in s), 6, 2
    )
    assert (subset, score, len(calls)) == ((0, 2), 17, 14)


def test_the_shipped_wine_scatter():
    expected = scatter_matrices(X / X.std(axis=0), LABELS)
    assert np.array(wine_scatter()) == approx(np.array(expected), abs=1e-7)
    assert fewest_features(*wine_scatter(), 0.6) == ((6, 9, 12), approx(7.96656))


def test_exhaustive_search_agrees_with_mlxtend():
    oracle = ExhaustiveFeatureSelector(
        DummyClassifier(),
        min_features=3,
        max_features=3,
        cv=0,
        scoring=lambda _, columns, labels: j2(*scatter_matrices(columns, labels)),
        print_progress=False,
    ).fit(X[:, :6], LABELS)
    choice = exhaustive_search(partial(subset_score, *scatter_matrices(X, LABELS)), 6, 3)
    assert choice == (oracle.best_idx_, approx(oracle.best_score_))


@pytest.mark.parametrize("search", [select_individually, exhaustive_search, branch_and_bound])
@pytest.mark.parametrize(("n", "m"), [(3, 0), (3, 4), (3, 1.5), (0, 0)])
def test_bad_sizes(search, n, m):
    with pytest.raises(ValueError, match="must be"):
        search(sum, n, m)


@pytest.mark.parametrize(
    ("function", "arguments", "words"),
    [
        *((subset_score, (*three_features(), s), "distinct") for s in ([], [0, 0], [3], [-1])),
        (subset_score, (*three_features(), [0], "J3"), "kind"),
        (subset_score, (np.ones((2, 2)), np.eye(2), [0, 1]), "singular"),
        (subset_score, (np.diag([1, 0]), np.eye(2), [1], "J4"), "singular"),
        (fewest_features, (*three_features(), 1.5), "share"),
        (fewest_features, (np.ones((2, 2)), np.eye(2), 0.5), "singular"),
    ],
)
def test_bad_arguments(function, arguments, words):
    with pytest.raises(ValueError, match=words):
        function(*arguments)
