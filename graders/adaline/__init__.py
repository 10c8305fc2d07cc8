"""Grades ADALINE, its Wiener weights, quadratic inputs and MADALINE."""

from graders.adaline.madaline import fit, madaline
from graders.adaline.unit import output, quadratic
from graders.adaline.wiener import wiener
from propgrade.author import Question

__all__ = ["fit", "madaline", "output", "quadratic", "why_misclassified", "why_singular", "wiener"]

why_misclassified = Question(
    "why_misclassified",
    points=2,
    answer="""Least squares charges for the distance between y and the target, not for a wrong sign.
The weights (-1, 2) give y = 19 at x₁ = 10 and are charged 18² = 324 for a sample that they classify
correctly. To avoid that charge the fit flattens the line, and its zero moves to x₁ ≈ -1.58, past
the negative sample. A perceptron ignores samples that are already right.""",
    rubric={
        "Explains that least squares also charges for samples far on the right side.": 1,
        "Finds the charge of 324 for the sample at 10.": 1,
    },
)
why_singular = Question(
    "why_singular",
    points=2,
    answer="""On ±1 inputs x₁² = x₂² = 1, so both squares repeat the bias column: the six columns
span only four dimensions, and two eigenvalues are 0. Adding any (a, 0, b, 0, c, 0) with
a + b + c = 0 changes no output on the patterns; (1, 0, -1, -1, 0, 0) is one. Elsewhere they can
differ: at (0, 0) the output is the bias weight, here 1 instead of 0.""",
    rubric={
        "Sees that both squares repeat the bias column.": 1,
        "Gives other weights with the same four outputs.": 0.5,
        "Shows what the two give at (0, 0).": 0.5,
    },
)
