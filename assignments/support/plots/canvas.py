"""The look of every figure, and the plots that most topics need."""

from collections.abc import Mapping, Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]

# Okabe and Ito's colour-blind-safe palette.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
MARKERS = ("o", "s", "^", "D", "v", "P", "X")
DASHES = ("-", "--", "-.", ":")


def panels(count: int = 1, width: float = 4.6, height: float = 3.6) -> tuple[Figure, list[Axes]]:
    """A row of axes, each `width` by `height` inches. Fixed margins draw twice as fast."""
    figure = plt.figure(figsize=(count * width, height))
    axes = []
    for i in range(count):
        left, span = (i * width + 0.8) / (count * width), (width - 1.0) / (count * width)
        ax = figure.add_axes((left, 0.55 / height, span, 1 - 0.9 / height))
        ax.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
        ax.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
        axes.append(ax)
    return figure, axes


def label_axes(ax: Axes, x: str, y: str, title: str = "") -> None:
    ax.set_xlabel(x)
    ax.set_ylabel(y)
    ax.set_title(title, fontsize=11, y=1.0)


def decade_label(value: float) -> str:
    """A power of ten, short enough for the margin: 0.01, 1000, 10⁴."""
    if 0.005 < value < 5000 or not 0 < value < np.inf:
        return f"{value:g}"
    return "10" + f"{np.log10(value):.0f}".translate(str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"))


def use_decades(ax: Axes, which: str = "y") -> None:
    """A logarithmic axis with plain labels and no minor ticks, which are slow to draw."""
    ax.set(**{f"{which}scale": "log"})
    axis = ax.xaxis if which == "x" else ax.yaxis
    axis.set_major_locator(LogLocator(numticks=6))
    axis.set_major_formatter(FuncFormatter(lambda value, _: decade_label(value)))
    axis.set_minor_locator(NullLocator())


def plot_classes(ax: Axes, classes: Mapping[str, ArrayLike], size: float = 6) -> None:
    """Each named set of points in the plane, in its own colour and shape."""
    for i, (name, points) in enumerate(classes.items()):
        x, y = np.reshape(points, (-1, 2)).T
        ax.plot(x, y, MARKERS[i % 7], color=COLOURS[i % 7], markersize=size, label=name)


def plot_line(ax: Axes, a: ArrayLike, theta: float = 0.0, **style: Any) -> None:
    """The line a·x = theta, across the present view. Nothing is drawn for a = 0."""
    normal = np.asarray(a, dtype=float)
    if normal.any():
        ax.set(xlim=ax.get_xlim(), ylim=ax.get_ylim())
        foot = normal * theta / (normal @ normal)
        along = np.array([-normal[1], normal[0]]) / np.hypot(*normal) * max(1, np.hypot(*foot))
        ax.axline(tuple(foot), tuple(foot + along), **{"color": "black", "lw": 1.2, **style})


def plot_curves(
    ax: Axes, curves: Mapping[str, ArrayLike], x: Sequence[float] | Array | None = None
) -> None:
    """Each named curve in its own colour and dash, with a legend."""
    for i, (name, curve) in enumerate(curves.items()):
        y = np.asarray(curve)
        steps = np.arange(len(y)) if x is None else x
        ax.plot(steps, y, DASHES[i % 4], color=COLOURS[i % 7], label=name)
    ax.legend(fontsize=9)
