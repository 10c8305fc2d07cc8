"""Keeps an assignment's cells in the gradebook in step with its build, submissions or not."""

import json
from typing import Any

from propgrade.model.bundle.contents import Bundle
from propgrade.model.bundle.notebooks import KERNELSPEC, CellJson, notebook_cell, settings_of
from propgrade.model.course.folders import Course
from propgrade.model.submission.notebook import is_test
from propgrade.record.gradebook.assignment import Gradebook
from propgrade.record.gradebook.database import Database
from propgrade.record.gradebook.facts import Facts, Graders, RemovedCells
from propgrade.record.gradebook.rubric import rescaled

# For each kind of cell: its own table, the table of its marks, and what a marker puts there.
KINDS = {
    "GradeCell": ("grade_cells", "grade", ("manual_score", "extra_credit")),
    "SolutionCell": ("solution_cells", "comment", ("manual_comment",)),
}


def register(db: Database, course: Course, bundle: Bundle) -> list[str]:
    """Says which manual marks it rescaled."""
    changes = []
    with db.transaction():
        db.put("course", {}, id=course.course_id)
        assignment = db.ensure(
            "assignment", {"course_id": course.course_id}, name=bundle.assignment
        )
        kernel = {"kernelspec": json.dumps(KERNELSPEC)}
        notebook = db.ensure(
            "notebook", kernel, name=bundle.assignment, assignment_id=assignment.id
        )
        cells = [cell for cell in map(notebook_cell, bundle.cells) if settings_of(cell)]
        known = {row.name: row.checksum for row in db.rows("source_cell", notebook_id=notebook.id)}
        if known != {cell["id"]: settings_of(cell)["checksum"] for cell in cells}:
            changes = Restructuring(db, bundle.assignment, notebook.id).apply(cells)
        note_graders(db, bundle.assignment, bundle.digest)
    set_due_date(db, course, bundle.assignment)
    return changes


def note_graders(db: Database, assignment: str, bundle: str) -> None:
    """From now on, marks that another bundle gave are stale."""
    book = Gradebook(db, assignment)
    book.facts.put(Graders(bundle, book.cells_digest()))


def set_due_date(db: Database, course: Course, assignment: str) -> None:
    with db.transaction():
        db.update("assignment", {"duedate": course.due(assignment)}, name=assignment)


class Restructuring:
    def __init__(self, db: Database, assignment: str, notebook: str) -> None:
        self.db, self.assignment, self.notebook = db, assignment, notebook
        students = {row.id: row.student_id for row in db.rows("submitted_assignment")}
        submitted = db.rows("submitted_notebook", notebook_id=notebook)
        self.students = {row.id: students[row.assignment_id] for row in submitted}
        self.facts = Facts(db, assignment)
        self.removed = self.facts.get(RemovedCells)
        self.changes: list[str] = []

    def apply(self, cells: list[CellJson]) -> list[str]:
        db, kept = self.db, set()
        db.delete("source_cell", notebook_id=self.notebook)
        for cell in cells:
            meta = settings_of(cell)
            source = {key: meta[key] for key in ("cell_type", "locked", "checksum")}
            source["source"] = cell["source"]
            db.put("source_cell", source, name=meta["grade_id"], notebook_id=self.notebook)
            for kind in ["GradeCell"] * meta["grade"] + ["SolutionCell"] * meta["solution"]:
                kept.add(self.add(cell, kind))
        for row in db.rows("base_cell", notebook_id=self.notebook):
            if row.id not in kept and row.type in KINDS:
                self.remove(row)
        self.facts.put(self.removed)
        return self.changes

    def add(self, cell: CellJson, kind: str) -> str:
        """A cell that returns gets its manual marks back. A reweighted test must be run again."""
        db, meta, (table, marks, manual) = self.db, settings_of(cell), KINDS[kind]
        base = db.ensure(
            "base_cell", {}, name=meta["grade_id"], notebook_id=self.notebook, type=kind
        )
        old = db.rows(table, id=base.id)
        scored = (
            {"max_score": meta["points"], "cell_type": meta["cell_type"]}
            if marks == "grade"
            else {}
        )
        db.put(table, scored, id=base.id)
        if (
            old
            and scored
            and is_test(cell["cell_type"], meta)
            and old[0].max_score != meta["points"]
        ):
            db.update("grade", {"auto_score": None}, cell_id=base.id)
        for submitted, student in () if old else self.students.items():
            keys = {"assignment": self.assignment, "student": student, "cell": meta["grade_id"]}
            values = {
                k: getattr(row, k) for row in db.rows("propgrade_shelf", **keys) for k in manual
            }
            if scored:
                values["needs_manual_grade"] = values.get("manual_score") is None
            db.put(marks, values, cell_id=base.id, notebook_id=submitted)
            db.update("propgrade_shelf", dict.fromkeys(manual), **keys)
        if scored:
            was = old[0].max_score if old else self.removed.points.pop(base.name, meta["points"])
            self.rescale(base, was, meta["points"])
        return str(base.id)

    def rescale(self, base: Any, was: float, now: float) -> None:
        """A manual mark keeps its share of the points. Extra credit was never a share."""
        for row in self.db.rows("grade", cell_id=base.id) if was != now else ():
            if row.manual_score is not None:
                score = rescaled(row.manual_score, was, now)
                self.db.update("grade", {"manual_score": score}, id=row.id)
                before, after = f"{row.manual_score:g}/{was:g}", f"{score:g}/{now:g}"
                student = self.students[row.notebook_id]
                self.changes.append(f"{student}: {base.name} {before} → {after}")

    def remove(self, base: Any) -> None:
        db, (table, marks, manual) = self.db, KINDS[base.type]
        if marks == "grade":
            self.removed.points[base.name] = db.rows(table, id=base.id)[0].max_score
        for row in db.rows(marks, cell_id=base.id):
            keys = {"student": self.students[row.notebook_id], "cell": base.name}
            values = {name: getattr(row, name) for name in manual}
            db.put("propgrade_shelf", values, assignment=self.assignment, **keys)
        db.delete(marks, cell_id=base.id)
        db.delete(table, id=base.id)
        db.delete("base_cell", id=base.id)
