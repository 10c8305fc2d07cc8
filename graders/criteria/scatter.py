"""The scatter matrices, and the mean pairwise distance that their traces add up to."""

from typing import Any

import numpy as np

from assignments.support import criteria as public
from graders.criteria import cases
from graders.criteria.cases import samples
from graders.strategies import Array, Case
from propgrade.author import Exercise, Subject, expect_close, expect_unchanged
from reference import criteria as reference
from reference.criteria import scatter_matrices

scatter = Exercise(
    reference.scatter_matrices,
    returns="Sw: float[X.shape[1], X.shape[1]], Sb: float[X.shape[1], X.shape[1]]",
    forbid={"scikit-learn": ["sklearn"]},
    picture="assignments.support.plots.criteria.draw_scatter",
)


def expect_scatter(scatter: Subject, case: Case) -> None:
    Sw, Sb = scatter(case["X"], case["labels"], **case["options"])
    scale = case["variance"]
    expect_close(Sw, case["Sw"], "Sw", scale=scale)
    expect_close(Sb, case["Sb"], "Sb", scale=scale)


scatter.public(public.scatter_example, points=0.5)
scatter.public(public.scatter_adds_up, points=1.5, given=samples())
scatter.public(public.scatter_example_with_priors, points=0.5)


# These two judge the formulas. Lost digits cost only the smaller properties.
@scatter.law(points=2, given=samples(), examples=cases.MANY)
def within(scatter: Subject, X: Array, labels: Array, Sw: Array) -> None:
    """Sw is the mean of the class covariances, each weighted by its class's share."""
    expect_close(scatter(X, labels)[0], Sw, "Sw", tolerance=1e-5)


@scatter.law(points=2, given=samples(), examples=cases.MANY)
def between(scatter: Subject, X: Array, labels: Array, Sb: Array) -> None:
    """Sb is the covariance of the class means, each weighted by its class's share."""
    expect_close(scatter(X, labels)[1], Sb, "Sb", tolerance=1e-5)


@scatter.law(points=1, given=samples(priors=True))
def scatter_with_priors(scatter: Subject, **case: Any) -> None:
    """Given priors weigh the classes in Sw, in Sb and in the overall mean."""
    expect_scatter(scatter, case)


@scatter.law(points=0.5, given=samples(named=True), examples=cases.UNSORTED)
def scatter_with_any_labels(scatter: Subject, **case: Any) -> None:
    """Labels may be any numbers or strings."""
    expect_scatter(scatter, case)


@scatter.law(points=0.5, examples=cases.FEW)
def scatter_of_few(scatter: Subject, **case: Any) -> None:
    """One feature, one class, classes of one sample and repeated samples all work."""
    expect_scatter(scatter, case)


@scatter.law(points=0.5, examples=cases.INTEGERS + cases.SCALED)
def scatter_in_any_units(scatter: Subject, **case: Any) -> None:
    """Integers, tiny numbers and huge numbers all work."""
    expect_scatter(scatter, case)


@scatter.law(points=0.5, examples=cases.WEIGHTED)
def scatter_keeps_inputs(scatter: Subject, X: Array, labels: Array, options: Case) -> None:
    """The inputs are left unchanged."""
    scatter(X, labels, **options)
    expect_unchanged(scatter)


PRIORS = "sizes / len(labels) if priors is None else priors"
IGNORED_PRIORS = (
    "priors ignored",
    "You ignore the given priors. They should replace the classes' shares of the samples.",
    {PRIORS: "sizes / len(labels)"},
)
EQUAL_PRIORS = (
    "equal priors by default",
    "You weigh the classes equally when no priors are given. "
    "Each should then weigh as much as its share of the samples.",
    {PRIORS: "np.ones(len(sizes)) / len(sizes) if priors is None else priors"},
)
PRIORS_AS_MET = (
    "priors in order of appearance",
    "You match the priors to the labels in the order in which those first appear. "
    "They follow the sorted labels.",
    {"else priors": "else priors[np.unique(labels, return_index=True)[1].argsort().argsort()]"},
)

