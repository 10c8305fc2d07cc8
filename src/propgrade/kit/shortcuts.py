"""Finds a forbidden library call or loop in an exercise, or in a helper that it reaches."""

import ast
import importlib
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any

from propgrade.kit.imports import import_targets, split_at_module
from propgrade.kit.syntax import (
    DEFINITIONS,
    defaults_of,
    dotted_name,
    names_bound,
    names_used,
    outside_scopes,
    plain_statements,
    roots_used,
)

LOOPS: dict[type, str] = {ast.For: "for", ast.AsyncFor: "for", ast.While: "while"}
LOOPS |= dict.fromkeys((ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp), "for")


@dataclass(frozen=True)
class Use:
    """Where the student's code names something."""

    line: str = ""  # empty if the exercise is itself imported from a library
    default_of: tuple[str, str] | None = None  # a function and its parameter
    is_in_function: bool = False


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


def uses_in(node: ast.AST, lines: list[str]) -> Iterator[tuple[str, bool, Use]]:
    """Each name that a statement uses, and whether its own import gave it."""
    defaults = {
        (dotted_name(default), default.lineno): (getattr(function, "name", "<lambda>"), parameter)
        for function in ast.walk(node)
        for parameter, default in defaults_of(function).items()
    }
    for name, is_imported, number in names_used(node, annotations=False):
        default_of = defaults.pop((name, number), None)
        yield name, is_imported, Use(lines[number - 1].strip(), default_of, is_function(node))


def loops_in(node: ast.AST, lines: list[str]) -> Iterator[tuple[str, Use]]:
    parts: Iterable[Any] = ast.walk(node) if is_function(node) else ()
    for loop in (part for part in parts if type(part) in LOOPS):
        yield LOOPS[type(loop)], Use(lines[loop.lineno - 1].strip(), is_in_function=True)


def is_function(node: ast.AST) -> bool:
    """Or a class, whose code is in functions."""
    return isinstance(node, DEFINITIONS) or isinstance(getattr(node, "value", None), ast.Lambda)


def outside_uses(
    name: str,
    cells: Iterable[str],
    modules: Mapping[str, str],
    exported: Callable[[str], Collection[str]],
) -> Iterator[tuple[str, Use]]:
    """Every library name that `name` reaches, and every "for" and "while"."""
    spaces = {"": Namespace(cells)}

    def space(module: str) -> Namespace:
        if module not in spaces:
            spaces[module] = Namespace([modules[module]])
        return spaces[module]

    def provides(star: str, name: str) -> bool:
        if star not in modules:
            return name in exported(star)
        return name in space(star).imports or name in space(star).statements

    # Each name is looked up in a module, in the notebook (""), or among the modules (None).
    pending: list[tuple[str | None, str, Use]] = [("", name, Use())]
    seen: set[object] = set()
    while pending and len(seen) < 100_000:
        where, dotted, use = item = pending.pop()
        if item in seen:
            continue
        seen.add(item)
        root, dot, rest = dotted.partition(".")
        if where is None:
            module, inside = split_at_module(dotted, modules.__contains__)
            if not module:
                yield dotted, use
            elif inside:
                pending.append((module, inside, use))
        elif root in space(where).imports:
            pending.append((None, space(where).imports[root] + dot + rest, use))
        elif root not in space(where).statements:
            stars = (star for star in reversed(space(where).stars) if provides(star, root))
            pending.append((None, f"{next(stars, 'builtins')}.{dotted}", use))
        else:
            for node, lines in space(where).statements[root]:
                is_short = dotted.count(".") < 10  # `a = a.b` would grow for ever
                if isinstance(node, ast.Assign) and is_short and (alias := dotted_name(node.value)):
                    first_use = use if use.line else Use(lines[node.lineno - 1].strip())
                    pending.append((where, alias + dot + rest, first_use))
                elif node not in seen:
                    seen.add(node)
                    yield from loops_in(node, lines)
                    for used, is_imported, inner in uses_in(node, lines):
                        pending.append((None if is_imported else where, used, inner))


@dataclass
class Hit:
    """A use of something that a rule forbids. `words` are the rule's."""

    words: str
    name: str
    use: Use

    @property
    def rule(self) -> str:
        used = f"a {self.name} loop" if self.name in LOOPS.values() else self.name
        return f"This exercise must be solved without {self.words}, but it uses {used}:"

    @property
    def line(self) -> str:
        return self.use.line

    @property
    def story(self) -> list[tuple[str, str]]:
        return [("text", self.rule), ("code", self.line[:300])]


def is_forbidden(name: str, patterns: Iterable[str]) -> bool:
    return any(fnmatchcase(name, p) or fnmatchcase(name, f"{p}.*") for p in patterns)


def telling_words(forbid: Mapping[str, Sequence[str]]) -> set[str]:
    """Code that breaks a rule openly holds one of these."""
    endings = (pattern.rpartition(".")[2] for patterns in forbid.values() for pattern in patterns)
    return {re.split(r"[*?\[]", ending)[0] for ending in endings}


def find_shortcuts(
    name: str,
    forbid: Mapping[str, Sequence[str]],
    cells: Sequence[str],
    modules: Mapping[str, str],
    exported: Callable[[str], Collection[str]] = names_exported,
) -> list[Hit]:
    """Each line that breaks one of the exercise's rules."""
    text = "\n".join([*cells, *modules.values()])
    if not any(word in text for word in telling_words(forbid)):
        return []
    return [
        Hit(words, used, use)
        for used, use in outside_uses(name, cells, modules, exported)
        for words, patterns in forbid.items()
        if is_forbidden(used, patterns)
    ]
