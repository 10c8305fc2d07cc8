"""ADALINE, quadratic ADALINE and MADALINE: their diagrams, boundaries and learning curves."""

from collections.abc import Iterator, Sequence
from typing import Annotated

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from assignments.support.adaline import island
from assignments.support.plots.adaline import plot_fit, plot_signed, plot_units, shade_positive
from assignments.support.plots.canvas import COLOURS, Array, label_axes, panels, plot_curves
from propgrade.demo import Slide
from propgrade.kit import show
from reference import adaline
from reference.lms import learning_curve, lms

Point = tuple[float, float]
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


def blank(title: str) -> tuple[Figure, Axes]:
    figure = plt.figure(figsize=(10, 5.6))
    ax = figure.add_axes((0, 0, 1, 1), xlim=(0, 10), ylim=(0, 5.6))
    ax.set_axis_off()
    ax.text(5, 5.25, title, fontsize=18, ha="center", va="center")
    return figure, ax


def node(ax: Axes, at: Point, text: str, shape: str = "", colour: str = "white") -> None:
    """Text, in a "circle" or a "round" box if a shape is given."""
    edge = "black" if shape else "white"
    box = {"boxstyle": f"{shape or 'square'},pad={0.45 if shape else 0.15}", "ec": edge}
    ax.text(*at, text, fontsize=15, ha="center", va="center", bbox={**box, "fc": colour}, zorder=4)


def wire(ax: Axes, start: Point, end: Point, gap: float = 0, colour: str = "black") -> None:
    """An arrow that stops `gap` points short of its end."""
    style = {"arrowstyle": "-|>", "color": colour, "shrinkA": 0, "shrinkB": gap, "lw": 1.3}
    ax.annotate("", end, start, arrowprops={**style, "mutation_scale": 16})


def unit_diagram(title: str, inputs: Sequence[str]) -> Figure:
    figure, ax = blank(title)
    total, threshold, error = (4.3, 3.0), (7.3, 3.0), (5.8, 1.0)
    for i, (name, height) in enumerate(zip(inputs, np.linspace(4.7, 1.3, len(inputs)))):
        wire(ax, (0.8, height), total, 18)
        node(ax, (0.8, height), name)
        node(ax, (2.2, 0.6 * height + 0.4 * total[1]), f"w{'₀₁₂₃₄₅'[i]}")
    wire(ax, total, threshold, 38)
    wire(ax, threshold, (9.3, 3.0), 16)
    wire(ax, (5.8, 3.0), error, 28)
    wire(ax, (8.3, 1.0), error, 28)
    ax.plot([5.8, 2.2], [0.8, 0.8], color=COLOURS[1], lw=1.3)
    wire(ax, (2.2, 0.8), (2.2, 1.7), colour=COLOURS[1])
    ax.text(3.7, 0.4, "the error e adapts the weights", color=COLOURS[1], size=13, ha="center")
    node(ax, total, "Σ", "circle", COLOURS[5])
    node(ax, (5.8, 3.3), "y")
    node(ax, threshold, "y > 0?", "round", COLOURS[4])
    node(ax, (9.3, 3.0), "±1")
    node(ax, error, "d − y", "circle")
    node(ax, (8.3, 1.0), "target d")
    return figure


def madaline_diagram() -> Figure:
    figure, ax = blank("MADALINE for XOR")
    inputs = {"1": (0.8, 4.2), "x₁": (0.8, 2.6), "x₂": (0.8, 1.0)}
    for height, weights in ((3.7, "(1, 1, 1)"), (1.5, "(1, −1, −1)")):
        for start in inputs.values():
            wire(ax, start, (3.6, height), 18)
        wire(ax, (3.6, height), (5.4, height), 38)
        wire(ax, (5.8, height), (7.7, 2.6), 30)
        node(ax, (3.6, height), "Σ", "circle", COLOURS[5])
        node(ax, (5.4, height), "y > 0?", "round", COLOURS[4])
        node(ax, (4.4, height + np.sign(height - 2.6) * 0.7), f"w = {weights}")
    for name, at in inputs.items():
        node(ax, at, name)
    wire(ax, (7.7, 2.6), (9.3, 2.6), 16)
    node(ax, (7.7, 2.6), "AND", "round", COLOURS[3])
    node(ax, (9.3, 2.6), "±1")
    return figure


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
