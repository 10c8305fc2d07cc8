"""The form of an exercise's result, checked before any property sees it.

A property thus always gets clean arrays and numbers, whatever container the student chose, and
an exception inside a property is the grader's fault.
"""

import ast
import dataclasses
import itertools
import math
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from propgrade.kit.wording import show

FIELD_KINDS = {
    "float": "a number",
    "extended": "a number",  # may be infinite
    "int": "a whole number",
    "bool": "True or False",
    "str": "a string",
    "object": "a value",
}


class Form:
    """Reads a declaration such as `A: float[X.shape[1], m], errors: float[:], steps: int`.

    Lengths are expressions in the exercise's `parameters`, or `:` for any length. Several fields
    make a tuple.
    """

    def __init__(self, parameters: str, returns: str, may_be_none: bool = False) -> None:
        self.parameters, self.returns, self.may_be_none = parameters, returns, may_be_none
        self.fields: list[tuple[str, str]] = []
        shapes = []
        declaration: Any = ast.parse(f"def form({returns}): pass").body[0]
        for field in declaration.args.args:
            kind, lengths = field.annotation, []
            if isinstance(kind, ast.Subscript):
                lengths = kind.slice.elts if isinstance(kind.slice, ast.Tuple) else [kind.slice]
                kind = kind.value
            if getattr(kind, "id", None) not in FIELD_KINDS:
                raise ValueError(f"{field.arg} needs one of the types {', '.join(FIELD_KINDS)}")
            self.fields.append((field.arg, kind.id))
            sizes = ["None" if isinstance(n, ast.Slice) else ast.unparse(n) for n in lengths]
            shapes.append("(" + "".join(f"{size}, " for size in sizes) + ")")
        self.shapes = eval(f"lambda {parameters}: [{', '.join(shapes)}]", {"np": np})

    def conform(self, result: Any, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Any:
        """The result in its declared form. Raises AssertionError if it has another."""
        if result is None:
            assert self.may_be_none, "Nothing came back. Is a `return` missing?"
            return None
        shapes = self.shapes(*args, **kwargs)
        if len(self.fields) == 1:
            return conform_field(result, *self.fields[0], shapes[0])
        if type(result) is not tuple and not isinstance(result, Collection):
            result = parts_of(result)
        is_sequence = isinstance(result, tuple | list) or getattr(result, "ndim", 0) > 0
        assert is_sequence and len(result) == len(self.fields), (
            f"The result should be the tuple ({', '.join(name for name, _ in self.fields)})."
        )
        return tuple(
            conform_field(value, name, kind, shape)
            for value, (name, kind), shape in zip(result, self.fields, shapes)
        )


def parts_of(value: Any) -> tuple[Any, ...] | None:
    """The tuple that an object of the student's own class stands for, if it does."""
    if isinstance(value, Iterable) and not isinstance(value, Iterator):
        return tuple(itertools.islice(value, 100_000))
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return tuple(getattr(value, field.name) for field in dataclasses.fields(value))
    return None


def is_text(item: Any) -> bool:
    return (
        item.dtype.kind in "US" if isinstance(item, np.ndarray) else isinstance(item, str | bytes)
    )


def as_array(value: Any) -> Any:
    """Text in a list stays as objects: NumPy would pad every entry to the longest."""
    if isinstance(value, list | tuple) and not {*map(type, value)} <= {int, float}:
        items = np.asarray(value, dtype=object)
        if any(map(is_text, items.flat)):
            return items
    return np.asarray(value)


def conform_field(value: Any, name: str, kind: str, shape: tuple[Any, ...]) -> Any:
    if kind == "object":
        return value
    if not shape and type(value).__name__ == kind and (kind != "float" or math.isfinite(value)):
        return value
    is_array = type(value) is np.ndarray and shape and value.shape == shape
    if is_array and kind == "float" and value.dtype == float and math.isfinite(value.sum()):
        return value.copy()
    wanted = "an array" if shape else FIELD_KINDS[kind]
    try:
        array = as_array(sorted(value) if isinstance(value, set | frozenset) else value)
    except (TypeError, ValueError):
        raise AssertionError(f"{name} should be {wanted}, but its parts differ in size.") from None
    if array.shape != shape:
        array = conform_shape(array, name, wanted, shape)
    if kind == "str":
        assert all(isinstance(item, str) for item in array.flat), f"{name} should hold text."
    else:
        array = conform_numbers(array, name, kind)
    return array if shape else array.item()


def conform_shape(array: Any, name: str, wanted: str, shape: tuple[Any, ...]) -> Any:
    if array.shape == (0,) and (0 in shape or None in shape):  # [] stands for any empty array
        return array.reshape([length or 0 for length in shape])
    fits = array.ndim == len(shape) and all(n in (None, m) for n, m in zip(shape, array.shape))
    if shape:
        wanted += f" of shape {tuple(n if n is None else int(n) for n in shape)}"
    found = f"has shape {array.shape}" if array.ndim else f"is {show(array)}"
    assert fits, f"{name} should be {wanted.replace('None', 'any')}, but it {found}."
    return array


def conform_numbers(array: Any, name: str, kind: str) -> Any:
    assert array.dtype.kind in "biufc", f"{name} should hold numbers, not {show(array)}."
    if array.dtype.kind == "c":
        negligible = np.abs(array.imag) <= 1e-7 * np.abs(array).max(initial=0)
        assert negligible.all(), f"{name} should be real, but it is complex."
        array = array.real
    if array.dtype.kind == "f" and not np.isfinite(array).all():
        assert not np.isnan(array).any(), f"{name} holds nan (not a number)."
        assert kind == "extended", f"{name} should be finite."
    if kind in ("float", "extended"):
        return array.astype(float)
    converted = array.astype(kind)
    assert (converted == array).all(), f"{name} should be {FIELD_KINDS[kind]}, not {show(array)}."
    return converted
