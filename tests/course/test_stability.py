"""The stability reference against worked examples, its traps and independent computations."""

import numpy as np
import padasip
import pytest
from numpy.testing import assert_allclose
from scipy.linalg import eigh
from scipy.optimize import brentq

from assignments.support.stability import gaussian_like_inputs, sign_inputs, simulated_curve
from reference import stability as s

I2, ONES = np.eye(2), np.ones(2)
CLOUDS = [np.random.default_rng(n).normal(size=(7, n)) + 0.5 for n in (1, 2, 3, 4)]


def test_steps_match_padasip():
    X, d, w = CLOUDS[2], np.arange(7.0), np.array([0.3, -1.0, 2.0])
    oracle = padasip.filters.FilterLMS(3, mu=0.1, w=w.copy())
    oracle.run(d, X)
    for x, target in zip(X, d):
        w = s.lms_step(w, x, target, 0.1)
    assert_allclose(w, oracle.w, atol=1e-12)


@pytest.mark.parametrize(
    ("spectrum", "bounds", "limit"),
    [
        ([1], (2, 2), 2 / 3),
        ([1, 1], (2, 1), 1 / 2),
        ([3, 1], (2 / 3, 1 / 2), 0.211325),
        ([1] * 10, (2, 0.2), 1 / 6),
    ],
)
def test_table_of_gaussian_limits(spectrum, bounds, limit):
    assert s.step_bounds(np.diag(spectrum)) == pytest.approx(bounds)
    assert s.gaussian_step_limit(spectrum) == pytest.approx(limit, abs=1e-6)


@pytest.mark.parametrize("spectrum", [[2.0], [1e-3, 5.0], [1.0, 7.0, 0.3]])
def test_gaussian_limit_is_the_root_and_the_general_limit(spectrum):
    values, limit = np.array(spectrum), s.gaussian_step_limit(spectrum)

    def excess(eta):
        return np.sum(eta * values / (2 * (1 - eta * values))) - 1

    assert limit == pytest.approx(brentq(excess, 0, 0.99 / values.max()), rel=1e-9)
    assert limit == pytest.approx(s.mean_square_step_limit(s.gaussian_grid(values)))
    assert s.gaussian_safe_step(values) <= limit * (1 + 1e-12)


@pytest.mark.parametrize("X", CLOUDS)
def test_general_limit(X):
    R, identity = X.T @ X / len(X), np.eye(X.shape[1])
    fourth = np.mean([np.outer(np.kron(x, x), np.kron(x, x)) for x in X], axis=0)
    mu = eigh(fourth, np.kron(R, identity) + np.kron(identity, R), eigvals_only=True)[-1]
    limit = s.mean_square_step_limit(X)
    assert limit == pytest.approx(1 / mu)
    assert s.safe_step(X) < limit < s.step_bounds(R)[1]
    assert s.mean_square_growth(X, 0.99 * limit) < 1 < s.mean_square_growth(X, 1.01 * limit)


def test_constant_norm_reaches_the_trace_bound_even_if_r_is_singular():
    assert s.mean_square_step_limit(sign_inputs(3)[:5]) == pytest.approx(2 / 3)
    a, b = sign_inputs(2).T
    quadratic = np.column_stack([a * a, a, a * a, a * b, b * b, b])
    assert s.mean_square_step_limit(quadratic) == pytest.approx(1 / 3)


def test_a_bias_breaks_the_zero_mean_formula():
    normal = gaussian_like_inputs(1)
    assert_allclose(s.input_correlation(normal), I2, atol=1e-12)
    biased = np.column_stack([np.ones(6), normal])
    assert s.mean_square_step_limit(biased) == pytest.approx(0.585786, abs=1e-6)


def test_gaussian_mean_square_grows_inside_both_bounds():
    expected = [1, 1.96, 3.8416, 7.529536]
    assert_allclose(s.gaussian_learning_curve(ONES, [1, 0], 0.8, 0, 3), expected)
    means = s.mean_square_deviation(s.gaussian_grid(ONES), ONES, [2, 1], 0.8, 2)
    assert_allclose(means, expected[:3])
    assert_allclose(s.mean_deviation(I2, [1, 0], 0.8, 3), [0.008, 0])


