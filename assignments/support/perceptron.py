"""The data and public properties of the assignment on perceptron learning."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from propgrade.kit import Subject, expect_close, show

Array = NDArray[Any]


def textbook_sets() -> tuple[Array, Array, Array]:
    """The positives, negatives and start of Ertel's Example 8.2."""
    return np.array([[0, 1.8], [2, 0.6]]), np.array([[-1.2, 1.4], [0.4, -1]]), np.ones(2)


def pixel_patterns() -> tuple[Array, Array]:
    """Three ones and three zeros of 5×5 pixels, each flattened row by row."""
    ones = [
        "00100 00100 00100 00100 00100",
        "01100 00100 00100 00100 01110",
        "00100 01100 00100 00100 00100",
    ]
    zeros = [
        "01110 10001 10001 10001 01110",
        "11111 10001 10001 10001 11111",
        "01110 01010 01010 01010 01110",
    ]
    pixels = np.array([[int(bit) for bit in text.replace(" ", "")] for text in ones + zeros])
    return pixels[:3], pixels[3:]


def trains_on_textbook_sets(train: Subject) -> None:
    """Example 8.2 takes five updates in four passes, or six normalised updates."""
    w, updates, passes, converged = train(*textbook_sets())
    expect_close(w, [2.2, 1.2], "w")
    expect_close(updates, 5, "updates")
    expect_close(passes, 4, "passes")
    assert converged, "The last pass made no update, so converged should be True."
    w, updates, _, _ = train(*textbook_sets(), normalize=True)
    expect_close(w, [1.838202, 1.507660], "With normalize, w", tolerance=1e-6)
    expect_close(updates, 6, "With normalize, updates")


def converges_within_bound(
    train: Subject, positives: Array, negatives: Array, w0: Array, bound: int
) -> None:
    """On separable data, training converges to a separator within Novikoff's bound."""
    w, updates, _, converged = train(positives, negatives, w0, max_passes=bound + 2)
    for x, score in zip(positives, positives @ w):
        assert score > 0, f"The positive {show(x)} is misclassified: w·x = {show(score)}."
    for x, score in zip(negatives, negatives @ w):
        assert score <= 0, f"The negative {show(x)} is misclassified: w·x = {show(score)}."
    assert converged, "These sets are separable, so converged should be True."
    assert updates <= bound, f"It made {updates} updates; Novikoff's bound is {bound}."


def learns_and(train: Subject) -> None:
    """From zero, AND with a bias input ends at (2, 1, −2), by way of several ties."""
    negatives = np.array([[0.0, 0, 1], [0, 1, 1], [1, 0, 1]])
    expect_close(train(np.ones((1, 3)), negatives, np.zeros(3))[0], [2, 1, -2], "w")


def gives_up_on_inseparable_sets(
    train: Subject, positives: Array, negatives: Array, w0: Array, max_passes: int
) -> None:
    """On inseparable data, training stops unconverged after max_passes passes."""
    _, _, passes, converged = train(positives, negatives, w0, max_passes=max_passes)
    assert not converged, "No w separates these sets, so converged should be False."
    expect_close(passes, max_passes, "passes")


def starts_on_textbook_sets(start: Subject) -> None:
    """The heuristic start of Example 8.2 is (2.8, 2)."""
    positives, negatives, _ = textbook_sets()
    expect_close(start(positives, negatives), [2.8, 2], "The start")


def moves_with_each_sample(start: Subject, positives: Array, negatives: Array, x: Array) -> None:
    """Moving a sample x from the negatives to the positives adds 2x to the start."""
    before = start(positives, np.vstack([negatives, x]))
    after = start(np.vstack([positives, x]), negatives)
    expect_close(after - before, 2 * x, "The second result minus the first")


def bounds_a_distant_start(novikoff: Subject) -> None:
    """For the positive 1, the negative −1 and the start −10, the bound is 21."""
    bound = novikoff(np.array([[1.0]]), np.array([[-1.0]]), np.array([1.0]), np.array([-10.0]))
    expect_close(bound, 21, "The bound")


def bounds_a_zero_start(
    novikoff: Subject, positives: Array, negatives: Array, u: Array, gamma: float, D: float
) -> None:
    """From a start of zero, the bound is (D/γ)²."""
    bound = novikoff(positives, negatives, u, np.zeros(len(u)))
    expect_close(bound, (D / gamma) ** 2, f"With D = {show(D)} and γ = {show(gamma)}, the bound")


def bounds_textbook_sets(novikoff: Subject) -> None:
    """For Example 8.2 and the direction (4, 3), the bound is 279.4544."""
    positives, negatives, w0 = textbook_sets()
    bound = novikoff(positives, negatives, np.array([4.0, 3.0]), w0)
    expect_close(bound, 279.4544, "The bound", tolerance=1e-6)


def inverts_four_pixels(runs: Subject) -> None:
    """The pattern 1000 has three runs of two pixels: they give 0100, 1110 and 1011."""
    copies = runs(np.array([1, 0, 0, 0]), 2)
    expect_close(copies, [[0, 1, 0, 0], [1, 1, 1, 0], [1, 0, 1, 1]], "The result")


def changes_k_pixels(runs: Subject, pattern: Array, k: int) -> None:
    """There are n − k + 1 different copies, each with exactly k pixels inverted."""
    copies = runs(pattern, k)
    expect_close(len(copies), len(pattern) - k + 1, "The number of copies")
    assert ((copies == 0) | (copies == 1)).all(), "Every pixel should be 0 or 1."
    expect_close((copies != pattern).sum(axis=1), k, "The number of changed pixels in each copy")
    assert len(set(map(bytes, copies == 1))) == len(copies), "Two of the copies are the same."


def scores_three_pixels(accuracy: Subject) -> None:
    """With w = (2, 1, 1, −1), four of the six one-pixel corruptions of 110 and 000 are right."""
    result = accuracy(np.array([[1, 1, 0]]), np.array([[0, 0, 0]]), np.array([2.0, 1, 1, -1]), 1)
    expect_close(result, 4 / 6, "The accuracy")


def scores_a_blind_perceptron(
    accuracy: Subject, positives: Array, negatives: Array, k: int, bias: float
) -> None:
    """A perceptron whose only non-zero weight is the bias gets exactly one class right."""
    w = np.array([0.0] * positives.shape[1] + [bias])
    share = len(positives if bias > 0 else negatives) / (len(positives) + len(negatives))
    expect_close(accuracy(positives, negatives, w, k), share, "The accuracy")
