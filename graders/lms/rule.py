"""The LMS rule and its two ways of stopping early."""

import math
from typing import Any

import numpy as np

from assignments.support import lms as public
from graders.lms import cases
from graders.lms.cases import bipolar_runs, runs, stopped_runs, worked, worked_runs
from graders.lms.ingredients import gradient
from graders.strategies import Array, Case
from propgrade.author import Exercise, Subject, expect_close, expect_unchanged, show
from reference import lms as reference

train = Exercise(
    reference.lms,
    returns="w: float[len(w0)], errors: float[:]",
    builds_on=[gradient],
    forbid=cases.NO_LIBRARIES,
)


def run(lms: Subject, case: Case) -> Any:
    return lms(case["X"], case["d"], case["w0"], case["eta"], case["steps"], **case["options"])


def expect_same_end(lms: Subject, case: Case) -> None:
    """The run makes as many updates as it should, and ends on the right weights."""
    (w, errors), count = run(lms, case), len(case["errors"])
    assert len(errors) == count, (
        f"It should end after update {count}, but errors has length {len(errors)}. "
        f"The right errors are {show(case['errors'])}."
    )
    expect_close(w, case["visited"][-1], f"After update {count}, w")


def steady(errors: list[float], steps: int, **options: Any) -> Case:
    """A run with one weight, x = 1 and η = 1, whose first pass makes the given errors."""
    return worked(np.ones((len(errors), 1)), np.cumsum(errors), [0.0], 1.0, steps, **options)


train.public(public.one_pass_over_and, points=0.5)
train.public(public.shrinks_the_error, points=1.5, given=runs())
train.public(public.runs_compose, points=0.5, given=runs(), weak=True)


@train.law(points=2, given=worked_runs())
def follows_the_rule(lms: Subject, **case: Any) -> None:
    """The final weights come from `steps` updates, cycling through the rows in order."""
    expect_close(run(lms, case)[0], case["visited"][-1], "w")


@train.law(points=1.5, given=worked_runs())
def records_errors_first(lms: Subject, **case: Any) -> None:
    """There is one signed error for each update, measured before it."""
    expect_close(run(lms, case)[1], case["errors"], "errors")


@train.law(points=1, given=bipolar_runs())
def has_the_stability_limit(
    lms: Subject, X: Array, d: Array, w0: Array, eta: float, steps: int, best: Array
) -> None:
    """On n inputs of ±1, w approaches an exact fit if η < 2/n, and moves away if η > 2/n."""
    w, _ = lms(X, d, w0, eta, steps)
    before, after, stable = math.dist(w0, best), math.dist(w, best), eta < 2 / len(w0)
    assert after < before - 1e-9 if stable else after > before + 1e-9, (
        f"The distance to the exact fit {show(best)} went from {show(before)} to {show(after)}; "
        f"it should {'shrink' if stable else 'grow'}."
    )


@train.law(points=0.5, examples=cases.MIXED_TYPES)
def accepts_integers(lms: Subject, **case: Any) -> None:
    """Integer arrays work."""
    w, errors = run(lms, case)
    expect_close(w, case["visited"][-1], "w")
    expect_close(errors, case["errors"], "errors")


@train.law(points=0.5, examples=[cases.PLAIN_RUN])
def leaves_inputs_unchanged(lms: Subject, **case: Any) -> None:
    """The inputs are left unchanged."""
    run(lms, case)
    expect_unchanged(lms)


@train.law(points=0.5, examples=cases.EXTREME_RUNS)
def works_at_any_scale(lms: Subject, **case: Any) -> None:
    """Tiny numbers, huge numbers and long runs follow the same rule."""
    w = case["visited"][-1]
    expect_close(run(lms, case)[0], w, "w", scale=np.abs(w).max())


train.public(public.stops_by_hand, points=0.5)


@train.law(
    points=1,
    given=stopped_runs("error"),
    examples=[steady([-2.0, 0.5, 2.0], 3, stop="error", tol=1.0)],
)
def obeys_the_error_rule(lms: Subject, **case: Any) -> None:
    """With stop="error", training ends after the first update whose error has |e| < tol."""
    expect_same_end(lms, case)


