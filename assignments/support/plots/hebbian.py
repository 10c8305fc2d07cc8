"""Plots of Hebbian networks, and of their weights as they learn."""

from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, NullLocator
from numpy.typing import ArrayLike

from assignments.support.plots.canvas import COLOURS, DASHES, Array, label_axes, plot_curves


def plot_turning(ax: Axes, X: Array, path: ArrayLike, axis: Array, title: str = "") -> None:
    """The path of a weight vector in the plane, over the samples and the unit circle."""
    weights, angles = np.asarray(path, dtype=float), np.linspace(0, 2 * np.pi, 80)
    ax.plot(*X.T, ".", color="0.7", markersize=4, label="samples")
    ax.plot(np.cos(angles), np.sin(angles), ":", color="black", lw=1, label="length 1")
    ax.plot(*np.outer([-9, 9], axis).T, "--", color=COLOURS[2], label="leading axis")
    ax.plot(*weights.T, color=COLOURS[0], label="path of w")
    ax.plot(*weights[0], "s", color=COLOURS[0])
    ax.annotate("", tuple(weights[-1]), (0, 0), arrowprops=_arrow(COLOURS[1], width=2.5))
    across, up = 1.8 * np.array(ax.bbox.size) / min(ax.bbox.size)
    ax.set(xlim=(-across, across), ylim=(-up, up))
    label_axes(ax, "x₁", "x₂", title)
    ax.legend(fontsize=9, loc="lower right")


def plot_settling(
    ax: Axes,
    x: ArrayLike,
    curves: Mapping[str, ArrayLike],
    x_name: str,
    y_name: str,
    title: str = "",
) -> None:
    """Named curves that fall over several powers of ten."""
    plot_curves(ax, {name: np.maximum(y, 1e-16) for name, y in curves.items()}, np.asarray(x))
    ax.set_yscale("log")
    low, high = ax.get_ylim()
    if high < 200 * low:
        ax.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    ax.yaxis.set_minor_locator(NullLocator())
    ax.yaxis.set_major_formatter("{x:g}")
    label_axes(ax, x_name, y_name, title)


def plot_network(ax: Axes, earlier: int, title: str = "") -> None:
    """One learning neuron on four inputs, with `earlier` frozen neurons beside it (at most 3)."""
    inputs = [(0.1, 0.9 - 0.22 * i) for i in range(4)]
    frozen = [(0.78 - 0.18 * i, 0.92 - 0.2 * i) for i in range(earlier)]
    learner = (0.78, 0.24 if earlier else 0.57)
    links = {
        "w, learning": ([(x, learner) for x in inputs], COLOURS[0]),
        "W, frozen": ([(x, z) for x in inputs for z in frozen], "0.65"),
        "a, lateral": ([(z, learner) for z in frozen], COLOURS[1]),
    }
    for dash, (name, (pairs, colour)) in zip(("-", DASHES[3], DASHES[1]), links.items()):
        if pairs:
            ends = np.array([[*pair, (np.nan, np.nan)] for pair in pairs]).reshape(-1, 2)
            ax.plot(*ends.T, dash, color=colour, label=name)
    ax.annotate("", (0.98, learner[1]), learner, arrowprops=_arrow("black", width=1.5), zorder=1)
    names = [*(f"x{i}" for i in "₁₂₃₄"), *(f"z{i}" for i in "₁₂₃"[:earlier]), "y"]
    for name, (x, y) in zip(names, [*inputs, *frozen, learner]):
        shape = "square" if name[0] == "x" else "circle"
        box = {"boxstyle": f"{shape},pad=0.45", "facecolor": "white"}
        ax.text(x, y, name, ha="center", va="center", fontsize=13, bbox=box)
    ax.set(xlim=(0, 1), ylim=(0, 1.03))
    ax.set_title(title, fontsize=11, y=1.0)
    ax.legend(fontsize=9, loc="lower center", ncols=3, frameon=False, columnspacing=1)
    ax.set_axis_off()


def _arrow(colour: str, width: float) -> dict[str, object]:
    return {"arrowstyle": "-|>", "color": colour, "lw": width, "shrinkA": 0, "shrinkB": 0}
