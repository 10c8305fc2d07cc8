"""Plain data as bytes, for the boundary and for stored cases. Decoding trusts nothing.

A value is MessagePack. Scalars stand for themselves; all else is a list that starts with a tag.
"""

import decimal
import math
import numbers
import re
from collections.abc import Callable, Collection, Mapping
from typing import Any

import msgspec
import numpy as np

from propgrade.kit.forms import parts_of

MAX_DEPTH = 32
LIST, TUPLE, SET, DICT, ARRAY, COMPLEX, BIG_INT, FUNCTION = range(8)
SCALARS = frozenset({float, str, bool, bytes, type(None)})
CONTAINERS = (tuple, list, set, frozenset)
PLAIN_DTYPE = re.compile(r"[<>|](b1|[iu][1248]|f[248]|c8|c16|[US][1-9]\d{0,3})")


class NotPlain(Exception):
    """A value cannot cross the boundary."""


class Garbled(Exception):
    """Bytes are not a valid message."""


def encode(value: Any, export: Callable[[Any], int] | None = None) -> bytes:
    """`export` gives a callable its handle; without it, callables are refused."""
    try:
        return msgspec.msgpack.encode(lower(value, export, MAX_DEPTH))
    except UnicodeError:
        raise NotPlain("text that is not valid Unicode") from None


def decode(data: bytes, adopt: Callable[[int], Any] | None = None) -> Any:
    """Arrays come back read-only. `adopt` turns a handle into a callable."""
    try:
        return lift(msgspec.msgpack.decode(data), adopt, MAX_DEPTH)
    except (msgspec.MsgspecError, ValueError, TypeError, OverflowError, RecursionError) as error:
        raise Garbled(str(error)) from None


def lower(value: Any, export: Callable[[Any], int] | None, depth: int) -> Any:
    kind = type(value)
    if kind in SCALARS:
        return value
    if kind is int:
        return value if -(2**63) <= value < 2**63 else [BIG_INT, hex(value)]
    if kind is np.ndarray and value.dtype.char in "dl":  # nearly every array
        return [ARRAY, value.dtype.str, value.shape, value.tobytes()]
    if depth == 0:
        raise NotPlain(f"data nested more than {MAX_DEPTH} deep")
    if isinstance(value, CONTAINERS):
        tag = TUPLE if isinstance(value, tuple) else LIST if isinstance(value, list) else SET
        return [tag, *[v if type(v) in SCALARS else lower(v, export, depth - 1) for v in value]]
    if isinstance(value, np.ndarray):
        if value.dtype.char in "gG":
            value = value.astype(complex if value.dtype.kind == "c" else float)
        if value.dtype.kind in "biufcUS":
            return [ARRAY, value.dtype.str, value.shape, np.asarray(value).tobytes()]
        return lower(value.tolist(), export, depth - 1)
    if kind is dict or isinstance(value, Mapping):
        return [DICT, *[lower(part, export, depth - 1) for pair in value.items() for part in pair]]
    if export and callable(value):
        return [FUNCTION, export(value)]
    if kind is complex:
        return [COMPLEX, value.real, value.imag]
    return lower(as_builtin(value), export, depth - 1)


def as_builtin(value: Any) -> Any:
    """The plain value that a NumPy scalar, a fraction, a range or a data frame stands for."""
    if isinstance(value, np.bool_):
        return bool(value)
    if isinstance(value, numbers.Integral):
        return int(value)
    if isinstance(value, numbers.Real | decimal.Decimal):
        return float(value)
    if isinstance(value, numbers.Complex):
        return complex(value)
    if isinstance(value, str):
        return "".join(value)
    if hasattr(type(value), "__array__"):
        return np.asarray(value)
    if isinstance(value, Collection):
        return list(value)
    if (parts := parts_of(value)) is not None:
        return parts
    raise NotPlain(f"an object of type {type(value).__name__}")


def lift(item: Any, adopt: Callable[[int], Any] | None, depth: int) -> Any:
    kind = type(item)
    if kind in SCALARS or kind is int:
        return item
    if kind is not list or not item or type(item[0]) is not int or depth < 0:
        raise ValueError("not plain data")
    tag, *parts = item
    if tag == ARRAY:
        return lift_array(*parts)
    parts = [part if type(part) in SCALARS else lift(part, adopt, depth - 1) for part in parts]
    if tag == TUPLE:
        return tuple(parts)
    if tag == LIST:
        return parts
    if tag in (SET, DICT) and len(parts) <= 20_000:  # colliding keys take quadratic time
        return set(parts) if tag == SET else dict(zip(parts[::2], parts[1::2], strict=True))
    match parts:
        case [float(real), float(imaginary)] if tag == COMPLEX:
            return complex(real, imaginary)
        case [str(digits)] if tag == BIG_INT and len(digits) < 3000:
            return int(digits, 16)
        case [int(handle)] if tag == FUNCTION and adopt:
            return adopt(handle)
    raise ValueError("not plain data")


def lift_array(dtype: str, shape: list[int], data: bytes) -> Any:
    if not PLAIN_DTYPE.fullmatch(dtype) or type(shape) is not list or len(shape) > 8:
        raise ValueError("not a plain array")
    array = np.frombuffer(data, dtype).reshape(shape)
    if not data and math.prod(filter(None, array.shape)) > 100_000:
        raise ValueError("an empty array of enormous shape")
    if dtype[1] == "U" and np.frombuffer(data, dtype[0] + "u4").max(initial=0) > 0x10FFFF:
        raise ValueError("not Unicode")
    return array
