"""The perceptron's worked examples, traps and oracle."""

from collections import Counter
from itertools import permutations

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import Perceptron

from assignments.support.perceptron import pixel_patterns, textbook_sets
from reference.perceptron import (
    acceleration_trials,
    heuristic_start,
    inverted_runs,
    noise_accuracy,
    noise_curve,
    novikoff_bound,
    train_perceptron,
    update_counts,
    visits,
)
from reference.separability import with_bias

POSITIVES, NEGATIVES, START = textbook_sets()
TOP, SIDES = np.array([[0, 1]]), np.array([[1, 0], [-1, 0]])
NOTHING = np.zeros((0, 2))


def scikit_learn(positives, negatives, w0, passes):
    X, y = np.vstack([positives, negatives]), [1] * len(positives) + [-1] * len(negatives)
    model = Perceptron(eta0=1, fit_intercept=False, shuffle=False, tol=None, max_iter=passes)
    return model.fit(X.astype(float), y, coef_init=np.array(w0, dtype=float)).coef_[0]


def test_example_8_2():
    w, *counts = train_perceptron(POSITIVES, NEGATIVES, START)
    assert_allclose(w, [2.2, 1.2])
    assert counts == [5, 4, True]
    path = [w + sign * x for x, w, sign in visits(POSITIVES, NEGATIVES, START, 4) if sign]
    assert_allclose(path, [[2.2, -0.4], [1.8, 0.6], [1.4, 1.6], [2.6, 0.2], [2.2, 1.2]])


def test_the_visiting_orders_split_evenly():
    samples = [(x[None], NOTHING) for x in POSITIVES] + [(NOTHING, x[None]) for x in NEGATIVES]
    outcomes = Counter()
    for order in permutations(samples):
        w, total = START, 0
        for sample in order * 4:
            w, updates, _, _ = train_perceptron(*sample, w, max_passes=1)
            total += updates
        outcomes[total, *w.round(9)] += 1
    assert outcomes == {(5, 2.2, 1.2): 12, (2, 2.2, 1.4): 12}


def test_example_8_2_accelerated():
    w = train_perceptron(POSITIVES, NEGATIVES, START, normalize=True)[0]
    assert_allclose(w, [1.838202, 1.507660], atol=1e-6)
    assert_allclose(heuristic_start(POSITIVES, NEGATIVES), [2.8, 2])
    assert update_counts(POSITIVES, NEGATIVES, START) == (5, 6, 0)


def test_neither_acceleration_always_helps():
    plain, *accelerated = acceleration_trials(200).T
    for counts in accelerated:
        assert 0 < (counts > plain).sum() < (counts < plain).sum()


def test_and():
    negatives = with_bias([[0, 0], [0, 1], [1, 0]])
    w, updates, _, _ = train_perceptron([[1, 1, 1]], negatives, [0, 0, 0])
    assert (w.tolist(), updates) == ([2, 1, -2], 10)


def test_normalising_skips_zero_vectors():
    w, updates, _, _ = train_perceptron([[0, 0], [3, 4]], NOTHING, [0, 0], normalize=True)
    assert (w.tolist(), updates) == ([0.6, 0.8], 1)


def test_the_famous_bound_needs_a_zero_start():
    sets = [[1]], np.zeros((0, 1))
    assert train_perceptron(*sets, [-10])[1] == 11
    assert novikoff_bound(*sets, [1], [0]) == 1
    assert novikoff_bound(*sets, [1], [-10]) == 21


def test_without_a_margin_training_cycles_until_a_bias_is_added():
    assert train_perceptron(TOP, SIDES, [0.5, 1])[2:] == (1000, False)
    assert train_perceptron(with_bias(TOP), with_bias(SIDES), [0.5, 1, 0])[3]


def test_the_common_rule_differs_on_ties():
    assert train_perceptron(TOP, SIDES, [0, 1])[1:] == (0, 1, True)
    assert train_perceptron(TOP, SIDES[:1], [0, 1])[0].tolist() == [0, 1]
    assert scikit_learn(TOP, SIDES[:1], [0, 1], 1).tolist() == [-1, 1]


@pytest.mark.parametrize("seed", range(5))
def test_agrees_with_scikit_learn(seed):
    rng = np.random.default_rng(seed)
    problem = rng.normal(0.5, 1, (20, 4)), rng.normal(-0.5, 1, (15, 4)), rng.normal(size=4)
    assert_allclose(train_perceptron(*problem, 7)[0], scikit_learn(*problem, 7), atol=1e-12)


def test_noise_experiment():
    ones, zeros = pixel_patterns()
    assert train_perceptron(with_bias(ones), with_bias(zeros), np.zeros(26))[1:] == (4, 3, True)
    assert len(inverted_runs(ones[0], 4)) == 22
    expected = [150 / 150, 138 / 144, 124 / 138, 108 / 132, 87 / 126, 74 / 120]
    assert_allclose(noise_curve(ones, zeros, 6), expected)


@pytest.mark.parametrize(
    ("function", "args", "message"),
    [
        (train_perceptron, (POSITIVES, NEGATIVES, [1, 1, 1]), "w0 has shape"),
        (train_perceptron, (POSITIVES, NEGATIVES, [np.nan, 1]), "finite"),
        (train_perceptron, (POSITIVES, NEGATIVES, START, -1), "max_passes"),
        (heuristic_start, (POSITIVES, [[1]]), "negatives has shape"),
        (novikoff_bound, (TOP, SIDES, [0, 1], START), "strictly"),
        (inverted_runs, ([0, 2], 1), "0 or 1"),
        (inverted_runs, ([0, 1], 3), "exceed"),
        (inverted_runs, ([0, 1], 0), "k must"),
        (noise_accuracy, ([[1, 0]], [[0, 1]], [1, 1], 1), "bias"),
    ],
)
def test_bad_arguments(function, args, message):
    with pytest.raises(ValueError, match=message):
        function(*args)
