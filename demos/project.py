"""Digits rebuilt from m features, the held-out error against m, and a leak that flatters."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Annotated

import numpy as np
import pandas as pd

from assignments.support.plots.canvas import label_axes, panels, plot_curves
from assignments.support.plots.project import plot_digits
from assignments.support.project import SIZES, Reduction, by_scatter, by_selection
from propgrade.demo import Slide
from reference.project import (
    Array,
    KLTransform,
    held_out_error,
    kl_features,
    stratified_folds,
    tidy,
)

DIGITS = Path(__file__).parents[1] / "assignments" / "data" / "digits.csv"


def demo(k: Annotated[int, "the number of folds"] = 5, seed: int = 0) -> Iterator[Slide]:
    """Three reductions of the digits, each judged by cross-validation with `k` folds."""
    if k < 2:
        raise ValueError("k must be at least 2")
    rng, digits = np.random.default_rng(seed), tidy(pd.read_csv(DIGITS, index_col="image"))
    X, labels = digits.drop(columns="digit").to_numpy(float), digits["digit"].to_numpy(str)
    yield rebuilt(X, labels)
    yield compared(X, labels, stratified_folds(digits["digit"], k, rng).to_numpy())
    yield leak(k, rng)


def by_kl(m: int) -> Reduction:
    return partial(kl_features, m)


def rebuilt(X: Array, labels: Array) -> Slide:
    figure, (ax,) = panels(width=9, height=5)

    def draw(step: int) -> None:
        kl = KLTransform(SIZES[step]).fit(X[6:])
        pictures = kl.mean + kl.transform(X[:6]) @ kl.axes.T
        ax.clear()
        title = f"Unseen digits, and below each, its {kl.m} K-L features turned back into pixels"
        plot_digits(ax, np.stack([X[:6], pictures], axis=1), list(labels[:6]), title)

    draw(len(SIZES) - 1)
    return Slide("rebuilt", figure, len(SIZES), draw)


def compared(X: Array, labels: Array, folds: Array) -> Slide:
    methods = {"K-L": by_kl, "scatter (at most 9)": by_scatter, "selection": by_selection}
    errors = {
        name: [held_out_error(by(m), X, labels, folds) for m in SIZES]
        for name, by in methods.items()
    }
    for name, curve in errors.items():
        print(f"{name}: least error {min(curve):.4f}, at m = {SIZES[np.argmin(curve)]}")
    figure, (ax,) = panels(width=8, height=5)
    plot_curves(ax, errors, SIZES)
    label_axes(ax, "features kept, m", "held-out error", "Reading unseen digits")
    ax.set_ylim(0)
    return Slide("errors", figure)


def leak(k: int, rng: np.random.Generator) -> Slide:
    """The labels are random, so no honest machine beats guessing."""
    X, labels = rng.normal(size=(100, 2000)), rng.permutation(100) % 2
    folds, sizes = stratified_folds(pd.Series(labels), k, rng).to_numpy(), SIZES[:8]

    def leaky(m: int) -> Reduction:
        select = by_selection(m)
        return lambda train, _, test: (select(X, labels, train)[1], select(X, labels, test)[1])

    ways = {"selected within each training set": by_selection, "selected before the split": leaky}
    errors = {
        name: [held_out_error(by(m), X, labels, folds) for m in sizes] for name, by in ways.items()
    }
    for name, curve in errors.items():
        print(f"On pure noise, {name}: error {curve[-1]:.2f} at m = {sizes[-1]}")
    figure, (ax,) = panels(width=8, height=5)
    plot_curves(ax, errors, sizes)
    label_axes(ax, "features kept, m", "held-out error", "Random labels, 2,000 features of noise")
    ax.set_ylim(0, 0.7)
    return Slide("leak", figure)
