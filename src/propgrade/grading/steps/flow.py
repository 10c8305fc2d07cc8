"""Which of an answer's statements each may affect, going by the names that they read and write."""

import ast
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property
from typing import NamedTuple

from propgrade.grading.repair.source import Line, Source
from propgrade.grading.steps.values import Place
from propgrade.kit.syntax import outside_scopes

RESULT = "return"  # what the exercise's own `return` writes; no variable has this name


class Expression(NamedTuple):
    node: ast.AST
    line: Line  # of its statement
    is_kept: bool  # the statement assigns, appends or returns it


class Flow:
    """It ignores the order of statements, so it may find an effect that is not there."""

    def __init__(self, sources: Sequence[Source], exercise: str) -> None:
        self.reads: dict[Line, set[str]] = {}
        self.writes: dict[Line, set[str]] = {}
        self.nodes: dict[Line, list[ast.AST]] = {}
        self.aliases = {exercise: RESULT}
        self.expressions: dict[Place, Expression] = {}
        for index, source in enumerate(sources):
            self.positions = {node: n for n, node in enumerate(ast.walk(source.tree))}
            for node in source.tree.body:
                self.add(index, node, owner=None, guards=set())
        self.feeding = cache(self.lines_feeding)

    def add(self, index: int, node: ast.stmt, owner: ast.AST | None, guards: set[str]) -> None:
        """`owner` is the function around it, and `guards` the conditions that it depends on."""
        line = index, node.lineno
        inner, parts, kept = list(inner_statements(node)), list(own_nodes(node)), kept_by(node)
        for part in parts:
            self.expressions[index, self.positions[part]] = Expression(part, line, part in kept)
        writes = written_by(node, parts)
        if isinstance(node, ast.ClassDef):
            name = self.aliases.get(node.name, node.name)
            self.aliases |= {n.name: name for n in inner if isinstance(n, ast.FunctionDef)}
        elif isinstance(node, ast.FunctionDef):
            owner, guards = node, set()
        elif isinstance(owner, ast.FunctionDef) and (
            gives_result(node, parts) or not has_result(owner)
        ):
            writes |= {owner.name, self.aliases.get(owner.name, owner.name)}
        if inner:
            writes.add(guard := f"{line}")
        self.nodes.setdefault(line, []).extend([node, *parts])
        self.reads.setdefault(line, set()).update(guards, names_in(parts))
        self.writes.setdefault(line, set()).update(writes)
        for statement in inner:
            self.add(index, statement, owner, guards | {guard})

    def lines_behind(self, names: set[str]) -> set[Line]:
        found: set[Line] = set()
        while new := {line for line, own in self.writes.items() if own & names} - found:
            found |= new
            names = {name for line in new for name in self.reads[line]}
        return found

    def lines_feeding(self, place: Place) -> set[Line]:
        return self.lines_behind(names_in(ast.walk(self.expressions[place].node)))

    def origin(self, place: Place) -> Line:
        """Its own line; or, if it only hands a variable on, the last line that set that."""
        node, line, _ = self.expressions[place]
        match node:
            case ast.Name(name, ast.Load()) | ast.Call(
                ast.Attribute(_, "array" | "asarray"), [ast.Name(name)]
            ):
                return self.last_to_set({name}, line) or line
        return line

    def last_to_set(self, names: set[str], below: Line) -> Line | None:
        above = (line for line in self.writes if line[0] == below[0] and line < below)
        simple = (line for line in above if not hasattr(self.nodes[line][0], "body"))
        return max((line for line in simple if self.writes[line] & names), default=None)

    def is_live(self, place: Place) -> bool:
        return place in self.expressions and self.expressions[place].line in self.live

    @cached_property
    def live(self) -> set[Line]:
        """The lines that may affect the result. In a function that returns nothing, all do."""
        return self.lines_behind({RESULT})


def inner_statements(node: ast.AST) -> Iterator[ast.stmt]:
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.stmt):
            yield child
        elif isinstance(child, ast.ExceptHandler | ast.match_case):
            yield from inner_statements(child)


def own_nodes(statement: ast.stmt) -> Iterator[ast.AST]:
    """Without those of the statements inside it."""
    for child in ast.iter_child_nodes(statement):
        if isinstance(child, ast.expr | ast.withitem):
            yield from used_parts(child)


def used_parts(node: ast.AST) -> Iterator[ast.AST]:
    """As `ast.walk`, but `[a, b][0]` does not use `b`."""
    yield node
    match node:
        case ast.Subscript(ast.List(parts) | ast.Tuple(parts), ast.Constant(int(index))):
            inner: Iterable[ast.AST] = parts[index : index + 1]
        case _:
            inner = ast.iter_child_nodes(node)
    for child in inner:
        yield from used_parts(child)


def name_of(node: ast.AST) -> str:
    """The variable, or the attribute of `self`, that a value is a part of."""
    match node:
        case ast.Attribute(ast.Name("self"), name) | ast.Name(name):
            return name
        case ast.Attribute(whole) | ast.Subscript(whole) | ast.Call(whole):
            return name_of(whole)
    return ""


def name_called(call: ast.Call) -> str:
    return str(getattr(call.func, "attr", getattr(call.func, "id", "")))


def names_in(nodes: Iterable[ast.AST]) -> set[str]:
    """Of variables and attributes alike, so that `helpers.scale` names `scale`."""
    return {getattr(node, "id", getattr(node, "attr", "")) for node in nodes} - {"", "self"}


def kept_by(statement: ast.stmt) -> Sequence[ast.expr]:
    match statement:
        case ast.Assign(value=value) | ast.AnnAssign(value=value) | ast.Return(value) if value:
            return value.elts if isinstance(value, ast.Tuple) else [value]
        case ast.AugAssign(target):
            return [target]
        case ast.Expr(ast.Call(ast.Attribute(_, "append"), arguments)):
            return arguments
    return []


def written_by(statement: ast.stmt, parts: list[ast.AST]) -> set[str]:
    """A call on its own, such as `rng.shuffle(rows)`, may change whatever it is given."""
    targets = [n for n in parts if isinstance(getattr(n, "ctx", None), ast.Store)]
    match statement:
        case ast.Expr(ast.Call(ast.Attribute(owner, "append" | "extend"))):
            targets.append(owner)
        case ast.Expr(ast.Call(function, arguments)) if name_of(function) != "print":
            targets += [function, *(a for a in arguments if isinstance(a, ast.Name))]
    return {name_of(target) for target in targets} - {"", "np"}


def gives_result(statement: ast.stmt, parts: list[ast.AST]) -> bool:
    """It returns, ends a loop, or sets an attribute that a law may read."""
    if isinstance(statement, ast.Return | ast.Break | ast.Continue):
        return True
    return any(
        isinstance(node, ast.Yield | ast.YieldFrom)
        or (isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store))
        for node in parts
    )


def has_result(function: ast.FunctionDef) -> bool:
    nodes = (node for statement in function.body for node in outside_scopes(statement))
    return any(isinstance(node, ast.Return) and node.value for node in nodes)
