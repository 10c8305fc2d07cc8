"""ADALINE, quadratic ADALINE and MADALINE: their diagrams, boundaries and learning curves."""

from collections.abc import Iterator
from typing import Annotated

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from assignments.support.adaline import island
from assignments.support.plots.adaline import plot_fit, plot_signed, plot_units, shade_positive
from assignments.support.plots.canvas import Array, label_axes, panels, plot_curves
from assignments.support.plots.diagrams import madaline_diagram, unit_diagram
from propgrade.demo import Slide
from propgrade.kit import show
from reference import adaline
from reference.lms import learning_curve, lms

PATTERNS = adaline.bipolar_patterns(2)
AND, XOR = np.array([-1, -1, -1, 1]), np.array([-1, 1, 1, -1])
OR_AND_NAND = np.array([[-1, 1], [1, 1], [1, 1], [1, -1]])


def demo(
    eta: Annotated[float, "the step size"] = 0.05,
    runs: Annotated[int, "how many runs each learning curve averages"] = 100,
    seed: Annotated[int, "for the random data"] = 0,
) -> Iterator[Slide]:
    """One unit, and two ways to get XOR: quadratic inputs and MADALINE."""
    if runs < 1:
        raise ValueError("--runs must be at least 1")
    yield Slide("unit", unit_diagram("ADALINE", ["1", "x₁", "x₂", "x₃"]))
    terms = ["1", "x₁", "x₁²", "x₁x₂", "x₂²", "x₂"]
    yield Slide("quadratic-unit", unit_diagram("Quadratic ADALINE", terms))
    yield Slide("madaline", madaline_diagram())
    yield Slide("line", line_boundary())
    yield Slide("conic", conic_boundaries(seed))
    yield Slide("two-lines", two_line_boundary())
    yield Slide("learning-curve", learning_curves(eta, runs, seed))


def fitted(name: str, inputs: Array, d: Array) -> Array:
    """The Wiener weights, printed."""
    w = adaline.wiener_weights(inputs, d)
    print(f"{name}: w = {show(w.round(9))}")
    return w


def line_boundary() -> Figure:
    figure, (left, right) = panels(2, 5.6, 5.4)
    w = fitted("AND", adaline.with_bias(PATTERNS), AND)
    fitted("XOR", adaline.with_bias(PATTERNS), XOR)
    plot_signed(left, PATTERNS, AND, "AND: one line")
    shade_positive(left, lambda points: adaline.analogue_output(points, w))
    plot_units(left, w)
    x, d = np.array([[0], [1], [2], [10]]), np.array([-1, 1, 1, 1])
    y = adaline.analogue_output(x, fitted("Separable, wrong at 0", adaline.with_bias(x), d))
    plot_fit(right, x[:, 0], d, y, "Least squares can misclassify")
    right.legend(loc="lower right")
    return figure


def conic_boundaries(seed: int) -> Figure:
    figure, (left, right) = panels(2, 5.6, 5.4)
    plot_conic(left, PATTERNS, XOR, "Quadratic XOR")
    inputs = adaline.quadratic_inputs(PATTERNS)
    R, _ = adaline.wiener_equations(inputs, XOR)
    print(f"  eigenvalues of R: {show(np.linalg.eigvalsh(R)[::-1].round(9))}")
    w, _ = lms(inputs, XOR, np.array([0.3, 0, 0, 0, 0, 0]), 0.1, 400)
    print(f"  LMS from (0.3, 0, …) keeps its null-space part: {show(w.round(9))}")
    plot_conic(right, *island(seed), "Quadratic island")
    return figure


def plot_conic(ax: Axes, X: Array, d: Array, title: str) -> None:
    w = fitted(title, adaline.quadratic_inputs(X), d)
    plot_signed(ax, X, d, title)
    shade_positive(ax, lambda points: adaline.quadratic_inputs(points) @ w, True, fineness=300)


def two_line_boundary() -> Figure:
    figure, (ax,) = panels(1, 6.4, 6.2)
    W = adaline.fit_madaline(PATTERNS, OR_AND_NAND)
    print(f"MADALINE: W = {show(W)}, outputs {show(adaline.madaline_output(PATTERNS, W))}")
    plot_signed(ax, PATTERNS, XOR, "MADALINE for XOR: two lines")
    shade_positive(ax, lambda points: adaline.madaline_output(points, W), fineness=300)
    plot_units(ax, W)
    ax.set_aspect("equal")
    return figure


def learning_curves(eta: float, runs: int, seed: int) -> Figure:
    """LMS on patterns drawn at random. The least possible errors are 1, 0.25 and 0."""
    rows = np.random.default_rng(seed).integers(4, size=(runs, 100))
    linear, quadratic = adaline.with_bias(PATTERNS), adaline.quadratic_inputs(PATTERNS)
    tasks = {"XOR": (linear, XOR), "AND": (linear, AND), "quadratic XOR": (quadratic, XOR)}
    curves = {
        name: learning_curve(X[rows], d[rows], np.zeros(X.shape[1]), eta)
        for name, (X, d) in tasks.items()
    }
    for name, curve in curves.items():
        print(f"Learning {name}: final mean e² {curve[-20:].mean():.3g}")
    figure, (ax,) = panels(1, 9, 5.4)
    plot_curves(ax, curves)
    label_axes(ax, "step t", "mean e²", f"Learning curves: η = {eta}, mean of {runs} runs")
    return figure
