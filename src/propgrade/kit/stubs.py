"""Tells the code that a student has written from what the release held."""

import ast


def is_stub(node: ast.AST | None) -> bool:
    """A function that holds nothing but a docstring, `pass` or the release's `raise`; or a stored
    answer that is still `...`."""
    if isinstance(node, ast.Assign):
        return isinstance(node.value, ast.Constant) and node.value.value is ...
    return isinstance(node, ast.FunctionDef) and all(
        isinstance(line, ast.Pass) or is_docstring(line) or is_stub_raise(line)
        for line in node.body
    )


def is_docstring(node: ast.AST) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def is_stub_raise(node: ast.AST) -> bool:
    if not isinstance(node, ast.Raise):
        return False
    error = node.exc.func if isinstance(node.exc, ast.Call) else node.exc
    return isinstance(error, ast.Name) and error.id in ("NotImplementedError", "NotImplemented")
