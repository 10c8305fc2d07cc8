"""Splits a cell into its top-level statements, and reads what each one needs and changes."""

import ast
import re
import textwrap
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache

from propgrade.kit.imports import modules_imported
from propgrade.kit.stubs import is_docstring, is_stub
from propgrade.kit.syntax import (
    BLOCK_START,
    DEFINITIONS,
    bindings,
    defaults_of,
    names_updated,
    names_used,
    parse_what_parses,
)

RUNS_A_NOTEBOOK = re.compile(r"^get_ipython\(\)\.run_line_magic\('run', .*\.ipynb")
IPYTHON_LINE = re.compile(r"(?m)^\s*[%!?]|= *[%!]|\?$")
MOST_IPYTHON = 300_000  # a cell's length times its magics: IPython reads it again for each
WRAPPING_MAGICS = ("time", "capture", "prun")  # what they wrap runs as it would without them
IDLE_MAGICS = """timeit matplotlib config pip conda mamba uv autoreload pinfo pinfo2 who whos ls pwd
    history precision xmode html markdown latex javascript""".split()  # noqa: SIM905
IDLE_COMMAND = re.compile(r"\s*(pip3? |conda |ls\b[^>;&|]*$)|autoreload$")
BINDING = re.compile(r"(?m)^(?:async def |def |class |type )? *(\w+) *[(\[:=]")  # where none parses
MAY_REPLACE = re.compile(r"\b(global|del|except|match)\b|:=")
LITERALS = (ast.Constant, ast.UnaryOp, ast.BinOp, ast.Tuple, ast.operator, ast.unaryop, ast.Load)


@dataclass(eq=False)
class Statement:
    """`node` is None for code that this Python cannot parse."""

    source: str
    node: ast.stmt | None = None

    def __post_init__(self) -> None:
        names = bindings(self.node) if self.node else dict.fromkeys(BINDING.findall(self.source))
        self.binds = set(names)
        self.imports = {name: target for name, target in names.items() if target}

    @cached_property
    def uses(self) -> list[tuple[str, bool]]:
        """Each dotted name that it or its functions read, and whether their own import gave it."""
        if self.node:
            return [(name, is_imported) for name, is_imported, _ in names_used(self.node)]
        return [(name, False) for name in re.findall(r"[^\W\d]\w*", self.source)]

    @cached_property
    def reads(self) -> set[str]:
        names = {name.partition(".")[0] for name, is_imported in self.uses if not is_imported}
        return names | names_updated(self.node) if self.node else names

    @cached_property
    def nodes(self) -> list[ast.AST]:
        return list(ast.walk(self.node)) if self.node else []

    @cached_property
    def replaces(self) -> set[str]:
        """The global names that it binds or deletes, and those that its functions may."""
        names = set(self.binds)
        if not MAY_REPLACE.search(self.source):
            return names
        is_top_level = not isinstance(self.node, DEFINITIONS)
        for node in self.nodes:
            match node:
                case ast.Global(declared):
                    names.update(declared)
                case (
                    ast.Name(name, ast.Del())
                    | ast.NamedExpr(ast.Name(name))
                    | ast.ExceptHandler(name=str(name))
                    | ast.MatchAs(name=str(name))
                ) if is_top_level:
                    names.add(name)
        return names

    @cached_property
    def libraries(self) -> list[str]:
        if RUNS_A_NOTEBOOK.search(self.source):
            return ["nbformat"]  # which IPython would load, slowly, on the student's time
        return list(modules_imported(self.node)) if self.node and "import" in self.source else []

    @property
    def is_function(self) -> bool:
        """Running a plain `def` runs none of its body."""
        return isinstance(self.node, ast.FunctionDef) and not self.node.decorator_list

    @property
    def is_definition(self) -> bool:
        return isinstance(self.node, DEFINITIONS) or bool(self.imports)

    @cached_property
    def is_constant(self) -> bool:
        """Whether it binds a function, a class, a library or a number, which no use changes."""
        if isinstance(self.node, ast.Assign):
            return is_literal(self.node.value)
        if isinstance(self.node, ast.FunctionDef):  # a default such as {} can be filled
            return self.is_function and all(map(is_literal, defaults_of(self.node).values()))
        if isinstance(self.node, ast.ClassDef):
            parts = (Statement("", part) for part in self.node.body if not is_docstring(part))
            return not self.node.decorator_list and all(part.is_constant for part in parts)
        return self.binds <= self.imports.keys()

    @property
    def is_block(self) -> bool:
        return hasattr(self.node, "body") and not isinstance(self.node, DEFINITIONS)

    @property
    def only_defines(self) -> bool:
        """Whether running it calls nothing."""
        has_bases = isinstance(self.node, ast.ClassDef) and (self.node.bases or self.node.keywords)
        return isinstance(self.node, DEFINITIONS) and self.is_constant and not has_bases

    @cached_property
    def is_stub(self) -> bool:
        return is_stub(self.node)

    @property
    def checked(self) -> str | None:
        """The exercise whose `check(…)` it calls."""
        match = re.search(r"""\bcheck\(\s*["'](\w+)""", self.source)
        return match[1] if match and not self.is_definition else None

    @property
    def may_bind_any(self) -> bool:
        """As `from module import *` and `%run` do."""
        return "*" in self.binds or bool(self.magic)

    @property
    def magic(self) -> list[str]:
        """IPython's method and its arguments, such as run_line_magic, cd and the folder."""
        match self.node:
            case ast.Expr(ast.Call(ast.Attribute(ast.Call(ast.Name("get_ipython")), method), args)):
                return [method, *(str(a.value) for a in args if isinstance(a, ast.Constant))]
        return []


