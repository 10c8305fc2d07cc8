"""Separability: straight and curved boundaries, AND and XOR, and the perceptron as a network."""

from collections.abc import Iterator
from typing import Annotated

import numpy as np

from assignments.support.plots.canvas import panels
from assignments.support.plots.separability import plot_sets, plot_two_layers
from assignments.support.separability import split_corners, two_clouds
from propgrade.demo import Slide
from propgrade.kit import show
from reference import separability
from reference.arguments import Array


def demo(
    bend: Annotated[float, "how much the second boundary curves"] = 1.0,
    seed: Annotated[int, "for the random data"] = 0,
) -> Iterator[Slide]:
    """Which sets a line separates, among them two clouds whose boundary has the given bend."""
    yield clouds(bend, seed)
    yield and_xor()
    for n in (2, 3):
        count = separability.count_threshold_functions(n)
        print(f"{count} of the {2**2**n} Boolean functions of {n} inputs are separable.")
    w, b = separability.fit_naive_bayes(*split_corners("0001"))
    chance = separability.posterior(np.ones((1, 2)), w, b)[0]
    print(f"Naive Bayes, fitted to AND, gives (1, 1) a posterior of only {chance:.4f}.")
    figure, (ax,) = panels(width=9, height=5.5)
    plot_two_layers(ax)
    yield Slide("network", figure)


def decide(name: str, positives: Array, negatives: Array) -> tuple[tuple[Array, float] | None, str]:
    """A hyperplane or None, and a title that says which. It prints the hyperplane."""
    plane = separability.separating_hyperplane(positives, negatives)
    title = f"{name}: {'separable' if plane else 'not separable'}"
    print(
        f"{title}, by a = {show(plane[0], 3)}, θ = {show(plane[1], 3)}." if plane else f"{title}."
    )
    return plane, title


def clouds(bend: float, seed: int) -> Slide:
    figure, (left, right) = panels(2, width=6, height=5.2)
    straight, curved = two_clouds(0, seed), two_clouds(bend, seed)
    plot_sets(left, *straight, *decide("Straight boundary", *straight))
    plot_sets(right, *curved, *decide("Curved boundary", *curved))
    x = np.linspace(-2.5, 2.5, 100)
    right.plot(x, x / 2 + bend * (x**2 - 1), "--", color="black", lw=1.2)
    return Slide("clouds", figure)


def and_xor() -> Slide:
    figure, axes = panels(2, width=6, height=5.2)
    for ax, name, table in zip(axes, ("AND", "XOR"), ("0001", "0110")):
        sets = split_corners(table)
        plot_sets(ax, *sets, *decide(name, *sets), classes=("output 1", "output 0"))
    for points in split_corners("0110"):
        axes[1].plot(*points.T, ":", color="grey", zorder=1)
    axes[1].annotate("in both convex hulls", (0.5, 0.5), (0.6, 0.5), va="center")
    return Slide("and-xor", figure)
