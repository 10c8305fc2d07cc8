"""Two laws of marking that graders can break: a further bug never raises a mark, and a forbidden
shortcut earns nothing."""

import fnmatch
import itertools
import pkgutil
import random
from collections.abc import Iterator, Sequence

from propgrade.author.exercise import Exercise, KnownAnswer
from propgrade.model.errors import Problem

PAIRS_PER_SEED = 2


def double_mistakes(
    exercise: Exercise, seeds: Sequence[int]
) -> Iterator[tuple[KnownAnswer, KnownAnswer, str]]:
    """Some pairs of its known mistakes, each with the source of an answer that makes both."""
    edited = [mistake for mistake in exercise.mistakes if not mistake.function]
    pairs = [(a, b) for a, b in itertools.combinations(edited, 2) if not a.edits.keys() & b.edits]
    random.Random(str(seeds)).shuffle(pairs)
    for first, second in pairs[: PAIRS_PER_SEED * len(seeds)]:
        both = KnownAnswer("both", {**first.edits, **second.edits}, place=first.place)
        try:
            source = exercise.source(both)
        except Problem:  # their edits overlap
            continue
        yield first, second, source


def is_raised(both: float, alone: Sequence[float], points: float) -> bool:
    """One mistake may hide the other, or the two may cancel. Neither is a further bug."""
    return both > min(alone) and both not in (*alone, points)


def idle_patterns(exercise: Exercise) -> Iterator[str]:
    """The patterns of its rules that match no name in their library, and so stop no shortcut."""
    for pattern in itertools.chain.from_iterable(exercise.forbid.values()):
        parent, _, last = pattern.rpartition(".")
        try:
            library = pkgutil.resolve_name(parent)
        except (ImportError, AttributeError, ValueError):  # not installed here, or not one name
            continue
        modules = [module.name for module in pkgutil.iter_modules(getattr(library, "__path__", []))]
        if not fnmatch.filter([*dir(library), *modules], last):
            yield pattern
