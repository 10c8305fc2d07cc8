"""The step size of LMS: where the textbook's bounds fail, and what speed costs."""

from collections.abc import Iterator
from typing import Annotated

import numpy as np

from assignments.support.plots.canvas import Array, panels
from assignments.support.plots.stability import (
    plot_growth,
    plot_learning,
    plot_limits,
    plot_settling,
    plot_trade_off,
)
from assignments.support.stability import gaussian_like_inputs, sign_inputs
from propgrade.demo import Slide
from reference.stability import (
    gaussian_learning_curve,
    gaussian_step_limit,
    mean_square_growth,
    mean_square_step_limit,
    misadjustment,
    settling_time,
    simulate_gaussian,
    step_bounds,
)


def demo(
    eta: Annotated[float, "the step size to set beside a safe one"] = 0.19,
    inputs: Annotated[int, "how many Gaussian inputs"] = 10,
    noise: Annotated[float, "the noise's variance"] = 0.1,
    runs: Annotated[int, "how many runs each simulated curve averages"] = 200,
    seed: Annotated[int, "for the random data"] = 0,
) -> Iterator[Slide]:
    """LMS on Gaussian inputs diverges inside both of the textbook's bounds."""
    yield same_correlation()
    yield from crossing_the_limit(np.ones(inputs), eta, noise, runs, seed)
    yield speed_against_misadjustment(np.array([3.0, 1.0]), noise)


def same_correlation() -> Slide:
    sources = {"±1 inputs": sign_inputs(2), "Gaussian inputs": gaussian_like_inputs(2)}
    for name, X in sources.items():
        print(f"R = I₂, {name}: η* = {mean_square_step_limit(X):.4g}")
    etas = np.linspace(0.01, 2.1, 43)
    growth = {name: [mean_square_growth(X, eta) for eta in etas] for name, X in sources.items()}
    figure, (ax,) = panels(1, 7.5, 4.8)
    plot_growth(ax, etas, growth, {"Gaussian η*": 0.5, "2/tr R": 1, "2/λmax": 2})
    return Slide("same-correlation", figure)


def crossing_the_limit(
    eigenvalues: Array, eta: float, noise: float, runs: int, seed: int
) -> Iterator[Slide]:
    bounds, limit = step_bounds(np.diag(eigenvalues)), gaussian_step_limit(eigenvalues)
    print(
        f"{len(eigenvalues)} standard normal inputs: "
        f"2/λmax = {bounds[0]:.4g}, 2/tr R = {bounds[1]:.4g}, η* = {limit:.4g}"
    )

    def curves(step: float) -> tuple[Array, Array]:
        start = np.ones(len(eigenvalues))
        simulated = simulate_gaussian(eigenvalues, start, step, noise, 200, runs, seed)
        return gaussian_learning_curve(eigenvalues, start, step, noise, 200), simulated.mean(axis=0)

    pair = {step: curves(step) for step in (0.6 * limit, eta)}
    for step, (exact, simulated) in pair.items():
        print(f"  η = {step:.3g}, step 200: exact {exact[-1]:.4g}, simulated {simulated[-1]:.4g}")
    figure, (left, right) = panels(2, 5.6, 4.4)
    plot_learning(left, pair)
    plot_limits(right, bounds, limit, list(pair))
    yield Slide("learning-curves", figure)

    sweep = {share * limit: curves(share * limit) for share in (0.1, 0.5, 0.8, 0.95, 1.05, 1.15)}
    figure, (left, right) = panels(2, 5.6, 4.4)
    plot_limits(right, bounds, limit, [min(sweep)])
    cursor = right.lines[-1]

    def draw(k: int) -> None:
        step = list(sweep)[k]
        left.clear()
        plot_learning(left, {step: sweep[step]})
        cursor.set_xdata([step, step])
        right.legend([cursor], [f"η = {step:.3g}"], loc="lower right")
        left.set_ylim(max(noise, 1e-6) / 2, 1e6)

    draw(0)
    yield Slide("raising-the-step", figure, len(sweep), draw)


def speed_against_misadjustment(eigenvalues: Array, noise: float) -> Slide:
    def cost(eta: float) -> tuple[float, float]:
        return settling_time(eigenvalues, eta), misadjustment(eigenvalues, eta)

    marked = {eta: cost(eta) for eta in (0.01, 0.05, 0.15)}
    print("Spectrum (3, 1):")
    for eta, (time, excess) in marked.items():
        print(f"  η = {eta}: settling time {time:.1f} steps, misadjustment {excess:.6f}")
    curves = {
        eta: gaussian_learning_curve(eigenvalues, np.ones(2), eta, noise, 250) for eta in marked
    }
    etas = np.geomspace(0.02, 0.97, 80) * gaussian_step_limit(eigenvalues)
    times, excesses = np.transpose([cost(eta) for eta in etas])
    figure, (left, right) = panels(2, 5.6, 4.4)
    plot_settling(left, curves, noise)
    plot_trade_off(right, times, excesses, marked)
    return Slide("speed-against-misadjustment", figure)
