"""The values that an answer works out on one case, reduced to what can be compared."""

import contextlib
import math
import zlib
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from propgrade.grading.remote import RemoteFunction
from propgrade.grading.sandbox.inside.recorder import MOST_NUMBERS, MOST_PER_VALUE
from propgrade.grading.suite import Suite
from propgrade.kit.failures import Raised, Stopped
from propgrade.kit.subjects import Call

ROUND = 20  # a multiple of 1/20 turns up by chance too often to tell anything
NOISE = 1e-9  # a smaller number is 0 but for rounding
LEAST_BITS = 7  # for round numbers to tell something together

Place = tuple[int, int]  # a definition's position, and a node's position in `ast.walk` of it


class Value(NamedTuple):
    """Its keys ignore signs and all but seven digits. So a loop over rows has the same
    `numbers` as one matrix product."""

    place: Place
    numbers: list[int]  # a key for each number that is not round
    whole: int | None  # a key for all its numbers in their order, unless they are too plain

    @property
    def keys(self) -> list[int]:
        return self.numbers if self.whole is None else [*self.numbers, self.whole]


def keys_of(values: Iterable[Value]) -> set[int]:
    return {key for value in values for key in value.keys}


def calls_of(suite: Suite, law: int, case: int) -> list[Call]:
    """What a law asks of the reference: of a function only the first call, since a later one may
    be handed a result."""
    model = suite.exercise.model()
    suite.try_case(suite.exercise.laws[law], model, suite.cases[law][case].values)
    return model.calls[:1] if suite.exercise.is_single_call else model.calls


def make_calls(function: RemoteFunction, calls: list[Call]) -> None:
    for call in calls:
        with contextlib.suppress(Raised, Stopped, AssertionError):
            function((*call.message, *call.args), call.kwargs)


def values_on(function: RemoteFunction, calls: list[Call]) -> list[Value]:
    """Of definitions that were loaded to note them. What came before an error counts."""
    make_calls(function, calls)
    with contextlib.suppress(Stopped):
        match function.sandbox.command("values_noted"):
            case np.ndarray() as rows, np.ndarray() as numbers if is_record(rows, numbers):
                return list(values_in(rows.tolist(), numbers))
    return []


def is_record(rows: np.ndarray, numbers: np.ndarray) -> bool:
    """The student's process may send anything."""
    if not (rows.dtype.kind == "i" and rows.shape[1:] == (3,) and numbers.dtype.kind == "f"):
        return False
    sizes = rows[:, -1]
    are_sizes = bool(np.all((sizes > 0) & (sizes <= MOST_PER_VALUE)))
    return are_sizes and numbers.shape == (sizes.sum(),) < (MOST_NUMBERS + MOST_PER_VALUE,)


def values_in(rows: list[Any], numbers: np.ndarray) -> Iterator[Value]:
    with np.errstate(all="ignore"):
        sizes = np.nan_to_num(np.abs(numbers), nan=1e30, posinf=1e30).clip(max=1e30)
        sizes[sizes < NOISE] = 0
        is_telling = np.abs(sizes * ROUND - np.rint(sizes * ROUND)) > NOISE
    keys = sizes.astype(np.float32).view(np.uint32)
    telling, start = np.where(is_telling, keys, 0).tolist(), 0
    for definition, node, size in rows:
        own, part = list(filter(None, telling[start : start + size])), keys[start : start + size]
        has_whole = size > 1 and (own or size * math.log2(len(set(part.tolist()))) >= LEAST_BITS)
        whole = zlib.crc32(part.tobytes()) if has_whole else None
        if own or has_whole:
            yield Value((definition, node), own, whole)
        start += size
