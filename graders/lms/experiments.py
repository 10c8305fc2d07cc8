"""The path of LMS, its learning curve and its memory."""

import numpy as np

from assignments.support import lms as public
from graders.lms import cases
from graders.lms.cases import ensembles, memories, worked_runs
from graders.lms.ingredients import gradient
from graders.lms.rule import train
from propgrade.author import Array, Exercise, Subject, example, expect_close, laws
from reference import lms as reference
from reference.lms import lms

path = Exercise(
    reference.lms_path,
    returns="path: float[steps + 1, len(w0)]",
    builds_on=[gradient, train],
    forbid=cases.NO_LIBRARIES,
    picture="assignments.support.plots.lms.picture_path",
)

path.public(public.path_by_hand, points=0.5)
path.public(public.visits_every_weight, points=2.5, given=worked_runs())

EXTREME = [cases.NO_STEPS, *cases.EXTREME_RUNS[:4]]
laws.agrees(path, 0.5, examples=EXTREME, relative=True).named(
    "path_at_the_extremes",
    "With no steps the path is w0 alone; tiny and huge numbers follow the same rule.",
)

WHOLE_RUNS = [cases.PLAIN_RUN, *cases.MIXED_TYPES]
laws.takes_integers(path, 0.5, examples=WHOLE_RUNS, unchanged=True, name="path_respects_inputs")


@path.mistake(
    "aliased history",
    "You store one array many times and update it in place, so every row is the final weights. "
    "Each row should be a copy of the weights at its step.",
)
def aliased(X: Array, d: Array, w0: Array, eta: float, steps: int) -> Array:
    w = w0.astype(float)
    history = [w]
    for t in range(steps):
        x = X[t % len(X)]
        w += eta * (d[t % len(X)] - w @ x) * x
        history.append(w)
    return np.array(history)


path.mistake_table("""
    aliased after the start:
        np.array(path, dtype=float) -> np.array([w0] + [path[-1]] * steps, dtype=float)
        You store one array and update it in place, so every later row is the final weights.
        Each row should be a copy of the weights at its step.
    uphill (worth 0.5): w - eta -> w + eta
        You step along the gradient. LMS steps against it.
    always from the start (worth 0.5): path[-1] -> path[0]
        You start every update from w0. Each should continue from the latest weights.
    first row only (worth 0.5): zip(X, d) -> zip(X[:1], d[:1])
        You use the first row of X at every step. Each step should take the next row.
    path stored as integers (minor): dtype=float -> dtype=w0.dtype
        Your path takes its type from an integer w0, and drops the weights' fractions.
        It should hold floats.
""")


@path.variation("from the errors of lms")
def path_from_errors(X: Array, d: Array, w0: Array, eta: float, steps: int) -> Array:
    errors = np.asarray(lms(X, d, w0, eta, steps)[1])
    changes = eta * errors[:, None] * X[np.arange(steps) % len(X)]
    return np.cumsum(np.vstack([w0, changes]), axis=0)


@path.variation("plain loops")
def path_by_loops(X: Array, d: Array, w0: Array, eta: float, steps: int) -> list[list[float]]:
    history = [list(w0)]
    for t in range(steps):
        x, w = X[t % len(X)], history[t]
        e = d[t % len(X)] - sum(a * b for a, b in zip(w, x))
        history.append([a + eta * e * b for a, b in zip(w, x)])
    return history


curve = Exercise(
    reference.learning_curve,
    returns="curve: float[X.shape[1]]",
    builds_on=[gradient, train, path],
    forbid=cases.NO_LIBRARIES,
)

curve.public(public.curve_by_hand, points=0.5)
curve.public(public.averages_squared_errors, points=3, given=ensembles())

WHOLE_ENSEMBLES = [
    example(X=[[[1], [2]], [[2], [1]]], d=[[2, 1], [1, 3]], w0=[1], eta=0.25),
    example(X=[[[1.0], [2]], [[2], [1]]], d=[[2.0, 1], [1, 3]], w0=[1.0], eta=0.25),
]
laws.takes_integers(
    curve, 0.5, examples=WHOLE_ENSEMBLES, unchanged=True, name="curve_respects_inputs"
)

