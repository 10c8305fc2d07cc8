"""What a property can say besides a plain `assert`."""

from collections.abc import Callable
from typing import Any

import numpy as np

from propgrade.kit.trial import Discard, Imprecise, Subject
from propgrade.kit.wording import show


def assume(condition: object) -> None:
    """Discards the case unless the condition holds. It must not depend on the answer."""
    if not condition:
        raise Discard


def is_close(actual: Any, expected: Any, tolerance: float, scale: float | None = None) -> bool:
    """Whether every entry of an array is equal, or within `tolerance * scale`."""
    errors = np.abs(np.subtract(actual, expected, dtype=float))
    if errors.max(initial=0.0) <= tolerance * (1.0 if scale is None else scale):
        return True
    if scale is None:
        scale = np.abs(expected).max(initial=1.0, where=np.isfinite(expected))
    return bool(((errors <= tolerance * scale) | (actual == expected)).all())


def expect_close(
    actual: Any, expected: Any, what: str, *, tolerance: float = 1e-9, scale: float | None = None
) -> None:
    """Fails if any entry is off by more than `tolerance * scale`.

    The default scale is the largest expected magnitude, and at least 1.
    """
    actual, expected = np.asarray(actual), np.asarray(expected)
    assert expected.ndim == 0 or actual.shape == expected.shape, (
        f"{what} should have shape {expected.shape}, not {actual.shape}."
    )
    if is_close(actual, expected, tolerance, scale):
        return
    errors = np.abs(np.subtract(actual, expected, dtype=float))
    size = np.abs(expected).max(initial=0.0) or 1.0
    if np.allclose(actual, expected, rtol=1e-5, atol=1e-7 * min(size, 1.0)):
        raise Imprecise(
            f"{what} should be {show(expected, 13)}. Yours is close, but off by "
            f"{np.nanmax(errors):.1g}, which is more than floating point explains. "
            "Do you add a small constant, round, or stop a search early?"
        )
    message = f"{what} should be {show(expected)}, not {show(actual)}."
    if "…" in message and expected.ndim:
        at = tuple(int(i) for i in np.unravel_index(errors.argmax(), errors.shape))
        message += f" Entry {list(at)} should be {show(expected[at])}, not {show(actual[at])}."
    raise AssertionError(message)


def expect_unchanged(subject: Subject) -> None:
    """Fails if any call so far changed one of its arguments in place."""
    names = subject.form.shapes.__code__.co_varnames
    for call in subject.calls:
        passed = [*names[: len(call.args)], *call.kwargs]
        changed = [name for position, name in enumerate(passed) if position in call.changed]
        assert not changed, f"It changed its argument {' and '.join(changed)}. Work on a copy."


class Callback:
    """A function for a property to pass as an argument. It counts its calls.

    `code` is how a counterexample spells it: an expression that the student can paste. An
    exception in `function` is raised in the answer that called it.
    """

    def __init__(self, function: Callable[..., Any], code: str | Callable[[], str]) -> None:
        self.function, self.code, self.calls = function, code, 0

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        self.calls += 1
        return self.function(*args, **kwargs)

    def __repr__(self) -> str:
        return self.code if isinstance(self.code, str) else self.code()
