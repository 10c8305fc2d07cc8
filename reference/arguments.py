"""Argument checks, kept out of the way of the algorithms."""

import functools
import inspect
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any, ParamSpec, TypeVar

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Rule = tuple[Callable[..., object], str]  # a test, and what it demands in words
P = ParamSpec("P")
R = TypeVar("R")
_INSIDE = ContextVar("inside", default=False)

POSITIVE: Rule = (lambda x: 0 < x < np.inf, "positive and finite")
NON_NEGATIVE: Rule = (lambda x: 0 <= x < np.inf, "zero or more, and finite")
COUNT: Rule = (lambda x: isinstance(x, int | np.integer) and x >= 0, "a whole number, 0 or more")
POSITIVE_COUNT: Rule = (lambda x: COUNT[0](x) and x > 0, "a whole number, 1 or more")


def checked(*relations: Rule, **rules: str | Rule) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """Raises ValueError, before the function runs, for arguments that break a rule.

    A string is an array's shape: in `X="N n", w="n"`, w needs one entry per column of X. Lengths
    are at least 1 unless marked as in "N? n". Such arrays must be real and finite. A relation's
    test takes the arguments that it names: `(lambda m, X: m <= X.shape[1], "m must be …")`.
    An argument left at a default of None is not checked, nor is a call from a checked function.
    """
    related = [(test, words, inspect.signature(test).parameters) for test, words in relations]

    def decorate(function: Callable[P, R]) -> Callable[P, R]:
        signature = inspect.signature(function)

        @functools.wraps(function)
        def checking(*args: P.args, **kwargs: P.kwargs) -> R:
            if _INSIDE.get():
                return function(*args, **kwargs)
            bound = signature.bind(*args, **kwargs)
            bound.apply_defaults()
            values = bound.arguments
            lengths: dict[str, int] = {}
            for name, rule in rules.items():
                if values[name] is None and signature.parameters[name].default is None:
                    continue
                if isinstance(rule, str):
                    values[name] = _shaped(name, values[name], rule.split(), lengths)
                elif not rule[0](values[name]):
                    raise ValueError(f"{name} must be {rule[1]}, not {values[name]!r}")
            for test, words, names in related:
                if not test(*(values[name] for name in names)):
                    raise ValueError(words)
            token = _INSIDE.set(True)
            try:
                return function(*bound.args, **bound.kwargs)
            finally:
                _INSIDE.reset(token)

        return checking

    return decorate


def _shaped(name: str, value: Any, axes: list[str], lengths: dict[str, int]) -> Array:
    array = np.asarray(value)
    if array.dtype.kind not in "biuf" or not np.isfinite(array).all():
        raise ValueError(f"{name} must hold finite real numbers")
    if array.ndim != len(axes):
        raise ValueError(f"{name} must have shape ({', '.join(axes)}), not {array.shape}")
    for axis, length in zip(axes, array.shape):
        if length == 0 and not axis.endswith("?"):
            raise ValueError(f"{name} must not be empty")
        axis = axis.rstrip("?")
        if lengths.setdefault(axis, length) != length:
            raise ValueError(f"{name} has shape {array.shape}, but {axis} = {lengths[axis]}")
    return array
