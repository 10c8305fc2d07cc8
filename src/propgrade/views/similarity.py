"""Pairs of submissions that share code which few others have. They are leads, not verdicts."""

import ast
import builtins
import itertools
import keyword
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache

from copydetect.utils import get_document_fingerprints

K_GRAM, WINDOW = 30, 4  # characters of code, once names and layout are gone
LEAST_SHARED = 25  # fingerprints: about five lines
LEAST_SHARE = 0.6
KEPT_WORDS = {*keyword.kwlist, *vars(builtins), "np"}


@dataclass
class Pair:
    students: tuple[str, str]
    share: float  # of the unusual code of whichever has less
    exercises: list[str]


def skeleton(code: str) -> str:
    """A function's body without comments, docstring, layout or the names of its variables."""
    try:
        function = ast.parse(code).body[0]
        assert isinstance(function, ast.FunctionDef)
        text = ";".join(map(ast.unparse, function.body[bool(ast.get_docstring(function)) :]))
    except (SyntaxError, ValueError, RecursionError, MemoryError, IndexError, AssertionError):
        return ""
    text = re.sub(r"(?<![.\w])[^\W\d]\w*", lambda m: m[0] if m[0] in KEPT_WORDS else "v", text)
    return re.sub(r"\s", "", text)


def similar_pairs(work: Mapping[str, Mapping[str, str]], models: Iterable[str]) -> list[Pair]:
    """`work` is each student's code by exercise. An index keeps this linear in the class."""

    @cache
    def prints(text: str, window: int = WINDOW) -> set[int]:
        return (
            set(get_document_fingerprints(text, K_GRAM, window)[0])
            if len(text) > K_GRAM + window
            else set()
        )

    natural = set[int]().union(*(prints(skeleton(model), 1) for model in models))
    holders: dict[tuple[str, int], list[str]] = defaultdict(list)
    bare = cache(skeleton)
    for student, codes in work.items():
        for exercise, code in codes.items():
            for fingerprint in prints(bare(code)) - natural:
                holders[exercise, fingerprint].append(student)
    most = max(4, min(20, len(work) // 10))  # what more students share is not unusual
    groups = Counter((e, tuple(who)) for (e, _), who in holders.items() if len(who) <= most)
    unusual: Counter[str] = Counter()
    shared: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for (exercise, students), count in groups.items():
        unusual.update(dict.fromkeys(students, count))
        for pair in itertools.combinations(students, 2):
            shared[pair][exercise] += count
    pairs = [
        Pair(pair, counts.total() / min(unusual[s] for s in pair), [*counts])
        for pair, counts in sorted(shared.items(), key=lambda item: -item[1].total())
        if counts.total() >= LEAST_SHARED
    ]
    return [pair for pair in pairs if pair.share >= LEAST_SHARE]
