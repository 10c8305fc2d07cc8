"""Lines that are suspect by their text alone. Such a clue is weak, so it only backs a guess."""

import ast
import difflib
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence

from propgrade.grading.repair.source import Line, Source, parameters
from propgrade.grading.steps.flow import Flow, name_called
from propgrade.grading.steps.operations import likeness, operation
from propgrade.model.bundle.contents import KnownWork

PLACEHOLDER = re.compile(r"^\s*(pass|\.\.\.|raise NotImplementedError.*)\s*(#|$)|#.*\b(TODO|FIXME)")
ALIKE = 0.4  # two lines, by the share of their parts that they have in common


def unfinished_lines(sources: Sequence[Source]) -> Iterator[Line]:
    """A placeholder, or a note of what is left to do with the statement that follows it."""
    for index, source in enumerate(sources):
        for number, text in enumerate(source.lines, 1):
            if PLACEHOLDER.search(text):
                yield index, number
                if text.lstrip().startswith("#"):
                    starts = (n.lineno for n in source.parents if isinstance(n, ast.stmt))
                    yield index, min((at for at in starts if at > number), default=number)


def unusual_lines(flow: Flow, known: KnownWork) -> Iterator[Line]:
    """Those that call a function that no right answer calls."""
    usual = {"", *(name for right in known.operations for name in right)}
    for line in sorted(flow.live):
        if any(isinstance(n, ast.Call) and operation(n) not in usual for n in flow.nodes[line]):
            yield line


def lines_like_mistake(flow: Flow, mistake: str, reference: str) -> list[Line]:
    """Those that are like a line in which a known mistake leaves the reference, most alike first.
    Where it only drops lines, the one before them stands in."""
    right, wrong = ([*parts_by_line(Flow([Source(t)], "")).values()] for t in (reference, mistake))
    changes = difflib.SequenceMatcher(None, right, wrong, autojunk=False).get_opcodes()
    spans = (slice(i - (i == j), j) for kind, _, _, i, j in changes if kind != "equal")
    changed = [Counter(parts) for span in spans for parts in wrong[span]]
    scores = {
        line: max((likeness(Counter(own), parts) for parts in changed), default=0)
        for line, own in parts_by_line(flow).items()
    }
    return sorted((line for line in scores if scores[line] >= ALIKE), key=lambda at: -scores[at])


def parts_by_line(flow: Flow) -> dict[Line, tuple[str, ...]]:
    """What each statement is made of, without the names that its author chose."""
    functions = (n[0] for n in flow.nodes.values() if isinstance(n[0], ast.FunctionDef))
    given = {name for function in functions for name in parameters(function)}
    return {
        line: tuple(filter(None, (part(node, given) for node in nodes)))
        for line, nodes in sorted(flow.nodes.items())
        if not isinstance(nodes[0], ast.FunctionDef | ast.ClassDef)
    }


def part(node: ast.AST, given: Collection[str]) -> str:
    match node:
        case ast.Name(name):
            return name if name in given else ""
        case ast.Constant(value):
            return repr(value)
        case ast.Call():
            return operation(node) or name_called(node)
        case ast.keyword(name):
            return name or ""
        case ast.cmpop() | ast.Subscript() | ast.If() | ast.Return() | ast.Break() | ast.USub():
            return type(node).__name__
    return operation(node)
