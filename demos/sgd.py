"""ADALINE by stochastic gradient, on two species of iris."""

from collections.abc import Iterator
from typing import Annotated

import numpy as np

from assignments.support.plots.canvas import Array, label_axes, panels
from assignments.support.plots.sgd import plot_irises, plot_paths, plot_smoothed
from assignments.support.sgd import two_irises
from propgrade.demo import Slide
from reference.sgd import (
    adaline_sgd,
    batch_descent,
    mean_losses,
    sample_order,
    train_adaline,
    weight_history,
)

START = np.array([0.0, -1.0, 0.5])


def demo(
    eta: Annotated[float, "the step size"] = 0.02,
    smoothing: Annotated[float, "λ, the newest loss's share of Q"] = 0.05,
    steps: Annotated[int, "how many samples are read"] = 600,
    seed: Annotated[int, "for the random data"] = 0,
) -> Iterator[Slide]:
    """The smoothed loss against the true one, and batch against stochastic descent."""
    X, y = two_irises()
    order = sample_order(len(X), steps, seed)
    yield smoothed_against_true(X, y, eta, smoothing, order)
    for patience in (1, 3):
        w, Q = train_adaline(X, y, START, eta, smoothing, order, "weights", 0.005, patience)
        loss = mean_losses(X, y, w[None])[0]
        print(f"‖Δw‖ < 0.005, patience {patience}: {len(Q) - 1} steps, mean loss {loss:.3f}")
    yield descent(X, y, eta, order)


def smoothed_against_true(X: Array, y: Array, eta: float, smoothing: float, order: Array) -> Slide:
    figure, axes = panels(2, 5.6, 4.4)
    for ax, step, title in zip(axes, (eta, 0.0), ("Learning", "Not learning")):
        _, Q = adaline_sgd(X, y, START, step, smoothing, order)
        true = mean_losses(X, y, weight_history(X, y, START, step, order))
        print(f"η = {step}: Q {Q[0]:.4g} → {Q[-1]:.3g}, mean loss {true[0]:.3g} → {true[-1]:.3g}")
        plot_smoothed(ax, Q, np.arange(len(Q)), true, f"{title}: η = {step:g}, λ = {smoothing:g}")
    return Slide("smoothed-loss", figure)


def descent(X: Array, y: Array, eta: float, order: Array) -> Slide:
    """The features are centred, so the best threshold is 0 whatever the other two weights are."""
    stochastic, batch = weight_history(X, y, START, eta, order), [START]
    for _ in range(len(order) // len(X)):
        batch.append(batch_descent(X, y, batch[-1], 0.004, 1)[0])
    u, v = np.meshgrid(np.linspace(-1.3, 1.3, 40), np.linspace(-0.3, 1.9, 40))
    surface = mean_losses(X, y, np.column_stack([np.zeros(u.size), u.ravel(), v.ravel()]))
    frames = np.unique(np.round(np.linspace(0, 1, 8) ** 2 * len(order)).astype(int))
    figure, (left, right) = panels(2, 5.6, 4.4)

    def draw(k: int) -> None:
        seen = frames[k]
        left.clear()
        right.clear()
        levels = surface.min() + np.linspace(0.1, 2.5, 9) ** 2
        left.contour(u, v, surface.reshape(u.shape), levels, colors="#BBBBBB", linewidths=0.8)
        paths = {
            "stochastic": stochastic[: seen + 1],
            "batch": np.array(batch[: seen // len(X) + 1]),
        }
        plot_paths(left, {name: path[:, 1:] for name, path in paths.items()})
        label_axes(left, "weight of length", "weight of width", f"After reading {seen} samples")
        plot_irises(right, X, y, stochastic[seen], "The stochastic unit's boundary")

    draw(0)
    return Slide("descent", figure, len(frames), draw)
