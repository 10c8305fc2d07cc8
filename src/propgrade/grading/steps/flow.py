"""Which of an answer's statements each may affect, going by the names that they read and write."""

import ast
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property
from typing import NamedTuple

from propgrade.grading.repair.source import Line, Source
from propgrade.grading.steps.values import Place
from propgrade.kit.syntax import DEFINITIONS, outside_scopes


class Expression(NamedTuple):
    node: ast.AST
    line: Line  # of its statement
    is_kept: bool  # the statement assigns, appends or returns it


class Scope(NamedTuple):
    """What stands around a statement. A condition or a loop is named by its line."""

    function: ast.FunctionDef | None = None
    guards: frozenset[str] = frozenset()  # the conditions and loops
    loop: str = ""  # the innermost


class Flow:
    """It ignores the order of statements, so it may find an effect that is not there.

    An attribute's name starts with a dot. A function's results are written to its name, both ways.
    """

    def __init__(self, sources: Sequence[Source], exercise: str) -> None:
        self.reads: dict[Line, set[str]] = defaultdict(set)
        self.writes: dict[Line, set[str]] = defaultdict(set)
        self.nodes: dict[Line, list[ast.AST]] = defaultdict(list)
        self.expressions: dict[Place, Expression] = {}
        self.results = {exercise}  # and the methods, if it is a class
        for index, source in enumerate(sources):
            self.positions = {node: n for n, node in enumerate(ast.walk(source.tree))}
            for node in source.tree.body:
                if isinstance(node, ast.ClassDef) and node.name == exercise:
                    self.results |= {getattr(member, "name", exercise) for member in node.body}
                self.add((index, node.lineno), node, Scope())
        self.feeding = cache(self.lines_feeding)

    def add(self, line: Line, node: ast.stmt, scope: Scope) -> None:
        parts, kept = list(own_nodes(node)), kept_by(node)
        for part in parts:
            self.expressions[line[0], self.positions[part]] = Expression(part, line, part in kept)
        self.nodes[line] += [node, *parts]
        self.reads[line] |= scope.guards | names_in(parts)
        self.writes[line] |= {str(line), *written_by(node, parts, scope)}
        if isinstance(node, ast.FunctionDef):
            scope = Scope(node)
        else:
            loop = str(line) if isinstance(node, ast.For | ast.While) else scope.loop
            scope = Scope(scope.function, scope.guards | {str(line)}, loop)
        for inner in inner_statements(node):
            self.add((line[0], inner.lineno), inner, scope)

    def lines_behind(self, names: set[str]) -> set[Line]:
        found: set[Line] = set()
        while new := {line for line, own in self.writes.items() if own & names} - found:
            found |= new
            names = {name for line in new for name in self.reads[line]}
        return found

    def lines_feeding(self, place: Place) -> set[Line]:
        return self.lines_behind(names_in(ast.walk(self.expressions[place].node)))

    def lines_leading_to(self, line: Line) -> list[Line]:
        """The earlier statements that may affect it, the nearest first."""
        earlier = (at for at in self.lines_behind(self.reads[line]) if at < line)
        return sorted(at for at in earlier if not isinstance(self.nodes[at][0], DEFINITIONS))[::-1]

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
        return self.lines_behind(self.results)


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
        case ast.Attribute(ast.Name("self"), name):
            return f".{name}"
        case ast.Name(name):
            return name
        case ast.Attribute(whole) | ast.Subscript(whole) | ast.Call(whole):
            return name_of(whole)
    return ""


def name_called(call: ast.Call) -> str:
    return str(getattr(call.func, "attr", getattr(call.func, "id", "")))


def names_in(nodes: Iterable[ast.AST]) -> set[str]:
    names = (f".{n.attr}" if isinstance(n, ast.Attribute) else getattr(n, "id", "") for n in nodes)
    return set(names) - {"", "self"}


def kept_by(statement: ast.stmt) -> Sequence[ast.expr]:
    match statement:
        case ast.Assign(value=value) | ast.AnnAssign(value=value) | ast.Return(value) if value:
            return value.elts if isinstance(value, ast.Tuple) else [value]
        case ast.AugAssign(target):
            return [target]
        case ast.Expr(ast.Call(ast.Attribute(_, "append"), arguments)):
            return arguments
    return []


def written_by(statement: ast.stmt, parts: list[ast.AST], scope: Scope) -> set[str]:
    """A call on its own, such as `rng.shuffle(rows)`, may change whatever it is given."""
    targets = [n for n in parts if isinstance(getattr(n, "ctx", None), ast.Store)]
    match statement:
        case ast.Break() | ast.Continue():
            return {scope.loop}
        case ast.Expr(ast.Call(ast.Attribute(owner, "append" | "extend"))):
            targets.append(owner)
        case ast.Expr(ast.Call(function, arguments)) if name_of(function) != "print":
            targets += [function, *(a for a in arguments if isinstance(a, ast.Name))]
    names = {name_of(target) for target in targets} - {"", "np"}
    gives_result = (
        isinstance(statement, ast.Return)
        or any(isinstance(part, ast.Yield | ast.YieldFrom) for part in parts)
        or any(name.startswith(".") for name in names)  # a law may read the attribute
    )
    if scope.function and (gives_result or not has_result(scope.function)):
        names |= {scope.function.name, f".{scope.function.name}"}
    return names


def has_result(function: ast.FunctionDef) -> bool:
    nodes = (node for statement in function.body for node in outside_scopes(statement))
    return any(isinstance(node, ast.Return) and node.value for node in nodes)
