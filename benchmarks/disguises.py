"""What a student might do to hide a copy. Each function changes a parsed answer in place."""

import ast
import copy
import random
from collections.abc import Callable, Iterator
from typing import Any

Disguise = Callable[[ast.Module, random.Random], None]
JUMPS = (ast.Return, ast.Break, ast.Continue, ast.Raise, ast.Yield, ast.Nonlocal, ast.Global)


def names(context: type[ast.expr_context], *trees: ast.AST) -> set[str]:
    nodes = (node for tree in trees for node in ast.walk(tree))
    return {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, context)}


def variables(tree: ast.AST) -> set[str]:
    return names(ast.Store, tree) | {n.arg for n in ast.walk(tree) if isinstance(n, ast.arg)}


def functions(tree: ast.AST) -> list[ast.FunctionDef]:
    return [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)]


def blocks(tree: ast.AST) -> Iterator[list[ast.stmt]]:
    for node in list(ast.walk(tree)):
        for field in "body", "orelse":
            if isinstance(block := getattr(node, field, None), list):
                yield block


def jumps(statement: ast.stmt) -> bool:
    return any(isinstance(node, JUMPS) for node in ast.walk(statement))


def rename(tree: ast.Module, rng: random.Random) -> None:
    new = {name: f"name_{rng.getrandbits(24)}" for name in sorted(variables(tree) - {"self"})}
    for node in ast.walk(tree):
        if isinstance(node, ast.Name):
            node.id = new.get(node.id, node.id)
        elif isinstance(node, ast.arg):
            node.arg = new.get(node.arg, node.arg)


def comment(tree: ast.Module, rng: random.Random) -> None:
    """Writing the tree out again also drops the old comments, and changes the layout."""
    for function in functions(tree):
        function.body.insert(0, ast.Expr(ast.Constant(f"My own work, try {rng.randrange(99)}.")))


def changed_by(statement: ast.stmt) -> set[str]:
    """All of its names, unless it is a plain assignment."""
    is_plain = isinstance(statement, ast.Assign) and not names(ast.Load, *statement.targets)
    return names(ast.Store if is_plain else ast.expr_context, statement)


def can_swap(first: ast.stmt, second: ast.stmt) -> bool:
    if isinstance(first, ast.FunctionDef) and isinstance(second, ast.FunctionDef):
        return True
    return not any(
        jumps(one) or changed_by(one) & names(ast.expr_context, other)
        for one, other in ((first, second), (second, first))
    )


def reorder(tree: ast.Module, rng: random.Random) -> None:
    for block in blocks(tree):
        for at in range(len(block) - 1):
            if can_swap(block[at], block[at + 1]) and rng.random() < 0.8:
                block[at], block[at + 1] = block[at + 1], block[at]


def split_helper(tree: ast.Module, rng: random.Random) -> None:
    """Moves up to three statements into a new function, which returns what they assign."""
    places = [
        (block, at)
        for function in functions(tree)
        for block in blocks(function)
        for at, statement in enumerate(block)
        if not jumps(statement) and names(ast.Store, statement)
    ]
    if not places:
        return
    block, start = rng.choice(places)
    end = start + 1
    while end < min(len(block), start + 3) and not jumps(block[end]):
        end += 1
    moved = block[start:end]
    results = ", ".join(sorted(names(ast.Store, *moved)))
    inputs = names(ast.Load, *moved) & variables(tree) - names(ast.Store, *moved)
    call = f"helper({', '.join(sorted(inputs))})"
    (helper,) = functions(ast.parse(f"def {call}: return {results}"))
    helper.body[:0] = moved
    block[start:end] = ast.parse(f"{results} = {call}").body
    tree.body.insert(0, helper)


def inline_helper(tree: ast.Module, rng: random.Random) -> None:
    """Writes out one call of a function whose only `return` is its last statement."""
    helpers = {f.name: f for f in functions(tree) if not any(map(jumps, f.body[:-1]))}
    calls = [
        (block, statement, node, helpers[node.func.id])
        for block in blocks(tree)
        for statement in block
        if isinstance(statement, ast.Assign | ast.Return | ast.If)
        for node in ast.walk(statement.test if isinstance(statement, ast.If) else statement)
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Name)
        if node.func.id in helpers and isinstance(helpers[node.func.id].body[-1], ast.Return)
    ]
    if not calls:
        return
    block, statement, call, helper = rng.choice(calls)
    arguments = {p.arg: value for p, value in zip(helper.args.args, call.args)}
    body = [Replace(arguments).visit(each) for each in copy.deepcopy(helper.body)]
    at = block.index(statement)
    block[at : at + 1] = [*body[:-1], Replace({call: body[-1].value}).visit(statement)]


class Replace(ast.NodeTransformer):
    """Puts an expression in place of a node, or of each use of a name."""

    def __init__(self, new: dict[Any, ast.expr]) -> None:
        self.new = new

    def visit(self, node: Any) -> Any:
        is_use = isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)
        new = self.new.get(node.id if is_use else node)
        return copy.deepcopy(new) if new else self.generic_visit(node)


DISGUISES: dict[str, list[Disguise]] = {
    "renamed, with comments": [rename, comment],
    "also reordered": [reorder, rename, comment],
    "also a helper inlined and one split off": [
        inline_helper, split_helper, reorder, rename, comment
    ],
}  # fmt: skip


def disguised(code: str, steps: list[Disguise], rng: random.Random) -> str:
    tree = ast.parse(code)
    for step in steps:
        step(tree, rng)
    return ast.unparse(ast.fix_missing_locations(tree))
