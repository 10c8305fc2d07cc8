"""The exact theory for Gaussian inputs: the step limit and the learning curve."""

from typing import Any

import numpy as np

from assignments.support import stability as public
from graders.stability import cases
from propgrade.author import Array, Exercise, Subject, example, expect_close, laws, show
from propgrade.author.strategies import floats
from reference import stability as reference

limit = Exercise(reference.gaussian_step_limit, returns="limit: float")

limit.public(public.limit_examples, points=0.5)
limit.public(public.limit_is_bracketed, points=1, given=cases.spectra())


@limit.law(points=3, given=cases.spectra(), examples=[{"eigenvalues": floats(4, 1, 1, 1)}])
def separates_stable_from_unstable(limit: Subject, eigenvalues: Array) -> None:
    """The mean square is stable at 0.99 η*, and unstable at 1.01 η*."""
    eta = limit(eigenvalues)
    assert 0 < 1.01 * eta * eigenvalues.max() < 1, (
        f"η* should lie well between 0 and 1/λmax = {show(1 / eigenvalues.max())}."
    )
    rates = np.outer([0.99 * eta, 1.01 * eta], eigenvalues)
    below, above = (rates / (2 * (1 - rates))).sum(axis=1)
    assert below < 1, f"At 0.99 times that step S = {show(below)}, so LMS is already unstable."
    assert above > 1, f"At 1.01 times that step S = {show(above)}, so LMS is still stable."


laws.agrees(limit, 1, cases.spectra(), tolerance=public.LIMIT_TOLERANCE).named(
    "is_accurate", "η* is accurate to 1e-8."
)

UNSORTED = [{"eigenvalues": floats(*values)} for values in ([1, 4], [1, 9, 2], [1, 1, 8, 1])]
laws.agrees(
    limit, 0.5, cases.spectra(shuffled=True), examples=UNSORTED, tolerance=0.01, relative=True
).named("any_order", "The eigenvalues may come in any order.")
laws.takes_integers(limit, 0.5, examples=[example(eigenvalues=[3, 1])], tolerance=0.002)
limit.public(
    public.leaves_inputs_unchanged, points=0.5, examples=[{"arguments": (floats(2, 3, 1),)}]
)

RESCALED = [{"eigenvalues": size * floats(3, 1)} for size in (1 / 32, 1e4)]
laws.agrees(
    limit, 0.5, cases.spectra(scaled=True), examples=RESCALED, tolerance=public.LIMIT_TOLERANCE
).named(
    "any_power", "Weak and strong inputs work too: η* is inversely proportional to their power."
)

limit.mistake_table("""
    limit of the mean (worth 0.1):
        1 / np.linalg.eigvalsh(np.diag(eigenvalues) + np.outer(u, u) / 2).max()
        -> 2 / eigenvalues.max()
        You return 2/λmax, where the mean of the weights diverges.
        The task is the limit of their mean square, which comes much earlier.
    trace bound (worth 0.1): 1 / np.linalg.eigvalsh(np.diag(eigenvalues) + np.outer(u, u) / 2).max()
        -> 2 / eigenvalues.sum()
        You return 2/tr R, which is exact only for inputs of constant length.
        Gaussian inputs vary in length, so solve S = 1.
    sufficient bound (worth 0.2):
        1 / np.linalg.eigvalsh(np.diag(eigenvalues) + np.outer(u, u) / 2).max()
        -> 2 / (eigenvalues.sum() + 2 * eigenvalues.max())
        You return 2/(tr R + 2λmax), which is safe, but exact only for equal eigenvalues.
        The limit is where S = 1.
    missing half: np.outer(u, u) / 2 -> np.outer(u, u)
        Your S is twice too large. Each of its terms has a factor 2 in its denominator.
    rounded (minor): float(1 / -> round(float(1 /
        .max()) -> .max()), 5)
        You round the limit, or find it to five decimals only. It is wanted in full.
    root beyond 1/λmax (worth 0.5): .max() -> [0 if np.ptp(eigenvalues) else -1]
        You find a root of S = 1 beyond 1/λmax. Only the one below 1/λmax counts.
""")


@limit.mistake(
    "first taken as largest",
    "You end the search at 1/λ for the first eigenvalue. "
    "It should end there for the largest, wherever that stands.",
    minor=True,
)
def trusts_the_order(eigenvalues: Array) -> float:
    low, high = 0.0, 1 / eigenvalues[0]
    for _ in range(50):
        eta = (low + high) / 2
        S = np.sum(eta * eigenvalues / (2 * (1 - eta * eigenvalues)))
        low, high = (eta, high) if S < 1 else (low, eta)
    return low


@limit.variation("bisection in plain loops")
def by_bisection(eigenvalues: Array) -> float:
    values = [float(value) for value in eigenvalues]
    low, high = 0.0, 1 / max(values)
    while high - low > 1e-8:
        eta = (low + high) / 2
        if sum(eta * value / (1 - eta * value) for value in values) < 2:
            low = eta
        else:
            high = eta
    return low


