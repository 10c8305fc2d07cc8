"""Small edits within a line: another operator, number, index or bracket."""

import ast
import itertools
import re
from collections.abc import Collection, Iterator
from typing import Any

from propgrade.grading.repair.edits.calls import call_options
from propgrade.grading.repair.edits.names import attribute_edits, name_edits
from propgrade.grading.repair.edits.roles import role_options
from propgrade.grading.repair.source import (
    CERTAIN,
    COMMON,
    LIKELY,
    RARE,
    REMOTE,
    Edit,
    Options,
    Source,
    is_read,
    parameters,
    swaps,
    symbol_of,
)
from propgrade.model.slips import Slip

OPERATORS = {  # what each may have been meant as, likeliest first
    "+": "- *", "-": "+", "*": "@ / + **", "/": "* //", "//": "/ %", "%": "//", "**": "*",
    "@": "*", "^": "**", "&": "|", "|": "&", "and": "or", "or": "and",
    "<": "<= > >= ==", "<=": "< >= > ==", ">": ">= < <= ==", ">=": "> <= < ==",
    "==": "!= <= >= is", "!=": "== < >", "is": "==", "is not": "!=", "in": "==", "not in": "in",
}  # fmt: skip
NEAR_NUMBERS: dict[float, list[float]] = {0: [1, -1], 1: [0, 2, -1], 2: [1, 3, 0.5]}
TINY = 1e-3  # a smaller number that is added only guards against 0


def expression_edits(source: Source, defined: Collection[str]) -> Iterator[Edit]:
    """`defined` are the notebook's functions, libraries and constants."""
    for node in source.parents:
        yield from operator_edits(source, node)
        yield from attribute_edits(source, node)
        if isinstance(node, ast.Name) and is_read(node):
            yield from name_edits(source, node, defined)
        if isinstance(node, ast.expr):
            options = itertools.chain(own_options(source, node), role_options(source, node))
            yield from (source.replace(node, *option) for option in options)


def own_options(source: Source, node: ast.expr) -> Options:
    """What an expression may have been meant as, wherever it stands."""
    match node:
        case ast.Constant():
            yield from constant_options(source, node)
        case ast.Call():
            yield from call_options(source, node)
        case ast.Subscript():
            yield from subscript_options(source, node)
        case ast.BinOp():
            yield from operand_options(source, node)
            yield from bracket_options(source, node)
        case _ if is_read(node):
            yield from other_options(source, node)


def operator_edits(source: Source, node: ast.AST) -> Iterator[Edit]:
    """Only the operator's own characters change, as if it had been typed otherwise."""
    parts: list[Any]
    match node:
        case ast.BinOp(left, _, right) | ast.AugAssign(left, _, right):
            parts, slip = [left, right], Slip.OPERATOR
        case ast.Compare(left, _, others):
            parts, slip = [left, *others], Slip.COMPARISON
        case ast.BoolOp(_, values):
            parts, slip = values, Slip.COMPARISON
        case _:
            return
    for before, after in itertools.pairwise(parts):
        start, end = source.span(before)[1], source.span(after)[0]
        gap = source.bytes[start:end].decode()
        symbol = gap.strip("() \n\\\t")
        if isinstance(node, ast.AugAssign):
            symbol = symbol.removesuffix("=")
        for position, other in enumerate(OPERATORS.get(symbol, "").split()):
            rank = LIKELY if position == 0 or other == "is" else COMMON
            spaced = f" {other} " if other.isalpha() and " " not in gap else other
            yield Edit(rank, slip, after.lineno, start, end, gap.replace(symbol, spaced, 1))


def constant_options(source: Source, node: ast.Constant) -> Options:
    parent = source.parents[node]
    match node.value:
        case bool(value):
            yield str(not value), Slip.COMPARISON, LIKELY
            if isinstance(parent, ast.Return):
                for name in source.variables(node):
                    yield f"bool({name})", Slip.COMPARISON, RARE
        case int(value) | float(value):
            yield from number_options(source, node, value)
        case None if isinstance(parent, ast.Return | ast.Assign):
            lengths = [f"len({name})" for name in parameters(source.function_of(node))[:2]]
            yield from ((other, Slip.NUMBER, RARE) for other in ("0", "False", "[]", *lengths))
        case str(value):
            constants = (n.value for n in source.parents if isinstance(n, ast.Constant))
            others = {other for other in constants if type(other) is str and other != value}
            yield from ((repr(other), Slip.NUMBER, RARE) for other in sorted(others))


def number_options(source: Source, node: ast.Constant, value: float) -> Options:
    parent = source.parents[node]
    if getattr(parent, "slice", None) is node:
        yield "-1", Slip.SHAPE, LIKELY
        for counter in re.findall(r"for (\w+) in range", source.text):
            yield from ((index, Slip.SHAPE, COMMON) for index in (counter, f"{counter} - 1"))
    nearest, *near = NEAR_NUMBERS.get(value, [value - 1, value + 1, 0, 1])
    yield str(nearest), Slip.NUMBER, LIKELY
    yield from ((str(other), Slip.NUMBER, COMMON) for other in near)
    if value == 0 and isinstance(parent, ast.Assign | ast.Tuple):
        yield from ((other, Slip.NUMBER, COMMON) for other in ("float('-inf')", "float('inf')"))
    is_result = isinstance(parent, ast.Return)
    if value > 1 or is_result:  # it may be the size that the lesson's example happens to have
        arguments = parameters(source.function_of(node))[:3]
        sizes = [size for name in arguments for size in (f"len({name})", f"{name}.shape[1]")]
        rank = COMMON if value > 2 or is_result else REMOTE
        yield from ((other, Slip.NUMBER, rank) for other in (*sizes, *source.variables(node)))


