"""The check that a function works on what the lesson's own cells will pass to it.

It needs no right answer: integers must give whatever the same numbers give as floats.
"""

from typing import Any

import numpy as np

from propgrade.kit.expectations import is_close
from propgrade.kit.failures import Raised
from propgrade.kit.pasting import pasting_names
from propgrade.kit.subjects import Subject
from propgrade.kit.tensors import tensor_as_array, with_tensors
from propgrade.kit.wording import show


def suits_the_lesson(function: Subject, call: str) -> None:
    """It works on the inputs that this notebook's own cells pass to it."""
    names = pasting_names() | {function.name: lambda *args, **kwargs: (args, kwargs)}
    args, kwargs = eval(call, names)
    result = function(*args, **kwargs)
    aside = Subject(function.name, function.form, function.invoke)  # its calls are not shown
    named = dict(zip(function.form.shapes.__code__.co_varnames, args))
    for name, value in (named | kwargs).items():
        if not holds_integers(value):
            continue
        floats = integers_as_floats(value)
        changed = [floats if key == name else arg for key, arg in named.items()]
        try:
            other = aside(*changed, **(kwargs | {name: floats} if name in kwargs else kwargs))
        except (Raised, AssertionError):  # such as indices, which must be integers
            continue
        # An answer that draws random numbers disagrees even with itself.
        assert results_agree(result, other) or not results_agree(result, aside(*args, **kwargs)), (
            f"With the same numbers in {name} as floats, it returns {show(other)}. An array that "
            "takes its type from integers drops every fraction that is stored in it."
        )


def holds_integers(value: Any) -> bool:
    if isinstance(value, list):
        return bool(value) and all(type(item) is int or holds_integers(item) for item in value)
    return isinstance(value, np.ndarray) and value.dtype.kind in "iu"


def integers_as_floats(value: Any) -> Any:
    return list(map(integers_as_floats, value)) if isinstance(value, list) else value * 1.0


def results_agree(one: Any, other: Any) -> bool:
    """Results that are not numbers are not compared."""
    if isinstance(one, tuple) and isinstance(other, tuple):
        return len(one) == len(other) and all(map(results_agree, one, other))
    one, other = with_tensors((one, other), tensor_as_array)
    try:
        return np.shape(one) == np.shape(other) and (one is other or is_close(one, other, 1e-6))
    except (TypeError, ValueError):
        return True
