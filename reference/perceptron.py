"""The perceptron learning rule, its convergence bound, and Ertel's noise experiment."""

from collections.abc import Iterator

import numpy as np

from reference.arguments import COUNT, POSITIVE_COUNT, Array, checked
from reference.separability import with_bias


def unit_rows(X: Array) -> Array:
    """The non-zero rows of X, each scaled to length 1."""
    X = X[X.any(axis=1)]
    return np.asarray(X / np.linalg.norm(X, axis=1, keepdims=True))


@checked(positives="P? n", negatives="Q? n", w0="n", max_passes=COUNT)
def train_perceptron(
    positives: Array, negatives: Array, w0: Array, max_passes: int = 1000, normalize: bool = False
) -> tuple[Array, int, int, bool]:
    """The perceptron learning rule, from the weights w0.

    positives has shape (P, n) and negatives (Q, n), one sample per row; w0 has shape (n,).
    No bias input is added. A pass visits the positives in order, then the negatives in order,
    and corrects w at once for each misclassified sample x. At w·x = 0 a positive is
    misclassified and a negative is not. With normalize, a correction uses x/‖x‖ in place of x,
    and a zero vector is skipped: it makes no update. Training stops after a pass without updates,
    or after max_passes passes. The inputs may hold integers, and are left unchanged.

    Returns (w, updates, passes, converged): the final weights, of shape (n,); the number of
    corrections; the number of passes, the last included; and whether training ended with a
    pass without updates.
    """
    if normalize:
        positives, negatives = unit_rows(positives), unit_rows(negatives)
    w = np.array(w0, dtype=float)
    updates = 0
    for passes in range(1, max_passes + 1):
        before = updates
        for x in positives:
            if w.dot(x) <= 0:
                w += x
                updates += 1
        for x in negatives:
            if w.dot(x) > 0:
                w -= x
                updates += 1
        if updates == before:
            return w, updates, passes, True
    return w, updates, max_passes, False


@checked(positives="P? n", negatives="Q? n", w0="n", passes=COUNT)
def visits(
    positives: Array, negatives: Array, w0: Array, passes: int
) -> Iterator[tuple[Array, Array, int]]:
    """Training in slow motion: each sample x, the w that meets it, and the multiple of x added."""
    w = np.array(w0, dtype=float)
    samples = [(x, 1) for x in positives] + [(x, 0) for x in negatives]
    for x, target in samples * passes:
        error = target - int(w.dot(x) > 0)
        yield x, w, error
        w = w + error * x


@checked(positives="P? n", negatives="Q? n")
def heuristic_start(positives: Array, negatives: Array) -> Array:
    """The heuristic initial weights: the sum of the positives minus the sum of the negatives.

    positives has shape (P, n) and negatives (Q, n), one sample per row, with P, Q ≥ 1.
    Returns shape (n,). The inputs may hold integers, and are left unchanged.
    """
    return np.asarray(positives.sum(axis=0) - negatives.sum(axis=0))


def margin(positives: Array, negatives: Array, u: Array) -> float:
    """γ, the least of u·x over the positives and −u·x over the negatives."""
    return float(np.concatenate([positives @ u, -(negatives @ u)]).min())


def radius(positives: Array, negatives: Array) -> float:
    """D, the length of the longest sample."""
    return float(np.linalg.norm(np.vstack([positives, negatives]), axis=1).max())


