"""J1 to J5 as classes move apart, and entropy against the posterior."""

from collections.abc import Iterator
from typing import Annotated

import numpy as np

from assignments.support.criteria import six_points, three_clouds
from assignments.support.plots.canvas import panels
from assignments.support.plots.criteria import plot_criteria, plot_entropies, plot_scatter
from propgrade.demo import Slide
from reference.criteria import distance_criteria, generalized_entropy, scatter_matrices


def demo(
    gap: Annotated[float, "how far the classes end from the origin"] = 3.0,
    alpha: Annotated[float, "one more order of entropy"] = 8.0,
    seed: Annotated[int, "for the random data"] = 0,
) -> Iterator[Slide]:
    """Three classes move apart, up to `gap`; then entropies of order 0.5, 1, 2 and `alpha`."""
    print("Six points: J1 … J5 =", np.round(distance_criteria(*scatter_matrices(*six_points())), 4))
    for Sb in (np.diag([4.0]), np.diag([4, 0.25])):
        _, _, J3, J4, _ = distance_criteria(np.eye(len(Sb)), Sb)
        print(f"Sw = I, Sb = diag{Sb.diagonal().tolist()}: J3 = {J3:.3f}, J4 = {J4:.3f}")
    yield moving_apart(np.linspace(gap / 8, gap, 8), seed)

    alphas = sorted({0.5, 1, 2, alpha})
    for order in alphas:
        H = generalized_entropy(np.array([0.5, 0.25, 0.25]), order)
        print(f"Entropy of (0.5, 0.25, 0.25) at α = {order:g}: {H:.6f}")
    figure, (ax,) = panels(width=7.5, height=5)
    plot_entropies(ax, generalized_entropy, alphas)
    yield Slide("entropy", figure)


def moving_apart(gaps: np.ndarray, seed: int) -> Slide:
    data = [three_clouds(gap, seed) for gap in gaps]
    scatters = [scatter_matrices(X, labels) for X, labels in data]
    values = [distance_criteria(Sw, Sb) for Sw, Sb in scatters]
    print(f"Three clouds at distance {gaps[-1]:g}: J1 … J5 =", np.round(values[-1], 4))
    figure, (left, right) = panels(2, width=5.6, height=4.8)
    plot_scatter(left, *data[-1], *scatters[-1])
    view = {"xlim": left.get_xlim(), "ylim": left.get_ylim()}
    plot_criteria(right, gaps, values)
    right.legend(loc="lower right", ncols=3, columnspacing=1)
    cursor = right.axvline(gaps[-1], color="0.6", zorder=0)

    def draw(step: int) -> None:
        for line in list(left.lines):
            line.remove()
        plot_scatter(left, *data[step], *scatters[step], f"At distance {gaps[step]:.2f}")
        left.set(**view)
        cursor.set_xdata([gaps[step]] * 2)

    draw(len(gaps) - 1)
    return Slide("moving-apart", figure, len(gaps), draw)
