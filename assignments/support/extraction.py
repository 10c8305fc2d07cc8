"""Public properties and data for the lesson on linear feature extraction."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from propgrade.kit import Subject, expect_close, show

Array = NDArray[Any]


def example_points() -> Array:
    """Ten points: five samples of one class, then their negatives."""
    first = np.array([[-5.0, -5], [-5, -4], [-4, -5], [-5, -6], [-6, -5]])
    return np.vstack([first, -first])


def example_scatter() -> tuple[Array, Array]:
    """(Sw, Sb) of two equally likely classes with means (1, 3, −1) and (−1, −1, 1)."""
    Sw = np.array([[3.0, 1, 0], [1, 3, 0], [0, 0, 1]])
    Sb = np.array([[1.0, 2, -1], [2, 4, -2], [-1, -2, 1]])
    return Sw, Sb


def parallel_classes(seed: int = 0) -> tuple[Array, Array, Array]:
    """(X, Sw, Sb): 60 samples of one long class, then 60 of another, with exactly that scatter."""
    noise = np.random.default_rng(seed).normal(size=(60, 2))
    white = np.linalg.qr(np.column_stack([np.ones(60), noise]))[0][:, 1:] * np.sqrt(60)
    cloud, shift = white * [3, 1], np.array([0, 1])
    return np.vstack([cloud + shift, -cloud - shift]), np.diag([9.0, 1]), np.diag([0.0, 1])


def wine_scatter() -> tuple[Array, Array]:
    """(Sw, Sb) of the wine data, with each cultivar's share of the samples as its prior."""
    return _symmetric(_WINE_WITHIN, 13), _symmetric(_WINE_BETWEEN, 13)


def _symmetric(upper_triangle: str, n: int) -> Array:
    S = np.zeros((n, n))
    S[np.triu_indices(n)] = [float(entry) for entry in upper_triangle.split()]
    return S + np.triu(S, 1).T


def transforms_the_example(kl_transform: Subject) -> None:
    """The ten points, moved by (10, −10), have eigenvalues 50.4 and 0.4 and axis ±(1, 1)/√2."""
    A, eigenvalues, mean = kl_transform(example_points() + np.array([10, -10]), 1)
    expect_close(mean, [10, -10], "The mean")
    expect_close(eigenvalues, [50.4, 0.4], "The eigenvalues")
    expect_close(A * np.sign(A[0]), np.full((2, 1), 0.5**0.5), "Up to its sign, A")


def diagonalises(
    kl_transform: Subject, X: Array, m: int, origin: Array, moments: Array, spectrum: Array
) -> None:
    """A's columns are orthonormal eigenvectors of the covariance, largest eigenvalue first."""
    expect_eigenvectors(kl_transform(X, m), origin, moments, spectrum)


def works_without_centring(
    kl_transform: Subject, X: Array, m: int, origin: Array, moments: Array, spectrum: Array
) -> None:
    """With center=False the mean is zero, and the axes are those of the uncentred matrix R."""
    expect_eigenvectors(kl_transform(X, m, center=False), origin, moments, spectrum)


def expect_eigenvectors(
    result: tuple[Array, Array, Array],
    origin: Array,
    moments: Array,
    spectrum: Array,
    tolerance: float = 1e-9,
) -> None:
    A, eigenvalues, mean = result
    m, size = A.shape[1], spectrum[0] or 1.0
    expect_close(mean, origin, "The mean", scale=np.abs(origin).max() + size**0.5)
    expect_close(eigenvalues, spectrum, "The eigenvalues", tolerance=tolerance, scale=size)
    expect_close(A.T @ A, np.eye(m), "For orthonormal columns, AᵀA")
    residuals = np.abs(moments @ A - A * spectrum[:m]).max(axis=0)
    i = residuals.argmax()
    assert residuals[i] <= tolerance * size, (
        f"Column {i} of A is not an eigenvector of {show(moments)} for {show(spectrum[i])}."
    )


def compresses_the_example(kl_compress: Subject) -> None:
    """The ten points, moved by (10, −10), have error 0.4 with m = 1, or 50.4 without centring."""
    X = example_points() + np.array([10, -10])
    expect_close(kl_compress(X, 1)[2], 0.4, "The error")
    expect_close(kl_compress(X, 1, center=False)[2], 50.4, "Without centring, the error")


def loses_the_dropped_eigenvalues(kl_compress: Subject, X: Array, m: int, spectrum: Array) -> None:
    """The error equals the sum of the dropped eigenvalues, and is zero when none is dropped."""
    _, _, error = kl_compress(X, m)
    what = f"The eigenvalues are {show(spectrum)}, so the error"
    expect_close(error, spectrum[m:].sum(), what, scale=spectrum[0])


def restores_the_nearest_points(
    kl_compress: Subject, X: Array, m: int, coefficients: Array, nearest: Array
) -> None:
    """Each sample is restored to its nearest point along the kept axes; Y holds its coordinates."""
    expect_compression(kl_compress(X, m), coefficients, nearest)


def expect_compression(
    result: tuple[Array, Array, float], coefficients: Array, nearest: Array
) -> None:
    Y, restored, _ = result
    size = np.abs(coefficients).max() + np.abs(nearest).max()
    expect_close(restored, nearest, "The restored samples", scale=size)
    signs = np.where((Y * coefficients).sum(axis=0) < 0, -1, 1)
    expect_close(Y, coefficients * signs, "Up to each column's sign, Y", scale=size)


