"""Plots of projections, of the axes that they keep, and of what they lose."""

from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from assignments.support.plots.canvas import (
    COLOURS,
    DASHES,
    Array,
    label_axes,
    plot_classes,
    plot_curves,
)


def plot_directions(
    ax: Axes,
    classes: Mapping[str, Array],
    directions: Mapping[str, ArrayLike],
    through: ArrayLike = (0, 0),
    title: str = "",
) -> None:
    """Points in the plane, at equal scales, with a named line along each direction."""
    plot_classes(ax, classes, size=4)
    point = np.asarray(through, dtype=float)
    everything = np.vstack([*classes.values(), point])
    low, high = everything.min(axis=0), everything.max(axis=0)
    shape = np.array(ax.bbox.size) / min(ax.bbox.size)
    reach = 0.7 * (((high - low) / shape).max() or 1.0) * shape
    (left, bottom), (right, top) = (low + high) / 2 - reach, (low + high) / 2 + reach
    for i, (name, direction) in enumerate(directions.items()):
        if length := np.linalg.norm(np.ravel(direction)):
            ends = point + np.outer([-3, 3], np.ravel(direction)) * reach.max() / length
            ax.plot(*ends.T, DASHES[i % 4], color=("black", *COLOURS[2:])[i % 6], label=name)
    ax.set(xlim=(left, right), ylim=(bottom, top))
    label_axes(ax, "x₁", "x₂", title)
    ax.legend(fontsize=9, loc="upper left")


def plot_projection(ax: Axes, X: Array, restored: ArrayLike, title: str = "") -> None:
    """Samples in the plane, each joined to its restored copy."""
    copies = np.asarray(restored, dtype=float)
    gaps = np.full(X.shape, np.nan)
    ax.plot(*np.stack([X, copies, gaps], axis=1).reshape(-1, 2).T, color="grey", lw=0.8)
    along = copies[np.abs(copies - copies[0]).sum(axis=1).argmax()] - copies[0]
    plot_directions(ax, {"samples": X, "restored": copies}, {"kept axis": along}, copies[0], title)


def plot_errors(ax: Axes, errors: Mapping[str, ArrayLike], title: str = "") -> None:
    """Each named curve of errors, for m = 1, 2, …"""
    count = len(np.asarray(next(iter(errors.values()))))
    plot_curves(ax, errors, np.arange(1, count + 1))
    ax.xaxis.set_major_locator(MaxNLocator(7, integer=True))
    label_axes(ax, "features kept, m", "mean-square error", title)


def plot_features(ax: Axes, Y: Array, labels: Array, title: str = "", noun: str = "class") -> None:
    """Labelled samples by their first two extracted features."""
    plot_classes(ax, {f"{noun} {c}": Y[labels == c, :2] for c in np.unique(labels)}, size=4)
    label_axes(ax, "y₁", "y₂", title)
    ax.legend(fontsize=9)
