"""Which sample comes next, and when to stop."""

import math
import random
from typing import Any

import numpy as np
from hypothesis import strategies as st

from assignments.support import sgd as public
from graders.sgd import cases
from graders.sgd.cases import floats
from graders.strategies import Array
from propgrade.author import Exercise, Subject, expect_close
from reference import sgd as reference


def kind_of_order(order: Array, N: int, steps: int, seed: int) -> Any:
    """What does not depend on the generator: whether it is cyclic, and a long run's range."""
    is_cyclic = steps >= 20 and (order == np.arange(steps) % N).all()
    return [int(is_cyclic), *([order.min(), order.max()] if steps >= 100 * N else [])]


sample = Exercise(reference.sample_order, returns="order: int[steps]", essence=kind_of_order)

sample.public(
    public.is_a_reproducible_order,
    points=1.5,
    given=cases.orders(st.integers(20, 30), st.integers(20, 70)),
    examples=[{"N": 20, "steps": 20, "seed": 0}],
)
sample.public(
    public.visits_rows_evenly,
    points=1.5,
    given=cases.orders(st.integers(2, 5), st.integers(1500, 2000)),
    cases=20,  # each is a long run
    examples=[{"N": 3, "steps": 6000, "seed": 1}],
)


@sample.law(
    points=0.5,
    given=cases.orders(st.integers(1, 9), st.integers(0, 12)),
    examples=[
        {"N": N, "steps": steps, "seed": 0}
        for N, steps in [(1, 3), (3, 0), (5, 2), (2, 5), (1000, 50)]
    ],
    weak=True,
)
def any_length(sample: Subject, N: int, steps: int, seed: int) -> None:
    """It gives row numbers for one row, no steps, fewer steps than rows, or an unfinished pass."""
    order = sample(N, steps, seed)
    is_index = not steps or np.asarray(sample.calls[-1].raw).dtype.kind in "iu"
    assert is_index, "The entries should be integers, or X[order] fails."
    assert ((order >= 0) & (order < N)).all(), f"Rows are numbered from 0 to {N - 1}."
    if steps >= 50:  # by chance this fails under once in 10¹⁴
        assert order.min() < N / 2 <= order.max(), (
            f"All {N} rows should be equally likely at every step, but only those from "
            f"{order.min()} to {order.max()} appear."
        )


DRAW = "rng.integers(N, size=steps)"
sample.mistake(
    "last row never drawn",
    "You never draw the last row. "
    "It should be drawn too, and this generator already leaves out its upper limit.",
    {DRAW: "rng.integers(max(N - 1, 1), size=steps)"},
)
sample.mistake(
    "one row too many",
    "Your order includes N. The rows are numbered from 0 to N − 1.",
    {DRAW: "rng.integers(N + 1, size=steps)"},
)
sample.mistake(
    "counts from 1", "You number the rows from 1. They are numbered from 0.", {DRAW: f"{DRAW} + 1"}
)
sample.mistake(
    "not shuffled",
    "You visit the rows in turn. The order should be random.",
    {DRAW: "np.arange(steps) % N"},
    worth=0.2,
)
sample.mistake(
    "whole floats",
    "Your order holds floats, which cannot index a row. Convert it to integers.",
    {DRAW: "np.floor(N * rng.random(steps))"},
    minor=True,
)
sample.mistake(
    "unseeded",
    "Your order differs each time for the same seed. Draw it from a generator made from the seed.",
    {"default_rng(seed)": "default_rng()"},
    worth=0.5,
)
sample.mistake(
    "seed has no effect",
    "You give the same order for every seed. It should be decided by the seed that is passed in.",
    {"default_rng(seed)": "default_rng(0)"},
)


@sample.variation("plain loops")
def sample_with_loops(N: int, steps: int, seed: int) -> list[int]:
    generator, order = random.Random(seed), []
    for _ in range(steps):
        order.append(generator.randrange(N))
    return order


