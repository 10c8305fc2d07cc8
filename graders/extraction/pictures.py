"""Pictures of counterexamples."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from assignments.support.plots.canvas import panels
from assignments.support.plots.extraction import plot_directions, plot_projection
from propgrade.author import Array
from reference import extraction as reference


def draw_axis(result: Any, X: Array, m: int, center: bool = True) -> Figure | None:
    if X.shape[1] != 2:
        return None
    best, _, mean = reference.kl_transform(X, 1, center)
    figure, (ax,) = panels()
    plot_directions(ax, {"samples": X}, {"leading axis": best, "yours": result[0][:, 0]}, mean)
    return figure


def draw_restored(result: Any, X: Array, m: int, center: bool = True) -> Figure | None:
    if X.shape[1] != 2 or m != 1:
        return None
    figure, (yours, right) = panels(2)
    plot_projection(yours, X, result[1], "Yours")
    plot_projection(right, X, reference.kl_compress(X, m, center)[1], "The least error")
    return figure


def draw_feature(A: Array, Sw: Array, Sb: Array, m: int) -> Figure | None:
    if A.shape != (2, 1):
        return None
    angles = np.linspace(0, 2 * np.pi, 48, endpoint=False)
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    outlines = {}
    for name, S in {"spread of Sw": Sw, "spread of Sb": Sb}.items():
        values, vectors = np.linalg.eigh(S)
        outlines[name] = circle * np.sqrt(values.clip(0)) @ vectors.T
    figure, (ax,) = panels()
    plot_directions(ax, outlines, {"best": reference.scatter_extraction(Sw, Sb, 1), "yours": A})
    return figure
