"""The sgd reference against its worked example, its traps and independent implementations."""

import numpy as np
import padasip
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import approx_fprime
from scipy.signal import lfilter
from sklearn.linear_model import LinearRegression, SGDRegressor

from assignments.support.sgd import two_irises
from reference import sgd as s

X, y = two_irises()
INPUTS, START = np.column_stack([-np.ones(100), X]), np.array([0.0, -1.0, 0.5])
ORDER = s.sample_order(100, 400, 0)
TINY = [[1], [2]], [1, 3], [0, 0]


def test_worked_example():
    w, Q = s.adaline_sgd(*TINY, 0.1, 0.5, [0, 1, 0])
    assert_allclose(w, [-0.369, 0.639])
    assert_allclose(Q, [10, 5.5, 6.395, 3.19755])


def test_gradient_matches_finite_differences():
    slope = approx_fprime(START, lambda w: s.loss_and_gradient(X, y, w)[0])
    assert_allclose(s.loss_and_gradient(X, y, START)[1], slope, atol=1e-4)


def test_batch_descent_reaches_least_squares_below_its_limit():
    best = LinearRegression(fit_intercept=False).fit(INPUTS, y).coef_
    w, Q = s.batch_descent(X, y, START, 0.0054, 1000)
    assert_allclose(w, best, atol=1e-9)
    assert Q[-1] == pytest.approx(28.0, abs=0.05)
    assert np.sum(np.sign(INPUTS @ w) == y) == 94
    assert s.batch_descent(X, y, START, 0.0056, 1000)[1][-1] > 1e6


def test_weights_and_losses_match_padasip_and_a_linear_filter():
    flip = np.array([-1, 1, 1])
    oracle = padasip.filters.FilterLMS(3, mu=0.02, w=START * flip)
    _, errors, history = oracle.run(y[ORDER], INPUTS[ORDER] * flip)
    w, Q = s.adaline_sgd(X, y, START, 0.02, 0.05, ORDER)
    assert_allclose(w * flip, oracle.w, atol=1e-12)
    assert_allclose(s.weight_history(X, y, START, 0.02, ORDER)[:-1] * flip, history, atol=1e-12)
    assert_allclose(Q[1:], lfilter([0.05], [1, -0.95], errors**2, zi=[0.95 * Q[0]])[0])
    assert_allclose(s.adaline_sgd(X, y, START, 0.02, 1, ORDER)[1][1:], errors**2)


def test_weights_match_scikit_learn():
    fixed = {"penalty": None, "fit_intercept": False, "shuffle": False, "tol": None, "max_iter": 3}
    oracle = SGDRegressor(learning_rate="constant", eta0=0.02, **fixed)
    oracle.fit(INPUTS, y, coef_init=START.copy())
    w, _ = s.adaline_sgd(X, y, START, 0.02, 0.3, np.arange(300) % 100)
    assert_allclose(w, oracle.coef_, atol=1e-12)


def test_smoothed_loss_falls_without_learning():
    w, Q = s.adaline_sgd(X, y, START, 0, 0.05, ORDER)
    assert_array_equal(w, START)
    assert Q[0] == pytest.approx(100 * s.mean_losses(X, y, [w])[0])
    assert Q[200:].mean() == pytest.approx(Q[0] / 100, rel=0.2)


@pytest.mark.parametrize("patience", [1, 3, 50])
@pytest.mark.parametrize("stop", ["loss", "weights"])
def test_training_halts_at_the_stopping_step(stop, patience):
    _, losses = s.adaline_sgd(X, y, START, 0.02, 0.05, ORDER)
    weights = s.weight_history(X, y, START, 0.02, ORDER)
    t = s.stopping_step(losses if stop == "loss" else weights, 0.01, patience)
    w, Q = s.train_adaline(X, y, START, 0.02, 0.05, ORDER, stop, 0.01, patience)
    assert (t == 400) == (patience == 50)
    assert_array_equal(w, weights[t])
    assert_array_equal(Q, losses[: t + 1])


def test_training_without_an_order_is_reproducible_and_capped():
    first, again, other = (
        s.train_adaline(X, y, START, 0.02, 0.05, tol=0, max_steps=30, seed=seed)[1]
        for seed in (1, 1, 2)
    )
    assert len(first) == 31
    assert_array_equal(first, again)
    assert (first != other).any()


def test_an_empty_order_takes_no_step():
    w, Q = s.adaline_sgd(*TINY, 0.1, 0.5, [])
    assert (w.tolist(), Q.tolist()) == ([0, 0], [10])


@pytest.mark.parametrize(
    ("function", "arguments", "words"),
    [
        (s.loss_and_gradient, ([[1]], [1], [0]), "one entry more"),
        (s.loss_and_gradient, ([[1], [2]], [1], [0, 0]), "y has shape"),
        (s.batch_descent, (*TINY, 0.1, -1), "steps must be"),
        (s.adaline_sgd, (*TINY, 0.1, 0, [0]), "smoothing must be"),
        (s.adaline_sgd, (*TINY, 0.1, 1.5, [0]), "smoothing must be"),
        (s.adaline_sgd, (*TINY, 0.1, 0.5, [-1]), "row numbers"),
        (s.adaline_sgd, (*TINY, 0.1, 0.5, [2]), "row numbers"),
        (s.adaline_sgd, (*TINY, 0.1, 0.5, [0.5]), "row numbers"),
        (s.train_adaline, (*TINY, 0.1, 0.5, None, "error"), "stop must be"),
        (s.sample_order, (0, 1, 0), "N must be"),
        (s.stopping_step, ([], 0.1), "history must be"),
        (s.stopping_step, ([1, 2], 0.1, 0), "patience must be"),
    ],
)
def test_bad_arguments(function, arguments, words):
    with pytest.raises(ValueError, match=words):
        function(*arguments)