@train.law(
    points=1,
    given=stopped_runs("weights"),
    examples=[  # the first change, (0.1875, 0.25), has the length 0.3125
        worked([[3.0, 4.0]], [2.0], [0.0, 0.0], 1 / 32, 4, stop="weights", tol=tol)
        for tol in (0.3, 0.4)
    ],
)
def obeys_the_weight_rule(lms: Subject, **case: Any) -> None:
    """With stop="weights", training ends after the first update with ‖Δw‖ < tol."""
    expect_same_end(lms, case)


@train.law(
    points=1,
    given=stopped_runs("error", patient=True) | stopped_runs("weights", patient=True),
    examples=[
        steady(errors, 8, stop=stop, tol=1.0, patience=patience)
        for stop in ("error", "weights")
        for errors, patience in (
            ([0.5, 2.0, 0.5, 0.5], 2),
            ([0.5, 0.5, 2.0, 0.5, 0.5, 0.5], 3),
            ([0.5], 3),
        )
    ],
)
def waits_for_hits_in_a_row(lms: Subject, **case: Any) -> None:
    """Training ends only after `patience` hits in a row, counted across passes."""
    expect_same_end(lms, case)


@train.law(
    points=0.5,
    examples=[
        steady([1.0, 0.5, 2.0], 3, stop="error", tol=1.0),
        steady([1.0, 0.5, 2.0], 3, stop="weights", tol=1.0),
        steady([2e-12, 5e-13, 2e-12], 3, stop="error", tol=1e-12),
        steady([2e-12, 5e-13, 2e-12], 3, stop="weights", tol=1e-12),
        steady([0.0, 1.0, 1.0], 3, stop="error"),
        steady([0.0, 1.0, 1.0], 3, stop="weights"),
    ],
)
def tests_strictly(lms: Subject, **case: Any) -> None:
    """A hit is strictly below tol, however small that is; the default of 0 never stops a run."""
    expect_same_end(lms, case)


@train.law(
    points=0.5,
    examples=[
        cases.NO_STEPS,
        steady([0.5, 0.25], 3, tol=1.0),
        steady([0.5, 0.25], 3, stop=None, tol=1.0, patience=2),
        steady([2.0, 3.0], 3, stop="error", tol=1.0),
        steady([2.0, 3.0], 3, stop="weights", tol=1.0),
        steady([0.5], 2, stop="error", tol=1.0, patience=3),
    ],
)
def stops_at_the_cap(lms: Subject, **case: Any) -> None:
    """If there is no stopping rule, or it is never met, exactly `steps` updates are made."""
    expect_same_end(lms, case)