@checked(
    (
        lambda positives, negatives, u: margin(positives, negatives, u) > 0,
        "u must separate the samples strictly",
    ),
    positives="P? n",
    negatives="Q? n",
    u="n",
    w0="n",
)
def novikoff_bound(positives: Array, negatives: Array, u: Array, w0: Array) -> float:
    """Novikoff's bound on the number of updates that training from w0 can make.

    positives has shape (P, n) and negatives (Q, n), with P, Q ≥ 1; u and w0 have shape (n,).
    u separates strictly: u·x > 0 for the positives and u·x < 0 for the negatives. It gives a
    direction only, and may have any length. Use the largest margin γ that this direction allows
    and the smallest radius D. Returns the bound as a float, not rounded.
    The inputs may hold integers, and are left unchanged.
    """
    u = u / np.linalg.norm(u)
    gamma, D = margin(positives, negatives, u), radius(positives, negatives)
    a = u @ w0
    b = D**2 - 2 * a * gamma
    across = np.linalg.norm(w0 - a * u)  # √(‖w0‖² − a²), which rounding cannot make imaginary
    return float((b + np.hypot(b, 2 * gamma * across)) / (2 * gamma**2))


def update_counts(positives: Array, negatives: Array, w0: Array) -> tuple[int, int, int]:
    """The updates of the plain rule, of the normalised rule, and from the heuristic start."""
    return (
        train_perceptron(positives, negatives, w0)[1],
        train_perceptron(positives, negatives, w0, normalize=True)[1],
        train_perceptron(positives, negatives, heuristic_start(positives, negatives))[1],
    )


@checked(problems=POSITIVE_COUNT)
def acceleration_trials(problems: int, seed: int = 0) -> Array:
    """`update_counts` on random separable problems in the plane, one row for each."""
    rng = np.random.default_rng(seed)
    counts = []
    for _ in range(problems):
        X, u, w0 = rng.normal(size=(12, 2)), rng.normal(size=2), rng.normal(size=2)
        side = X @ u / np.linalg.norm(u)
        counts.append(update_counts(X[side > 0.1], X[side < -0.1], w0))
    return np.array(counts)


@checked(
    (lambda pattern: np.isin(pattern, (0, 1)).all(), "every pixel must be 0 or 1"),
    (lambda pattern, k: k <= len(pattern), "k must not exceed the number of pixels"),
    pattern="n",
    k=POSITIVE_COUNT,
)
def inverted_runs(pattern: Array, k: int) -> Array:
    """Every copy of a pattern that has one run of k consecutive pixels inverted.

    pattern has shape (n,) and holds the integers 0 and 1; 1 ≤ k ≤ n. Runs do not wrap around.
    Returns shape (n − k + 1, n), where the run in row i starts at pixel i.
    The pattern is left unchanged.
    """
    copies = np.tile(pattern, (len(pattern) - k + 1, 1))
    for i, copy in enumerate(copies):
        copy[i : i + k] = 1 - pattern[i : i + k]
    return copies


@checked(
    (lambda positives, w: len(w) == positives.shape[1] + 1, "w needs a last weight for the bias"),
    positives="P n",
    negatives="Q n",
    w="m",
)
def noise_accuracy(positives: Array, negatives: Array, w: Array, k: int) -> float:
    """The fraction of corrupted patterns that the perceptron w still classifies correctly.

    positives has shape (P, n) and negatives (Q, n): integers 0 and 1, one pattern per row, with
    P, Q ≥ 1. Each pattern is corrupted in every way that inverted_runs(pattern, k) lists, and
    every copy counts equally. w has shape (n + 1,): its last weight belongs to a bias input of 1,
    which is never corrupted. A weighted sum of exactly 0 means "negative".
    Returns a float from 0 to 1. The inputs are left unchanged.
    """
    hits = [with_bias(inverted_runs(x, k)) @ w > 0 for x in positives]
    hits += [with_bias(inverted_runs(x, k)) @ w <= 0 for x in negatives]
    return float(np.mean(hits))


@checked(positives="P n", negatives="Q n", longest=POSITIVE_COUNT)
def noise_curve(positives: Array, negatives: Array, longest: int) -> Array:
    """Trains from zero, with a bias, and gives `noise_accuracy` for k = 1 to `longest`."""
    w0 = np.zeros(positives.shape[1] + 1)
    w = train_perceptron(with_bias(positives), with_bias(negatives), w0)[0]
    return np.array([noise_accuracy(positives, negatives, w, k) for k in range(1, longest + 1)])
