"""LMS on its error surface, its learning curve and memory, and as a filter that cancels noise."""

from collections.abc import Iterator
from typing import Annotated

import matplotlib.pyplot as plt
import numpy as np

from assignments.support.lms import ECHO_GAINS, and_problem, noisy_heartbeat, noisy_runs
from assignments.support.plots.canvas import COLOURS, label_axes, panels
from assignments.support.plots.lms import (
    plot_cleaned,
    plot_descent,
    plot_errors,
    plot_learning,
    plot_memory,
)
from propgrade.demo import Slide
from propgrade.kit import show
from reference import lms
from reference.adaline import wiener_equations, wiener_weights

FRAMES = (0, 1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 72, 100, 150)  # the number of updates shown
TIMES = (1, 10, 25, 50, 100, 150, 250, 500, 750, 1000)  # the number of samples filtered
TAPS = 6


def demo(
    eta: Annotated[float, "the step size, shown beside one five times smaller"] = 0.15,
    noise: Annotated[float, "the standard deviation of the noise in the targets"] = 0.5,
    seed: Annotated[int, "for the random data"] = 0,
    filter_eta: Annotated[float, "the step size of the filter that cancels noise"] = 0.02,
) -> Iterator[Slide]:
    """What the step size of LMS buys and costs, and a heartbeat recovered from noise."""
    if not noise > 0:
        raise ValueError(f"noise must be positive, not {noise!r}")
    etas = {f"η = {step:g}": step for step in (eta, eta / 5)}
    yield descent(etas, noise, seed)
    yield learning(etas, noise, seed)
    yield restless()
    yield buried(seed)
    yield cancelling(filter_eta, seed)


def descent(etas: dict[str, float], noise: float, seed: int) -> Slide:
    (X,), (d,) = noisy_runs(1, FRAMES[-1], noise, seed)
    start, best = np.array([-1.0, -2.0]), wiener_weights(X, d)
    eigenvalues = np.linalg.eigvalsh(wiener_equations(X, d)[0])[::-1]
    print(f"Wiener weights {show(best, 4)}; eigenvalues of R {show(eigenvalues, 3)}")
    paths = {name: lms.lms_path(X, d, start, eta, len(X)) for name, eta in etas.items()}
    for name, eta in etas.items():
        constants = lms.time_constants(eigenvalues, eta)
        print(f"{name}: ends at {show(paths[name][-1], 4)}; time constants {show(constants, 3)}")
    figure, (ax,) = panels(1, 8, 6)
    ax.plot(*best, "*", color="black", markersize=14, zorder=3, label="Wiener weights")
    lines = plot_descent(ax, X, d, paths)

    def draw(step: int) -> None:
        for line, path in zip(lines, paths.values()):
            line.set_data(*path[: FRAMES[step] + 1].T)
        ax.title.set_text(f"LMS on its error surface: step {FRAMES[step]}")

    return Slide("error-surface", figure, len(FRAMES), draw)


def learning(etas: dict[str, float], noise: float, seed: int) -> Slide:
    X, d = noisy_runs(100, 250, noise, seed)
    curves = {name: lms.learning_curve(X, d, np.zeros(2), eta) for name, eta in etas.items()}
    for name, curve in curves.items():
        print(f"{name}: final mean e² {curve[-50:].mean():.3g}; noise variance {noise**2:.3g}")
    figure, (left, right) = panels(2, 5.8, 5.2)
    plot_learning(left, curves, noise**2)
    plot_memory(right, {name: lms.lms_memory(eta, 60)[1] for name, eta in etas.items()})
    return Slide("learning-curve", figure)


def restless() -> Slide:
    X, d = and_problem()
    w, errors = lms.lms(X, d, np.zeros(3), 0.1, 4)
    print(f"AND, η = 0.1, one pass: errors {show(errors)}, w = {show(w)}")
    limit = lms.end_of_pass_limit(X, d, np.zeros(3), 0.1)
    print(f"  end-of-pass limit {show(limit)}; Wiener weights {show(wiener_weights(X, d))}")
    figure, (ax,) = panels(1, 9, 5.2)
    plot_errors(
        ax, lms.lms(X, d, np.zeros(3), 0.1, 60)[1], "AND, η = 0.1: the errors never die out"
    )
    return Slide("constant-step", figure)


def buried(seed: int) -> Slide:
    """The problem: the noise is known, but not how it reaches the electrode."""
    _, primary, reference = noisy_heartbeat(seed)
    rows = {"primary": primary, "reference": reference, "difference": primary - reference}
    figure, axes = plt.subplots(3, figsize=(9.6, 5.4), sharex=True, layout="constrained")
    for ax, (name, signal) in zip(axes, rows.items()):
        ax.plot(signal, color="grey", lw=0.7)
        ax.set_ylabel(name)
    axes[0].set_title("Where is the heartbeat? Subtracting the noise does not show it")
    axes[-1].set_xlabel("time t")
    return Slide("buried-heartbeat", figure)


def cancelling(eta: float, seed: int) -> Slide:
    heartbeat, primary, reference = noisy_heartbeat(seed)
    runs = [lms.cancel_noise(primary[:t], reference[:t], TAPS, eta) for t in TIMES]
    cleaned, w = runs[-1]
    before, after = (np.mean((signal - heartbeat)[500:] ** 2) for signal in (primary, cleaned))
    print(f"Filter, η = {eta:g}: w = {show(w, 2)}; noise falls from {before:.2g} to {after:.2g}")
    figure, (above, below) = plt.subplots(2, figsize=(9.6, 5.4), layout="constrained")
    line = plot_cleaned(above, heartbeat, cleaned)
    bars = below.bar(range(TAPS), w, 0.5, color=COLOURS[0], label="weight")
    gains = np.pad(ECHO_GAINS, (0, TAPS - len(ECHO_GAINS)))
    below.plot(gains, "D", color=COLOURS[1], markersize=9, label="true gain")
    below.axhline(0, color="grey", lw=0.8)
    below.set_ylim(-0.8, 1.1)
    below.legend(loc="upper right", ncols=2)
    label_axes(below, "delay (samples)", "gain")

    def draw(step: int) -> None:
        so_far, weights = runs[step]
        line.set_data(range(len(so_far)), so_far)
        for bar, weight in zip(bars, weights):
            bar.set_height(weight)
        above.title.set_text(
            f"LMS learns the echoes, and its error is the signal: t = {TIMES[step]}"
        )

    draw(len(TIMES) - 1)
    return Slide("noise-cancelling", figure, len(TIMES), draw)
