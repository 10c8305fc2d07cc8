"""The error surface of LMS, its path, its learning curve and its memory."""

from collections.abc import Mapping

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from numpy.typing import ArrayLike

from assignments.support.plots.canvas import (
    COLOURS,
    MARKERS,
    Array,
    label_axes,
    panels,
    plot_curves,
)


def plot_errors(ax: Axes, errors: ArrayLike, title: str) -> None:
    """The signed error at each step."""
    ax.axhline(0, color="grey", lw=0.8)
    ax.plot(errors, "o-", color=COLOURS[0], markersize=3, lw=0.8)
    label_axes(ax, "step t", "error e", title)


def plot_descent(ax: Axes, X: Array, d: Array, paths: Mapping[str, ArrayLike]) -> list[Line2D]:
    """Named paths of two weights over contours of the mean-square error. Returns their lines."""
    points = np.vstack([np.asarray(path) for path in paths.values()])
    low, high = points.min(axis=0) - 1, points.max(axis=0) + 1
    grid = np.stack(np.meshgrid(*np.linspace(low, high, 40).T), axis=-1)
    root_mean_square = np.sqrt(((grid @ X.T - d) ** 2).mean(axis=-1))
    ax.contour(grid[..., 0], grid[..., 1], root_mean_square, 10, colors="0.75", linewidths=0.8)
    lines = []
    for i, (name, path) in enumerate(paths.items()):
        style = f"{MARKERS[i % 7]}-"
        lines += ax.plot(*np.transpose(path), style, color=COLOURS[i % 7], ms=3, lw=1, label=name)
    label_axes(ax, "w₁", "w₂", "LMS on its error surface")
    ax.legend(fontsize=9, loc="lower right")
    return lines


def plot_learning(ax: Axes, curves: Mapping[str, ArrayLike], floor: float) -> None:
    """Learning curves in decibels, above the noise variance `floor`."""
    ax.axhline(10 * np.log10(floor), color="black", linestyle=":", lw=1, label="noise variance")
    plot_curves(ax, {name: 10 * np.log10(np.maximum(c, 1e-12)) for name, c in curves.items()})
    label_axes(ax, "step t", "mean e² (dB)", "Learning curves")


def plot_memory(ax: Axes, shares: Mapping[str, ArrayLike]) -> None:
    """Each target's share of the final weight."""
    plot_curves(ax, shares)
    label_axes(ax, "step at which the target was seen", "share of the final weight", "Memory")


def cleaning_figure(heartbeat: Array, primary: Array, cleaned: ArrayLike) -> Figure:
    """A noisy recording, above what the filter makes of it."""
    figure, (above, below) = plt.subplots(2, figsize=(9.2, 4.6), sharex=True, layout="constrained")
    above.plot(primary, color="grey", lw=0.7)
    label_axes(above, "", "primary", "Cancelling noise")
    plot_cleaned(below, heartbeat, cleaned)
    return figure


def plot_cleaned(ax: Axes, heartbeat: Array, cleaned: ArrayLike) -> Line2D:
    """The filter's error over the true signal. Returns the error's line."""
    (line,) = ax.plot(cleaned, color=COLOURS[0], lw=1.2, label="error e")
    ax.plot(heartbeat, "--", color=COLOURS[1], lw=1.2, label="true heartbeat")
    ax.set_ylim(-1.5, 2.2)
    ax.legend(fontsize=9, loc="upper right", ncols=2)
    label_axes(ax, "time t", "cleaned")
    return line


def picture_path(
    path: Array, X: Array, d: Array, w0: Array, eta: float, steps: int
) -> Figure | None:
    """The path that came back, on the error surface."""
    if len(w0) != 2:
        return None
    figure, (ax,) = panels()
    plot_descent(ax, X, d, {"your path": path, "w0": [w0]})
    return figure
