"""Plain data as bytes, for the boundary and for stored cases. Decoding trusts nothing.

A value is MessagePack. Scalars stand for themselves; all else is a list that starts with a tag.
"""

import datetime
import decimal
import math
import numbers
import re
import sys
from collections.abc import Callable, Collection, Mapping
from typing import Any

import msgspec
import numpy as np

from propgrade.grading.sandbox import tables
from propgrade.kit.fields import parts_of
from propgrade.kit.objects import ObjectNumber
from propgrade.kit.tensors import is_tensor, tensor_from, tensor_parts

MAX_DEPTH = 32
LIST, TUPLE, SET, DICT, ARRAY, COMPLEX, BIG_INT, FUNCTION = range(8)
OBJECT_ARRAY, TIME, GENERATOR, PANDAS, OBJECT, TENSOR = range(8, 14)
SCALARS = frozenset({float, str, bool, bytes, type(None)})
LIFTED = SCALARS | {int}
COMMON_NAMES = {np.dtype(kind): np.dtype(kind).str for kind in (float, int)}  # nearly every array
COMMON_TYPES = {name: dtype for dtype, name in COMMON_NAMES.items()}
PACK, UNPACK = msgspec.msgpack.Encoder().encode, msgspec.msgpack.Decoder().decode
CONTAINERS = (tuple, list, set, frozenset)
PLAIN_DTYPE = re.compile(r"[<>|](b1|[iu][1248]|f[248]|c8|c16|[US][1-9]\d{0,3}|[mM]8\[\w\w?\])")
TIMES = (datetime.date, datetime.datetime, datetime.timedelta)
MARK = tables.MARK.encode()
LIBRARY_MARKS = {"pandas": MARK, "torch": b"\0torch\0"}  # in each message that needs the library
NOT_A_MESSAGE = (
    msgspec.MsgspecError,
    ValueError,
    TypeError,
    KeyError,
    OverflowError,
    RecursionError,
)

Handle = tuple[int, int]  # a function's number, and for how many calls its result is constant
Export = Callable[[Any], Handle]
Adopt = Callable[[int, int], Any]


class NotPlain(Exception):
    """A value cannot cross the boundary."""


class Garbled(Exception):
    """Bytes are not a valid message."""


def encode(value: Any, export: Export | None = None) -> bytes:
    """`export` gives a callable its handle; without it, callables are refused."""
    try:
        data = PACK(lower(value, export, MAX_DEPTH))
    except UnicodeError:
        raise NotPlain("text that is not valid Unicode") from None
    if has_too_many_columns(data):
        raise NotPlain(f"more than {tables.MOST_MARKS:,} columns and other values of pandas")
    return data


def has_too_many_columns(data: bytes) -> bool:
    """Each takes pandas far longer to rebuild than its bytes take to send."""
    return len(data) > tables.MOST_MARKS and data.count(MARK) > tables.MOST_MARKS


def decode(data: bytes, adopt: Adopt | None = None) -> Any:
    """Arrays come back read-only. `adopt` turns a handle into a callable."""
    if has_too_many_columns(data):
        raise Garbled("too many columns")
    try:
        return lift(UNPACK(data), adopt, MAX_DEPTH)
    except NOT_A_MESSAGE as error:
        raise Garbled(str(error)) from None


def lower(value: Any, export: Export | None, depth: int) -> Any:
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
        if value.dtype == object:
            return [OBJECT_ARRAY, *lower((value.shape, *value.flat), export, depth - 1)[1:]]
        if PLAIN_DTYPE.fullmatch(value.dtype.str):
            return [ARRAY, value.dtype.str, value.shape, np.asarray(value).tobytes()]
        return lower(value.tolist(), export, depth - 1)
    if kind is dict or isinstance(value, Mapping):
        return [DICT, *[lower(part, export, depth - 1) for pair in value.items() for part in pair]]
    if export and callable(value):
        return [FUNCTION, *export(value)]
    if kind is complex:
        return [COMPLEX, value.real, value.imag]
    rare_tag, content = as_tagged(value)
    inner = lower(content, export, depth - 1)
    return [rare_tag, inner] if rare_tag else inner


