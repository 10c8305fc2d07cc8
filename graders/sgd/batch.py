"""The squared loss, its gradient, and batch descent."""

from typing import Any

import numpy as np

from assignments.support import sgd as public
from graders.sgd import cases
from graders.sgd.cases import floats
from graders.strategies import Array
from propgrade.author import Exercise, Subject, expect_close
from reference import sgd as reference
from reference.sgd import loss_and_gradient

UNSORTED = floats([2, 1], [1, 3]), floats(3, 1), floats(1, 2, -1)

evaluate = Exercise(reference.loss_and_gradient, returns="Q: float, gradient: float[len(w)]")

evaluate.public(public.gradient_example, points=0.5)
evaluate.public(public.matches_finite_differences, points=1, given=cases.surfaces(), weak=True)


@evaluate.law(points=1.5, given=cases.surfaces())
def sums_the_squares(evaluate: Subject, X: Array, y: Array, w: Array, loss: float) -> None:
    """Q is the sum of the squared residuals, with the first weight as the threshold."""
    expect_close(evaluate(X, y, w)[0], loss, "Q")


@evaluate.law(points=1.5, given=cases.surfaces())
def has_the_right_slope(evaluate: Subject, X: Array, y: Array, w: Array, slope: Array) -> None:
    """Every entry of the gradient is the derivative of that sum."""
    expect_close(evaluate(X, y, w)[1], slope, "The gradient")


@evaluate.law(
    points=0.5,
    examples=[
        cases.surface(np.array([[1], [2]]), np.array([1, 3]), np.array([1, 1])),
        cases.surface(np.array([[1], [2]]), floats(0.25, 3), np.array([1, 1])),
        cases.surface(np.array([[1], [2]]), np.array([1, 3]), floats(0.25, 0.375)),
        cases.surface(floats([1], [2]), floats(1e-8, 3e-8), floats(1e-8, 1e-8)),
    ],
)
def integers_and_tiny_numbers(
    evaluate: Subject, X: Array, y: Array, w: Array, loss: float, slope: Array
) -> None:
    """Integer arrays work, and so do tiny residuals."""
    Q, gradient = evaluate(X, y, w)
    expect_close(Q, loss, "Q", scale=loss)
    expect_close(gradient, slope, "The gradient", scale=np.abs(slope).max())


evaluate.public(public.keeps_its_inputs, points=0.5, examples=[{"arguments": UNSORTED}])

PLUS_ONE = {"-np.ones": "np.ones"}
THRESHOLD = "You prepend +1. This unit prepends −1, so that its first weight is a threshold."
LAST = {"[-np.ones(len(X)), X]": "[X, -np.ones(len(X))]"}
FIRST = "You put the constant input −1 last. It should come first."

evaluate.mistake("+1 bias", THRESHOLD, PLUS_ONE)
evaluate.mistake("threshold last", FIRST, LAST)
evaluate.mistake(
    "missing factor 2",
    "Your gradient is half the right size. "
    "Q has no factor ½, so differentiating its squares leaves a factor 2.",
    {"2 * (residuals": "(residuals"},
)
evaluate.mistake(
    "downhill gradient",
    "Your gradient points downhill. "
    "It should point uphill; it is the descent that goes against it.",
    {"inputs @ w - y": "y - inputs @ w"},
)
evaluate.mistake(
    "slope of the threshold",
    "The threshold's entry of your gradient has the wrong sign. "
    "Its input is −1, and that sign belongs in the gradient too.",
    {"(residuals @ inputs)": "np.append(residuals.sum(), residuals @ X)"},
)
evaluate.mistake(
    "mean loss",
    "You average over the samples. Q should be their sum.",
    {"residuals), 2 *": "residuals) / len(X), 2 / len(X) *"},
)
evaluate.mistake(
    "halved loss",
    "You halve the loss. In this lesson Q is the plain sum of squares, with no factor ½.",
    {"residuals), 2 * (residuals": "residuals) / 2, (residuals"},
)


@evaluate.variation("plain loops")
def evaluate_with_loops(X: Array, y: Array, w: Array) -> list[Any]:
    Q, gradient = 0.0, [0.0] * len(w)
    for row, target in zip(X, y):
        x = [-1, *row]
        r = sum(a * b for a, b in zip(w, x)) - target
        Q += r**2
        for j, value in enumerate(x):
            gradient[j] += 2 * r * value
    return [Q, gradient]


@evaluate.variation("threshold kept apart")
def evaluate_apart(X: Array, y: Array, w: Array) -> tuple[Any, Array]:
    errors = y - (X @ w[1:] - w[0])
    return np.linalg.norm(errors) ** 2, 2 * np.append(errors.sum(), -X.T @ errors)


