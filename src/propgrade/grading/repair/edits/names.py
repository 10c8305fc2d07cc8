"""Small edits of a name: another variable or attribute, or one that exists."""

import ast
import builtins
import difflib
from collections.abc import Collection, Iterator

from propgrade.grading.repair.source import CERTAIN, COMMON, LIKELY, RARE, REMOTE, Edit, Source
from propgrade.model.slips import Slip


def name_edits(source: Source, node: ast.Name, defined: Collection[str]) -> Iterator[Edit]:
    name = node.id
    if name in source.variables(node):
        yield from other_variables(source, node)
    elif name in defined or name in source.definitions or name == "self" or hasattr(builtins, name):
        if not (source.is_called(node) or isinstance(source.parents[node], ast.Attribute)):
            yield from other_variables(source, node)
    else:
        yield from known_names(source, node, defined)


def other_variables(source: Source, node: ast.Name) -> Iterator[Edit]:
    name, unused = node.id, source.unused(node)
    for other in (other for other in source.variables(node) if other != name):
        is_akin = other.lower().startswith(name.lower()) or name.startswith(other)
        rank = LIKELY if other in unused else COMMON if is_akin else REMOTE
        yield source.replace(node, other, Slip.VARIABLE, rank)


def known_names(source: Source, node: ast.Name, defined: Collection[str]) -> Iterator[Edit]:
    """A name that nothing defines is one slip, however often it is used."""
    name, variables = node.id, source.variables(node)
    close = difflib.get_close_matches(name, [*variables, *sorted(defined), *dir(builtins)], 2)
    others = [*close, *source.unused(node), *variables, f"np.{name}"]
    others += [repr(name), f"__import__({name!r})"]
    uses = (n for n in source.parents if isinstance(n, ast.Name) and n.id == name)
    spans = sorted(source.span(use) for use in uses if not source.is_variable(use))
    ends = [0, *(end for span in spans for end in span), len(source.bytes)]
    around = [source.bytes[start:end].decode() for start, end in zip(ends[::2], ends[1::2])]
    for other in dict.fromkeys(others):
        yield source.rewrite(other.join(around), node.lineno, Slip.UNKNOWN_NAME, CERTAIN)


def attribute_edits(source: Source, node: ast.AST) -> Iterator[Edit]:
    """In a class: another attribute of the object, or a `self.` that is missing."""
    attributes = source.attributes
    match node:
        case ast.Attribute(ast.Name("self"), name) if name in attributes:
            close = difflib.get_close_matches(name, attributes, 3)
            ranks = {a: LIKELY if a in close else RARE for a in attributes if a != name}
        case ast.Attribute(_, name, ast.Store()) if attributes and source.function_of(node):
            ranks = {name: LIKELY}
        case ast.Name(name) if name != "self" and source.function_of(node):
            ranks = {other: LIKELY for other in attributes if other.strip("_") == name}
        case ast.Call(ast.Attribute(_, "mean" | "std" | "min" | "max" | "unique")):
            ranks = dict.fromkeys(attributes, COMMON)  # worked out again, where `fit` had kept it
        case _:
            return
    for other, rank in ranks.items():
        yield source.replace(node, f"self.{other}", Slip.VARIABLE, rank)
