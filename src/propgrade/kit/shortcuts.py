"""Finds a forbidden library call in an exercise, or in a helper that it reaches."""

import ast
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fnmatch import fnmatchcase

from propgrade.kit.syntax import (
    DEFINITIONS,
    dotted_name,
    import_targets,
    names_bound,
    names_used,
    outside_scopes,
    plain_statements,
    roots_used,
)


class Namespace:
    """What each name of a notebook or module last stood for."""

    def __init__(self, cells: Iterable[str]) -> None:
        self.imports: dict[str, str] = {}
        self.stars: list[str] = []
        self.statements: dict[str, list[tuple[ast.AST, list[str]]]] = {}
        for cell in cells:
            lines = cell.replace("\r\n", "\n").replace("\r", "\n").split("\n")
            for statement in plain_statements(cell):
                self.add(statement, lines)

    def add(self, statement: ast.stmt, lines: list[str]) -> None:
        for node in outside_scopes(statement):
            for name, target in import_targets(node).items():
                if name == "*":
                    self.stars.append(target.removesuffix(".*"))
                else:
                    self.imports[name] = target
                    self.statements.pop(name, None)
            if isinstance(node, (*DEFINITIONS, ast.Assign, ast.AnnAssign)):
                used = [] if isinstance(node, DEFINITIONS) else roots_used(node)
                for name in names_bound(node):
                    earlier = self.statements.get(name, []) if name in used else []  # f = cache(f)
                    self.statements[name] = [*earlier[-20:], (node, lines)]
                    self.imports.pop(name, None)


def outside_uses(
    name: str, cells: Iterable[str], modules: Mapping[str, str]
) -> Iterator[tuple[str, str]]:
    """Every library name that `name` reaches, with the line that uses it."""
    spaces = {"": Namespace(cells)}
    pending: list[tuple[str | None, str, str]] = [("", name, "")]  # None: already resolved
    seen: set[tuple[str | None, object]] = set()
    while pending and len(seen) < 100_000:
        where, dotted, line = pending.pop()
        if (where, dotted) in seen:
            continue
        seen.add((where, dotted))
        root, dot, rest = dotted.partition(".")
        if where is None:
            if root not in modules:
                yield dotted, line
            elif rest:
                if root not in spaces:
                    spaces[root] = Namespace([modules[root]])
                pending.append((root, rest, line))
        elif root in spaces[where].imports:
            pending.append((None, spaces[where].imports[root] + dot + rest, line))
        elif root not in spaces[where].statements:
            pending += [(None, f"{star}.{dotted}", line) for star in spaces[where].stars]
            pending += [(None, f"builtins.{dotted}", line)]
        else:
            for node, lines in spaces[where].statements[root]:
                is_short = dotted.count(".") < 10  # `a = a.b` would grow for ever
                if isinstance(node, ast.Assign) and is_short and (alias := dotted_name(node.value)):
                    pending.append((where, alias + dot + rest, line or lines[node.lineno - 1]))
                elif (where, node) not in seen:
                    seen.add((where, node))
                    pending += [
                        (None if imported else where, used, lines[number - 1])
                        for used, imported, number in names_used(node)
                    ]


def find_shortcut(
    name: str,
    forbid: Mapping[str, Sequence[str]],
    cells: Iterable[str],
    modules: Mapping[str, str],
) -> list[tuple[str, str]]:
    """The rule that the exercise breaks and the line that breaks it; empty if there is none."""
    if forbid:
        for used, line in outside_uses(name, cells, modules):
            for words, patterns in forbid.items():
                if any(fnmatchcase(used, p) or fnmatchcase(used, f"{p}.*") for p in patterns):
                    rule = f"This exercise must be solved without {words}, but it uses {used}:"
                    return [("text", rule), ("code", line.strip()[:300])]
    return []
