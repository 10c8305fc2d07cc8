"""Plots of separable and inseparable sets, and the diagram of a perceptron."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from assignments.support.plots.canvas import (
    COLOURS,
    Array,
    label_axes,
    panels,
    plot_classes,
    plot_line,
)


def plot_sets(
    ax: Axes,
    positives: Array,
    negatives: Array,
    plane: Any = None,
    title: str = "",
    classes: tuple[str, str] = ("positive", "negative"),
    axes: tuple[str, str] = ("x₁", "x₂"),
) -> None:
    """Two sets in the plane, and the line `plane` = (a, theta) unless it is None."""
    plot_classes(ax, dict(zip(classes, (positives, negatives))))
    points = np.vstack([positives, negatives])
    if plane is not None and np.any(plane[0]):  # keep the line's nearest point in view
        a, centre = np.asarray(plane[0], dtype=float), points.mean(axis=0)
        points = np.vstack([points, centre - a * (a @ centre - plane[1]) / (a @ a)])
    low, high = points.min(axis=0), points.max(axis=0)
    span = np.where(high > low, high - low, 1)
    ax.set_xlim(low[0] - 0.2 * span[0], high[0] + 0.2 * span[0])
    ax.set_ylim(low[1] - 0.2 * span[1], high[1] + 0.35 * span[1])
    if plane is not None:
        plot_line(ax, *plane, label="a·x = θ")
    label_axes(ax, *axes, title)
    ax.legend(fontsize=9, loc="upper center", ncols=3, columnspacing=1, framealpha=1)


def hyperplane_picture(result: Any, positives: Array, negatives: Array) -> Figure | None:
    """The answer's line, if it gave one, through the points."""
    if positives.shape[1] != 2:
        return None
    figure, (ax,) = panels()
    if result is not None and result[0].any():
        size = np.abs(result[0]).max()
        result = result[0] / size, result[1] / size
    plot_sets(ax, positives, negatives, result, "No line" if result is None else "Your line")
    return figure


def plot_two_layers(ax: Axes) -> None:
    """A perceptron with a bias input, as a directed network."""
    ax.set(xlim=(-0.6, 5.6), ylim=(-0.7, 5.1))
    ax.axis("off")
    centred: dict[str, Any] = {"ha": "center", "va": "center", "fontsize": 15}
    arrow = {"arrowstyle": "-|>", "color": "black", "shrinkA": 22, "shrinkB": 36}
    for y, node, weight in ((4, "x₁", "w₁"), (3, "x₂", "w₂"), (1, "xₙ", "wₙ"), (0, "1", "−θ")):
        ax.annotate("", (3, 2), (0, y), arrowprops=arrow)
        ax.plot(0, y, "o", markersize=42, color=COLOURS[5])
        ax.text(0, y, node, **centred)
        ax.text(1.2, 0.6 * y + 0.8, weight, backgroundcolor="white", **centred)
    ax.text(0, 2, "⋮", **centred)
    ax.plot(3, 2, "o", markersize=70, color=COLOURS[4])
    ax.text(3, 2, "w·x", **centred)
    ax.annotate("", (4.1, 2), (3, 2), arrowprops=arrow | {"shrinkA": 36, "shrinkB": 0})
    ax.text(4.2, 2, "1 if w·x > 0,\notherwise 0", va="center", fontsize=15)
    ax.text(0, 4.8, "input layer", **centred)
    ax.text(3, 4.8, "output layer", **centred)
