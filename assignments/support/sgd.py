"""Public properties and data for the lesson on stochastic gradient descent."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from assignments.support.datasets import load_iris
from propgrade.kit import Subject, expect_close, expect_unchanged, show

Vectors = NDArray[Any]


def two_irises() -> tuple[Vectors, Vectors]:
    """Standardised petal length and width of 100 flowers: versicolor is −1, virginica +1."""
    X, species = load_iris()
    petals, y = X[species > 0, 2:], np.where(species[species > 0] == 2, 1.0, -1.0)
    return (petals - petals.mean(axis=0)) / petals.std(axis=0), y


def two_samples() -> tuple[Vectors, Vectors, Vectors]:
    """The X, y and starting weights of the worked examples."""
    return np.array([[1.0], [2.0]]), np.array([1.0, 3.0]), np.zeros(2)


def keeps_its_inputs(function: Subject, arguments: tuple[Any, ...]) -> None:
    """The inputs are left unchanged."""
    function(*arguments)
    expect_unchanged(function)


def gradient_example(evaluate: Subject) -> None:
    """x = 1, 2 with y = 1, 3 at w = (0, 0) gives Q = 10 and the gradient (8, −14)."""
    Q, gradient = evaluate(*two_samples())
    expect_close(Q, 10, "Q")
    expect_close(gradient, [8, -14], "The gradient")


def matches_finite_differences(
    evaluate: Subject, X: Vectors, y: Vectors, w: Vectors, h: Vectors
) -> None:
    """The gradient is the slope of your own Q: Q(w + h) − Q(w − h) = 2 h·∇Q(w) for a quadratic."""
    _, gradient = evaluate(X, y, w)
    ahead, behind = evaluate(X, y, w + h)[0], evaluate(X, y, w - h)[0]
    what, scale = f"For h = {show(h)}, 2 h·∇Q", 1 + abs(ahead) + abs(behind)
    expect_close(2 * h @ gradient, ahead - behind, what, scale=scale)


def batch_example(descend: Subject) -> None:
    """x = 1, 2 with y = 1, 3 and η = 0.1 gives Q = 10, 1.8, 0.648 and w = (−0.44, 0.92)."""
    w, Q = descend(*two_samples(), 0.1, 2)
    expect_close(w, [-0.44, 0.92], "w")
    expect_close(Q, [10, 1.8, 0.648], "Q")


def reaches_least_squares(
    descend: Subject, X: Vectors, y: Vectors, w0: Vectors, eta: float, steps: int, best: Vectors
) -> None:
    """With a small enough step, Q never rises and w approaches the least-squares weights."""
    w, Q = descend(X, y, w0, eta, steps)
    assert (Q[1:] - Q[:-1]).max() <= 1e-9 * abs(Q[0]), "Q should never rise with this step size."
    expect_close(w, best, "w", tolerance=1e-3)


def is_a_reproducible_order(sample: Subject, N: int, steps: int, seed: int) -> None:
    """The entries are row numbers; the same seed repeats them, and another seed changes them."""
    order = sample(N, steps, seed)
    assert order.min() >= 0 and order.max() < N, f"Rows are numbered from 0 to {N - 1}."
    assert (sample(N, steps, seed) == order).all(), "The same seed gave another order."
    assert (sample(N, steps, seed + 1) != order).any(), "Another seed gave the same order."


def visits_rows_evenly(sample: Subject, N: int, steps: int, seed: int) -> None:
    """Both early and late in a long run, every row gets about its share of the visits."""
    order = sample(N, steps, seed)
    assert order.min() >= 0 and order.max() < N, f"Rows are numbered from 0 to {N - 1}."
    for name, half in ("first", order[: steps // 2]), ("second", order[steps // 2 :]):
        visits, share = np.bincount(half, minlength=N), len(half) / N
        assert np.abs(visits - share).max() < 7 * share**0.5, (  # chance: under 1 in 10¹¹
            f"In the {name} half each row is due about {share:.0f} visits, not {show(visits)}."
        )


def stochastic_example(sgd: Subject) -> None:
    """The lesson's example gives Q = 10, 5.5, 6.395, 3.19755 and w = (−0.369, 0.639)."""
    w, Q = sgd(*two_samples(), 0.1, 0.5, np.array([0, 1, 0]))
    expect_close(w, [-0.369, 0.639], "w")
    expect_close(Q, [10, 5.5, 6.395, 3.19755], "Q")


def shrinks_the_residual(
    sgd: Subject, X: Vectors, y: Vectors, w0: Vectors, eta: float, smoothing: float, order: Vectors
) -> None:
    """A step multiplies its own sample's residual by 1 − η‖x‖², where x includes the −1."""
    w, _ = sgd(X, y, w0, eta, smoothing, order[:1])
    x, target = X[order[0]], y[order[0]]
    before, after = w0[1:] @ x - w0[0] - target, w[1:] @ x - w[0] - target
    what = f"The residual of row {order[0]} was {show(before)}. Afterwards it"
    expect_close(after, (1 - eta * (1 + x @ x)) * before, what)


def forgets_at_rate_lambda(
    sgd: Subject, X: Vectors, y: Vectors, w0: Vectors, eta: float, smoothing: float, order: Vectors
) -> None:
    """If the start fits every sample that is visited, Q just decays by 1 − λ at each step."""
    _, Q = sgd(X, y, w0, eta, smoothing, order)
    assert Q[0] > 1e-9, "The start misfits a row that is never visited, so Q[0] should be positive."
    expect_close(Q, Q[0] * (1 - smoothing) ** np.arange(len(Q)), "From that start, Q")


def stopping_examples(stop: Subject) -> None:
    """Losses 9, 5, 4.9, 7, 7.1, 7, 3 with tol = 0.5 stop at step 2, or at 5 with patience 2."""
    history = np.array([9, 5, 4.9, 7, 7.1, 7, 3])
    expect_close(stop(history, 0.5), 2, "The step")
    expect_close(stop(history, 0.5, patience=2), 5, "The step")
    expect_close(stop(history, 0.5, patience=3), 6, "With no three quiet steps in a row, the step")


def stops_on_weights(stop: Subject, history: Vectors, tol: float, expected: int) -> None:
    """For weights, a step is quiet when the Euclidean length of the change is below tol."""
    expect_close(stop(history, tol), expected, "The step")
