"""What is known of pandas without importing it: a course that passes no table never needs it."""

import sys
from typing import Any

TEXT_COLUMN = "text"
COLUMN_KINDS = {
    "b": "True and False",
    "i": "whole numbers",
    "u": "whole numbers",
    "f": "floats",
    "M": "dates",
    "m": "durations",
}


def is_pandas(value: Any, *classes: str) -> bool:
    pandas = sys.modules.get("pandas")
    return bool(pandas) and any(isinstance(value, getattr(pandas, name, ())) for name in classes)


def is_pandas_table(value: Any) -> bool:
    return is_pandas(value, "DataFrame", "Series")


def table_columns(table: Any) -> list[Any]:
    """Each column as a Series, also where two have one name."""
    return [table] if table.ndim == 1 else [column for _, column in table.items()]


def column_kind(column: Any) -> str:
    """What a column holds, in words. Widths, units and the nullable types make no difference."""
    if is_pandas(column.dtype, "CategoricalDtype"):
        return "ordered categories" if column.dtype.ordered else "categories"
    if zone := getattr(column.dtype, "tz", None):
        return f"dates in {zone}"
    if column.dtype.kind in COLUMN_KINDS:
        return COLUMN_KINDS[column.dtype.kind]
    is_text = all(isinstance(item, str) for item in column.dropna())
    return TEXT_COLUMN if is_text else f"values of type {column.dtype}"
