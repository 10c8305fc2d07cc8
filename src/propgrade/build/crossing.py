"""Refuses at build whatever would cross the boundary as something else, or not at all."""

import datetime
from collections import OrderedDict
from typing import Any

import numpy as np

from propgrade.grading.sandbox.codec import NotPlain, encode
from propgrade.kit.objects import ObjectNumber
from propgrade.kit.tensors import is_tensor

EXACT = (type(None), bool, int, float, complex, str, bytes, np.generic, np.random.Generator)
EXACT_TYPES = (np.ndarray, ObjectNumber, datetime.date, datetime.datetime, datetime.timedelta)
ADVICE = (
    "Use numbers, text, NumPy arrays, tensors, DataFrames, Series or a Generator, and lists, "
    "tuples, sets or dicts of these. Pass a function as a Callback. For objects, make their class "
    "an Exercise."
)


def obstacle_to(value: Any, may_call: bool = False, is_result: bool = False) -> str:
    """What in a value cannot arrive as it is, with what to do; or nothing."""
    if stray := first_stray(value, may_call, is_result):
        return f"an object of type {stray[0].__name__}. {ADVICE}"
    try:
        encode(value, export=lambda function: (0, 0))
    except NotPlain as error:
        return f"{error}. {ADVICE}"
    return ""


def first_stray(value: Any, may_call: bool, is_result: bool) -> list[type]:
    """A named tuple counts as a tuple, a range as a list, and a NumPy scalar as a number. In a
    result, a Counter or the like counts as a dict."""
    kind, parts = type(value), None
    if kind in (dict, OrderedDict) or (is_result and isinstance(value, dict)):
        parts = [*value, *value.values()]
    elif kind in (list, set, frozenset) or isinstance(value, tuple):
        parts = value
    elif kind is np.ndarray and value.dtype == object:
        parts = value.flat
    elif kind is np.ndarray and value.dtype.kind == "V":
        return [np.recarray]
    if parts is not None:
        return next(filter(None, (first_stray(part, may_call, is_result) for part in parts)), [])
    is_table = kind.__module__.startswith("pandas") and not kind.__name__.endswith(("Array", "cal"))
    is_exact = kind in (*EXACT, *EXACT_TYPES, range) or isinstance(value, EXACT[-2:])
    can_cross = is_exact or is_table or is_tensor(value) or (may_call and callable(value))
    return [] if can_cross else [kind]