descend = Exercise(
    reference.batch_descent, returns="w: float[len(w0)], Q: float[steps + 1]", builds_on=[evaluate]
)

descend.public(public.batch_example, points=0.5)
descend.public(public.reaches_least_squares, points=1.5, given=cases.round_bowls())


@descend.law(points=1.5, given=cases.descents())
def follows_the_gradient(descend: Subject, arguments: tuple[Any, ...], final: Array) -> None:
    """Every step is η times the negative gradient over all samples, even if that overshoots."""
    expect_close(descend(*arguments)[0], final, "w")


@descend.law(points=1, given=cases.descents())
def records_the_loss(descend: Subject, arguments: tuple[Any, ...], losses: Array) -> None:
    """Q[t] is the loss after t steps."""
    expect_close(descend(*arguments)[1], losses, "Q")


@descend.law(
    points=0.5,
    examples=[
        cases.descent(np.array([[1], [2]]), np.array([1, 3]), np.array([1, 0]), 0.0625, 2),
        cases.descent(floats([1], [2]), floats(1, 3), floats(1, 0), 0.0625, 0),
        cases.descent(floats([1], [2]), floats(1e-8, 3e-8), floats(1e-8, 0), 0.0625, 3),
        cases.descent(floats([1], [2]), floats(1, 3), floats(1, 0), 0.0625, 300),
    ],
)
def unusual_runs(descend: Subject, arguments: tuple[Any, ...], final: Array, losses: Array) -> None:
    """Integer arrays, steps = 0, tiny targets and long runs all work."""
    w, Q = descend(*arguments)
    expect_close(w, final, "w", scale=np.abs(final).max())
    expect_close(Q, losses, "Q", scale=losses.max())


descend.public(public.keeps_its_inputs, points=0.5, examples=[{"arguments": (*UNSORTED, 0.01, 2)}])

STEP = "w - 2 * eta * (residuals @ inputs)"
descend.mistake("+1 bias", THRESHOLD, PLUS_ONE)
descend.mistake(
    "ascent",
    "Your steps go uphill. Descent goes against the gradient.",
    {"w - 2 *": "w + 2 *"},
    worth=0.5,
)
descend.mistake(
    "missing factor 2",
    "Your steps are half as long as they should be. The batch gradient keeps its factor 2.",
    {"2 * eta": "eta"},
)
descend.mistake(
    "mean gradient",
    "You divide the gradient by N. Q is a sum over the samples, and so is its gradient.",
    {STEP: f"{STEP} / len(X)"},
)
descend.mistake(
    "loss one step late",
    "Your history lags by a step. Its last entry should be the loss of the final weights.",
    {"np.array(Q)": "np.array(Q[:1] + Q[:-1])"},
)
descend.mistake(
    "one step too many",
    "Your weights have taken one step more than your history of Q shows. "
    "Both should end at the same step.",
    {"return w,": f"return {STEP},"},
)
descend.mistake(
    "start ignored",
    "You start from zero. The descent should start from w0.",
    {"w0.astype(float)": "np.zeros(len(w0))"},
)
descend.mistake(
    "updates w0 in place",
    "You overwrite the caller's starting weights. Descend on a copy.",
    {"w0.astype(float)": "np.asarray(w0, dtype=float)", "w = w - 2": "w -= 2"},
    minor=True,
)


@descend.variation("calls loss_and_gradient")
def descend_by_calls(X: Array, y: Array, w0: Array, eta: float, steps: int) -> tuple[Array, Array]:
    w, Q = np.array(w0, dtype=float), np.empty(steps + 1)
    for t in range(steps + 1):
        Q[t], gradient = loss_and_gradient(X, y, w)
        if t < steps:
            w -= eta * np.asarray(gradient)
    return w, Q


@descend.variation("plain loops")
def descend_with_loops(X: Array, y: Array, w0: Array, eta: float, steps: int) -> list[Any]:
    rows, path, Q = [[-1, *row] for row in X.tolist()], [w0.tolist()], []
    for t in range(steps + 1):
        w = path[t]
        errors = [d - sum(a * b for a, b in zip(w, x)) for x, d in zip(rows, y)]
        Q.append(sum(e * e for e in errors))
        pulls = [sum(e * x[j] for e, x in zip(errors, rows)) for j in range(len(w))]
        path.append([weight + 2 * eta * pull for weight, pull in zip(w, pulls)])
    return [path[steps], Q]
