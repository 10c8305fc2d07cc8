"""Reads Python without running it: a cell's statements, and the names they bind and use."""

import ast
import re
import warnings
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from propgrade.kit.imports import import_targets

DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
SCOPES = (
    *(ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda),
    *(ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp),
)
BLOCK_START = re.compile(r"""(?!(?:else|elif|except|finally)\b)[^\s#)\]}]""")


def parse_what_parses(source: str) -> tuple[list[ast.stmt], SyntaxError | None]:
    """A cell's statements, less each top-level block with a syntax error, and the first error."""
    lines, first = re.split(r"\r\n?|\n", source), None
    for _ in range(20):
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                return ast.parse("\n".join(lines)).body, first
        except SyntaxError as error:
            first = first or error
            header = re.search(r"^expected an indented block .* line (\d+)", error.msg)
            at = min(int(header[1]) if header else error.lineno or 1, len(lines)) - 1
        except (ValueError, RecursionError, MemoryError):
            return [], SyntaxError("this cell is too deeply nested, or is not text")
        starts = [i for i, line in enumerate(lines) if BLOCK_START.match(line)]
        begin = max((i for i in starts if i <= at), default=0)
        end = min((i for i in starts if i > at), default=len(lines))
        lines[begin:end] = [""] * (end - begin)
    return [], first


def parses(source: str) -> bool:
    return parse_what_parses(source)[1] is None


@lru_cache(maxsize=64)
def plain_statements(source: str) -> list[ast.stmt]:
    """A cell's statements, with IPython's own lines taken out."""
    statements, error = parse_what_parses(source)
    if error is None:
        return statements
    indent = re.match(r"\s*?([ \t]*)(?:\S|$)", source)  # IPython drops that of the first line
    source = re.sub(rf"(?m)^{indent[1] if indent else ''}", "", source)
    source = re.sub(r"(?m)^([ \t]*)%time(?:it)? +", r"\1", source)
    return parse_what_parses(re.sub(r"(?m)^([ \t]*)(?:%%?\w|![^=]).*", r"\1pass", source))[0]


def children(node: ast.AST) -> list[ast.AST]:
    """As `ast.iter_child_nodes`, but quicker, and without operators and other bare markers."""
    found: list[Any] = []
    for name in node._fields:
        value = getattr(node, name, None)
        found += value if type(value) is list else (value,)
    return [child for child in found if getattr(child, "_fields", None)]


def outside_scopes(node: ast.AST) -> Iterator[ast.AST]:
    """The nodes under this one, down to but not into functions, classes and comprehensions."""
    pending = [node]
    while pending:
        node = pending.pop()
        yield node
        if not isinstance(node, (*SCOPES, ast.ClassDef, ast.Name, ast.Constant)):
            pending += children(node)


def bindings(statement: ast.AST) -> dict[str, str | None]:
    """The names that a statement binds, each with its target if it is an import."""
    names: dict[str, str | None] = {}
    for node in outside_scopes(statement):
        if isinstance(node, ast.Name):
            if isinstance(node.ctx, ast.Store):
                names.setdefault(node.id)
        elif isinstance(node, DEFINITIONS):
            names.setdefault(node.name)
        elif isinstance(node, ast.arg):
            names.setdefault(node.arg)
        elif isinstance(node, (ast.Import, ast.ImportFrom)):
            names.update(import_targets(node))
    return names


def names_bound(statement: ast.AST) -> set[str]:
    return set(bindings(statement))


def names_used(statement: ast.AST, annotations: bool = True) -> Iterator[tuple[str, bool, int]]:
    """Each dotted name read from outside: the name, whether a local import gave it, its line."""
    pending: list[tuple[ast.AST, dict[str, str | None]]] = [(statement, {})]
    outer: dict[ast.AST, dict[str, str | None]] = {}
    while pending:
        node, local = pending.pop()
        local = outer.pop(node, local)
        if isinstance(node, SCOPES):
            outer.update(dict.fromkeys(run_outside(node), local))
            local = local | local_names(node)
        if isinstance(node, (ast.Name, ast.Attribute, ast.Call)) and (name := dotted_name(node)):
            root, dot, rest = name.partition(".")
            if target := local.get(root, root):
                yield target + dot + rest, root in local, node.lineno
        else:
            hint = None if annotations else getattr(node, "annotation", getattr(node, "returns", 0))
            pending += [(child, local) for child in children(node) if child is not hint]


def defaults_of(function: ast.AST) -> dict[str, ast.expr]:
    """By parameter. Other nodes than functions have none."""
    if not isinstance(args := getattr(function, "args", None), ast.arguments):
        return {}
    by_position = zip(reversed([*args.posonlyargs, *args.args]), reversed(args.defaults))
    pairs = [*by_position, *zip(args.kwonlyargs, args.kw_defaults)]
    return {parameter.arg: default for parameter, default in pairs if default}


def run_outside(scope: ast.AST) -> list[ast.AST]:
    """The parts of a function or a comprehension that do not see its own names."""
    first_loop = getattr(scope, "generators", [])[:1]
    decorators = getattr(scope, "decorator_list", [])
    return [*defaults_of(scope).values(), *decorators, *(loop.iter for loop in first_loop)]


def local_names(scope: ast.AST) -> dict[str, str | None]:
    """A scope's own names, each with its target if it is an import."""
    local = bindings(ast.Module(children(scope), []))  # type: ignore[arg-type]
    blocks = [scope]
    for block in blocks:
        if isinstance(block, ast.Global):
            local = {name: target for name, target in local.items() if name not in block.names}
        for part in "body", "orelse":
            inner = getattr(block, part, None)
            blocks += [s for s in inner if not isinstance(s, SCOPES)] if type(inner) is list else []
    return local


def dotted_name(node: ast.AST) -> str | None:
    parts: list[str] = []
    while True:
        match node:
            case ast.Name(id=name, ctx=ast.Load()):
                return ".".join([name, *reversed(parts)])
            case ast.Attribute(value=node, attr=part):
                parts.append(part)
            case ast.Call(func=ast.Name(id="getattr"), args=[node, ast.Constant(value=str(part))]):
                parts.append(part)
            case _:
                return None


def roots_used(tree: ast.AST) -> list[str]:
    """The global names that a piece of code reads."""
    read = {name.partition(".")[0] for name, local, _ in names_used(tree) if not local}
    return sorted(read | names_updated(tree))


def names_updated(node: ast.AST, is_local: bool = False) -> set[str]:
    """The global names whose old values it may need although it binds them, as `n += 1` does."""
    match node:
        case ast.Global(declared):
            return set(declared)
        case ast.AugAssign(ast.Name(name)) if not is_local:
            return {name}
    if isinstance(node, DEFINITIONS):
        is_local = not isinstance(node, ast.ClassDef)
    inner = (child for child in children(node) if not isinstance(child, ast.expr))
    return {name for child in inner for name in names_updated(child, is_local)}
