"""Figures of the search tree, and of pairs of features."""

from collections.abc import Sequence
from itertools import combinations
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from assignments.support.plots.canvas import COLOURS, Array, label_axes, plot_classes

Node = tuple[int, ...]  # the features deleted so far, in increasing order
Calls = Sequence[tuple[tuple[int, ...], float]]

NODE_STYLES: dict[str, dict[str, Any]] = {
    "not visited": {"marker": "o", "mfc": "white", "mec": "0.6", "ms": 6},
    "visited": {"marker": "o", "color": COLOURS[0], "ms": 7},
    "pruned": {"marker": "X", "color": COLOURS[1], "ms": 10},
    "best so far": {"marker": "*", "color": COLOURS[2], "ms": 16},
}


def tree_layout(n: int, m: int) -> dict[Node, tuple[float, int]]:
    """Each node's place: its depth, and a position midway over its leaves."""
    below: dict[Node, list[int]] = {}
    for x, leaf in enumerate(combinations(range(n), n - m)):
        for depth in range(n - m + 1):
            below.setdefault(leaf[:depth], []).append(x)
    return {node: ((xs[0] + xs[-1]) / 2, len(node)) for node, xs in below.items()}


def plot_search_tree(
    ax: Axes, n: int, m: int, calls: Calls, shown: int | None = None, title: str = ""
) -> None:
    """The tree of deletions, after the first `shown` of a search's calls to its criterion."""
    places = tree_layout(n, m)
    visits = [(tuple(i for i in range(n) if i not in kept), J) for kept, J in calls]
    parents = {node[:depth] for node, _ in visits for depth in range(len(node))}
    scores = {node: J for node, J in visits[:shown] if node in places}
    best = max(
        (node for node in scores if len(node) == n - m), key=scores.__getitem__, default=None
    )

    def state(node: Node) -> str:
        if node not in scores:
            return "not visited"
        if node == best:
            return "best so far"
        return "visited" if node in parents or len(node) == n - m else "pruned"

    for seen, grey, dash in ((False, "0.7", ":"), (True, "0.4", "-")):
        ends = [node for node in places if node and (node in scores) == seen]
        edges = [(places[node[:-1]], places[node], (np.nan, np.nan)) for node in ends]
        ax.plot(*np.reshape(edges, (-1, 2)).T, dash, color=grey, lw=1)
    for name, marker in NODE_STYLES.items():
        points = [places[node] for node in places if state(node) == name]
        ax.plot(*np.reshape(points, (-1, 2)).T, ls="", label=name, **marker)
    for node, (x, depth) in places.items():
        if node in scores or len(node) == n - m:
            kept = ",".join(str(i) for i in range(n) if i not in node)
            text = kept + (f"\nJ={scores[node]:.3g}" if node in scores else "")
            backing = {"fc": "white", "ec": "none", "pad": 0.5, "alpha": 0.85}
            ax.text(
                x, depth + 0.045 * (n - m + 1), text, ha="center", va="top", size=8, bbox=backing
            )
    width = max(x for x, _ in places.values())
    ax.set(xlim=(-0.7, width + 0.7), ylim=(1.2 * (n - m) + 0.2, -0.1 * (n - m + 1)))
    ax.set(xticks=[], yticks=range(n - m + 1))
    ax.legend(loc="upper center", bbox_to_anchor=(0.5, 0), ncols=4, fontsize=9, frameon=False)
    label_axes(ax, "", "features deleted", title)


def plot_feature_pair(
    ax: Axes,
    X: Array,
    labels: Array,
    pair: Sequence[int],
    names: Sequence[str] = (),
    title: str = "",
) -> None:
    """The classes as two of their features show them."""
    plot_classes(ax, {f"class {k}": X[labels == k][:, list(pair)] for k in np.unique(labels)}, 4)
    bottom, top = ax.get_ylim()
    ax.set_ylim(bottom, top + 0.12 * (top - bottom))
    ax.legend(fontsize=8, ncols=3, loc="upper center")
    first, second = (names[i] if names else f"feature {i}" for i in pair)
    label_axes(ax, first, second, title)
