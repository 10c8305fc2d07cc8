"""Linear feature extraction, y = Aᵀx: the Karhunen–Loève transform and scatter extraction."""

import numpy as np
import scipy.linalg

from reference.arguments import NON_NEGATIVE, POSITIVE_COUNT, Array, Rule, checked


def _is_symmetric(S: Array) -> bool:
    return bool(np.abs(S - S.T).max() <= 1e-9 * np.abs(S).max())


def _is_definite(S: Array) -> bool:
    eigenvalues = np.linalg.eigvalsh(S)
    return bool(eigenvalues[0] > 1e-12 * eigenvalues[-1])


_FEW_ENOUGH: Rule = (lambda X, m: m <= X.shape[1], "m must not exceed the number of features")
_SYMMETRIC: Rule = (
    lambda Sw, Sb: _is_symmetric(Sw) and _is_symmetric(Sb),
    "Sw and Sb must be symmetric",
)
_REGULAR: Rule = (
    lambda Sw: _is_definite(Sw),
    "Sw is singular or not positive definite: use fewer features, or with_ridge(Sw, ridge)",
)


@checked(_FEW_ENOUGH, X="N n", m=POSITIVE_COUNT)
def kl_transform(X: Array, m: int, center: bool = True) -> tuple[Array, Array, Array]:
    """The m leading Karhunen–Loève axes of the samples in the rows of X.

    X has shape (N, n), and 1 <= m <= n. n may be 1, or more than N. X may hold integers, and the
    samples may lie far from the origin. The matrix that is diagonalised holds the second moments
    about `mean`, with divisor N. X is left unchanged.

    Returns (A, eigenvalues, mean):
        A: shape (n, m). Orthonormal columns; column i is an eigenvector for eigenvalues[i].
            Either sign will do, and so will any orthonormal choice where eigenvalues are equal.
        eigenvalues: shape (n,). All n of them, largest first.
        mean: shape (n,). The mean sample if `center` is true, and otherwise zeros.
    """
    mean = X.mean(axis=0) if center else np.zeros(X.shape[1])
    centred = X - mean
    eigenvalues, vectors = np.linalg.eigh(centred.T @ centred / len(X))
    eigenvalues, vectors = eigenvalues[::-1], vectors[:, ::-1]
    return vectors[:, :m], eigenvalues, mean


@checked(_FEW_ENOUGH, X="N n", m=POSITIVE_COUNT)
def kl_compress(X: Array, m: int, center: bool = True) -> tuple[Array, Array, float]:
    """Compresses each row of X to its m leading K-L coefficients, and restores it from them.

    The arguments are those of `kl_transform`, which you may call. X is left unchanged.

    Returns (Y, restored, error):
        Y: shape (N, m). Row k holds the coefficients of sample k, the leading axis first. Each
            axis may have either sign.
        restored: shape (N, n). The samples as rebuilt from Y, in the coordinates of X.
        error: the squared distance from a sample to its restored copy, averaged over the samples.
    """
    A, _, mean = kl_transform(X, m, center)
    Y = (X - mean) @ A
    restored = mean + Y @ A.T
    return Y, restored, float(np.sum((X - restored) ** 2) / len(X))


@checked(X="N n")
def kl_expansion(X: Array) -> tuple[Array, Array]:
    """(Φ, α): the eigenvectors of the uncentred R, and coefficients with X = αΦᵀ exactly."""
    basis, _, _ = kl_transform(X, X.shape[1], center=False)
    return basis, X @ basis


@checked(X="N n")
def kl_errors(X: Array, center: bool = True) -> Array:
    """The least mean-square error for m = 0, 1, …, n: the sums of the dropped eigenvalues."""
    _, eigenvalues, _ = kl_transform(X, 1, center)
    return np.append(np.cumsum(eigenvalues[::-1])[::-1], 0.0).clip(min=0.0)


@checked(X="N n", A="n m")
def projection_error(X: Array, A: Array) -> float:
    """The mean-square error of projecting on the span of A's columns, laid through the mean."""
    centred = X - X.mean(axis=0)
    basis = scipy.linalg.orth(A)
    return float(np.sum((centred - centred @ basis @ basis.T) ** 2) / len(X))


@checked(
    _SYMMETRIC,
    (lambda Sw, A: _is_definite(A.T @ Sw @ A), "AᵀSwA is singular: A needs independent columns"),
    Sw="n n",
    Sb="n n",
    A="n m",
)
def extracted_j2(Sw: Array, Sb: Array, A: Array) -> float:
    """The criterion J2 of the m features y = Aᵀx, given the scatter matrices of x.

    Sw and Sb are symmetric, of shape (n, n), and Sw is positive definite. A has shape (n, m). Its
    columns are independent, but need be neither orthogonal nor of unit length. The arrays may
    hold integers, and are left unchanged.

    Returns a number.
    """
    within, between = A.T @ Sw @ A, A.T @ Sb @ A
    return float(np.trace(np.linalg.solve(within, between)))


@checked(
    _SYMMETRIC,
    _REGULAR,
    (lambda Sw, m: m <= len(Sw), _FEW_ENOUGH[1]),
    Sw="n n",
    Sb="n n",
    m=POSITIVE_COUNT,
)
def scatter_extraction(Sw: Array, Sb: Array, m: int) -> Array:
    """The m linear features y = Aᵀx with the largest J2.

    Sw and Sb are symmetric, of shape (n, n). Sw is positive definite, Sb is positive
    semidefinite, and 1 <= m <= n; m may exceed the rank of Sb. The arrays may hold integers, and
    are left unchanged.

    Returns A, real and of shape (n, m), with independent columns. Any such matrix that reaches
    the largest J2 will do: the order, signs and lengths of its columns are free.
    """
    _, vectors = scipy.linalg.eigh(Sb, Sw)
    return np.array(vectors[:, ::-1][:, :m])


@checked(_SYMMETRIC, _REGULAR, Sw="n n", Sb="n n")
def scatter_eigenvalues(Sw: Array, Sb: Array) -> Array:
    """The ℓ of Sb·a = ℓ·Sw·a, largest first. The best m features reach the sum of the first m."""
    return np.array(scipy.linalg.eigh(Sb, Sw, eigvals_only=True)[::-1])


@checked(_REGULAR, Sw="n n", mean1="n", mean2="n")
def fisher_direction(Sw: Array, mean1: Array, mean2: Array) -> Array:
    """Sw⁻¹(m₁ − m₂): for two classes, the one feature that keeps all of J2."""
    return np.linalg.solve(Sw, mean1 - mean2)


@checked(Sw="n n", ridge=NON_NEGATIVE)
def with_ridge(Sw: Array, ridge: float) -> Array:
    """Sw + ridge·I. Unlike a pseudo-inverse, it keeps directions that separate perfectly."""
    return Sw + ridge * np.eye(len(Sw))
