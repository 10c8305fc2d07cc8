"""The student's own update: where it is stable, and its exact mean square."""

import itertools
from typing import Any

import numpy as np

from assignments.support import stability as public
from graders.stability import cases
from propgrade.author import Array, Exercise, Subject, example, expect_close, laws, show
from propgrade.author.strategies import floats
from reference import stability as reference
from reference.stability import lms_step

step = Exercise(
    reference.lms_step,
    returns="w: float[len(w)]",
    picture="assignments.support.plots.stability.draw_step",
)

step.public(public.step_example, points=0.5)
step.public(public.rescales_the_error, points=1, given=cases.samples())
step.public(
    public.trace_bound_on_signs,
    points=2,
    given=cases.sign_sources(),
    examples=[cases.sign_source(eta) for eta in (0.8, 1.2, 0.99, 1.01)],
)


@step.law(
    points=2,
    given=cases.gaussian_sources(),
    examples=[
        cases.gaussian_source(floats(1, 1), np.eye(2), floats(1, 2), floats(1, 0), share)
        for share in (1.6, 0.99, 1.01)
    ],
)
def exact_limit_on_gaussians(
    step: Subject,
    X: Array,
    chances: Array,
    metric: Array,
    eigenvalues: Array,
    limit: float,
    w_star: Array,
    w: Array,
    eta: float,
) -> None:
    """On Gaussian inputs it is mean-square stable below η*, and unstable from there to 2/tr R."""
    updated = np.array([step(w, x, float(w_star @ x), eta) for x in X])
    before = (((w - w_star) @ metric) ** 2).sum()
    after = chances @ (((updated - w_star) @ metric) ** 2).sum(axis=1)
    assert after / before < 1 - 1e-9 if eta < limit else after / before > 1 + 1e-9, (
        f"Gaussian inputs with the eigenvalues {show(eigenvalues)} have η* = {show(limit)} and "
        f"2/tr R = {show(2 / eigenvalues.sum())}. So η = {show(eta)} should "
        f"{'lower' if eta < limit else 'raise'} the mean square distance from w* = {show(w_star)} "
        f"(with weight 1/(1 − η*λ) on each axis), but it went from {show(before)} to {show(after)}."
    )


@step.law(points=1.5, given=cases.noisy_sources())
def mean_recursion(
    step: Subject, X: Array, d: Array, R: Array, w_star: Array, w: Array, eta: float
) -> None:
    """On average over the samples, a step multiplies w − w* by I − ηR."""
    mean = sum(step(w, x, target, eta) for x, target in zip(X, d.tolist())) / len(X)
    what = "w" if len(X) == 1 else f"The mean of these {len(X)} results"
    expect_close(mean, w - eta * R @ (w - w_star), what)


@step.law(
    points=0.5,
    given=cases.scaled_samples(),
    examples=[{"w": floats(0), "x": floats(1e-6), "d": 1e-12, "eta": 5e11, "unit": 1e-6}],
)
def any_units(step: Subject, w: Array, x: Array, d: float, eta: float, unit: float) -> None:
    """The update is just as exact for tiny and huge weights, inputs and errors."""
    expect_close(step(w, x, d, eta), w + eta * (d - w @ x) * x, "w", scale=100 * unit)


laws.takes_integers(step, 0.5, examples=[example(w=[1, 0], x=[1, 2], d=2, eta=0.25)])
step.public(
    public.leaves_inputs_unchanged,
    points=0.5,
    examples=[{"arguments": (floats(1, 0), floats(1, 2), 3.0, 0.1)}],
)

UPDATE = "w + eta * error * x"
step.mistake_table("""
    wrong sign (worth 0.5): d - w @ x -> w @ x - d
        Your step goes uphill. The error should be the target minus the output.
    factor 2: w + eta * error * x -> w + 2 * eta * error * x
        Your step is twice too long. The cost is e²/2, so its gradient has no factor 2.
    thresholded error (worth 0.35): d - w @ x -> d - (1 if w @ x > 0 else -1)
        You threshold the output before taking the error.
        LMS measures the error of the analogue output.
    normalised step (worth 0.5): w + eta * error * x -> w + eta * error * x / (x @ x or 1)
        You divide the step by the input's squared length. Plain LMS does not.
    sign of the error (worth 0.4): w + eta * error * x -> w + eta * np.sign(error) * x
        You use only the sign of the error. The step should be proportional to the error itself.
    change only: w + eta * error * x -> eta * error * x
        You return the change in the weights. The result should be the new weights.
    products not summed (worth 0.5): d - w @ x -> d - w * x
        You multiply w and x entry by entry.
        The output w·x should be one number: the sum of the products.
    integer weights (minor): w + eta * error * x -> (w + eta * error * x).astype(w.dtype)
        Your copy of integer weights is still an integer array, and drops the fractions.
        It should hold floats.
""")
step.mistake(
    "updates in place",
    "You overwrite the caller's weights. The new weights belong in a new array.",
    {f"return {UPDATE}": "w += eta * error * x\n    return w"},
    minor=True,
)
step.mistake(
    "converts, then updates in place",
    "You overwrite the caller's weights, since converting to floats need not make a copy. "
    "The new weights belong in a new array.",
    {f"return {UPDATE}": "w = np.asarray(w, float)\n    w += eta * error * x\n    return w"},
    minor=True,
)


