"""The stochastic scheme and its smoothed loss."""

from typing import Any

import numpy as np

from assignments.support import sgd as public
from graders.sgd import cases
from graders.sgd.batch import FIRST, LAST, PLUS_ONE, THRESHOLD, UNSORTED, evaluate
from propgrade.author import Array, Exercise, Subject, expect_close
from propgrade.author.strategies import floats
from reference import sgd as reference

X2, Y2, W2 = floats([1], [2]), floats(1, 3), floats(1, 0)

sgd = Exercise(
    reference.adaline_sgd,
    returns="w: float[len(w0)], Q: float[len(order) + 1]",
    builds_on=[evaluate],  # for the starting Q, though the exercise stands alone
)

sgd.public(public.stochastic_example, points=0.5)
sgd.public(public.shrinks_the_residual, points=1, given=cases.runs())
sgd.public(public.forgets_at_rate_lambda, points=1, given=cases.fitted_runs())


@sgd.law(points=2.5, given=cases.runs())
def is_lms(sgd: Subject, arguments: tuple[Any, ...], final: Array) -> None:
    """The weights are those of LMS on the same rows with the bias negated, whatever λ is."""
    expect_close(sgd(*arguments)[0], final, "w")


@sgd.law(points=1, given=cases.runs())
def starts_from_the_sum(sgd: Subject, arguments: tuple[Any, ...], start: float) -> None:
    """Q starts as the sum of the losses of all N samples, visited or not."""
    expect_close(sgd(*arguments)[1][0], start, "Q[0]")


def expect_smoothed(Q: Array, smoothing: float, squares: Array, scale: float | None = None) -> None:
    """Judges from the answer's own Q[0], so that a wrong start does not cost twice."""
    expected = [Q[0]]
    for square in squares.tolist():
        expected.append(expected[-1] + smoothing * (square - expected[-1]))
    expect_close(Q, expected, "From that start, Q", scale=scale)


@sgd.law(points=2, given=cases.runs())
def smooths_the_losses(
    sgd: Subject, arguments: tuple[Any, ...], smoothing: float, squares: Array
) -> None:
    """Q is the exponential average of the squared residuals, each taken before its update."""
    expect_smoothed(sgd(*arguments)[1], smoothing, squares)


@sgd.law(
    points=0.5,
    examples=[
        cases.run(X2, Y2, W2, 0.25, 1.0, np.array([1, 0, 1])),
        cases.run(X2, Y2, W2, 0.25, 0.25, np.array([], dtype=int)),
        cases.run(X2, Y2 * 1e-8, W2 * 1e-8, 0.125, 0.25, np.array([1, 0, 1])),
        cases.run(X2, Y2, W2, 0.125, 0.25, np.arange(1200) % 2),
    ],
)
def extreme_runs(
    sgd: Subject,
    arguments: tuple[Any, ...],
    smoothing: float,
    final: Array,
    start: float,
    squares: Array,
) -> None:
    """λ = 1 gives the latest loss; an empty order, tiny targets and long runs work too."""
    w, Q = sgd(*arguments)
    expect_close(w, final, "w", scale=np.abs(final).max())
    expect_smoothed(Q, smoothing, squares, scale=start)


@sgd.law(
    points=0.5,
    examples=[
        cases.run(X, y, w0, 0.125, 0.25, np.arange(2))
        for X, y, w0 in (
            (X2.astype(int), Y2.astype(int), W2.astype(int)),
            (X2 / 4, Y2.astype(int), W2.astype(int)),
            (X2.astype(int), Y2 / 4, W2 / 4),
        )
    ],
)
def takes_integers(
    sgd: Subject, arguments: tuple[Any, ...], smoothing: float, final: Array, squares: Array
) -> None:
    """Integer arrays work, also beside arrays of floats."""
    w, Q = sgd(*arguments)
    expect_close(w, final, "w")
    expect_smoothed(Q, smoothing, squares)


sgd.public(
    public.keeps_its_inputs,
    points=0.5,
    examples=[{"arguments": (*UNSORTED, 0.1, 0.25, np.array([1, 0, 1]))}],
)

sgd.mistake("+1 bias", THRESHOLD, PLUS_ONE)
sgd.mistake("threshold last", FIRST, LAST)
sgd.mistake_table("""
    swapped λ and 1 − λ:
        (1 - smoothing) * Q + smoothing * r * r -> smoothing * Q + (1 - smoothing) * r * r
        You give the past the weight λ. λ should be the weight of the newest loss, and 1 − λ that of
        the past.
    loss after updating: smoothing * r * r -> smoothing * float(x.dot(w) - y[i]) ** 2
        You feed Q the residual that is left after the step.
        It should take in the one that caused the step.
    mean start (minor): np.sum( -> np.mean(
        You start Q as the mean of the samples' losses. It should start as their sum.
    start from visited rows (minor): (inputs @ w - y) -> (inputs @ w - y)[order]
        You start Q from the rows that the order visits. It should count every sample once.
    unsquared loss: smoothing * r * r -> smoothing * r
        You feed Q the residual itself. A sample's loss is its squared residual.
    absolute loss: smoothing * r * r -> smoothing * abs(r)
        You feed Q the absolute value of the residual. A sample's loss is its squared residual.
    factor 2: eta * r * x -> 2 * eta * r * x
        Your steps are twice too long. The stochastic step has no factor 2: it is absorbed into η.
    wrong sign: w - eta -> w + eta
        Your steps go uphill.
        The residual is the output minus the target, and its step should be subtracted.
    order ignored (worth 0.5): order.tolist() -> np.arange(len(order)) % len(X)
        You visit the rows in turn. They should be visited in the order given.
    updates w0 in place (minor): w0.astype(float) -> np.asarray(w0, dtype=float)
        w = w - eta -> w -= eta
        You overwrite the caller's starting weights. Train on a copy.
""")


@sgd.variation("plain loops")
def sgd_with_loops(
    X: Array, y: Array, w0: Array, eta: float, smoothing: float, order: Array
) -> list[Any]:
    threshold, *weights = w0.tolist()

    def residual(i: int) -> Any:
        return sum(a * b for a, b in zip(weights, X[i])) - threshold - y[i]

    Q = [sum(residual(i) ** 2 for i in range(len(X)))]
    for i in order:
        r = residual(i)
        threshold += eta * r
        for j, value in enumerate(X[i]):
            weights[j] -= eta * r * value
        Q.append(Q[-1] + smoothing * (r**2 - Q[-1]))
    return [[threshold, *weights], Q]


@sgd.variation("matrix steps, then a filter")
def sgd_then_filter(
    X: Array, y: Array, w0: Array, eta: float, smoothing: float, order: Array
) -> tuple[Array, Array]:
    from scipy.signal import lfilter

    A, w = np.insert(X, 0, -1, axis=1), w0
    signal = [np.linalg.norm(y - A @ w) ** 2 / smoothing]
    for x, d in zip(A[order], y[order]):
        signal.append((d - w @ x) ** 2)
        w = (np.eye(len(w)) - eta * np.outer(x, x)) @ w + eta * d * x
    return w, lfilter([smoothing], [1, smoothing - 1], signal)
