"""A digest of a law's strategy: of its code and all that it reaches, and of nothing else."""

import ast
import copy
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from propgrade.author.exercise import Law
from propgrade.author.places import PACKAGES, Place
from propgrade.build.sources import Library
from propgrade.kit.syntax import DEFINITIONS, local_names, names_used, roots_used
from propgrade.model.files import digest

DECLARING = ("law", "public", "mistake", "variation", "equivalent")


def strategy_digest(library: Library, law: Law, seed: int) -> str:
    """Comments, docstrings, annotations and layout do not count."""
    parts = [(law.place.file, node) for node in given_of(library, law)]
    helper = statement_at(library, law.place)
    if isinstance(helper, ast.FunctionDef) and helper.lineno < law.place.line:
        used = {name for _, node in parts for name in roots_used(node)}
        if used & local_names(helper).keys():  # the strategy is made in a helper, or handed to it
            for node in ast.walk(helper):
                if isinstance(node, ast.Assign | ast.For):
                    parts.append((law.place.file, getattr(node, "iter", node)))
            for at in law.callers:
                calls = calls_at(library, at)
                parts += [(at.file, given) for c in calls for given in (*c.args, *c.keywords)]
    seen: set[tuple[Path, str]] = set()
    for file, node in parts:
        for name, is_imported, _ in names_used(essence(node)):
            found = definitions(library, None if is_imported else file, name, seen)
            parts += [part for part in found if part not in parts]
    code = {ast.unparse(essence(node)) for _, node in parts}
    return digest(seed, law.cases, law.public, sorted(code))


def calls_at(library: Library, place: Place) -> list[ast.Call]:
    calls = (n for n in ast.walk(library.module(place.file).tree) if isinstance(n, ast.Call))
    return [call for call in calls if call.lineno <= place.line <= (call.end_lineno or 0)]


def declaring_calls(library: Library, law: Law) -> list[ast.Call]:
    calls = calls_at(library, law.place)
    return [call for call in calls if getattr(call.func, "attr", "") in ("law", "public")]


def given_of(library: Library, law: Law) -> list[ast.AST]:
    if law.arguments is not None:
        return [ast.Constant(", ".join(law.arguments)), *given_of_built_in(library, law)]
    calls = declaring_calls(library, law)
    named = [k.value for call in calls for k in call.keywords if k.arg in ("given", None)]
    return [*named, *(c.args[1] for c in calls if c.args[1:] and ast.unparse(c.func)[-3:] == "law")]


def given_of_built_in(library: Library, law: Law) -> list[ast.AST]:
    """The strategy goes by name, or among the positions after the exercise, beside the points."""
    calls = calls_at(library, law.place)
    named = [k.value for call in calls for k in call.keywords if k.arg in ("given", None)]
    placed = [arg for call in calls for arg in call.args[1:] if not isinstance(arg, ast.Constant)]
    is_named = any(k.arg == "given" for call in calls for k in call.keywords)
    return [*named] if is_named else [*named, *placed]


def statement_at(library: Library, place: Place) -> ast.stmt:
    statements = library.module(place.file).tree.body
    return next(node for node in statements if place.line <= (node.end_lineno or 0))


def definitions(
    library: Library, file: Path | None, dotted: str, seen: set[tuple[Path, str]]
) -> Iterator[tuple[Path, ast.AST]]:
    """The statements behind a name in a file. With no file, the name starts with its package."""
    if file is None:
        names = dotted.split(".")
        for length in range(len(names), 0, -1):
            if home := library.locate(".".join(names[:length])):
                whole = sorted(library.module(home).bindings)
                for name in [".".join(names[length:])] if names[length:] else whole:
                    yield from definitions(library, home, name, seen)
                return
        return
    if (file, dotted) in seen:
        return
    seen.add((file, dotted))
    module, (root, dot, rest) = library.module(file), dotted.partition(".")
    for node in module.bindings.get(root) or module.bindings.get("*", []):
        if isinstance(node, ast.Import):
            alias = next(a for a in node.names if (a.asname or a.name.partition(".")[0]) == root)
            yield from definitions(
                library, None, (alias.name if alias.asname else root) + dot + rest, seen
            )
        elif isinstance(node, ast.ImportFrom):
            name = next((a.name for a in node.names if a.asname == root), root)
            origin = f"{library.absolute(node, file)}.{name}"
            yield from definitions(library, None, origin + dot + rest, seen)
            if origin.partition(".")[0] not in PACKAGES:
                yield file, ast.Constant(origin)
        else:
            yield file, node
    yield from ((file, node) for node in module.tree.body if changes_in_place(node, root))


@cache
def changes_in_place(node: ast.stmt, name: str) -> bool:
    """As `SIZES.append(3)` and `TABLE[0] = 1` do."""
    if not isinstance(node, ast.Expr | ast.Assign | ast.AugAssign | ast.For):
        return False
    change = rf"(?m)^\s*{name}(\[.*\] *\S?= |\.(?!{'|'.join(DECLARING)})\w+(\(| \S?= ))"
    return bool(re.search(change, ast.unparse(node)))


@cache
def essence(node: ast.AST) -> ast.AST:
    node = copy.deepcopy(node)
    for part in ast.walk(node):
        if isinstance(part, DEFINITIONS) and ast.get_docstring(part):
            part.body = part.body[1:] or [ast.Pass()]
        if isinstance(part, ast.FunctionDef):
            part.returns = None
        elif isinstance(part, ast.arg):
            part.annotation = None
    return node


def format_1_digest(root: Path, law: Law, seed: int) -> str:
    """As cases of format 1 were labelled. It tells whether they still fit, and so can be kept."""
    library = Library(root, ["graders", "assignments"])
    calls = declaring_calls(library, law)
    parts: list[ast.AST] = [k.value for call in calls for k in call.keywords if k.arg == "given"]
    parts += [call.args[1] for call in calls if len(call.args) > 1 and not law.public]
    wanted = [(law.place.file, name) for part in parts for name in roots_used(part)]
    for piece in library.gather(wanted):
        module = library.locate(".".join(piece.text.split()[1:4:2])) if piece.is_import else None
        parts.append(library.module(module).tree if module else ast.parse(piece.text))
    code = [re.sub(r'(?s)""".*?"""|\s', "", ast.unparse(part)) for part in parts]
    return digest(seed, law.cases, law.public, sorted(code))
