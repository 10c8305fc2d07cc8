"""Lifts definitions out of modules, with everything that they reach."""

import ast
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from propgrade.author.places import PACKAGES, Place
from propgrade.kit.imports import files_of, import_targets, modules_imported
from propgrade.kit.syntax import names_bound, roots_used
from propgrade.model.errors import Problem
from propgrade.model.home import ENGINE


@dataclass(frozen=True)
class Piece:
    """One top-level statement."""

    name: str
    text: str
    place: Place
    is_import: bool = False


@dataclass
class Module:
    lines: list[str]
    tree: ast.Module
    bindings: dict[str, list[ast.stmt]]

    @classmethod
    @lru_cache(maxsize=256)
    def of(cls, text: str) -> "Module":
        module = cls(text.split("\n"), ast.parse(text), {})
        for statement in module.tree.body:
            for name in names_bound(statement):
                module.bindings.setdefault(name, []).append(statement)
        return module

    def text_of(self, node: ast.stmt) -> str:
        first = min([node.lineno, *(d.lineno for d in getattr(node, "decorator_list", []))])
        return "\n".join(self.lines[first - 1 : node.end_lineno])


class CourseSource:
    """A course's source. Imports from the packages in `followed` give way to their definitions."""

    def __init__(self, root: Path, followed: Sequence[str] = PACKAGES) -> None:
        self.root, self.followed = root, followed
        self.modules: dict[Path, Module] = {}

    def module(self, file: Path) -> Module:
        if file not in self.modules:
            self.modules[file] = Module.of(file.read_text("utf-8-sig"))
        return self.modules[file]

    def locate(self, dotted: str) -> Path | None:
        if any(f"{dotted}.".startswith(f"{package}.") for package in self.followed):
            base = ENGINE.parent if dotted.startswith("propgrade") else self.root
            return next(filter(Path.is_file, (base / name for name in files_of(dotted))), None)
        return None

    def gather(
        self,
        wanted: Iterable[tuple[Path, str]],
        rewrite: Callable[[Piece], str] = lambda piece: piece.text,
        provided: Iterable[str] = (),
    ) -> list[Piece]:
        """The named definitions, each after those that it needs, less the `provided` names."""
        pieces: list[Piece] = []
        seen: set[tuple[Path, str | int]] = set()
        skipped = set(provided)

        def visit(file: Path, name: str) -> None:
            if name in skipped or (file, name) in seen:
                return
            seen.add((file, name))
            module = self.module(file)
            for node in module.bindings.get(name, []):
                place = Place(file, node.lineno)
                if isinstance(node, ast.Import | ast.ImportFrom):
                    visit_import(node, name, place)
                elif (file, node.lineno) not in seen:
                    seen.add((file, node.lineno))
                    text = rewrite(Piece(name, module.text_of(node), place))
                    for used in roots_in(text):
                        visit(file, used)
                    pieces.append(Piece(name, text, place))

        def visit_import(node: ast.Import | ast.ImportFrom, name: str, place: Place) -> None:
            target = import_targets(node, self.package_of(place.file))[name]
            module, _, original = target.rpartition(".")
            file = self.locate(module) if isinstance(node, ast.ImportFrom) else None
            if file and original in self.module(file).bindings:
                visit(file, original)
                if original != name:
                    pieces.append(Piece(name, f"{name} = {original}", place))
            else:
                lines = imports_of(name, node, module)
                pieces.extend(Piece(name, line, place, is_import=True) for line in lines)

        for file, name in wanted:
            visit(file, name)
        return list({piece.text: piece for piece in pieces}.values())

    def reached_from(self, file: Path, code: Iterable[ast.AST]) -> list[ast.AST]:
        """The definitions behind some code in a file. A module that is imported counts whole."""
        found: list[ast.AST] = []
        for piece in self.gather((file, name) for node in code for name in roots_used(node)):
            module = self.locate(".".join(piece.text.split()[1:4:2])) if piece.is_import else None
            found.append(self.module(module).tree if module else ast.parse(piece.text))
        return found

    def package_of(self, file: Path) -> tuple[str, ...]:
        """The engine's own files import nothing relatively."""
        return file.parent.relative_to(self.root).parts if file.is_relative_to(self.root) else ()


@lru_cache(maxsize=2048)  # most answers, and all support files, have the same pieces
def roots_in(text: str) -> list[str]:
    return roots_used(ast.parse(text))


@lru_cache(maxsize=2048)
def modules_in(text: str) -> list[str]:
    return list(modules_imported(ast.parse(text)))


def imports_of(name: str, node: ast.Import | ast.ImportFrom, module: str) -> Iterator[str]:
    """The parts of an import that bind one name, each as a statement of its own."""
    for alias in node.names:
        if (alias.asname or alias.name.partition(".")[0]) == name:
            is_plain = isinstance(node, ast.Import)
            yield ast.unparse(
                ast.Import([alias]) if is_plain else ast.ImportFrom(module, [alias], 0)
            )


def check_flattens(pieces: Sequence[Piece], barred: Sequence[str], what: str) -> None:
    """Raises Problem unless the pieces can share one namespace, with no barred import."""
    first: dict[str, Piece] = {}
    for piece in pieces:
        other = first.setdefault(piece.name, piece)
        if other.place.file != piece.place.file and not (piece.is_import and other.is_import):
            raise Problem(
                f"{piece.place}: {what} needs this {piece.name} and the one at {other.place}. "
                "Rename one."
            )
        for module in modules_in(piece.text):
            if module.partition(".")[0] in barred:
                raise Problem(
                    f"{piece.place}: {what} cannot import {module}. It must stand alone; "
                    "import a shared helper by name, as in `from module import helper`."
                )
