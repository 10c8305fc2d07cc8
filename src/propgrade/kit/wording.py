"""Values written for people: short enough to read."""

import re
from typing import Any

import numpy as np

from propgrade.kit.tables import is_pandas, is_pandas_table, table_columns
from propgrade.kit.tensors import tensor_as_array, with_tensors


def show(value: Any, digits: int = 6, most: int = 24) -> str:
    """A value for a sentence: rounded, and cut after `most` entries."""
    value = with_tensors(value, tensor_as_array)
    if isinstance(value, np.ndarray | np.generic):
        value = (value.astype(str) if value.dtype.kind in "mM" else value).tolist()
    if isinstance(value, float):
        return f"{value + 0.0:.{digits}g}"
    if isinstance(value, tuple) and type(value).__str__ is not tuple.__str__:  # it has its words
        return str(value)
    if isinstance(value, list | tuple):
        share = max(6, most // max(1, len(value)))
        items = [show(item, digits, share) for item in value[:most]]
        text = ", ".join([*items, "…"] if len(value) > most else items)
        return f"[{text}]" if isinstance(value, list) else f"({text})"
    if is_pandas_table(value):
        return show_table(value, digits)
    return str(value) if is_pandas(value, "Timestamp", "Timedelta") else clip(repr(value), 200)


def show_table(table: Any, digits: int) -> str:
    head = table.iloc[:7]
    index = show(list(head.index), digits, 6)
    if table.ndim == 1:
        return f"a Series of {show(list(head), digits, 6)}, with the index {index}"
    columns = [f"{c.name} = {show(list(c), digits, 6)}" for c in table_columns(head.iloc[:, :5])]
    columns += ["…"] if table.shape[1] > 5 else []
    return f"a DataFrame of {', '.join(columns) or 'no columns'}, with the index {index}"


def clip(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def brief(text: str, length: int, numbers: int) -> str:
    """One line, cut at a length or after so many numbers, whichever comes first."""
    text = clip(" ".join(text.split()), length)
    starts = [match.start() for match in re.finditer(r"-?\d[\d.]*(e[+-]?\d+)?", text)]
    return text if len(starts) <= numbers else text[: starts[numbers]] + "…"
