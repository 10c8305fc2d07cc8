"""One assignment in the gradebook. Whoever calls a method that writes holds the transaction."""

import json
from collections.abc import Collection
from datetime import timedelta
from functools import cached_property
from typing import Any

import msgspec

from propgrade.model.errors import Problem
from propgrade.model.files import digest
from propgrade.model.report import Report
from propgrade.model.submission.notebook import Cell
from propgrade.record.gradebook.database import Database
from propgrade.record.gradebook.facts import EarlierMark, Facts, RemovedCells
from propgrade.record.gradebook.student_record import Mark, StudentRecord


class Gradebook:
    def __init__(self, db: Database, assignment: str) -> None:
        if not (found := db.rows("assignment", name=assignment)):
            raise Problem(f"{assignment} is not in the gradebook. Build it first.")
        self.db, self.name, self.assignment = db, assignment, found[0]
        self.facts = Facts(db, assignment)
        rows = db.rows("notebook", assignment_id=self.assignment.id)
        self.notebooks = {row.id: row.name for row in rows}
        self.kernels = {row.name: json.loads(row.kernelspec or "{}") for row in rows}
        self.cells = {c.id: c for c in db.rows("base_cell", notebook_id=list(self.notebooks))}
        scored = [*db.rows("grade_cells"), *db.rows("task_cells")]
        self.points = {row.id: row.max_score for row in scored if row.id in self.cells}
        by_hand = {(c.notebook_id, c.name) for c in self.cells.values() if c.type != "GradeCell"}
        self.automatic = {
            row.id
            for row in scored
            if (cell := self.cells.get(row.id))
            and row.cell_type == "code"
            and (cell.notebook_id, cell.name) not in by_hand
        }

    def source_cells(self) -> dict[str, list[Cell]]:
        """Each notebook's cells that nbgrader knows, hidden tests and all."""
        notebooks: dict[str, list[Cell]] = {name: [] for name in self.notebooks.values()}
        for row in self.db.rows("source_cell", notebook_id=list(self.notebooks)):
            place = row.notebook_id, row.name
            bases = [c for c in self.cells.values() if (c.notebook_id, c.name) == place]
            kinds = {base.type for base in bases}
            settings = {
                **{kind.lower(): f"{kind}Cell" in kinds for kind in ("Grade", "Solution", "Task")},
                "cell_type": row.cell_type,
                "checksum": row.checksum,
                "grade_id": row.name,
                "locked": row.locked,
                "schema_version": 3,
            }
            for base in bases:
                if base.id in self.points:
                    settings["points"] = self.points[base.id]
            cell = Cell(row.cell_type, row.source, grade_id=row.name, nbgrader=settings)
            notebooks[self.notebooks[row.notebook_id]].append(cell)
        return notebooks

    @cached_property
    def stubs(self) -> dict[tuple[str, str], str]:
        """What each of those cells held when it was handed out, by notebook and name."""
        notebooks = self.source_cells().items()
        return {(name, cell.grade_id): cell.source for name, cells in notebooks for cell in cells}

    def lock(self) -> None:
        """Starts the transaction with a write, so that what it then reads stays true."""
        self.db.update("assignment", {"name": self.name}, id=self.assignment.id)

    def versions(self) -> dict[str, tuple[str, str, str]]:
        """For each student, digests that change whenever their report may have. `work` is first."""
        names = "student", "work", "plan", "page"
        rows = self.db.columns("propgrade_result", names, assignment=self.name)
        return {student: (work, plan, page) for student, work, plan, page in rows}

    def cells_digest(self) -> str:
        """It changes when a test or its points do, whichever tool changed them."""
        rows = self.db.rows("source_cell", notebook_id=list(self.notebooks))
        return digest(sorted(row.checksum or "" for row in rows), sorted(self.points.items()))

    def bundles(self) -> set[str]:
        """The digests of all that have graded someone's present marks."""
        return {row.plan for row in self.db.rows("propgrade_result", assignment=self.name)} - {""}

    def records(self, student: str | None = None) -> dict[str, StudentRecord]:
        """Everyone's, or one student's in time that does not grow with the class."""
        db, due = self.db, self.assignment.duedate
        only = {} if student is None else {"student_id": student}
        by_id = {
            row.id: StudentRecord(row.student_id, row.timestamp, due, row.extension or timedelta())
            for row in db.rows("submitted_assignment", assignment_id=self.assignment.id, **only)
        }
        owners: dict[str, tuple[StudentRecord, str]] = {}
        submitted = {"notebook_id": list(self.notebooks)}
        for row in self.rows_of("submitted_notebook", submitted, "assignment_id", by_id):
            record, notebook = by_id[row.assignment_id], self.notebooks[row.notebook_id]
            owners[row.id] = record, notebook
            record.penalties[notebook] = row.late_submission_penalty or 0.0
            record.flagged |= row.flagged
        for row in self.rows_of("grade", {"cell_id": list(self.points)}, "notebook_id", owners):
            record, notebook = owners[row.notebook_id]
            scores = row.auto_score, row.manual_score, row.extra_credit
            mark = Mark(self.points[row.cell_id], row.cell_id in self.automatic, *scores)
            record.marks.setdefault(notebook, {})[self.cells[row.cell_id].name] = mark
        for row in self.rows_of("comment", {"cell_id": list(self.cells)}, "notebook_id", owners):
            record, notebook = owners[row.notebook_id]
            if row.manual_comment:
                name = self.cells[row.cell_id].name
                record.comments.setdefault(notebook, {})[name] = row.manual_comment
        records = {record.student: record for record in by_id.values()}
        keys = {"assignment": self.name} | ({} if student is None else {"student": student})
        for row in db.rows("propgrade_result", **keys):
            if found := records.get(row.student):
                found.work, found.bundle, found.page = row.work, row.plan, row.page
                found.report = msgspec.json.decode(row.result, type=Report)
        return dict(sorted(records.items()))

    def rows_of(
        self, table: str, keys: dict[str, Any], owner: str, owners: Collection[str]
    ) -> list[Any]:
        """nbgrader's indexes start with `keys`, so they serve only if those are given too."""
        few = {owner: list(owners)} if len(owners) < 100 else {}
        return [row for row in self.db.rows(table, **keys, **few) if getattr(row, owner) in owners]

    def report_of(self, student: str) -> Report:
        """Whole, with its notebooks."""
        (row,) = self.db.rows("propgrade_result", assignment=self.name, student=student)
        report = msgspec.json.decode(row.result, type=Report)
        return msgspec.structs.replace(report, notebooks=self.notebooks_of(student))

    def notebooks_of(self, student: str) -> dict[str, list[Cell]]:
        """The part of a report that `records` leaves out."""
        for row in self.db.rows("propgrade_notebooks", assignment=self.name, student=student):
            return msgspec.msgpack.decode(row.notebooks, type=dict[str, list[Cell]])
        return {}

    def submission_id(self, student: str) -> str:
        keys = {"assignment_id": self.assignment.id, "student_id": student}
        return str(self.db.ensure("submitted_assignment", {}, **keys).id)

    def student_of(self, submission: str) -> str:
        rows = self.db.rows("submitted_assignment", id=submission, assignment_id=self.assignment.id)
        return str(rows[0].student_id) if rows else ""

    def set_report(
        self, student: str, report: Report, work: str, bundle: str, flag: bool | None
    ) -> None:
        """Replaces every automatic score, and no manual one."""
        db, ours = self.db, {"assignment": self.name, "student": student}
        db.put("student", {}, id=student)
        submission = self.submission_id(student)
        for key, notebook in self.notebooks.items():
            keys = {"assignment_id": submission, "notebook_id": key}
            submitted = db.ensure("submitted_notebook", {"flagged": False}, **keys).id
            if flag is not None:
                db.update("submitted_notebook", {"flagged": flag}, id=submitted)
            cells = [cell for cell in self.cells.values() if cell.notebook_id == key]
            self.set_scores(submitted, cells, report.scores.get(notebook, {}))
        verdicts = msgspec.json.encode(msgspec.structs.replace(report, notebooks={})).decode()
        values = {"work": work, "plan": bundle, "page": "", "result": verdicts}
        db.put("propgrade_result", values, **ours)
        notebooks = msgspec.msgpack.encode(report.notebooks)
        db.put("propgrade_notebooks", {"notebooks": notebooks}, **ours)

    def set_scores(self, submitted: str, cells: list[Any], scores: dict[str, float | None]) -> None:
        for table, other_kind in ("grade", "SolutionCell"), ("comment", "GradeCell"):
            wanted = {cell.id: scores.get(cell.name) for cell in cells if cell.type != other_kind}
            rows = self.db.rows(table, cell_id=list(wanted), notebook_id=submitted)
            old, new = {row.cell_id: row for row in rows}, []
            for cell, score in wanted.items():
                values: dict[str, Any]
                if table == "grade":
                    is_marked = cell in old and old[cell].manual_score is not None
                    is_open = score is None and not is_marked
                    values = {"auto_score": score, "needs_manual_grade": is_open}
                else:
                    values = {"auto_comment": "No response." if score == 0 else None}
                if cell in old:
                    self.db.update(table, values, id=old[cell].id)
                else:
                    new.append(values | {"cell_id": cell, "notebook_id": submitted})
            self.db.insert(table, new)

    def set_page(self, record: StudentRecord) -> None:
        """Notes what the student's page shows, with the times and penalties behind it."""
        submission = self.submission_id(record.student)
        timing = {"timestamp": record.submitted, "extension": record.extension or None}
        self.db.update("submitted_assignment", timing, id=submission)
        for key, notebook in self.notebooks.items():
            penalty = {"late_submission_penalty": record.penalties.get(notebook, 0.0)}
            self.db.update("submitted_notebook", penalty, assignment_id=submission, notebook_id=key)
        keys = {"assignment": self.name, "student": record.student}
        self.db.update("propgrade_result", {"page": record.page}, **keys)

    def set_flag(self, student: str, flag: bool) -> None:
        keys = {"assignment_id": self.submission_id(student), "notebook_id": list(self.notebooks)}
        self.db.update("submitted_notebook", {"flagged": flag}, **keys)

    def set_mark(self, student: str, notebook: str, cell: str, mark: Mark) -> None:
        """Replaces what a marker gave."""
        values = {
            "manual_score": mark.manual,
            "extra_credit": mark.extra,
            "needs_manual_grade": mark.score is None,
        }
        self.update_cell("grade", values, student, notebook, cell)

    def set_comment(self, student: str, notebook: str, cell: str, comment: str) -> None:
        self.update_cell("comment", {"manual_comment": comment or None}, student, notebook, cell)

    def set_hint(self, student: str, notebook: str, cell: str, hint: str) -> None:
        """The formgrader shows it, greyed, in the empty box for a comment."""
        self.update_cell("comment", {"auto_comment": hint}, student, notebook, cell)

    def update_cell(
        self, table: str, values: dict[str, Any], student: str, notebook: str, cell: str
    ) -> None:
        key = next(key for key, name in self.notebooks.items() if name == notebook)
        keys = {"assignment_id": self.submission_id(student), "notebook_id": key}
        (submitted,) = self.db.rows("submitted_notebook", **keys)
        cells = [c.id for c in self.cells.values() if (c.notebook_id, c.name) == (key, cell)]
        self.db.update(table, values, cell_id=cells, notebook_id=submitted.id)

    def take_shelf(self, student: str) -> list[EarlierMark]:
        """The marks on cells that have left the assignment, which no longer return with them."""
        keys = {"assignment": self.name, "student": student}
        rows, removed = self.db.rows("propgrade_shelf", **keys), self.facts.get(RemovedCells)
        self.db.delete("propgrade_shelf", **keys)
        return [
            EarlierMark(
                notebook=self.name,
                cell=row.cell,
                points=removed.points.get(row.cell, 0.0),
                manual=row.manual_score,
                extra=row.extra_credit,
                comment=row.manual_comment or "",
            )
            for row in rows
            if row.manual_score is not None or row.extra_credit or row.manual_comment
        ]
