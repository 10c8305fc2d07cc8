"""One part of a result, given its declared type and shape."""

import dataclasses
import itertools
import math
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from propgrade.kit.objects import ObjectNumber
from propgrade.kit.tables import is_pandas
from propgrade.kit.tensors import is_tensor, tensor_as_array, with_tensors
from propgrade.kit.wording import show

FIELD_KINDS = {
    "float": "a number",
    "extended": "a number",  # may be infinite
    "optional": "a number",  # may also be nan
    "int": "a whole number",
    "bool": "True or False",
    "str": "a string",
    "label": "a number or a string",
    "DataFrame": "a DataFrame",
    "Series": "a Series",
    "Tensor": "a tensor",  # of any shape, unless it is given one
    "instance": "an object of the class",
    "object": "a value",
}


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
    if type(value) is np.ndarray and value.dtype != object:
        return value
    value = with_tensors(value, tensor_as_array)
    if hasattr(value, "dtypes") or getattr(value, "dtype", None) == np.dtype(object):
        array = np.asarray(value)
        value = array.tolist() if array.dtype == object else array
    if isinstance(value, list | tuple) and not {*map(type, value)} <= {int, float}:
        items = np.asarray(value, dtype=object)
        if any(map(is_text, items.flat)):
            return items
    return np.asarray(value)


def conform_field(value: Any, name: str, kind: str, shape: tuple[Any, ...]) -> Any:
    if kind == "object":
        return value
    if kind in ("DataFrame", "Series", "instance"):
        fits = isinstance(value, ObjectNumber) if kind == "instance" else is_pandas(value, kind)
        assert fits, f"{name} should be {FIELD_KINDS[kind]}, not {show(value)}."
        return value
    if kind == "Tensor":
        assert is_tensor(value), f"{name} should be a tensor, but it is a {type(value).__name__}."
        if shape:
            conform_shape(as_array(value), name, "a tensor", shape)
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
    if kind == "str" or (kind == "label" and array.dtype.kind not in "biuf"):
        assert all(isinstance(item, str) for item in array.flat), f"{name} should hold text."
    elif kind != "label":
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
    if array.dtype.kind == "f" and kind != "optional" and not np.isfinite(array).all():
        assert not np.isnan(array).any(), f"{name} holds nan (not a number)."
        assert kind == "extended", f"{name} should be finite."
    if kind in ("float", "extended", "optional"):
        return array.astype(float)
    converted = array.astype(kind)
    assert (converted == array).all(), f"{name} should be {FIELD_KINDS[kind]}, not {show(array)}."
    return converted
