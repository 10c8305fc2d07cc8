"""Losses, paths of descent and stopping rules."""

from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from assignments.support.plots.canvas import (
    COLOURS,
    MARKERS,
    Array,
    label_axes,
    panels,
    plot_classes,
    plot_curves,
    plot_line,
    use_decades,
)


def plot_losses(ax: Axes, losses: Mapping[str, ArrayLike], title: str = "") -> None:
    """Named histories of the loss, on a logarithmic axis."""
    use_decades(ax)
    plot_curves(ax, losses)
    label_axes(ax, "step", "loss", title)


def plot_smoothed(ax: Axes, Q: Array, steps: ArrayLike, mean_losses: ArrayLike, title: str) -> None:
    """The smoothed loss after every step, beside the true mean loss after the given steps."""
    use_decades(ax)
    ax.plot(Q, color=COLOURS[0], lw=1.2, label="smoothed Q")
    ax.plot(steps, mean_losses, "--", color=COLOURS[1], label="true mean loss")
    ax.set_ylim(bottom=0.1)
    ax.legend(fontsize=9, loc="upper right")
    label_axes(ax, "step", "loss", title)


def plot_irises(ax: Axes, X: Array, y: Array, w: Array, title: str = "") -> None:
    """The two species, and the line where the unit's output is zero."""
    plot_classes(ax, {"versicolor": X[y < 0], "virginica": X[y > 0]}, size=4)
    plot_line(ax, w[1:], w[0], label="output 0")
    ax.legend(fontsize=9, loc="lower right")
    label_axes(ax, "petal length (standardised)", "petal width (standardised)", title)


def plot_paths(ax: Axes, paths: Mapping[str, Array]) -> None:
    """Named sequences of two weights, each with a marker at its end."""
    for i, (name, path) in enumerate(paths.items()):
        ax.plot(*path.T, marker=MARKERS[i % 7], markevery=[-1], color=COLOURS[i % 7], label=name)
    ax.legend(fontsize=9, loc="upper right")


def draw_stop(step: int, history: Array, tol: float, patience: int = 1) -> Figure | None:
    """How much each step changed, beside the tolerance and the step that came back."""
    if len(history) < 2:
        return None
    figure, (ax,) = panels()
    changes = [np.linalg.norm(change) for change in np.diff(history, axis=0)]
    ax.plot(range(1, len(history)), changes, MARKERS[0], color=COLOURS[0], label="change")
    ax.axhline(tol, color="grey", label="tol")
    ax.axvline(step, color=COLOURS[1], ls="--", label="your stop")
    ax.locator_params(axis="x", integer=True)
    ax.legend(fontsize=9)
    label_axes(ax, "step", "size of the change", f"Patience {patience}")
    return figure
