"""The path of LMS, its learning curve and its memory."""

import numpy as np

from assignments.support import lms as public
from graders.lms import cases
from graders.lms.cases import ensembles, memories, worked_runs
from graders.lms.ingredients import gradient
from graders.lms.rule import train
from graders.strategies import Array
from propgrade.author import Exercise, Subject, expect_close, expect_unchanged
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


@path.law(points=0.5, examples=[cases.NO_STEPS, *cases.EXTREME_RUNS[:4]])
def path_at_the_extremes(
    path: Subject, X: Array, d: Array, w0: Array, eta: float, steps: int, visited: Array
) -> None:
    """With no steps the path is w0 alone; tiny and huge numbers follow the same rule."""
    expect_close(path(X, d, w0, eta, steps), visited, "The path", scale=np.abs(visited).max())


@path.law(points=0.5, examples=[cases.PLAIN_RUN, *cases.MIXED_TYPES])
def path_respects_inputs(
    path: Subject, X: Array, d: Array, w0: Array, eta: float, steps: int, visited: Array
) -> None:
    """Integer arrays work, and the inputs are left unchanged."""
    expect_close(path(X, d, w0, eta, steps), visited, "The path")
    expect_unchanged(path)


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


path.mistake(
    "aliased after the start",
    "You store one array and update it in place, so every later row is the final weights. "
    "Each row should be a copy of the weights at its step.",
    {"np.array(path, dtype=float)": "np.array([w0] + [path[-1]] * steps, dtype=float)"},
)
path.mistake(
    "uphill",
    "You step along the gradient. LMS steps against it.",
    {"w - eta": "w + eta"},
    worth=0.5,
)
path.mistake(
    "always from the start",
    "You start every update from w0. Each should continue from the latest weights.",
    {"path[-1]": "path[0]"},
    worth=0.5,
)
path.mistake(
    "first row only",
    "You use the first row of X at every step. Each step should take the next row.",
    {"zip(X, d)": "zip(X[:1], d[:1])"},
    worth=0.5,
)
path.mistake(
    "path stored as integers",
    "Your path takes its type from an integer w0, and drops the weights' fractions. "
    "It should hold floats.",
    {"dtype=float": "dtype=w0.dtype"},
    minor=True,
)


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


@curve.law(points=0.5, examples=[{"kind": "int64"}, {"kind": "float64"}])
def curve_respects_inputs(curve: Subject, kind: str) -> None:
    """Integer arrays work, and the inputs are left unchanged."""
    X, d = np.array([[[1], [2]], [[2], [1]]], kind), np.array([[2, 1], [1, 3]], kind)
    expect_close(curve(X, d, np.ones(1, kind), 0.25), [1, 4.25], "The curve")
    expect_unchanged(curve)


AVERAGE = "np.square(errors).mean(axis=0)"
curve.mistake(
    "averaged before squaring",
    "You average the errors and then square, so opposite signs cancel. Square first.",
    {AVERAGE: "np.mean(errors, axis=0) ** 2"},
    worth=0.4,
)
curve.mistake(
    "summed over runs",
    "You add up the runs. The curve should be their mean.",
    {".mean(axis=0)": ".sum(axis=0)"},
)
curve.mistake(
    "halved",
    "You return the cost e²/2. The curve should show e².",
    {".mean(axis=0)": ".mean(axis=0) / 2"},
)
curve.mistake(
    "absolute errors",
    "You average the errors' sizes. The curve should average their squares.",
    {"np.square": "np.abs"},
    worth=0.5,
)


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


@memory.law(points=0.5, given=memories())
def forgets_the_start(memory: Subject, eta: float, steps: int, start: float) -> None:
    """The start's share is what is left of it after all the updates."""
    expect_close(memory(eta, steps)[0], start, "start")


@memory.law(
    points=0.5,
    examples=[
        {"eta": 0.5, "steps": 0, "start": 1.0, "shares": np.zeros(0)},
        {"eta": 1.0, "steps": 3, "start": 0.0, "shares": np.array([0.0, 0.0, 1.0])},
        {"eta": 1.5, "steps": 3, "start": -0.125, "shares": np.array([0.375, -0.75, 1.5])},
    ],
)
def memory_at_the_extremes(
    memory: Subject, eta: float, steps: int, start: float, shares: Array
) -> None:
    """With no steps only the start counts, at η = 1 only the newest target; above 1, signs flip."""
    forgets_the_start(memory, eta, steps, start)
    predicts_lms(memory, eta, steps, shares)


memory.mistake(
    "newest first",
    "You put the newest target's share first. "
    "The shares should follow the order of the targets, oldest first.",
    {"[::-1]": ""},
)
memory.mistake(
    "aged by one step",
    "Your shares have all faded by one step too many. The newest target's age should be 0.",
    {"** ages": "** (ages + 1)"},
)
memory.mistake(
    "no step size in the shares",
    "You leave the step size out of the shares. A target enters the weight scaled by it.",
    {"eta * (1 - eta)": "(1 - eta)"},
    worth=0.5,
)
memory.mistake(
    "η and 1 - η swapped",
    "You have swapped η and 1 - η. "
    "A small step should keep most of the old weight and take little of the new target.",
    {"(1 - eta) ** steps, eta * (1 - eta) ** ages": "eta**steps, (1 - eta) * eta**ages"},
    worth=0.5,
)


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
