"""Step sizes and learning curves."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from assignments.support.plots.canvas import (
    COLOURS,
    DASHES,
    MARKERS,
    Array,
    label_axes,
    panels,
    plot_curves,
    plot_line,
    use_decades,
)


def plot_growth(
    ax: Axes, etas: Array, factors: Mapping[str, ArrayLike], bounds: Mapping[str, float]
) -> None:
    """The factor by which one step multiplies the mean square deviation, against the step size."""
    plot_curves(ax, factors, etas)
    ax.axhline(1, color="grey", lw=0.8)
    for name, bound in bounds.items():
        ax.axvline(bound, color="black", ls=":", lw=1)
        ax.text(bound, 0.05, f"{name} ", ha="right", fontsize=9)
    ax.set_ylim(0, 3)
    label_axes(ax, "step size η", "growth of E‖v‖² in one step", "Stable below the grey line")


def plot_learning(ax: Axes, curves: Mapping[float, tuple[ArrayLike, ArrayLike]]) -> None:
    """For each step size, its (exact, simulated) learning curves."""
    use_decades(ax)
    for i, (eta, (exact, simulated)) in enumerate(curves.items()):
        colour, marker = COLOURS[i % 7], MARKERS[i % 7]
        ax.plot(exact, color=colour, label=f"η = {eta:.3g}, exact")
        ax.plot(simulated, marker, color=colour, ms=3, markevery=0.02, label="simulated")
    ax.legend(fontsize=9, loc="upper left")
    label_axes(ax, "step", "mean squared error", "Learning curves")


def plot_limits(ax: Axes, bounds: Sequence[float], limit: float, etas: Sequence[float]) -> None:
    """The step sizes that the textbook's two bounds and the exact limit allow, and those tried."""
    use_decades(ax, "x")
    ends = {"η*": limit, "2/tr R": bounds[1], "2/λmax": bounds[0]}
    left = min(limit, *etas) / 3
    ax.barh(range(3), [end - left for end in ends.values()], 0.5, left, color="#CCCCCC")
    for row, end in enumerate(ends.values()):
        ax.text(left, row, f" < {end:.3g}", va="center", fontsize=9)
    for i, eta in enumerate(etas):
        ax.axvline(eta, color=COLOURS[i % 7], ls=DASHES[i % 4], label=f"η = {eta:.3g}")
    ax.set_yticks(range(3), list(ends))
    ax.set_xlim(left, 1.5 * max(*bounds, *etas))
    ax.legend(fontsize=9, loc="lower right")
    label_axes(ax, "step size η", "", "What each bound allows")


def plot_settling(ax: Axes, curves: Mapping[float, ArrayLike], noise: float) -> None:
    """Exact learning curves for several step sizes, above the noise that none can beat."""
    use_decades(ax)
    ax.axhline(noise, color="grey", lw=0.8, label="noise σ²")
    plot_curves(ax, {f"η = {eta:.3g}": curve for eta, curve in curves.items()})
    label_axes(ax, "step", "mean squared error", "Fast or accurate")


def plot_trade_off(
    ax: Axes, times: ArrayLike, excess: ArrayLike, marked: Mapping[float, tuple[float, float]]
) -> None:
    """Misadjustment against settling time as the step size varies, with some sizes marked."""
    use_decades(ax, "x")
    use_decades(ax)
    ax.plot(times, excess, color="grey")
    for i, (eta, point) in enumerate(marked.items()):
        ax.plot(*point, MARKERS[i % 7], color=COLOURS[i % 7], ms=8, label=f"η = {eta:.3g}")
    ax.legend(fontsize=9)
    label_axes(ax, "settling time (steps)", "misadjustment", "The price of speed")


def draw_step(new: Array, w: Array, x: Array, d: float, eta: float) -> Figure | None:
    """An update in the plane of the weights, beside the line on which the error is zero."""
    if len(w) != 2 or not x.any():
        return None
    figure, (ax,) = panels()
    foot = w + (d - w @ x) * x / (x @ x)
    ax.plot(*np.transpose([w, foot]), ":", color="grey", label="direction of x")
    ax.plot(*w, MARKERS[0], color=COLOURS[0], label="before")
    ax.plot(*new, MARKERS[1], color=COLOURS[1], label="after your step")
    points = np.array([w, foot, new])
    centre, reach = points.mean(axis=0), 1.2 * np.ptp(points, axis=0).max() or 1.0
    ax.set(xlim=centre[0] + [-reach, reach], ylim=centre[1] + [-reach, reach], aspect="equal")
    plot_line(ax, x, d, label="w·x = d")
    ax.legend(fontsize=8)
    label_axes(ax, "first weight", "second weight", f"One step with η = {eta:.3g}")
    return figure
