"""Notes the value of each expression in the student's definitions, as plain numbers.

It is told nothing of what the values should be. The judge compares them.
"""

import ast
import itertools
import zlib
from typing import Any

import numpy as np

from propgrade.kit.tables import is_pandas_table
from propgrade.kit.tensors import is_tensor, tensor_as_array

HOOK = "__note_value__"
MOST_PER_PLACE = 40  # values; a loop's later rounds add little
MOST_PER_VALUE = 400  # numbers
MOST_NUMBERS = 40_000
NUMBERS = float, int, np.number, np.bool_
NOTED = (
    ast.BinOp, ast.UnaryOp, ast.Compare, ast.IfExp, ast.Call, ast.Subscript, ast.Attribute,
    ast.Name, ast.List, ast.ListComp,
)  # fmt: skip


class Recorder:
    """A place is a definition's position, and a node's position in `ast.walk` of it."""

    def __init__(self) -> None:
        self.clear()

    def clear(self) -> None:
        self.rows: list[tuple[int, int, int]] = []
        self.numbers: list[float] = []
        self.visits: dict[tuple[int, int], int] = {}
        self.latest: dict[tuple[int, int], list[float]] = {}

    def note(self, place: tuple[int, int], value: Any) -> Any:
        """One whole number tells nothing, and nor does the same value again."""
        if type(value) is int or (visits := self.visits.get(place, 0)) >= MOST_PER_PLACE:
            return value
        self.visits[place] = visits + 1
        try:
            numbers = numbers_in(value)[:MOST_PER_VALUE] if len(self.numbers) < MOST_NUMBERS else []
        except Exception:  # a value that cannot be read goes unnoted
            return value
        if numbers and numbers != self.latest.get(place):
            self.latest[place] = numbers
            self.rows.append((*place, len(numbers)))
            self.numbers += numbers
        return value

    def take(self) -> tuple[np.ndarray, np.ndarray]:
        """The place and size of each value since the last time, and all their numbers."""
        taken = np.array(self.rows, dtype=int).reshape(-1, 3), np.array(self.numbers, dtype=float)
        self.clear()
        return taken


class Noting(ast.NodeTransformer):
    """Makes one definition note its values as it runs."""

    def __init__(self, text: str, definition: int) -> None:
        self.tree, self.definition = ast.parse(text), definition
        self.positions = {node: position for position, node in enumerate(ast.walk(self.tree))}
        self.called = {node.func for node in self.positions if isinstance(node, ast.Call)}

    def visit(self, node: Any) -> Any:
        if isinstance(node, ast.pattern | ast.JoinedStr | ast.arguments | ast.Constant):
            return node
        if isinstance(node, ast.AugAssign):
            return self.update(node)
        self.generic_visit(node)
        is_read = isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
        if isinstance(node, NOTED) and is_read and node not in self.called:
            return self.noted(node, node)
        return node

    def update(self, node: ast.AugAssign) -> list[ast.stmt]:
        """After `w += step`, the new `w` is noted too, unless reading it makes a call."""
        target = ast.parse(ast.unparse(node.target), mode="eval").body
        self.generic_visit(node)
        if any(isinstance(part, ast.Call) for part in ast.walk(target)):
            return [node]
        noted = self.noted(ast.increment_lineno(target, node.lineno - 1), node.target)
        return [node, ast.copy_location(ast.Expr(noted), node)]

    def noted(self, value: ast.expr, node: ast.expr) -> ast.expr:
        hook = ast.copy_location(ast.Name(HOOK, ast.Load()), node)
        place: Any = self.definition, self.positions[node]
        arguments = [ast.copy_location(ast.Constant(place), node), value]
        return ast.copy_location(ast.Call(hook, arguments, []), node)


def noting(text: str, definition: int) -> ast.Module:
    transformer = Noting(text, definition)
    transformer.visit(transformer.tree)
    return transformer.tree


def numbers_in(value: Any) -> list[float]:
    """A matrix and its transpose give the same list, unless they are square."""
    if isinstance(value, NUMBERS):
        return [float(value.real)]
    if isinstance(value, np.ndarray):
        value = value.T if value.ndim == 2 and value.shape[0] > value.shape[1] else value
        entries = value.flat[:MOST_PER_VALUE]
        is_numeric = value.dtype.kind in "biufc"
        return list(entries.real.tolist()) if is_numeric else numbers_in(entries.tolist())
    if is_tensor(value):  # in float32, the last digits depend on the order of the operations
        return [float(f"{number:.5g}") for number in numbers_in(tensor_as_array(value))]
    if isinstance(value, str):
        return [zlib.crc32(value.encode()) / 2**32]
    if isinstance(value, list | tuple):
        return [n for part in itertools.islice(value, MOST_PER_VALUE) for n in numbers_in(part)]
    return numbers_in(value.to_numpy()) if is_pandas_table(value) else []