def as_tagged(value: Any) -> tuple[int | None, Any]:
    """A rarer value as its tag and plainer content. With no tag, the content takes its place."""
    if isinstance(value, ObjectNumber):
        return OBJECT, value.number
    if is_tensor(value):
        return TENSOR, (LIBRARY_MARKS["torch"], *tensor_parts(value))
    if isinstance(value, np.random.Generator):
        if type(bits := value.bit_generator) is not np.random.PCG64:
            raise NotPlain("a Generator that does not come from np.random.default_rng")
        seeds: Any = bits.seed_seq
        return GENERATOR, (seeds.state, bits.state)
    if isinstance(value, np.datetime64 | np.timedelta64):
        return TIME, (np.array(value), False)
    if type(value) in TIMES and not getattr(value, "tzinfo", None):
        is_span = isinstance(value, datetime.timedelta)
        return TIME, (np.array(value, "timedelta64" if is_span else "datetime64"), True)
    try:
        flat = tables.flatten(value) if type(value).__module__.startswith("pandas") else None
    except TypeError as error:
        raise NotPlain(str(error)) from None
    return (PANDAS, flat) if flat else (None, as_builtin(value))


def as_builtin(value: Any) -> Any:
    """The plain value that a NumPy scalar, a fraction or a range stands for."""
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


def lift(item: Any, adopt: Adopt | None, depth: int) -> Any:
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
        case [int(number), int(constant_for)] if tag == FUNCTION and adopt:
            return adopt(number, constant_for)
        case [int(number)] if tag == OBJECT:
            return ObjectNumber(number)
        case [(np.ndarray(ndim=0) as time, bool(is_pythons))] if tag == TIME:
            return time.item() if is_pythons else time[()]
        case [(dict(seeds), dict(state))] if tag == GENERATOR:
            return lift_generator(seeds, state)
        case [(_, np.ndarray() as entries, bool(tracks), grad)] if tag == TENSOR:
            return lift_tensor(entries, tracks, grad)
        case [flat] if tag == PANDAS:
            return tables.rebuild(flat)
        case [tuple(shape), *items] if tag == OBJECT_ARRAY:
            array = np.fromiter(items, object, len(items)).reshape(shape)
            array.flags.writeable = False
            return unless_huge_and_empty(array)
    raise ValueError("not plain data")


def lift_generator(seeds: dict[str, Any], state: dict[str, Any]) -> np.random.Generator:
    if seeds.get("pool_size") != 4 or len(repr(seeds)) > 1000:
        raise ValueError("not a generator")
    rng = np.random.default_rng(np.random.SeedSequence(**seeds))
    rng.bit_generator.state = state
    return rng


def lift_tensor(entries: Any, requires_grad: bool, grad: Any) -> Any:
    """Where the course itself has not imported PyTorch, a student's tensor is just an array."""
    if not sys.modules.get("torch"):
        return entries
    try:
        return tensor_from(entries, requires_grad, grad)
    except RuntimeError as error:
        raise ValueError(str(error)) from None


def unless_huge_and_empty(array: Any) -> Any:
    if not array.size and math.prod(filter(None, array.shape)) > 100_000:
        raise ValueError("an empty array of enormous shape")
    return array


def lift_array(dtype: str, shape: list[int], data: bytes) -> Any:
    if type(shape) is list and len(shape) <= 8 and data and dtype in COMMON_TYPES:
        return np.frombuffer(data, COMMON_TYPES[dtype]).reshape(shape)
    if not PLAIN_DTYPE.fullmatch(dtype) or type(shape) is not list or len(shape) > 8:
        raise ValueError("not a plain array")
    array = unless_huge_and_empty(np.frombuffer(data, dtype).reshape(shape))
    if dtype[1] == "U" and np.frombuffer(data, dtype[0] + "u4").max(initial=0) > 0x10FFFF:
        raise ValueError("not Unicode")
    return array
