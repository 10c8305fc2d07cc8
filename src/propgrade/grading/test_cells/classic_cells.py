"""Matches a student's cells with those that the gradebook knows."""

import msgspec

from propgrade.model.bundle.contents import ClassicBundle
from propgrade.model.errors import Ungradable
from propgrade.model.submission.notebook import Cell, same_text


def work_in(bundle: ClassicBundle, notebook: str, cells: list[Cell]) -> dict[str, str]:
    """The text of each solution cell that has been changed."""
    solutions = {cell.grade_id for cell in bundle.notebooks[notebook] if cell.nbgrader["solution"]}
    released = bundle.released[notebook]
    return {
        cell.grade_id: same_text(cell.source)
        for cell in cells
        if cell.grade_id in solutions
        and same_text(cell.source) != same_text(released[cell.grade_id])
    }


def restore(bundle: ClassicBundle, notebook: str, cells: list[Cell]) -> list[Cell]:
    """Locked cells get the gradebook's source back, and deleted ones are put back."""
    known = {cell.grade_id: cell for cell in bundle.notebooks[notebook]}
    locked = {name for name, cell in known.items() if cell.nbgrader["locked"]}
    by_text = {same_text(bundle.released[notebook][name]): name for name in sorted(locked)}
    labels, found = {cell.grade_id for cell in cells}, dict[str, Cell]()
    for cell in cells:
        guess = by_text.get(same_text(cell.source)) if cell.source.strip() else None
        if cell.grade_id in known:
            found[cell.grade_id] = cell
        elif guess and guess not in labels:
            found[guess] = cell
        cell.id, cell.grade_id, cell.outputs = "", "", []
    if known and not found and not any(cell.source.strip() for cell in cells):
        raise Ungradable(f"{notebook}.ipynb is empty.")
    if labels - {""} and known and not found:
        raise Ungradable(f"{notebook}.ipynb has none of the expected cells. Is it another one?")
    cells, names = list(cells), list(known)
    for position, (name, original) in enumerate(known.items()):
        if name not in found:
            later = [cells.index(found[other]) for other in names[position:] if other in found]
            is_setup = position == 0 and name in locked and not original.is_test
            lost = "# Not found." if original.kind == "code" else "[This cell was not found.]"
            found[name] = msgspec.structs.replace(original, source=lost, attachments={}, outputs=[])
            found[name].is_placeholder = name not in locked
            cells.insert(0 if is_setup else min(later, default=len(cells)), found[name])
        cell = found[name]
        cell.kind, cell.grade_id, cell.nbgrader = original.kind, name, original.nbgrader
        if name in locked:
            cell.source = original.source
    return cells
