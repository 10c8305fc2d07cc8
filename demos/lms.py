"""LMS on its error surface, its learning curve, its memory, and where it fails to settle."""

from collections.abc import Iterator

import numpy as np

from assignments.support.lms import and_problem, noisy_runs
from assignments.support.plots.canvas import panels
from assignments.support.plots.lms import plot_descent, plot_errors, plot_learning, plot_memory
from propgrade.demo import Slide
from propgrade.kit import show
from reference import lms
from reference.adaline import wiener_equations, wiener_weights

FRAMES = (0, 1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 72, 100, 150)  # the number of updates shown


def demo(eta: float = 0.15, noise: float = 0.5, seed: int = 0) -> Iterator[Slide]:
    """LMS with the step size eta, beside a step five times smaller."""
    if not noise > 0:
        raise ValueError(f"noise must be positive, not {noise!r}")
    etas = {f"η = {step:g}": step for step in (eta, eta / 5)}
    yield descent(etas, noise, seed)
    yield learning(etas, noise, seed)
    yield restless()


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
