"""Tells an exercise that was not attempted from one whose code never got to run."""

import ast
import difflib
import re
import traceback
from collections.abc import Collection, Sequence

from propgrade.kit.syntax import parse_what_parses, plain_statements


def stub_behind(error: BaseException) -> str:
    """The function that raised this NotImplementedError."""
    return traceback.extract_tb(error.__traceback__)[-1].name


def why_unfinished(name: str, cells: Sequence[str], exercises: Collection[str]) -> list[str]:
    """What keeps the student's work on an exercise from running, and the line; or nothing."""
    return (
        syntax_trouble(name, cells)
        or leftover_raise(name, cells)
        or mistyped_name(name, cells, exercises)
    )


def last_cell_with(name: str, cells: Sequence[str]) -> str:
    return next((cell for cell in reversed(cells) if re.search(rf"\bdef +{name}\b", cell)), "")


def syntax_trouble(name: str, cells: Sequence[str]) -> list[str]:
    if not (error := parse_what_parses(last_cell_with(name, cells))[1]):
        return []
    cause = f"The code of {name} did not run, because of a syntax error: {error.msg}."
    return [cause, (error.text or "").strip().partition("\n")[0]]


def leftover_raise(name: str, cells: Sequence[str]) -> list[str]:
    cell = last_cell_with(name, cells)
    for function in attempted_functions(cell):
        nodes = list(ast.walk(function)) if function.name == name else []
        for stub in filter(is_stub_raise, nodes):
            has_return = any(isinstance(node, ast.Return) for node in nodes)
            advice = "Delete that line." if has_return else "Return your result in its place."
            cause = f"Your code for {name} runs into the `raise` that is left from the stub."
            return [f"{cause} {advice}", ast.get_source_segment(cell, stub) or ast.unparse(stub)]
    return []


def mistyped_name(name: str, cells: Sequence[str], exercises: Collection[str]) -> list[str]:
    if not (found := mistyped_function(name, cells, exercises)):
        return []
    function, cell = found
    cause = f"You defined {function.name}, but the function must be named {name}."
    return [cause, cell.split("\n")[function.lineno - 1].strip()]


def mistyped_function(
    name: str, cells: Sequence[str], exercises: Collection[str]
) -> tuple[ast.FunctionDef, str] | None:
    """A function, with its cell, whose name is close to this exercise's and to no other's."""
    found = {
        function.name.lower(): (function, cell)
        for cell in cells
        for function in attempted_functions(cell)
        if function.name not in exercises
    }
    others = [other.lower() for other in exercises]
    for close in difflib.get_close_matches(name.lower(), found, cutoff=0.75):
        if difflib.get_close_matches(close, others, 1) == [name.lower()]:
            return found[close]
    return None


def attempted_functions(cell: str) -> list[ast.FunctionDef]:
    """Those that hold more than a stub does."""

    def is_work(node: ast.stmt) -> bool:
        is_text = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
        return not (is_text or isinstance(node, ast.Pass) or is_stub_raise(node))

    functions = [node for node in plain_statements(cell) if isinstance(node, ast.FunctionDef)]
    return [function for function in functions if any(map(is_work, function.body))]


def is_stub_raise(node: ast.AST) -> bool:
    return isinstance(node, ast.Raise) and "NotImplementedError" in ast.unparse(node)
