"""Figures of scatter, of the five distance criteria, and of entropy."""

from collections.abc import Callable, Mapping, Sequence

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
    plot_curves,
)


def plot_scatter(ax: Axes, X: Array, labels: Array, Sw: Array, Sb: Array, title: str = "") -> None:
    """The classes, with Sw and Sb as ellipses of one standard deviation about the data's mean."""
    plot_classes(ax, {f"class {k}": X[labels == k] for k in np.unique(labels)}, size=4)
    angles = np.linspace(0, 2 * np.pi, 61)
    for name, S, dash in (("Sw", Sw, "-"), ("Sb", Sb, "--")):
        variances, axes = np.linalg.eigh(S)
        ellipse = axes * np.sqrt(variances.clip(0)) @ [np.cos(angles), np.sin(angles)]
        ax.plot(*(ellipse.T + X.mean(axis=0)).T, dash, color="black", label=name)
    ax.margins(0.08)
    bottom, top = ax.get_ylim()
    ax.set_ylim(bottom, top + 0.3 * (top - bottom))
    ax.legend(fontsize=8, ncols=3, loc="upper center")
    label_axes(ax, "feature 0", "feature 1", title)


def plot_criteria(ax: Axes, gaps: Array, values: ArrayLike) -> None:
    """J1 to J5 against the gap between the classes; `values` has one row of five for each gap."""
    plot_curves(ax, {f"J{k}": J for k, J in enumerate(np.asarray(values).T, 1)}, gaps)
    ax.lines[-1].set_marker("v")
    ax.set_ylim(-5, 15)
    label_axes(ax, "distance of the class means from the origin", "criterion", "Moving apart")


def plot_entropies(
    ax: Axes, entropy: Callable[[Array, float], float], alphas: Sequence[float]
) -> None:
    """The entropy of a two-class posterior for each α, beside twice the probability of error."""
    ps = (1 - np.cos(np.linspace(0, np.pi, 41))) / 2
    ax.fill([0, 0.5, 1], [0, 1, 0], color="0.9", label="2 × error")
    curves = {f"α = {a:g}": [entropy(np.array([p, 1 - p]), a) for p in ps] for a in alphas}
    plot_curves(ax, curves, ps)
    label_axes(ax, "posterior probability of class 0", "entropy", "Two classes")


def plot_feature_scores(ax: Axes, scores: Mapping[str, float], what: str, title: str) -> None:
    ax.bar([name.replace(" ", "\n") for name in scores], list(scores.values()), color=COLOURS[0])
    ax.set_xticks(range(len(scores)))
    label_axes(ax, "", what, title)


def draw_scatter(
    result: tuple[Array, Array], X: Array, labels: Array, priors: Array | None = None
) -> Figure | None:
    if X.shape[1] != 2:
        return None
    figure, (ax,) = panels()
    plot_scatter(ax, X, labels, *result, "Your scatter matrices")
    return figure
