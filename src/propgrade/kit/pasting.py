"""Values written as code that rebuilds them exactly, given the `pasting_names`."""

import datetime
import re
import sys
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from propgrade.kit.tables import is_pandas, is_pandas_table, table_columns
from propgrade.kit.tensors import (
    BACKWARD,
    is_tensor,
    tensor_parts,
    tracked_in,
    with_tensors,
    without_gradient,
)

IMPLIED_DTYPES = ("float64", "int64", "bool")


def pasting_names() -> dict[str, Any]:
    return {"np": np, "pd": sys.modules.get("pandas"), "torch": sys.modules.get("torch")}


def imports_for(code: str) -> list[str]:
    """What it needs besides NumPy."""
    needs = {r"\bpd\.[A-Z]": "import pandas as pd", r"\btorch\.[a-z]+\(": "import torch"}
    return [line for pattern, line in needs.items() if re.search(pattern, code)]


def as_code(value: Any) -> str:
    if is_tensor(value):
        return tensor_as_code(*tensor_parts(value))
    if isinstance(value, np.ndarray):
        return array_as_code(value)
    if isinstance(value, np.datetime64 | np.timedelta64):
        return f"{array_as_code(np.array([value]))}[0]"
    if isinstance(value, np.generic):
        return as_code(value.item())
    if isinstance(value, float) and not np.isfinite(value):
        return f"float('{value}')"
    if isinstance(value, list):
        return "[" + ", ".join(map(as_code, value)) + "]"
    if isinstance(value, tuple):
        return "(" + ", ".join(map(as_code, value)) + ("," if len(value) == 1 else "") + ")"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{as_code(k)}: {as_code(v)}" for k, v in value.items()) + "}"
    if isinstance(value, np.random.Generator):
        return generator_as_code(value)
    if type(value) in (datetime.date, datetime.datetime):
        return f"np.datetime64('{value}').item()"
    return pandas_as_code(value) if type(value).__module__.startswith("pandas") else repr(value)


def as_call(name: str, args: Sequence[Any], kwargs: Mapping[str, Any]) -> str:
    named = [f"{key}={as_code(value)}" for key, value in kwargs.items()]
    return f"{name}({', '.join([*map(as_code, args), *named])})"


def as_backward_pass(
    name: str, parameters: Sequence[str], args: Sequence[Any], kwargs: Mapping[str, Any]
) -> str:
    """Lines, of which the last gives the gradients of the arguments."""
    names = [parameters[i] if i < len(parameters) else f"x{i + 1}" for i in range(len(args))]
    keywords = {key: value for key, value in kwargs.items() if key != BACKWARD}
    values = with_tensors(dict(zip(names, args)) | keywords, without_gradient)
    passed = ", ".join([*names, *(f"{key}={key}" for key in keywords)])
    terms = [f"(result{path} * {as_code(w)}).sum()" for path, w in kwargs[BACKWARD].items()]
    total = terms[0] if len(terms) == 1 else f"({' + '.join(terms)})"
    gradients = [f"{key}{path}.grad" for key, value in values.items() for path in tracked_in(value)]
    steps = [f"{key} = {as_code(value)}" for key, value in values.items()]
    steps += [f"result = {name}({passed})", f"{total}.backward()", f"[{', '.join(gradients)}]"]
    return "\n".join(steps)


def tensor_as_code(entries: Any, requires_grad: bool = False, grad: Any = None) -> str:
    dtype = entries.dtype.name
    is_implied = entries.size and dtype in ("float32", "int64", "bool")
    options = "" if is_implied else f", dtype=torch.{dtype}"
    options += ", requires_grad=True" if requires_grad else ""
    if not entries.size:
        return f"torch.zeros({entries.shape}{options})"
    if dtype == "float32":  # with the fewest digits that give each number back
        entries = entries.astype(str).astype(float)
    code = f"torch.tensor({as_code(entries.tolist())}{options})"
    if grad is None:
        return code
    return f"(lambda t: setattr(t, 'grad', {tensor_as_code(grad)}) or t)({code})"


def array_as_code(array: Any) -> str:
    if array.size == 0:
        return f"np.zeros({array.shape}, dtype={array.dtype.name!r})"
    is_implied = array.dtype.kind == "U" or array.dtype.name in IMPLIED_DTYPES
    dtype = "" if is_implied else f", dtype={array.dtype.name!r}"
    if array.dtype.name in IMPLIED_DTYPES and np.isfinite(array).all():  # the usual, and quick
        return f"np.array({array.tolist()!r})"
    if array.dtype.kind in "mM":
        array = array.astype(str if array.dtype.kind == "M" else int)
    return f"np.array({as_code(array.tolist())}{dtype})"


def generator_as_code(rng: Any) -> str:
    seed, state = rng.bit_generator.seed_seq.entropy, rng.bit_generator.state
    if np.random.default_rng(seed).bit_generator.state == state:
        return f"np.random.default_rng({as_code(seed)})"
    return f"(lambda g: setattr(g.bit_generator, 'state', {state}) or g)(np.random.default_rng())"


def pandas_as_code(value: Any) -> str:
    if is_pandas_table(value):
        return table_as_code(value)
    if is_pandas(value, "Index"):
        return index_as_code(value)
    if is_pandas(value, "Timestamp"):
        return f"pd.Timestamp('{value}'" + (f", tz='{value.tz}')" if value.tz else ")")
    text = repr(value)
    return "pd.NA" if text == "<NA>" else f"pd.{text}"


def column_as_code(constructor: str, column: Any, is_named: bool) -> str:
    """A Series' values or an Index, with whatever pandas would not infer."""
    parts, dtype = [as_code(column.tolist())], column.dtype
    if is_pandas(dtype, "CategoricalDtype"):
        ordered = ", ordered=True" if dtype.ordered else ""
        parts.append(f"dtype=pd.CategoricalDtype({as_code(dtype.categories.tolist())}{ordered})")
    elif str(dtype) not in IMPLIED_DTYPES or not len(column):
        parts.append(f"dtype='{dtype}'")
    if is_named and column.name is not None:
        parts.append(f"name={as_code(column.name)}")
    return parts[0] if len(parts) == 1 and not is_named else f"{constructor}({', '.join(parts)})"


def index_as_code(index: Any) -> str:
    if index.nlevels > 1:
        levels = [index_as_code(index.get_level_values(i)) for i in range(index.nlevels)]
        return f"pd.MultiIndex.from_arrays([{', '.join(levels)}])"
    return column_as_code("pd.Index", index, is_named=True)


def is_plain_index(index: Any) -> bool:
    return is_pandas(index, "RangeIndex") and (index.start, index.step, index.name) == (0, 1, None)


def table_as_code(table: Any) -> str:
    if table.ndim == 1:
        code = column_as_code("pd.Series", table, is_named=True)
    elif table.shape[1] == 0:
        return f"pd.DataFrame(index={index_as_code(table.index)})"
    else:
        names = table.columns
        are_keys = names.is_unique and names.name is None and all(type(n) is str for n in names)
        columns = [
            f"{column.name if are_keys else i!r}: {column_as_code('pd.Series', column, False)}"
            for i, column in enumerate(table_columns(table))
        ]
        code = f"pd.DataFrame({{{', '.join(columns)}}})"
        code += "" if are_keys else f".set_axis({index_as_code(names)}, axis=1)"
    return code if is_plain_index(table.index) else f"{code}.set_axis({index_as_code(table.index)})"
