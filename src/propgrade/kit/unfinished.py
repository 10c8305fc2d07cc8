"""Tells an exercise that was not attempted from one whose code never got to run."""

import ast
import difflib
import itertools
import re
import traceback
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from propgrade.kit.stubs import adds_nothing, is_stub, is_stub_raise
from propgrade.kit.syntax import parse_what_parses, plain_statements


@dataclass
class Unfinished:
    """What keeps the student's work on an exercise from running."""

    cause: str  # "syntax error", "leftover raise" or "misnamed"
    words: str
    line: str


def stub_behind(error: BaseException) -> str:
    """The function that raised this NotImplementedError."""
    return traceback.extract_tb(error.__traceback__)[-1].name


def why_unfinished(
    name: str, cells: Sequence[str], exercises: Mapping[str, Any]
) -> Unfinished | None:
    """Of each exercise it reads `given`, the statements of its stub."""
    given = exercises[name].given if name in exercises else []
    return (
        syntax_trouble(name, cells)
        or leftover_raise(name, cells, given)
        or mistyped_name(name, cells, exercises)
    )


def last_cell_with(name: str, cells: Sequence[str]) -> str:
    defines = re.compile(rf"(?m)\b(def|class) +{name}\b|^{name} *=(?!=)")
    return next((cell for cell in reversed(cells) if defines.search(cell)), "")


def syntax_trouble(name: str, cells: Sequence[str]) -> Unfinished | None:
    if not (error := parse_what_parses(last_cell_with(name, cells))[1]):
        return None
    words = f"The code of {name} did not run, because of a syntax error: {error.msg}."
    return Unfinished("syntax error", words, (error.text or "").strip().partition("\n")[0])


def leftover_raise(name: str, cells: Sequence[str], given: Sequence[str]) -> Unfinished | None:
    cell = last_cell_with(name, cells)
    own = [found for found in attempted_functions(cell) if found.name == name]
    for function in (f for found in own for f in attempted_parts(found, given)):
        nodes = list(ast.walk(function))
        for stub in filter(is_stub_raise, nodes):
            has_return = any(isinstance(node, ast.Return) for node in nodes)
            advice = "Delete that line." if has_return else "Return your result in its place."
            words = f"Your code for {name} runs into the `raise` that is left from the stub."
            line = ast.get_source_segment(cell, stub) or ast.unparse(stub)
            return Unfinished("leftover raise", f"{words} {advice}", line)
    return None


def mistyped_name(name: str, cells: Sequence[str], exercises: Collection[str]) -> Unfinished | None:
    if not (found := mistyped_function(name, cells, exercises)):
        return None
    function, cell = found
    words = f"You defined {function.name}, but it must be named {name}."
    return Unfinished("misnamed", words, cell.split("\n")[function.lineno - 1].strip())


def newer_namesake(name: str, cells: Sequence[str], exercises: Collection[str]) -> list[str]:
    """A note, if what the kernel holds may be left from before its `def` was mistyped."""
    old = last_cell_with(name, cells)
    newer = list(itertools.takewhile(lambda cell: cell is not old, reversed(cells)))
    if not (found := old and mistyped_function(name, newer, exercises)):
        return []
    return [
        f"You have since defined {found[0].name}, and this check tried your older {name}. "
        "If that is a typo, correct it: grading will not have the older one."
    ]


def mistyped_function(
    name: str, cells: Sequence[str], exercises: Collection[str]
) -> tuple[ast.FunctionDef | ast.ClassDef, str] | None:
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


def attempted_functions(cell: str) -> list[ast.FunctionDef | ast.ClassDef]:
    """The functions and classes that hold more than a stub does."""
    found = [n for n in plain_statements(cell) if isinstance(n, ast.FunctionDef | ast.ClassDef)]
    return list(filter(attempted_parts, found))


def attempted_parts(
    definition: ast.FunctionDef | ast.ClassDef, given: Sequence[str] = ()
) -> list[ast.FunctionDef]:
    """The function itself, or the class's methods, as far as they have been attempted."""
    parts = definition.body if isinstance(definition, ast.ClassDef) else [definition]
    functions = (part for part in parts if isinstance(part, ast.FunctionDef))
    return [part for part in functions if not (is_stub(part) or adds_nothing(part, given))]