def subscript_options(source: Source, node: ast.Subscript) -> Options:
    whole, index = source.atom(node.value), source.of(node.slice)
    if whole.endswith((".c_", ".r_")):  # it is no array, and NumPy would read it for ever
        return
    if is_read(node):
        yield whole, Slip.SHAPE, COMMON
        match node.value:
            case ast.Call(function, [argument]):
                inside = f"{source.atom(argument)}[{index}]"
                yield f"{source.of(function)}({inside})", Slip.BRACKET, COMMON
            case ast.BinOp():
                yield f"np.sum{whole}", Slip.SHAPE, COMMON
    if isinstance(node.slice, ast.Tuple):
        parts = [source.of(part) for part in node.slice.elts]
        yield f"{whole}[{', '.join(reversed(parts))}]", Slip.SHAPE, LIKELY
        return
    yield f"{whole}[:, {index}]", Slip.SHAPE, COMMON
    match node.slice:
        case ast.Slice(ast.expr() as bound, None, None) | ast.Slice(
            None, ast.expr() as bound, None
        ):
            for form in "{}:", ":{}", "-{}:", ":-{}":
                yield f"{whole}[{form.format(source.atom(bound))}]", Slip.SHAPE, COMMON
        case ast.Name():
            for other in source.variables(node)[:8]:
                yield f"{whole}[{other}[{index}]]", Slip.SHAPE, RARE
            yield f"{whole}[{index} % len({whole})]", Slip.SHAPE, RARE
            yield f"{whole}[0]", Slip.SHAPE, REMOTE


def operand_options(source: Source, node: ast.BinOp) -> Options:
    left, right = source.atom(node.left), source.atom(node.right)
    for kept, dropped in (node.left, node.right), (node.right, node.left):
        yield source.of(kept), Slip.TERM, LIKELY if isinstance(dropped, ast.Constant) else COMMON
    match node.right:
        case ast.Constant(float(value)) if value < TINY:
            yield f"{left}[{left} > 0]", Slip.TERM, COMMON
    if not isinstance(node.op, ast.Mult):
        rank = LIKELY if isinstance(node.op, ast.Sub) else COMMON
        yield f"{right} {symbol_of(node.op)} {left}", Slip.ORDER, rank
    if isinstance(node.op, ast.Mult | ast.MatMult):
        yield f"np.outer({left}, {right})", Slip.SHAPE, RARE


def bracket_options(source: Source, node: ast.BinOp) -> Options:
    """`(a + b) * c` as `a + (b * c)`, `a.sum() / b` as `(a / b).sum()`, and the like."""
    left, op, right = node.left, node.op, node.right
    rest = f"{symbol_of(op)} {source.atom(right)}"
    if isinstance(left, ast.BinOp):
        regrouped = ast.BinOp(left.left, left.op, ast.BinOp(left.right, op, right))
        yield ast.unparse(regrouped), Slip.BRACKET, COMMON
    if isinstance(right, ast.BinOp):
        regrouped = ast.BinOp(ast.BinOp(left, op, right.left), right.op, right.right)
        yield ast.unparse(regrouped), Slip.BRACKET, COMMON
    match left:
        case ast.Call(ast.Attribute(owner), []):
            subject = source.of(owner)
            yield source.of(left).replace(subject, f"({subject} {rest})", 1), Slip.BRACKET, COMMON
        case ast.Call(function, [first, *others], keywords):
            inside = [f"{source.atom(first)} {rest}", *map(source.of, [*others, *keywords])]
            yield f"{source.of(function)}({', '.join(inside)})", Slip.BRACKET, COMMON


def other_options(source: Source, node: ast.expr) -> Options:
    parent = source.parents[node]
    match node:
        case ast.Compare(left, [ast.Eq()], [ast.List([]) | ast.Tuple([])]):
            yield f"len({source.of(left)}) == 0", Slip.COMPARISON, LIKELY
        case ast.BoolOp(_, values):
            yield from ((source.of(value), Slip.COMPARISON, COMMON) for value in values)
        case ast.UnaryOp(_, operand):
            yield source.of(operand), Slip.OPERATOR, LIKELY
            yield f"1 - {source.atom(operand)}", Slip.OPERATOR, RARE
        case ast.Attribute(value, "T"):
            yield source.of(value), Slip.SHAPE, LIKELY
        case ast.Attribute(value, "size"):
            yield f"len({source.of(value)})", Slip.SHAPE, COMMON
        case ast.Attribute(_, "sort" | "reverse" | "copy" | "sum" | "mean" | "max" | "min"):
            if not source.is_called(node):
                yield f"{source.of(node)}()", Slip.BRACKET, CERTAIN
        case ast.Tuple(parts) | ast.List(parts) if not isinstance(parent, ast.Subscript):
            opening, closing = "[]" if isinstance(node, ast.List) else "()"
            for swapped in swaps([source.of(part) for part in parts]):
                yield f"{opening}{', '.join(swapped)}{closing}", Slip.ORDER, LIKELY
