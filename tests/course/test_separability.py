"""Separability's worked examples, traps and oracle."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.naive_bayes import BernoulliNB

from assignments.support.datasets import load_iris
from assignments.support.separability import split_corners, two_clouds
from reference.separability import (
    absorb_threshold,
    boolean_inputs,
    count_threshold_functions,
    fit_naive_bayes,
    naive_bayes_weights,
    perceptron_outputs,
    posterior,
    separating_hyperplane,
)


def is_separable(positives, negatives):
    return separating_hyperplane(positives, negatives) is not None


def test_a_threshold_unit_computes_and():
    inputs, w = absorb_threshold(boolean_inputs(2), [1, 1], 1.5)
    assert perceptron_outputs(inputs, w).tolist() == [0, 0, 0, 1]


def test_and_is_separable_and_xor_is_not():
    a, theta = separating_hyperplane(*split_corners("0001"))
    assert (boolean_inputs(2) @ a > theta).tolist() == [False, False, False, True]
    assert not is_separable(*split_corners("0110"))


@pytest.mark.parametrize(("n", "count"), [(1, 4), (2, 14), (3, 104)])
def test_separable_boolean_functions(n, count):
    assert count_threshold_functions(n) == count


@pytest.mark.parametrize(("bend", "separable"), [(0, True), (1, False)])
def test_verdicts_survive_affine_maps_duplication_and_swapping(bend, separable):
    positives, negatives = two_clouds(bend)
    A, shift = np.array([[2, 7], [1, -3]]), np.array([40, -9])
    assert is_separable(positives, negatives) == separable
    assert is_separable(positives @ A + shift, negatives @ A + shift) == separable
    assert is_separable(np.tile(positives, (2, 1)), negatives) == separable
    assert is_separable(negatives, positives) == separable


def test_a_point_in_the_other_hull_forbids_separation():
    positives, negatives = two_clouds(0)
    assert not is_separable(positives, np.vstack([negatives, positives.mean(axis=0)]))


def test_iris():
    X, species = load_iris()
    assert is_separable(X[species == 0, 2:], X[species != 0, 2:])
    assert not is_separable(X[species == 1], X[species == 2])


@pytest.mark.parametrize(("tests", "chance"), [(1, 0.154), (2, 0.766)])
def test_the_lesson_s_diagnosis(tests, chance):
    w, b = naive_bayes_weights([0.9] * tests, [0.05] * tests, 0.01)
    assert_allclose(posterior(np.ones((1, tests)), w, b), chance, atol=5e-4)


def test_naive_bayes_misclassifies_and():
    w, b = fit_naive_bayes(*split_corners("0001"))
    assert_allclose(posterior([[1, 1]], w, b), 0.4808, atol=5e-5)


@pytest.mark.parametrize("seed", range(5))
def test_naive_bayes_agrees_with_scikit_learn(seed):
    X, y = np.random.default_rng(seed).integers(0, 2, (30, 5)), np.arange(30) < 11
    w, b = fit_naive_bayes(X[y], X[~y])
    joint = BernoulliNB(alpha=1).fit(X, y).predict_joint_log_proba(X)
    assert_allclose(X @ w + b, joint[:, 1] - joint[:, 0], atol=1e-12)


@pytest.mark.parametrize(
    ("function", "args", "message"),
    [
        (perceptron_outputs, ([[1, 2]], [1]), "w has shape"),
        (absorb_threshold, ([[1, 2]], [1, 1], np.inf), "theta must"),
        (separating_hyperplane, ([[1, 2]], [[1]]), "negatives has shape"),
        (separating_hyperplane, ([[1, np.nan]], [[1, 2]]), "finite"),
        (count_threshold_functions, (0,), "n must"),
        (naive_bayes_weights, ([1.0], [0.5], 0.5), "inside"),
        (naive_bayes_weights, ([0.5], [0.5], 0), "prior must"),
        (fit_naive_bayes, ([[2]], [[0]]), "0 or 1"),
        (fit_naive_bayes, ([[1]], np.zeros((0, 1))), "empty"),
    ],
)
def test_bad_arguments(function, args, message):
    with pytest.raises(ValueError, match=message):
        function(*args)
