"""A result that is right but for its shape, order or container, or for the last few digits."""

import contextlib
import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

from propgrade.author.exercise import Exercise
from propgrade.author.value_changes import squeezed
from propgrade.grading.diagnosis import alike
from propgrade.kit.failures import Raised
from propgrade.kit.fields import as_array
from propgrade.kit.subjects import Invoke
from propgrade.model.slips import Slip

A_LITTLE = 1e-3  # of the largest entry


@dataclass
class Change:
    slip: Slip
    words: str  # for staff
    apply: Callable[[Any, tuple[Any, ...], dict[str, Any]], Any]

    def of(self, invoke: Invoke) -> Invoke:
        def changed(args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple[Any, list[int]]:
            result, positions = invoke(args, kwargs)
            with contextlib.suppress(TypeError, ValueError, LookupError, AssertionError, Raised):
                result = self.apply(result, args, kwargs)
            return result, positions

        return changed


def result_changes(exercise: Exercise) -> Iterator[Change]:
    form, count = exercise.form, len(exercise.form.fields)

    def in_each_part(change: Callable[..., Any], only: int | None = None) -> Callable[..., Any]:
        def apply(result: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
            pairs = zip(
                result if count > 1 else [result], form.shapes(*args, **kwargs), strict=True
            )
            parts = [
                change(p, shape) if only in (None, i) else p for i, (p, shape) in enumerate(pairs)
            ]
            return tuple(parts) if count > 1 else parts[0]

        return apply

    def right_if(is_near: Callable[[Any, Any], bool]) -> Callable[..., Any]:
        def apply(result: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
            right = exercise.model()(*args, **kwargs)
            return right if is_near(form.conform(result, args, kwargs), right) else result

        return apply

    yield Change(Slip.RESULT_SHAPE, "Drop the axes of length 1.", in_each_part(squeezed))
    yield Change(
        Slip.RESULT_SHAPE,
        "Take the values of the dict.",
        lambda result, *_: [*dict(result).values()],
    )
    for part, (name, _) in enumerate(form.fields):
        yield Change(
            Slip.RESULT_SHAPE, f"Transpose {name}.", in_each_part(lambda p, _: as_array(p).T, part)
        )
        yield Change(
            Slip.RESULT_ORDER, f"Reverse {name}.", in_each_part(lambda p, _: p[::-1], part)
        )
    for order in itertools.islice(itertools.permutations(range(count)), 1, 24):
        yield Change(
            Slip.RESULT_ORDER, f"Take the parts in the order {order}.", partial(reordered, order)
        )
    if any(kind in ("DataFrame", "Series") for _, kind in form.fields):
        retyped = right_if(partial(alike, tolerance=1e-9, ignore=["dtypes"]))
        yield Change(Slip.COLUMN_TYPE, "Give each column its right dtype.", retyped)
    rounded = right_if(partial(alike, tolerance=A_LITTLE, ignore=[]))
    yield Change(Slip.PRECISION, f"Allow an error of {A_LITTLE:g} of the result's size.", rounded)


def reordered(order: tuple[int, ...], result: Any, *_: Any) -> Any:
    return tuple(result[i] for i in order) if len(result) == len(order) else result
