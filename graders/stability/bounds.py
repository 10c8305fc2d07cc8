"""The correlation matrix, and the textbook's two bounds."""

from typing import Any

import numpy as np

from assignments.support import stability as public
from graders.stability import cases
from propgrade.author import Array, Exercise, Subject, example, expect_close, laws
from propgrade.author.strategies import floats
from reference import stability as reference

correlation = Exercise(
    reference.input_correlation, returns="R: float[X.shape[1] + 1, X.shape[1] + 1]"
)

correlation.public(public.correlation_example, points=0.5)
correlation.public(public.gives_the_output_power, points=2, given=cases.tables())


@correlation.law(
    points=0.5, given=cases.tables(scaled=True), examples=[{"X": floats([1e-6, 2, 1e6])}]
)
def every_entry(correlation: Subject, X: Array) -> None:
    """Every entry of R is right, also for one sample and for features on very different scales."""
    inputs = np.column_stack([np.ones(len(X)), X])
    expected = inputs.T @ inputs / len(X)
    sizes = np.sqrt(expected.diagonal())
    R = correlation(X)
    wrong = np.abs(R - expected) > 1e-9 * np.outer(sizes, sizes)
    if wrong.any():
        i, j = np.argwhere(wrong)[0]
        expect_close(R[i, j], expected[i, j], f"R[{i}, {j}]", scale=0)


laws.takes_integers(correlation, 0.5, examples=[example(X=[[1], [2]])])
correlation.public(
    public.leaves_inputs_unchanged, points=0.5, examples=[{"arguments": (floats([3, 2], [1, 5]),)}]
)

correlation.mistake_table("""
    centred (worth 0.4): len(X)), X]) -> len(X)), X - X.mean(axis=0)])
        You subtract the inputs' mean. R should hold mean products of the inputs as they are.
    covariance (worth 0.3): inputs.T @ inputs / len(X) -> np.cov(inputs.T, bias=True)
        You compute a covariance matrix, which subtracts the means and so loses the bias.
        R subtracts nothing.
    N − 1: / len(X) -> / (len(X) - 1)
        You divide by N − 1. R is a plain mean over the N samples.
    sum: / len(X) ->
        You add up over the samples. R should be their mean.
    omitted bias (worth 0.5): np.column_stack([np.ones(len(X)), X]) -> X
        You leave out the constant 1.
        It is an input like any other, with its own row and column in R.
    bias last: [np.ones(len(X)), X] -> [X, np.ones(len(X))]
        You put the constant 1 last. This unit takes it as the first input.
""")


@correlation.variation("plain loops")
def correlation_with_loops(X: Array) -> list[list[float]]:
    rows = [[1, *row] for row in X.tolist()]
    columns = range(len(rows[0]))
    return [[sum(x[i] * x[j] for x in rows) / len(rows) for j in columns] for i in columns]


@correlation.variation("covariance plus the mean's square")
def correlation_from_covariance(X: Array) -> Any:
    inputs = np.insert(X, 0, 1, axis=1)
    mean = inputs.mean(axis=0)
    return np.cov(inputs, rowvar=False, bias=True) + np.outer(mean, mean)


bounds = Exercise(reference.step_bounds, returns="mean_bound: float, trace_bound: float")

bounds.public(public.bounds_example, points=0.5)
bounds.public(public.bounds_meet_at_rank_one, points=0.5, given=cases.directions())
laws.agrees(bounds, 2, cases.correlations(), part=0, tolerance=1e-5, relative=True).named(
    "limit_of_the_mean",
    "The first bound is where the mean stops converging: I − ηR gets the eigenvalue −1.",
)
laws.agrees(bounds, 1.5, cases.correlations(), part=1, tolerance=1e-5, relative=True).named(
    "total_power", "The second bound is 2 over the inputs' total power, the sum of R's eigenvalues."
)


@bounds.law(
    points=0.5,
    given=cases.correlations(awkward=True),
    examples=[
        {"R": size * floats([2, -1, 0], [-1, 2, 0], [0, 0, 0]), "eigenvalues": size * floats(3, 1)}
        for size in (1e-12, 1e12)
    ],
)
def awkward_matrices(bounds: Subject, R: Array, eigenvalues: Array) -> None:
    """Both bounds are exact, also if R is singular, tiny or huge."""
    expected = 2 / eigenvalues.max(), 2 / eigenvalues.sum()
    expect_close(bounds(R), expected, "The bounds", scale=expected[1])


laws.takes_integers(
    bounds, 0.5, examples=[example(R=[[1, 1], [1, 2]])], name="takes_integer_matrices"
)
bounds.public(
    public.leaves_inputs_unchanged, points=0.5, examples=[{"arguments": (floats([3, 1], [1, 2]),)}]
)

bounds.mistake_table("""
    smallest eigenvalue (worth 0.4): np.linalg.eigvalsh(R).max() -> np.linalg.eigvalsh(R).min()
        You use the smallest eigenvalue. The mode that overshoots first is the one with the largest.
    largest diagonal entry (worth 0.4): np.linalg.eigvalsh(R).max() -> np.diag(R).max()
        You use the largest diagonal entry of R.
        You need its largest eigenvalue, which is the same only when the inputs are uncorrelated.
    unsorted eigenvalues: np.linalg.eigvalsh(R).max() -> np.linalg.eigvals(R)[0].real
        You take the first eigenvalue as the largest.
        A general eigensolver returns them in no particular order, so look for the largest.
    Frobenius norm (worth 0.5): np.linalg.eigvalsh(R).max() -> np.linalg.norm(R)
        You use the default norm of R, which combines all of its eigenvalues.
        You need the largest alone.
    sum of all entries (worth 0.5): np.trace(R) -> np.sum(R)
        You add up all the entries of R. The trace adds up the diagonal only.
    swapped bounds:
        float(2 / largest), float(2 / np.trace(R)) -> float(2 / np.trace(R)), float(2 / largest)
        You return the bound from the trace first.
        The one from the largest eigenvalue should come first.
    half the bounds: 2 / largest -> 1 / largest
        2 / np.trace -> 1 / np.trace
        Your bounds are half the right size.
        A mode converges until its factor 1 − ηλ reaches −1, not 0.
""")


@bounds.variation("plain loops")
def bounds_with_loops(R: Array) -> list[float]:
    trace, largest = 0.0, 0.0
    for i, eigenvalue in enumerate(np.linalg.eigvals(R)):
        trace += R[i][i]
        largest = max(largest, abs(eigenvalue))
    return [2 / largest, 2 / trace]


@bounds.variation("singular values")
def bounds_by_svd(R: Array) -> Any:
    values = np.linalg.svd(R, compute_uv=False)
    return 2 / np.array([values[0], values.sum()])
