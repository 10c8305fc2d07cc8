"""The least-squares weights. Any minimiser is right, so predictions are compared."""

import numpy as np

from assignments.support import adaline as public
from graders.adaline.cases import NO_LIBRARIES, regressions, rescaled_regressions, solved
from propgrade.author import Array, Exercise, Subject, expect_close, expect_unchanged, show
from reference import adaline as reference

OUTLIER = solved(np.array([[1.0, 0], [1, 1], [1, 2], [1, 10]]), np.array([-1.0, 1, 1, 1]))
ONLY_BIAS = solved(np.ones((2, 1)), np.array([1.0, 2.0]))
TWO_BIASES = solved(np.ones((2, 2)), np.array([1.0, 2.0]))
QUADRATIC_XOR = solved(reference.quadratic_inputs(public.corners()), np.array([-1.0, 1, 1, -1]))
FAINT_INPUTS = [
    solved(np.array([[1, -size], [1, 0], [1, size]]), np.array([-1.0, 1, 1]))
    for size in (1 / 64, 1 / 1024)
]

wiener = Exercise(
    reference.wiener_weights,
    returns="w: float[X.shape[1]]",
    forbid=NO_LIBRARIES,
    essence=lambda w, X, d: X @ w,
    picture="assignments.support.plots.adaline.picture_fit",
)

wiener.public(public.fits_and, points=0.5)
wiener.public(public.residuals_are_orthogonal, points=1.5, given=regressions())


@wiener.law(points=3, given=regressions(), examples=[OUTLIER, ONLY_BIAS])
def is_least_squares(wiener: Subject, X: Array, d: Array, best: Array) -> None:
    """No other weights have a smaller mean-square error."""
    y = X @ wiener(X, d)
    error, least = ((d - y) ** 2).sum() / len(d), ((d - best) ** 2).sum() / len(d)
    assert error <= least + 1e-4, f"Its mean-square error is {show(error)}, not {show(least)}."


wiener.public(
    public.survives_dependent_columns,
    points=2,
    given=regressions(singular=True),
    examples=[TWO_BIASES, QUADRATIC_XOR],
)


@wiener.law(
    points=0.5,
    given=rescaled_regressions(),
    examples=[{**case, "scale": 1.0} for case in (OUTLIER, ONLY_BIAS, *FAINT_INPUTS)],
)
def fits_at_any_scale(wiener: Subject, X: Array, d: Array, best: Array, scale: float) -> None:
    """The fit is exact, also for tiny or huge targets, and for small or large inputs."""
    expect_close(X @ wiener(X, d), best, "The predictions Xw", scale=3 * scale)


@wiener.law(
    points=0.5,
    examples=[
        OUTLIER,
        {**OUTLIER, "X": OUTLIER["X"].astype(int), "d": OUTLIER["d"].astype(int)},
        solved(OUTLIER["X"].astype(int), np.array([0.5, 0.25, 1, 2])),
    ],
)
def wiener_respects_inputs(wiener: Subject, X: Array, d: Array, best: Array) -> None:
    """Integer arrays work, and the inputs are left unchanged."""
    expect_close(X @ wiener(X, d), best, "The predictions Xw", tolerance=1e-3)
    expect_unchanged(wiener)


wiener.mistake_table("""
    inverts a singular R (minor): np.linalg.cond(gram) < 1e6 -> True
        You invert R, which fails when columns depend on each other.
        Best weights still exist then, and you should return some.
    gives up on a singular R (minor): np.linalg.lstsq(X, d)[0] -> np.zeros(X.shape[1])
        You return zero when R is singular.
        Many weights are best then, and you should return one of them.
    covariance for R (worth 0.4): np.asarray(X, dtype=float) -> X - X.mean(axis=0)
        You subtract the columns' means, which wipes out the bias. R should not be centred.
    targets cut to signs (worth 0.5): X.T @ d -> X.T @ np.where(d > 0, 1, -1)
        lstsq(X, d) -> lstsq(X, np.where(d > 0, 1, -1))
        You fit the signs of the targets. They should be fitted as they are.
""")


@wiener.mistake(
    "N on one side", "You divide R by N, but not p. Both are means: divide both by N, or neither."
)
def unbalanced(X: Array, d: Array) -> Array:
    return np.asarray(np.linalg.pinv(X.T @ X / len(X)) @ (X.T @ d))


@wiener.mistake(
    "p alone",
    "You return p itself, which is right only when R is the identity. "
    "The weights should solve Rw = p.",
    worth=0.2,
)
def correlation_alone(X: Array, d: Array) -> Array:
    return np.asarray(X.T @ d / len(X))


@wiener.variation("pseudo-inverse of R")
def by_pseudo_inverse(X: Array, d: Array) -> Array:
    return np.asarray(np.linalg.pinv(X.T @ X / len(X)) @ (X.T @ d / len(X)))


@wiener.variation("SciPy")
def by_scipy(X: Array, d: Array) -> Array:
    import scipy.linalg

    return np.asarray(scipy.linalg.lstsq(X, d)[0])


@wiener.variation("not the shortest minimiser")
def with_null_part(X: Array, d: Array) -> Array:
    inverse, ones = np.linalg.pinv(X), np.ones(X.shape[1])
    return np.asarray(inverse @ d + np.abs(d).max() * (ones - inverse @ (X @ ones)))


@wiener.variation("plain loops")
def by_elimination(X: Array, d: Array) -> list[float]:
    n = len(X[0])
    columns = [*X.T.tolist(), d.tolist()]
    rows = [[sum(a * b for a, b in zip(u, v)) for v in columns] for u in columns[:n]]
    negligible = 1e-10 * max(rows[i][i] for i in range(n))
    pivots: list[int] = []
    while len(pivots) < n:
        _, i = max((rows[j][j], j) for j in range(n) if j not in pivots)
        if rows[i][i] <= negligible:
            break
        pivots.append(i)
        pivot = [value / rows[i][i] for value in rows[i]]
        rows = [[a - row[i] * b for a, b in zip(row, pivot)] for row in rows]
        rows[i] = pivot
    return [rows[i][n] if i in pivots else 0.0 for i in range(n)]


for mutant in ("drop: if {} < 1000000.0:", "if {} <= 1000000.0:", "if {} < 1000001.0:"):
    wiener.equivalent(
        mutant.format("np.linalg.cond(gram)"), "Both branches are right here; one is only faster."
    )
wiener.equivalent(
    "drop: X = np.asarray(X, dtype=float)", "It only keeps narrow integer types from overflowing."
)
