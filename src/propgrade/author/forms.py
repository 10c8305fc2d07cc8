"""An exercise's form: as its author declares it, or derived from the reference's results."""

import ast
import inspect
import numbers
import re
import textwrap
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from propgrade.kit.fields import parts_of
from propgrade.kit.forms import CONTAINER_KINDS, Form
from propgrade.kit.objects import ObjectNumber
from propgrade.kit.subjects import Call
from propgrade.kit.tables import is_pandas_table
from propgrade.kit.tensors import is_tensor

ARRAY_KINDS = {"b": "bool", "i": "int", "u": "int", "f": "float", "U": "str"}
NUMBER_KINDS = ("bool", "int", "float", "extended", "optional")  # each holds those before it
MOST_FIELDS = 8


def named(returns: str, name: str = "result") -> str:
    """A single field may go without a name, as in `float[:]`."""
    return f"{name}: {returns}" if re.match(r"\s*\w+\s*(\[|$)", returns) else returns


def parameters_of(function: Callable[..., Any], takes_self: bool = False) -> str:
    """As they are written, less annotations, and with None for a default that is no literal."""
    parameters = []
    for parameter in list(inspect.signature(function).parameters.values())[takes_self:]:
        default = parameter.default
        try:
            if default is not parameter.empty:
                ast.literal_eval(repr(default))
        except (SyntaxError, ValueError):
            default = None
        parameters.append(parameter.replace(annotation=parameter.empty, default=default))
    return str(inspect.Signature(parameters))[1:-1]


def derived_form(form: Form, reference: Any, calls: Sequence[Call], name: str = "result") -> Form:
    """The narrowest form that fits all these results of the reference, where none is declared."""
    if form.returns:
        return form
    results = [call.raw for call in calls if call.raw is not None]
    arguments = [named_arguments(form, call) for call in calls if call.raw is not None]
    columns, names = [results], [name]
    if (parts := columns_of(results)) and len(parts) > 1:
        columns, names = parts, field_names(reference, len(parts))
    fields = [f"{n}: {type_of(values, arguments)}" for n, values in zip(names, columns)]
    may_be_none = form.may_be_none or len(results) < len(calls)
    return replace(form, returns=", ".join(fields), may_be_none=may_be_none, is_derived=True)


def named_arguments(form: Form, call: Call) -> dict[str, Any]:
    bound = inspect.signature(form.shapes).bind(*call.args, **call.kwargs)
    bound.apply_defaults()
    return dict(bound.arguments)


def columns_of(values: Sequence[Any]) -> list[Any]:
    """The parts of tuples, or of dataclasses, that all have the same few."""
    rows = [parts_of(v) if hasattr(v, "__dataclass_fields__") else v for v in values]
    lengths = {len(row) if isinstance(row, tuple) else 0 for row in rows}
    return list(zip(*rows)) if len(lengths) == 1 and 0 < max(lengths) <= MOST_FIELDS else []


def field_names(reference: Any, count: int) -> list[str]:
    """As the reference names them in `return w, steps`; else by position."""
    source = inspect.getsource(reference) if inspect.isroutine(reference) else ""
    for node in ast.walk(ast.parse(textwrap.dedent(source))):
        parts = getattr(node.value, "elts", []) if isinstance(node, ast.Return) else []
        names = [part.id for part in parts if isinstance(part, ast.Name)]
        if len(parts) == len(set(names)) == count:
            return names
    return [f"part_{position}" for position in range(1, count + 1)]


def type_of(values: Sequence[Any], arguments: Sequence[Mapping[str, Any]] = ()) -> str:
    """`arguments` has the call behind each value, for lengths that follow from it."""
    if not values:
        return "object"
    if all(isinstance(value, ObjectNumber) for value in values):
        return "instance"
    if all(map(is_pandas_table, values)) and len({value.ndim for value in values}) == 1:
        return "Series" if values[0].ndim == 1 else "DataFrame"
    if all(map(is_tensor, values)):
        is_regular = len({value.ndim for value in values}) == 1 and values[0].ndim
        axes = zip(*(value.shape for value in values))
        lengths = [length_of(axis, arguments) for axis in axes]
        return f"Tensor[{', '.join(lengths)}]" if is_regular else "Tensor"
    if parts := columns_of(values):
        return f"tuple[{', '.join(map(type_of, parts))}]"
    for name, container in CONTAINER_KINDS.items():
        if all(isinstance(value, container) for value in values):
            items = [item for v in values for item in (v.values() if name == "dict" else v)]
            inner = type_of(items)
            return f"tuple[{inner}, ...]" if name == "tuple" else f"{name}[{inner}]"
    if not all(isinstance(v, np.ndarray | np.generic | numbers.Real | str) for v in values):
        return "object"
    arrays = [np.asarray(value) for value in values]
    kind = common_kind({kind_of(array) for array in arrays if array.size} or {kind_of(arrays[0])})
    if kind == "object" or len({array.ndim for array in arrays}) > 1:
        return "object"
    lengths = [length_of(axis, arguments) for axis in zip(*(array.shape for array in arrays))]
    return f"{kind}[{', '.join(lengths)}]" if lengths else kind


def kind_of(array: Any) -> str:
    if array.dtype.kind == "f" and not np.isfinite(array).all():
        return "optional" if np.isnan(array).any() else "extended"
    if array.dtype == object and all(isinstance(item, str) for item in array.flat):
        return "str"
    return ARRAY_KINDS.get(array.dtype.kind, "object")


def common_kind(kinds: set[str]) -> str:
    if kinds <= {*NUMBER_KINDS}:
        return max(kinds, key=NUMBER_KINDS.index)
    return "object" if "object" in kinds else "str" if kinds == {"str"} else "label"


def length_of(lengths: Sequence[int], arguments: Sequence[Mapping[str, Any]]) -> str:
    """The size of an argument that the length follows, or `:`. One that never varies is fixed,
    unless it is 1 and follows an argument: a few small cases may all have one entry."""
    is_constant = len(set(lengths)) == 1
    if is_constant and lengths[0] != 1:
        return str(lengths[0])
    sizes = [dict(sizes_among(named)) for named in arguments]
    fitting = (c for c in sizes[0] if [s.get(c) for s in sizes] == [*lengths]) if sizes else ()
    return next(iter(fitting), "1" if is_constant else ":")


def sizes_among(arguments: Mapping[str, Any]) -> Iterator[tuple[str, int]]:
    for name, value in arguments.items():
        if isinstance(value, int | np.integer):
            yield name, int(value)
        elif isinstance(value, list | tuple) or getattr(value, "shape", None):
            yield f"len({name})", len(value)
            for axis, length in enumerate(getattr(value, "shape", ())[1:], 1):
                yield f"np.shape({name})[{axis}]", length
