"""What a property can say besides a plain `assert`."""

from collections.abc import Callable, Collection, Mapping
from typing import Any

import numpy as np

from propgrade.kit.failures import ChangedArgument, Imprecise
from propgrade.kit.fields import as_array
from propgrade.kit.subjects import Subject
from propgrade.kit.table_differences import table_difference
from propgrade.kit.tables import is_pandas_table
from propgrade.kit.tensors import is_tensor, tolerance_for
from propgrade.kit.trial import Discard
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
    is_same = (actual == expected) | (np.isnan(actual) & np.isnan(expected))
    return bool(((errors <= tolerance * scale) | is_same).all())


def expect_close(
    actual: Any, expected: Any, what: str, *, tolerance: float = 1e-9, scale: float | None = None
) -> None:
    """Fails if any entry is off by more than `tolerance * scale`.

    The default scale is the largest expected magnitude, and at least 1. Text must be equal, and
    tables, dicts and uneven lists are compared part by part.
    """
    if is_plainly_close(actual, expected, tolerance * (1.0 if scale is None else scale)):
        return
    tolerance = tolerance_for([actual, expected], tolerance)
    if is_tensor(actual) and is_tensor(expected):
        shapes = tuple(expected.shape), tuple(actual.shape)
        assert shapes[0] == shapes[1], f"{what} should have shape {shapes[0]}, not {shapes[1]}."
    if is_pandas_table(expected):
        expect_table(actual, expected, what, tolerance=tolerance)
    elif (numbers := as_number_array(expected)) is None:
        expect_parts_close(actual, expected, what, tolerance, scale)
    else:
        own = as_number_array(actual)
        assert own is not None, f"{what} should be {show(expected)}, not {show(actual)}."
        expect_numbers_close(own, numbers, what, tolerance, scale)


def is_plainly_close(actual: Any, expected: Any, margin: float) -> bool:
    """A quick test for what most calls compare: two floats, or two arrays of them."""
    if isinstance(actual, float) and isinstance(expected, float):
        return abs(actual - expected) <= margin
    are_arrays = type(actual) is type(expected) is np.ndarray and actual.shape == expected.shape
    if are_arrays and actual.dtype == expected.dtype == float:
        return bool(np.abs(actual - expected).max(initial=0.0) <= margin)
    return False


def expect_table(
    actual: Any, expected: Any, what: str, *, ignore: Collection[str] = (), tolerance: float = 1e-9
) -> None:
    """Fails with the first difference between two DataFrames or Series, in words.

    ignore: any of "index", "row order", "column order" and "dtypes".
    """
    ignore = [ignore] if isinstance(ignore, str) else ignore
    if difference := table_difference(actual, expected, what, tolerance, ignore):
        raise AssertionError(difference)


def as_number_array(value: Any) -> Any:
    """None unless it is numbers in a regular shape."""
    if isinstance(value, list | tuple) and any(map(is_pandas_table, value)):
        return None
    try:
        array = as_array(value)
    except ValueError:
        return None
    return array if array.dtype.kind in "biuf" else None


def expect_parts_close(
    actual: Any, expected: Any, what: str, tolerance: float, scale: float | None
) -> None:
    wrong = f"{what} should be {show(expected)}, not {show(actual)}."
    actual, expected = (v.tolist() if hasattr(v, "tolist") else v for v in (actual, expected))
    if isinstance(expected, Mapping):
        assert isinstance(actual, Mapping) and actual.keys() == expected.keys(), wrong
        keys = list(expected)
    elif isinstance(expected, list | tuple):
        assert isinstance(actual, list | tuple) and len(actual) == len(expected), wrong
        keys = list(range(len(expected)))
    elif isinstance(expected, complex):
        assert isinstance(actual, int | float | complex), wrong
        assert abs(actual - expected) <= tolerance * (scale or max(1, abs(expected))), wrong
        return
    else:
        assert not is_pandas_table(actual) and (actual is expected or actual == expected), wrong
        return
    for key in keys:
        part = f"{what}[{show(key)}]"
        expect_close(actual[key], expected[key], part, tolerance=tolerance, scale=scale)


def expect_numbers_close(
    actual: Any, expected: Any, what: str, tolerance: float, scale: float | None
) -> None:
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
    for call in subject.calls:
        names = call.form.shapes.__code__.co_varnames
        passed = [*names[: len(call.args)], *call.kwargs]
        changed = [name for position, name in enumerate(passed) if position in call.changed]
        if changed:
            listed = " and ".join(changed)
            raise ChangedArgument(f"It changed its argument {listed}. Work on a copy.")


class Callback:
    """A function for a property to pass as an argument. It counts its calls.

    `code` is how a counterexample spells it: an expression that the student can paste. An
    exception in `function` is raised in the answer that called it.

    constant_for: so many first calls all give one number or string, whatever their arguments.
        Grading then has no need to wait for each, which is several times faster.
    """

    def __init__(
        self, function: Callable[..., Any], code: str | Callable[[], str], constant_for: int = 0
    ) -> None:
        self.function, self.code, self.calls = function, code, 0
        self.constant_for = constant_for
        self.first_results: set[Any] = set()

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        self.calls += 1
        result = self.function(*args, **kwargs)
        if self.calls <= self.constant_for:
            self.first_results.add(result)
            if len(self.first_results) > 1:
                raise RuntimeError(f"the callback is not constant for {self.constant_for} calls")
        return result

    def __repr__(self) -> str:
        return self.code if isinstance(self.code, str) else self.code()
