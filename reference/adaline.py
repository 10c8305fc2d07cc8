"""ADALINE, its least-squares weights, and two ways past a straight boundary.

The bias input is 1 and comes first, so a unit with n inputs has n + 1 weights.
"""

from itertools import product

import numpy as np

from reference.arguments import POSITIVE_COUNT, Array, Rule, checked

ONE_MORE_WEIGHT: Rule = (
    lambda X, w: len(w) == X.shape[1] + 1,
    "w must hold the bias weight and then one weight per column of X",
)
TWO_COLUMNS: Rule = (lambda X: X.shape[1] == 2, "X must have two columns")


@checked(n=POSITIVE_COUNT)
def bipolar_patterns(n: int) -> Array:
    """All 2ⁿ patterns of ±1 as rows, counting up from (-1, …, -1)."""
    return np.array(list(product((-1, 1), repeat=n)))


@checked(X="N n")
def with_bias(X: Array) -> Array:
    """X with a column of ones in front."""
    return np.column_stack([np.ones(len(X)), X])


@checked(ONE_MORE_WEIGHT, X="N n", w="k")
def analogue_output(X: Array, w: Array) -> Array:
    """y = w₀ + w₁x₁ + … + wₙxₙ for each row of X."""
    return np.asarray(with_bias(X) @ w)


@checked(ONE_MORE_WEIGHT, X="N n", w="k")
def adaline_output(X: Array, w: Array) -> Array:
    """The binary output of one ADALINE for each sample.

    X: shape (N, n), one sample per row, with no bias column.
    w: shape (n + 1,), the bias weight first.

    Returns an array of shape (N,): +1 where the analogue output is above zero, otherwise -1.
    The inputs may hold integers, and are left unchanged.
    """
    y = w[0] + X @ w[1:].astype(float)
    return np.where(y > 0, 1, -1)


@checked((lambda w: len(w) == 3 and w[2] != 0, "w must be (w₀, w₁, w₂) with w₂ ≠ 0"), w="k", x1="N")
def boundary_line(w: Array, x1: Array) -> Array:
    """x₂ = -(w₀ + w₁x₁)/w₂, where a unit with two inputs changes its answer."""
    return np.asarray(-analogue_output(x1[:, None], w[:2]) / w[2])


@checked(X="N n", d="N")
def wiener_equations(X: Array, d: Array) -> tuple[Array, Array]:
    """R = XᵀX/N and p = Xᵀd/N. The least-squares weights solve Rw = p."""
    X = np.asarray(X, dtype=float)
    return X.T @ X / len(X), X.T @ d / len(X)


@checked(X="N n", d="N")
def wiener_weights(X: Array, d: Array) -> Array:
    """Weights that minimise the mean of (d - w·x)² over the samples.

    X: shape (N, n), one sample per row. It already holds its bias column.
    d: shape (N,), the targets: any real numbers.

    Returns w, of shape (n,). Columns of X may depend on each other, and N may be less than n;
    then many weights are equally good, and any of them will do.
    The inputs may hold integers, and are left unchanged.
    """
    X = np.asarray(X, dtype=float)
    gram = X.T @ X  # N times R
    if np.linalg.cond(gram) < 1e6:  # Rw = p is the fast way, when R is far from singular
        return np.linalg.solve(gram, X.T @ d)
    return np.linalg.lstsq(X, d)[0]


@checked(TWO_COLUMNS, X="N n")
def quadratic_inputs(X: Array) -> Array:
    """The six inputs of a quadratic ADALINE for each sample.

    X: shape (N, 2), one sample (x₁, x₂) per row, with no bias column.

    Returns an array of shape (N, 6) whose rows are (1, x₁, x₁², x₁x₂, x₂², x₂), in that order.
    X may hold integers, and is left unchanged.
    """
    x1, x2 = X.astype(float).T
    return np.column_stack([np.ones(len(X)), x1, x1**2, x1 * x2, x2**2, x2])


@checked(TWO_COLUMNS, (lambda w: len(w) == 6, "w must hold six weights"), X="N n", w="k")
def quadratic_output(X: Array, w: Array) -> Array:
    """The binary output of a quadratic ADALINE, whose boundary is a conic."""
    return adaline_output(quadratic_inputs(X)[:, 1:], w)


@checked(
    (lambda X, W: W.shape[1] == X.shape[1] + 1, "W must have one more column than X"),
    X="N n",
    W="units k",
)
def madaline_output(X: Array, W: Array) -> Array:
    """The output of several ADALINEs joined by AND, for each sample.

    X: shape (N, n), one sample per row, with no bias column.
    W: shape (k, n + 1) with k ≥ 1, one unit's weights per row, the bias weight first.

    Returns an array of shape (N,): +1 where every unit's binary output is +1, otherwise -1.
    The inputs may hold integers, and are left unchanged.
    """
    votes = np.array([adaline_output(X, w) for w in W])
    return np.asarray(votes.min(axis=0))


@checked(X="N n", D="N k")
def fit_madaline(X: Array, D: Array) -> Array:
    """The least-squares weights of k units, each fitted to its own targets.

    X: shape (N, n), one sample per row, with no bias column.
    D: shape (N, k). Column j holds the targets, +1 or -1, of unit j.

    Returns W, of shape (k, n + 1): row j holds unit j's weights, the bias weight first. Where
    many weights are equally good, any of them will do.
    The inputs may hold integers, and are left unchanged.
    """
    inputs = np.column_stack([np.ones(len(X)), X])
    return np.array([wiener_weights(inputs, d) for d in D.T])
