"""Whether a law leaves an answer any choice of result, so that an example may insist on it."""

import contextlib
import itertools
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from propgrade.build.cases import LawCases
from propgrade.grading.diagnosis import alike
from propgrade.grading.sandbox.codec import decode
from propgrade.kit.fields import as_array
from propgrade.kit.subjects import Invoke
from propgrade.kit.tables import is_pandas_table
from propgrade.kit.tensors import is_tensor
from propgrade.kit.trial import attempt

TOLERANCE = 1e-4  # of an example; the law must refuse a result that is off by half as much
MOST_ENTRIES = 16

MISFITS = TypeError, ValueError, LookupError, AttributeError, ArithmeticError  # of a change

Change = Callable[[Any], Any]


def is_only_result(cases: LawCases, case: bytes, position: int) -> bool:
    """Whether the law fails every change that is tried on the result of one of its calls. Each is
    also made to all its calls at once, since a law may only compare them with each other."""
    right = cases.calls[case][position].raw
    try:
        changes = [c for c in changes_of(right) if not alike(c(right), right, TOLERANCE / 100)]
    except MISFITS:
        return False
    trials = itertools.product(changes, (position, None))
    return bool(changes) and not any(is_accepted(cases, case, *trial) for trial in trials)


def is_accepted(cases: LawCases, case: bytes, change: Change, position: int | None) -> bool:
    model = cases.exercise.model()
    invoke: Invoke = model.invoke

    def changed(args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple[Any, list[int]]:
        result, positions = invoke(args, kwargs)
        if position in (None, len(model.calls) - 1):
            with contextlib.suppress(*MISFITS):
                result = change(result)
        return result, positions

    model.invoke = changed
    with contextlib.suppress(Exception):  # a law that trips over a result does not accept it
        return attempt(cases.law.function, model, decode(case)) is None
    return False


def changes_of(result: Any) -> list[Change]:
    """None, for a result of a kind that we cannot vary."""
    if is_pandas_table(result):
        return [lambda table: table.iloc[:-1], *table_changes(result)]
    if not isinstance(result, tuple):
        return [partial(in_kind, change) for change in array_changes(result)]
    parts = [list(array_changes(part)) for part in result]
    changes = [partial(in_part, at, change) for at, own in enumerate(parts) for change in own]
    return [*changes] if all(parts) else []


def in_part(at: int, change: Change, parts: tuple[Any, ...]) -> tuple[Any, ...]:
    return *parts[:at], in_kind(change, parts[at]), *parts[at + 1 :]


def in_kind(change: Change, value: Any) -> Any:
    """A changed list or tensor stays one, or the law would refuse it for its type alone."""
    changed = np.array(change(as_array(value)))
    if is_tensor(value):
        return value.new_tensor(changed.copy()).requires_grad_(value.requires_grad)
    return changed if isinstance(value, np.ndarray) else changed.tolist()


def array_changes(result: Any) -> Iterator[Change]:
    try:
        array = as_array(result)
    except ValueError:
        return
    if array.dtype.kind not in "biufU" or not 0 < array.size <= MOST_ENTRIES:
        return
    for axis in range(array.ndim):
        yield partial(np.flip, axis=axis)
    if array.dtype.kind in "if":
        yield np.negative
        yield partial(np.multiply, 2)
        yield lambda values: values * np.resize([-1, 1], np.shape(values)[-1:])
        yield lambda values: (np.transpose(values) * np.resize([-1, 1], np.shape(values)[:1])).T
    for at, entry in enumerate(array.flat):
        yield from (partial(with_entry, at, other) for other in others_for(entry, array))


def others_for(entry: Any, array: Any) -> list[Any]:
    """For a label or a count, those that it could have tied with."""
    if array.dtype.kind == "f":
        nudge = TOLERANCE / 2 * max(1, np.abs(array).max())
        return [entry - nudge, entry + nudge]
    if array.dtype.kind in "iu":
        return sorted({*array.flat, *range(5), entry + 1, abs(entry - 1)})
    return [not entry] if array.dtype.kind == "b" else [*np.unique(array), "?"]


def with_entry(at: int, entry: Any, values: Any) -> Any:
    array = values.copy()
    array.flat[at] = entry
    return array


def table_changes(table: Any) -> Iterator[Change]:
    """An example ignores a table's order, index and types, so only its values are changed."""

    def with_column_changed(at: int, table: Any) -> Any:
        column = table.iloc[:, at] if table.ndim == 2 else table
        is_number = column.dtype.kind in "if"
        nudge = TOLERANCE / 2 * max(1, column.abs().max()) if is_number else 0
        column = column + nudge if is_number else column.shift(1)
        return table.assign(**{column.name: column}) if table.ndim == 2 else column

    if table.ndim == 1 or (table.columns.is_unique and all(type(c) is str for c in table.columns)):
        count = table.shape[1] if table.ndim == 2 else 1
        yield from (partial(with_column_changed, at) for at in range(count))
