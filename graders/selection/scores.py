"""The criterion of a subset, from the scatter matrices of all the features."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from assignments.support import selection as public
from graders.selection import cases
from graders.selection.cases import subsets
from propgrade.author import Array, Exercise, Subject, expect_close, expect_unchanged, laws
from reference import selection as reference

score = Exercise(reference.subset_score, returns="score: float")

score.public(public.score_example, points=0.5)
score.public(public.score_example_j4, points=0.5)
score.public(public.any_sequence, points=0.5)
laws.agrees(score, 1.5, subsets()).named(
    "j2_of_subset", "By default, the score is the J2 of the subset's own rows and columns."
)
laws.agrees(score, 1, subsets(kind="J4")).named("j4_of_subset", "On request, it is their J4.")


@score.law(points=0.5, examples=cases.SCALED_SUBSETS)
def score_in_any_units(
    score: Subject, Sw: Array, Sb: Array, subset: list[int], J2: float, J4: float
) -> None:
    """Integers, tiny numbers and huge numbers all work."""
    expect_close(score(Sw, Sb, subset, kind="J2"), J2, "J2")
    expect_close(score(Sw, Sb, subset, kind="J4"), J4, "J4")


@score.law(points=0.5, examples=cases.UNSORTED_SUBSETS)
def score_keeps_inputs(score: Subject, Sw: Array, Sb: Array, subset: list[int]) -> None:
    """The inputs are left unchanged."""
    score(Sw, Sb, subset)
    score(Sw, Sb, subset, kind="J4")
    expect_unchanged(score)


J2 = "np.linalg.solve(within, between).trace()"
score.mistake_table("""
    inverting before selecting (worth 0.45): np.linalg.solve(within, between).trace()
        -> (np.linalg.inv(Sw)[np.ix_(subset, subset)] @ between).trace()
        You invert Sw and then select the features.
        Select first: a block of the inverse is not the inverse of the block.
    selecting from the product (worth 0.4): np.linalg.solve(within, between).trace()
        -> np.linalg.solve(Sw, Sb).diagonal()[list(subset)].sum()
        You select from the product Sw⁻¹Sb of all the features.
        Features outside the subset must have no say, so select before you invert and multiply.
    diagonals only (worth 0.4):
        np.linalg.solve(within, between).trace() -> (between.diagonal() / within.diagonal()).sum()
        You use only the diagonals. J2 depends on the correlations between the chosen features too.
    elementwise product:
        np.linalg.solve(within, between).trace() -> (np.linalg.inv(within) * between).trace()
        You multiply Sw⁻¹ and Sb entry by entry, as * does. It should be a matrix product.
    kind ignored: kind == "J4" -> False
        You ignore the argument `kind`. It should choose between two criteria.
    J4 as a sum of ratios:
        between.trace() / within.trace() -> (between.diagonal() / within.diagonal()).sum()
        You add up a ratio for each feature. J4 divides one trace by the other.
    a tuple as an index (minor):
        Sw.take(subset, axis=0).take(subset, axis=1) -> Sw[subset][:, subset]
        You index with a tuple, which NumPy reads as one index for each axis.
        Rows are selected with a list.
""")


@score.variation("plain loops")
def score_by_loops(Sw: Array, Sb: Array, subset: Sequence[int], kind: str = "J2") -> Any:
    if kind == "J4":
        return sum(Sb[i][i] for i in subset) / sum(Sw[i][i] for i in subset)
    inverse = np.linalg.inv([[Sw[i][j] for j in subset] for i in subset])
    return sum(inverse[a][b] * Sb[j][i] for a, i in enumerate(subset) for b, j in enumerate(subset))


@score.variation("generalised eigenvalues")
def score_by_eigenvalues(Sw: Array, Sb: Array, subset: Sequence[int], kind: str = "J2") -> Any:
    import scipy.linalg

    A = np.eye(len(Sw))[:, list(subset)]
    W, B = A.T @ Sw @ A, A.T @ Sb @ A
    return scipy.linalg.eigvalsh(B, W).sum() if kind == "J2" else np.trace(B) / np.trace(W)