@pytest.mark.parametrize(("eta", "mean"), [(0.8, 0.68), (1, 1), (1.2, 1.48)])
def test_one_step_on_signs(eta, mean):
    assert_allclose(s.mean_square_deviation([[1, 1], [1, -1]], [0, 0], [1, 0], eta, 1), [1, mean])


def test_mean_recursion_is_the_average_over_sequences():
    X, v0 = CLOUDS[1], np.array([1.0, -2.0])
    ends = [s.lms_step(s.lms_step(v0, a, 0, 0.3), b, 0, 0.3) for a in X for b in X]
    assert_allclose(np.mean(ends, axis=0), s.mean_deviation(X.T @ X / 7, v0, 0.3, 2))


def test_mean_converges_exactly_below_the_first_bound():
    R = np.array([[2, 1], [1, 2]])
    below, above = (s.mean_deviation(R, [1, 0], share * 2 / 3, 1000) for share in (0.99, 1.01))
    assert np.abs(below).max() < 1e-6
    assert np.abs(above).max() > 1e6


def test_misadjustment_is_where_the_curve_ends():
    assert s.misadjustment([3, 1], 0.05) == pytest.approx(0.129371, abs=1e-6)
    assert s.gaussian_learning_curve([3, 1], ONES, 0.05, 2, 400)[-1] == pytest.approx(2 * 1.129371)
    assert s.misadjustment([3, 1], 0.22) == s.misadjustment([3, 1], 1) == np.inf


def test_settling_time_is_the_curves_last_rate():
    *_, before, after = s.gaussian_learning_curve([3, 1], ONES, 0.05, 0, 200)
    assert s.settling_time([3, 1], 0.05) == pytest.approx(1 / np.log(before / after))
    assert s.settling_time([3, 1], 0.22) == np.inf


def test_a_stable_curve_can_rise_first():
    curve = s.gaussian_learning_curve([1, 0.01], [0, 1], 0.5, 0, 2000)
    assert (curve[0], curve.max()) == pytest.approx((0.01, 0.0179), abs=1e-4)
    assert curve[-1] < 1e-6


def test_simulations_follow_the_exact_curve_at_small_steps():
    runs = s.simulate_gaussian([3, 1], [1, 2], 0.05, 0.5, 60, runs=3000)
    exact = s.gaussian_learning_curve([3, 1], [1, 4], 0.05, 0.5, 60)
    assert_allclose(runs.mean(axis=0), exact, rtol=0.05)
    lesson = simulated_curve(s.lms_step, 2, 0.05, 0.5, 30, runs=100)
    assert_allclose(lesson, s.gaussian_learning_curve(ONES, ONES, 0.05, 0.5, 30), rtol=0.15)


def test_simulation_hides_instability():
    runs = s.simulate_gaussian(ONES, [1, 0], 0.8, 0, 1000, runs=1000)
    assert np.mean(runs[:, -1] < 1e-6) > 0.98


def test_divergence_is_visible_with_ten_inputs():
    runs = s.simulate_gaussian(np.ones(10), np.ones(10), 0.19, 0, 5000, runs=30)
    assert np.median(runs[:, -1]) > 1e11


@pytest.mark.parametrize(
    ("function", "arguments", "words"),
    [
        (s.lms_step, ([1, 2], [1], 0, 0.1), "x has shape"),
        (s.lms_step, ([1, 2], [1, 2], [0, 1], 0.1), "d must be one finite number"),
        (s.lms_step, ([1], [1], 0, -0.1), "eta must be positive"),
        (s.input_correlation, ([1, 2],), "X must have shape"),
        (s.step_bounds, ([[1, 2], [0, 1]],), "symmetric"),
        (s.step_bounds, ([[1, 2], [2, 1]],), "semidefinite"),
        (s.step_bounds, ([[0]],), "not zero"),
        (s.mean_square_step_limit, ([[0, 0]],), "all zeros"),
        (s.gaussian_step_limit, ([1, -1],), "positive"),
        (s.gaussian_learning_curve, ([1], [-1], 0.1, 0, 1), "k0"),
        (s.gaussian_learning_curve, ([1], [1], 0.1, -1, 1), "noise"),
    ],
)
def test_bad_arguments(function, arguments, words):
    with pytest.raises(ValueError, match=words):
        function(*arguments)
