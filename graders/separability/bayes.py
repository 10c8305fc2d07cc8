"""Naive Bayes as a perceptron."""

import math

import numpy as np

from assignments.support import separability as public
from graders.separability import cases
from graders.separability.cases import bayes_model
from graders.strategies import Array
from propgrade.author import Exercise, Subject, expect_close, expect_unchanged
from reference import separability as reference
from reference.separability import naive_bayes_weights

weights = Exercise(reference.naive_bayes_weights, returns="w: float[len(p)], b: float")
weights_model = weights.reference

weights.public(public.weighs_one_feature, points=0.5)
weights.public(public.gives_the_log_odds, points=2.5, given=cases.bayes_models())


@weights.law(points=1, given=cases.bayes_models())
def weighs_each_feature(weights: Subject, p: Array, q: Array, prior: float) -> None:
    """Switching feature j on changes the log posterior odds by w[j]."""
    expect_close(weights(p, q, prior)[0], weights_model(p, q, prior)[0], "w")


@weights.law(
    points=0.5,
    examples=[
        bayes_model([1e-20, 0.5], [0.5, 1e-15], 0.5, [1, 1]),
        bayes_model([0.5], [0.25], 1e-20, [0]),
        bayes_model([0.999] * 200, [0.1] * 200, 0.5, [0] * 200),
    ],
)
def takes_extreme_models(
    weights: Subject, p: Array, q: Array, prior: float, x: Array, log_odds: float
) -> None:
    """Tiny probabilities, and hundreds of features, still give the log posterior odds."""
    public.gives_the_log_odds(weights, p, q, prior, x, log_odds)


@weights.law(points=0.5)
def leaves_probabilities_unchanged(weights: Subject) -> None:
    """p and q are left unchanged."""
    weights(np.array([0.8, 0.3]), np.array([0.4, 0.1]), 0.25)
    expect_unchanged(weights)


weights.mistake(
    "absent features ignored",
    "You count only the features that are 1. "
    "A feature that is 0 is evidence too, with the probabilities 1 − p and 1 − q.",
    {"present - absent": "present", " + absent.sum()": ""},
    worth=0.4,
)
weights.mistake(
    "bias from the prior alone",
    "Your bias holds only the prior. "
    "b should be the log odds when every feature is 0, and those zeros are evidence too.",
    {" + absent.sum()": ""},
    worth=0.5,
)
weights.mistake(
    "prior ignored",
    "You leave the prior out. The classes need not be equally likely before the features are seen.",
    {"np.log(prior / (1 - prior)) + ": ""},
)
weights.mistake(
    "prior for its odds",
    "You take the logarithm of the prior itself. It should enter as odds: P(+) against P(−).",
    {"prior / (1 - prior)": "prior"},
)
weights.mistake(
    "threshold for bias",
    "You return the threshold as b. b is added to w·x, so it should be minus the threshold.",
    {"float(np.log": "-float(np.log"},
)
weights.mistake(
    "product underflows",
    "You multiply hundreds of probabilities, which rounds to zero. A sum of logarithms is safe.",
    {"absent.sum()": "np.log(np.prod(1 - p) / np.prod(1 - q))"},
    minor=True,
)


@weights.variation("plain loops")
def weights_with_loops(p: Array, q: Array, prior: float) -> tuple[list[float], float]:
    w, b = [], math.log(prior) - math.log(1 - prior)
    for pj, qj in zip(p, q):
        w.append(math.log(pj * (1 - qj) / (qj * (1 - pj))))
        b += math.log((1 - pj) / (1 - qj))
    return w, b


@weights.variation("logits")
def weights_with_logits(p: Array, q: Array, prior: float) -> tuple[Array, float]:
    from scipy.special import logit

    return logit(p) - logit(q), logit(prior) + np.log1p(-p).sum() - np.log1p(-q).sum()


fit = Exercise(
    reference.fit_naive_bayes,
    returns="w: float[positives.shape[1]], b: float",
    builds_on=[weights],
    forbid={"scikit-learn": ["sklearn"]},
)

fit.public(public.fits_and, points=0.5)
fit.public(public.treats_classes_alike, points=0.5, given=cases.training_sets(), weak=True)


def from_counts(positives: Array, negatives: Array) -> tuple[Array, float]:
    """The weights straight from the smoothed counts of ones and zeros."""
    P, Q = len(positives), len(negatives)
    plus, minus = positives.sum(axis=0), negatives.sum(axis=0)
    ones, zeros = np.log((plus + 1) / (minus + 1)), np.log((P - plus + 1) / (Q - minus + 1))
    return ones - zeros, math.log(P / Q) + zeros.sum() + len(ones) * math.log((Q + 2) / (P + 2))


@fit.law(points=2, given=cases.training_sets())
def smooths_the_counts(fit: Subject, positives: Array, negatives: Array) -> None:
    """The weights are those of the Laplace-smoothed frequencies."""
    expect_close(fit(positives, negatives)[0], from_counts(positives, negatives)[0], "w")


@fit.law(points=1.5, given=cases.training_sets())
def uses_the_class_shares(fit: Subject, positives: Array, negatives: Array) -> None:
    """b is the log odds of the all-zero pattern, with the classes' shares as priors."""
    expect_close(fit(positives, negatives)[1], from_counts(positives, negatives)[1], "b")


@fit.law(points=0.5)
def leaves_training_sets_unchanged(fit: Subject) -> None:
    """The samples are left unchanged."""
    fit(np.array([[1, 0], [1, 1]]), np.array([[0, 1], [0, 0], [1, 1]]))
    expect_unchanged(fit)


PRIOR = "len(positives) / (len(positives) + len(negatives))"

fit.mistake(
    "no smoothing",
    "You use the plain frequencies. They need smoothing, or a feature that a class never shows "
    "gets probability 0, and no logarithm.",
    {"(X.sum(axis=0) + 1) / (len(X) + 2)": "X.mean(axis=0)"},
    worth=0.4,
)
fit.mistake(
    "smoothed by the number of features",
    "You add the number of features to the denominator. "
    "Smoothing adds one count for each value of a feature, however many features there are.",
    {"len(X) + 2": "len(X) + X.shape[1]"},
)
fit.mistake(
    "one imaginary sample",
    "You add only one imaginary sample. "
    "Smoothing adds an imaginary 0 as well as an imaginary 1, and both count as samples.",
    {"len(X) + 2": "len(X) + 1"},
)
fit.mistake(
    "equal priors",
    "You give both classes the prior ½. It should be the positives' share of the samples.",
    {PRIOR: "0.5"},
)
fit.mistake(
    "smoothed prior",
    "You smooth the prior too. Only the features' probabilities should be smoothed.",
    {PRIOR: "(len(positives) + 1) / (len(positives) + len(negatives) + 2)"},
    minor=True,
)
fit.mistake(
    "prior of the negatives",
    "You take the negatives' share as the prior. It should be the positives' share.",
    {PRIOR: "1 - " + PRIOR},
)
fit.variation("from the counts")(from_counts)


@fit.variation("plain loops")
def fit_with_loops(positives: Array, negatives: Array) -> tuple[Array, float]:
    p = [(list(column).count(1) + 1) / (len(column) + 2) for column in zip(*positives)]
    q = [(list(column).count(1) + 1) / (len(column) + 2) for column in zip(*negatives)]
    return naive_bayes_weights(np.array(p), np.array(q), 1 / (1 + len(negatives) / len(positives)))
