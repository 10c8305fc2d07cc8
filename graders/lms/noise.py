"""LMS as an adaptive filter that cancels noise."""

from typing import Any

import numpy as np
from hypothesis import strategies as st

from assignments.support import lms as public
from graders.lms.cases import NO_LIBRARIES, stable_step
from graders.lms.experiments import path
from graders.lms.ingredients import gradient
from graders.lms.rule import train
from propgrade.author import Exercise, Subject, expect_close, expect_unchanged
from propgrade.author.strategies import Array, Case, Dice
from reference.lms import cancel_noise, lms


def filtered(primary: Any, reference: Any, taps: int, eta: float) -> Case:
    """A call, with the errors that it makes and its final weights."""
    primary, reference = np.array(primary), np.array(reference)
    errors, w = cancel_noise(primary, reference, taps, eta)
    call = {"primary": primary, "reference": reference, "taps": taps, "eta": eta}
    return {**call, "errors": errors, "w": w}


@st.composite
def recordings(draw: st.DrawFn) -> Case:
    dice = Dice(draw)
    taps = dice.size(1, 5)
    primary, reference = dice.numbers(2, taps + dice.size(1, 8), reach=2)
    return filtered(primary, reference, taps, stable_step(dice, reference))


def echo(gains: list[float], length: int) -> Case:
    """White noise, and nothing in the primary but its echoes."""
    reference = np.random.default_rng(0).choice([-1.0, 1.0], length)
    return {"primary": np.convolve(reference, gains)[:length], "reference": reference, "w": gains}


cancel = Exercise(
    cancel_noise,
    returns="cleaned: float[len(primary)], w: float[taps]",
    builds_on=[gradient, train, path],
    forbid=NO_LIBRARIES,
)

cancel.public(public.cancels_by_hand, points=0.5)
cancel.public(public.keeps_the_errors, points=2, given=recordings())


@cancel.law(points=1, given=recordings())
def ends_with_the_weights(
    cancel: Subject, primary: Array, reference: Array, taps: int, eta: float, w: Array
) -> None:
    """The weights are those after the last update, with the newest sample's first."""
    expect_close(cancel(primary, reference, taps, eta)[1], w, "w")


@cancel.law(points=0.5, examples=[echo([0, 0.5], 60), echo([0.25, -1, 0, 0.5], 1100)])
def learns_the_echoes(cancel: Subject, primary: Array, reference: Array, w: Array) -> None:
    """If the primary only echoes the reference, w becomes the gains, and silence is left."""
    cleaned, learnt = cancel(primary, reference, len(w), 1 / len(w))
    expect_close(learnt, w, "w", tolerance=1e-6)
    expect_close(cleaned[-1], 0, "The last entry of cleaned", tolerance=1e-6)


@cancel.law(
    points=0.5,
    examples=[
        filtered([3.0], [2.0], 1, 0.125),
        filtered([1.0, -2.0], [1.0, 2.0], 2, 0.125),
        filtered([1.0, -2.0], [1.0, 2.0], 5, 0.125),
        filtered([1e-15, -2e-15, 1e-15], [1.0, 2.0, -1.0], 2, 0.125),
        filtered([1.0, -2.0, 1.0], [1e6, 2e6, -1e6], 2, 1e-13),
    ],
)
def filter_at_the_extremes(
    cancel: Subject, primary: Array, reference: Array, taps: int, eta: float, w: Array
) -> None:
    """One sample, more taps than samples, and tiny or huge numbers follow the same rule."""
    expect_close(cancel(primary, reference, taps, eta)[1], w, "w", scale=np.abs(w).max())


@cancel.law(points=0.5, examples=[{"kind": "int64"}, {"kind": "float64"}])
def filter_respects_inputs(cancel: Subject, kind: str) -> None:
    """Integer arrays work, and the inputs are left unchanged."""
    cleaned, w = cancel(np.array([1, 2, 1], kind), np.array([1, 2, -1], kind), 2, 0.25)
    expect_close(cleaned, [1, 1.5, 1.25], "cleaned")
    expect_close(w, [0.6875, 1], "w")
    expect_unchanged(cancel)


RETURN, SILENCE = "return cleaned, w", "np.zeros(taps - 1), reference"
cancel.mistake(
    "oldest first",
    "Your delay line has the oldest sample first, so w comes out reversed. Put the newest first.",
    {"[::-1]": ""},
    minor=True,
)
cancel.mistake(
    "one sample late",
    "Your delay line starts at reference[t - 1]. It should start at reference[t].",
    {"taps - 1": "taps"},
)
cancel.mistake(
    "wrapped around",
    "Before time 0 you read the end of the reference, as a negative index does. Use 0 there.",
    {SILENCE: "reference[np.arange(1 - taps, 0) % len(reference)], reference"},
)
cancel.mistake(
    "looks ahead",
    "Your delay line holds samples from after time t. It should hold those up to time t.",
    {SILENCE: "reference, np.zeros(taps - 1)"},
)
cancel.mistake(
    "the noise returned",
    "You return the filter's output, which estimates the noise. The signal is the error.",
    {RETURN: "return primary - cleaned, w"},
    worth=0.5,
)
cancel.mistake(
    "cleaned with the final weights",
    "You clean the whole recording with the final weights. Each time should use the weights that "
    "the filter had then.",
    {RETURN: "return primary - X @ w, w"},
)
cancel.mistake(
    "recordings swapped",
    "You predict the reference from the primary. The primary should be the target.",
    {SILENCE: "np.zeros(taps - 1), primary", "lms(X, primary": "lms(X, reference"},
    worth=0.4,
)


@cancel.variation("a shift register")
def by_shifting(primary: Array, reference: Array, taps: int, eta: float) -> tuple[Any, Any]:
    x, w, cleaned = [0.0] * taps, [0.0] * taps, []
    for target, newest in zip(primary, reference):
        x = [newest, *x[:-1]]
        cleaned.append(target - sum(a * b for a, b in zip(w, x)))
        w = [a + eta * cleaned[-1] * b for a, b in zip(w, x)]
    return cleaned, w


@cancel.variation("a column for each delay")
def by_columns(primary: Array, reference: Array, taps: int, eta: float) -> tuple[Any, Any]:
    T = len(primary)
    X = np.column_stack([np.pad(reference, (delay, 0))[:T] for delay in range(taps)])
    return lms(X, primary, np.zeros(taps), eta, T)[::-1]
