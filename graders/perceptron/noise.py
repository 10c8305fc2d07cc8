"""The noise experiment."""

import numpy as np

from assignments.support import perceptron as public
from graders.perceptron import cases
from propgrade.author import Array, Exercise, example, laws
from reference import perceptron as reference
from reference.perceptron import inverted_runs

ONES, ZEROS = public.pixel_patterns()
PATTERNS = [{"pattern": ZEROS[0], "k": k} for k in (1, 4, 25)]

runs = Exercise(reference.inverted_runs, returns="copies: float[:, len(pattern)]")

runs.public(public.inverts_four_pixels, points=0.5)
runs.public(public.changes_k_pixels, points=1.5, given=cases.single_patterns(), examples=PATTERNS)
laws.agrees(runs, 1.5, cases.single_patterns(), examples=PATTERNS).named(
    "slides_the_run",
    "Row i differs from the pattern in the k pixels from pixel i on, and nowhere else.",
)

SHORT = [example(pattern=[1, 0, 0, 1], k=2)]
laws.keeps_inputs(runs, 0.5, examples=SHORT, name="leaves_the_pattern_unchanged")

runs.mistake_table("""
    wrapped runs: len(pattern) - k + 1 -> len(pattern)
        copy[i : i + k] = 1 - pattern[i : i + k] -> copy[np.arange(i, i + k) % len(pattern)] ^= 1
        Your runs wrap round to the first pixel. A run must fit inside the pattern.
    last run missing: len(pattern) - k + 1 -> len(pattern) - k
        You leave out the run that ends on the last pixel. It counts too.
    inversions pile up (worth 0.5):
        copy[i : i + k] = 1 - pattern[i : i + k] -> copies[i:, i : i + k] = 1 - copy[i : i + k]
        Each of your copies keeps the inversions of the one before.
        Every copy should start from the clean pattern.
    negated pixels: 1 - pattern[ -> -pattern[
        You change the pixels' sign. Inverting should turn 0 into 1 and 1 into 0.
    bitwise not: 1 - pattern[ -> ~pattern[
        You use ~ on integers, which turns 0 into −1 and 1 into −2.
        Inverting should turn 0 into 1 and 1 into 0.
    pixels switched on (worth 0.4): 1 - pattern[i : i + k] -> 1
        You set the pixels of the run to 1. A pixel that was 1 must become 0.
""")


@runs.variation("plain loops")
def runs_with_loops(pattern: Array, k: int) -> list[list[int]]:
    starts = range(len(pattern) - k + 1)
    return [[1 - bit if i <= j < i + k else bit for j, bit in enumerate(pattern)] for i in starts]


@runs.variation("a band of booleans")
def runs_with_a_band(pattern: Array, k: int) -> Array:
    offsets = np.arange(len(pattern)) - np.arange(len(pattern) - k + 1)[:, None]
    return np.asarray(np.logical_xor(pattern, (offsets >= 0) & (offsets < k)))


accuracy = Exercise(reference.noise_accuracy, returns="accuracy: float", builds_on=[runs])

accuracy.public(public.scores_three_pixels, points=0.5)
accuracy.public(public.scores_a_blind_perceptron, points=1, given=cases.pattern_sets())

DIGITS = [{"positives": ONES, "negatives": ZEROS[:2], "w": np.r_[ONES[0] - ZEROS[0], 0.5], "k": 6}]
# One miscounted copy is worth at least 0.01. Rounding is left to the other properties.
laws.agrees(accuracy, 2.5, cases.pattern_sets(), examples=DIGITS, tolerance=0.006).named(
    "counts_every_copy",
    "The accuracy is the fraction of all corrupted copies that keep their class.",
)

TIES = [
    example(positives=[[1]], negatives=[[0]], w=np.array(w), k=1)
    for w in ([1, 0], [1, -1], [-(2.0**-39), 2.0**-40])
]
laws.agrees(accuracy, 0.5, cases.pattern_sets(ties=True), examples=TIES).named(
    "calls_zero_negative",
    'A weighted sum of exactly 0 means "negative", and any sum above it "positive".',
)

PAIR = [example(positives=[[1, 1, 0]], negatives=[[0, 0, 1]], w=[2.0, 1, -1, -0.5], k=2)]
laws.keeps_inputs(accuracy, 0.5, examples=PAIR, name="leaves_patterns_unchanged")

accuracy.mistake_table("""
    tie on a positive (minor): @ w > 0 -> @ w >= 0
        You count a positive pattern whose weighted sum is 0 as right. It is misclassified.
    tie on a negative (minor): @ w <= 0 -> @ w < 0
        You count a negative pattern whose weighted sum is 0 as wrong. It is classified correctly.
    zero counted as positive (minor): @ w > 0 -> @ w >= 0
        @ w <= 0 -> @ w < 0
        You take a weighted sum of exactly 0 as positive.
        It means negative, whichever class the pattern came from.
    corrupted bias: with_bias(inverted_runs(x, k)) @ w > -> inverted_runs(np.r_[x, 1], k) @ w >
        with_bias(inverted_runs(x, k)) @ w <= -> inverted_runs(np.r_[x, 1], k) @ w <=
        You invert the bias input along with the pixels. It should stay 1 in every copy.
    no bias: np.ones(len(X)) -> np.zeros(len(X))
        You leave out the last weight.
        It belongs to the bias input, and is part of every weighted sum.
    bias first: [X, np.ones(len(X))] -> [np.ones(len(X)), X]
        You put the bias input before the pixels. It should come after them.
    classes weighted equally:
        np.mean(hits) -> (np.mean(hits[: len(positives)]) + np.mean(hits[len(positives) :])) / 2
        You average the two classes' accuracies.
        Every copy should count equally, so the class with more patterns counts for more.
    error rate: np.mean(hits) -> 1 - np.mean(hits)
        You return the fraction that is wrong. The accuracy is the fraction that is right.
""")


@accuracy.variation("running sums")
def fraction_right(positives: Array, negatives: Array, w: Array, k: int) -> float:
    """The accuracy from running sums of each pixel's effect, with no copies made."""
    X = np.vstack([positives, negatives])
    effects = np.zeros((len(X), len(w)))
    effects[:, 1:] = ((1 - 2 * X) * w[:-1]).cumsum(axis=1)
    fires = (X @ w[:-1] + w[-1])[:, None] + effects[:, k:] - effects[:, :-k] > 0
    fires[len(positives) :] ^= True
    return float(fires.mean())


@accuracy.variation("plain loops")
def accuracy_with_loops(positives: Array, negatives: Array, w: Array, k: int) -> float:
    right = total = 0
    for patterns, wanted in ((positives, True), (negatives, False)):
        for pattern in patterns:
            for copy in inverted_runs(pattern, k):
                score = sum(weight * pixel for weight, pixel in zip(w, [*copy, 1]))
                right += bool(score > 0) == wanted
                total += 1
    return right / total
