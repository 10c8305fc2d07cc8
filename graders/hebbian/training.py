"""Training one APEX neuron, and then the whole network."""

from typing import Any

import numpy as np

from assignments.support import hebbian as public
from graders.hebbian import cases
from graders.hebbian.rules import SOLVERS, oja, update
from propgrade.author import Array, Exercise, Subject, expect_close, laws
from reference import hebbian as reference
from reference.hebbian import apex_step, train_neuron

neuron = Exercise(
    reference.train_neuron,
    returns="w: float[len(w0)], a: float[len(a0)], power: float, passes: int",
    builds_on=[oja, update],
    forbid=SOLVERS,
)

neuron.public(public.reports_power_and_passes, points=0.5)
neuron.public(public.makes_one_pass, points=2, given=cases.neuron_runs(equal=True))


@neuron.law(points=1, given=cases.neuron_runs(), weak=True)
def measures_the_power(neuron: Subject, X: Array, start: list[Array], steps: list[float]) -> None:
    """The power is the mean of y² over the rows, with the final weights, lateral ones included."""
    w, a, power, _ = neuron(X, *start, *steps, 100.0, 1)
    expect_close(power, np.mean((X @ (w + a @ start[0])) ** 2), "With these weights, the power")


WHOLE = [
    cases.neuron_run(cases.ROWS * one, [s * one for s in cases.START], [0.02, 0.02], 100.0, 1)
    for one in (1, 1.0)
]
laws.takes_integers(
    neuron,
    0.5,
    examples=WHOLE,
    part=["w", "a"],
    unchanged=True,
    name="trains_on_integers_and_changes_nothing",
)
neuron.public(public.finds_the_next_axis, points=1.5, given=cases.noiseless_sets(2), cases=2)

SETTLED = [[[1.0, 0]], [0.0, 1], [0.0]]
ALONE = [np.zeros((0, 2)), [0.5, 0.0], np.zeros(0)]

neuron.public(
    public.stops_when_both_settle,
    points=1.5,
    given=cases.settling_runs(),
    examples=[
        cases.neuron_run([[1.0, 0]], ALONE, [0.5, 0.5], 0.1, 9),
        cases.neuron_run([[0.0, 1]], SETTLED, [0.5, 0.5], 0.1, 3),
    ],
)

TIES = [
    cases.neuron_run([[1.0, 0]], ALONE, [0.5, 0.5], 0.1875, 3),
    cases.neuron_run([[1.0, 0]], [[[1.0, 0]], [1.0, 0], [0.0]], [0.25, 0.25], 0.25, 2),
    cases.neuron_run([[1.0, 0]], ALONE, [0.25, 0.25], 1e-10, 60),
]
laws.passes(neuron, 0.5, examples=TIES, check=public.stops_when_both_settle).named(
    "goes_on_at_a_tie", "Training goes on after a move of exactly tol or more, even if tol is tiny."
)

AT_REST = [cases.neuron_run([[0.0, 1]], SETTLED, [0.5, 0.5], 0.0, 3)]
laws.agrees(
    neuron, 1, cases.neuron_runs(most_passes=3), examples=AT_REST, part=["w", "a", "passes"]
).named(
    "stops_at_the_cap",
    "With tol = 0 it makes max_passes passes, with the step beta for w and gamma for a.",
)

neuron.mistake_table("""
    only w must settle (minor): and np.linalg.norm(a - a_before) < tol ->
        You stop as soon as w has settled. The lateral weights must have settled too.
    either may settle (minor): tol and -> tol or
        You stop when either w or a has settled. Both must have settled in the same pass.
    change since the start (minor): w_before, a_before = w, a -> w_before, a_before = w0, a0
        You measure the change from where training began.
        It should be measured from where this pass began.
    one distance for both (minor):
        np.linalg.norm(w - w_before) < tol and np.linalg.norm(a - a_before) < tol
        -> np.linalg.norm(np.r_[w - w_before, a - a_before]) < tol
        You compare w and a with tol as one long vector. Each should be compared on its own.
    largest entry for distance (minor):
        np.linalg.norm(w - w_before) < tol -> all(abs(w - w_before) < tol)
        np.linalg.norm(a - a_before) < tol -> all(abs(a - a_before) < tol)
        You measure a move entry by entry. It should be measured by its Euclidean length.
    variance for power (minor): np.mean(outputs**2) -> np.var(outputs)
        You return the variance of y. The power is the mean of y² itself, with no mean taken off.
    power without lateral input (minor): X @ w + X @ W.T @ a -> X @ w
        You measure the power without the lateral input.
        The output includes what arrives through the lateral weights.
    summed power (minor): np.mean( -> np.sum(
        You add up y² over the samples. The power should be its average.
    lateral weights never learn (worth 0.5): w, a = apex_step -> w, _ = apex_step
        You keep the lateral weights as they started.
        Each update gives new ones, and the next update must use them.
    a0 ignored: w0, a0, 0 -> w0, np.zeros(len(a0)), 0
        You start the lateral weights from zero. They should start from a0.
    one pass too many (minor): passes < max_passes -> passes <= max_passes
        You make one pass too many. max_passes is the most that may be made.
""")
neuron.mistake(
    "change of the last update",
    "You measure the change over the last update. It should be measured over a whole pass.",
    {"for x in X:": "for x in X:\n            w_before, a_before = w, a"},
    minor=True,
)

