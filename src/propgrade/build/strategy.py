"""A digest of a law's strategy: of its code and all that it reaches, and of nothing else."""

import ast
import copy
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from propgrade.author.exercise import Law
from propgrade.author.places import PACKAGES, Place
from propgrade.author.sources import CourseSource
from propgrade.kit.imports import import_targets, split_at_module
from propgrade.kit.syntax import DEFINITIONS, local_names, names_used, roots_used
from propgrade.model.files import digest

DECLARING = ("law", "public", "mistake", "variation", "equivalent")

unparsed = cache(ast.unparse)  # most laws reach the same statements


def strategy_digest(source: CourseSource, law: Law, seed: int) -> str:
    """Comments, docstrings, annotations and layout do not count."""
    parts = [(law.place.file, node) for node in given_of(source, law)]
    parts += from_helper(source, law, {name for _, node in parts for name in roots_used(node)})
    seen: set[tuple[Path, str]] = set()
    for file, node in parts:
        for name, is_imported, _ in names_used(without_notes(node)):
            found = definitions(source, None if is_imported else file, name, seen)
            parts += [part for part in found if part not in parts]
    code = {unparsed(without_notes(node)) for _, node in parts}
    return digest(seed, law.cases, law.public, sorted(code))


def from_helper(source: CourseSource, law: Law, used: set[str]) -> Iterator[tuple[Path, ast.AST]]:
    """Where a helper declares the law, and its strategy uses the helper's own names: all that the
    helper assigns, and all that it is handed."""
    helper = statement_at(source, law.place)
    is_helper = isinstance(helper, ast.FunctionDef) and helper.lineno < law.place.line
    if not (is_helper and used & local_names(helper).keys()):
        return
    for node in ast.walk(helper):
        if isinstance(node, ast.Assign | ast.For):
            yield law.place.file, getattr(node, "iter", node)
    for caller in law.callers:
        for call in calls_at(source, caller):
            yield from ((caller.file, given) for given in (*call.args, *call.keywords))


def calls_at(source: CourseSource, place: Place) -> list[ast.Call]:
    calls = calls_in(source.module(place.file).tree)
    return [call for call in calls if call.lineno <= place.line <= (call.end_lineno or 0)]


@cache
def calls_in(tree: ast.Module) -> list[ast.Call]:
    return [node for node in ast.walk(tree) if isinstance(node, ast.Call)]


def declaring_calls(source: CourseSource, law: Law) -> list[ast.Call]:
    calls = calls_at(source, law.place)
    return [call for call in calls if getattr(call.func, "attr", "") in ("law", "public")]


def given_of(source: CourseSource, law: Law) -> list[ast.AST]:
    if law.arguments is not None:
        return [ast.Constant(", ".join(law.arguments)), *given_of_built_in(source, law)]
    calls = declaring_calls(source, law)
    named = [k.value for call in calls for k in call.keywords if k.arg in ("given", None)]
    return [*named, *(c.args[1] for c in calls if c.args[1:] and ast.unparse(c.func)[-3:] == "law")]


def given_of_built_in(source: CourseSource, law: Law) -> list[ast.AST]:
    """The strategy goes by name, or among the positions after the exercise, beside the points."""
    calls = calls_at(source, law.place)
    named = [k.value for call in calls for k in call.keywords if k.arg in ("given", None)]
    placed = [arg for call in calls for arg in call.args[1:] if not isinstance(arg, ast.Constant)]
    is_named = any(k.arg == "given" for call in calls for k in call.keywords)
    return [*named] if is_named else [*named, *placed]


def statement_at(source: CourseSource, place: Place) -> ast.stmt:
    statements = source.module(place.file).tree.body
    return next(node for node in statements if place.line <= (node.end_lineno or 0))


def definitions(
    source: CourseSource, file: Path | None, dotted: str, seen: set[tuple[Path, str]]
) -> Iterator[tuple[Path, ast.AST]]:
    """The statements behind a name in a file. With no file, the name starts with its package."""
    if file is None:
        module_name, inside = split_at_module(dotted, source.locate)
        if home := source.locate(module_name):
            for name in [inside] if inside else sorted(source.module(home).bindings):
                yield from definitions(source, home, name, seen)
        return
    if (file, dotted) in seen:
        return
    seen.add((file, dotted))
    module, (root, dot, rest) = source.module(file), dotted.partition(".")
    for node in module.bindings.get(root) or module.bindings.get("*", []):
        if isinstance(node, ast.Import | ast.ImportFrom):
            targets = import_targets(node, source.package_of(file))
            target = targets.get(root) or targets["*"].removesuffix("*") + root
            yield from definitions(source, None, target + dot + rest, seen)
            if isinstance(node, ast.ImportFrom) and target.partition(".")[0] not in PACKAGES:
                yield file, ast.Constant(target)
        else:
            yield file, node
    yield from ((file, node) for node in module.tree.body if changes_in_place(node, root))


@cache
def changes_in_place(node: ast.stmt, name: str) -> bool:
    """As `SIZES.append(3)` and `TABLE[0] = 1` do."""
    if not isinstance(node, ast.Expr | ast.Assign | ast.AugAssign | ast.For):
        return False
    change = rf"(?m)^\s*{name}(\[.*\] *\S?= |\.(?!{'|'.join(DECLARING)})\w+(\(| \S?= ))"
    return bool(re.search(change, unparsed(node)))


@cache
def without_notes(node: ast.AST) -> ast.AST:
    """A copy without docstrings and annotations."""
    node = copy.deepcopy(node)
    for part in ast.walk(node):
        if isinstance(part, DEFINITIONS) and ast.get_docstring(part):
            part.body = part.body[1:] or [ast.Pass()]
        if isinstance(part, ast.FunctionDef):
            part.returns = None
        elif isinstance(part, ast.arg):
            part.annotation = None
    return node
