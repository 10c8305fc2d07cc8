"""One assignment in the gradebook. Whoever calls a method that writes holds the transaction."""

import json
from collections.abc import Collection, Sequence
from datetime import timedelta
from functools import cached_property
from typing import Any

import msgspec

from propgrade.model.cell_ids import exercise_of, id_of_tests
from propgrade.model.errors import Problem
from propgrade.model.files import digest
from propgrade.model.report import Report
from propgrade.model.submission.notebook import Cell
from propgrade.record.answers import Answers
from propgrade.record.decisions import Answer, Place, Seen
from propgrade.record.gradebook.database import FEW, Database
from propgrade.record.gradebook.facts import Bonus, Facts
from propgrade.record.marks import Mark
from propgrade.record.student_record import StudentRecord

REPORT, ANSWERS = msgspec.json.Decoder(Report), msgspec.json.Decoder(list[tuple[Place, Answer]])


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
        self.places = {
            k: Place(self.notebooks[c.notebook_id], c.name) for k, c in self.cells.items()
        }
        scored = [*db.rows("grade_cells"), *db.rows("task_cells")]
        self.bonus = Facts(db, assignment, kind=Bonus.stored_as).get(Bonus).points
        self.points = {
            row.id: self.bonus.get(self.cells[row.id].name, row.max_score)
            for row in scored
            if row.id in self.cells
        }
        self.commented = {self.places[k] for k, c in self.cells.items() if c.type != "GradeCell"}
        code = (row.id for row in scored if row.id in self.cells and row.cell_type == "code")
        self.automatic = {key for key in code if self.places[key] not in self.commented}

    @property
    def total_points(self) -> float:
        return float(sum(p for at, p in self.points_by_place.items() if at.cell not in self.bonus))

    @cached_property
    def points_by_place(self) -> dict[Place, float]:
        return {self.places[key]: points for key, points in self.points.items()}

    @cached_property
    def unscored(self) -> list[Place]:
        """Cells that take a comment and no mark. An exercise's comment goes with its mark."""
        return sorted(
            place
            for place in self.commented - self.points_by_place.keys()
            if Place(place.notebook, id_of_tests(place.cell)) not in self.points_by_place
        )

    def comment_cell(self, place: Place) -> str:
        """Where nbgrader has room for this cell's comment; empty if it is not clear."""
        cells = place.cell, exercise_of(place.cell)
        return next((cell for cell in cells if (place.notebook, cell) in self.commented), "")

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
    def stubs(self) -> dict[Place, str]:
        """What each of those cells held when it was handed out."""
        notebooks = self.source_cells().items()
        return {Place(name, c.grade_id): c.source for name, cells in notebooks for c in cells}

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

    def records(self, students: Sequence[str] | None = None) -> dict[str, StudentRecord]:
        """With only their automatic marks. A few take a time that does not grow with the class."""
        few = list(students) if students is not None and len(students) <= FEW else None
        due, only = self.assignment.duedate, {} if few is None else {"student_id": few}
        records = {
            row.student_id: StudentRecord(
                row.student_id, row.timestamp, due, row.extension or timedelta(), row.id
            )
            for row in self.db.rows(
                "submitted_assignment", assignment_id=self.assignment.id, **only
            )
        }
        wanted = records.keys() if students is None else records.keys() & students
        records = {student: records[student] for student in sorted(wanted)}
        keys = {"assignment": self.name} | ({} if few is None else {"student": few})
        for row in self.db.rows("propgrade_result", **keys):
            if record := records.get(row.student):
                record.work, record.bundle, record.page = row.work, row.plan, row.page
                record.report = REPORT.decode(row.result)
        rows = self.db.rows("propgrade_answers", **keys)
        self.add_marks(records, {row.student: dict(ANSWERS.decode(row.answers)) for row in rows})
        return records

    def add_marks(
        self, records: dict[str, StudentRecord], answers: dict[str, dict[Place, Answer]]
    ) -> None:
        def mark(record: StudentRecord, place: Place, *scoring: Any) -> Mark:
            whole_work = Answer(record.work, record.work)
            answer = answers.get(record.student, {}).get(place, whole_work)
            return Mark(Seen(record.work, record.bundle, answer, *scoring))

        by_id, owners = {record.submission: record for record in records.values()}, {}
        notebooks = {"notebook_id": list(self.notebooks)}
        for row in self.rows_of("submitted_notebook", notebooks, "assignment_id", by_id):
            record = owners[row.id] = by_id[row.assignment_id]
            record.penalties[self.notebooks[row.notebook_id]] = row.late_submission_penalty or 0.0
        for row in self.rows_of("grade", {"cell_id": list(self.points)}, "notebook_id", owners):
            record, place = owners[row.notebook_id], self.places[row.cell_id]
            scoring = self.points[row.cell_id], row.auto_score, row.cell_id in self.automatic
            record.marks.setdefault(place.notebook, {})[place.cell] = mark(record, place, *scoring)
        for record in records.values():
            record.unscored = {place: mark(record, place, 0.0) for place in self.unscored}
            record.bonus = self.bonus.keys()

    def rows_of(
        self, table: str, keys: dict[str, Any], owner: str, owners: Collection[str]
    ) -> list[Any]:
        """nbgrader's indexes start with `keys`, so they serve only if those are given too."""
        few = {owner: list(owners)} if len(owners) < 100 else {}
        return [row for row in self.db.rows(table, **keys, **few) if getattr(row, owner) in owners]

    def report_of(self, student: str) -> Report:
        """Whole, with its notebooks."""
        (row,) = self.db.rows("propgrade_result", assignment=self.name, student=student)
        return msgspec.structs.replace(
            REPORT.decode(row.result), notebooks=self.notebooks_of(student)
        )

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

    def set_report(self, student: str, report: Report, work: str, bundle: str) -> None:
        """Replaces every automatic score, and no manual one."""
        db = self.db
        db.put("student", {}, id=student)
        submission = self.submission_id(student)
        for key, notebook in self.notebooks.items():
            keys = {"assignment_id": submission, "notebook_id": key}
            submitted = db.ensure("submitted_notebook", {"flagged": False}, **keys).id
            cells = [cell for cell in self.cells.values() if cell.notebook_id == key]
            self.set_scores(submitted, cells, report.scores.get(notebook, {}))
        self.store_report(student, Answers(work, report, self.stubs), bundle)

    def store_report(self, student: str, answers: Answers, bundle: str) -> None:
        ours, report = {"assignment": self.name, "student": student}, answers.report
        verdicts = msgspec.json.encode(msgspec.structs.replace(report, notebooks={})).decode()
        values = {"work": answers.work, "plan": bundle, "page": "", "result": verdicts}
        self.db.put("propgrade_result", values, **ours)
        notebooks = msgspec.msgpack.encode(report.notebooks)
        self.db.put("propgrade_notebooks", {"notebooks": notebooks}, **ours)
        digests = [(place, answers.at(place)) for place in [*self.points_by_place, *self.unscored]]
        self.db.put("propgrade_answers", {"answers": msgspec.json.encode(digests).decode()}, **ours)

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

    def set_hint(self, student: str, place: Place, hint: str) -> None:
        """The formgrader shows it, greyed, in the empty box for a comment."""
        notebook = next(key for key, name in self.notebooks.items() if name == place.notebook)
        keys = {"assignment_id": self.submission_id(student), "notebook_id": notebook}
        (submitted,) = self.db.rows("submitted_notebook", **keys)
        cells = [key for key, each in self.places.items() if each == place]
        self.db.update("comment", {"auto_comment": hint}, cell_id=cells, notebook_id=submitted.id)
