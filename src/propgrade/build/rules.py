"""Refuses a rule that would be printed for students, and never apply."""

import builtins
import importlib.util
import keyword
import pkgutil
import re

import numpy as np

from propgrade.author.exercise import Exercise
from propgrade.kit.shortcuts import LOOPS
from propgrade.model.errors import Problem

ALIASES = {"np": "numpy", "pd": "pandas", "plt": "matplotlib.pyplot", "sp": "scipy"}
DOTTED = re.compile(r"[\w*?\[\]!-]+(\.[\w*?\[\]!-]+)*")
NO_LIBRARY = re.compile(r"(?i).*(loop|recursi|comprehension).*|[^a-z]*")
FORMS = 'A pattern is a name in a library, such as "numpy.linalg.eig*", or "for" or "while".'


def check_rules(exercise: Exercise) -> None:
    for words, patterns in exercise.forbid.items():
        if isinstance(patterns, str) or not patterns:
            raise Problem(f"{exercise.place}: the rule against {words} needs a list of patterns.")
        for pattern in patterns:
            if advice := why_it_never_matches(pattern):
                raise Problem(f"{exercise.place}: {pattern!r} would forbid nothing. {advice}")


def why_it_never_matches(pattern: str) -> str:
    """Empty if it may. A library that is not installed here may be at home, so it passes."""
    root = str(pattern).partition(".")[0]
    if pattern in LOOPS.values():
        return ""
    if not DOTTED.fullmatch(str(pattern)) or keyword.iskeyword(root):
        return FORMS
    if root.isidentifier() and importlib.util.find_spec(root):
        return missing_part(pattern)
    if root in ALIASES:
        return f"Write {ALIASES[root] + pattern.removeprefix(root)!r}."
    for library in builtins, np:
        if hasattr(library, root):
            return f"Name its library too, as in '{library.__name__}.{pattern}'."
    return FORMS if NO_LIBRARY.fullmatch(root) and root != "*" else ""


def missing_part(pattern: str) -> str:
    literal = re.sub(r"\.[^.]*[*?\[].*", "", pattern)
    try:
        if "." in literal:
            pkgutil.resolve_name(literal)
    except (ImportError, AttributeError, ValueError):
        return f"There is no {literal}."
    return ""
