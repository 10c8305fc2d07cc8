"""Small edits of whole lines: one indented, dedented, moved, dropped or missing."""

import ast
import itertools
from collections.abc import Iterator
from typing import Any

from propgrade.grading.near_misses.expressions import COPY, NAME, OPERATOR, ORDER, swaps
from propgrade.grading.near_misses.source import COMMON, LIKELY, RARE, Edit, Source, parameters

PLACE = "a line in the wrong place, or indented wrongly"
EXCESS = "a line that should not be there"
FLOW = "where a loop or a branch ends"
RETURN = "a `return` that is missing"
EMPTY = "an empty input"
LOOPS = (ast.For, ast.While)


def line_edits(source: Source) -> Iterator[Edit]:
    for node, parent in source.parents.items():
        if isinstance(node, ast.FunctionDef):
            yield from function_edits(source, node)
        if isinstance(node, ast.stmt) and parent is not source.tree:
            yield from statement_edits(source, node)
        for block in (getattr(node, part, None) for part in ("body", "orelse")):
            if isinstance(block, list) and block and all(starts_line(source, s) for s in block):
                yield from moves(source, node, block)


def indent_of(source: Source, node: Any) -> str:
    line: str = source.lines[node.lineno - 1]
    return line[: node.col_offset]


def starts_line(source: Source, node: ast.stmt) -> bool:
    return indent_of(source, node).isspace() and not source.of(node).startswith("elif")


def statement_edits(source: Source, node: ast.stmt) -> Iterator[Edit]:
    text = source.of(node)
    if not (isinstance(node, (ast.FunctionDef, *LOOPS)) or text.startswith(("elif", "print"))):
        yield source.replace(node, "pass", EXCESS, COMMON)
    match node:
        case ast.Break() | ast.Continue():
            yield source.replace(node, "continue" if text == "break" else "break", FLOW, LIKELY)
        case ast.Raise() if "NotImplemented" in text:
            for name in source.scopes[source.function_of(node)]:
                yield source.replace(node, f"return {name}", RETURN, LIKELY)
        case ast.Return() if isinstance(source.parents[node], ast.If):
            yield from (source.replace(node, word, FLOW, RARE) for word in ("continue", "break"))
        case ast.If() if text.startswith(("if", "elif")):
            word, rest = text.split("if", 1)
            for other in ["if"] if word else ["elif", "while"]:
                yield source.replace(node, other + rest, FLOW, RARE)
        case ast.Expr(ast.Call(ast.Name("print"), [*_, last])):
            yield source.replace(node, f"return {source.of(last)}", RETURN, COMMON)
        case ast.Expr(value):
            yield source.replace(node, f"return {text}", RETURN, COMMON)
            for name in dict.fromkeys(n.id for n in ast.walk(value) if isinstance(n, ast.Name)):
                yield source.replace(node, f"{name} = {text}", NAME, COMMON)
            if isinstance(value, ast.Compare):
                yield source.replace(node, text.replace("==", "=", 1), OPERATOR, LIKELY)
        case ast.AugAssign(target, op, value):
            name = source.of(target)
            whole = ast.unparse(ast.BinOp(ast.Name(name), op, value))
            yield source.replace(node, f"{name} = {whole}", COPY, COMMON)
            yield source.replace(node, f"{name} = {source.of(value)}", OPERATOR, COMMON)
        case ast.Assign([target], value):
            name, right = source.of(target), source.of(value)
            yield source.replace(node, f"{name} = {name} + {source.atom(value)}", OPERATOR, COMMON)
            yield source.replace(node, right, OPERATOR, RARE)  # as in `a = a.sort()`
            for swapped in swaps([source.of(part) for part in getattr(target, "elts", [])]):
                yield source.replace(node, f"{', '.join(swapped)} = {right}", ORDER, LIKELY)
            scope = source.scopes[source.function_of(node)] if isinstance(target, ast.Name) else []
            for other in (other for other in scope if other != name and other[0] == name[0]):
                yield source.replace(node, f"{other} = {right}", NAME, RARE)
        case ast.Assign(targets, value):
            apart = "; ".join(f"{source.of(target)} = {source.of(value)}" for target in targets)
            yield source.replace(node, apart, COPY, LIKELY)
    if isinstance(node, ast.If) and not node.orelse and starts_line(source, node):
        for counter in (source.of(s.target) for s in node.body if isinstance(s, ast.AugAssign)):
            reset = after(source, node, f"else: {counter} = 0", FLOW, LIKELY)
            yield reset._replace(line=node.body[-1].end_lineno or node.lineno)
    parent = source.parents[node]
    if isinstance(parent, ast.If) and node is parent.body[-1] and not isinstance(node, ast.Return):
        yield after(source, node, "break", FLOW, RARE)


