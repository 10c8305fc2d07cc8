"""nbgrader's format: each cell's metadata says what it is, and comments mark what is secret."""

import re
import textwrap
from typing import Any

from propgrade.author.kinds.test_cell import TestCell
from propgrade.author.masters.master import (
    Master,
    SavedCell,
    indent_of,
    lines_outside,
    without_regions,
)
from propgrade.author.rewriting import UNSOLVED
from propgrade.model.bundle.contents import ANSWER_STUB, PlainTest, Role
from propgrade.model.errors import Problem


def markers(words: str) -> tuple[re.Pattern[str], re.Pattern[str]]:
    """In capitals they count anywhere. In small letters they must have a line to themselves."""
    begin, end = (f"{edge} {words}" for edge in ("BEGIN", "END"))
    return re.compile(rf"{begin}|(?i:^\W*{begin}\W*$)"), re.compile(rf"{end}|(?i:^\W*{end}\W*$)")


SOLUTION = markers("SOLUTION")
HIDDEN_TESTS = markers("HIDDEN TESTS?")
MARK_SCHEME = markers("MARK SCHEME")


def settings_in(cell: SavedCell) -> dict[str, Any]:
    settings = cell.metadata.get("nbgrader")
    return settings if isinstance(settings, dict) else {}


def is_nbgrader(cells: list[SavedCell]) -> bool:
    kinds = "grade", "solution", "task"
    return any(settings_in(cell).get(kind) for cell in cells for kind in kinds)


def read_nbgrader(master: Master, cells: list[SavedCell]) -> None:
    for cell in cells:
        role, released = role_of(cell), released_source(master, cell)
        if role in ("lesson", "fixed") and has_region(cell, SOLUTION):
            master.note(cell, "it holds a solution, so it is taken as an answer cell.")
            role = "work"
        if role == "lesson" and has_region(cell, HIDDEN_TESTS):
            master.note(cell, "it holds hidden tests, but is no test cell. They earn nothing.")
            role = "fixed"
        name = name_of(master, cell) if role != "lesson" else ""
        if role == "tests":
            is_hidden = has_region(cell, HIDDEN_TESTS)
            test = PlainTest(name, "cell", cell.source, points_of(cell), is_hidden)
            master.add_tests(TestCell.of(name, cell.place, [test], released))
        else:
            points = points_of(cell) if role in ("answer", "task") else 0.0
            master.add(cell, role, released, name, points)


def role_of(cell: SavedCell) -> Role:
    settings = settings_in(cell)
    if settings.get("task"):
        return "task"
    if settings.get("solution"):
        return "answer" if settings.get("grade") else "work"
    if settings.get("grade"):
        return "tests" if cell.kind == "code" else "task"
    return "fixed" if settings.get("locked") else "lesson"


def name_of(master: Master, cell: SavedCell) -> str:
    given = str(settings_in(cell).get("grade_id") or f"cell-{cell.place.line}")
    name = master.new_id(given)
    while name in master.test_cells:
        name = master.new_id(f"{name}_")
    if name != given and (given in master.places or given in master.test_cells):
        master.note(cell, f"an earlier cell has its id, {given}, so it is called {name}.")
    return name


def points_of(cell: SavedCell) -> float:
    try:
        if 0 <= (points := float(settings_in(cell).get("points") or 0)) < float("inf"):
            return points
    except (TypeError, ValueError):
        pass
    raise Problem(f"{cell.place}: its points must be a number, and not a negative one.")


def has_region(cell: SavedCell, region: tuple[re.Pattern[str], re.Pattern[str]]) -> bool:
    return any(map(region[0].search, cell.source.split("\n")))


def released_source(master: Master, cell: SavedCell) -> str:
    """A solution cell with no marked region is secret as a whole."""
    stub = UNSOLVED if cell.kind == "code" else ANSWER_STUB
    if settings_in(cell).get("solution") and not has_region(cell, SOLUTION):
        return stub
    source = cell.source
    for region in SOLUTION, HIDDEN_TESTS, MARK_SCHEME:
        if not has_region(cell, region):
            if any(map(region[1].search, source.split("\n"))):
                master.note(cell, "it ends a secret region that never began. Students see it all.")
        elif region is SOLUTION:
            source = "\n".join(
                textwrap.indent(stub, indent_of(line)) if is_opening else line
                for line, is_opening in lines_outside(cell, source, *region)
            )
        else:
            source = without_regions(cell, source, *region)
    return source
