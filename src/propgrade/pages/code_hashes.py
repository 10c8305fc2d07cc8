"""Code as sets of hashes, which renaming, comments and layout do not change."""

import ast
import builtins
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from propgrade.kit.syntax import plain_statements

RUN = 4  # statements
KEPT_NAMES = {*vars(builtins), "np"}


class Hashes(NamedTuple):
    """They can be compared only within one process."""

    pieces: frozenset[int] = frozenset()  # these also survive reordering, and moving to a helper
    runs: frozenset[int] = frozenset()  # of statements that follow each other

    @property
    def all(self) -> frozenset[int]:
        return self.pieces | self.runs


def hashes_of(code: str) -> Hashes:
    """The pieces are its expressions, its statements, and each of those with what it is inside."""
    try:
        tree = ast.Module(plain_statements(code), [])
        shapes = Shapes(KEPT_NAMES - variables_of(tree))
        placed = [(shapes.of(each), shapes.of(outer)) for each, outer in statements_in(tree, None)]
    except RecursionError:
        return Hashes()
    in_order = [shape for shape, _ in placed]
    nested = [hash(pair) for pair in placed if pair[1] != shapes.of(None)]
    runs = (tuple(in_order[at : at + RUN]) for at in range(len(in_order) - RUN + 1))
    return Hashes(frozenset([*shapes.seen, *in_order, *nested]), frozenset(map(hash, runs)))


def combined(parts: Iterable[Hashes]) -> Hashes:
    return Hashes(*(frozenset[int]().union(*sets) for sets in zip(*parts)))


def variables_of(tree: ast.AST) -> set[str]:
    nodes = list(ast.walk(tree))
    assigned = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    return assigned | {node.arg for node in nodes if isinstance(node, ast.arg)}


def statements_in(node: ast.AST, outer: ast.AST | None) -> Iterator[tuple[ast.AST, ast.AST | None]]:
    """Those that do the work, in order, each with the loop or branch that it is inside."""
    for child in ast.iter_child_nodes(node):
        match child:
            case ast.Import() | ast.ImportFrom() | ast.Pass() | ast.Expr(ast.Constant()):
                pass
            case ast.FunctionDef() | ast.ClassDef():
                yield from statements_in(child, None)
            case ast.stmt() | ast.ExceptHandler() | ast.match_case():
                yield child, outer
                yield from statements_in(child, child)


def is_data(node: ast.AST) -> bool:
    """Whether it is made of constants alone."""
    kinds = (ast.List, ast.Tuple, ast.Set, ast.Dict, ast.Constant, ast.UnaryOp, ast.USub, ast.Load)
    return all(isinstance(part, kinds) for part in ast.walk(node))


class Shapes:
    """A shape is a node's hash, without its variables' names, strings, data or inner statements."""

    def __init__(self, kept_names: set[str]) -> None:
        self.kept_names = kept_names
        self.seen: set[int] = set()  # of the expressions

    def of(self, node: object) -> int:
        match node:
            case ast.Name(name) | ast.arg(name):
                return hash(name if name in self.kept_names else "a variable")
            case ast.Constant(value):
                return hash("a string" if isinstance(value, str) else (type(value), value))
            case ast.List() | ast.Tuple() | ast.Set() | ast.Dict() if is_data(node):
                return hash(type(node))
            case list():
                return hash(tuple(self.of(each) for each in node if not isinstance(each, ast.stmt)))
            case ast.AST():
                fields = (value for name, value in ast.iter_fields(node) if name != "ctx")
                shape = hash((type(node), *map(self.of, fields)))
                if isinstance(node, ast.expr):
                    self.seen.add(shape)
                return shape
        return hash(node)
