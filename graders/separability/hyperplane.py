"""Deciding separability."""

from typing import Any

import numpy as np

from assignments.support import separability as public
from graders.separability import cases
from graders.separability.cases import sets
from propgrade.author import Array, Exercise, laws
from reference import separability as reference


def verdict(result: Any, positives: Array, negatives: Array) -> Any:
    """A result without its free choices: how it separates, or else the hyperplane itself."""
    if result is None:
        return None
    a, theta = result
    readings = {"right": (a, theta), "reversed": (-a, -theta), "threshold negated": (a, -theta)}
    for name, (normal, level) in readings.items():
        above = (positives @ normal - level).min()
        if above > 0 and (negatives @ normal - level).max() <= 1e-6 * above:
            return name
    return np.append(a, theta) / (np.linalg.norm(a) or 1)


separate = Exercise(
    reference.separating_hyperplane,
    returns="a: float[positives.shape[1]], theta: float",
    may_be_none=True,
    essence=verdict,
    picture="assignments.support.plots.separability.hyperplane_picture",
)

separate.public(
    public.finds_a_witness,
    points=4,
    given=cases.separable_sets(),
    examples=[
        sets([[1, 1]], [[2, 2]]),
        sets([[-1, -1]], [[-2, -2]]),
        sets([[1, 0], [2, 0], [10, 0]], [[0, 0]]),  # a least-squares line fails here
        sets([[0, 1], [8, 1]], [[0, 0], [-8, 0]]),  # and here, any line normal to the means' gap
    ],
)

NARROW = [
    sets([[1, 1.001]], [[0, 0], [2, 2]]),
    sets([[1, 1.00005]], [[0, 0], [2, 2]]),  # a margin of 1 needs weights of 40,000
    *(cases.narrow_gap(n, seed=n) for n in (2, 3, 5)),
]
separate.public(public.separates_close_sets, points=0.25)
laws.passes(separate, 0.75, examples=NARROW, check=public.finds_a_witness).named(
    "finds_a_narrow_gap", "Sets that almost touch are still separated."
)

UNUSUAL = [
    sets([[1]], [[2], [2]]),
    sets([[1, 2, 3, 4, 5, 6, 7]], [[1, 2, 3, 4, 5, 6, 8]]),
    *(sets([[s, s]], [[0, 0], [0, s], [s, 0]]) for s in (2.0**-12, 2.0**20)),
    sets([[1001, 1001]], [[1000, 1000], [1000, 1001], [1001, 1000]]),
]
laws.passes(separate, 0.5, examples=UNUSUAL, check=public.finds_a_witness).named(
    "takes_any_shape_and_scale",
    "One feature or many, repeated points, and small, large or distant sets all work.",
)

POINTS = [sets([[1, 2], [3, 5]], [[2, 1], [4, 3]])]
laws.keeps_inputs(separate, 0.5, examples=POINTS, name="leaves_points_unchanged")
separate.public(public.tells_and_from_xor, points=0.5)
separate.public(
    public.refuses_overlapping_hulls,
    points=2.5,
    given=cases.overlapping_sets(),
    examples=[
        sets([[1, 1]], [[1, 1]], shared=[1, 1]),
        sets([[0, 0], [2, 2]], [[0, 2], [2, 0]], shared=[1, 1]),
        sets([[0], [2]], [[1]], shared=[1]),
        sets([[0, 0], [2, 0], [1, 2]], [[1, 0.001], [1, -2]], shared=[1, 0.001]),
    ],
    weak=True,
)

separate.mistake_table("""
    threshold negated: -float( -> float(
        You return the weight of the bias input as the threshold.
        The threshold is minus that weight.
    through the origin (worth 0.4): np.ones(len(X)) -> np.zeros(len(X))
        -float(result.x[-1]) -> 0.0
        You try only hyperplanes through the origin. The threshold should be an unknown too.
    non-negative unknowns: , bounds=(None, None) ->
        np.ones(len(X)) -> -np.ones(len(X))
        -float( -> float(
        Your unknowns can never be negative.
        They should be free, and linprog keeps them at zero or above unless it is told otherwise.
    no margin (worth 0.4): -np.ones(len(rows)) -> np.zeros(len(rows))
        Your constraints have 0 on the right-hand side, so a = 0 and θ = 0 meet them all.
        They need a margin.
    sides swapped: [-with_bias(positives), with_bias( -> [with_bias(positives), -with_bias(
        You put the positives below the threshold. They belong on the side where a·x exceeds it.
""")


@separate.mistake(
    "gives up early",
    "You return None when your search runs out of steps. "
    "None should mean that no hyperplane exists, which such a search cannot show.",
    worth=0.4,
)
def with_a_timeout(positives: Array, negatives: Array) -> tuple[Array, float] | None:
    centre = np.vstack([positives, negatives]).mean(axis=0)
    rows = np.array([[*x, 1] for x in positives - centre] + [[*x, -1] for x in centre - negatives])
    w = np.zeros(rows.shape[1])
    for _ in range(1000):
        scores = rows.dot(w)
        worst = scores.argmin()
        if scores[worst] > 1e-9:
            return w[:-1], w[:-1] @ centre - w[-1]
        w += rows[worst]
    return None


@separate.variation("plain loops, negatives on the plane")
def with_loops(positives: Array, negatives: Array) -> list[Any] | None:
    from scipy.optimize import linprog

    n = len(positives[0])
    rows, limits = [], []
    for x in positives:
        rows.append([-value for value in x] + [1])
        limits.append(-1)
    for x in negatives:
        rows.append([*x, -1])
        limits.append(0)
    answer = linprog([0] * (n + 1), rows, limits, bounds=[(None, None)] * (n + 1))
    return [list(answer.x[:n]), answer.x[n]] if answer.status == 0 else None


@separate.variation("shortest difference")
def with_hulls(positives: Array, negatives: Array) -> tuple[Array, float] | None:
    from scipy.optimize import nnls

    differences = (positives[:, None] - negatives).reshape(-1, positives.shape[1])
    differences = differences / (np.abs(differences).max() or 1)
    system = np.vstack([differences.T, np.ones(len(differences))])
    a = differences.T @ nnls(system, np.eye(len(system))[-1])[0]
    if (differences @ a).min() <= 1e-12:
        return None
    return a, (negatives @ a).max()
