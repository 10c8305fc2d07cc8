"""Slips that leave a value right but for its shape, its unit or its last digits."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from propgrade.kit.fields import as_array
from propgrade.kit.forms import Form
from propgrade.kit.tables import is_pandas_table
from propgrade.model.slips import Slip

ROUNDING = 10  # tolerances


class ValueChange(NamedTuple):
    slip: Slip
    words: str  # for staff
    apply: Callable[[Any], Any]
    tolerances: float = 1


def value_changes(form: Form, right: Any) -> Iterator[ValueChange]:
    words = f"Allow {ROUNDING} times the tolerance."
    yield ValueChange(Slip.PRECISION, words, lambda value: value, ROUNDING)
    if is_pandas_table(right):
        words = "Lay it out as the right table."
        yield ValueChange(Slip.TABLE_LAYOUT, words, lambda table: laid_out(table, right))
        return
    shape = form.shapes()[0]
    yield ValueChange(Slip.RESULT_SHAPE, "Drop the axes of length 1.", lambda v: squeezed(v, shape))
    yield ValueChange(Slip.RESULT_SHAPE, "Transpose it.", lambda value: as_array(value).T)
    yield ValueChange(Slip.RESULT_SHAPE, "Read the text as a number.", float)
    if form.fields[0][1] == "float":
        yield ValueChange(Slip.PERCENTAGE, "Divide it by 100.", lambda v: as_array(v) / 100)
        yield ValueChange(Slip.PERCENTAGE, "Multiply it by 100.", lambda v: as_array(v) * 100)


def squeezed(part: Any, shape: tuple[int | None, ...]) -> Any:
    array = as_array(part)
    if array.ndim == len(shape) or sum(length != 1 for length in array.shape) > len(shape):
        return part
    return array.reshape([-1 if length is None else length for length in shape])


def laid_out(table: Any, right: Any) -> Any:
    assert is_pandas_table(table) and table.shape == right.shape
    table = table[right.columns] if right.ndim == 2 else table
    typed = table.astype(right.dtypes)
    assert (typed.astype(object) == table.astype(object)).equals(table.notna())  # nothing was cut
    return typed.set_axis(right.index)
