"""Linear separability, threshold units, and naive Bayes as a perceptron."""

from itertools import product

import numpy as np
from scipy.optimize import linprog

from reference.arguments import POSITIVE_COUNT, Array, Rule, checked

FINITE: Rule = (lambda x: np.ndim(x) == 0 and np.isfinite(x), "a finite number")
UNCERTAIN: Rule = (lambda x: 0 < x < 1, "strictly between 0 and 1")


@checked(X="N? n", w="n")
def perceptron_outputs(X: Array, w: Array) -> Array:
    """The perceptron's output for each sample x: 1 if w·x > 0, otherwise 0.

    X has shape (N, n), one sample per row, and w has shape (n,). Returns shape (N,).
    The inputs may hold integers, and are left unchanged.
    """
    return (X @ w > 0).astype(int)


def with_bias(X: Array) -> Array:
    """Each row of X, followed by a 1."""
    return np.column_stack([X, np.ones(len(X))])


@checked(X="N? n", a="n", theta=FINITE)
def absorb_threshold(X: Array, a: Array, theta: float) -> tuple[Array, Array]:
    """The bias trick: inputs and weights for which w·x is the original a·x − theta.

    X has shape (N, n), one sample per row; a has shape (n,); theta is a number.
    Returns (inputs, w). inputs, of shape (N, n + 1), is X with a constant 1 as the last input.
    w has shape (n + 1,). X and a may hold integers, and are left unchanged.
    """
    return with_bias(X), np.append(a, -theta)


@checked(positives="P? n", negatives="Q? n")
def separating_hyperplane(positives: Array, negatives: Array) -> tuple[Array, float] | None:
    """A hyperplane between two sets of points, or None if there is none.

    positives has shape (P, n) and negatives (Q, n), one point per row, with P, Q ≥ 1.
    Returns (a, theta): an array of shape (n,) and a number, with a·x > theta for every positive
    and a·x ≤ theta for every negative. Any such pair will do, and it must be found even when
    the gap is narrow. The inputs may hold integers, and are left unchanged.
    """
    rows = np.vstack([-with_bias(positives), with_bias(negatives)])  # rows @ (a, −theta) ≤ −1
    cost, limits = np.zeros(rows.shape[1]), -np.ones(len(rows))
    result = linprog(cost, A_ub=rows, b_ub=limits, bounds=(None, None))
    return (result.x[:-1], -float(result.x[-1])) if result.success else None


@checked(n=POSITIVE_COUNT)
def boolean_inputs(n: int) -> Array:
    """The 2ⁿ patterns of 0 and 1 as rows, in counting order."""
    return np.array(list(product((0, 1), repeat=n)))


def count_threshold_functions(n: int) -> int:
    """How many Boolean functions of n inputs a perceptron with a threshold can compute."""
    X = boolean_inputs(n)
    tables = boolean_inputs(len(X)) == 1
    return sum(separating_hyperplane(X[true], X[~true]) is not None for true in tables)


@checked(
    (lambda p, q: 0 < np.min([p, q]) <= np.max([p, q]) < 1, "p and q must lie inside (0, 1)"),
    p="n",
    q="n",
    prior=UNCERTAIN,
)
def naive_bayes_weights(p: Array, q: Array, prior: float) -> tuple[Array, float]:
    """Two-class naive Bayes on 0/1 features, as a perceptron.

    p[j] is P(xⱼ = 1 | +) and q[j] is P(xⱼ = 1 | −), both of shape (n,); prior is P(+). All lie
    strictly between 0 and 1, but may be tiny, and n may be in the hundreds.
    Returns (w, b): an array of shape (n,) and a number, such that w·x + b is the natural
    logarithm of P(+ | x) / P(− | x) for every x. The inputs are left unchanged.
    """
    present, absent = np.log(p / q), np.log((1 - p) / (1 - q))
    return present - absent, float(np.log(prior / (1 - prior)) + absent.sum())


def smoothed_frequencies(X: Array) -> Array:
    """Laplace's estimate of the probability of a 1 in each column."""
    return np.asarray((X.sum(axis=0) + 1) / (len(X) + 2))


@checked(
    (
        lambda positives, negatives: np.isin(np.vstack([positives, negatives]), (0, 1)).all(),
        "every feature must be 0 or 1",
    ),
    positives="P n",
    negatives="Q n",
)
def fit_naive_bayes(positives: Array, negatives: Array) -> tuple[Array, float]:
    """The naive Bayes perceptron of a training set, with Laplace smoothing.

    positives has shape (P, n) and negatives (Q, n): integers 0 and 1, one sample per row, with
    P, Q ≥ 1. A feature that is 1 in k of a class's m samples gets the probability
    (k + 1) / (m + 2). The prior is the positives' share of all samples, not smoothed.
    Returns (w, b) as naive_bayes_weights does. The inputs are left unchanged.
    """
    p, q = smoothed_frequencies(positives), smoothed_frequencies(negatives)
    return naive_bayes_weights(p, q, len(positives) / (len(positives) + len(negatives)))


@checked(X="N? n", w="n", b=FINITE)
def posterior(X: Array, w: Array, b: float) -> Array:
    """P(+ | x) for each row x, where w·x + b is the log posterior odds."""
    return np.asarray(np.exp(-np.logaddexp(0, -(X @ w + b))))
