"""The search tree being pruned, how J4 misleads the search, and the best pair of wine features."""

import math
from collections.abc import Iterator
from functools import partial
from typing import Annotated

import numpy as np

from assignments.support.datasets import WINE_FEATURES, load_wine
from assignments.support.plots.canvas import panels
from assignments.support.plots.selection import plot_feature_pair, plot_search_tree, tree_layout
from assignments.support.selection import three_features, watch, wine_scatter
from propgrade.demo import Slide
from reference.selection import (
    branch_and_bound,
    exhaustive_search,
    pruning_costs,
    select_individually,
    subset_score,
)

MOST_LABELS = 21  # a tree with more leaves names only those that were visited


def demo(
    worths: Annotated[str, "what each feature adds, for at most 8"] = "9,2,8,1,4,3",
    m: Annotated[int, "how many features to choose"] = 2,
    seed: Annotated[int, "for the random data"] = 0,
) -> Iterator[Slide]:
    """Branch and bound chooses m features whose worths add up, and then fails under J4."""
    for search in (select_individually, exhaustive_search):
        subset, J2 = search(partial(subset_score, *three_features()), 3, 2)
        print(f"Three features, {search.__name__}: {subset}, J2 = {J2:.6f}")
    dearer = (pruning_costs(6, 2, 100, seed) > 15).sum()
    print(f"2 of 6 by J2: pruning took more than 15 calls in {dearer} of 100 random problems")
    yield pruning([float(worth) for worth in worths.split(",")], m)
    yield misled()
    yield wine_pairs()


def pruning(worths: list[float], m: int) -> Slide:
    n = len(worths)
    if n > 8:
        raise ValueError("worths must list at most 8 features, or the tree cannot be read")
    subset, J, calls = watch(branch_and_bound, lambda s: sum(worths[i] for i in s), n, m)
    print(f"Pruning: {subset} scores {J:g}; {len(calls)} calls against {math.comb(n, m)} subsets")
    figure, (ax,) = panels(width=9, height=5.2)

    def draw(step: int) -> None:
        for artist in [*ax.lines, *ax.texts]:
            artist.remove()
        leaves = [score for kept, score in calls[: step + 1] if len(kept) == m]
        title = f"Call {step + 1} of {len(calls)}: the bound is {max(leaves, default=-np.inf):g}"
        plot_search_tree(ax, n, m, calls, step + 1, title.replace("-inf", "−∞"))
        for label in ax.texts:  # each feature is one digit, and neighbours need the room
            label.set_text(label.get_text().replace(",", ""))
            label.set_visible("J" in label.get_text() or math.comb(n, m) <= MOST_LABELS)

    draw(len(calls) - 1)
    return Slide("search-tree", figure, len(calls), draw)


def misled() -> Slide:
    j4 = partial(subset_score, np.diag([6, 7, 1]), np.diag([8, 2, 4]), kind="J4")
    _, J4, calls = watch(branch_and_bound, j4, 3, 1)
    (best,), score = exhaustive_search(j4, 3, 1)
    title = f"Under J4, pruning returns {J4:.3f}; the best is {score:g}"
    print(title)
    figure, (ax,) = panels(width=7, height=4.4)
    plot_search_tree(ax, 3, 1, calls, title=title)
    leaf = tree_layout(3, 1)[tuple(i for i in range(3) if i != best)]
    ax.plot(*leaf, "o", color="black", fillstyle="none", markersize=18)
    words = f"J={score:g}: the best,\nnever visited"
    ax.annotate(words, leaf, (-16, 0), textcoords="offset points", ha="right", va="center")
    return Slide("misled-by-j4", figure)


def wine_pairs() -> Slide:
    figure, axes = panels(2, width=5.6, height=4.8)
    searches = {"Best individuals": select_individually, "Best pair": exhaustive_search}
    for ax, (name, search) in zip(axes, searches.items()):
        pair, J2 = search(partial(subset_score, *wine_scatter()), 13, 2)
        print(
            f"Wine, {name.lower()}: {' and '.join(WINE_FEATURES[i] for i in pair)}, J2 = {J2:.3f}"
        )
        plot_feature_pair(ax, *load_wine(), pair, WINE_FEATURES, f"{name}: J2 = {J2:.2f}")
    return Slide("wine", figure)
