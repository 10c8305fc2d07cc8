"""The distance criteria J1 to J5."""

import math
from typing import Any

import numpy as np

from assignments.support import criteria as public
from assignments.support.criteria import expect_criteria
from graders.criteria import cases
from graders.criteria.cases import WIDE_PAIR, scatter_pairs
from propgrade.author import Array, Exercise, Subject, example, expect_close, laws
from reference import criteria as reference


def without_noise(J: tuple[float, ...], Sw: Array, Sb: Array) -> tuple[float, ...]:
    """A finite J3 for a singular Sb is rounding noise, which differs from method to method."""
    is_noise = math.isfinite(J[2]) and reference.is_singular(Sb)
    return (*J[:2], 0.0 if is_noise else J[2], *J[3:])


criteria = Exercise(
    reference.distance_criteria,
    returns="J1: float, J2: float, J3: extended, J4: float, J5: float",
    essence=without_noise,
)

criteria.public(public.criteria_example, points=0.5)
criteria.public(public.criteria_ignore_coordinates, points=1, given=scatter_pairs(), weak=True)
criteria.public(
    public.criteria_of_singular_sb,
    points=1,
    given=scatter_pairs(singular=True),
    examples=cases.SINGULAR_PAIRS,
)
laws.agrees(
    criteria, 1.5, scatter_pairs(), examples=WIDE_PAIR, part=["J1", "J4"], tolerance=1e-8
).named("traces", "J1 is the sum of the two traces, and J4 is their ratio.")
laws.agrees(criteria, 1.5, scatter_pairs(), examples=WIDE_PAIR, part="J2", tolerance=1e-8).named(
    "sum_of_eigenvalues", "J2 is the sum of the eigenvalues ℓ of Sw⁻¹Sb."
)
laws.agrees(
    criteria, 1.5, scatter_pairs(), examples=WIDE_PAIR, part=["J3", "J5"], tolerance=1e-8
).named("determinants", "J3 is the sum of ln ℓ, and J5 is the product of 1 + ℓ.")


@criteria.law(points=0.5, examples=cases.PLAIN_PAIRS + cases.SCALED_PAIRS)
def criteria_in_any_units(criteria: Subject, Sw: Array, Sb: Array, J: list[float]) -> None:
    """One feature, integers and any scale work: a small Sb need not be singular."""
    result = criteria(Sw, Sb)
    expect_close(result[0], J[0], "J1", scale=J[0])
    expect_criteria(result, J, 2, 3, 4, 5)


FULL_PAIR = [example(Sw=[[2.0, 1], [1, 3]], Sb=[[1.0, 1], [1, 4]])]
laws.keeps_inputs(criteria, 0.5, examples=FULL_PAIR, name="criteria_keep_inputs")

criteria.mistake_table("""
    elementwise division (worth 0.5): np.trace(ratio) -> np.trace(Sb / Sw)
        You divide Sb by Sw entry by entry. Sw⁻¹Sb involves the inverse of the whole matrix.
    elementwise product: np.trace(ratio) -> np.trace(np.linalg.inv(Sw) * Sb)
        You multiply Sw⁻¹ and Sb entry by entry, as * does. It should be a matrix product.
    J4 upside down: np.trace(Sb) / np.trace(Sw) -> np.trace(Sw) / np.trace(Sb)
        Your J4 is upside down. It should grow as the classes move apart.
    J3 in bits: .logabsdet -> .logabsdet / np.log(2)
        You take J3's logarithm to base 2. It should be the natural logarithm.
    J3 in base 10: .logabsdet -> .logabsdet / np.log(10)
        You take J3's logarithm to base 10. It should be the natural logarithm.
    J5 from Sb alone: np.eye(len(Sw)) + ratio -> ratio
        You put the determinant of Sb in the numerator of J5.
        It should be that of the total scatter.
    trusting a computed determinant (minor): is_singular(Sb) else -> np.linalg.det(Sb) <= 0 else
        You trust the sign of a computed determinant, which for a singular matrix is rounding noise.
        Compare the smallest eigenvalue with the largest.
    absolute threshold (minor): is_singular(Sb) else -> np.linalg.det(Sb) <= 1e-12 else
        You compare the determinant of Sb with a fixed threshold.
        Whether Sb is singular must not depend on the units of the data.
    absolute threshold for eigenvalues (minor): 1e-12 * eigenvalues.max() -> 1e-12
        You compare the smallest eigenvalue of Sb with a fixed threshold.
        It should count as zero only in comparison with the largest.
""")
criteria.equivalent(
    "return bool(eigenvalues.min() < 1e-12 * eigenvalues.max())",
    "Only Sb = 0 meets the threshold exactly, and its logarithm is −∞ anyway.",
)


@criteria.variation("generalised eigenvalues")
def criteria_by_eigenvalues(Sw: Array, Sb: Array) -> Any:
    import scipy.linalg

    ratios = scipy.linalg.eigvalsh(Sb, Sw)
    J3 = np.log(ratios).sum() if ratios[0] > 1e-12 * ratios[-1] else -np.inf
    return np.array(
        [(Sw + Sb).trace(), ratios.sum(), J3, Sb.trace() / Sw.trace(), np.prod(1 + ratios)]
    )


@criteria.variation("inverse, determinants and rank")
def criteria_by_determinants(Sw: Array, Sb: Array) -> Any:
    det, n = np.linalg.det, len(Sw)
    inverse = np.linalg.inv(Sw)
    within, between = sum(Sw[i][i] for i in range(n)), sum(Sb[i][i] for i in range(n))
    J2 = sum(inverse[i][j] * Sb[j][i] for i in range(n) for j in range(n))
    J3 = math.log(det(Sb) / det(Sw)) if np.linalg.matrix_rank(Sb) == n else -math.inf
    return [within + between, J2, J3, between / within, det(Sw + Sb) / det(Sw)]
