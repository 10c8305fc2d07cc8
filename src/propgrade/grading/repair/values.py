"""How near a stored answer is to right.

Its code is never edited: with one value to hit, some edit would hit it by luck.
"""

import contextlib
from collections.abc import Callable, Iterator
from typing import Any

from propgrade.author.stored import MultipleChoice, StoredAnswer
from propgrade.grading.repair.results import squeezed
from propgrade.kit.failures import Raised, Stopped
from propgrade.kit.fields import as_array
from propgrade.kit.subjects import Invoke
from propgrade.kit.tables import is_pandas_table
from propgrade.model.report import NearMiss
from propgrade.model.slips import Slip

ROUNDING = 10  # tolerances


def near_value(exercise: StoredAnswer, invoke: Invoke) -> NearMiss | None:
    try:
        value, _ = invoke((), {})
    except (AssertionError, Raised, Stopped):
        return None
    if isinstance(exercise, MultipleChoice):
        return partly_right(exercise, value)
    for slip, words, change, slack in changes(exercise):
        with contextlib.suppress(AssertionError, TypeError, ValueError, LookupError):
            exercise.expect_right(exercise.form.conform(change(value), (), {}), slack)
            return NearMiss(1, [slip], [], [words])
    return None


def partly_right(exercise: MultipleChoice, value: Any) -> NearMiss | None:
    with contextlib.suppress(AssertionError):
        if share := exercise.share_earned(exercise.form.conform(value, (), {})):
            return NearMiss(0, [], [], [], round(share * exercise.points, 6))
    return None


def changes(exercise: StoredAnswer) -> Iterator[tuple[Slip, str, Callable[[Any], Any], float]]:
    right, shape = exercise.value, exercise.form.shapes()[0]
    yield Slip.PRECISION, f"Allow {ROUNDING} times the tolerance.", lambda value: value, ROUNDING
    if is_pandas_table(right):
        yield (
            Slip.TABLE_LAYOUT,
            "Lay it out as the right table.",
            lambda value: laid_out(value, right),
            1,
        )
        return
    yield Slip.RESULT_SHAPE, "Drop the axes of length 1.", lambda value: squeezed(value, shape), 1
    yield Slip.RESULT_SHAPE, "Transpose it.", lambda value: as_array(value).T, 1
    yield Slip.RESULT_SHAPE, "Read the text as a number.", float, 1
    if exercise.form.fields[0][1] == "float":
        yield Slip.PERCENTAGE, "Divide it by 100.", lambda value: as_array(value) / 100, 1
        yield Slip.PERCENTAGE, "Multiply it by 100.", lambda value: as_array(value) * 100, 1


def laid_out(table: Any, right: Any) -> Any:
    assert is_pandas_table(table) and table.shape == right.shape
    table = table[right.columns] if right.ndim == 2 else table
    typed = table.astype(right.dtypes)
    assert (typed.astype(object) == table.astype(object)).equals(table.notna())  # nothing was cut
    return typed.set_axis(right.index)
