"""The worked examples, traps and oracles of linear extraction."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.decomposition import PCA, TruncatedSVD
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from assignments.support.datasets import load_iris, load_wine
from assignments.support.extraction import (
    example_points,
    example_scatter,
    parallel_classes,
    wine_scatter,
)
from reference.criteria import scatter_matrices
from reference.extraction import (
    extracted_j2,
    fisher_direction,
    kl_compress,
    kl_errors,
    kl_expansion,
    kl_transform,
    projection_error,
    scatter_eigenvalues,
    scatter_extraction,
    with_ridge,
)

POINTS = example_points()
IRIS, SPECIES = load_iris()


def assert_parallel(A, B):
    cosines = (A * B).sum(axis=0) / np.linalg.norm(A, axis=0) / np.linalg.norm(B, axis=0)
    assert_allclose(np.abs(cosines), 1, rtol=1e-12)


def test_example_8_2():
    A, eigenvalues, _ = kl_transform(POINTS, 1)
    Y, _, error = kl_compress(POINTS, 1)
    projections = np.array([10, 9, 9, 11, 11]) / np.sqrt(2)
    assert_allclose(eigenvalues, [50.4, 0.4])
    assert_parallel(A, np.ones((2, 1)))
    assert_allclose(Y[:, 0] * np.sign(A[0]), [*-projections, *projections])
    assert error == pytest.approx(0.4)


def test_a_shift_changes_only_the_uncentred_transform():
    moved = POINTS + np.array([10, -10])
    assert kl_compress(moved, 1)[2] == pytest.approx(0.4)
    assert kl_compress(moved, 1, center=False)[2] == pytest.approx(50.4)
    assert_allclose(kl_transform(moved, 1, center=False)[1], [200.4, 50.4])


def test_centring_first_survives_a_huge_shift():
    far = POINTS + 1e8
    careless = far.T @ far / 10 - np.outer(far.mean(axis=0), far.mean(axis=0))
    assert_allclose(kl_transform(far, 1)[1], [50.4, 0.4])
    assert abs(np.linalg.eigvalsh(careless)[0] - 0.4) > 0.1


def test_the_expansion_is_exact_and_its_coefficients_uncorrelated():
    basis, coefficients = kl_expansion(IRIS)
    eigenvalues = kl_transform(IRIS, 1, center=False)[1]
    assert_allclose(coefficients @ basis.T, IRIS)
    assert_allclose(coefficients.T @ coefficients / 150, np.diag(eigenvalues), atol=1e-12)


@pytest.mark.parametrize("m", [1, 2, 3, 4])
def test_no_projection_beats_the_dropped_eigenvalues(m):
    least, rng = kl_errors(IRIS)[m], np.random.default_rng(m)
    A = kl_transform(IRIS, m)[0]
    assert kl_compress(IRIS, m)[2] == pytest.approx(least)
    assert projection_error(IRIS, A) == pytest.approx(least)
    for nudge in np.geomspace(1e-3, 10, 20):
        assert projection_error(IRIS, A + nudge * rng.normal(size=A.shape)) >= least - 1e-12


def test_centred_transform_matches_pca():
    A, eigenvalues, mean = kl_transform(IRIS, 4)
    pca = PCA(svd_solver="full").fit(IRIS)
    assert_allclose(eigenvalues, pca.explained_variance_ * 149 / 150)
    assert_allclose(mean, pca.mean_)
    assert_parallel(A, pca.components_.T)


def test_uncentred_transform_matches_truncated_svd():
    A, eigenvalues, _ = kl_transform(IRIS, 3, center=False)
    svd = TruncatedSVD(3, algorithm="arpack", random_state=0).fit(IRIS)
    assert_allclose(eigenvalues[:3], svd.singular_values_**2 / 150)
    assert_parallel(A, svd.components_.T)


def test_example_8_1():
    Sw, Sb = example_scatter()
    a = fisher_direction(Sw, np.array([1, 3, -1]), np.array([-1, -1, 1]))
    A = scatter_extraction(Sw, Sb, 1)
    assert_allclose(a, np.array([1, 5, -8]) / 4)
    assert_parallel(A, a[:, None])
    assert extracted_j2(Sw, Sb, A) == pytest.approx(2.375)
    assert_allclose(scatter_eigenvalues(Sw, Sb), [2.375, 0, 0], atol=1e-12)
    assert np.linalg.eigvalsh(np.linalg.solve(Sw, Sb))[-1] == pytest.approx(3.51478, abs=1e-5)


def test_scatter_extraction_matches_discriminant_analysis():
    Sw, Sb = scatter_matrices(IRIS, SPECIES)
    A = scatter_extraction(Sw, Sb, 2)
    assert_parallel(
        A, LinearDiscriminantAnalysis(solver="eigen").fit(IRIS, SPECIES).scalings_[:, :2]
    )
    assert_allclose(A.T @ Sw @ A, np.eye(2), atol=1e-12)
    assert abs(A[:, 0] @ A[:, 1]) > 0.1


def test_kl_can_keep_the_useless_axis():
    X, Sw, Sb = parallel_classes()
    assert_allclose(scatter_matrices(X, np.repeat([0, 1], 60)), (Sw, Sb), atol=1e-12)
    assert extracted_j2(Sw, Sb, kl_transform(X, 1)[0]) == pytest.approx(0)
    assert extracted_j2(Sw, Sb, scatter_extraction(Sw, Sb, 1)) == pytest.approx(1)


def test_the_lessons_wine_matrices_and_figures():
    (X, labels), (Sw, Sb) = load_wine(), wine_scatter()
    assert_allclose((Sw, Sb), scatter_matrices(X, labels), rtol=1e-8)
    assert extracted_j2(Sw, Sb, kl_transform(X, 2)[0]) == pytest.approx(2.39, abs=0.005)
    for A in (scatter_extraction(Sw, Sb, 2), np.eye(13)):
        assert extracted_j2(Sw, Sb, A) == pytest.approx(13.21, abs=0.005)


def test_a_ridge_keeps_the_perfectly_separating_direction():
    Sw, Sb = np.diag([1.0, 0]), np.eye(2)
    with pytest.raises(ValueError, match="singular"):
        scatter_extraction(Sw, Sb, 1)
    assert_parallel(scatter_extraction(with_ridge(Sw, 1e-6), Sb, 1), np.array([[0], [1]]))


@pytest.mark.parametrize(
    ("function", "arguments", "words"),
    [
        (kl_transform, (POINTS, 3), "exceed"),
        (kl_transform, (POINTS, 0), "1 or more"),
        (kl_compress, (POINTS[0], 1), "shape"),
        (kl_transform, (POINTS * np.nan, 1), "finite"),
        (scatter_extraction, (np.eye(2), np.eye(2), 3), "exceed"),
        (scatter_extraction, (np.eye(2), np.tri(2), 1), "symmetric"),
        (scatter_extraction, (np.diag([1, 1e-13]), np.eye(2), 1), "singular"),
        (extracted_j2, (np.eye(2), np.eye(2), np.ones((2, 2))), "independent"),
        (with_ridge, (np.eye(2), -1), "zero or more"),
    ],
)
def test_bad_arguments(function, arguments, words):
    with pytest.raises(ValueError, match=words):
        function(*arguments)
