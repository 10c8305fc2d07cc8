"""How a result differs from the reference's in outline: in size, keys or columns, not in value."""

from typing import Any

import numpy as np

from propgrade.kit.table_differences import dtype_difference, index_difference, outline_difference
from propgrade.kit.tables import is_pandas_table, table_columns
from propgrade.kit.tensors import is_tensor
from propgrade.kit.wording import show


def misfit_of(own: Any, right: Any, what: str) -> str:
    """Empty if it does not."""
    if is_pandas_table(right):
        return table_misfit(own, right, what)
    if is_tensor(right) and is_tensor(own):
        return tensor_misfit(own, right, what)
    if isinstance(right, np.ndarray) and isinstance(own, np.ndarray):
        if own.shape != right.shape:
            return f"{what} should have shape {right.shape}, not {own.shape}."
        is_alike = (own.dtype.kind in "biuf") == (right.dtype.kind in "biuf")
        return "" if is_alike else f"{what} should be like {show(right)}, not {show(own)}."
    if type(own) is not type(right) and not (np.isscalar(own) and np.isscalar(right)):
        return f"{what} should be like {show(right)}, not {show(own)}."
    if isinstance(right, dict) and own.keys() != right.keys():
        return f"{what} should have the keys {show(list(right))}, not {show(list(own))}."
    if isinstance(right, list | tuple | set) and len(own) != len(right):
        return f"{what} should have {len(right)} parts, not {len(own)}."
    if not isinstance(right, dict | list | tuple):
        return ""
    keys = right if isinstance(right, dict) else range(len(right))
    return next(filter(None, (misfit_of(own[k], right[k], f"{what}[{k!r}]") for k in keys)), "")


def table_misfit(own: Any, right: Any, what: str) -> str:
    if difference := outline_difference(own, right, what) or index_difference(own, right, what):
        return difference
    pairs = zip(table_columns(own), table_columns(right))
    differences = (dtype_difference(a, b, f"{what}'s column {show(b.name)}") for a, b in pairs)
    return next(filter(None, differences), "")


def tensor_misfit(own: Any, right: Any, what: str) -> str:
    if own.shape != right.shape:
        return f"{what} should have shape {tuple(right.shape)}, not {tuple(own.shape)}."
    if own.dtype != right.dtype:
        return f"{what} should have the dtype {right.dtype}, not {own.dtype}."
    if own.requires_grad != right.requires_grad:
        return f"{what} should {'' if right.requires_grad else 'not '}track gradients."
    return f"{what} has no gradient." if own.grad is None and right.grad is not None else ""
