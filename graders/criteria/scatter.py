"""The scatter matrices, and the mean pairwise distance that their traces add up to."""

from typing import Any

import numpy as np

from assignments.support import criteria as public
from graders.criteria import cases
from graders.criteria.cases import samples
from propgrade.author import Array, Exercise, Subject, expect_close, laws
from propgrade.author.strategies import Case
from reference import criteria as reference
from reference.criteria import scatter_matrices

scatter = Exercise(
    reference.scatter_matrices,
    returns="Sw: float[X.shape[1], X.shape[1]], Sb: float[X.shape[1], X.shape[1]]",
    forbid={"scikit-learn": ["sklearn"]},
    picture="assignments.support.plots.criteria.draw_scatter",
)


def has_scatter(
    scatter: Subject, X: Array, labels: Array, options: Case, Sw: Array, Sb: Array, variance: float
) -> None:
    within, between = scatter(X, labels, **options)
    expect_close(within, Sw, "Sw", scale=variance)
    expect_close(between, Sb, "Sb", scale=variance)


scatter.public(public.scatter_example, points=0.5)
scatter.public(public.scatter_adds_up, points=1.5, given=samples())
scatter.public(public.scatter_example_with_priors, points=0.5)

# These two judge the formulas. Lost digits cost only the smaller properties.
laws.agrees(scatter, 2, samples(), examples=cases.MANY, part="Sw", tolerance=1e-5).named(
    "within", "Sw is the mean of the class covariances, each weighted by its class's share."
)
laws.agrees(scatter, 2, samples(), examples=cases.MANY, part="Sb", tolerance=1e-5).named(
    "between", "Sb is the covariance of the class means, each weighted by its class's share."
)
laws.passes(scatter, 1, samples(priors=True), check=has_scatter).named(
    "scatter_with_priors", "Given priors weigh the classes in Sw, in Sb and in the overall mean."
)
laws.passes(scatter, 0.5, samples(named=True), examples=cases.UNSORTED, check=has_scatter).named(
    "scatter_with_any_labels", "Labels may be any numbers or strings."
)
laws.passes(scatter, 0.5, examples=cases.FEW, check=has_scatter).named(
    "scatter_of_few", "One feature, one class, classes of one sample and repeated samples all work."
)
laws.passes(scatter, 0.5, examples=cases.INTEGERS + cases.SCALED, check=has_scatter).named(
    "scatter_in_any_units", "Integers, tiny numbers and huge numbers all work."
)
laws.keeps_inputs(scatter, 0.5, examples=cases.WEIGHTED, name="scatter_keeps_inputs")


def add_prior_mistakes(exercise: Exercise) -> None:
    exercise.mistake_table("""
        priors ignored (minor): if priors is None else priors ->
            You ignore the given priors. They should replace the classes' shares of the samples.
        equal priors by default: sizes / len(labels) -> np.ones(len(sizes)) / len(sizes)
            You weigh the classes equally when no priors are given.
            Each should then weigh as much as its share of the samples.
        priors in order of appearance (minor): else priors
            -> else priors[np.unique(labels, return_index=True)[1].argsort().argsort()]
            You match the priors to the labels in the order in which those first appear.
            They follow the sorted labels.
    """)


add_prior_mistakes(scatter)
scatter.mistake_table("""
    divisor Nᵢ − 1: (P / sizes)[index] -> (P / (sizes - 1))[index]
        You divide a class's covariance by one less than its size, as np.cov does by default.
        Here it divides by the size itself.
    divisor Nᵢ − 1, or 1: (P / sizes)[index] -> (P / np.maximum(sizes - 1, 1))[index]
        You divide a class's covariance by one less than its size, or by 1.
        Here it divides by the size itself, so a single sample needs no special case.
    sums for covariances: (P / sizes)[index] -> P[index]
        You add up over a class's samples. Its covariance should be their mean.
    unweighted overall mean: P @ means -> means.mean(axis=0)
        You take the plain average of the class means.
        The overall mean should weigh each by its prior.
    overall mean of the samples (minor): P @ means -> X.mean(axis=0)
        You take the mean of all the samples as the overall mean.
        With given priors, it should weigh each class mean by its prior.
    Sw about the overall mean (worth 0.4): X - means[index] -> X - P @ means
        You measure each sample from the overall mean.
        Within-class scatter measures it from the mean of its own class.
    Sb as the remainder (minor): (between.T * P) @ between -> np.cov(X.T, bias=True) - Sw
        You take Sb as the covariance of all the samples less Sw.
        That holds only with the default priors; build Sb from the class means.
    Sb without priors: (between.T * P) -> between.T
        You leave the priors out of Sb. Each class's term should be weighted by its prior.
    inner product in Sb (worth 0.5):
        (between.T * P) @ between -> np.full(Sw.shape, P @ (between**2).sum(axis=1))
        You add a single number to Sb for each class. Each should add a matrix, an outer product.
""")
scatter.mistake(
    "centring in place",
    "You subtract the class means in place, which changes the caller's data. Work on a copy.",
    {"return Sw, Sb": "X[:] = within\n    return Sw, Sb"},
    minor=True,
)


