"""Students who share code that few others have. They are leads, not verdicts.

docs/class-report.md explains the method.
"""

import ast
import builtins
import itertools
import keyword
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache

from copydetect.utils import get_document_fingerprints

K_GRAM, WINDOW = 30, 4  # characters of a skeleton
LEAST_LENGTH = 150  # of a skeleton: many would write a shorter answer alike
MAX_LENGTH = 20_000  # characters of one answer; a longer one is not compared
LEAST_SHARED = 40  # fingerprints
LEAST_SHARE = 0.6
KEPT_WORDS = {*keyword.kwlist, *vars(builtins), "np"}
MAGIC = re.compile(r"(?m)^[%!].*")
STRING = re.compile(r"""'(?:\\.|[^'\\\n])*+'|"(?:\\.|[^"\\\n])*+\"""")
NAME = re.compile(r"(?<![.\w])[^\W\d]\w*")
DATA = re.compile(r"(?:True|False|None|[-\d.,:()\[\]{}]){20,}")  # numbers and strings, in bulk


@dataclass
class Match:
    """Students who are joined by similar pairs, and the pair with most in common."""

    students: list[str]
    pair: tuple[str, str]
    share: float  # of the unusual code of whichever of the pair has less
    exercises: list[str]


def skeleton(code: str) -> str:
    """Code without its comments, signatures, data, layout or the names of its variables."""
    try:
        text = ";".join(map(ast.unparse, statements(ast.parse(MAGIC.sub("", code)).body)))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return ""
    text = NAME.sub(lambda name: name[0] if name[0] in KEPT_WORDS else "v", STRING.sub("0", text))
    return DATA.sub("0", re.sub(r"\s", "", text))


def statements(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    """Those that do the work, from inside functions and classes too."""
    for statement in body:
        match statement:
            case ast.FunctionDef() | ast.ClassDef():
                yield from statements(statement.body)
            case ast.Import() | ast.ImportFrom() | ast.Pass() | ast.Expr(ast.Constant()):
                pass
            case _:
                yield statement


def is_comparable(code: str) -> bool:
    return LEAST_LENGTH <= len(code) <= MAX_LENGTH


def fingerprints(text: str, window: int) -> set[int]:
    is_long_enough = len(text) > K_GRAM + window
    return set(get_document_fingerprints(text, K_GRAM, window)[0]) if is_long_enough else set()


def similar_work(work: Mapping[str, Mapping[str, str]], models: Iterable[str]) -> list[Match]:
    """`work` is each student's code by exercise. An index keeps this linear in the class."""
    foreseen = set[int]().union(*(fingerprints(skeleton(model), 1) for model in models))

    @cache
    def own_prints(text: str) -> set[int]:
        return fingerprints(text, WINDOW) - foreseen if len(text) >= LEAST_LENGTH else set()

    holders: dict[tuple[str, int], list[str]] = defaultdict(list)
    bare = cache(skeleton)
    for student, codes in work.items():
        for exercise, code in codes.items():
            for fingerprint in own_prints(bare(code)) if is_comparable(code) else ():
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
        Match([*pair], pair, counts.total() / min(unusual[s] for s in pair), [*counts])
        for pair, counts in sorted(shared.items(), key=lambda item: -item[1].total())
        if counts.total() >= LEAST_SHARED
    ]
    return merged([pair for pair in pairs if pair.share >= LEAST_SHARE])


def merged(pairs: list[Match]) -> list[Match]:
    """Four who share one answer are one lead, not six."""
    matches: list[Match] = []
    for pair in pairs:
        first, *others = [m for m in matches if {*m.students} & {*pair.students}] + [pair]
        first.students = sorted({s for match in (first, *others) for s in match.students})
        matches = [m for m in matches if m not in others] + ([] if others else [pair])
    return matches
