import numpy as np
import pytest
import scipy.stats
from pytest import approx
from scipy.spatial.distance import pdist
from sklearn import datasets as bundled
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.feature_selection import f_classif
from sklearn.metrics import calinski_harabasz_score, mutual_info_score

from assignments.support.criteria import six_points
from assignments.support.datasets import load_digits, load_iris, load_wine
from reference.criteria import (
    distance_criteria,
    entropy_criterion,
    gaussian_bayes_error,
    generalized_entropy,
    greatest_entropy,
    j1,
    j2,
    j3,
    j4,
    j5,
    mean_pairwise_distance,
    posterior_error,
    scatter_matrices,
)

X, LABELS = load_wine()
SW, SB = scatter_matrices(X, LABELS)


def test_data_sets_are_those_of_scikit_learn():
    digits, labels = bundled.load_digits(return_X_y=True)
    first = np.sort(np.concatenate([np.flatnonzero(labels == k)[:24] for k in range(10)]))
    np.testing.assert_equal(load_digits(), (digits[first], labels[first]))
    np.testing.assert_equal(load_iris(), bundled.load_iris(return_X_y=True))
    np.testing.assert_equal(load_wine(), bundled.load_wine(return_X_y=True))


def test_six_points():
    Sw, Sb = scatter_matrices(*six_points())
    expected = approx((47 / 9, 32 / 9, -np.inf, 32 / 15, 41 / 9))
    assert distance_criteria(Sw, Sb) == expected
    assert tuple(j(Sw, Sb) for j in (j1, j2, j3, j4, j5)) == expected


def test_a_second_feature_lowers_j3_and_j4():
    assert distance_criteria([[1]], [[4]])[2:4] == approx((np.log(4), 4))
    assert distance_criteria(np.eye(2), np.diag([4, 0.25]))[2:4] == approx((0, 2.125))


def test_j1_j2_and_j5_never_fall():
    values = np.array([distance_criteria(SW[:n, :n], SB[:n, :n]) for n in range(1, 14)])
    assert (np.diff(values[:, [0, 1, 4]], axis=0) >= 0).all()
    assert np.isfinite(values[:2, 2]).all() and (values[2:, 2] == -np.inf).all()


def test_two_classes_have_rank_one():
    Sw, Sb = scatter_matrices(X, LABELS == 0)
    assert np.linalg.matrix_rank(Sb) == 1
    assert j5(Sw, Sb) == approx(1 + j2(Sw, Sb))


def test_j1_ignores_labels_and_j2_misses_equal_means():
    assert j1(*scatter_matrices(X, np.arange(len(X)) % 2)) == approx(j1(SW, SB))
    Sw, Sb = scatter_matrices([[-1], [1], [-3], [3]], [0, 0, 1, 1])
    assert (j2(Sw, Sb), j5(Sw, Sb)) == (0, 1)


def test_gaussian_error():
    J2 = j2(*scatter_matrices([[-1], [1], [2], [4]], [0, 0, 1, 1]))
    assert gaussian_bayes_error(J2) == approx(scipy.stats.norm.sf(1.5))


def test_a_ridge_mends_singular_sw():
    Sw, Sb = np.diag([1, 0]), np.eye(2)
    assert (j1(Sw, Sb), j4(Sw, Sb)) == (3, 2)
    assert [j(Sw, Sb, ridge=1) for j in (j2, j3, j5)] == approx([1.5, np.log(0.5), 3])


def test_distance_oracles():
    ratio = 2 / (len(X) - 3)
    assert mean_pairwise_distance(X, LABELS) == approx(pdist(X, "sqeuclidean").sum() / len(X) ** 2)
    assert mean_pairwise_distance(X, LABELS) == approx(j1(SW, SB))
    assert j4(SW, SB) == approx(calinski_harabasz_score(X, LABELS) * ratio)
    singles = [j2(*scatter_matrices(X[:, [k]], LABELS)) for k in range(13)]
    assert singles == approx(f_classif(X, LABELS)[0] * ratio)


@pytest.mark.parametrize("priors", [None, [0.5, 0.125, 0.375]])
def test_sw_is_the_covariance_of_discriminant_analysis(priors):
    oracle = LinearDiscriminantAnalysis(solver="eigen", priors=priors).fit(X, LABELS)
    assert scatter_matrices(X, LABELS, priors)[0] == approx(oracle.covariance_)


def test_entropy_examples():
    values = [generalized_entropy([0.5, 0.25, 0.25], alpha) for alpha in (0.5, 1, 2, 3)]
    assert values == approx([1.707107, 1.5, 1.25, 1.125])
    assert generalized_entropy([0.5, 0.25, 0.25], 1 + 1e-12) == approx(1.5, abs=1e-11)
    assert [greatest_entropy(c, 2) for c in (1, 2, 4)] == approx([0, 1, 1.5])


def test_entropy_does_not_order_errors():
    pair = ([0.5, 0.5, 0], [0.6, 0.2, 0.2])
    assert [generalized_entropy(p, 2) for p in pair] == approx([1, 1.12])
    assert [posterior_error(p) for p in pair] == approx([0.5, 0.4])


def test_entropy_oracles_and_error_bound():
    for p in np.random.default_rng(0).dirichlet(np.ones(4), 20):
        assert generalized_entropy(p, 1) == approx(scipy.stats.entropy(p, base=2))
        assert generalized_entropy(p, 2) == approx(2 * (1 - p @ p))
        assert posterior_error(p) <= min(generalized_entropy(p, alpha) for alpha in (1, 2)) / 2
    bins = X[:, [0]].astype(int)
    prior = scipy.stats.entropy(np.bincount(LABELS), base=2)
    information = mutual_info_score(bins[:, 0], LABELS) / np.log(2)
    assert entropy_criterion(bins, LABELS, 1) == approx(prior - information)


@pytest.mark.parametrize(
    ("function", "arguments", "words"),
    [
        (scatter_matrices, (X, LABELS[1:]), "one label for each row"),
        (scatter_matrices, (X[0], LABELS), "shape"),
        (scatter_matrices, (X, LABELS, [0.5, 0.5]), "priors"),
        (mean_pairwise_distance, (X, LABELS, [1, 1, 1]), "priors"),
        (mean_pairwise_distance, (X, LABELS, [1, 1, -1]), "priors"),
        (distance_criteria, ([[1, 1], [0, 1]], np.eye(2)), "symmetric"),
        (distance_criteria, (np.eye(3), np.eye(2)), "shape"),
        *((j, (np.diag([1, 1e-13]), np.eye(2)), "singular") for j in (j2, j3, j5)),
        (j2, (SW, SB, -1), "ridge"),
        (j4, ([[0]], [[1]]), "positive trace"),
        (generalized_entropy, ([0.5, 0.6], 2), "sum to 1"),
        (generalized_entropy, ([0.5, 0.5], 0), "alpha"),
        (entropy_criterion, ([[0], [1]], [0], 1), "one label for each row"),
    ],
)
def test_bad_arguments(function, arguments, words):
    with pytest.raises(ValueError, match=words):
        function(*arguments)