def is_literal(value: ast.expr) -> bool:
    return all(isinstance(node, LITERALS) for node in ast.walk(value))


@lru_cache(maxsize=256)
def statements_in(cell: str) -> list[Statement]:
    return list(split(cell, depth=3))


def split(cell: str, depth: int) -> Iterator[Statement]:
    nodes, error = parse_what_parses(source := cell)
    if error:
        nodes, _ = parse_what_parses(source := as_python(cell))
    lines, end = source.split("\n"), 0
    for node, following in zip(nodes, [*nodes[1:], None]):
        start = min([node.lineno, *(d.lineno for d in getattr(node, "decorator_list", []))]) - 1
        yield from broken_blocks(lines[end:start])
        shares_a_line = start < end or (following and following.lineno == node.end_lineno)
        end = node.end_lineno or node.lineno
        own_lines = "\n".join(lines[start:end])
        statement = Statement(ast.unparse(node) if shares_a_line else own_lines, node)
        match statement.magic:
            case ["run_line_magic" | "run_cell_magic", name, *_, body] if name in WRAPPING_MAGICS:
                yield from split(body, depth - 1) if depth else [statement]
            case ["run_line_magic" | "run_cell_magic", name, *_] if name in IDLE_MAGICS:
                continue
            case ["system", command] | [_, "load_ext", command] if IDLE_COMMAND.match(command):
                continue
            case _:
                yield statement
    yield from broken_blocks(lines[end:])


def broken_blocks(lines: list[str]) -> Iterator[Statement]:
    """What lies between the statements that parse: comments, and perhaps code that does not."""
    if any(line.strip() and not line.lstrip().startswith("#") for line in lines):
        starts = [i for i, line in enumerate(lines) if i and BLOCK_START.match(line)][:20]
        for start, end in zip([0, *starts], [*starts, None]):
            if block := "\n".join(lines[start:end]).strip("\n"):
                yield Statement(block)


def as_python(cell: str) -> str:
    """IPython's own translation: magics become calls, and an indent or a pasted prompt goes."""
    from IPython.core.inputtransformer2 import TransformerManager

    if len(cell) * len(IPYTHON_LINE.findall(cell)) > MOST_IPYTHON:
        return textwrap.dedent(cell)
    try:
        with warnings.catch_warnings(action="ignore"):
            return str(TransformerManager().transform_cell(cell))  # type: ignore[no-untyped-call]
    except Exception:  # it has an error of its own for each kind of broken text
        return cell
