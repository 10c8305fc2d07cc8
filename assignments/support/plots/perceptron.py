"""Plots of perceptron learning."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from assignments.support.plots.canvas import (
    COLOURS,
    Array,
    label_axes,
    panels,
    plot_classes,
    plot_line,
)


def plot_arrow(ax: Axes, tail: ArrayLike, head: ArrayLike, colour: str = "black") -> None:
    style = {"arrowstyle": "-|>", "color": colour, "lw": 1.5, "shrinkA": 0, "shrinkB": 0}
    (x0, y0), (x1, y1) = np.asarray(tail), np.asarray(head)
    ax.annotate("", (x1, y1), (x0, y0), arrowprops=style)


def plot_weights(
    ax: Axes, positives: Array, negatives: Array, w: Array, title: str = "", reach: float = 0
) -> None:
    """The samples, the line w·x = 0 and its normal w, shortened if it would leave the view.

    Misclassified samples are ringed. The view spans ±reach, by default enough for the samples.
    """
    reach = reach or 1.5 * np.abs(np.vstack([positives, negatives])).max() or 1
    ax.set(xlim=(-reach, reach), ylim=(-reach, reach), aspect="equal")
    plot_classes(ax, {"positive": positives, "negative": negatives})
    wrong = np.vstack([positives[positives @ w <= 0], negatives[negatives @ w > 0]])
    if len(wrong):
        ax.plot(*wrong.T, "o", color="black", fillstyle="none", markersize=13, label="wrong")
    if w.any():
        direction = w / np.abs(w).max()
        head = direction * min(np.abs(w).max(), 0.88 * reach)
        plot_line(ax, direction, label="w·x = 0")
        plot_arrow(ax, (0, 0), head)
        x, y = head + 0.06 * reach * direction
        ax.text(x, y, "w", ha="center", va="center")
    label_axes(ax, "x₁", "x₂", title)
    ax.legend(fontsize=9, loc="upper left", bbox_to_anchor=(1, 1), frameon=False, labelspacing=0.8)


def weights_figure(positives: Array, negatives: Array, w: Array, title: str) -> Figure:
    """`plot_weights` in a figure of its own, with room for the legend."""
    figure, (ax,) = panels(width=5.2)
    ax.set_anchor("W")
    plot_weights(ax, positives, negatives, np.asarray(w, dtype=float), title)
    return figure


def training_picture(
    result: Any, positives: Array, negatives: Array, *args: Any, **options: Any
) -> Figure | None:
    """The line that training ended with, through the points."""
    if positives.shape[1] != 2:
        return None
    return weights_figure(positives, negatives, result[0], "Your final weights")


def plot_patterns(ax: Axes, patterns: ArrayLike, names: Sequence[str]) -> None:
    """5×5 patterns side by side, each above its name."""
    tiles = np.reshape(np.asarray(patterns, dtype=float), (-1, 5, 5))
    spaced = np.pad(tiles, ((0, 0), (0, 0), (0, 1)), constant_values=np.nan)
    strip = np.hstack(list(spaced))[:, :-1]
    ax.imshow(strip, cmap="Greys", vmin=-0.2, vmax=1, interpolation="nearest")
    ax.set_xticks(6 * np.arange(len(names)) + 2, names)
    ax.set(yticks=[], frame_on=False)
    ax.tick_params(length=0)


def plot_noise_curve(ax: Axes, accuracies: ArrayLike) -> None:
    """Accuracy against the length k = 1, 2, … of the inverted run."""
    values = np.asarray(accuracies)
    ax.plot(np.arange(len(values)) + 1, values, "o-", color=COLOURS[0], label="perceptron")
    ax.axhline(0.5, color=COLOURS[1], linestyle="--", label="guessing")
    ax.set_ylim(-0.05, 1.05)
    label_axes(ax, "inverted pixels k", "fraction correct", "Accuracy under noise")
    ax.legend(fontsize=9, loc="lower left")
