"""Lays a student's cells against the release, by metadata where it survives and else by content."""

import ast
import re
from dataclasses import dataclass, field
from functools import lru_cache

from propgrade.bundle.contents import ANSWER_STUB, Bundle, ReleaseCell
from propgrade.errors import Ungradable
from propgrade.kit.syntax import names_bound, plain_statements, roots_used
from propgrade.submission.notebook import Cell as Read


@dataclass(eq=False)
class Line:
    """One cell of the graded notebook."""

    kind: str
    source: str
    released: ReleaseCell | None = None
    attachments: dict[str, str] = field(default_factory=dict)
    runs: bool = False
    outputs: list[tuple[str, str | bytes]] = field(default_factory=list)

    @property
    def is_unchanged(self) -> bool:
        return bool(self.released and same_text(self.source) == same_text(self.released.source))

    @property
    def is_figure(self) -> bool:
        """Whether it is one of the lesson's own cells, as released."""
        return self.has_role("lesson") and self.is_unchanged

    def has_role(self, role: str) -> bool:
        return bool(self.released and self.released.role == role)

    def binds(self) -> set[str]:
        return names_of(self.source)[0]

    def reads(self) -> set[str]:
        return names_of(self.source)[1]


@lru_cache(maxsize=64)
def names_of(source: str) -> tuple[set[str], set[str]]:
    module = ast.Module(plain_statements(source), [])
    return names_bound(module), set(roots_used(module))


@dataclass
class Script:
    lines: list[Line]
    blank: set[str] = field(default_factory=set)  # questions that are certainly unanswered
    attention: list[str] = field(default_factory=list)


def same_text(source: str) -> str:
    return " ".join(source.split())


def lay_out(bundle: Bundle, cells: list[Read]) -> Script:
    """Every released solution, test and answer cell is in the result exactly once."""
    check_is_this_assignment(bundle, cells)
    script = Script(identify(bundle, cells))
    for released in bundle.cells:
        if released.role == "answer":
            gather_answer(script, bundle, released)
    for released in bundle.cells:
        if released.role == "tests":
            place_exercise(script, bundle, released)
    if any(
        line.released is None and line.kind == "markdown" and len(line.source) > 80
        for line in script.lines
    ):
        script.blank.clear()  # the answers may be in that text, so a marker decides
    first = next((line for line in script.lines if line.runs), None)
    if not (first and first.released is bundle.setup and first.is_unchanged):
        script.lines.insert(0, Line("code", bundle.setup.source, bundle.setup, runs=True))
    return script


def check_is_this_assignment(bundle: Bundle, cells: list[Read]) -> None:
    words = set(re.findall(r"\w+", "\n".join(c.source for c in cells if c.kind == "code")))
    shared = len(words & bundle.exercises.keys())
    supports = {word for word in words if word.endswith("_support")}
    is_foreign = supports and f"{bundle.assignment}_support" not in supports
    if not shared or (is_foreign and "check" in words and shared <= len(bundle.exercises) / 2):
        raise Ungradable(
            f"The notebook does not hold the exercises of {bundle.assignment}. "
            "Is it another assignment's?"
        )


def identify(bundle: Bundle, cells: list[Read]) -> list[Line]:
    """Test cells are dropped, except a copy that the student has put to another use."""
    by_id = {released.id: released for released in bundle.cells}
    by_text = {same_text(p.source): p for p in bundle.cells if p.role != "answer"}
    ids = [cell.grade_id or cell.id for cell in cells]
    lines = []
    for cell, identifier in zip(cells, ids):
        released = (
            by_text.get(same_text(cell.source)) or by_id.get(identifier) or by_id.get(cell.id)
        )
        line = Line(cell.kind, cell.source, released, cell.attachments, runs=cell.kind == "code")
        if line.has_role("tests"):
            is_copy = ids.count(identifier) > 1 or line.binds() & bundle.exercises.keys()
            if line.is_unchanged or not is_copy:
                lines.append(Line("landmark", "", released))
                continue
            line.released = None
        lines.append(line)
    return lines


def gather_answer(script: Script, bundle: Bundle, released: ReleaseCell) -> None:
    """An answer is its own cell, and any new text from its question to the lesson's next cell."""
    lines, at = script.lines, bundle.cells.index(released)
    question = next((line for line in lines if at and line.released is bundle.cells[at - 1]), None)
    own = [line for line in lines if line.released is released]
    start = lines.index(question or own[0]) + bool(question) if question or own else len(lines)
    end = next((i for i in range(start, len(lines)) if is_landmark(lines[i], released)), len(lines))
    following = bundle.cells[at + 1] if at + 1 < len(bundle.cells) else None
    is_bounded = (lines[end].released if end < len(lines) else None) is following
    gap = [line for line in lines[start:end] if line.source.strip() and line.released is None]
    parts = [*own, *(line for line in gap if line.kind != "code" and (own or is_bounded))]
    parts.sort(key=lines.index)
    written = [p.source for p in parts if same_text(p.source) not in ("", ANSWER_STUB)]
    attachments = {name: data for p in parts for name, data in p.attachments.items()}
    source = "\n\n".join(dict.fromkeys(written)) or ANSWER_STUB
    lines.insert(start, Line("markdown", source, released, attachments))
    script.lines = [line for line in lines if line not in parts]
    if not written:
        is_in_order = question and question.is_unchanged and all(line in parts for line in gap)
        if parts and is_in_order:
            script.blank.add(released.id)
        else:
            script.attention.append(f"The answer to {released.id} was not found in its place.")


def is_landmark(line: Line, released: ReleaseCell) -> bool:
    return line.released is not None and line.released is not released


def place_exercise(script: Script, bundle: Bundle, tests: ReleaseCell) -> None:
    """The last cell to define the function becomes its solution cell, and its tests follow."""
    solution = bundle.cells[bundle.cells.index(tests) - 1]
    lines = script.lines = [line for line in script.lines if line.released is not tests]
    labelled = [line for line in lines if line.released is solution]
    defining = [line for line in lines if line.runs and definition(solution.id, line.source)]
    for line in labelled:
        line.released = None
    cell = next(reversed(defining or [line for line in labelled if line.runs]), None)
    if cell is None or cell.released is not None:
        at = lines.index(cell) + 1 if cell else len(lines)
        where = "is defined above" if cell else "has no cell of its own"
        lines.insert(at, cell := Line("code", f"# {solution.id} {where}."))
    cell.released = solution
    lines.insert(lines.index(cell) + 1, Line("code", tests.source, tests))


def definition(name: str, source: str) -> ast.stmt | None:
    statements = plain_statements(source) if name in source else []
    return next((node for node in reversed(statements) if name in names_bound(node)), None)


def deferrable(script: Script, bundle: Bundle) -> list[Line]:
    """The lesson's own figure cells, if the student's code shares no variable with them.

    They then run last, so that a function that hangs costs one budget and not one per figure.
    """
    code = [line for line in script.lines if line.runs]
    lesson = [line for line in code if line.is_figure]
    theirs = [c for c in code if c not in lesson and not (c.has_role("setup") and c.is_unchanged)]
    bound = {name for line in lesson for name in line.binds()}
    read = {name for line in lesson for name in line.reads()} - {*bundle.exercises, "np", "plt"}
    is_shared = any(line.reads() & bound or line.binds() & (bound | read) for line in theirs)
    return [] if is_shared else lesson
