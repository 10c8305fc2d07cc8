"""The picture of a counterexample."""

import numpy as np
from matplotlib.figure import Figure

from assignments.support.plots.canvas import COLOURS, panels
from assignments.support.plots.hebbian import plot_turning
from propgrade.author import Array
from reference import hebbian as reference


def draw_path(w: Array, X: Array, w0: Array, eta: float, steps: int) -> Figure | None:
    path = reference.oja_path(X, w0, np.full(steps, eta))
    if len(w0) != 2:
        return None
    figure, (ax,) = panels()
    plot_turning(ax, X, path, np.linalg.svd(X)[2][0], "The arrow is where Oja's rule ends")
    ax.plot(*w, "X", color=COLOURS[3], markersize=9, label="your w")
    zoom = max(1.0, min(np.abs(np.vstack([path, X, w])).max(), 10) / 1.5)
    ax.set(xlim=np.multiply(ax.get_xlim(), zoom), ylim=np.multiply(ax.get_ylim(), zoom))
    ax.legend(fontsize=8)
    return figure