@limit.variation("Brent's method")
def by_brent(eigenvalues: Array) -> Any:
    from scipy.optimize import brentq

    def excess(eta: float) -> Any:
        return np.sum(eta * eigenvalues / (2 * (1 - eta * eigenvalues))) - 1

    return brentq(excess, 1e-12, 1 / eigenvalues.max() - 1e-12, xtol=1e-8)


curve = Exercise(reference.gaussian_learning_curve, returns="curve: float[steps + 1]")

curve.public(public.curve_example, points=0.5)
curve.public(public.stays_at_the_floor, points=1.5, given=cases.steady_states())


def has_each_point(curve: Subject, arguments: tuple[Any, ...], expected: Array) -> None:
    """Compares point by point, since a curve can span many orders of magnitude."""
    found = curve(*arguments)
    wrong = np.abs(found - expected) > 1e-9 * expected
    t = int(wrong.argmax())
    expect_close(found[t], expected[t], f"Entry {t} of the curve", scale=expected[t])


NOISELESS = [
    cases.run(floats(1, 0.01), floats(0, 1), 0.5, 0.0, 12),
    cases.run(floats(1, 1), floats(1, 0), 0.8, 0.0, 60),
    cases.run(floats(1, 1), floats(1, 0), 0.25, 0.0, 120),
]
laws.passes(curve, 1.5, cases.runs(noisy=False), examples=NOISELESS, check=has_each_point).named(
    "without_noise",
    "Without noise the curve follows the recursion, whether it decays, rises first or diverges.",
)
laws.passes(curve, 1.5, cases.runs(noisy=True), check=has_each_point).named(
    "with_noise", "The noise adds to the error, and also feeds every mode."
)

UNUSUAL = [
    cases.run(floats(1, 3, 2), floats(1, 2, 4), 0.125, 1.0, 2),
    cases.run(np.array([2, 1]), np.array([1, 3]), 0.25, 1, 2),
    cases.run(floats(2, 1), floats(1, 3), 0.25, 1.0, 0),
]
laws.passes(curve, 0.5, examples=UNUSUAL, check=has_each_point).named(
    "unusual_arguments", "Unsorted eigenvalues, integer arrays and steps = 0 all work."
)
curve.public(
    public.leaves_inputs_unchanged,
    points=0.5,
    examples=[{"arguments": (floats(1, 3, 2), floats(1, 2, 4), 0.1, 0.5, 2)}],
)

curve.mistake_table("""
    square of the mean (worth 0.3): kept * k + eta * rates * curve[-1] -> (1 - rates) ** 2 * k
        You follow the square of the mean deviation.
        The mean square also takes in the updates' own randomness.
    missing fourth moment: 2 * rates**2 -> rates**2
        Your modes each keep (1 − ηλ)² of themselves.
        They should keep more: look again at the coefficient of η²λ².
    uncoupled modes (worth 0.5): * curve[-1] -> * (eigenvalues * k + noise)
        You feed each mode with its own error only.
        It should be fed by the error of all the modes together.
    noise not fed back: * curve[-1] -> * (eigenvalues @ k)
        You leave the noise out of the recursion.
        It also jolts the weights, so it belongs there as well as in the curve.
    excess only: np.array(curve) -> np.array(curve) - noise
        You return the excess error. The learning curve should include the noise itself.
""")
curve.mistake(
    "modes updated in turn",
    "You update each mode from values that this step has already changed. "
    "Every mode should be updated from the old values.",
    {
        "k = kept * k + eta * rates * curve[-1]": "for i in range(len(k)):\n            "
        "k[i] = kept[i] * k[i] + eta * rates[i] * (noise + eigenvalues @ k)"
    },
)
curve.mistake(
    "ascending eigenvalues",
    "You put the eigenvalues in ascending order. Each should stay with its entry of k0.",
    {"    rates = eta": "    eigenvalues = np.sort(eigenvalues)\n    rates = eta"},
)
curve.mistake(
    "noise squared",
    "You square the argument `noise`. It is already the variance σ².",
    {"    k = k0": "    noise = noise**2\n    k = k0"},
)
curve.mistake(
    "sorted eigenvalues",
    "You sort the eigenvalues. Each should stay with its entry of k0.",
    {"    rates = eta": "    eigenvalues = np.sort(eigenvalues)[::-1]\n    rates = eta"},
    minor=True,
)


@curve.variation("plain loops")
def curve_with_loops(
    eigenvalues: Array, k0: Array, eta: float, noise: float, steps: int
) -> list[float]:
    modes, errors = list(zip(eigenvalues.tolist(), k0.tolist())), []
    for _ in range(steps + 1):
        error = noise + sum(value * k for value, k in modes)
        errors.append(error)
        modes = [(a, k - 2 * eta * a * k * (1 - eta * a) + eta**2 * a * error) for a, k in modes]
    return errors


@curve.variation("powers of a matrix")
def curve_by_powers(eigenvalues: Array, k0: Array, eta: float, noise: float, steps: int) -> Array:
    readout, state = np.append(eigenvalues, noise), np.append(k0, 1.0)
    rates = np.append(eta * eigenvalues, 0)
    M = np.diag((1 - rates) ** 2 + rates**2) + eta * np.outer(rates, readout)
    return np.array([readout @ np.linalg.matrix_power(M, t) @ state for t in range(steps + 1)])
