"""One sample's gradient, and a random start."""

import random
from typing import Any

import numpy as np

from assignments.support import lms as public
from graders.lms.cases import single_samples, starts
from propgrade.author import Array, Exercise, Subject, example, laws
from reference import lms as reference

gradient = Exercise(reference.cost_gradient, returns="gradient: float[len(w)]")

gradient.public(public.gradient_by_hand, points=0.5)
gradient.public(public.matches_slopes, points=2.5, given=single_samples())
laws.agrees(gradient, 0.5, single_samples()).named(
    "gradient_is_exact", "The gradient is exact: nothing is rounded."
)

MIXED_TYPES = [
    example(w=[1, 0], x=[1, 2], d=4),
    example(w=[1, 0], x=[1, 2], d=0.5),
    example(w=[1.0, 0.0], x=[1.0, 2.0], d=4.0),
]
laws.takes_integers(
    gradient, 0.5, examples=MIXED_TYPES, unchanged=True, name="gradient_respects_inputs"
)

gradient.mistake_table("""
    downhill (worth 0.5): -e * x -> e * x
        Your gradient points downhill.
        It should point uphill, and raising the output lowers the error e.
    factor 2: -e * x -> -2 * e * x
        Your gradient is twice too large.
        The half in e²/2 cancels the 2 that differentiating brings down.
    half kept: -e * x -> -e * x / 2
        Your gradient keeps the half of e²/2.
        Differentiating the square brings down a 2, which cancels it.
    thresholded error (worth 0.4): w @ x.astype(float) -> (1 if w @ x > 0 else -1)
        You take the error from the sign of the output. It should use the analogue output.
    products not summed (worth 0.5): w @ x.astype(float) -> w * x
        You multiply w and x entry by entry.
        The output w·x should be one number: the sum of the products.
    gradient with respect to x (worth 0.4): -e * x -> -e * w
        You differentiate with respect to the sample.
        The sample is fixed; differentiate with respect to the weights.
""")


@gradient.variation("plain loops")
def gradient_by_loops(w: Array, x: Array, d: float) -> list[float]:
    output = sum(weight * value for weight, value in zip(w, x))
    return [(output - d) * value for value in x]


@gradient.variation("outer product")
def gradient_by_matrix(w: Array, x: Array, d: float) -> Array:
    return np.asarray(np.outer(x, x) @ w - d * x)


def kind_of_start(w: Array, n: int, size: float, seed: int) -> Any:
    """Weights within the bound count only as equal or not, and zero or not."""
    return w if np.abs(w).max() > size else [w.min() == w.max(), w.all()]


initialise = Exercise(reference.random_weights, returns="w: float[n]", essence=kind_of_start)

initialise.public(public.small_but_not_zero, points=0.5, given=starts(), weak=True)
initialise.public(public.seed_decides, points=1, given=starts())


@initialise.law(
    points=0.5, examples=[{"size": 0.1, "seed": 0}, {"size": 1e-9, "seed": 1}], weak=True
)
def start_at_the_extremes(draw: Subject, size: float, seed: int) -> None:
    """The seed 0 is a seed like any other, and the bound holds for tiny sizes and many weights."""
    public.small_but_not_zero(draw, 2000, size, seed)
    public.seed_decides(draw, size, seed)


DRAW = "uniform(-size, size, n)"
initialise.mistake_table("""
    unbounded normal (worth 0.5): uniform(-size, size, n) -> normal(0, size, n)
        You draw from a normal distribution, which has no bound.
        No weight should land beyond the size.
    size ignored: uniform(-size, size, n) -> uniform(-1, 1, n)
        You ignore the argument size. It should set how large a weight may be.
    one draw for all (worth 0.4): uniform(-size, size, n) -> uniform(-size, size) * np.ones(n)
        You give all the weights the same random number. Each needs one of its own.
    unseeded (worth 0.5): default_rng(seed) -> default_rng()
        Your weights differ each time for the same seed. Draw them from a generator made from it.
    fixed seed: default_rng(seed) -> default_rng(0)
        You give the same weights for every seed. The caller's seed should decide them.
""")
initialise.variation("random signs", {DRAW: "choice([-size, size], n)"})
initialise.variation("clipped normal", {DRAW: "normal(0, size / 3, n).clip(-size, size)"})


@initialise.variation("plain loops")
def start_by_loops(n: int, size: float, seed: int) -> list[float]:
    generator = random.Random(seed)
    return [size * (1 - generator.random()) for _ in range(n)]


@initialise.variation("global generator")
def start_by_global_seed(n: int, size: float, seed: int) -> Array:
    np.random.seed(seed)
    return size * (np.random.rand(n) - 0.5)
