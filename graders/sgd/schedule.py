"""Which sample comes next, and when to stop."""

import math
import random
from typing import Any

import numpy as np
from hypothesis import strategies as st

from assignments.support import sgd as public
from graders.sgd import cases
from propgrade.author import Array, Exercise, Subject, example, laws
from propgrade.author.strategies import floats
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
    if steps >= 50:  # by chance this fails under once in 10¹¹
        early = int((order < N / 2).sum())
        assert 3 <= early <= steps - 3, (
            f"All {N} rows should be equally likely at every step, but {early} of the {steps} "
            "entries are in the first half of the rows."
        )


sample.mistake_table("""
    last row never drawn: rng.integers(N, size=steps) -> rng.integers(max(N - 1, 1), size=steps)
        You never draw the last row.
        It should be drawn too, and this generator already leaves out its upper limit.
    one row too many: rng.integers(N, size=steps) -> rng.integers(N + 1, size=steps)
        Your order includes N. The rows are numbered from 0 to N − 1.
    counts from 1: rng.integers(N, size=steps) -> rng.integers(N, size=steps) + 1
        You number the rows from 1. They are numbered from 0.
    not shuffled (worth 0.2): rng.integers(N, size=steps) -> np.arange(steps) % N
        You visit the rows in turn. The order should be random.
    whole floats (minor): rng.integers(N, size=steps) -> np.floor(N * rng.random(steps))
        Your order holds floats, which cannot index a row. Convert it to integers.
    unseeded (worth 0.5): default_rng(seed) -> default_rng()
        Your order differs each time for the same seed. Draw it from a generator made from the seed.
    seed has no effect: default_rng(seed) -> default_rng(0)
        You give the same order for every seed. It should be decided by the seed that is passed in.
""")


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
laws.agrees(stop, 1.5, cases.histories()).named(
    "stops_on_losses",
    "By default it stops at the first step that moves the loss, up or down, by less than tol.",
)
stop.public(
    public.stops_on_weights,
    points=1,
    given=cases.histories(weights=True),
    examples=[
        {"history": floats([0, 0], [2, 2], [4, 3], [4, 9]), "tol": 2.5, "expected": 2},
        {"history": floats([3, 0], [0, 3], [0, 4], [0, 9]), "tol": 2.5, "expected": 2},
    ],
)

INTERRUPTED = [example(history=floats(9, 8, 5, 4, 3, 0), tol=1.5, patience=2)]
laws.agrees(
    stop,
    1.5,
    cases.histories(patient=True) | cases.histories(weights=True, patient=True),
    examples=INTERRUPTED,
).named(
    "is_patient",
    "It waits for `patience` quiet steps in a row; a loud step starts the count again.",
)

EDGES = [
    example(history=floats(4, 3, 3, 1), tol=1.0, patience=1),
    example(history=floats([0, 0], [0, 2], [0, 3], [5, 3]), tol=2.0, patience=1),
    example(history=[4e-12, 2e-12, 1.5e-12, 0], tol=1e-12, patience=1),
    example(history=[4, 2, 1, 5], tol=1.5, patience=1),
    example(history=floats(4, 4, 4), tol=0.0, patience=1),
]
laws.agrees(stop, 0.5, examples=EDGES).named(
    "edge_cases", "A change of exactly tol is not quiet. Integer arrays and tiny tolerances work."
)

NEVER_MET = [
    example(history=floats(9, 6, 3), tol=1.0, patience=1),
    example(history=floats([0, 0], [2, 2], [4, 0], [6, 2]), tol=1.0, patience=1),
    example(history=floats(9, 9, 5, 5, 2, 2), tol=1.0, patience=2),
    example(history=floats(4, 4, 4), tol=1.0, patience=5),
    example(history=floats(4), tol=1.0, patience=1),
]
laws.agrees(stop, 0.5, examples=NEVER_MET, weak=True).named(
    "stops_at_the_cap",
    "If the rule is never met, the answer is the number of steps in the history.",
)
stop.public(
    public.keeps_its_inputs, points=0.5, examples=[{"arguments": (floats(5, 1, 2, 2), 0.5)}]
)

stop.mistake_table("""
    signed change: changes = -> changes = np.diff(history) if np.ndim(history) == 1 else
        You take any fall of the loss as quiet.
        A large change is loud whether the loss goes up or down.
    count never reset: tol else 0 -> tol else quiet
        You keep counting quiet steps across a loud one.
        They must come in a row: a loud step starts the count again.
    one step early: start=1 -> start=0
        You count the steps from 0.
        They count from 1: the change from history[0] to history[1] is step 1.
    patience ignored (worth 0.5): quiet == patience -> quiet == 1
        You stop at the first quiet step. It should take as many in a row as the patience.
    cap off by one (minor): len(changes) -> len(history)
        You count one step too many when the run never goes quiet.
        A history of T + 1 states holds only T steps.
    largest entry: np.linalg.norm(np.diff(states, axis=0), axis=1)
        -> np.abs(np.diff(states, axis=0)).max(axis=1)
        You measure a change of weights by its largest entry. It should be its Euclidean length.
    rise is quiet: changes = -> changes = -np.diff(history) if np.ndim(history) == 1 else
        You take any rise of the loss as quiet. A large rise is as loud as a large fall.
    squared change: change < tol -> change**2 < tol
        You compare the square of the change with tol. It should be the size of the change itself.
    start of the quiet steps: return t -> return t - patience + 1
        You return the first of the quiet steps in a row. The run stops at the last of them.
    tie is quiet (minor): change < tol -> change <= tol
        You count a change of exactly tol as quiet. A quiet change is strictly below tol.
""")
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
