"""The first way in which two tables differ, in words."""

from collections.abc import Collection
from typing import Any

import numpy as np

from propgrade.kit.tables import column_kind, is_pandas_table, table_columns
from propgrade.kit.wording import show

IGNORABLE = ("index", "row order", "column order", "dtypes")
SHORT_INDEX = 8  # labels; a longer one is not shown whole


def table_difference(
    actual: Any, expected: Any, what: str, tolerance: float, ignore: Collection[str] = ()
) -> str:
    """Empty if there is none. The names of a Series and of an index are never compared."""
    if unknown := {*ignore} - {*IGNORABLE}:
        raise NameError(f"`ignore` takes {', '.join(map(repr, IGNORABLE))}; not {unknown.pop()!r}")
    if difference := outline_difference(actual, expected, what, ignore):
        return difference
    if "column order" in ignore and expected.ndim == 2:
        actual = actual[expected.columns]
    if "row order" in ignore:
        actual, expected = (in_row_order(t, "index" not in ignore) for t in (actual, expected))
    if "index" not in ignore and (difference := index_difference(actual, expected, what)):
        return difference
    for found, wanted in zip(table_columns(actual), table_columns(expected)):
        where = what if expected.ndim == 1 else f"{what}'s column {show(wanted.name)}"
        difference = "" if "dtypes" in ignore else dtype_difference(found, wanted, where)
        if difference := difference or entry_difference(found, wanted, where, tolerance):
            return difference
    return ""


def outline_difference(actual: Any, expected: Any, what: str, ignore: Collection[str] = ()) -> str:
    if not is_pandas_table(actual) or actual.ndim != expected.ndim:
        return f"{what} should be a {type(expected).__name__}, not {show(actual)}."
    if expected.ndim == 2:
        found, wanted = list(actual.columns[:5000]), list(expected.columns)
        if missing := [name for name in wanted if name not in actual.columns]:
            return f"{what} lacks the columns {show(missing)}. It has {show(found)}."
        if extra := [name for name in found if name not in expected.columns]:
            return f"{what} should not have the columns {show(extra)}."
        is_reordered = "column order" not in ignore and found != wanted
        if is_reordered or len(found) != len(wanted):
            return f"{what} should have its columns in the order {show(wanted)}, not {show(found)}."
    if len(actual) != len(expected):
        return f"{what} should have {len(expected)} rows, not {len(actual)}."
    return ""


def in_row_order(table: Any, by_index: bool) -> Any:
    """Any fixed order will do. Numbers are rounded, so that their last digits do not decide it."""
    columns = [table.index, *table_columns(table)] if by_index else table_columns(table)
    keys = list(zip(*([show(item, 8) for item in column] for column in columns)))
    return table.iloc[sorted(range(len(keys)), key=keys.__getitem__)] if keys else table


def index_difference(actual: Any, expected: Any, what: str) -> str:
    found, wanted = list(actual.index), list(expected.index)
    if all(map(is_same_entry, found, wanted)):
        return ""
    difference = f"{what} should have the index {show(wanted)}, not {show(found)}."
    if len(wanted) > SHORT_INDEX:
        at = [*map(is_same_entry, found, wanted)].index(False)
        labels = f"{show(wanted[at])} at position {at}, not {show(found[at])}"
        difference = f"{what}'s index should have {labels}."
    if sorted(map(repr, found)) == sorted(map(repr, wanted)):
        return f"{difference} Its rows are in another order."
    was_reset = all(map(is_same_entry, found, range(len(found))))
    return f"{difference} Was the index reset, or lost in a new table?" if was_reset else difference


def dtype_difference(found: Any, wanted: Any, where: str) -> str:
    if column_kind(found) != column_kind(wanted):
        return f"{where} should hold {column_kind(wanted)}, not {column_kind(found)}."
    if "categories" in column_kind(wanted):
        own, right = (list(column.dtype.categories) for column in (found, wanted))
        if own != right if wanted.dtype.ordered else {*own} != {*right}:
            return f"{where} should have the categories {show(right)}, not {show(own)}."
    return ""


def entry_difference(found: Any, wanted: Any, where: str, tolerance: float) -> str:
    values = wanted.tolist()
    scale = max((abs(v) for v in values if isinstance(v, float) and np.isfinite(v)), default=0)
    allowance = max(tolerance * scale, min(tolerance, 1e-9))  # the second for zeros with noise
    rows = zip(wanted.index, found.tolist(), values, found.isna(), wanted.isna())
    for label, own, right, is_missing, should_be_missing in rows:
        if is_missing or should_be_missing:
            if is_missing == should_be_missing:
                continue
        elif is_same_entry(own, right, allowance):
            continue
        own = "missing" if is_missing else show(own, 12)
        right = "missing" if should_be_missing else show(right, 12)
        return f"{where} should be {right} in the row {show(label)}, not {own}."
    return ""


def is_same_entry(own: Any, right: Any, allowance: float = 0.0) -> bool:
    if isinstance(right, float) and isinstance(own, int | float) and own != right:
        return abs(own - right) <= allowance if abs(own) < 1e308 else repr(own) == repr(right)
    try:
        return bool(own == right) or repr(own) == repr(right)
    except (TypeError, ValueError):  # as pd.NA and arrays have no truth
        return repr(own) == repr(right)
