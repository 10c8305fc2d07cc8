"""The LMS rule and its two ways of stopping early."""

import math
from typing import Any

import numpy as np

from assignments.support import lms as public
from graders.lms import cases
from graders.lms.cases import bipolar_runs, runs, stopped_runs, worked, worked_runs
from graders.lms.ingredients import gradient
from propgrade.author import Array, Exercise, Subject, expect_close, laws, show
from propgrade.author.strategies import Case
from reference import lms as reference

train = Exercise(
    reference.lms,
    returns="w: float[len(w0)], errors: float[:]",
    builds_on=[gradient],
    forbid=cases.NO_LIBRARIES,
)


def ends_alike(
    lms: Subject, arguments: tuple[Any, ...], options: Case, visited: Array, errors: Array
) -> None:
    """The run makes as many updates as it should, and ends on the right weights."""
    w, made = lms(*arguments, **options)
    assert len(made) == len(errors), (
        f"It should end after update {len(errors)}, but errors has length {len(made)}. "
        f"The right errors are {show(errors)}."
    )
    expect_close(w, visited[-1], f"After update {len(errors)}, w")


def steady(errors: list[float], steps: int, **options: Any) -> Case:
    """A run with one weight, x = 1 and η = 1, whose first pass makes the given errors."""
    return worked(np.ones((len(errors), 1)), np.cumsum(errors), [0.0], 1.0, steps, **options)


train.public(public.one_pass_over_and, points=0.5)
train.public(public.shrinks_the_error, points=1.5, given=runs())
train.public(public.runs_compose, points=0.5, given=runs(), weak=True)
laws.agrees(train, 2, worked_runs(), part="w").named(
    "follows_the_rule",
    "The final weights come from `steps` updates, cycling through the rows in order.",
)
laws.agrees(train, 1.5, worked_runs(), part="errors").named(
    "records_errors_first", "There is one signed error for each update, measured before it."
)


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


laws.takes_integers(train, 0.5, examples=cases.MIXED_TYPES, name="accepts_integers")
laws.keeps_inputs(train, 0.5, examples=[cases.PLAIN_RUN], name="leaves_inputs_unchanged")
laws.agrees(train, 0.5, examples=cases.EXTREME_RUNS, part="w", relative=True).named(
    "works_at_any_scale", "Tiny numbers, huge numbers and long runs follow the same rule."
)
train.public(public.stops_by_hand, points=0.5)

SMALL_ERROR = [steady([-2.0, 0.5, 2.0], 3, stop="error", tol=1.0)]
laws.passes(train, 1, stopped_runs("error"), examples=SMALL_ERROR, check=ends_alike).named(
    "obeys_the_error_rule",
    'With stop="error", training ends after the first update whose error has |e| < tol.',
)

SMALL_CHANGE = [  # the first change, (0.1875, 0.25), has the length 0.3125
    worked([[3.0, 4.0]], [2.0], [0.0, 0.0], 1 / 32, 4, stop="weights", tol=tol)
    for tol in (0.3, 0.4)
]
laws.passes(train, 1, stopped_runs("weights"), examples=SMALL_CHANGE, check=ends_alike).named(
    "obeys_the_weight_rule",
    'With stop="weights", training ends after the first update with ‖Δw‖ < tol.',
)

STREAKS = [
    steady(errors, 8, stop=stop, tol=1.0, patience=patience)
    for stop in ("error", "weights")
    for errors, patience in (
        ([0.5, 2.0, 0.5, 0.5], 2),
        ([0.5, 0.5, 2.0, 0.5, 0.5, 0.5], 3),
        ([0.5], 3),
    )
]
laws.passes(
    train,
    1,
    stopped_runs("error", patient=True) | stopped_runs("weights", patient=True),
    examples=STREAKS,
    check=ends_alike,
).named(
    "waits_for_hits_in_a_row",
    "Training ends only after `patience` hits in a row, counted across passes.",
)

