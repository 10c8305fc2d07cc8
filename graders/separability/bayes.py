"""Naive Bayes as a perceptron."""

import math

import numpy as np

from assignments.support import separability as public
from graders.separability import cases
from graders.separability.cases import bayes_model
from propgrade.author import Array, Exercise, example, laws
from reference import separability as reference
from reference.separability import naive_bayes_weights

weights = Exercise(reference.naive_bayes_weights, returns="w: float[len(p)], b: float")

weights.public(public.weighs_one_feature, points=0.5)
weights.public(public.gives_the_log_odds, points=2.5, given=cases.bayes_models())
laws.agrees(weights, 1, cases.bayes_models(), part="w").named(
    "weighs_each_feature", "Switching feature j on changes the log posterior odds by w[j]."
)

EXTREME = [
    bayes_model([1e-20, 0.5], [0.5, 1e-15], 0.5, [1, 1]),
    bayes_model([0.5], [0.25], 1e-20, [0]),
    bayes_model([0.999] * 200, [0.1] * 200, 0.5, [0] * 200),
]
laws.passes(weights, 0.5, examples=EXTREME, check=public.gives_the_log_odds).named(
    "takes_extreme_models",
    "Tiny probabilities, and hundreds of features, still give the log posterior odds.",
)

MODEL = [example(p=[0.8, 0.3], q=[0.4, 0.1], prior=0.25)]
laws.keeps_inputs(weights, 0.5, examples=MODEL, name="leaves_probabilities_unchanged")

weights.mistake_table("""
    absent features ignored (worth 0.4): present - absent -> present
        + absent.sum() ->
        You count only the features that are 1.
        A feature that is 0 is evidence too, with the probabilities 1 − p and 1 − q.
    bias from the prior alone (worth 0.5): + absent.sum() ->
        Your bias holds only the prior. b should be the log odds when every feature is 0, and those
        zeros are evidence too.
    prior ignored: np.log(prior / (1 - prior)) + ->
        You leave the prior out.
        The classes need not be equally likely before the features are seen.
    prior for its odds: prior / (1 - prior) -> prior
        You take the logarithm of the prior itself. It should enter as odds: P(+) against P(−).
    threshold for bias: float(np.log -> -float(np.log
        You return the threshold as b. b is added to w·x, so it should be minus the threshold.
    product underflows (minor): absent.sum() -> np.log(np.prod(1 - p) / np.prod(1 - q))
        You multiply hundreds of probabilities, which rounds to zero. A sum of logarithms is safe.
""")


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
laws.agrees(fit, 2, cases.training_sets(), part="w").named(
    "smooths_the_counts", "The weights are those of the Laplace-smoothed frequencies."
)
laws.agrees(fit, 1.5, cases.training_sets(), part="b").named(
    "uses_the_class_shares",
    "b is the log odds of the all-zero pattern, with the classes' shares as priors.",
)

SAMPLES = [example(positives=[[1, 0], [1, 1]], negatives=[[0, 1], [0, 0], [1, 1]])]
laws.keeps_inputs(fit, 0.5, examples=SAMPLES, name="leaves_training_sets_unchanged")

fit.mistake_table("""
    no smoothing (worth 0.4): (X.sum(axis=0) + 1) / (len(X) + 2) -> X.mean(axis=0)
        You use the plain frequencies. They need smoothing, or a feature that a class never shows
        gets probability 0, and no logarithm.
    smoothed by the number of features: len(X) + 2 -> len(X) + X.shape[1]
        You add the number of features to the denominator.
        Smoothing adds one count for each value of a feature, however many features there are.
    one imaginary sample: len(X) + 2 -> len(X) + 1
        You add only one imaginary sample.
        Smoothing adds an imaginary 0 as well as an imaginary 1, and both count as samples.
    equal priors: len(positives) / (len(positives) + len(negatives)) -> 0.5
        You give both classes the prior ½. It should be the positives' share of the samples.
    smoothed prior (minor): len(positives) / (len(positives) + len(negatives))
        -> (len(positives) + 1) / (len(positives) + len(negatives) + 2)
        You smooth the prior too. Only the features' probabilities should be smoothed.
    prior of the negatives: q, len(positives) / -> q, 1 - len(positives) /
        You take the negatives' share as the prior. It should be the positives' share.
""")


@fit.variation("from the counts")
def from_counts(positives: Array, negatives: Array) -> tuple[Array, float]:
    """The weights straight from the smoothed counts of ones and zeros."""
    P, Q = len(positives), len(negatives)
    plus, minus = positives.sum(axis=0), negatives.sum(axis=0)
    ones, zeros = np.log((plus + 1) / (minus + 1)), np.log((P - plus + 1) / (Q - minus + 1))
    return ones - zeros, math.log(P / Q) + zeros.sum() + len(ones) * math.log((Q + 2) / (P + 2))


@fit.variation("plain loops")
def fit_with_loops(positives: Array, negatives: Array) -> tuple[Array, float]:
    p = [(list(column).count(1) + 1) / (len(column) + 2) for column in zip(*positives)]
    q = [(list(column).count(1) + 1) / (len(column) + 2) for column in zip(*negatives)]
    return naive_bayes_weights(np.array(p), np.array(q), 1 / (1 + len(negatives) / len(positives)))
