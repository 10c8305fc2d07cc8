"""What is often left off a value, going by its role: an index, a result, a condition and so on."""

import ast
import itertools
import re
from collections.abc import Callable, Iterator
from enum import Enum, auto

from propgrade.grading.repair.source import (
    COMMON,
    LIKELY,
    RARE,
    REMOTE,
    Option,
    Options,
    Source,
    is_read,
    parameters,
)
from propgrade.model.slips import Slip


class Role(Enum):
    COUNT = auto()  # an argument of `range`
    INDEX = auto()
    COMPARED = auto()
    RETURNED = auto()
    STORED = auto()  # assigned, appended, or an entry of a list
    TERM = auto()  # of a sum or a comparison, or an argument
    ITERATED = auto()
    CONDITION = auto()
    MATRIX = auto()  # beside `@`
    OPERAND = auto()  # of another operator, or of a call


def off_by_one(rank: int) -> list[Option]:
    return [("{} + 1", Slip.NUMBER, rank), ("{} - 1", Slip.NUMBER, rank)]


# In each form, {} is the value.
SCALINGS = [
    ("{} * 2", Slip.TERM, RARE),
    ("{} / 2", Slip.TERM, RARE),
    ("np.sqrt(abs({}))", Slip.TERM, RARE),  # a root that gave NaN could switch a condition off
]
CONVERSIONS = [
    ("{}.T", Slip.SHAPE, COMMON),
    ("{}[0]", Slip.SHAPE, COMMON),
    ("{}[::-1]", Slip.ORDER, COMMON),
    ("-{}", Slip.OPERATOR, COMMON),
    ("{}[-1]", Slip.SHAPE, RARE),
    ("{}[1]", Slip.SHAPE, REMOTE),
    ("{}[:, ::-1]", Slip.ORDER, RARE),
    ("abs({})", Slip.TERM, RARE),
    ("{} ** 2", Slip.TERM, RARE),
    *SCALINGS,
    ("np.sum({})", Slip.TERM, RARE),
    ("list({})", Slip.SHAPE, REMOTE),
    ("sorted({})", Slip.ORDER, REMOTE),
]
OF_OPERANDS = [
    ("{}[:, None]", Slip.SHAPE, REMOTE),
    ("abs({})", Slip.TERM, REMOTE),
    ("{} ** 2", Slip.TERM, REMOTE),
    ("-{}", Slip.TERM, REMOTE),
    ("{}[-1]", Slip.SHAPE, REMOTE),
]
ITERABLES = "range({})", "range(len({}))", "{}.T", "{}[::-1]", "list({})", "enumerate({})"
FORMS: dict[Role, list[Option]] = {
    Role.COUNT: off_by_one(LIKELY),
    Role.INDEX: off_by_one(COMMON),
    Role.COMPARED: [*off_by_one(RARE), ("abs({})", Slip.TERM, COMMON)],
    Role.RETURNED: [*off_by_one(COMMON), *CONVERSIONS],
    Role.STORED: CONVERSIONS,
    Role.TERM: SCALINGS,
    Role.ITERATED: [(form, Slip.SHAPE, COMMON) for form in ITERABLES],
    Role.CONDITION: [("not {}", Slip.COMPARISON, COMMON)],
    Role.MATRIX: [("{}.T", Slip.SHAPE, COMMON), *OF_OPERANDS],
    Role.OPERAND: [("{}.T", Slip.SHAPE, RARE), *OF_OPERANDS],
}


def role_options(source: Source, node: ast.expr) -> Options:
    is_value = not isinstance(node, ast.Constant | ast.Tuple | ast.Slice | ast.Starred | ast.Lambda)
    if is_value and is_read(node) and not source.is_called(node):
        for role in roles_of(source, node):
            for form, slip, rank in FORMS[role]:
                yield form.format(source.atom(node)), slip, rank
            for options in WITH_NAMES.get(role, []):
                yield from options(source, node)