neuron.variation(
    "squared distances",
    {
        "np.linalg.norm(w - w_before) < tol": "sum((w - w_before) ** 2) < tol**2",
        "np.linalg.norm(a - a_before) < tol": "sum((a - a_before) ** 2) < tol**2",
    },
)


@neuron.variation("plain loops")
def with_lists(
    X: Array, W: Array, w0: Array, a0: Array, beta: float, gamma: float, tol: float, max_passes: int
) -> tuple[Any, ...]:
    def dot(u: list[float], v: list[float]) -> float:
        return sum(p * q for p, q in zip(u, v))

    inputs = [(x, [dot(row, x) for row in W.tolist()]) for x in X.tolist()]
    history = [(w0.tolist(), a0.tolist())]
    for _ in range(max_passes):
        w, a = history[-1]
        for x, z in inputs:
            y = dot(w, x) + dot(a, z)
            w = [p + beta * (y * q - y * y * p) for p, q in zip(w, x)]
            a = [p - gamma * (y * q + y * y * p) for p, q in zip(a, z)]
        moves = [[p - q for p, q in zip(new, old)] for new, old in zip((w, a), history[-1])]
        history.append((w, a))
        if all(dot(move, move) ** 0.5 < tol for move in moves):
            break
    return w, a, sum((dot(w, x) + dot(a, z)) ** 2 for x, z in inputs) / len(X), len(history) - 1


