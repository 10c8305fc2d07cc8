"""The noise experiment."""

import numpy as np

from assignments.support import perceptron as public
from graders.perceptron import cases
from graders.strategies import Array
from propgrade.author import Exercise, Subject, expect_close, expect_unchanged
from reference import perceptron as reference
from reference.perceptron import inverted_runs

ONES, ZEROS = public.pixel_patterns()
PATTERNS = [{"pattern": ZEROS[0], "k": k} for k in (1, 4, 25)]

runs = Exercise(reference.inverted_runs, returns="copies: float[:, len(pattern)]")
runs_model = runs.reference

runs.public(public.inverts_four_pixels, points=0.5)
runs.public(public.changes_k_pixels, points=1.5, given=cases.single_patterns(), examples=PATTERNS)


@runs.law(points=1.5, given=cases.single_patterns(), examples=PATTERNS)
def slides_the_run(runs: Subject, pattern: Array, k: int) -> None:
    """Row i differs from the pattern in the k pixels from pixel i on, and nowhere else."""
    expect_close(runs(pattern, k), runs_model(pattern, k), "The result")


@runs.law(points=0.5)
def leaves_the_pattern_unchanged(runs: Subject) -> None:
    """The pattern is left unchanged."""
    runs(np.array([1, 0, 0, 1]), 2)
    expect_unchanged(runs)


INVERT = "copy[i : i + k] = 1 - pattern[i : i + k]"

runs.mistake(
    "wrapped runs",
    "Your runs wrap round to the first pixel. A run must fit inside the pattern.",
    {
        "len(pattern) - k + 1": "len(pattern)",
        INVERT: "copy[np.arange(i, i + k) % len(pattern)] ^= 1",
    },
)
runs.mistake(
    "last run missing",
    "You leave out the run that ends on the last pixel. It counts too.",
    {"len(pattern) - k + 1": "len(pattern) - k"},
)
runs.mistake(
    "inversions pile up",
    "Each of your copies keeps the inversions of the one before. "
    "Every copy should start from the clean pattern.",
    {INVERT: "copies[i:, i : i + k] = 1 - copy[i : i + k]"},
    worth=0.5,
)
runs.mistake(
    "negated pixels",
    "You change the pixels' sign. Inverting should turn 0 into 1 and 1 into 0.",
    {"1 - pattern[": "-pattern["},
)
runs.mistake(
    "bitwise not",
    "You use ~ on integers, which turns 0 into −1 and 1 into −2. "
    "Inverting should turn 0 into 1 and 1 into 0.",
    {"1 - pattern[": "~pattern["},
)
runs.mistake(
    "pixels switched on",
    "You set the pixels of the run to 1. A pixel that was 1 must become 0.",
    {"1 - pattern[i : i + k]": "1"},
    worth=0.4,
)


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


def fraction_right(positives: Array, negatives: Array, w: Array, k: int) -> float:
    """The accuracy from running sums of each pixel's effect, with no copies made."""
    X = np.vstack([positives, negatives])
    effects = np.zeros((len(X), len(w)))
    effects[:, 1:] = ((1 - 2 * X) * w[:-1]).cumsum(axis=1)
    fires = (X @ w[:-1] + w[-1])[:, None] + effects[:, k:] - effects[:, :-k] > 0
    fires[len(positives) :] ^= True
    return float(fires.mean())


@accuracy.law(
    points=2.5,
    given=cases.pattern_sets(),
    examples=[
        {"positives": ONES, "negatives": ZEROS[:2], "w": np.r_[ONES[0] - ZEROS[0], 0.5], "k": 6}
    ],
)
def counts_every_copy(
    accuracy: Subject, positives: Array, negatives: Array, w: Array, k: int
) -> None:
    """The accuracy is the fraction of all corrupted copies that keep their class."""
    expected = fraction_right(positives, negatives, w, k)
    # One miscounted copy is worth at least 0.01. Rounding is left to the other properties.
    expect_close(accuracy(positives, negatives, w, k), expected, "The accuracy", tolerance=0.006)


@accuracy.law(
    points=0.5,
    given=cases.pattern_sets(ties=True),
    examples=[
        {"positives": np.array([[1]]), "negatives": np.array([[0]]), "w": np.array(w), "k": 1}
        for w in ([1, 0], [1, -1], [-(2.0**-39), 2.0**-40])
    ],
)
def calls_zero_negative(
    accuracy: Subject, positives: Array, negatives: Array, w: Array, k: int
) -> None:
    """A weighted sum of exactly 0 means "negative", and any sum above it "positive"."""
    expected = fraction_right(positives, negatives, w, k)
    expect_close(accuracy(positives, negatives, w, k), expected, "The accuracy")


@accuracy.law(points=0.5)
def leaves_patterns_unchanged(accuracy: Subject) -> None:
    """The patterns and w are left unchanged."""
    accuracy(np.array([[1, 1, 0]]), np.array([[0, 0, 1]]), np.array([2.0, 1, -1, -0.5]), 2)
    expect_unchanged(accuracy)


accuracy.mistake(
    "tie on a positive",
    "You count a positive pattern whose weighted sum is 0 as right. It is misclassified.",
    {"@ w > 0": "@ w >= 0"},
    minor=True,
)
accuracy.mistake(
    "tie on a negative",
    "You count a negative pattern whose weighted sum is 0 as wrong. It is classified correctly.",
    {"@ w <= 0": "@ w < 0"},
    minor=True,
)
accuracy.mistake(
    "zero counted as positive",
    "You take a weighted sum of exactly 0 as positive. "
    "It means negative, whichever class the pattern came from.",
    {"@ w > 0": "@ w >= 0", "@ w <= 0": "@ w < 0"},
    minor=True,
)
accuracy.mistake(
    "corrupted bias",
    "You invert the bias input along with the pixels. It should stay 1 in every copy.",
    {
        f"with_bias(inverted_runs(x, k)) @ w {test}": f"inverted_runs(np.r_[x, 1], k) @ w {test}"
        for test in (">", "<=")
    },
)
accuracy.mistake(
    "no bias",
    "You leave out the last weight. "
    "It belongs to the bias input, and is part of every weighted sum.",
    {"np.ones(len(X))": "np.zeros(len(X))"},
)
accuracy.mistake(
    "bias first",
    "You put the bias input before the pixels. It should come after them.",
    {"[X, np.ones(len(X))]": "[np.ones(len(X)), X]"},
)
accuracy.mistake(
    "classes weighted equally",
    "You average the two classes' accuracies. "
    "Every copy should count equally, so the class with more patterns counts for more.",
    {"np.mean(hits)": "(np.mean(hits[: len(positives)]) + np.mean(hits[len(positives) :])) / 2"},
)
accuracy.mistake(
    "error rate",
    "You return the fraction that is wrong. The accuracy is the fraction that is right.",
    {"np.mean(hits)": "1 - np.mean(hits)"},
)
accuracy.variation("running sums")(fraction_right)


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
