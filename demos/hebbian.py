"""Oja's rule and APEX, for the lecture room."""

from collections.abc import Iterator
from typing import Annotated

import numpy as np

from assignments.support.hebbian import degrees_off, four_samples, tilted_cloud
from assignments.support.plots.canvas import panels
from assignments.support.plots.hebbian import plot_network, plot_settling, plot_turning
from propgrade.demo import Slide
from reference.hebbian import apex, decaying_steps, gaussian_trials, oja_path, train_neuron

SPECTRUM = np.array([1, 0.5, 0.25, 0.125])


def demo(
    eta: Annotated[float, "the step size of Oja's rule"] = 0.02,
    seed: Annotated[int, "for the random data"] = 0,
) -> Iterator[Slide]:
    """A neuron turns to the leading eigenvector, and APEX finds the next ones."""
    yield networks()
    yield turning(eta, seed)
    yield oja_convergence(eta, seed)
    yield apex_convergence(seed)


def networks() -> Slide:
    figure, (left, right) = panels(2, 6, 5)
    plot_network(left, 0, "Oja: y = w·x")
    plot_network(right, 2, "APEX: z = Wx, y = w·x + a·z")
    return Slide("networks", figure)


def turning(eta: float, seed: int) -> Slide:
    seen = [0, 25, 50, 75, 100, 125, 150, 175, 200, 250, 300, 500]
    X, axis = tilted_cloud(seen[-1], seed)
    with np.errstate(all="ignore"):
        path = oja_path(X, np.array([-0.2, 0.4]), np.full(len(X), eta))
        lengths, angles = np.linalg.norm(path, axis=1), degrees_off(path, axis)
    print(f"Oja, η = {eta:g}, {len(X)} samples: ‖w‖ = {lengths[-1]:.3f}, {angles[-1]:.1f}° off")
    figure, (ax,) = panels(1, 8, 6)

    def draw(step: int) -> None:
        t = seen[step]
        for artist in [*ax.lines, *ax.texts]:
            artist.remove()
        title = f"After {t} samples: ‖w‖ = {lengths[t]:.3g}, {angles[t]:.1f}° from the axis"
        plot_turning(ax, X[:t], path[: t + 1], axis, title)

    draw(len(seen) - 1)
    return Slide("oja-turning", figure, len(seen), draw)


def oja_convergence(eta: float, seed: int) -> Slide:
    steps = 4000
    schedules = {
        f"η = {eta:g}": np.full(steps, eta),
        f"η = {eta / 4:g}": np.full(steps, eta / 4),
        "η = 4/(t + 200)": decaying_steps(steps),
    }
    curves = {}
    for name, etas in schedules.items():
        curves[name] = np.median(gaussian_trials(SPECTRUM, etas[None], 60, seed)[0, ::20], axis=1)
        print(f"Oja, {name}: median sine of the angle {curves[name][-1]:.3f} at {steps} samples")
    figure, (ax,) = panels(1, 8, 5.4)
    title = "Oja's rule: a constant step has a noise floor (median of 60 Gaussian runs)"
    plot_settling(ax, np.arange(1, steps, 20), curves, "samples seen", "sine of the angle", title)
    return Slide("oja-convergence", figure)


def apex_convergence(seed: int) -> Slide:
    X, axes = four_samples()
    starts = np.random.default_rng(seed).normal(size=(3, 4))
    starts /= np.linalg.norm(starts, axis=1, keepdims=True)
    W, powers = apex(X, starts, 0.05, 1e-9, 400)
    print(f"APEX eigenvalues {powers.round(4)}, true {SPECTRUM[:3]}")
    passes, errors, laterals = np.arange(2, 201, 2), {}, {}
    for i, w in enumerate(starts):
        a, step, history = np.zeros(i), 0.05 / (powers[i - 1] if i else 1), []
        for _ in passes:
            w, a, _, _ = train_neuron(X, W[:i], w, a, step, step, 0.0, 2)
            history.append([np.linalg.norm(w - np.sign(w @ axes[i]) * axes[i]), np.linalg.norm(a)])
        errors[f"neuron {i + 1}"], laterals[f"neuron {i + 1}"] = np.transpose(history)
    del laterals["neuron 1"]
    errors["neuron 1"] = errors.pop("neuron 1")  # last, so that both panels agree in colour
    figure, (left, right) = panels(2, 6, 5)
    plot_settling(left, passes, errors, "passes", "distance", "APEX: w nears its eigenvector")
    plot_settling(right, passes, laterals, "passes", "‖a‖", "The lateral weights fade")
    return Slide("apex-convergence", figure)