scatter.mistake(*IGNORED_PRIORS, minor=True)
scatter.mistake(*EQUAL_PRIORS)
scatter.mistake(*PRIORS_AS_MET, minor=True)
scatter.mistake(
    "divisor Nᵢ − 1",
    "You divide a class's covariance by one less than its size, as np.cov does by default. "
    "Here it divides by the size itself.",
    {"(P / sizes)[index]": "(P / (sizes - 1))[index]"},
)
scatter.mistake(
    "divisor Nᵢ − 1, or 1",
    "You divide a class's covariance by one less than its size, or by 1. "
    "Here it divides by the size itself, so a single sample needs no special case.",
    {"(P / sizes)[index]": "(P / np.maximum(sizes - 1, 1))[index]"},
)
scatter.mistake(
    "sums for covariances",
    "You add up over a class's samples. Its covariance should be their mean.",
    {"(P / sizes)[index]": "P[index]"},
)
scatter.mistake(
    "unweighted overall mean",
    "You take the plain average of the class means. "
    "The overall mean should weigh each by its prior.",
    {"P @ means": "means.mean(axis=0)"},
)
scatter.mistake(
    "overall mean of the samples",
    "You take the mean of all the samples as the overall mean. "
    "With given priors, it should weigh each class mean by its prior.",
    {"P @ means": "X.mean(axis=0)"},
    minor=True,
)
scatter.mistake(
    "Sw about the overall mean",
    "You measure each sample from the overall mean. "
    "Within-class scatter measures it from the mean of its own class.",
    {"X - means[index]": "X - P @ means"},
    worth=0.4,
)
scatter.mistake(
    "Sb as the remainder",
    "You take Sb as the covariance of all the samples less Sw. "
    "That holds only with the default priors; build Sb from the class means.",
    {"(between.T * P) @ between": "np.cov(X.T, bias=True) - Sw"},
    minor=True,
)
scatter.mistake(
    "Sb without priors",
    "You leave the priors out of Sb. Each class's term should be weighted by its prior.",
    {"(between.T * P)": "between.T"},
)
scatter.mistake(
    "inner product in Sb",
    "You add a single number to Sb for each class. Each should add a matrix, an outer product.",
    {"(between.T * P) @ between": "np.full(Sw.shape, P @ (between**2).sum(axis=1))"},
    worth=0.5,
)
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


def expect_trace(distance: Subject, case: Case) -> None:
    result = distance(case["X"], case["labels"], **case["options"])
    trace = case["Sw"].trace() + case["Sb"].trace()
    expect_close(result, trace, "The distance", scale=case["variance"])


pairwise.public(public.pairwise_example, points=0.5)
pairwise.public(public.pairwise_is_variance, points=2, given=samples(), examples=cases.MANY)


@pairwise.law(points=1, given=samples(priors=True))
def pairwise_with_priors(distance: Subject, **case: Any) -> None:
    """With any priors, the result is tr(Sw + Sb)."""
    expect_trace(distance, case)


@pairwise.law(points=0.5, examples=cases.UNSORTED + cases.FEW)
def pairwise_of_any_classes(distance: Subject, **case: Any) -> None:
    """Any labels, one feature, classes of one sample and repeated samples all work."""
    expect_trace(distance, case)


@pairwise.law(points=0.5, examples=cases.INTEGERS + cases.SCALED)
def pairwise_in_any_units(distance: Subject, **case: Any) -> None:
    """Integers, tiny numbers and huge numbers all work."""
    expect_trace(distance, case)


@pairwise.law(points=0.5, examples=cases.WEIGHTED)
def pairwise_keeps_inputs(distance: Subject, X: Array, labels: Array, options: Case) -> None:
    """The inputs are left unchanged."""
    distance(X, labels, **options)
    expect_unchanged(distance)


pairwise.mistake(*IGNORED_PRIORS, minor=True)
pairwise.mistake(*EQUAL_PRIORS)
pairwise.mistake(*PRIORS_AS_MET, minor=True)
pairwise.mistake(
    "missing ½",
    "Your result is twice too large. "
    "The double sum meets every pair twice, which the factor in front makes up for.",
    {"weights / 2": "weights"},
)
pairwise.mistake(
    "unsquared distances",
    "You average the distances. The criterion averages their squares.",
    {"@ squares @": "@ np.sqrt(squares) @"},
)
pairwise.mistake(
    "mean over the features",
    "You average the squared differences over the features. A squared distance is their sum.",
    {"weights / 2": "weights / 2 / X.shape[1]"},
)
pairwise.mistake(
    "only pairs across classes",
    "You count only pairs from different classes. Pairs within one class count too.",
    {"@ squares @": "@ (squares * (index[:, None] != index)) @"},
    worth=0.5,
)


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
