"""One unit's binary output, and the inputs of a quadratic unit."""

import numpy as np

from assignments.support import adaline as public
from graders.adaline.cases import NO_LIBRARIES, plane_points, single_units
from graders.strategies import Array
from propgrade.author import Exercise, Subject, expect_close, expect_unchanged
from reference import adaline as reference

output = Exercise(
    reference.adaline_output,
    returns="outputs: float[len(X)]",
    picture="assignments.support.plots.adaline.picture_outputs",
)

output.public(public.computes_and, points=0.5)
output.public(public.tells_the_sides_apart, points=2.5, given=single_units())
output.public(public.zero_is_negative, points=0.5)


@output.law(
    points=0.5,
    examples=[
        {"X": np.array([[1.0], [3.0]]), "w": np.array([-2e-20, 1e-20])},
        {"X": np.array([[1 - 2**-40], [1 + 2**-40]]), "w": np.array([-1.0, 1.0])},
        {"X": np.array([[1e12], [3e12]]), "w": np.array([-2e12, 1.0])},
    ],
)
def only_the_sign_counts(output: Subject, X: Array, w: Array) -> None:
    """Only the sign of the analogue output counts, however small or large it is."""
    expect_close(output(X, w), [-1, 1], "The outputs")


@output.law(
    points=0.5,
    examples=[
        {"X": np.array([[0, 1], [2, 1]]), "w": np.array([-0.75, 0.25, 0.5])},
        {"X": np.array([[0.25, 0.5], [0.75, 0.5]]), "w": np.array([-1, 1, 1])},
        {"X": np.array([[0, 1], [3, 1]]), "w": np.array([-4, 1, 2])},
        {"X": np.array([[0.0, 1.0], [3.0, 1.0]]), "w": np.array([-4.0, 1.0, 2.0])},
    ],
)
def output_respects_inputs(output: Subject, X: Array, w: Array) -> None:
    """Integer arrays work, and the inputs are left unchanged."""
    expect_close(output(X, w), [-1, 1], "The outputs")
    expect_unchanged(output)


output.mistake(
    "sign of zero",
    "You answer 0 when the analogue output is exactly 0. "
    "That must give -1; the unit has no third answer.",
    {"np.where(y > 0, 1, -1)": "np.sign(y)"},
    minor=True,
)
output.mistake(
    "zero counted as positive",
    "You answer +1 when the analogue output is exactly 0. "
    "Only an output strictly above 0 should give +1.",
    {"y > 0": "y >= 0"},
    minor=True,
)
output.mistake(
    "bias last",
    "You take the last weight as the bias. In this lesson it comes first.",
    {"w[0] + X @ w[1:]": "w[-1] + X @ w[:-1]"},
)
output.mistake(
    "no bias",
    "You leave out the bias weight. It is part of the analogue output.",
    {"w[0] + X": "X"},
    worth=0.5,
)
output.mistake(
    "bias subtracted",
    "You subtract the bias weight, like a threshold. "
    "The bias input is +1, so its weight should be added.",
    {"w[0] + X": "-w[0] + X"},
)
output.mistake(
    "outputs 0 and 1",
    "You answer 1 and 0. ADALINE's two answers are +1 and -1.",
    {"1, -1)": "1, 0)"},
)
output.variation("arithmetic on booleans", {"np.where(y > 0, 1, -1)": "2.0 * (y > 0) - 1"})


@output.variation("plain loops")
def output_by_loops(X: Array, w: Array) -> list[int]:
    outputs = []
    for row in X:
        total = sum(weight * value for weight, value in zip(w, [1, *row]))
        outputs.append(-1 if total <= 0 else 1)
    return outputs


@output.variation("bias column")
def output_by_column(X: Array, w: Array) -> Array:
    signs = np.sign(np.insert(X, 0, 1, axis=1).dot(w))
    signs[signs == 0] = -1
    return np.asarray(signs)


quadratic = Exercise(
    reference.quadratic_inputs, returns="inputs: float[len(X), 6]", forbid=NO_LIBRARIES
)

quadratic.public(public.expands_two_and_three, points=0.5)
quadratic.public(public.draws_circles, points=1, given=plane_points())


@quadratic.law(points=2, given=plane_points(), examples=[{"X": np.array([[1e-6, -3e5]])}])
def has_six_terms(expand: Subject, X: Array) -> None:
    """Each row is (1, x₁, x₁², x₁x₂, x₂², x₂)."""
    inputs, expected = expand(X), quadratic.reference(X)
    wrong = (np.abs(inputs - expected) > 1e-9 * np.abs(expected)).any(axis=0)
    for j in np.flatnonzero(wrong):
        name = ("1", "x₁", "x₁²", "x₁x₂", "x₂²", "x₂")[j]
        expect_close(inputs[:, j], expected[:, j], f"Column {j}, {name},", scale=0)


@quadratic.law(
    points=0.5, examples=[{"X": np.array([[2, -3], [0, 1]])}, {"X": np.array([[2.0, -3.0]])}]
)
def expansion_respects_inputs(expand: Subject, X: Array) -> None:
    """An integer array works, and X is left unchanged."""
    expect_close(expand(X), quadratic.reference(X), "The result")
    expect_unchanged(expand)


quadratic.mistake(
    "no cross term",
    "You leave out the product of the two inputs. "
    "It is needed, or the conic cannot tilt and XOR stays out of reach.",
    {"x1 * x2": "np.zeros(len(X))"},
    worth=0.5,
)
quadratic.mistake(
    "doubled cross term",
    "You double the product of the two inputs. "
    "It should enter once; any factor belongs in its weight.",
    {"x1 * x2": "2 * x1 * x2"},
)
quadratic.mistake(
    "ordered by degree",
    "You order the terms by degree. The second input on its own should come last.",
    {"x1, x1**2, x1 * x2, x2**2, x2]": "x1, x2, x1**2, x1 * x2, x2**2]"},
)
quadratic.mistake(
    "bias last",
    "You put the constant input last. It should come first.",
    {"np.ones(len(X)), x1,": "x1,", "x2**2, x2]": "x2**2, x2, np.ones(len(X))]"},
)
quadratic.mistake(
    "last two swapped",
    "You put the second input before its square. The square should come first.",
    {"x2**2, x2]": "x2, x2**2]"},
)


@quadratic.variation("plain loops")
def expansion_by_loops(X: Array) -> list[list[float]]:
    return [[1, a, a * a, a * b, b * b, b] for a, b in X]


@quadratic.variation("table of exponents")
def expansion_by_exponents(X: Array) -> Array:
    exponents = np.array([[0, 0], [1, 0], [2, 0], [1, 1], [0, 2], [0, 1]])
    return np.asarray(np.prod(X[:, None, :] ** exponents, axis=2))
