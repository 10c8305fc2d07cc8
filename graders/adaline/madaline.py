"""Several units joined by AND, and fitting each to its own targets."""

import numpy as np

from assignments.support import adaline as public
from graders.adaline.cases import NO_LIBRARIES, networks, unit_targets
from graders.adaline.unit import output
from graders.adaline.wiener import wiener
from propgrade.author import Array, Exercise, Subject, example, expect_close, laws
from reference import adaline as reference

OUTVOTED = example(X=[[1.0]], W=[[1.0, 1.0], [0.0, 1.0], [0.0, -1.0]], inside=[-1.0])
TWO_NOES = {**OUTVOTED, "W": np.array([[0.0, -1.0], [-1.0, -1.0]])}

madaline = Exercise(
    reference.madaline_output,
    returns="outputs: float[len(X)]",
    builds_on=[output],
    picture="assignments.support.plots.adaline.picture_outputs",
)

madaline.public(public.computes_xor, points=0.5)
madaline.public(
    public.needs_every_unit, points=2.5, given=networks(), examples=[OUTVOTED, TWO_NOES]
)


@madaline.law(points=1, given=networks(), weak=True)
def ignores_unit_order(output: Subject, X: Array, W: Array) -> None:
    """The order of the units does not matter."""
    forwards = output(X, W)
    expect_close(output(X, W[::-1].copy()), forwards, "With the units reversed, the outputs")


ON_BOUNDARY = [
    example(X=[[0.0], [1.0], [2.0]], W=[[0.0, 1.0], [2.0, -1.0]]),
    example(X=[[0.0], [1e-20], [1.0]], W=[[0.0, 1.0], [1.0, -1.0]]),
]
laws.agrees(madaline, 0.5, examples=ON_BOUNDARY).named(
    "boundary_is_outside",
    "A sample exactly on a unit's boundary gets -1, and one just inside gets +1.",
)

MIXED_TYPES = [
    example(X=[[0], [1], [2]], W=[[-0.25, 0.5], [0.75, -0.5]]),
    example(X=[[-0.5], [0.5], [1.5]], W=[[0, 1], [1, -1]]),
    example(X=[[0], [2], [4]], W=[[-1, 1], [3, -1]]),
    example(X=[[0.0], [2.0], [4.0]], W=[[-1.0, 1.0], [3.0, -1.0]]),
]
laws.takes_integers(
    madaline, 0.5, examples=MIXED_TYPES, unchanged=True, name="madaline_respects_inputs"
)

madaline.mistake_table("""
    OR (worth 0.4): votes.min(axis=0) -> votes.max(axis=0)
        You answer +1 as soon as one unit does. All the units must say +1.
    majority vote (worth 0.3): votes.min(axis=0) -> np.where(votes.sum(axis=0) > 0, 1, -1)
        You let the majority of the units decide.
        A single unit saying -1 should decide the answer, however many disagree.
    product of outputs (worth 0.4): votes.min(axis=0) -> votes.prod(axis=0)
        You multiply the units' outputs, so two that say -1 make +1.
        The answer should be +1 only if every unit says so.
    AND of analogue outputs (worth 0.4): adaline_output(X, w) -> w[0] + X @ w[1:]
        votes.min(axis=0) -> np.where(votes.all(axis=0), 1, -1)
        You join the analogue outputs, and as a truth value a negative number counts as true.
        Threshold each unit first.
    -1 taken for false: votes.min(axis=0) -> np.where(votes.all(axis=0), 1, -1)
        You use the units' outputs as truth values, where -1 counts as true.
        Test whether each one is +1.
    two units only (worth 0.5): for w in W] -> for w in W[:2]]
        You use only the first two units. A MADALINE may have more, and each has a say.
    boundary counted as inside (minor):
        adaline_output(X, w) -> np.where(w[0] + X @ w[1:] >= 0, 1, -1)
        You let a unit say +1 when its analogue output is exactly 0. It should say -1.
""")


@madaline.variation("plain loops")
def madaline_by_loops(X: Array, W: Array) -> list[int]:
    outputs = []
    for row in X:
        answer = 1
        for bias, *weights in W:
            if bias + sum(a * b for a, b in zip(weights, row)) <= 0:
                answer = -1
        outputs.append(answer)
    return outputs


@madaline.variation("one matrix product")
def madaline_by_matrix(X: Array, W: Array) -> Array:
    return np.where((X @ W[:, 1:].T + W[:, 0] > 0).all(axis=1), 1.0, -1.0)


def analogue_outputs(W: Array, X: Array, D: Array) -> Array:
    """What equally good fits share: their outputs on the samples, a column per unit."""
    return np.asarray(X @ W[:, 1:].T + W[:, 0])


fit = Exercise(
    reference.fit_madaline,
    returns="W: float[D.shape[1], X.shape[1] + 1]",
    builds_on=[wiener],
    forbid=NO_LIBRARIES,
    essence=analogue_outputs,
)

fit.public(public.fits_or_and_nand, points=0.5)
fit.public(public.fits_each_unit, points=3, given=unit_targets())


@fit.law(points=1, given=unit_targets(singular=True))
def fits_dependent_inputs(fit: Subject, X: Array, D: Array, best: Array) -> None:
    """With dependent inputs or few samples, each unit still fits as well as possible."""
    outputs = analogue_outputs(fit(X, D), X, D)
    expect_close(outputs, best, "The analogue outputs, one column per unit,", tolerance=1e-8)


WHOLE = [
    example(X=[[0], [1], [3]], D=[[-1, 1], [1, 1], [1, -1]]),
    example(X=[[0.0], [1], [3]], D=[[-1.0, 1], [1, 1], [1, -1]]),
]
laws.takes_integers(fit, 0.5, examples=WHOLE, part="W", unchanged=True, name="fit_respects_inputs")

fit.mistake_table("""
    bias last: [np.ones(len(X)), X] -> [X, np.ones(len(X))]
        You put each unit's bias weight last. It should come first.
    bias input of -1: np.ones(len(X)) -> -np.ones(len(X))
        You use a bias input of -1. ADALINE's is +1.
    bias not fitted (worth 0.5): np.ones(len(X)) -> np.zeros(len(X))
        You do not fit the bias weight.
        It should be fitted along with the others, through a constant input of 1.
    same targets for all (worth 0.4): wiener_weights(inputs, d) -> wiener_weights(inputs, D[:, 0])
        You fit every unit to the first column of D. Each unit has its own column of targets.
    inverts a singular R (minor):
        wiener_weights(inputs, d) -> np.linalg.solve(inputs.T @ inputs, inputs.T @ d)
        You invert R, which fails when inputs depend on each other.
        Best weights still exist then, and you should return some.
    weights stored as integers (minor): for d in D.T]) -> for d in D.T], dtype=X.dtype)
        Your weights take their type from integer inputs, and lose their fractions.
        They should be floats.
""")


@fit.variation("all units at once")
def fit_at_once(X: Array, D: Array) -> Array:
    return np.asarray((np.linalg.pinv(np.insert(X, 0, 1, axis=1)) @ D).T)


@fit.variation("plain loops")
def fit_by_loops(X: Array, D: Array) -> list[list[float]]:
    rows, units = [[1.0, *row] for row in X], []
    for j in range(len(D[0])):
        units.append(list(np.linalg.lstsq(rows, [targets[j] for targets in D])[0]))
    return units
