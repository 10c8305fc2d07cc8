"""Decision regions and fitted lines of ADALINE and MADALINE."""

from collections.abc import Callable

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from assignments.support.plots.canvas import (
    COLOURS,
    DASHES,
    Array,
    label_axes,
    panels,
    plot_classes,
    plot_line,
)


def plot_signed(ax: Axes, X: Array, d: ArrayLike, title: str, name: str = "target") -> None:
    """Points in the plane by the sign of d, with room above them for the legend."""
    positive = np.asarray(d) > 0
    plot_classes(ax, {f"{name} +1": X[positive], f"{name} −1": X[~positive]})
    reach = 1.5 * max(np.abs(X).max(), 1)
    ax.set(xlim=(-reach, reach), ylim=(-reach, reach))
    label_axes(ax, "x₁", "x₂", title)
    ax.legend(loc="upper center", ncols=2, fontsize=9, framealpha=1)


def shade_positive(
    ax: Axes, output: Callable[[Array], ArrayLike], outline: bool = False, fineness: int = 90
) -> None:
    """Shades the part of the view where `output(points)` is positive."""
    x1, x2 = np.meshgrid(
        np.linspace(*ax.get_xlim(), fineness), np.linspace(*ax.get_ylim(), fineness)
    )
    heights = np.reshape(output(np.column_stack([x1.ravel(), x2.ravel()])), x1.shape).astype(float)
    if heights.max() > 0:
        ax.contourf(x1, x2, heights, [0, heights.max() + 1], colors=[COLOURS[0]], alpha=0.15)
    if outline and heights.min() < 0 < heights.max():
        ax.contour(x1, x2, heights, [0], colors="black", linewidths=1.2)


def plot_units(ax: Axes, W: ArrayLike) -> None:
    """The boundary of one unit with two inputs, or of each row of W."""
    for i, w in enumerate(np.atleast_2d(W)):
        plot_line(ax, w[1:], -w[0], linestyle=DASHES[i % 4])


def plot_fit(ax: Axes, x: Array, d: Array, fitted: ArrayLike, title: str) -> None:
    """Targets against one input, with the analogue outputs and the residuals."""
    order, y = np.argsort(x), np.asarray(fitted)
    ax.axhline(0, color="grey", lw=0.8)
    ax.vlines(x, d, y, color="grey", linestyle=":")
    ax.plot(x, d, "o", color=COLOURS[0], label="target d")
    ax.plot(x[order], y[order], "s-", color=COLOURS[1], markersize=4, label="analogue output y")
    label_axes(ax, "x₁", "d and y", title)
    ax.legend(fontsize=9)


def picture_outputs(outputs: Array, X: Array, W: Array) -> Figure | None:
    """The outputs that came back, beside each unit's boundary."""
    if X.shape[1] != 2:
        return None
    figure, (ax,) = panels()
    plot_signed(ax, X, outputs, "Your outputs and the units' boundaries", "output")
    plot_units(ax, W)
    return figure


def picture_fit(w: Array, X: Array, d: Array) -> Figure | None:
    """The line that came back, through the targets."""
    if X.shape[1] != 2:
        return None
    figure, (ax,) = panels()
    plot_fit(ax, X[:, 1], d, X @ w, "Your fit")
    return figure