def roles_of(source: Source, node: ast.expr) -> Iterator[Role]:
    parent = source.parents[node]
    match parent:
        case ast.Return() | ast.Yield() | ast.Lambda():
            yield Role.RETURNED
        case ast.Tuple() if isinstance(source.parents[parent], ast.Return):
            yield Role.RETURNED
        case ast.Assign() | ast.AugAssign() | ast.Call(ast.Attribute(_, "append")):
            yield Role.STORED
        case ast.ListComp() | ast.GeneratorExp() | ast.DictComp() | ast.List() | ast.AnnAssign():
            yield Role.STORED
        case ast.Tuple() if isinstance(source.parents[parent], ast.Assign):
            yield Role.STORED
        case ast.IfExp(test) if test is not node:
            yield Role.STORED
        case ast.Slice():
            yield Role.INDEX
        case ast.Subscript(_, index) if index is node:
            yield Role.INDEX
        case ast.Compare():
            yield from (Role.COMPARED, Role.TERM)
        case ast.For(_, iterable) | ast.comprehension(_, iterable) if iterable is node:
            yield Role.ITERATED
        case ast.If(test) | ast.While(test) | ast.IfExp(test) | ast.Assert(test) if test is node:
            yield Role.CONDITION
        case ast.comprehension():
            yield Role.CONDITION
        case ast.Call(ast.Name("range")):
            yield Role.COUNT
        case _ if isinstance(node, ast.Name) and not source.is_variable(node):
            return
        case ast.BinOp(_, ast.MatMult()):
            yield Role.MATRIX
        case ast.BinOp(_, ast.Add() | ast.Sub()) | ast.Call() | ast.keyword():
            yield from (Role.OPERAND, Role.TERM)
        case ast.Attribute() if isinstance(node, ast.BinOp):
            yield from (Role.OPERAND, Role.TERM)
        case ast.BinOp():
            yield Role.OPERAND


def copies(source: Source, node: ast.expr) -> Options:
    if source.is_variable(node) or isinstance(node, ast.Subscript):
        yield f"{source.atom(node)}.copy()", Slip.COPY, LIKELY
        yield f"np.array({source.atom(node)}, dtype=float)", Slip.COPY, LIKELY


def factors(source: Source, node: ast.expr) -> Options:
    lengths = [f"len({name})" for name in parameters(source.function_of(node))[:2]]
    counts = [name for name in source.variables(node) if name in ("n", "N")]
    for factor, sign in itertools.product([*lengths, *source.unused(node), *counts], "/*"):
        yield f"{source.atom(node)} {sign} {factor}", Slip.TERM, RARE


def filled_parts(source: Source, node: ast.expr) -> Options:
    """Of an array that a loop may have stopped filling."""
    if source.is_variable(node):
        for counter in map("".join, re.findall(r"for (\w+) in|(\w+) \+= 1", source.text)):
            for end in counter, f"{counter} + 1":
                yield f"{source.atom(node)}[:{end}]", Slip.SHAPE, RARE


def arguments_iterated(source: Source, node: ast.expr) -> Options:
    """An argument's own values, in place of a range."""
    if source.of(node).startswith("range("):
        for name in parameters(source.function_of(node)):
            yield from ((other, Slip.VARIABLE, RARE) for other in (name, f"np.unique({name})"))


def limits(source: Source, node: ast.expr) -> Options:
    """A limit that the function takes and never uses."""
    is_loop = isinstance(source.parents[node], ast.While)
    for limit, counter in itertools.product(source.unused(node), source.variables(node)):
        test = f"and {counter} < {limit}" if is_loop else f"or {counter} >= {limit}"
        yield f"{source.atom(node)} {test}", Slip.COMPARISON, COMMON


def larger_divisors(source: Source, node: ast.expr) -> Options:
    match source.parents[node]:
        case ast.BinOp(_, ast.Div(), divisor) if divisor is node and source.is_variable(node):
            for other in source.variables(node):
                yield f"{source.atom(node)} + {other}", Slip.TERM, RARE


# The options that depend on the function's own names.
WITH_NAMES: dict[Role, list[Callable[[Source, ast.expr], Options]]] = {
    Role.RETURNED: [factors, filled_parts],
    Role.STORED: [copies, factors],
    Role.TERM: [factors],
    Role.ITERATED: [arguments_iterated],
    Role.CONDITION: [limits],
    Role.OPERAND: [larger_divisors],
}
