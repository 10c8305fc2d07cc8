"""Perceptron learning: Example 8.2 update by update, and the noise experiment."""

from collections.abc import Iterator
from typing import Annotated

import matplotlib.pyplot as plt
import numpy as np

from assignments.support.perceptron import pixel_patterns, textbook_sets
from assignments.support.plots.canvas import COLOURS, panels
from assignments.support.plots.perceptron import (
    plot_arrow,
    plot_noise_curve,
    plot_patterns,
    plot_weights,
)
from propgrade.demo import Slide
from propgrade.kit import show
from reference import perceptron
from reference.arguments import Array
from reference.separability import with_bias

MOST_FRAMES = 16


def demo(
    w1: Annotated[float, "the first starting weight"] = 1.0,
    w2: Annotated[float, "the second starting weight"] = 1.0,
    k: Annotated[int, "how many pixels are inverted"] = 4,
    seed: Annotated[int, "for the random data"] = 0,
) -> Iterator[Slide]:
    """Example 8.2 from the start (w1, w2), and patterns with k pixels inverted."""
    yield learning(np.array([w1, w2], dtype=float))
    plain, normalised, heuristic = perceptron.acceleration_trials(100, seed).T
    for name, counts in (("Normalising", normalised), ("The heuristic start", heuristic)):
        fewer, more = (counts < plain).sum(), (counts > plain).sum()
        print(f"{name} saves updates in {fewer} of 100 random problems, and adds some in {more}.")
    yield patterns(k, seed)
    yield noise()


def learning(w0: Array) -> Slide:
    positives, negatives, _ = textbook_sets()
    w, updates, passes, _ = perceptron.train_perceptron(positives, negatives, w0)
    _, normalised, heuristic = perceptron.update_counts(positives, negatives, w0)
    bound = perceptron.novikoff_bound(positives, negatives, np.array([4, 3]), w0)
    print(f"Example 8.2 from {show(w0)}: {updates} updates in {passes} passes, w = {show(w)}.")
    print(f"Normalised: {normalised} updates. From the heuristic start: {heuristic}.")
    print(f"Novikoff's bound along (4, 3): {bound:.1f}.")

    visits = perceptron.visits(positives, negatives, w0, passes)
    corrections = [visit for visit in visits if visit[2]][: MOST_FRAMES - 1]
    reach = 1.2 * max(3, np.abs([w, *(before for _, before, _ in corrections)]).max())
    figure, (ax,) = panels(width=8.2, height=6.6)

    def draw(step: int) -> None:
        ax.clear()
        if step == len(corrections):
            title = f"After {updates} updates: w = {show(tuple(w), 3)}"
            plot_weights(ax, positives, negatives, w, title, reach)
            return
        x, before, sign = corrections[step]
        change = f"{show(tuple(before), 3)} {'+' if sign > 0 else '−'} {show(tuple(x), 3)}"
        plot_weights(ax, positives, negatives, before, f"Update {step + 1}: w ← {change}", reach)
        plot_arrow(ax, before, before + sign * x, COLOURS[2])

    draw(len(corrections))
    return Slide("learning", figure, len(corrections) + 1, draw)


def patterns(k: int, seed: int) -> Slide:
    ones, zeros = pixel_patterns()
    copies = perceptron.inverted_runs(ones[0], k)
    damaged = copies[np.random.default_rng(seed).integers(len(copies))]
    figure, (top, bottom) = plt.subplots(2)
    plot_patterns(top, np.vstack([ones, damaged]), [*["positive"] * 3, f"the first, {k} inverted"])
    plot_patterns(bottom, zeros, ["negative"] * 3)
    bottom.set_xlim(top.get_xlim())
    top.set_title("Six training patterns and a corrupted copy")
    return Slide("patterns", figure)


def noise() -> Slide:
    ones, zeros = pixel_patterns()
    _, updates, passes, _ = perceptron.train_perceptron(
        with_bias(ones), with_bias(zeros), np.zeros(26)
    )
    curve = perceptron.noise_curve(ones, zeros, 12)
    print(f"The six patterns take {updates} updates in {passes} passes.")
    print(f"Accuracy for k = 1 to 6: {show(curve[:6], 3)}.")
    figure, (ax,) = panels(width=8, height=5.5)
    plot_noise_curve(ax, curve)
    return Slide("noise", figure)
