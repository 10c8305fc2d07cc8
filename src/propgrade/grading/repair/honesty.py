"""A repair must mend the student's own work: not do the work, nor choose among their guesses."""

import ast
from collections import Counter
from collections.abc import Collection, Iterator

from propgrade.grading.steps.flow import name_called
from propgrade.kit.stubs import first_line

WORK = (ast.BinOp, ast.Compare, ast.Subscript, ast.Call, ast.For, ast.While, ast.AugAssign)
NO_WORK = """copy deepcopy array asarray astype list tuple float int len print zeros ones zeros_like
    ones_like empty full NotImplementedError""".split()  # noqa: SIM905
DISPLAYS = (ast.List, ast.Tuple, ast.Dict)


def most_edits(tree: ast.Module, given: Collection[str] = ()) -> int:
    """None for a stub, a constant or a returned argument, and never more than it has operations.
    Those of the statements that the stub has `given` are not the student's."""
    nodes = list(ast.walk(tree))
    own = nodes_beyond(tree, given)
    operations = [node for node in own if isinstance(node, WORK) and not is_no_work(node)]
    arguments = {node.arg for node in nodes if isinstance(node, ast.arg)}
    reads_an_argument = any(isinstance(node, ast.Name) and node.id in arguments for node in nodes)
    return min(2, len(operations)) if reads_an_argument or len(operations) > 2 else 0


def nodes_beyond(node: ast.AST, given: Collection[str]) -> Iterator[ast.AST]:
    is_given = isinstance(node, ast.stmt) and first_line(node) in given
    if not is_given:
        yield node
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.stmt) or not is_given:
            yield from nodes_beyond(child, given)


def is_no_work(node: ast.AST) -> bool:
    if isinstance(node, ast.Call):
        return name_called(node) in NO_WORK
    if not isinstance(node, ast.Subscript):
        return False
    return isinstance(node.ctx, ast.Store) or ast.unparse(node).endswith(("[:]", "shape[0]"))


def picks_a_guess(before: ast.Module, after: ast.Module) -> bool:
    """Whether the repair only selects another of several results that were all worked out."""
    was_idle, is_idle = idle_values(before), idle_values(after)
    return bool(picks(after) - picks(before) or (was_idle - is_idle and is_idle - was_idle))


def picks(tree: ast.Module) -> set[str]:
    """Each place where a fixed index takes one of a written list of computed values."""
    nodes = list(ast.walk(tree))
    lists = {
        ast.unparse(node.targets[0])
        for node in nodes
        if isinstance(node, ast.Assign) and is_list_of_guesses(node.value)
    }
    calls = (node.func for node in nodes if isinstance(node, ast.Call))
    appends = Counter(
        ast.unparse(f.value) for f in calls if isinstance(f, ast.Attribute) and f.attr == "append"
    )
    lists |= {name for name, count in appends.items() if count > 1}
    return {
        ast.unparse(node)
        for node in nodes
        if isinstance(node, ast.Subscript) and isinstance(node.slice, ast.Constant | ast.UnaryOp)
        if is_list_of_guesses(node.value) or ast.unparse(node.value) in lists
    }


def is_list_of_guesses(node: ast.AST) -> bool:
    if isinstance(node, ast.ListComp):
        return isinstance(node.generators[0].iter, DISPLAYS)
    parts = getattr(node, "elts", getattr(node, "values", [])) if isinstance(node, DISPLAYS) else []
    return sum(not isinstance(part, ast.Constant) for part in parts) > 1


def idle_values(tree: ast.Module) -> set[str]:
    """The variables that are worked out, and the functions that are defined, but never used."""
    nodes = list(ast.walk(tree))
    read = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Load)}
    computed = {
        target.id
        for node in nodes
        if isinstance(node, ast.Assign)
        and isinstance(node.value, WORK)
        and not is_no_work(node.value)
        for target in node.targets
        if isinstance(target, ast.Name)
    }
    inner = {n.name for n in nodes if isinstance(n, ast.FunctionDef) and n not in tree.body}
    return (computed | inner) - read