@step.variation("plain loops")
def step_with_loops(w: Array, x: Array, d: float, eta: float) -> list[float]:
    output = 0.0
    for weight, value in zip(w, x):
        output += weight * value
    return [weight - eta * (output - d) * value for weight, value in zip(w, x)]


@step.variation("matrix form")
def step_as_matrix(w: Array, x: Array, d: float, eta: float) -> Any:
    return (np.eye(len(w)) - eta * np.outer(x, x)) @ w + eta * d * x


deviation = Exercise(
    reference.mean_square_deviation, returns="means: float[steps + 1]", builds_on=[step]
)

deviation.public(public.deviation_example, points=0.5)
deviation.public(public.one_input_is_geometric, points=1.5, given=cases.ensembles(1))

WORKED = [
    example(X=floats([1, 0], [1, 1]), w_star=[1.0, 0], w0=[0.0, 1], eta=0.5, steps=2),
    example(X=floats([1, 2, 0], [0, 1, 1]), w_star=[1.0, 0, 2], w0=[0.0, 1, 1], eta=0.1, steps=5),
]
laws.agrees(deviation, 2.5, cases.ensembles(5), examples=WORKED).named(
    "is_the_expectation",
    "Every entry is the exact expectation, for stable and unstable step sizes alike.",
)


@deviation.law(points=0.5)
def gaussian_counterexample(deviation: Subject) -> None:
    """On the Gaussian-like grid, whose rows repeat, the mean grows although η < 2/tr R."""
    X = public.gaussian_like_inputs(1)
    expect_close(deviation(X, floats(0), floats(1), 1.0, 3), [1, 2, 4, 8], "The means")
    X = public.gaussian_like_inputs(2)
    expect_close(deviation(X, floats(0, 0), floats(1, 0), 0.8, 1), [1, 1.96], "The means")


@deviation.law(points=0.5)
def no_steps_and_integers(deviation: Subject) -> None:
    """Integer arrays work, and so does steps = 0."""
    X, w_star, w0 = np.array([[1], [2]]), np.array([1]), np.array([2])
    expect_close(deviation(X, w_star, w0, 0.25, 1), [1, 9 / 32], "The means")
    expect_close(deviation(X, w_star, w0, 0.25, 0), [1], "The means")


deviation.public(
    public.leaves_inputs_unchanged,
    points=0.5,
    examples=[{"arguments": (floats([1, 2], [1, 0]), floats(1, 2), floats(3, 1), 0.1, 2)}],
)

deviation.mistake_table("""
    square of the mean (worth 0.4): np.array(level) -> np.mean(level, axis=0)
        / len(level) ->
        You square the deviation of the mean weights. Square first, then average.
    unsquared distance: np.sum((np.array(level) - w_star) ** 2)
        -> np.linalg.norm(np.array(level) - w_star, axis=1).sum()
        You average the distance. It should be the squared distance.
    mean per weight: / len(level) -> / np.size(level)
        You average over the n weights too.
        A squared norm adds up all n squares; only the sequences are averaged.
    sum over sequences: / len(level) ->
        You add up the sequences. They should be averaged.
    one cyclic run (worth 0.25): for _ in range -> for t in range
        for x in X] -> for x in [X[t % len(X)]]]
        You follow one run through the rows in order.
        The task is the mean over every sequence of rows.
    distance from zero (worth 0.5): (np.array(level) - w_star) -> np.array(level)
        You measure the distance from the origin. It should be measured from the best weights.
""")


@deviation.variation("plain loops")
def every_sequence(X: Array, w_star: Array, w0: Array, eta: float, steps: int) -> list[float]:
    means = []
    for t in range(steps + 1):
        total = 0.0
        for rows in itertools.product(X, repeat=t):
            w = w0
            for x in rows:
                w = lms_step(w, x, float(np.dot(x, w_star)), eta)
            total += sum((a - b) ** 2 for a, b in zip(w, w_star))
        means.append(total / len(X) ** t)
    return means


@deviation.variation("second moments")
def by_second_moments(X: Array, w_star: Array, w0: Array, eta: float, steps: int) -> Array:
    K = np.outer(w0 - w_star, w0 - w_star)
    maps = [np.eye(len(w0)) - eta * np.outer(x, x) for x in X]
    means = np.empty(steps + 1)
    for t in range(steps + 1):
        means[t] = np.trace(K)
        K = np.mean([A @ K @ A for A in maps], axis=0)
    return means
