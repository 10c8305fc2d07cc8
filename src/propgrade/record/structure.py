"""Keeps an assignment's cells in the gradebook in step with its build, submissions or not."""

import json
import os
from collections.abc import Iterable

from propgrade.model.bundle.contents import Bundle, ClassicBundle
from propgrade.model.bundle.notebooks import (
    KERNELSPEC,
    CellJson,
    notebook_cell,
    settings_of,
)
from propgrade.model.bundle.store import course_digest
from propgrade.model.course.folders import Course
from propgrade.model.submission.notebook import is_test
from propgrade.record.gradebook.assignment import Gradebook
from propgrade.record.gradebook.database import Database
from propgrade.record.gradebook.facts import Bonus, Graders
from propgrade.record.recorder import Recorder, Rescaled

# For each kind of cell: its own table, and the tables that have a row for each student.
TABLES = {
    "GradeCell": ("grade_cells", ["grade"]),
    "SolutionCell": ("solution_cells", ["comment"]),
    "TaskCell": ("task_cells", ["grade", "comment"]),
}


def register(db: Database, course: Course, bundle: Bundle) -> list[Rescaled]:
    name, rescaled = bundle.assignment, []
    with db.transaction():
        db.put("course", {}, id=course.course_id)
        assignment = db.ensure("assignment", {"course_id": course.course_id}, name=name)
        db.update("assignment", {"duedate": course.due(name)}, name=name)
        kernel = {"kernelspec": json.dumps(KERNELSPEC)}
        notebook = db.ensure("notebook", kernel, name=name, assignment_id=assignment.id)
        cells = [cell for cell in map(notebook_cell, bundle.cells) if settings_of(cell)]
        known = {row.name: row.checksum for row in db.rows("source_cell", notebook_id=notebook.id)}
        checksums = {cell["id"]: settings_of(cell)["checksum"] for cell in cells}
        book = Gradebook(db, name)
        bonus = Bonus({cell.id: cell.points for cell in bundle.cells if cell.id in bundle.bonus})
        if known != checksums or book.bonus != bonus.points:
            Recorder(course, db, name).take_in_edits()  # before the rows of a removed cell go
            replace_cells(book, notebook.id, cells)
            set_bonus(book, bonus)
            recorder = Recorder(course, db, name)
            rescaled = recorder.follow_points()
            recorder.sync()  # a cell that has returned shows its marks again
        note_graders(db, name, bundle.digest, bundle.inputs, bundle.files)
    return rescaled


def register_classic(db: Database, course: Course, bundle: ClassicBundle) -> list[Rescaled]:
    """nbgrader has entered its cells, and may have reweighted them."""
    name, source = bundle.assignment, course.folder("source", bundle.assignment)
    sources = [os.path.relpath(source / file, course.root) for file in bundle.files]
    with db.transaction():
        note_graders(db, name, bundle.digest, course_digest(course, name, sources), sources)
        return Recorder(course, db, name).follow_points()


def note_graders(
    db: Database, assignment: str, bundle: str, inputs: str, sources: Iterable[str]
) -> None:
    """From now on, marks that another bundle gave are stale. So are all if a source changes."""
    book = Gradebook(db, assignment)
    book.facts.put(Graders(bundle, book.cells_digest(), inputs, sorted(sources)))


def set_bonus(book: Gradebook, bonus: Bonus) -> None:
    """With no points for these cells, nbgrader's own totals leave them out too."""
    book.facts.put(bonus)
    for key, place in Gradebook(book.db, book.name).places.items():
        if place.cell in bonus.points:
            book.db.update("grade_cells", {"max_score": 0.0}, id=key)


def replace_cells(book: Gradebook, notebook: str, cells: list[CellJson]) -> None:
    """`book` has the cells as they were."""
    db, kept = book.db, set()
    db.delete("source_cell", notebook_id=notebook)
    for cell in cells:
        settings = settings_of(cell)
        source = {key: settings[key] for key in ("cell_type", "locked", "checksum")}
        source["source"] = cell["source"]
        db.put("source_cell", source, name=settings["grade_id"], notebook_id=notebook)
        for kind in "Grade", "Solution", "Task":
            if settings[kind.lower()]:
                kept.add(put_cell(book, notebook, cell, f"{kind}Cell"))
    for base in db.rows("base_cell", notebook_id=notebook):
        if base.id not in kept and base.type in TABLES:
            own_table, students_tables = TABLES[base.type]
            for table in students_tables:
                db.delete(table, cell_id=base.id)
            db.delete(own_table, id=base.id)
            db.delete("base_cell", id=base.id)


def put_cell(book: Gradebook, notebook: str, cell: CellJson, kind: str) -> str:
    """A new cell gets a row for each student. A reweighted test must be run again."""
    db, settings = book.db, settings_of(cell)
    own_table, students_tables = TABLES[kind]
    key = db.ensure("base_cell", {}, name=settings["grade_id"], notebook_id=notebook, type=kind).id
    old, values = db.rows(own_table, id=key), {}
    if "points" in settings and kind != "SolutionCell":
        values = {"max_score": settings["points"], "cell_type": settings["cell_type"]}
        if old and is_test(cell["cell_type"], settings) and book.points[key] != settings["points"]:
            db.update("grade", {"auto_score": None}, cell_id=key)
    db.put(own_table, values, id=key)
    for table in () if old else students_tables:
        row = {"cell_id": key} | ({"needs_manual_grade": True} if table == "grade" else {})
        submitted = db.rows("submitted_notebook", notebook_id=notebook)
        db.insert(table, [row | {"notebook_id": each.id} for each in submitted])
    return str(key)
