"""The perceptron's output and the bias trick."""

import numpy as np

from assignments.support import separability as public
from graders.separability import cases
from graders.strategies import Array
from propgrade.author import Exercise, Subject, expect_close, expect_unchanged
from reference import separability as reference

outputs = Exercise(reference.perceptron_outputs, returns="outputs: int[len(X)]")

outputs.public(
    public.fires_on_one_side,
    points=2.5,
    given=cases.units(),
    examples=[{"X": np.array([[0.25], [-0.25]]), "w": np.array([0.5]), "sides": np.array([1, 0])}],
)
outputs.public(public.is_silent_on_the_boundary, points=0.5)


@outputs.law(
    points=0.5,
    given=cases.exact_units(),
    examples=[
        {"X": np.array([[2.0**-30], [0]]), "w": np.array([2.0**-30]), "sides": [1, 0]},
        {"X": np.array([[1 + 2.0**-30, 1], [1, 1]]), "w": np.array([1.0, -1]), "sides": [1, 0]},
    ],
)
def compares_with_zero(outputs: Subject, X: Array, w: Array, sides: Array) -> None:
    """Any w·x above 0, however small, gives 1, and exactly 0 gives 0. Integer arrays work."""
    expect_close(outputs(X, w), sides, "The outputs")


@outputs.law(points=0.5)
def leaves_samples_unchanged(outputs: Subject) -> None:
    """X and w are left unchanged."""
    outputs(np.array([[1.0, 2], [-3, 1]]), np.array([2.0, 3]))
    expect_unchanged(outputs)


outputs.mistake(
    "fires at zero",
    "You output 1 on the boundary, where w·x = 0. The output there should be 0.",
    {"w > 0": "w >= 0"},
    minor=True,
)
outputs.mistake(
    "signs for outputs",
    "You output 1 and −1. The two outputs should be 1 and 0.",
    {"(X @ w > 0).astype(int)": "np.where(X @ w > 0, 1, -1)"},
)
outputs.mistake(
    "threshold of a half",
    "You compare the weighted sum with ½. Its threshold should be 0.",
    {"w > 0": "w > 0.5"},
)
outputs.mistake(
    "wrong side",
    "You output 1 on the side that w points away from. "
    "It should be 1 on the side that w points to.",
    {"w > 0": "w <= 0"},
    worth=0.5,
)
outputs.variation("step function", {"(X @ w > 0).astype(int)": "np.heaviside((X * w).sum(1), 0)"})


@outputs.variation("plain loops")
def outputs_with_loops(X: Array, w: Array) -> list[bool]:
    return [sum(wi * xi for wi, xi in zip(w, x)) > 0 for x in X]


absorb = Exercise(
    reference.absorb_threshold, returns="inputs: float[len(X), len(a) + 1], w: float[len(a) + 1]"
)

absorb.public(public.absorbs_the_threshold_of_and, points=0.5)
absorb.public(public.keeps_every_score, points=1.5, given=cases.threshold_units())


@absorb.law(points=1.5, given=cases.threshold_units())
def puts_the_bias_last(absorb: Subject, X: Array, a: Array, theta: float) -> None:
    """The samples and their weights stay as they are, followed by an input of 1 and its weight."""
    inputs, w = absorb(X, a, theta)
    expect_close(inputs[:, -1], 1, "The last column of inputs")
    expect_close(inputs[:, :-1], X, "The other columns")
    expect_close(w, [*a, -theta], "w")


@absorb.law(points=0.5)
def leaves_the_unit_unchanged(absorb: Subject) -> None:
    """X and a are left unchanged."""
    absorb(np.array([[1.0, 2], [-3, 1]]), np.array([2.0, 3]), 0.5)
    expect_unchanged(absorb)


absorb.mistake(
    "threshold not negated",
    "You use the threshold itself as the bias weight. "
    "It should change sign when it moves to the other side of the inequality.",
    {"-theta": "theta"},
    worth=0.5,
)
absorb.mistake(
    "bias first",
    "You put the constant input first. In this assignment it comes last.",
    {"[X, np.ones(len(X))]": "[np.ones(len(X)), X]", "(a, -theta)": "(-theta, a)"},
)
absorb.mistake(
    "input of minus one",
    "You use a constant input of −1. "
    "In this assignment it is +1, and the minus sign goes into its weight.",
    {"np.ones(len(X))": "-np.ones(len(X))", "-theta": "theta"},
)
absorb.mistake(
    "integer weights",
    "You store the threshold in an integer array, which drops its fraction. "
    "It may be a fraction even when a holds integers.",
    {"np.append(a, -theta)": "np.insert(a, len(a), -theta)"},
    minor=True,
)
absorb.variation("padding", {"with_bias(X),": "np.pad(X, ((0, 0), (0, 1)), constant_values=1),"})


@absorb.variation("plain loops")
def absorb_with_loops(X: Array, a: Array, theta: float) -> tuple[list[list[float]], list[float]]:
    return [[*x, 1] for x in X.tolist()], [*a.tolist(), -theta]
