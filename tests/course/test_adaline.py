"""ADALINE's worked examples, traps and independent oracles."""

import numpy as np
import pytest
from mlxtend.classifier import Adaline
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import LinearRegression
from sklearn.preprocessing import PolynomialFeatures

from assignments.support.adaline import island
from reference import adaline
from reference.lms import lms

PATTERNS = adaline.bipolar_patterns(2)
AND, XOR = np.array([-1, -1, -1, 1]), np.array([-1, 1, 1, -1])
QUADRATIC = adaline.quadratic_inputs(PATTERNS)


def test_patterns_count_up():
    assert PATTERNS.tolist() == [[-1, -1], [-1, 1], [1, -1], [1, 1]]
    assert len(np.unique(adaline.bipolar_patterns(4), axis=0)) == 16


@pytest.mark.parametrize(
    ("inputs", "d", "w"),
    [
        (adaline.with_bias(PATTERNS), AND, [-0.5, 0.5, 0.5]),
        (adaline.with_bias(PATTERNS), XOR, [0, 0, 0]),
        (QUADRATIC, XOR, [0, 0, 0, -1, 0, 0]),
    ],
)
def test_worked_weights(inputs, d, w):
    assert_allclose(adaline.wiener_weights(inputs, d), w, atol=1e-12)


def test_both_remedies_compute_xor():
    assert_array_equal(adaline.quadratic_output(PATTERNS, [0, 0, 0, -1, 0, 0]), XOR)
    assert_array_equal(adaline.madaline_output(PATTERNS, [[1, 1, 1], [1, -1, -1]]), XOR)
    W = adaline.fit_madaline(PATTERNS, [[-1, 1], [1, 1], [1, 1], [1, -1]])
    assert_allclose(2 * W, [[1, 1, 1], [1, -1, -1]])


def test_an_ellipse_encloses_the_lessons_island():
    X, d = island()
    w = adaline.wiener_weights(adaline.quadratic_inputs(X), d)
    assert w[3] ** 2 < 4 * w[2] * w[4]
    assert_array_equal(adaline.quadratic_output(X, w), d)


def test_the_boundary_has_zero_output_and_is_negative():
    w, x1 = np.array([1, -3, 2]), np.arange(4)
    points = np.column_stack([x1, adaline.boundary_line(w, x1)])
    assert_array_equal(adaline.analogue_output(points, w), 0)
    assert_array_equal(adaline.adaline_output(points, w), -1)


def test_madalines_region_is_convex():
    rng = np.random.default_rng(0)
    X, W = rng.normal(size=(300, 2)), rng.normal(size=(4, 3)) + np.array([2, 0, 0])
    inside = X[adaline.madaline_output(X, W) > 0]
    assert 10 < len(inside) < len(X)
    assert_array_equal(adaline.madaline_output((inside + inside[::-1]) / 2, W), 1)


def test_squares_of_bipolar_inputs_make_r_singular():
    R, p = adaline.wiener_equations(QUADRATIC, XOR)
    assert_allclose(np.linalg.eigvalsh(R)[::-1], [3, 1, 1, 1, 0, 0], atol=1e-12)
    with pytest.raises(np.linalg.LinAlgError):
        np.linalg.solve(R, p)


def test_lms_keeps_the_null_space_part_of_its_start():
    w, _ = lms(QUADRATIC, XOR, [0.3, 0, 0, 0, 0, 0], 0.1, 400)
    assert_allclose(w, [0.2, 0, -0.1, -1, -0.1, 0], atol=1e-12)


def test_least_squares_can_misclassify_separable_data():
    X = np.array([[0], [1], [2], [10]])
    w = adaline.wiener_weights(adaline.with_bias(X), [-1, 1, 1, 1])
    assert_allclose(w, [0.163347, 0.103586], atol=1e-6)
    assert_array_equal(adaline.adaline_output(X, w), 1)


def test_wiener_weights_stay_accurate_when_r_is_nearly_singular():
    X = adaline.with_bias(1e4 + np.arange(5)[:, None])
    assert_allclose(adaline.wiener_weights(X, X @ [3, 2]), [3, 2], rtol=1e-6)


def test_narrow_integers_do_not_overflow():
    X = np.array([[1, 100], [1, 120], [1, 90]], dtype=np.int8)
    assert_allclose(adaline.wiener_weights(X, X[:, 1]), [0, 1], atol=1e-9)
    assert adaline.quadratic_inputs(X)[1, 4] == 14400
    assert_array_equal(adaline.adaline_output(X, np.array([0, 0, 2], dtype=np.int8)), 1)


def test_wiener_weights_match_scikit_learn_and_mlxtend():
    rng = np.random.default_rng(0)
    X, labels = rng.normal(1, 2, (40, 4)), rng.integers(2, size=40)
    inputs, d = adaline.with_bias(X), 2 * labels - 1
    w = adaline.wiener_weights(inputs, d)
    assert_allclose(w, LinearRegression(fit_intercept=False).fit(inputs, d).coef_, atol=1e-12)
    oracle = Adaline(minibatches=None).fit(X, labels)
    assert_allclose(w, np.append(oracle.b_, oracle.w_), atol=1e-12)


def test_quadratic_inputs_match_scikit_learn():
    X = np.random.default_rng(0).normal(size=(10, 2))
    expected = PolynomialFeatures(2).fit_transform(X)[:, [0, 1, 3, 4, 5, 2]]
    assert_allclose(adaline.quadratic_inputs(X), expected)


@pytest.mark.parametrize(
    ("function", "arguments", "words"),
    [
        (adaline.bipolar_patterns, (0,), "n must"),
        (adaline.adaline_output, (PATTERNS, [1, 1]), "bias weight"),
        (adaline.boundary_line, ([1, 1, 0], [0]), "w₂ ≠ 0"),
        (adaline.wiener_weights, (PATTERNS, [1, 1]), "d has shape"),
        (adaline.wiener_weights, ([[np.nan]], [1]), "finite"),
        (adaline.quadratic_inputs, (np.ones((2, 3)),), "two columns"),
        (adaline.quadratic_output, (PATTERNS, [1, 1, 1]), "six weights"),
        (adaline.madaline_output, (PATTERNS, np.ones((2, 2))), "one more column"),
        (adaline.madaline_output, (PATTERNS, np.ones((0, 3))), "empty"),
        (adaline.fit_madaline, (PATTERNS, XOR), "D must have shape"),
    ],
)
def test_bad_arguments(function, arguments, words):
    with pytest.raises(ValueError, match=words):
        function(*arguments)