def after(source: Source, node: Any, statement: str, slip: str, rank: int) -> Edit:
    at = source.starts[node.end_lineno] - 1
    line = f"\n{indent_of(source, node)}{statement}"
    return Edit(rank, slip, node.end_lineno, at, at, line, is_local=False)


def function_edits(source: Source, function: ast.FunctionDef) -> Iterator[Edit]:
    body = [statement for statement in function.body if statement in source.parents]
    if not body or not starts_line(source, body[0]):
        return
    names, at = parameters(function), source.span(body[0])[0]

    def first(statement: str, slip: str, rank: int, name: str) -> Edit:
        """The fault is then put down to the line that changes the argument, or first reads it."""
        uses = [n for n in source.parents if isinstance(n, ast.Name) and n.id == name]
        changes = [n for n in uses if is_changed(source, n)]
        line = (changes if slip == COPY else []) or uses or body
        text = f"{statement}\n{indent_of(source, body[0])}"
        return Edit(rank, slip, line[0].lineno, at, at, text, is_local=False)

    for name in names:
        for copy in f"np.array({name}, dtype=float)", f"list({name})":
            yield first(f"{name} = {copy}", COPY, RARE, name)
        yield first(f"{name} = sorted({name})", ORDER, RARE, name)
        for result in "0", "[]", "False", name:
            yield first(f"if len({name}) == 0: return {result}", EMPTY, RARE, name)
    if not isinstance(body[-1], ast.Return):
        results = [*source.scopes[function], *(f"len({n})" for n in names), "False", "True", "0"]
        returns = (n for n in ast.walk(function) if isinstance(n, ast.Return) and n.value)
        results[:0] = [source.of(node.value) for node in returns]  # type: ignore[arg-type]
        yield from (after(source, body[-1], f"return {r}", RETURN, COMMON) for r in results)


def is_changed(source: Source, name: ast.Name) -> bool:
    parent = source.parents[name]
    is_method = getattr(parent, "attr", "") in ("sort", "pop", "remove", "append", "reverse")
    is_stored = isinstance(getattr(parent, "ctx", None), ast.Store | ast.Del)
    return is_method or is_stored or getattr(parent, "target", None) is name


def moves(source: Source, owner: Any, block: list[ast.stmt]) -> Iterator[Edit]:
    def moved(node: Any, to: int, like: ast.stmt, rank: int) -> Edit:
        """The statement, put after line `to` and indented like another."""
        old, new = indent_of(source, node), indent_of(source, like)
        own = [
            new + line.removeprefix(old) for line in source.lines[node.lineno - 1 : node.end_lineno]
        ]
        left = [f"{old}pass"] if len(block) == 1 else []
        before, rest = source.lines[: node.lineno - 1], source.lines[node.end_lineno :]
        if to < node.lineno:
            lines = [*before[:to], *own, *before[to:], *left, *rest]
        else:
            lines = [
                *before,
                *left,
                *rest[: to - node.end_lineno],
                *own,
                *rest[to - node.end_lineno :],
            ]
        return Edit(rank, PLACE, node.lineno, 0, len(source.bytes), "\n".join(lines), False)

    if not isinstance(owner, ast.FunctionDef | ast.ClassDef) and starts_line(source, owner):
        for node in block:
            if node is block[-1] or isinstance(owner, LOOPS):
                rank = LIKELY if node is block[-1] else RARE
                yield moved(node, owner.end_lineno, owner, rank)
            if isinstance(node, ast.Assign) and isinstance(owner, LOOPS):
                yield moved(node, owner.lineno - 1, owner, COMMON)
        if block is getattr(owner, "orelse", None) and isinstance(
            loop := source.parents[owner], LOOPS
        ):
            yield moved(block[-1], loop.end_lineno or 0, loop, COMMON)
    statements = [node for node in block if node in source.parents]
    for earlier, later in itertools.pairwise(statements):
        yield moved(earlier, later.end_lineno or 0, later, COMMON)
        if isinstance(earlier, (ast.If, *LOOPS)) and starts_line(source, earlier.body[0]):
            last = (earlier.orelse or earlier.body)[-1]
            yield moved(later, later.lineno - 1, last, COMMON)
    for position, loop in enumerate(statements):
        if isinstance(loop, LOOPS) and starts_line(source, loop.body[0]):
            for node in (node for node in statements[:position] if isinstance(node, ast.Assign)):
                yield moved(node, loop.body[0].lineno - 1, loop.body[0], COMMON)
