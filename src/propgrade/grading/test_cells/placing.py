"""Gives each of a master's cells its one place in a student's notebook."""

import re

from propgrade.grading.layout import Placed, is_from_a_master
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
    for placed in cells:
        if placed.released and is_from_a_master(bundle, placed.released):
            placed.cell.kind = placed.released.kind
            if placed.released.role != "work":
                placed.cell.source = placed.released.source
    return cells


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
    cells.insert(end if released.role == "tests" else start, Placed(cell, released, is_added=True))
