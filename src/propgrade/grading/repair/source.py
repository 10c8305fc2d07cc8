"""One of the student's definitions, and an edit of its text."""

import ast
import itertools
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from propgrade.kit.syntax import DEFINITIONS, local_names, names_bound
from propgrade.model.slips import Slip

SIMPLE = re.compile(r"[A-Za-z_][\w.]*(\([^()]*\)|\[[^][]*\])?")  # needs no brackets
ATOMS = (ast.Name, ast.Call, ast.Attribute, ast.Subscript, ast.Constant, ast.List, ast.ListComp)
# How soon an edit is tried. Of two repairs, the earlier is the likelier to be at the fault.
CERTAIN, LIKELY, COMMON, RARE, REMOTE = range(5)

Line = tuple[int, int]  # a definition's position, and a line's number in it
Option = tuple[str, Slip, int]  # the text that replaces a node, with its slip and its rank
Options = Iterator[Option]


class Edit(NamedTuple):
    rank: int
    slip: Slip
    line: int  # where the fault would be, from 1
    start: int  # the bytes that it replaces
    end: int
    text: str
    is_local: bool = True  # it can matter only if its line runs


@dataclass
class Source:
    text: str
    module: str = ""  # the student's own that holds it; none for the notebook

    @cached_property
    def bytes(self) -> bytes:
        return self.text.encode()

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    @cached_property
    def starts(self) -> list[int]:
        return [0, *itertools.accumulate(len(line.encode()) + 1 for line in self.lines)]

    @cached_property
    def tree(self) -> ast.Module:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(self.text)

    @cached_property
    def parents(self) -> dict[Any, Any]:
        """Every node that can be edited, in reading order. Messages and annotations cannot."""
        found: dict[Any, Any] = {}
        pending: list[tuple[Any, Any]] = [(node, self.tree) for node in self.tree.body]
        while pending:
            node, parent = pending.pop()
            if not is_incidental(node, parent):
                found[node] = parent
                inner = [
                    c for c in ast.iter_child_nodes(node) if c._fields or isinstance(c, ast.stmt)
                ]
                pending += [(child, node) for child in reversed(inner)]
        return found

    @cached_property
    def attributes(self) -> list[str]:
        """Whatever follows `self.`"""
        return list(dict.fromkeys(re.findall(r"\bself\.(\w+)", self.text)))

    def function_of(self, node: ast.AST) -> ast.FunctionDef | None:
        while node in self.parents:
            if isinstance(node := self.parents[node], ast.FunctionDef):
                return node
        return None

    @cached_property
    def scopes(self) -> dict[ast.FunctionDef | None, list[str]]:
        """The variables that each function can see: its parameters first."""
        scopes: dict[ast.FunctionDef | None, list[str]] = {None: []}
        for node in (node for node in self.parents if isinstance(node, ast.FunctionDef)):
            inner = {n.name for n in ast.walk(node) if isinstance(n, ast.FunctionDef)}
            own = [n for n, target in local_names(node).items() if not target and n not in inner]
            names = [*parameters(node), *sorted(own), *scopes[self.function_of(node)]]
            scopes[node] = [name for name in dict.fromkeys(names) if name != "_"]
        return scopes

    def variables(self, node: ast.AST) -> list[str]:
        """Those that can be seen from a node, with those of a comprehension or a lambda."""
        inner: list[str] = []
        while node in self.parents and not isinstance(node, ast.stmt):
            node = self.parents[node]
            targets = (loop.target for loop in getattr(node, "generators", []))
            inner += [n.id for t in targets for n in ast.walk(t) if isinstance(n, ast.Name)]
            inner += [a.arg for a in node.args.args] if isinstance(node, ast.Lambda) else []
        outer = self.scopes[node if isinstance(node, ast.FunctionDef) else self.function_of(node)]
        return outer + [name for name in inner if name not in outer and name != "_"]

    @cached_property
    def definitions(self) -> set[str]:
        """The functions, classes and libraries that it names itself."""
        found = (
            n for n in self.parents if isinstance(n, (*DEFINITIONS, ast.Import, ast.ImportFrom))
        )
        return {name for node in found for name in names_bound(node)}

    def unused(self, node: ast.AST) -> list[str]:
        return [name for name in self.variables(node) if name not in self.names_read]

    @cached_property
    def names_read(self) -> set[str]:
        return {node.id for node in self.parents if isinstance(node, ast.Name) and is_read(node)}

    def is_variable(self, node: ast.AST) -> bool:
        return isinstance(node, ast.Name) and node.id in self.variables(node)

    def is_called(self, node: ast.AST) -> bool:
        return getattr(self.parents[node], "func", None) is node

    def indent_of(self, node: Any) -> str:
        line: str = self.lines[node.lineno - 1]
        return line[: node.col_offset]

    def starts_line(self, node: ast.stmt) -> bool:
        return self.indent_of(node).isspace() and not self.of(node).startswith("elif")

    def span(self, node: Any) -> tuple[int, int]:
        first, last = self.starts[node.lineno - 1], self.starts[node.end_lineno - 1]
        return first + node.col_offset, last + node.end_col_offset

    def of(self, node: ast.AST) -> str:
        return self.bytes[slice(*self.span(node))].decode()

    def atom(self, node: ast.AST) -> str:
        return self.of(node) if isinstance(node, ATOMS) else f"({self.of(node)})"

    def replace(self, node: Any, text: str, slip: Slip, rank: int) -> Edit:
        parent = self.parents[node]
        is_operand = isinstance(parent, ast.BinOp | ast.UnaryOp | ast.Attribute | ast.BoolOp)
        if (is_operand or getattr(parent, "value", None) is node) and isinstance(parent, ast.expr):
            text = text if SIMPLE.fullmatch(text) else f"({text})"
        return Edit(rank, slip, node.lineno, *self.span(node), text)

    def rewrite(self, text: str, line: int, slip: Slip, rank: int) -> Edit:
        """An edit that gives the whole definition anew."""
        return Edit(rank, slip, line, 0, len(self.bytes), text, is_local=False)

    def edited(self, edit: Edit) -> str:
        return self.bytes[: edit.start].decode() + edit.text + self.bytes[edit.end :].decode()


def parameters(function: ast.FunctionDef | None) -> list[str]:
    arguments = [*function.args.args, *function.args.kwonlyargs] if function else []
    return [argument.arg for argument in arguments if argument.arg != "self"]


def is_read(node: ast.AST) -> bool:
    return isinstance(getattr(node, "ctx", ast.Load()), ast.Load)


def symbol_of(operator: ast.operator) -> str:
    return ast.unparse(ast.BinOp(ast.Name("a"), operator, ast.Name("b"))).split()[1]


def swaps(parts: list[str]) -> Iterator[list[str]]:
    """The parts, with two of the first six swapped."""
    for i, j in itertools.combinations(range(min(len(parts), 6)), 2):
        swapped = list(parts)
        swapped[i], swapped[j] = parts[j], parts[i]
        yield swapped


def is_incidental(node: ast.AST, parent: ast.AST) -> bool:
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
        return True
    is_printed = isinstance(parent, ast.Call) and getattr(parent.func, "id", "") == "print"
    is_message = is_printed or isinstance(parent, ast.Raise) or isinstance(node, ast.JoinedStr)
    return is_message or isinstance(parent, ast.arg) or node is getattr(parent, "returns", None)
