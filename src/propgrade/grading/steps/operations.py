"""What an answer's code is made of, whatever its variables are called."""

import ast
from collections import Counter
from collections.abc import Mapping

from propgrade.grading.steps.flow import Flow, name_called

ROUTINE = """len range enumerate zip array asarray astype tolist copy zeros float int list tuple
    append print""".split()  # noqa: SIM905


def operations_in(flow: Flow) -> dict[str, int]:
    """How often its live lines use each function, each operator, a comparison and a loop."""
    nodes = (node for line in flow.live for node in flow.nodes[line])
    return dict(sorted(Counter(filter(None, map(operation, nodes))).items()))


def operation(node: ast.AST) -> str:
    match node:
        case ast.Call() if name_called(node) == "dot":
            return ast.MatMult.__name__
        case ast.Call() if name_called(node) not in ROUTINE:
            return name_called(node)
        case ast.BinOp(op=operator) | ast.AugAssign(op=operator):
            return type(operator).__name__
        case ast.Compare():
            return "a comparison"
        case ast.For() | ast.While() | ast.comprehension():
            return "a loop"
    return ""


def likeness(one: Mapping[str, int], other: Mapping[str, int]) -> float:
    """The share of their operations that they have in common."""
    shared = Counter(one) & Counter(other)
    return 2 * shared.total() / max(sum(one.values()) + sum(other.values()), 1)
