"""Values written for people: short enough to read, or exact enough to paste."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np


def show(value: Any, digits: int = 6, most: int = 24) -> str:
    """A value for a sentence: rounded, and cut after `most` entries."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, float):
        return f"{value + 0.0:.{digits}g}"
    if isinstance(value, list | tuple):
        share = max(6, most // max(1, len(value)))
        items = [show(item, digits, share) for item in value[:most]]
        text = ", ".join([*items, "…"] if len(value) > most else items)
        return f"[{text}]" if isinstance(value, list) else f"({text})"
    return clip(repr(value), 200)


def clip(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def brief(text: str, length: int, numbers: int) -> str:
    """One line, cut at a length or after so many numbers, whichever comes first."""
    text = clip(" ".join(text.split()), length)
    starts = [match.start() for match in re.finditer(r"-?\d[\d.]*(e[+-]?\d+)?", text)]
    return text if len(starts) <= numbers else text[: starts[numbers]] + "…"


def as_code(value: Any) -> str:
    """An expression that rebuilds the value exactly, given `np`."""
    if isinstance(value, np.ndarray):
        if value.size == 0:
            return f"np.zeros({value.shape}, dtype={value.dtype.name!r})"
        implied = value.dtype.kind in "Ub" or value.dtype.name in ("float64", "int64")
        dtype = "" if implied else f", dtype={value.dtype.name!r}"
        return f"np.array({as_code(value.tolist())}{dtype})"
    if isinstance(value, np.generic):
        return as_code(value.item())
    if isinstance(value, float) and not np.isfinite(value):
        return f"float('{value}')"
    if isinstance(value, list):
        return "[" + ", ".join(map(as_code, value)) + "]"
    if isinstance(value, tuple):
        return "(" + ", ".join(map(as_code, value)) + ("," if len(value) == 1 else "") + ")"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{as_code(k)}: {as_code(v)}" for k, v in value.items()) + "}"
    return repr(value)


def as_call(name: str, args: Sequence[Any], kwargs: Mapping[str, Any]) -> str:
    named = [f"{key}={as_code(value)}" for key, value in kwargs.items()]
    return f"{name}({', '.join([*map(as_code, args), *named])})"
