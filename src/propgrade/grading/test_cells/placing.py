"""Gives each of a master's cells its one place in a student's notebook."""

import re

from propgrade.grading.layout import Placed, is_from_a_master
from propgrade.grading.statements import statements_in
from propgrade.model.bundle.contents import Bundle, ReleaseCell
from propgrade.model.cell_ids import exercise_of
from propgrade.model.submission.notebook import Cell

# The second form is that of a notebook which otter handed out.
CHECK = re.compile(r"""(?m)^(?:\w+_support\.run_tests|grader\.check)\(\s*["']([^"'\n]+)""")


def with_cells_in_place(bundle: Bundle, cells: list[Placed]) -> list[Placed]:
    """Of several copies, the last is the one. One that is missing is put back."""
    cells = [each for placed in cells for each in with_checks_apart(bundle, placed)]
    for at, released in enumerate(bundle.cells):
        if not is_from_a_master(bundle, released):
            continue
        if copies := [placed for placed in cells if placed.released is released]:
            for copy in copies[:-1]:
                cells[cells.index(copy)] = Placed(copy.cell)
                if released.role != "work" and copy.is_unchanged:
                    cells = [placed for placed in cells if placed.cell is not copy.cell]
        else:
            put_back(released, cells, bundle.cells[:at], bundle.cells[at + 1 :])
    return [each for placed in cells for each in restored(bundle, placed)]


def restored(bundle: Bundle, placed: Placed) -> list[Placed]:
    """A cell that was not to be changed gets its text back. What was added gets its own cell."""
    released = placed.released
    if not (released and is_from_a_master(bundle, released)):
        return [placed]
    placed.cell.kind = released.kind
    if released.role == "work":
        return [placed]
    added = "" if placed.is_unchanged else additions_to(released, placed.cell.source)
    placed.cell.source = released.source
    own = [Placed(Cell(released.kind, added), is_cut_out=True)] if added else []
    return [*own, placed] if released.role == "tests" else [placed, *own]


def additions_to(released: ReleaseCell, source: str) -> str:
    """A statement that replaces one of the release is no addition. Nor is a test of their own."""
    if released.kind != "code":
        return source.replace(released.source, "").strip() if released.source in source else ""
    given = statements_in(released.source)
    taken = {name for statement in given for name in statement.binds}
    comments = [
        line for line in source.split("\n") if line.startswith("#") and line not in released.source
    ]
    statements = [
        statement.source
        for statement in statements_in(source)
        if statement.source not in released.source and not statement.binds & taken
        if statement.binds or released.role != "tests"
    ]
    return "\n".join([*comments, *statements])


def as_in_master(bundle: Bundle, cells: list[Placed]) -> list[Placed]:
    """The notebook in the master's order, with the lesson's own definitions as they are today.
    A student's new cell stays below the cell that it followed."""
    numbers = {released.id: number for number, released in enumerate(bundle.cells)}
    found = {numbers[p.released.id]: p.cell.source for p in cells if p.released}
    order: dict[Placed, tuple[int, int]] = {}  # by cell: the student's copy, ours, then new cells
    number = -1
    for placed in (placed for placed in cells if not placed.is_cut_out):
        if placed.released:
            number = numbers[placed.released.id]
        elif placed.is_outdated and number + 1 not in found:
            number += 1
        order[placed] = number, 0 if placed.released or placed.is_outdated else 2
    for number, released in enumerate(bundle.cells):
        if released.role == "lesson" and lacks_a_definition(found.get(number, ""), released):
            order[Placed(Cell("code", released.source), released)] = number, 1
    return sorted(order, key=order.__getitem__)


def lacks_a_definition(source: str, released: ReleaseCell) -> bool:
    if released.kind != "code" or released.source in source:
        return False
    return any(s.binds and s.source not in source for s in statements_in(released.source))


def with_checks_apart(bundle: Bundle, placed: Placed) -> list[Placed]:
    """A student may have put code of their own into a cell that calls for a question's tests."""
    if placed.is_unchanged or placed.cell.kind != "code":
        return [placed]
    names = [re.sub(r"[^\w-]", "_", name) for name in CHECK.findall(placed.cell.source)]
    asked = [c for c in bundle.cells if c.id in bundle.test_cells and exercise_of(c.id) in names]
    if not asked:
        return [placed]
    own = Placed(placed.cell) if placed.has_role("tests") else placed
    return [own, *(Placed(Cell("code", released.source), released) for released in asked)]


def put_back(
    released: ReleaseCell, cells: list[Placed], above: list[ReleaseCell], below: list[ReleaseCell]
) -> None:
    """Between the nearest cells of the release that are still there. A cell to fill in that has
    lost its metadata is probably the first unknown one there."""
    positions = {placed.released.id: at for at, placed in enumerate(cells) if placed.released}
    start = next((positions[c.id] + 1 for c in reversed(above) if c.id in positions), 0)
    end = next((positions[c.id] for c in below if positions.get(c.id, -1) >= start), len(cells))
    if released.role == "work":
        for placed in cells[start:end]:
            if not placed.released and placed.cell.kind == released.kind:
                placed.released = released
                return
    cell = Cell(released.kind, released.source, is_placeholder=released.role == "work")
    if released.role == "work":
        cell.source = "# This cell was not found." if cell.kind == "code" else "[Not found.]"
    cells.insert(end if released.role == "tests" else start, Placed(cell, released))