@sample.variation("shuffled passes")
def shuffled_passes(N: int, steps: int, seed: int) -> Array:
    generator = np.random.RandomState(seed)
    return np.concatenate([generator.permutation(N) for _ in range(steps // N + 1)])[:steps]


stop = Exercise(
    reference.stopping_step, returns="step: int", picture="assignments.support.plots.sgd.draw_stop"
)

stop.public(public.stopping_examples, points=0.5)


@stop.law(points=1.5, given=cases.histories())
def stops_on_losses(stop: Subject, history: Array, tol: float, expected: int) -> None:
    """By default it stops at the first step that moves the loss, up or down, by less than tol."""
    expect_close(stop(history, tol), expected, "The step")


stop.public(
    public.stops_on_weights,
    points=1,
    given=cases.histories(weights=True),
    examples=[
        {"history": floats([0, 0], [2, 2], [4, 3], [4, 9]), "tol": 2.5, "expected": 2},
        {"history": floats([3, 0], [0, 3], [0, 4], [0, 9]), "tol": 2.5, "expected": 2},
    ],
)


@stop.law(
    points=1.5,
    given=cases.histories(patient=True) | cases.histories(weights=True, patient=True),
    examples=[{"history": floats(9, 8, 5, 4, 3, 0), "tol": 1.5, "patience": 2, "expected": 4}],
)
def is_patient(stop: Subject, history: Array, tol: float, patience: int, expected: int) -> None:
    """It waits for `patience` quiet steps in a row; a loud step starts the count again."""
    expect_close(stop(history, tol, patience=patience), expected, "The step")


@stop.law(
    points=0.5,
    examples=[
        {"history": floats(4, 3, 3, 1), "tol": 1.0, "patience": 1, "expected": 2},
        {
            "history": floats([0, 0], [0, 2], [0, 3], [5, 3]),
            "tol": 2.0,
            "patience": 1,
            "expected": 2,
        },
        {"history": floats(4e-12, 2e-12, 1.5e-12, 0), "tol": 1e-12, "patience": 1, "expected": 2},
        {"history": np.array([4, 2, 1, 5]), "tol": 1.5, "patience": 1, "expected": 2},
        {"history": floats(4, 4, 4), "tol": 0.0, "patience": 1, "expected": 2},
    ],
)
def edge_cases(stop: Subject, history: Array, tol: float, patience: int, expected: int) -> None:
    """A change of exactly tol is not quiet. Integer arrays and tiny tolerances work."""
    expect_close(stop(history, tol, patience=patience), expected, "The step")


@stop.law(
    points=0.5,
    examples=[
        {"history": floats(9, 6, 3), "patience": 1},
        {"history": floats([0, 0], [2, 2], [4, 0], [6, 2]), "patience": 1},
        {"history": floats(9, 9, 5, 5, 2, 2), "patience": 2},
        {"history": floats(4, 4, 4), "patience": 5},
        {"history": floats(4), "patience": 1},
    ],
    weak=True,
)
def stops_at_the_cap(stop: Subject, history: Array, patience: int) -> None:
    """If the rule is never met, the answer is the number of steps in the history."""
    expect_close(stop(history, 1.0, patience=patience), len(history) - 1, "The step")


stop.public(
    public.keeps_its_inputs, points=0.5, examples=[{"arguments": (floats(5, 1, 2, 2), 0.5)}]
)

NORM = "np.linalg.norm(np.diff(states, axis=0), axis=1)"
stop.mistake(
    "signed change",
    "You take any fall of the loss as quiet. "
    "A large change is loud whether the loss goes up or down.",
    {NORM: f"np.diff(history) if np.ndim(history) == 1 else {NORM}"},
)
stop.mistake(
    "count never reset",
    "You keep counting quiet steps across a loud one. "
    "They must come in a row: a loud step starts the count again.",
    {"tol else 0": "tol else quiet"},
)
stop.mistake(
    "one step early",
    "You count the steps from 0. "
    "They count from 1: the change from history[0] to history[1] is step 1.",
    {"start=1": "start=0"},
)
stop.mistake(
    "patience ignored",
    "You stop at the first quiet step. It should take as many in a row as the patience.",
    {"quiet == patience": "quiet == 1"},
    worth=0.5,
)
stop.mistake(
    "cap off by one",
    "You count one step too many when the run never goes quiet. "
    "A history of T + 1 states holds only T steps.",
    {"len(changes)": "len(history)"},
    minor=True,
)
stop.mistake(
    "largest entry",
    "You measure a change of weights by its largest entry. It should be its Euclidean length.",
    {NORM: "np.abs(np.diff(states, axis=0)).max(axis=1)"},
)
stop.mistake(
    "rise is quiet",
    "You take any rise of the loss as quiet. A large rise is as loud as a large fall.",
    {NORM: f"-np.diff(history) if np.ndim(history) == 1 else {NORM}"},
)
stop.mistake(
    "squared change",
    "You compare the square of the change with tol. It should be the size of the change itself.",
    {"change < tol": "change**2 < tol"},
)
stop.mistake(
    "start of the quiet steps",
    "You return the first of the quiet steps in a row. The run stops at the last of them.",
    {"return t": "return t - patience + 1"},
)
stop.mistake(
    "tie is quiet",
    "You count a change of exactly tol as quiet. A quiet change is strictly below tol.",
    {"change < tol": "change <= tol"},
    minor=True,
)
stop.equivalent(
    "states = np.array(history, dtype=float).reshape(len(history), -2)",
    "NumPy infers the length of an axis from any negative number.",
)


@stop.variation("plain loops")
def stop_with_loops(history: Array, tol: float, patience: int = 1) -> int:
    states = [state if isinstance(state, list) else [state] for state in history.tolist()]
    last_loud = 0
    for t in range(1, len(states)):
        if math.dist(states[t], states[t - 1]) >= tol:
            last_loud = t
        if t - last_loud >= patience:
            return t
    return len(states) - 1


@stop.variation("sliding windows")
def stop_by_windows(history: Array, tol: float, patience: int = 1) -> Any:
    squares = np.diff(history, axis=0) ** 2
    quiet = (squares.sum(axis=1) if squares.ndim == 2 else squares) < tol**2
    ends = np.arange(patience, len(history))
    return next((t for t in ends if quiet[t - patience : t].all()), len(quiet))
