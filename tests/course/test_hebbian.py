"""The worked examples, laws and traps of Oja's rule and APEX."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from assignments.support.hebbian import four_samples
from reference.hebbian import (
    apex,
    apex_mode_matrix,
    apex_step,
    axis_samples,
    decaying_steps,
    gaussian_trials,
    least_lateral_step,
    oja,
    oja_drift,
    oja_path,
    oja_step_limit,
    train_neuron,
)

SPECTRUM = np.array([1, 0.5, 0.25, 0.125])
SAMPLES, AXES = four_samples()
RNG = np.random.default_rng(0)
X, W0 = RNG.normal(size=(5, 4)), RNG.normal(size=(3, 4)) / 2
ROTATION = np.linalg.qr(RNG.normal(size=(4, 4)))[0]


def test_worked_examples():
    assert_allclose(oja([[1, 2]], [1, 0], 0.1, 1), [1, 0.2])
    w, a = apex_step([[1, 0]], [0.5, 1], [0.5], [1, 2], 0.1, 0.1)
    assert_allclose([*w, *a], [0.35, 0.7, -0.25])


def test_one_neuron_apex_is_oja():
    w = oja(X, W0[0], 0.05, 15)
    assert_allclose(apex(X, W0[:1], 0.05, 0.0, 3)[0], [w])
    assert_allclose(oja_path(X, W0[0], np.full(15, 0.05))[-1], w)


def test_symmetries():
    W, powers = apex(X, W0, 0.05, 0.0, 3)
    assert_allclose(apex(-X, W0, 0.05, 0.0, 3)[0], W)
    assert_allclose(apex(X, -W0, 0.05, 0.0, 3)[0], -W)
    assert_allclose(apex(X @ ROTATION, W0 @ ROTATION, 0.05, 0.0, 3)[0], W @ ROTATION)
    scaled, scaled_powers = apex(10 * X, W0, 0.0005, 0.0, 3)
    assert_allclose(scaled, W)
    assert_allclose(scaled_powers, 100 * powers)


def test_effective_weights_follow_a_deflated_rule():
    W, w, a, x = W0[:2], W0[2], np.array([0.3, -0.2]), X[0]
    v = w + W.T @ a
    y = v @ x
    w, a = apex_step(W, w, a, x, 0.1, 0.1)
    assert_allclose(w + W.T @ a - v, 0.1 * y * (x - W.T @ W @ x - y * v))


def test_the_drift_is_the_mean_update_and_is_stable_below_the_limit():
    updates = [oja([x], W0[0], 1.0, 1) - W0[0] for x in X]
    assert_allclose(oja_drift(X.T @ X / 5, W0[0]), np.mean(updates, axis=0))
    R, nudged = np.diag(2 * SPECTRUM), np.array([1 + 1e-6, 0, 0, 0])
    for share in (0.99, 1.01):
        w = nudged + share * oja_step_limit(2.0) * oja_drift(R, nudged)
        assert (abs(w[0] - 1) < 1e-6) == (share < 1)


def test_both_rules_converge_exactly_on_noiseless_data():
    rows = axis_samples(SPECTRUM, ROTATION)
    starts = np.full((3, 4), 0.5) @ ROTATION.T
    W, powers = apex(rows, starts, 0.05, 0.0, 750)
    assert_allclose(oja(rows, starts[0], 0.05, 3000), ROTATION[:, 0], atol=1e-9)
    assert_allclose(W, ROTATION.T[:3], atol=1e-9)
    assert_allclose(powers, SPECTRUM[:3])
    assert_allclose(axis_samples(SPECTRUM, AXES.T), SAMPLES)


def test_the_mode_matrix_is_the_mean_update():
    w, a = np.array([0.3, 0.8, 0.1, 0.2]) @ AXES, np.array([-0.1])
    power = np.mean((SAMPLES @ (w + a @ AXES[:1])) ** 2)
    updates = [apex_step(AXES[:1], w, a, x, 0.1, 0.2) for x in SAMPLES]
    mean = np.mean([[w @ AXES[0], a[0]] for w, a in updates], axis=0)
    assert_allclose(apex_mode_matrix(1.0, power, 0.1, 0.2) @ [0.3, -0.1], mean)
    assert_allclose(np.poly(apex_mode_matrix(1.0, 0.5, 0.1, 0.1)), np.poly([0.95, 0.95]))


@pytest.mark.parametrize("share", [0.9, 1.1])
def test_the_second_neuron_needs_gamma_above_a_third_of_beta(share):
    least = least_lateral_step(1.0, 0.5, 0.003)
    radius = np.abs(np.linalg.eigvals(apex_mode_matrix(1.0, 0.5, 0.003, share * least))).max()
    assert least == pytest.approx(0.001)
    assert (radius < 1) == (share > 1)


def test_a_constant_step_has_a_noise_floor():
    sines = gaussian_trials(SPECTRUM, np.full((1, 4000), 0.01), runs=100)[0]
    assert_allclose(np.median(sines[[1999, 3999]], axis=1), 0.069, rtol=0.2)


def test_decaying_steps_go_below_the_floor():
    sines = gaussian_trials(SPECTRUM, decaying_steps(10_000) / SPECTRUM[:3, None], runs=60)
    assert_allclose(np.nanmedian(sines[[0, 2], -1], axis=1), [0.016, 0.053], rtol=0.25)


@pytest.mark.parametrize("steps", [[0.5], [0.01, 1 / SPECTRUM[0]]], ids=["Oja", "APEX at M = 1"])
def test_large_steps_overflow(steps):
    sines = gaussian_trials(SPECTRUM, np.outer(steps, np.ones(1500)), runs=20)
    assert np.isnan(sines[-1, -1]).all()


@pytest.mark.parametrize(
    ("function", "arguments", "words"),
    [
        (oja, (X, [1, 0], 0.1, 1), "shape"),
        (oja, (X, W0[0], -0.1, 1), "positive"),
        (oja, (X, W0[0], 0.1, -1), "0 or more"),
        (apex_step, (W0, W0[0], [0.0], X[0], 0.1, 0.1), "shape"),
        (train_neuron, (X, W0, W0[0], np.zeros(3), 0.1, 0.1, 0.0, 0), "1 or more"),
        (apex, (X[:2], W0, 0.1, 0.0, 1), "rank"),
        (apex, (X, 0 * W0, 0.1, 0.0, 1), "orthogonal"),
        (gaussian_trials, (SPECTRUM, np.ones((5, 1)), 1), "more rows"),
        (axis_samples, (-SPECTRUM, AXES), "negative"),
    ],
)
def test_bad_arguments(function, arguments, words):
    with pytest.raises(ValueError, match=words):
        function(*arguments)
