"""The worked example of LMS, its laws, traps and independent oracles."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from padasip.filters import FilterLMS
from scipy.linalg import toeplitz
from sklearn.linear_model import SGDRegressor

from assignments.support.lms import and_problem, noisy_heartbeat
from reference.lms import (
    cancel_noise,
    cost_gradient,
    end_of_pass_limit,
    learning_curve,
    lms,
    lms_memory,
    lms_path,
    random_weights,
    time_constants,
)

RNG = np.random.default_rng(0)
X, D, W0 = RNG.normal(size=(20, 3)), RNG.normal(size=20), RNG.normal(size=3)


def test_one_pass_over_and():
    w, errors = lms(*and_problem(), np.zeros(3), 0.1, 4)
    assert_allclose(errors, [-1, -0.9, -0.99, 1.089])
    assert_allclose(w, [-0.1801, 0.1999, 0.2179])


def test_a_constant_step_misses_the_wiener_weights():
    limit = end_of_pass_limit(*and_problem(), np.zeros(3), 0.1)
    assert_allclose(limit, [-0.5, 0.529412, 0.558824], atol=1e-6)
    assert_allclose(lms(*and_problem(), np.zeros(3), 0.1, 400)[0], limit)


def test_the_limit_keeps_the_null_space_part_of_the_start():
    assert_allclose(end_of_pass_limit([[1, 1]], [2], [3, 0], 0.1), [2.5, -0.5])


@pytest.mark.parametrize("stop", ["error", "weights"])
def test_one_lucky_sample_stops_an_impatient_run(stop):
    run = ([[1, 0], [1, 1], [1, 2]], [0, 2, 4], [0, 0], 0.2, 1000, stop, 0.01)
    assert len(lms(*run)[1]) == 1
    assert_allclose(lms(*run, patience=3)[0], [0, 2], atol=0.05)


def test_weights_are_linear_in_the_start_and_the_targets():
    parts = lms(X, 2 * D, 0 * W0, 0.1, 30)[0] + lms(X, 0 * D, 2 * W0, 0.1, 30)[0]
    assert_allclose(parts, 2 * lms(X, D, W0, 0.1, 30)[0])


def test_weights_rotate_with_the_inputs():
    Q = np.linalg.qr(X[:3])[0]
    assert_allclose(lms(X @ Q, D, W0 @ Q, 0.1, 30)[0], lms(X, D, W0, 0.1, 30)[0] @ Q)


def test_the_distance_to_an_exact_fit_never_grows():
    path = lms_path(X, X @ W0, np.zeros(3), 2 / (X**2).sum(axis=1).max(), 60)
    assert np.diff(np.linalg.norm(path - W0, axis=1)).max() < 1e-12


def test_memory_predicts_the_weight():
    start, shares = lms_memory(0.1, 20)
    assert_allclose(lms(np.ones((20, 1)), D, [3], 0.1, 20)[0], 3 * start + shares @ D)


def test_a_mode_shrinks_by_e_in_its_time_constant():
    (steps,) = time_constants([4], 0.001).round().astype(int)
    assert_allclose(lms([[2]], [0], [1], 0.001, steps)[0], 1 / np.e, rtol=0.01)


def test_lms_matches_padasip():
    oracle = FilterLMS(3, mu=0.05, w=W0.copy())
    _, errors, history = oracle.run(D, X)
    assert_allclose(np.concatenate(lms(X, D, W0, 0.05, 20)), [*oracle.w, *errors], atol=1e-12)
    assert_allclose(lms_path(X, D, W0, 0.05, 20)[:-1], history, atol=1e-12)


@pytest.mark.parametrize("taps", [1, 6])
def test_cancelling_noise_matches_padasip(taps):
    _, primary, reference = noisy_heartbeat()
    oracle = FilterLMS(taps, mu=0.02, w="zeros")
    _, errors, _ = oracle.run(primary, toeplitz(reference, np.zeros(taps)))
    cleaned, w = cancel_noise(primary, reference, taps, 0.02)
    assert_allclose([*cleaned, *w], [*errors, *oracle.w], atol=1e-12)


def test_lms_matches_scikit_learn():
    fixed = {"penalty": None, "fit_intercept": False, "shuffle": False, "tol": None, "max_iter": 3}
    oracle = SGDRegressor(learning_rate="constant", eta0=0.05, **fixed)
    oracle.fit(X, D, coef_init=W0.copy())
    assert_allclose(lms(X, D, W0, 0.05, 60)[0], oracle.coef_, atol=1e-12)


@pytest.mark.parametrize(
    ("function", "arguments", "words"),
    [
        (cost_gradient, (W0, W0, D), "d must"),
        (random_weights, (3, 0, 1), "size must"),
        (lms, (X, D[:5], W0, 0.1, 5), "d has shape"),
        (lms, (X, D, [0], 0.1, 5), "w0 has shape"),
        (lms, (X, D, W0, -0.1, 5), "eta must"),
        (lms, (X, D, W0, 0.1, 2.5), "steps must"),
        (lms, (X, D, W0, 0.1, 5, "weight"), "stop must"),
        (lms, (X, D, W0, 0.1, 5, "error", -1), "tol must"),
        (lms, (X, D, W0, 0.1, 5, "error", 0.1, 0), "patience must"),
        (learning_curve, (X, D, W0, 0.1), "X must have shape"),
        (cancel_noise, (D, D[:5], 2, 0.1), "reference has shape"),
        (cancel_noise, (D, D, 0, 0.1), "taps must"),
        (lms_memory, (0.1, -1), "steps must"),
        (time_constants, ([1, 0], 0.1), "positive"),
    ],
)
def test_bad_arguments(function, arguments, words):
    with pytest.raises(ValueError, match=words):
        function(*arguments)
