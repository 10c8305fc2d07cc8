"""The reference's definitions, rewritten as a notebook holds them."""

import ast
import copy
import inspect
import re
import textwrap
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from propgrade.author.markers import CLOSES, OPENS, parts_of, with_gaps
from propgrade.author.places import PACKAGES, Place
from propgrade.author.sources import CourseSource, Piece, check_flattens
from propgrade.kit.syntax import roots_used
from propgrade.model.errors import Problem

DECLARES = re.compile(r"\.(mistake|variation)\(")
UNSOLVED = "# YOUR CODE HERE\nraise NotImplementedError()"


def indented(*parts: str) -> str:
    return textwrap.indent("\n".join(filter(None, parts)), "    ")


def commented(words: str) -> str:
    return textwrap.indent(words, "# ", lambda line: True).replace("# \n", "#\n")


def as_docstring(words: str) -> str:
    escaped = words.replace("\\", "\\\\").replace('"""', '\\"\\"\\"')
    return f'"""{escaped}\n"""' if words else ""


def task_of(reference: Any, forbid: Mapping[str, object], place: Place) -> str:
    """The docstring that students get."""
    if not (words := inspect.cleandoc(reference.__doc__ or "")):
        raise Problem(f"{place}: {reference.__name__} needs a docstring: it is the task.")
    if forbid:
        rule = f"Rule: solve this without {' and without '.join(forbid)}."
        words += "\n\n" + textwrap.fill(rule, 92)
    return words


def with_helpers_inside(pieces: list[Piece]) -> str:
    *helpers, main = pieces
    top, _, rest = main.text.partition("\n")
    return "\n".join([top, *(indented(helper.text) + "\n" for helper in helpers), rest])


def helpers_behind(nodes: Iterable[ast.AST], helpers: list[Piece]) -> list[Piece]:
    """Each helper comes after those that it needs, so one pass backwards finds them all."""
    names, needed = {name for node in nodes for name in roots_used(node)}, list[Piece]()
    for helper in reversed(helpers):
        if helper.name in names:
            needed.insert(0, helper)
            names.update(roots_used(ast.parse(helper.text)))
    return needed


def skeleton_of(pieces: list[Piece]) -> list[Piece]:
    """Without the marked lines, and without the helpers that only those lines use."""
    *helpers, main = (replace(piece, text=with_gaps(piece.text)) for piece in pieces)
    try:
        given = helpers_behind([ast.parse(main.text)], helpers)
    except SyntaxError as error:
        raise Problem(
            f"{main.place}: without its marked lines, {main.name} is not Python ({error.msg}). "
            "Mark whole statements."
        ) from None
    for helper in filter(is_marked_whole, given):
        raise Problem(
            f"{helper.place}: {helper.name} is marked as a solution, but a given line of "
            f"{main.name} needs it. Put the markers inside it, or mark that line too."
        )
    return [*given, main]


def is_marked_whole(piece: Piece) -> bool:
    """Whether it stands between markers at the top level of its module."""
    above = piece.place.file.read_text("utf-8-sig").split("\n")[: piece.place.line]
    markers = [
        line for line in above if line[:1] == "#" and (OPENS.match(line) or CLOSES.match(line))
    ]
    return bool(markers and OPENS.match(markers[-1]))


def header(function: ast.FunctionDef, decorators: Callable[[str], bool]) -> str:
    """The `def` line without annotations, under those decorators that are wanted."""
    arguments = copy.deepcopy(function.args)
    for node in ast.walk(arguments):
        if isinstance(node, ast.arg):
            node.annotation = None
    kept = [f"@{text}" for text in map(ast.unparse, function.decorator_list) if decorators(text)]
    return "\n".join([*kept, f"def {function.name}({ast.unparse(arguments)}):"])


def body(function: ast.FunctionDef, text: str) -> str:
    """Without its docstring, and indented once. It keeps its layout and comments."""
    first = function.body[0]
    if first.lineno == function.lineno:
        return indented(*map(ast.unparse, function.body))
    lines = text.split("\n")
    start = (first.end_lineno or 0) if ast.get_docstring(function) else first.lineno - 1
    while lines[start - 1].lstrip()[:1] in ("#", ""):
        start -= 1
    margin = " " * function.col_offset
    own = [line.removeprefix(margin) for line in lines[start : function.end_lineno]]
    return "\n".join(own).strip("\n") or indented("pass")


@lru_cache(maxsize=256)
def bare(text: str, is_helper: bool) -> str:
    """A function or a class without annotations and docstrings. Anything else is as it was."""
    node = ast.parse(text).body[0]
    if isinstance(node, ast.FunctionDef):
        return f"{header(node, lambda d: is_helper and 'cache' in d)}\n{body(node, text)}"
    if isinstance(node, ast.ClassDef) and not is_helper:
        return rewritten_class(text, lambda method: body(method, text))
    return text


def rewritten_class(text: str, inside: Callable[[ast.FunctionDef], str], words: str = "") -> str:
    """`inside` gives each method's new body, or nothing to leave the method out."""
    node: Any = ast.parse(text).body[0]
    members = [as_docstring(words)]
    for member in node.body[bool(ast.get_docstring(node)) :]:
        if not isinstance(member, ast.FunctionDef):
            members.append(ast.unparse(member))
        elif new := inside(member):
            members.append(f"{header(member, lambda decorator: True)}\n{new}")
    node.body = [ast.Pass()]
    node.decorator_list = [d for d in node.decorator_list if not DECLARES.search(ast.unparse(d))]
    top = ast.unparse(node).rpartition("\n")[0]
    return top + "\n" + indented("\n\n".join(filter(None, members)) or "pass")


def pieces_of(
    course: CourseSource,
    definition: Any,
    provided: Sequence[str],
    place: Place,
    edits: Mapping[str, str],
) -> list[Piece]:
    """A definition after all that it reaches, with an answer's edits, which apply all at once."""
    name = definition.__name__
    found = dict.fromkeys(edits, 0)
    any_edit = "|".join(map(re.escape, sorted(edits, key=len, reverse=True)))

    def rewrite(piece: Piece) -> str:
        try:
            parts_of(piece.text)
        except Problem as problem:
            raise Problem(f"{piece.place}: {problem}") from None
        text = bare(piece.text, is_helper=piece.name != name)
        for old in edits:
            found[old] += text.count(old)
        if sum(map(text.count, edits)) > len(re.findall(any_edit, text)):
            raise Problem(f"{place}: two of these edits overlap. Make them one.")
        return re.sub(any_edit, lambda old: edits[old[0]], text) if edits else text

    start = [(Path(inspect.getfile(definition)), name)]
    try:
        pieces = course.gather(start, rewrite, provided=["np", *provided])
    except SyntaxError as error:
        raise Problem(f"{place}: the edited source is not Python: {error}") from None
    if not pieces:
        raise Problem(f"{place}: define {name} with `def` or `class`, at the top of its module.")
    for old, count in found.items():
        if count != 1:
            raise Problem(f"{place}: {old!r} is in the solution {count} times, not once.")
    check_flattens(pieces, [*PACKAGES, "propgrade"], f"the answer {name}")
    return pieces
