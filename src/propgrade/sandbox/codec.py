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
LIFTED = SCALARS | {int}
COMMON_NAMES = {np.dtype(kind): np.dtype(kind).str for kind in (float, int)}  # nearly every array
COMMON_TYPES = {name: dtype for dtype, name in COMMON_NAMES.items()}
PACK, UNPACK = msgspec.msgpack.Encoder().encode, msgspec.msgpack.Decoder().decode
CONTAINERS = (tuple, list, set, frozenset)
PLAIN_DTYPE = re.compile(r"[<>|](b1|[iu][1248]|f[248]|c8|c16|[US][1-9]\d{0,3})")


class NotPlain(Exception):
    """A value cannot cross the boundary."""


class Garbled(Exception):
    """Bytes are not a valid message."""


def encode(value: Any, export: Callable[[Any], int] | None = None) -> bytes:
    """`export` gives a callable its handle; without it, callables are refused."""
    try:
        return PACK(lower(value, export, MAX_DEPTH))
    except UnicodeError:
        raise NotPlain("text that is not valid Unicode") from None


def decode(data: bytes, adopt: Callable[[int], Any] | None = None) -> Any:
    """Arrays come back read-only. `adopt` turns a handle into a callable."""
    try:
        return lift(UNPACK(data), adopt, MAX_DEPTH)
    except (msgspec.MsgspecError, ValueError, TypeError, OverflowError, RecursionError) as error:
        raise Garbled(str(error)) from None


def lower(value: Any, export: Callable[[Any], int] | None, depth: int) -> Any:
    kind = type(value)
    if kind in SCALARS:
        return value
    if kind is int:
        return value if -(2**63) <= value < 2**63 else [BIG_INT, hex(value)]
    if kind is np.ndarray and (dtype := COMMON_NAMES.get(value.dtype)):
        return [ARRAY, dtype, value.shape, value.tobytes()]
    if kind is np.float64:
        return float(value)
    if kind is np.int64:
        return int(value)
    if depth == 0:
        raise NotPlain(f"data nested more than {MAX_DEPTH} deep")
    if isinstance(value, CONTAINERS):
        tag = TUPLE if isinstance(value, tuple) else LIST if isinstance(value, list) else SET
        lowered = [tag]
        for part in value:
            is_simple = type(part) in SCALARS or (type(part) is int and -(2**63) <= part < 2**63)
            lowered.append(part if is_simple else lower(part, export, depth - 1))
        return lowered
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
    if type(item) in LIFTED:
        return item
    if type(item) is not list or not item or type(tag := item.pop(0)) is not int or depth < 0:
        raise ValueError("not plain data")
    if tag == ARRAY:
        return lift_array(*item)
    parts = item
    for index, part in enumerate(parts):
        if type(part) not in LIFTED:
            parts[index] = lift(part, adopt, depth - 1)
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
    if type(shape) is list and len(shape) <= 8 and data and dtype in COMMON_TYPES:
        return np.frombuffer(data, COMMON_TYPES[dtype]).reshape(shape)
    if not PLAIN_DTYPE.fullmatch(dtype) or type(shape) is not list or len(shape) > 8:
        raise ValueError("not a plain array")
    array = np.frombuffer(data, dtype).reshape(shape)
    if not data and math.prod(filter(None, array.shape)) > 100_000:
        raise ValueError("an empty array of enormous shape")
    if dtype[1] == "U" and np.frombuffer(data, dtype[0] + "u4").max(initial=0) > 0x10FFFF:
        raise ValueError("not Unicode")
    return array
