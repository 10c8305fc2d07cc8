"""Edits that move one statement: out of its block, past the next one, or into a block."""

import ast
import itertools
from collections.abc import Iterator
from typing import Any, NamedTuple

from propgrade.grading.repair.source import COMMON, LIKELY, RARE, Edit, Source
from propgrade.model.slips import Slip

LOOPS = (ast.For, ast.While)


class Move(NamedTuple):
    statement: Any
    after_line: int
    indented_like: ast.stmt
    rank: int


def moves(source: Source, owner: ast.AST) -> Iterator[Edit]:
    """Of the statements in the blocks of `owner`."""
    for block in (getattr(owner, part, None) for part in ("body", "orelse")):
        if isinstance(block, list) and block and all(map(source.starts_line, block)):
            editable = [statement for statement in block if statement in source.parents]
            for move in *outwards(source, owner, block), *inwards_or_down(source, editable):
                text = moved(source, move, is_alone=len(block) == 1)
                yield source.rewrite(text, move.statement.lineno, Slip.MISPLACED_LINE, move.rank)


def outwards(source: Source, owner: Any, block: list[ast.stmt]) -> Iterator[Move]:
    if isinstance(owner, ast.FunctionDef | ast.ClassDef) or not source.starts_line(owner):
        return
    for statement in block:
        if statement is block[-1]:
            yield Move(statement, owner.end_lineno, owner, LIKELY)
        elif isinstance(owner, LOOPS):
            yield Move(statement, owner.end_lineno or 0, owner, RARE)
        if isinstance(statement, ast.Assign) and isinstance(owner, LOOPS):
            yield Move(statement, owner.lineno - 1, owner, COMMON)
    outer = source.parents[owner]
    if block is getattr(owner, "orelse", None) and isinstance(outer, LOOPS):
        yield Move(block[-1], outer.end_lineno or 0, outer, COMMON)


def inwards_or_down(source: Source, block: list[ast.stmt]) -> Iterator[Move]:
    for earlier, later in itertools.pairwise(block):
        yield Move(earlier, later.end_lineno or 0, later, COMMON)
        if isinstance(earlier, (ast.If, *LOOPS)) and source.starts_line(earlier.body[0]):
            yield Move(later, later.lineno - 1, (earlier.orelse or earlier.body)[-1], COMMON)
    for position, loop in enumerate(block):
        if isinstance(loop, LOOPS) and source.starts_line(first := loop.body[0]):
            for statement in (s for s in block[:position] if isinstance(s, ast.Assign)):
                yield Move(statement, first.lineno - 1, first, COMMON)


def moved(source: Source, move: Move, is_alone: bool) -> str:
    """A statement that was alone in its block leaves `pass` there."""
    start, end = move.statement.lineno - 1, move.statement.end_lineno
    old, new = source.indent_of(move.statement), source.indent_of(move.indented_like)
    own = [new + line.removeprefix(old) for line in source.lines[start:end]]
    left = [f"{old}pass"] if is_alone else []
    lines = [*source.lines[:start], *left, *source.lines[end:]]
    at = move.after_line if move.after_line <= start else move.after_line - len(own) + len(left)
    return "\n".join([*lines[:at], *own, *lines[at:]])