@scatter.variation("plain loops")
def scatter_by_loops(X: Array, labels: Array, priors: Array | None = None) -> Any:
    features = range(X.shape[1])
    groups = [[x for x, y in zip(X.tolist(), labels) if y == k] for k in sorted(set(labels))]
    P = [len(group) / len(X) for group in groups] if priors is None else list(priors)
    means = [[sum(x[a] for x in group) / len(group) for a in features] for group in groups]
    m = [sum(p * mean[a] for p, mean in zip(P, means)) for a in features]
    Sw, Sb = ([[0.0 for _ in features] for _ in features] for _ in range(2))
    for p, group, mean in zip(P, groups, means):
        for a in features:
            for b in features:
                Sw[a][b] += p * sum((x[a] - mean[a]) * (x[b] - mean[b]) for x in group) / len(group)
                Sb[a][b] += p * (mean[a] - m[a]) * (mean[b] - m[b])
    return [Sw, Sb]


@scatter.variation("raw moments")
def scatter_by_moments(X: Array, labels: Array, priors: Array | None = None) -> Any:
    groups = [X[labels == k] for k in np.unique(labels)]
    P = [len(group) / len(X) for group in groups] if priors is None else priors
    means = np.array([group.mean(axis=0) for group in groups])
    second = sum(p * group.T @ group / len(group) for p, group in zip(P, groups))
    of_means = np.einsum("i,ia,ib->ab", P, means, means)
    return second - of_means, of_means - np.outer(P @ means, P @ means)


@scatter.variation("np.cov")
def scatter_by_cov(X: Array, labels: Array, priors: Array | None = None) -> Any:
    groups = [X[labels == k] for k in np.unique(labels)]
    P = [len(group) / len(X) for group in groups] if priors is None else priors
    Sw = sum(p * np.cov(group.T, bias=True) for p, group in zip(P, groups))
    Sb = np.cov(np.array([group.mean(axis=0) for group in groups]).T, bias=True, aweights=P)
    return np.atleast_2d(Sw), np.atleast_2d(Sb)


pairwise = Exercise(
    reference.mean_pairwise_distance, returns="distance: float", builds_on=[scatter]
)


def is_trace(
    distance: Subject, X: Array, labels: Array, options: Case, Sw: Array, Sb: Array, variance: float
) -> None:
    expect_close(distance(X, labels, **options), np.trace(Sw + Sb), "The distance", scale=variance)


pairwise.public(public.pairwise_example, points=0.5)
pairwise.public(public.pairwise_is_variance, points=2, given=samples(), examples=cases.MANY)
laws.passes(pairwise, 1, samples(priors=True), check=is_trace).named(
    "pairwise_with_priors", "With any priors, the result is tr(Sw + Sb)."
)
laws.passes(pairwise, 0.5, examples=cases.UNSORTED + cases.FEW, check=is_trace).named(
    "pairwise_of_any_classes",
    "Any labels, one feature, classes of one sample and repeated samples all work.",
)
laws.passes(pairwise, 0.5, examples=cases.INTEGERS + cases.SCALED, check=is_trace).named(
    "pairwise_in_any_units", "Integers, tiny numbers and huge numbers all work."
)
laws.keeps_inputs(pairwise, 0.5, examples=cases.WEIGHTED, name="pairwise_keeps_inputs")

add_prior_mistakes(pairwise)
pairwise.mistake_table("""
    missing ½: weights / 2 -> weights
        Your result is twice too large.
        The double sum meets every pair twice, which the factor in front makes up for.
    unsquared distances: @ squares @ -> @ np.sqrt(squares) @
        You average the distances. The criterion averages their squares.
    mean over the features: weights / 2 -> weights / 2 / X.shape[1]
        You average the squared differences over the features. A squared distance is their sum.
    only pairs across classes (worth 0.5): @ squares @ -> @ (squares * (index[:, None] != index)) @
        You count only pairs from different classes. Pairs within one class count too.
""")


@pairwise.variation("plain loops")
def pairwise_by_loops(X: Array, labels: Array, priors: Array | None = None) -> float:
    groups = [[x for x, y in zip(X.tolist(), labels) if y == k] for k in sorted(set(labels))]
    P = [len(group) / len(X) for group in groups] if priors is None else priors
    total = 0.0
    for p, first in zip(P, groups):
        for q, second in zip(P, groups):
            squares = sum((a - b) ** 2 for x in first for y in second for a, b in zip(x, y))
            total += p * q * squares / (len(first) * len(second))
    return total / 2


@pairwise.variation("by the trace")
def pairwise_by_trace(X: Array, labels: Array, priors: Array | None = None) -> Any:
    Sw, Sb = scatter_matrices(X, labels, priors)
    return np.trace(Sw + Sb)
