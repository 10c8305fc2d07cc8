"""The squared loss, its gradient, and batch descent."""

from typing import Any

import numpy as np

from assignments.support import sgd as public
from graders.sgd import cases
from propgrade.author import Array, Exercise, example, laws
from propgrade.author.strategies import floats
from reference import sgd as reference
from reference.sgd import loss_and_gradient

UNSORTED = floats([2, 1], [1, 3]), floats(3, 1), floats(1, 2, -1)

evaluate = Exercise(reference.loss_and_gradient, returns="Q: float, gradient: float[len(w)]")

evaluate.public(public.gradient_example, points=0.5)
evaluate.public(public.matches_finite_differences, points=1, given=cases.surfaces(), weak=True)
laws.agrees(evaluate, 1.5, cases.surfaces(), part="Q").named(
    "sums_the_squares",
    "Q is the sum of the squared residuals, with the first weight as the threshold.",
)
laws.agrees(evaluate, 1.5, cases.surfaces(), part="gradient").named(
    "has_the_right_slope", "Every entry of the gradient is the derivative of that sum."
)

UNUSUAL = [
    example(X=[[1], [2]], y=[1, 3], w=[1, 1]),
    example(X=[[1], [2]], y=[0.25, 3], w=[1, 1]),
    example(X=[[1], [2]], y=[1, 3], w=[0.25, 0.375]),
    example(X=[[1.0], [2]], y=[1e-8, 3e-8], w=[1e-8, 1e-8]),
]
laws.agrees(evaluate, 0.5, examples=UNUSUAL, relative=True).named(
    "integers_and_tiny_numbers", "Integer arrays work, and so do tiny residuals."
)
evaluate.public(public.keeps_its_inputs, points=0.5, examples=[{"arguments": UNSORTED}])

PLUS_ONE = {"-np.ones": "np.ones"}
THRESHOLD = "You prepend +1. This unit prepends −1, so that its first weight is a threshold."
LAST = {"[-np.ones(len(X)), X]": "[X, -np.ones(len(X))]"}
FIRST = "You put the constant input −1 last. It should come first."
evaluate.mistake("+1 bias", THRESHOLD, PLUS_ONE)
evaluate.mistake("threshold last", FIRST, LAST)
evaluate.mistake_table("""
    missing factor 2: 2 * (residuals -> (residuals
        Your gradient is half the right size.
        Q has no factor ½, so differentiating its squares leaves a factor 2.
    downhill gradient: inputs @ w - y -> y - inputs @ w
        Your gradient points downhill.
        It should point uphill; it is the descent that goes against it.
    slope of the threshold: (residuals @ inputs) -> np.append(residuals.sum(), residuals @ X)
        The threshold's entry of your gradient has the wrong sign.
        Its input is −1, and that sign belongs in the gradient too.
    mean loss: residuals), 2 * -> residuals) / len(X), 2 / len(X) *
        You average over the samples. Q should be their sum.
    halved loss: residuals), 2 * (residuals -> residuals) / 2, (residuals
        You halve the loss. In this lesson Q is the plain sum of squares, with no factor ½.
""")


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
laws.agrees(descend, 1.5, cases.descents(), part="w").named(
    "follows_the_gradient",
    "Every step is η times the negative gradient over all samples, even if that overshoots.",
)
laws.agrees(descend, 1, cases.descents(), part="Q").named(
    "records_the_loss", "Q[t] is the loss after t steps."
)

UNUSUAL_RUNS = [
    example(X=[[1], [2]], y=[1, 3], w0=[1, 0], eta=0.0625, steps=2),
    example(X=[[1.0], [2]], y=[1.0, 3], w0=[1.0, 0], eta=0.0625, steps=0),
    example(X=[[1.0], [2]], y=[1e-8, 3e-8], w0=[1e-8, 0], eta=0.0625, steps=3),
    example(X=[[1.0], [2]], y=[1.0, 3], w0=[1.0, 0], eta=0.0625, steps=300),
    example(X=[[1.0], [2]], y=[1.0, 3], w0=[1.0, 0], eta=1.0, steps=60),
]
laws.agrees(descend, 0.5, examples=UNUSUAL_RUNS, relative=True).named(
    "unusual_runs", "Integer arrays, steps = 0, tiny targets, and long or diverging runs all work."
)
descend.public(public.keeps_its_inputs, points=0.5, examples=[{"arguments": (*UNSORTED, 0.01, 2)}])

descend.mistake("+1 bias", THRESHOLD, PLUS_ONE)
descend.mistake_table("""
    ascent (worth 0.5): w - 2 * -> w + 2 *
        Your steps go uphill. Descent goes against the gradient.
    missing factor 2: 2 * eta -> eta
        Your steps are half as long as they should be. The batch gradient keeps its factor 2.
    mean gradient: w - 2 * eta * (residuals @ inputs) -> w - 2 * eta * (residuals @ inputs) / len(X)
        You divide the gradient by N. Q is a sum over the samples, and so is its gradient.
    loss one step late: np.array(Q) -> np.array(Q[:1] + Q[:-1])
        Your history lags by a step. Its last entry should be the loss of the final weights.
    one step too many: return w, -> return w - 2 * eta * (residuals @ inputs),
        Your weights have taken one step more than your history of Q shows.
        Both should end at the same step.
    gives up when Q is huge (minor): range(steps): -> (t for t in range(steps) if Q[-1] < 1e12):
        You stop early when Q grows huge. It should take every step, however large Q becomes.
    start ignored: w0.astype(float) -> np.zeros(len(w0))
        You start from zero. The descent should start from w0.
    updates w0 in place (minor): w0.astype(float) -> np.asarray(w0, dtype=float)
        w = w - 2 -> w -= 2
        You overwrite the caller's starting weights. Descend on a copy.
""")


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
