"""Finds a forbidden library call in an exercise, or in a helper that it reaches."""

import ast
import importlib
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

from propgrade.kit.imports import import_targets, split_at_module
from propgrade.kit.syntax import (
    DEFINITIONS,
    dotted_name,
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


def names_exported(library: str) -> list[str]:
    """What `from library import *` binds."""
    try:
        module = importlib.import_module(library)
    except Exception:
        return []
    return list(getattr(module, "__all__", [name for name in vars(module) if name[0] != "_"]))


def outside_uses(
    name: str,
    cells: Iterable[str],
    modules: Mapping[str, str],
    exported: Callable[[str], Collection[str]],
) -> Iterator[tuple[str, str]]:
    """Every library name that `name` reaches, with the line that uses it."""
    spaces = {"": Namespace(cells)}

    def space(module: str) -> Namespace:
        if module not in spaces:
            spaces[module] = Namespace([modules[module]])
        return spaces[module]

    def provides(star: str, name: str) -> bool:
        if star not in modules:
            return name in exported(star)
        return name in space(star).imports or name in space(star).statements

    pending: list[tuple[str | None, str, str]] = [("", name, "")]  # None: it starts with a module
    seen: set[tuple[str | None, object, str]] = set()
    while pending and len(seen) < 100_000:
        where, dotted, line = pending.pop()
        if (where, dotted, line) in seen:
            continue
        seen.add((where, dotted, line))
        root, dot, rest = dotted.partition(".")
        if where is None:
            module, inside = split_at_module(dotted, modules.__contains__)
            if not module:
                yield dotted, line
            elif inside:
                pending.append((module, inside, line))
        elif root in space(where).imports:
            pending.append((None, space(where).imports[root] + dot + rest, line))
        elif root not in space(where).statements:
            stars = (star for star in reversed(space(where).stars) if provides(star, root))
            pending.append((None, f"{next(stars, 'builtins')}.{dotted}", line))
        else:
            for node, lines in space(where).statements[root]:
                is_short = dotted.count(".") < 10  # `a = a.b` would grow for ever
                if isinstance(node, ast.Assign) and is_short and (alias := dotted_name(node.value)):
                    pending.append((where, alias + dot + rest, line or lines[node.lineno - 1]))
                elif (where, node, "") not in seen:
                    seen.add((where, node, ""))
                    pending += [
                        (None if imported else where, used, lines[number - 1])
                        for used, imported, number in names_used(node, annotations=False)
                    ]


@dataclass
class Hit:
    rule: str
    line: str  # empty if the exercise is itself imported from the library

    @property
    def story(self) -> list[tuple[str, str]]:
        return [("text", self.rule), ("code", self.line[:300])]


def find_shortcuts(
    name: str,
    forbid: Mapping[str, Sequence[str]],
    cells: Sequence[str],
    modules: Mapping[str, str],
    exported: Callable[[str], Collection[str]] = names_exported,
) -> list[Hit]:
    """Each line that breaks one of the exercise's rules."""
    text = "\n".join([*cells, *modules.values()])
    endings = (pattern.rpartition(".")[2] for patterns in forbid.values() for pattern in patterns)
    if not any(re.split(r"[*?\[]", ending)[0] in text for ending in endings):
        return []
    return [
        Hit(f"This exercise must be solved without {words}, but it uses {used}:", line.strip())
        for used, line in outside_uses(name, cells, modules, exported)
        for words, patterns in forbid.items()
        if any(fnmatchcase(used, p) or fnmatchcase(used, f"{p}.*") for p in patterns)
    ]