CHANGE, SAMPLES, HIT = "eta * e * x", "islice(cycle(zip(X, d)), steps)", "size < tol"
train.mistake(
    "thresholded error",
    "You threshold the output before taking the error, which makes a perceptron. "
    "LMS measures its error on the analogue output.",
    {"w.dot(x)": "(1 if w.dot(x) > 0 else -1)"},
    worth=0.35,
)
train.mistake(
    "wrong sign",
    "Your update climbs the cost. A positive error should raise the output.",
    {"w += change": "w -= change"},
)
train.mistake(
    "factor 2",
    "Your steps are twice too long. The cost is e²/2, so its gradient has no factor 2.",
    {CHANGE: "2 * eta * e * x"},
)
train.mistake(
    "errors recorded afterwards",
    "You record each error after the update. Record it before the update that it causes.",
    {"errors.append(e)": "errors.append(target - w.dot(x))"},
)
train.mistake(
    "squared errors recorded",
    "You record the squared errors. Record the errors themselves, with their signs.",
    {"errors.append(e)": "errors.append(e**2)"},
    minor=True,
)
train.mistake(
    "batch gradient",
    "You learn from the mean over all the samples. Each step should learn from one sample.",
    {CHANGE: "eta * X.T @ (d - X @ w) / len(X)"},
    worth=0.3,
)
train.mistake(
    "one step too many",
    "You make one update too many. The cap is the number of updates.",
    {SAMPLES: "islice(cycle(zip(X, d)), steps + 1)"},
)
train.mistake(
    "one step too few",
    "You make one update too few. The cap is the number of updates.",
    {SAMPLES: "islice(cycle(zip(X, d)), max(steps - 1, 0))"},
)
train.mistake(
    "steps counted as passes",
    "You count a whole pass through the data as one step. A step is one sample.",
    {SAMPLES: "islice(cycle(zip(X, d)), steps * len(X))"},
    worth=0.5,
)
train.mistake(
    "no cycling",
    "You stop after the last row. Training should go on from the first.",
    {SAMPLES: "islice(zip(X, d), steps)"},
)
train.mistake(
    "start ignored",
    "You start from zero. Training should start from w0.",
    {"w0.astype(float)": "np.zeros(len(w0))"},
)
train.mistake(
    "start overwritten",
    "You update w0 in place, which changes the caller's array. Work on a copy.",
    {"w0.astype(float)": "np.asarray(w0, dtype=float)"},
    minor=True,
)
train.mistake(
    "no absolute value",
    "You count a large negative error as a hit. "
    "It is the error's size that should be compared with tol.",
    {"abs(e)": "e"},
    minor=True,
)
train.mistake(
    "largest change for length",
    "You measure the change of the weights by its largest entry. "
    "The weight rule uses its Euclidean length.",
    {"np.linalg.norm(change)": "np.abs(change).max()"},
    minor=True,
)
train.mistake(
    "squared length",
    "You compare the squared length of the change with tol. "
    "The weight rule uses the length itself.",
    {"np.linalg.norm(change)": "change @ change"},
    minor=True,
)
train.mistake(
    "length without η",
    "You measure the change without the step size. The weight rule uses the change actually made.",
    {"norm(change)": "norm(e * x)"},
    minor=True,
)
train.mistake(
    "one hit too many",
    "You stop one hit late. Training should end as soon as the hits in a row reach the patience.",
    {"hits == patience": "hits > patience"},
    minor=True,
)
train.mistake(
    "hits never reset",
    "You keep counting hits across a miss. They must come in a row: a miss starts the count again.",
    {"else 0": "else hits"},
    minor=True,
)
train.mistake(
    "patience ignored",
    "You stop at the first hit. It should take as many hits in a row as the patience.",
    {"hits == patience": "hits == 1"},
    minor=True,
)
train.mistake(
    "tie counted as a hit",
    "You count a value equal to the tolerance as a hit. A hit is strictly below it.",
    {HIT: "size <= tol"},
    minor=True,
)
train.mistake(
    "last update skipped",
    "You skip the update of the step that completes the hits. "
    "That step should still make its update.",
    {"break": "return w - change, np.array(errors)"},
    minor=True,
)
train.variation(
    "matrix form",
    {CHANGE: "(np.eye(len(w)) - eta * np.outer(x, x)) @ w + eta * target * x - w"},
)


@train.variation("plain loops")
def lms_by_loops(
    X: Array,
    d: Array,
    w0: Array,
    eta: float,
    steps: int,
    stop: str | None = None,
    tol: float = 0.0,
    patience: int = 1,
) -> tuple[list[float], list[float]]:
    w, hits = [float(value) for value in w0], []
    errors: list[float] = []
    while len(errors) < steps:
        i = len(errors) % len(X)
        errors.append(d[i] - sum(a * b for a, b in zip(w, X[i])))
        old, w = w, [a + eta * errors[-1] * b for a, b in zip(w, X[i])]
        size = math.dist(old, w) if stop == "weights" else abs(errors[-1])
        hits.append(size < tol)
        if stop and hits[-patience:] == [True] * patience:
            break
    return w, errors


@train.variation("a pass at a time")
def lms_by_blocks(
    X: Array,
    d: Array,
    w0: Array,
    eta: float,
    steps: int,
    stop: str | None = None,
    tol: float = 0.0,
    patience: int = 1,
) -> tuple[Array, Array]:
    coupling = np.eye(len(X)) + eta * np.tril(X @ X.T, -1)
    w, passes = w0, []
    for _ in range(steps // len(X) + 1):
        passes.append(np.linalg.solve(coupling, d - X @ w))
        w = w + eta * passes[-1] @ X
    errors = np.concatenate(passes)[:steps]
    changes = eta * errors[:, None] * X[np.arange(steps) % len(X)]
    sizes = np.abs(errors) if stop == "error" else np.linalg.norm(changes, axis=1)
    ends = (t for t in range(patience, steps) if stop and sizes[t - patience : t].max() < tol)
    end = next(ends, steps)
    return w0 + changes[:end].sum(axis=0), errors[:end]