def scores_the_example(extracted_j2: Subject) -> None:
    """In the two-class example, feature 0 alone has J2 = 1/3, and a = (1, 5, −8) has 2.375."""
    Sw, Sb = example_scatter()
    expect_close(extracted_j2(Sw, Sb, np.array([[1.0], [0], [0]])), 1 / 3, "J2")
    expect_close(extracted_j2(Sw, Sb, np.array([[1.0], [5], [-8]])), 2.375, "J2")


def adds_up_eigenvalues(
    extracted_j2: Subject, Sw: Array, Sb: Array, A: Array, chosen: Array, levels: Array
) -> None:
    """If A's columns are mixtures of m solutions of Sb·a = ℓ·Sw·a, J2 is the sum of their ℓ."""
    what = f"A mixes the solutions with ℓ = {show(chosen)}, so J2"
    expect_close(extracted_j2(Sw, Sb, A), chosen.sum(), what, scale=levels[0])


def extracts_the_example(scatter_extraction: Subject) -> None:
    """In the two-class example, the best single feature is a multiple of (1, 5, −8)."""
    a = scatter_extraction(*example_scatter(), 1)[:, 0]
    assert a[0] != 0, "The first entry should not be zero."
    expect_close(a / a[0], [1, 5, -8], "Divided by its first entry, the column", tolerance=1e-8)


def reaches_the_largest_j2(
    scatter_extraction: Subject, Sw: Array, Sb: Array, m: int, unmix: Array, levels: Array
) -> None:
    """The m features reach the largest possible J2, the sum of the m largest ℓ."""
    expect_best_features(scatter_extraction(Sw, Sb, m), unmix, levels)


def expect_best_features(A: Array, unmix: Array, levels: Array) -> Array:
    """`unmix` gives a column's coordinates along the solutions whose ℓ are `levels`.

    Returns an orthonormal basis of the span of A, in those coordinates.
    """
    lengths = np.abs(A).max(axis=0)
    assert lengths.all(), "A has a column of zeros."
    span, sizes, _ = np.linalg.svd(unmix @ (A / lengths), full_matrices=False)
    assert sizes[-1] > 1e-7 * sizes[0], "The columns of A are not independent."
    reached, best = levels @ (span**2).sum(axis=1), levels[: A.shape[1]].sum()
    expect_close(reached, best, "J2 of these features", scale=levels[0] or 1.0)
    return span


_WINE_WITHIN = """
0.257635855 0.00803525851 -0.0130848883 -0.0955787536 0.017630738 0.026641439 0.0222502761
-0.000959103497 0.0164886387 0.24230419 0.000768923374 -0.00490134191 12.0308711 0.872588143
0.0210302888 0.407765636 -0.874349301 -0.0142408297 -0.0092506628 0.0100036754 0.0169131241
-0.254339966 -0.0414223729 0.0457451333 -32.5013262 0.0649585266 0.476000554 0.677893961
0.0158974841 0.0294659202 0.00690227489 0.0026355269 0.00962912233 0.00228310228 0.0107275463
-0.492538724 7.87186493 3.18326482 0.106784659 0.242265906 0.0461242285 0.0911623462 -0.100079452
-0.00966517869 0.221829008 -32.2795044 177.612979 0.567411819 0.65560511 -0.282220881 1.27848005
1.74253928 0.124032085 -0.276392076 468.222194 0.188046816 0.158588379 -0.00760537664 0.0902957405
0.195628774 -0.00144053541 0.0588542848 8.25391682 0.270077612 -0.0150098018 0.125639495 0.281846645
-0.00413545635 0.0667181991 3.36796184 0.0117109432 -0.00849521483 -0.00148523123 0.00133568405
-0.00990205927 -0.484855792 0.242023962 0.225344033 -0.00619957694 0.0417264199 11.288798 2.24641314
-0.0403052887 -0.0651876308 66.9460353 0.0240749338 -0.0032906913 4.41532571 0.158068976 -10.7582159
29206.9906
"""
_WINE_BETWEEN = """
0.397723876 0.077095088 0.0599353554 -0.740788908 3.10460762 0.11942057 0.168704108 -0.0147066489
0.0466720418 0.780201487 -0.0140075719 0.0463649071 151.611779 0.368415938 0.0289642952 0.662519272
0.00846178647 -0.218780389 -0.446803128 0.0305008474 -0.157267145 0.895555463 -0.101098065
-0.336549653 -34.6680524 0.00988327368 -0.0720743455 0.43873399 0.0061236938 0.00189164831
-0.000579525232 -0.00112846339 0.15410018 -0.00693895255 -0.00996999039 19.70374 3.21816569
-7.13569507 -0.774163305 -1.40776398 0.103452561 -0.466219599 0.244288896 -0.198278054 -0.874376666
-428.472721 25.2303486 1.33829137 2.12179042 -0.170783158 0.64349382 4.84078739 0.0558031631
0.941939987 1290.99741 0.201442217 0.378845692 -0.0272428654 0.12784517 -0.275176869 0.0631308782
0.250419683 89.3656176 0.722035899 -0.0514815408 0.245411723 -0.678772751 0.127520335 0.488407751
151.20623 0.00369067593 -0.0174182494 0.0413803448 -0.00876488806 -0.0343173575 -11.650171
0.0837302866 -0.258659726 0.0446469258 0.168021503 47.9309609 3.09784271 -0.234647109 -0.636659706
162.524998 0.0278765159 0.0945413945 12.4893908 0.343185487 80.2928902 69402.6104
"""
