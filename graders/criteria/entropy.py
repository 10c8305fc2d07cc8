"""Generalised entropy, and the criterion that averages it over discrete features."""

import math
from typing import Any

import numpy as np

from assignments.support import criteria as public
from graders.criteria import cases
from graders.criteria.cases import ALPHAS, discrete_samples, posterior, posteriors
from propgrade.author import Array, Exercise, example, laws
from reference import criteria as reference
from reference.criteria import generalized_entropy

entropy = Exercise(reference.generalized_entropy, returns="entropy: float")

entropy.public(public.entropy_example, points=0.5)
entropy.public(public.entropy_of_a_product, points=0.5, given=posteriors(1, *ALPHAS), weak=True)
entropy.public(
    public.entropy_ignores_zeros,
    points=1,
    given=posteriors(1, 0.5, 2, 1.0, zeros=True),
    examples=[posterior([0.5, 0, 0.5], alpha) for alpha in (1, 0.25)],
)
laws.agrees(entropy, 2, posteriors(*ALPHAS)).named(
    "any_order", "For α ≠ 1 the entropy follows the formula, which gives a fair coin the entropy 1."
)
laws.agrees(entropy, 1.5, posteriors(1, 1.0)).named(
    "shannon", "For α = 1 it is Shannon's entropy, in bits."
)
laws.agrees(entropy, 0.5, examples=cases.DELICATE).named(
    "delicate", "Tiny probabilities count, many classes work, and an α near 1 is not taken for 1."
)
laws.takes_integers(
    entropy, 0.5, examples=cases.AWKWARD, unchanged=True, name="entropy_keeps_input"
)

entropy.mistake_table("""
    natural logarithm: np.log2(p) -> np.log(p)
        You take the natural logarithm at α = 1. The entropy should be in bits.
    Tsallis or Gini scaling (worth 0.5): np.expm1((1 - alpha) * np.log(2)) -> (1 - alpha)
        You divide by 1 − α. The denominator should give a fair coin the entropy 1 for every α.
    exponent reversed: np.expm1((1 - alpha) * np.log(2)) -> np.expm1((alpha - 1) * np.log(2))
        The exponent in your denominator has the wrong sign. Entropy is never negative.
    missing minus: -p @ -> p @
        Your entropy at α = 1 is negative, like the logarithm of a probability.
        It should be positive.
    nan at zero (minor): p = p[p > 0] -> p = p if alpha == 1 else p[p > 0]
        You compute 0·log 0, which NumPy makes nan. It should count as 0.
    α near 1 taken for 1 (minor): alpha == 1 -> abs(alpha - 1) < 0.01
        You use Shannon's formula when α is only close to 1.
        It is the limit at α = 1 itself; close by, the general formula still holds.
    small probabilities dropped (minor): p[p > 0] -> p[p > 1e-12]
        You drop tiny probabilities. For small α they add entropy; only exact zeros add none.
""")


@entropy.variation("plain loops")
def entropy_by_loops(p: Array, alpha: float) -> float:
    total = 0.0
    for x in p.tolist():
        if x != 0:
            total += -x * math.log(x, 2) if alpha == 1 else x**alpha
    return total if alpha == 1 else (total - 1) / (2 ** (1 - alpha) - 1)


@entropy.variation("the plain formula")
def entropy_by_formula(p: Array, alpha: float) -> Any:
    if np.isclose(alpha, 1):
        return -np.sum(p * np.log2(np.where(p == 0, 1, p)))
    return (1 - np.sum(p**alpha)) / (1 - 2 ** (1 - alpha))


criterion = Exercise(reference.entropy_criterion, returns="criterion: float", builds_on=[entropy])

criterion.public(public.cells_example, points=0.5)
criterion.public(public.cells_of_xor, points=0.5)
criterion.public(public.a_feature_never_hurts, points=0.5, given=discrete_samples(2, 3), weak=True)

LOPSIDED = [example(X=[[0], [0], [0], [1]], labels=[0, 0, 1, 1], alpha=1)]
laws.agrees(criterion, 2, discrete_samples(1, 1, alphas=[1]), examples=LOPSIDED).named(
    "one_feature",
    "With one feature, each value's Shannon entropy counts as often as that value occurs.",
)
laws.agrees(criterion, 1.5, discrete_samples(2, 4)).named(
    "whole_rows", "For any α, samples share a cell exactly when their whole rows are equal."
)
laws.agrees(criterion, 0.5, examples=cases.ODD_CELLS).named(
    "any_values", "Features may be any integers, and labels any numbers or strings."
)

UNSORTED = [example(X=[[2, 1], [1, 3], [2, 1], [1, 2]], labels=[1, 0, 0, 1], alpha=2)]
laws.keeps_inputs(criterion, 0.5, examples=UNSORTED, name="criterion_keeps_inputs")

criterion.mistake_table("""
    cells weighted equally (worth 0.5): len(members) * generalized -> generalized
        total / len(X) -> total / len(cells)
        You weigh all the cells equally.
        The mean runs over the samples, so a cell with more samples should weigh more.
    sum for mean: total / len(X) -> total
        You add up over the samples. The criterion should be their mean.
    features ignored (worth 0.2): tuple(row) -> ()
        You take the mix of classes in the whole data set. The posterior is the mix within one cell.
    shares of all the samples: counts / len(members) -> counts / len(X)
        You divide a cell's class counts by the number of all the samples.
        A posterior should sum to 1 within its cell.
    first feature only (worth 0.5): tuple(row) -> row[0]
        You form the cells from the first feature alone.
        A cell is defined by all the features together.
    always Shannon: len(members), alpha) -> len(members), 1)
        You always use Shannon's entropy. The entropy of each cell should depend on α.
    rows joined as text (minor): tuple(row) -> "".join(map(str, row))
        You join a row's entries as text, so (1, 11) and (11, 1) share a cell.
        Different rows belong in different cells.
""")


@criterion.variation("sample by sample")
def criterion_by_samples(X: Array, labels: Array, alpha: float) -> float:
    rows, total = X.tolist(), 0.0
    for row in rows:
        cell = [label for other, label in zip(rows, labels) if other == row]
        shares = [cell.count(label) / len(cell) for label in set(labels)]
        total += generalized_entropy(np.array(shares), alpha)
    return total / len(rows)


@criterion.variation("contingency table")
def criterion_by_table(X: Array, labels: Array, alpha: float) -> Any:
    cell = np.unique(X, axis=0, return_inverse=True)[1].ravel()
    label = np.unique(labels, return_inverse=True)[1]
    table = np.zeros((cell.max() + 1, label.max() + 1))
    np.add.at(table, (cell, label), 1)
    entropies = [generalized_entropy(row / row.sum(), alpha) for row in table]
    return np.average(entropies, weights=table.sum(axis=1))
