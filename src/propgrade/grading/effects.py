"""What a piece of code may do besides working out values from names."""

import ast
import builtins
import re
from collections.abc import Iterator, Mapping
from enum import Flag, auto

from propgrade.grading.statements import Statement

# These libraries only compute or draw, but for the functions that WRITES matches. Of any other
# library, and of the student's own modules, nothing is assumed.
KNOWN_LIBRARIES = re.compile(
    r"(numpy|scipy|math|matplotlib|mpl_toolkits|seaborn|plotly|pandas|sklearn|torch|sympy|tqdm|time"
    r"|timeit|random|itertools|functools|collections|statistics|copy|typing|pprint|dataclasses"
    r"|operator|fractions|heapq|IPython\.display|\w+_support)\b"
)
WRITES = re.compile(
    r"save(?!fig)|dump|write|extract(all)?$|memmap|ExcelWriter|HDFStore|seterr|set_string_function"
    r"|to_?(file|csv|json|pickle|parquet|excel|hdf|feather|sql|stata|xml|html|latex|orc)"
    r"|(re)?set_(printoptions|option|config|default|grad)|__(dict|globals|code|setattr|class)__"
)
REACHES_OUTSIDE = {"open", "setattr", "delattr", "get_ipython", "cd", "__import__", "__builtins__"}
LOOKS_UP_NAMES = re.compile(r"(eval|exec|globals|locals|vars|dir|__main__|sys\.modules)\b")
HISTORY = re.compile(r"In|Out|_+|_i*\d*")
DRAWS = re.compile(r"(numpy\.)?random\.(?!default_rng|Generator|Random)|scipy|sklearn|torch")
DRAWING_METHODS = {"sample", "rvs"}
DRAWS_FIGURES = re.compile(r"matplotlib|seaborn|\w+_support")


class Effect(Flag):
    NONE = 0
    OUTSIDE = auto()  # it may change a file, a library, a class or anything else that has no name
    READS_ANYTHING = auto()  # it finds names as it runs
    RANDOM = auto()  # it may seed, or draw from, a generator that all code shares
    FIGURES = auto()


def effects_of(statement: Statement, bound: Mapping[str, set[str]]) -> Effect:
    """Those of its own code, with its functions' bodies. `bound` has each name of the notebook,
    with what it is imported as."""
    found = Effect.NONE
    names = [*statement.imports.values(), *library_names(statement, bound)]
    attributes = set(re.findall(r"\.(\w+)", statement.source))
    unbound = statement.reads - bound.keys()
    words = attributes | {name.rpartition(".")[2] for name in names}
    if any(map(LOOKS_UP_NAMES.match, [*unbound, *names])):
        found |= Effect.OUTSIDE | Effect.READS_ANYTHING
    if any(map(HISTORY.fullmatch, unbound)):
        found |= Effect.READS_ANYTHING
    if (
        not statement.node
        or "*" in statement.binds
        or unbound & REACHES_OUTSIDE
        or not all(map(KNOWN_LIBRARIES.match, names))
        or any(map(WRITES.match, words))
        or (attributes and any(map(sets_an_attribute, statement.nodes)))
    ):
        found |= Effect.OUTSIDE
    used = names[len(statement.imports) :]
    if any(map(DRAWS.match, used)) or attributes & DRAWING_METHODS:
        found |= Effect.RANDOM
    if any(map(DRAWS_FIGURES.match, used)) or "plot" in attributes:
        found |= Effect.FIGURES
    return found


def library_names(statement: Statement, bound: Mapping[str, set[str]]) -> Iterator[str]:
    """What each imported name that it uses may stand for, such as numpy.linalg.eigh."""
    for name, is_imported in statement.uses:
        root, dot, rest = name.partition(".")
        if is_imported:
            yield name
        elif root in bound:
            yield from (target + dot + rest for target in bound[root])
        elif not hasattr(builtins, root):
            yield from (star.removesuffix("*") + name for star in bound.get("*", ()))


def sets_an_attribute(node: ast.AST) -> bool:
    """Of something that may be a class, a function or a module. `self` is none of those."""
    if not isinstance(node, ast.Attribute) or isinstance(node.ctx, ast.Load):
        return False
    is_of_a_table = node.attr in ("columns", "index", "name")
    return not (is_of_a_table or getattr(node.value, "id", None) == "self")
