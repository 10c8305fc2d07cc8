"""One unit's binary output, and the inputs of a quadratic unit."""

import numpy as np

from assignments.support import adaline as public
from graders.adaline.cases import NO_LIBRARIES, plane_points, single_units
from propgrade.author import Array, Exercise, Subject, example, expect_close, laws
from reference import adaline as reference

output = Exercise(
    reference.adaline_output,
    returns="outputs: float[len(X)]",
    picture="assignments.support.plots.adaline.picture_outputs",
)

output.public(public.computes_and, points=0.5)
output.public(public.tells_the_sides_apart, points=2.5, given=single_units())
output.public(public.zero_is_negative, points=0.5)

EXTREME = [
    example(X=[[1.0], [3.0]], w=[-2e-20, 1e-20]),
    example(X=[[1 - 2**-40], [1 + 2**-40]], w=[-1.0, 1.0]),
    example(X=[[1e12], [3e12]], w=[-2e12, 1.0]),
]
laws.agrees(output, 0.5, examples=EXTREME).named(
    "only_the_sign_counts",
    "Only the sign of the analogue output counts, however small or large it is.",
)

MIXED_TYPES = [
    example(X=[[0, 1], [2, 1]], w=[-0.75, 0.25, 0.5]),
    example(X=[[0.25, 0.5], [0.75, 0.5]], w=[-1, 1, 1]),
    example(X=[[0, 1], [3, 1]], w=[-4, 1, 2]),
    example(X=[[0.0, 1.0], [3.0, 1.0]], w=[-4.0, 1.0, 2.0]),
]
output.public(public.keeps_fractions, points=0.25)
laws.takes_integers(
    output, 0.25, examples=MIXED_TYPES, unchanged=True, name="output_respects_inputs"
)

output.mistake_table("""
    sign of zero (minor): np.where(y > 0, 1, -1) -> np.sign(y)
        You answer 0 when the analogue output is exactly 0.
        That must give -1; the unit has no third answer.
    zero counted as positive (minor): y > 0 -> y >= 0
        You answer +1 when the analogue output is exactly 0.
        Only an output strictly above 0 should give +1.
    bias last: w[0] + X @ w[1:] -> w[-1] + X @ w[:-1]
        You take the last weight as the bias. In this lesson it comes first.
    no bias (worth 0.5): w[0] + X -> X
        You leave out the bias weight. It is part of the analogue output.
    bias subtracted: w[0] + X -> -w[0] + X
        You subtract the bias weight, like a threshold.
        The bias input is +1, so its weight should be added.
    outputs 0 and 1: 1, -1) -> 1, 0)
        You answer 1 and 0. ADALINE's two answers are +1 and -1.
""")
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
    reference.quadratic_inputs, returns="terms: float[len(X), 6]", forbid=NO_LIBRARIES
)

quadratic.public(public.expands_two_and_three, points=0.5)
quadratic.public(public.draws_circles, points=1, given=plane_points())


@quadratic.law(points=2, given=plane_points(), examples=[example(X=[[1e-6, -3e5]])])
def has_six_terms(expand: Subject, X: Array) -> None:
    """Each row is (1, x₁, x₁², x₁x₂, x₂², x₂)."""
    inputs, expected = expand(X), quadratic.reference(X)
    wrong = (np.abs(inputs - expected) > 1e-9 * np.abs(expected)).any(axis=0)
    for j in np.flatnonzero(wrong):
        name = ("1", "x₁", "x₁²", "x₁x₂", "x₂²", "x₂")[j]
        expect_close(inputs[:, j], expected[:, j], f"Column {j}, {name},", scale=0)


WHOLE = [example(X=[[2, -3], [0, 1]]), example(X=[[2.0, -3.0]])]
laws.takes_integers(
    quadratic, 0.5, examples=WHOLE, unchanged=True, name="expansion_respects_inputs"
)

quadratic.mistake_table("""
    no cross term (worth 0.5): x1 * x2 -> np.zeros(len(X))
        You leave out the product of the two inputs.
        It is needed, or the conic cannot tilt and XOR stays out of reach.
    doubled cross term: x1 * x2 -> 2 * x1 * x2
        You double the product of the two inputs.
        It should enter once; any factor belongs in its weight.
    ordered by degree: x1, x1**2, x1 * x2, x2**2, x2] -> x1, x2, x1**2, x1 * x2, x2**2]
        You order the terms by degree. The second input on its own should come last.
    bias last: np.ones(len(X)), x1, -> x1,
        x2**2, x2] -> x2**2, x2, np.ones(len(X))]
        You put the constant input last. It should come first.
    last two swapped: x2**2, x2] -> x2, x2**2]
        You put the second input before its square. The square should come first.
""")


@quadratic.variation("plain loops")
def expansion_by_loops(X: Array) -> list[list[float]]:
    return [[1, a, a * a, a * b, b * b, b] for a, b in X]


@quadratic.variation("table of exponents")
def expansion_by_exponents(X: Array) -> Array:
    exponents = np.array([[0, 0], [1, 0], [2, 0], [1, 1], [0, 2], [0, 1]])
    return np.asarray(np.prod(X[:, None, :] ** exponents, axis=2))
