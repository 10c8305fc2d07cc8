"""Small edits of whole lines: one dropped, missing, or of another sort."""

import ast
from collections.abc import Iterator
from typing import Any

from propgrade.grading.repair.edits.moves import LOOPS, moves
from propgrade.grading.repair.source import (
    COMMON,
    LIKELY,
    RARE,
    Edit,
    Options,
    Source,
    parameters,
    swaps,
)
from propgrade.model.slips import Slip

CHANGING_METHODS = "sort", "pop", "remove", "append", "reverse"


def line_edits(source: Source) -> Iterator[Edit]:
    for node, parent in source.parents.items():
        if isinstance(node, ast.FunctionDef):
            body = [statement for statement in node.body if statement in source.parents]
            if body and source.starts_line(body[0]):
                yield from first_lines(source, node, body[0])
                yield from last_lines(source, node, body[-1])
        if isinstance(node, ast.stmt) and parent is not source.tree:
            yield from (source.replace(node, *option) for option in statement_options(source, node))
            yield from next_lines(source, node)
        yield from moves(source, node)


def statement_options(source: Source, node: ast.stmt) -> Options:
    text = source.of(node)
    if not (isinstance(node, (ast.FunctionDef, *LOOPS)) or text.startswith(("elif", "print"))):
        yield "pass", Slip.EXTRA_LINE, COMMON
    match node:
        case ast.Break():
            yield "continue", Slip.FLOW, LIKELY
        case ast.Continue():
            yield "break", Slip.FLOW, LIKELY
        case ast.Raise() if "NotImplemented" in text:
            yield from ((f"return {n}", Slip.NO_RETURN, LIKELY) for n in source.variables(node))
        case ast.Return() if isinstance(source.parents[node], ast.If):
            yield from ((word, Slip.FLOW, RARE) for word in ("continue", "break"))
        case ast.If() if text.startswith("elif"):
            yield text.removeprefix("el"), Slip.FLOW, RARE
        case ast.If():
            yield from ((w + text.removeprefix("if"), Slip.FLOW, RARE) for w in ("elif", "while"))
        case ast.Expr(ast.Call(ast.Name("print"), [*_, last])):
            yield f"return {source.of(last)}", Slip.NO_RETURN, COMMON
        case ast.Expr(value):
            yield from ways_to_keep(text, value)
        case ast.Assign() | ast.AugAssign():
            yield from assignment_options(source, node)


def ways_to_keep(text: str, value: ast.expr) -> Options:
    """For a value that is worked out and thrown away."""
    yield f"return {text}", Slip.NO_RETURN, COMMON
    for name in dict.fromkeys(n.id for n in ast.walk(value) if isinstance(n, ast.Name)):
        yield f"{name} = {text}", Slip.VARIABLE, COMMON
    if isinstance(value, ast.Compare):
        yield text.replace("==", "=", 1), Slip.OPERATOR, LIKELY


def assignment_options(source: Source, node: ast.Assign | ast.AugAssign) -> Options:
    value = source.of(node.value)
    match node:
        case ast.AugAssign(target, op):
            name = source.of(target)
            whole = ast.unparse(ast.BinOp(ast.Name(name), op, node.value))
            yield f"{name} = {whole}", Slip.COPY, COMMON
            yield f"{name} = {value}", Slip.OPERATOR, COMMON
        case ast.Assign([target]):
            name = source.of(target)
            yield f"{name} = {name} + {source.atom(node.value)}", Slip.OPERATOR, COMMON
            yield value, Slip.OPERATOR, RARE  # as in `a = a.sort()`
            for swapped in swaps([source.of(part) for part in getattr(target, "elts", [])]):
                yield f"{', '.join(swapped)} = {value}", Slip.ORDER, LIKELY
            if isinstance(target, ast.Name):
                akin = (v for v in source.variables(node) if v != name and v[0] == name[0])
                yield from ((f"{other} = {value}", Slip.VARIABLE, RARE) for other in akin)
        case ast.Assign(targets):
            yield "; ".join(f"{source.of(t)} = {value}" for t in targets), Slip.COPY, LIKELY


def next_lines(source: Source, node: ast.stmt) -> Iterator[Edit]:
    """A counter's reset, or a `break`."""
    if isinstance(node, ast.If) and not node.orelse and source.indent_of(node).isspace():
        for counter in (source.of(s.target) for s in node.body if isinstance(s, ast.AugAssign)):
            yield after(source, node, f"else: {counter} = 0", Slip.FLOW, LIKELY)
    parent = source.parents[node]
    if isinstance(parent, ast.If) and node is parent.body[-1] and not isinstance(node, ast.Return):
        yield after(source, node, "break", Slip.FLOW, RARE)


def first_lines(source: Source, function: ast.FunctionDef, first: ast.stmt) -> Iterator[Edit]:
    """The fault is put down to the line that changes the argument, or that first reads it."""
    at = source.span(first)[0]

    def before(statement: str, slip: Slip, blamed: list[Any]) -> Edit:
        line = (blamed[0] if blamed else first).lineno
        return Edit(RARE, slip, line, at, at, f"{statement}\n{source.indent_of(first)}", False)

    for name in parameters(function):
        uses = [n for n in source.parents if isinstance(n, ast.Name) and n.id == name]
        changes = [use for use in uses if is_changed(source, use)]
        for copy in f"np.array({name}, dtype=float)", f"list({name})":
            yield before(f"{name} = {copy}", Slip.COPY, changes or uses)
        yield before(f"{name} = sorted({name})", Slip.ORDER, uses)
        for result in "0", "[]", "False", name:
            yield before(f"if len({name}) == 0: return {result}", Slip.EMPTY_INPUT, uses)


def last_lines(source: Source, function: ast.FunctionDef, last: ast.stmt) -> Iterator[Edit]:
    if isinstance(last, ast.Return):
        return
    returns = (node for node in ast.walk(function) if isinstance(node, ast.Return))
    results = [source.of(node.value) for node in returns if node.value]
    results += [*source.scopes[function], *(f"len({name})" for name in parameters(function))]
    for result in *results, "False", "True", "0":
        yield after(source, last, f"return {result}", Slip.NO_RETURN, COMMON)


def after(source: Source, node: Any, statement: str, slip: Slip, rank: int) -> Edit:
    at = source.starts[node.end_lineno] - 1
    line = f"\n{source.indent_of(node)}{statement}"
    return Edit(rank, slip, node.end_lineno, at, at, line, is_local=False)


def is_changed(source: Source, name: ast.Name) -> bool:
    parent = source.parents[name]
    is_method = getattr(parent, "attr", "") in CHANGING_METHODS
    is_stored = isinstance(getattr(parent, "ctx", None), ast.Store | ast.Del)
    return is_method or is_stored or getattr(parent, "target", None) is name
