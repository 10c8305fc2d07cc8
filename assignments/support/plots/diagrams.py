"""Wiring diagrams of ADALINE and MADALINE."""

from collections.abc import Sequence

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from assignments.support.plots.canvas import COLOURS

Point = tuple[float, float]


def blank_diagram(title: str) -> tuple[Figure, Axes]:
    figure = plt.figure(figsize=(10, 5.6), dpi=65)
    ax = figure.add_axes((0, 0, 1, 1), xlim=(0, 10), ylim=(0, 5.6))
    ax.set_axis_off()
    ax.text(5, 5.25, title, fontsize=18, ha="center", va="center")
    return figure, ax


def draw_node(ax: Axes, at: Point, text: str, shape: str = "", colour: str = "white") -> None:
    """Text, in a "circle" or a "round" box if a shape is given."""
    edge = "black" if shape else "white"
    box = {"boxstyle": f"{shape or 'square'},pad={0.45 if shape else 0.15}", "ec": edge}
    ax.text(*at, text, fontsize=15, ha="center", va="center", bbox={**box, "fc": colour}, zorder=4)


def draw_wire(ax: Axes, start: Point, end: Point, gap: float = 0, colour: str = "black") -> None:
    """An arrow that stops `gap` points short of its end."""
    style = {"arrowstyle": "-|>", "color": colour, "shrinkA": 0, "shrinkB": gap, "lw": 1.3}
    ax.annotate("", end, start, arrowprops={**style, "mutation_scale": 16})


def unit_diagram(title: str, inputs: Sequence[str]) -> Figure:
    figure, ax = blank_diagram(title)
    total, threshold, error = (4.3, 3.0), (7.3, 3.0), (5.8, 1.0)
    for i, (name, height) in enumerate(zip(inputs, np.linspace(4.7, 1.3, len(inputs)))):
        draw_wire(ax, (0.8, height), total, 18)
        draw_node(ax, (0.8, height), name)
        draw_node(ax, (2.2, 0.6 * height + 0.4 * total[1]), f"w{'₀₁₂₃₄₅'[i]}")
    draw_wire(ax, total, threshold, 38)
    draw_wire(ax, threshold, (9.3, 3.0), 16)
    draw_wire(ax, (5.8, 3.0), error, 28)
    draw_wire(ax, (8.3, 1.0), error, 28)
    ax.plot([5.8, 2.2], [0.8, 0.8], color=COLOURS[1], lw=1.3)
    draw_wire(ax, (2.2, 0.8), (2.2, 1.7), colour=COLOURS[1])
    ax.text(3.7, 0.4, "the error e adapts the weights", color=COLOURS[1], size=13, ha="center")
    draw_node(ax, total, "Σ", "circle", COLOURS[5])
    draw_node(ax, (5.8, 3.3), "y")
    draw_node(ax, threshold, "y > 0?", "round", COLOURS[4])
    draw_node(ax, (9.3, 3.0), "±1")
    draw_node(ax, error, "d − y", "circle")
    draw_node(ax, (8.3, 1.0), "target d")
    return figure


def madaline_diagram() -> Figure:
    figure, ax = blank_diagram("MADALINE for XOR")
    inputs = {"1": (0.8, 4.2), "x₁": (0.8, 2.6), "x₂": (0.8, 1.0)}
    for height, weights in ((3.7, "(1, 1, 1)"), (1.5, "(1, −1, −1)")):
        for start in inputs.values():
            draw_wire(ax, start, (3.6, height), 18)
        draw_wire(ax, (3.6, height), (5.4, height), 38)
        draw_wire(ax, (5.8, height), (7.7, 2.6), 30)
        draw_node(ax, (3.6, height), "Σ", "circle", COLOURS[5])
        draw_node(ax, (5.4, height), "y > 0?", "round", COLOURS[4])
        draw_node(ax, (4.4, height + np.sign(height - 2.6) * 0.7), f"w = {weights}")
    for name, at in inputs.items():
        draw_node(ax, at, name)
    draw_wire(ax, (7.7, 2.6), (9.3, 2.6), 16)
    draw_node(ax, (7.7, 2.6), "AND", "round", COLOURS[3])
    draw_node(ax, (9.3, 2.6), "±1")
    return figure