curve.mistake_table("""
    averaged before squaring (worth 0.4):
        np.square(errors).mean(axis=0) -> np.mean(errors, axis=0) ** 2
        You average the errors and then square, so opposite signs cancel. Square first.
    summed over runs: .mean(axis=0) -> .sum(axis=0)
        You add up the runs. The curve should be their mean.
    halved: .mean(axis=0) -> .mean(axis=0) / 2
        You return the cost e²/2. The curve should show e².
    absolute errors (worth 0.5): np.square -> np.abs
        You average the errors' sizes. The curve should average their squares.
""")


@curve.mistake(
    "weights carried over",
    "You carry the weights over from one run to the next. Every run should start afresh from w0.",
    worth=0.4,
)
def carried_over(X: Array, d: Array, w0: Array, eta: float) -> Array:
    errors = lms(np.concatenate(X), d.ravel(), w0, eta, d.size)[1]
    return np.asarray((np.reshape(errors, d.shape) ** 2).mean(axis=0))


@curve.variation("all runs at once")
def curve_in_parallel(X: Array, d: Array, w0: Array, eta: float) -> Array:
    W, means = np.tile(w0, (len(X), 1)), np.zeros(d.shape[1])
    for t in range(len(means)):
        e = d[:, t] - np.einsum("ri,ri->r", W, X[:, t])
        W, means[t] = W + eta * e[:, None] * X[:, t], e @ e / len(e)
    return means


@curve.variation("plain loops")
def curve_by_loops(X: Array, d: Array, w0: Array, eta: float) -> list[float]:
    means = [0.0] * len(d[0])
    for rows, targets in zip(X, d):
        w = list(w0)
        for t, x in enumerate(rows):
            e = targets[t] - sum(a * b for a, b in zip(w, x))
            w = [a + eta * e * b for a, b in zip(w, x)]
            means[t] += e * e / len(X)
    return means


memory = Exercise(
    reference.lms_memory,
    returns="start: float, shares: float[steps]",
    builds_on=[train, path],
)

memory.public(public.memory_by_hand, points=0.5)
memory.public(public.is_an_average, points=0.5, given=memories(), weak=True)


@memory.law(points=2, given=memories())
def predicts_lms(memory: Subject, eta: float, steps: int, shares: Array) -> None:
    """The shares are those that LMS gives to each target, oldest first."""
    expect_close(memory(eta, steps)[1], shares, "shares")


laws.agrees(memory, 0.5, memories(), part="start").named(
    "forgets_the_start", "The start's share is what is left of it after all the updates."
)

EXTREME_STEPS = [{"eta": 0.5, "steps": 0}, {"eta": 1.0, "steps": 3}, {"eta": 1.5, "steps": 3}]
laws.agrees(memory, 0.5, examples=EXTREME_STEPS).named(
    "memory_at_the_extremes",
    "With no steps only the start counts, at η = 1 only the newest target; above 1, signs flip.",
)

memory.mistake_table("""
    newest first: [::-1] ->
        You put the newest target's share first.
        The shares should follow the order of the targets, oldest first.
    aged by one step: ** ages -> ** (ages + 1)
        Your shares have all faded by one step too many. The newest target's age should be 0.
    no step size in the shares (worth 0.5): eta * (1 - eta) -> (1 - eta)
        You leave the step size out of the shares. A target enters the weight scaled by it.
    η and 1 - η swapped (worth 0.5):
        (1 - eta) ** steps, eta * (1 - eta) ** ages -> eta**steps, (1 - eta) * eta**ages
        You have swapped η and 1 - η.
        A small step should keep most of the old weight and take little of the new target.
""")


@memory.variation("plain loops")
def memory_by_loops(eta: float, steps: int) -> tuple[float, list[float]]:
    shares = [1.0]
    for _ in range(steps):
        shares = [share * (1 - eta) for share in shares] + [eta]
    return shares[0], shares[1:]


@memory.variation("by running lms")
def memory_by_impulses(eta: float, steps: int) -> tuple[float, list[float]]:
    start = lms(np.ones((1, 1)), np.zeros(1), np.ones(1), eta, steps)[0][0]
    ones = np.ones((steps, 1))
    return start, [lms(ones, d, np.zeros(1), eta, steps)[0][0] for d in np.eye(steps)]
