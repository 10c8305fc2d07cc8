"""Tells the code that a student has written from what the release held."""

import ast
import itertools
from collections import Counter
from collections.abc import Sequence


def is_stub(node: ast.AST | None) -> bool:
    """A function that holds nothing but a docstring, `pass` or the release's `raise`; or a stored
    answer that is still `...`."""
    if isinstance(node, ast.Assign):
        return isinstance(node.value, ast.Constant) and node.value.value is ...
    return isinstance(node, ast.FunctionDef) and all(
        isinstance(line, ast.Pass) or is_docstring(line) or is_stub_raise(line)
        for line in node.body
    )


def adds_nothing(node: ast.AST, given: Sequence[str]) -> bool:
    """Whether it holds no work beyond these statements of the release."""
    statements = (s for s in ast.walk(node) if isinstance(s, ast.stmt) and not is_idle(s))
    work = list(itertools.islice(statements, len(given) + 1))
    return len(work) <= len(given) and Counter(map(first_line, work)) <= Counter(given)


def statements_given(stub: str) -> list[str]:
    statements = (node for node in ast.walk(ast.parse(stub)) if isinstance(node, ast.stmt))
    return [first_line(s) for s in statements if not (is_docstring(s) or is_stub_raise(s))]


def first_line(statement: ast.stmt) -> str:
    """In one layout, however it was typed."""
    return ast.unparse(statement).partition("\n")[0]


def is_idle(node: ast.stmt) -> bool:
    match node:
        case ast.Pass() | ast.Import() | ast.ImportFrom():
            return True
        case ast.Expr(ast.Call(ast.Name("print"), shown)):
            return all(isinstance(value, ast.Name | ast.Constant) for value in shown)
    return is_docstring(node) or is_stub_raise(node)


def is_docstring(node: ast.AST) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def is_stub_raise(node: ast.AST) -> bool:
    if not isinstance(node, ast.Raise):
        return False
    error = node.exc.func if isinstance(node.exc, ast.Call) else node.exc
    return isinstance(error, ast.Name) and error.id in ("NotImplementedError", "NotImplemented")