TIES = [
    steady([1.0, 0.5, 2.0], 3, stop="error", tol=1.0),
    steady([1.0, 0.5, 2.0], 3, stop="weights", tol=1.0),
    steady([2e-12, 5e-13, 2e-12], 3, stop="error", tol=1e-12),
    steady([2e-12, 5e-13, 2e-12], 3, stop="weights", tol=1e-12),
    steady([0.0, 1.0, 1.0], 3, stop="error"),
    steady([0.0, 1.0, 1.0], 3, stop="weights"),
]
laws.passes(train, 0.5, examples=TIES, check=ends_alike).named(
    "tests_strictly",
    "A hit is strictly below tol, however small that is; the default of 0 never stops a run.",
)

NEVER_MET = [
    cases.NO_STEPS,
    steady([0.5, 0.25], 3, tol=1.0),
    steady([0.5, 0.25], 3, stop=None, tol=1.0, patience=2),
    steady([2.0, 3.0], 3, stop="error", tol=1.0),
    steady([2.0, 3.0], 3, stop="weights", tol=1.0),
    steady([0.5], 2, stop="error", tol=1.0, patience=3),
]
laws.passes(train, 0.5, examples=NEVER_MET, check=ends_alike).named(
    "stops_at_the_cap",
    "If there is no stopping rule, or it is never met, exactly `steps` updates are made.",
)

train.mistake_table("""
    thresholded error (worth 0.35): w.dot(x) -> (1 if w.dot(x) > 0 else -1)
        You threshold the output before taking the error, which makes a perceptron.
        LMS measures its error on the analogue output.
    wrong sign: w += change -> w -= change
        Your update climbs the cost. A positive error should raise the output.
    factor 2: eta * e * x -> 2 * eta * e * x
        Your steps are twice too long. The cost is e²/2, so its gradient has no factor 2.
    errors recorded afterwards: errors.append(e) -> errors.append(target - w.dot(x))
        You record each error after the update. Record it before the update that it causes.
    squared errors recorded (minor): errors.append(e) -> errors.append(e**2)
        You record the squared errors. Record the errors themselves, with their signs.
    batch gradient (worth 0.3): eta * e * x -> eta * X.T @ (d - X @ w) / len(X)
        You learn from the mean over all the samples. Each step should learn from one sample.
    one step too many: islice(cycle(zip(X, d)), steps) -> islice(cycle(zip(X, d)), steps + 1)
        You make one update too many. The cap is the number of updates.
    one step too few: islice(cycle(zip(X, d)), steps) -> islice(cycle(zip(X, d)), max(steps - 1, 0))
        You make one update too few. The cap is the number of updates.
    steps counted as passes (worth 0.5): d)), steps) -> d)), steps * len(X))
        You count a whole pass through the data as one step. A step is one sample.
    no cycling: islice(cycle(zip(X, d)), steps) -> islice(zip(X, d), steps)
        You stop after the last row. Training should go on from the first.
    start ignored: w0.astype(float) -> np.zeros(len(w0))
        You start from zero. Training should start from w0.
    start overwritten (minor): w0.astype(float) -> np.asarray(w0, dtype=float)
        You update w0 in place, which changes the caller's array. Work on a copy.
    no absolute value (minor): abs(e) -> e
        You count a large negative error as a hit.
        It is the error's size that should be compared with tol.
    largest change for length (minor): np.linalg.norm(change) -> np.abs(change).max()
        You measure the change of the weights by its largest entry.
        The weight rule uses its Euclidean length.
    squared length (minor): np.linalg.norm(change) -> change @ change
        You compare the squared length of the change with tol.
        The weight rule uses the length itself.
    length without η (minor): norm(change) -> norm(e * x)
        You measure the change without the step size. The weight rule uses the change actually made.
    one hit too many (minor): hits == patience -> hits > patience
        You stop one hit late. Training should end as soon as the hits in a row reach the patience.
    hits never reset (minor): else 0 -> else hits
        You keep counting hits across a miss.
        They must come in a row: a miss starts the count again.
    patience ignored (minor): hits == patience -> hits == 1
        You stop at the first hit. It should take as many hits in a row as the patience.
    tie counted as a hit (minor): size < tol -> size <= tol
        You count a value equal to the tolerance as a hit. A hit is strictly below it.
    last update skipped (minor): break -> return w - change, np.array(errors)
        You skip the update of the step that completes the hits.
        That step should still make its update.
""")
train.variation(
    "matrix form",
    {"eta * e * x": "(np.eye(len(w)) - eta * np.outer(x, x)) @ w + eta * target * x - w"},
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