@neuron.variation("one loop over updates")
def with_one_loop(
    X: Array, W: Array, w0: Array, a0: Array, beta: float, gamma: float, tol: float, max_passes: int
) -> tuple[Any, ...]:
    now = mark = (w0.copy(), a0.copy())
    for t in range(max_passes * len(X)):
        now = apex_step(W, np.array(now[0]), np.array(now[1]), X[t % len(X)], beta, gamma)
        if (t + 1) % len(X) == 0:
            if max(np.linalg.norm(np.subtract(p, q)) for p, q in zip(now, mark)) < tol:
                break
            mark = now
    v = now[0] + W.T @ now[1]
    return (*now, v @ (X.T @ X / len(X)) @ v, (t + 1) // len(X))


network = Exercise(
    reference.apex,
    returns="W: float[len(W0), X.shape[1]], eigenvalues: float[len(W0)]",
    builds_on=[oja, update, neuron],
    forbid=SOLVERS,
)

network.public(
    public.finds_the_leading_axes,
    points=2.5,
    given=cases.noiseless_sets(2),
    cases=1,
    examples=[cases.THREE_AXES],
)

in_turn = public.trains_one_after_another
WHOLE_NETWORKS = [
    cases.network_run(cases.ROWS * one, cases.STARTS[:m] * one, 0.05, 100.0, 1)
    for m, one in [(1, 1), (2, 1), (2, 1.0)]
]
laws.passes(network, 0.5, examples=WHOLE_NETWORKS, check=in_turn, unchanged=True).named(
    "builds_from_integers_and_changes_nothing",
    "The arrays may hold integers, and are left unchanged.",
)

RESCALED = [
    cases.network_run(cases.ROWS * s, cases.STARTS * 1.0, 0.05 / s**2, 0.1, 9)
    for s in (1.0, *cases.SCALES)
]
laws.passes(network, 0.5, examples=RESCALED, check=in_turn).named(
    "stops_each_neuron_by_tol",
    "Each neuron stops as soon as it has settled to within tol, at any scale of the samples.",
)
network.public(
    public.trains_one_after_another,
    points=3,
    given=cases.network_runs(),
    examples=[cases.network_run(cases.ROWS * 1.0, cases.STARTS * 1.0, 0.05, 0.0, 2)],
)

TALL = [cases.tall_network_run(N) for N in (19, 21, 30)]
laws.passes(network, 0.5, examples=TALL, check=in_turn).named(
    "scales_the_step_by_the_pass", "M is the number of samples, once there are more than 20."
)

TRAIN = "train_neuron(X, W[:i], w0, np.zeros(i), step, step, tol, max_passes)"

network.mistake_table("""
    one step for all (worth 0.5): 1 / (max(len(X), 20) * powers[i - 1]) -> eta
        You use eta for every neuron.
        Only the first uses it; each later step comes from the power of the neuron before.
    step from the first power: powers[i - 1] -> powers[0]
        You take every step from the first neuron's power.
        It should come from the power of the neuron just before.
    M below 20: max(len(X), 20) -> len(X)
        You let M fall below 20.
        With few samples it should stay at 20, which keeps the steps small enough to be stable.
    M always 20 (minor): max(len(X), 20) -> 20
        You keep M at 20. It should grow with the number of samples once there are more than 20.
    no earlier neurons (worth 0.3): W[:i], w0, np.zeros(i) -> W[:0], w0, np.zeros(0)
        Your neurons cannot see the earlier ones, so each finds the leading eigenvector again.
        Each should receive the earlier neurons' outputs.
    deflation (worth 0.35): (X, W[:i], w0, np.zeros(i) -> (X - X @ W.T @ W, W[:0], w0, np.zeros(0)
        You take the earlier components out of the samples.
        APEX leaves the samples as they are; the lateral weights cancel them.
    untrained earlier neurons: (X, W[:i], -> (X, W0[:i],
        You show a new neuron the earlier ones as they started.
        It should see them as they are after training.
    powers without lateral input: return W, powers -> return W, np.mean((X @ W.T) ** 2, axis=0)
        You compute the powers from W alone.
        A neuron's power includes what arrives through its lateral weights.
    integer weights (minor): np.zeros(W0.shape) -> np.zeros_like(W0)
        Your W takes its type from an integer W0, and truncates the weights stored in it.
        It should hold floats.
""")
network.mistake(
    "earlier neurons retrained",
    "You train an earlier neuron again when the next is added. "
    "A neuron should be frozen once it is trained.",
    {
        TRAIN: f"{TRAIN}\n        if i:\n"
        "            W[0] = train_neuron(X, W[:0], W[0], np.zeros(0), eta, eta, tol, max_passes)[0]"
    },
    worth=0.5,
)
network.mistake(
    "rows normalised",
    "You rescale the rows of W. They should be the weights as training leaves them.",
    {TRAIN: f"{TRAIN}\n        W[i] /= np.linalg.norm(W[i])"},
)

for arrays in ("np.ones(W0.shape), np.zeros(len(W0))", "np.zeros(W0.shape), np.ones(len(W0))"):
    network.equivalent(f"W, powers = ({arrays})", "Every entry is written before it is read.")


@network.variation("growing lists")
def with_growing_lists(X: Array, W0: Array, eta: float, tol: float, max_passes: int) -> list[Any]:
    rows: list[Any] = []
    powers: list[float] = []
    for start in W0:
        if powers:
            eta = min(0.05, 1 / len(X)) / powers[-1]
        earlier = np.reshape(rows, (len(rows), X.shape[1]))
        result = train_neuron(X, earlier, start, np.zeros(len(rows)), eta, eta, tol, max_passes)
        rows.append(list(result[0]))
        powers.append(result[2])
    return [rows, powers]


@network.variation("plain loops")
def on_its_own(X: Array, W0: Array, eta: float, tol: float, max_passes: int) -> tuple[Any, Any]:
    n, inputs = X.shape[1], X.tolist()  # each trained neuron appends its negated output
    trained, powers = [], []
    for i, start in enumerate(W0.tolist()):
        v = start + [0.0] * i
        for _ in range(max_passes):
            old = v
            for x in inputs:
                y = sum(p * q for p, q in zip(v[:n], x)) - sum(p * q for p, q in zip(v[n:], x[n:]))
                v = [p + eta * y * (q - y * p) for p, q in zip(v, x)]
            squares = [(p - q) ** 2 for p, q in zip(v, old)]
            if max(sum(squares[:n]), sum(squares[n:])) ** 0.5 < tol:
                break
        signed = v[:n] + [-p for p in v[n:]]
        powers.append(sum(sum(p * q for p, q in zip(signed, x)) ** 2 for x in inputs) / len(X))
        trained.append(v[:n])
        inputs = [[*x, -sum(p * q for p, q in zip(v[:n], x))] for x in inputs]
        eta = 1 / max(20, len(X)) / powers[-1]
    return trained, powers
