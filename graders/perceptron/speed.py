"""How soon training ends: the heuristic start and Novikoff's bound."""

import math
from typing import Any

import numpy as np

from assignments.support import perceptron as public
from graders.perceptron import cases
from graders.perceptron.cases import problem
from propgrade.author import Array, Exercise, Subject, example, expect_close, expect_unchanged, laws
from reference import perceptron as reference

start = Exercise(reference.heuristic_start, returns="w0: float[positives.shape[1]]")

start.public(public.starts_on_textbook_sets, points=0.5)
start.public(public.moves_with_each_sample, points=1, given=cases.any_sets())
laws.agrees(start, 1, cases.any_sets()).named(
    "corrects_every_sample_once",
    "The start is what one update for every sample would make of zero weights.",
)


@start.law(points=0.5)
def start_takes_integers(start: Subject) -> None:
    """Integer arrays work, and the samples are left unchanged."""
    whole, fractions = np.array([[1, 2], [3, 5]]), np.array([[0.5, 1], [1, 0.25]])
    expect_close(start(whole, whole[:1]), [3, 5], "The start")
    expect_close(start(whole, fractions), [2.5, 5.75], "The start")
    expect_unchanged(start)


SUMS = "positives.sum(axis=0) - negatives.sum(axis=0)"

start.mistake_table("""
    means: positives.sum -> positives.mean
        negatives.sum -> negatives.mean
        You use each class's mean. The heuristic uses its sum.
    adds the negatives (worth 0.4): - negatives -> + negatives
        You add the negative samples. They should push w away from themselves.
    classes swapped: positives.sum(axis=0) - negatives.sum(axis=0)
        -> negatives.sum(axis=0) - positives.sum(axis=0)
        Your start points towards the negatives. It should point towards the positives.
    pairs the samples: positives.sum(axis=0) - negatives.sum(axis=0)
        -> sum(x - z for x, z in zip(positives, negatives))
        You pair each positive with a negative, and drop the rest.
        Every sample counts, even if one class has more.
""")
start.variation(
    "signed labels",
    {SUMS: "([1] * len(positives) + [-1] * len(negatives)) @ np.vstack([positives, negatives])"},
)


@start.variation("plain loops")
def start_with_loops(positives: Array, negatives: Array) -> list[float]:
    return [sum(plus) - sum(minus) for plus, minus in zip(zip(*positives), zip(*negatives))]


novikoff = Exercise(reference.novikoff_bound, returns="bound: float")

novikoff.public(public.bounds_a_distant_start, points=0.5)
novikoff.public(public.bounds_a_zero_start, points=1, given=cases.sets_with_margin())
novikoff.public(public.bounds_textbook_sets, points=0.5)


@novikoff.law(points=2.5, given=cases.sets_with_margin())
def is_the_larger_root(
    novikoff: Subject, positives: Array, negatives: Array, u: Array, w0: Array, bound: float
) -> None:
    """From any start, the bound is the largest t with (a + tγ)² ≤ ‖w₀‖² + tD²."""
    expect_close(novikoff(positives, negatives, u, w0), bound, "The bound", tolerance=1, scale=1)


EXACT = [example(**problem([[1, 0]], [[-1, 0]], w0), u=[1.0, 0]) for w0 in ([2, 2], [2, 0], [0, 1])]
laws.agrees(novikoff, 0.5, examples=EXACT).named(
    "is_not_rounded", "The bound is exact: it may be 0, and need not be a whole number."
)
laws.agrees(novikoff, 0.5, cases.sets_with_margin(unit=False)).named(
    "ignores_lengths", "Neither the length of u nor a common scale of the samples and w0 matters."
)


@novikoff.law(points=0.5)
def bound_takes_integers(novikoff: Subject) -> None:
    """Integer arrays work, and the inputs are left unchanged."""
    whole = np.array([[2, 1]]), np.array([[-3, 0]]), np.array([1, 0]), np.array([1, 1])
    expect_close(novikoff(*whole), (5 + math.sqrt(41)) / 8, "The bound")
    positives, negatives, w0 = public.textbook_sets()
    novikoff(positives, negatives, np.array([4.0, 3.0]), w0)
    expect_unchanged(novikoff)


novikoff.mistake(
    "assumes a zero start",
    "You return (D/γ)², which holds only for a start of zero. The bound should depend on w0.",
    {"a = u @ w0": "w0 = np.zeros(len(u))\n    a = u @ w0"},
    worth=0.4,
)
novikoff.mistake(
    "u not normalised",
    "You use u at the length that it came with. "
    "The margin and a should be measured along a unit vector.",
    {
        "    u = u / np.linalg.norm(u)\n": "",
        "np.linalg.norm(w0 - a * u)": "w0 @ w0 - a**2",
        "np.hypot(b, 2 * gamma * across)": "np.sqrt(b**2 + 4 * gamma**2 * across)",
    },
    minor=True,
)
novikoff.mistake_table("""
    margin of the positives: [positives @ u, -(negatives @ u)] -> [positives @ u]
        You take the margin over the positives alone.
        The sample nearest to the boundary may be a negative one.
    radius of the positives: np.vstack([positives, negatives]) -> positives
        You take the radius over the positives alone. The longest sample may be a negative one.
    largest margin (worth 0.5): .min() -> .max()
        You take the margin from the sample farthest from the boundary. It is set by the nearest.
    rounded down: return float((b + -> return int((b +
        You round the bound down to a whole number. It is wanted as it is.
    start's sign: D**2 - 2 * a -> D**2 + 2 * a
        Your bound rises when the start already points along u. Such a start should lower it.
""")


@novikoff.variation("plain loops")
def bound_with_loops(positives: Array, negatives: Array, u: Array, w0: Array) -> float:
    def along(x: Any) -> float:
        return float(sum(ui * xi for ui, xi in zip(u, x)) / math.hypot(*u))

    gamma = min([along(x) for x in positives] + [-along(x) for x in negatives])
    D = max(math.hypot(*x) for x in [*positives, *negatives])
    a = along(w0)
    b = D * D - 2 * a * gamma
    root = math.sqrt(b * b + 4 * gamma**2 * (math.hypot(*w0) ** 2 - a * a))
    return (b + root) / (2 * gamma**2)


@novikoff.variation("polynomial roots")
def bound_with_roots(positives: Array, negatives: Array, u: Array, w0: Array) -> float:
    X, unit = np.vstack([positives, -negatives]), u / np.sqrt(u @ u)
    gamma, a = (X @ unit).min(), unit @ w0
    linear = 2 * a * gamma - (X**2).sum(axis=1).max()
    return float(np.roots([gamma**2, linear, a**2 - w0 @ w0]).real.max())
