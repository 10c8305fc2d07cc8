"""The line at fault where no repair was found, in the few cases where it can be told reliably."""

import ast
import re
from collections.abc import Sequence

from propgrade.grading.statements import Statement

ROUTINE = {"len", "range", "array", "asarray", "float", "int", "list", "tuple", "append", "print"}


def functions_called(source: str) -> set[str]:
    return set(re.findall(r"(?<!def )\b(\w+)\(", source)) - ROUTINE


def certain_line(own: Sequence[Statement], telltales: Sequence[str]) -> list[str]:
    """The only line that calls what sets a named mistake apart, or the only one that computes."""
    computing = []
    for statement in (statement for statement in own if statement.node):
        text, tree = statement.source.split("\n"), ast.parse(statement.source)
        calls = (n for n in ast.walk(tree) if isinstance(n, ast.Call | ast.BinOp))
        computing += [text[n - 1].strip() for n in sorted({node.lineno for node in calls})]
    lines = [line for line in computing if functions_called(line) & {*telltales}]
    lines = lines if len(telltales) <= 2 else []
    return lines if len(lines) == 1 else computing if len(computing) == 1 else []
