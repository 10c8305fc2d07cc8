"""One assignment's submissions in the gradebook."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any

import msgspec

from propgrade.errors import Problem
from propgrade.judge.results import Graded, Result
from propgrade.judge.standing import Mark, Standing
from propgrade.record.database import Database


class Gradebook:
    def __init__(self, db: Database, assignment: str) -> None:
        if not (found := db.rows("assignment", name=assignment)):
            raise Problem(f"{assignment} is not in the gradebook. Build it first.")
        self.db, self.name, self.assignment = db, assignment, found[0]
        rows = db.rows("notebook", assignment_id=self.assignment.id)
        self.notebooks = {row.id: row.name for row in rows}
        self.cells = {
            cell.id: cell
            for key in self.notebooks
            for cell in db.rows("base_cell", notebook_id=key)
        }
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

    def standings(self, student: str | None = None) -> dict[str, Standing]:
        """Everyone's, or one student's, in time that does not grow with the class."""
        db = self.db
        only = {"student_id": student} if student is not None else {}
        handed_in = db.rows("submitted_assignment", assignment_id=self.assignment.id, **only)
        due = self.assignment.duedate
        by_id = {
            row.id: Standing(row.student_id, row.timestamp, due, row.extension or timedelta())
            for row in handed_in
        }
        owners = {}
        for row in self.rows_of(
            "submitted_notebook", "notebook_id", self.notebooks, "assignment_id", by_id
        ):
            standing, notebook = owners[row.id] = (
                by_id[row.assignment_id],
                self.notebooks[row.notebook_id],
            )
            standing.penalties[notebook] = row.late_submission_penalty or 0.0
            standing.flagged |= row.flagged
        for row in self.rows_of("grade", "cell_id", self.points, "notebook_id", owners):
            standing, notebook = owners[row.notebook_id]
            scores = row.auto_score, row.manual_score, row.extra_credit
            mark = Mark(self.points[row.cell_id], row.cell_id in self.automatic, *scores)
            standing.marks.setdefault(notebook, {})[self.cells[row.cell_id].name] = mark
        for row in self.rows_of("comment", "cell_id", self.cells, "notebook_id", owners):
            standing, notebook = owners[row.notebook_id]
            if row.manual_comment:
                name = self.cells[row.cell_id].name
                standing.comments.setdefault(notebook, {})[name] = row.manual_comment
        standings = {standing.student: standing for standing in by_id.values()}
        keys = {"student": student} if student is not None else {}
        for row in db.rows("propgrade_result", assignment=self.name, **keys):
            if found := standings.get(row.student):
                found.work, found.plan, found.page = row.work, row.plan, row.page
                found.result = msgspec.json.decode(row.result, type=Result)
        return dict(sorted(standings.items()))

    def rows_of(
        self, table: str, column: str, values: Any, owner: str, owners: Any
    ) -> Iterator[Any]:
        """nbgrader indexes these tables by `column` and then `owner`, so both are given."""
        columns = self.db.tables[table].c
        conditions = [columns[column].in_(list(values))]
        if len(owners) < 100:
            conditions.append(columns[owner].in_(list(owners)))
        rows = self.db.query(self.db.tables[table].select().where(*conditions))
        return (row for row in rows if getattr(row, owner) in owners)

    def submission_id(self, student: str) -> str:
        keys = {"assignment_id": self.assignment.id, "student_id": student}
        return str(self.db.ensure("submitted_assignment", {}, **keys).id)

    def record(self, student: str, graded: Graded, work: str, plan: str, flag: bool | None) -> None:
        """Replaces every automatic score, and no manual one. The caller holds the transaction."""
        db = self.db
        db.put("student", {}, id=student)
        submission = self.submission_id(student)
        for key, notebook in self.notebooks.items():
            keys = {"assignment_id": submission, "notebook_id": key}
            submitted = db.ensure("submitted_notebook", {"flagged": False}, **keys).id
            if flag is not None:
                db.update("submitted_notebook", {"flagged": flag}, id=submitted)
            scores = graded.scores.get(notebook, {})
            cells = {i: cell for i, cell in self.cells.items() if cell.notebook_id == key}
            grades = self.rows_of("grade", "cell_id", cells, "notebook_id", [submitted])
            marked = {row.cell_id for row in grades if row.manual_score is not None}
            for cell in cells.values():
                score, keys = scores.get(cell.name), {"cell_id": cell.id, "notebook_id": submitted}
                if cell.type != "SolutionCell":
                    is_open = score is None and cell.id not in marked
                    db.put("grade", {"auto_score": score, "needs_manual_grade": is_open}, **keys)
                if cell.type != "GradeCell":
                    db.put(
                        "comment", {"auto_comment": "No response." if score == 0 else None}, **keys
                    )
        result = msgspec.json.encode(graded.result).decode()
        values = {"work": work, "plan": plan, "page": "", "result": result}
        db.put("propgrade_result", values, assignment=self.name, student=student)

    def set_timing(
        self, standing: Standing, submitted: datetime | None, extension: timedelta
    ) -> None:
        if (standing.submitted, standing.extension) != (submitted, extension):
            standing.submitted, standing.extension = submitted, extension
            values = {"timestamp": submitted, "extension": extension or None}
            self.db.update("submitted_assignment", values, id=self.submission_id(standing.student))

    def set_penalties(self, standing: Standing, penalties: dict[str, float]) -> None:
        for key, notebook in self.notebooks.items():
            if (penalty := penalties.get(notebook, 0.0)) != standing.penalties.get(notebook):
                standing.penalties[notebook] = penalty
                keys = {"assignment_id": self.submission_id(standing.student), "notebook_id": key}
                self.db.update("submitted_notebook", {"late_submission_penalty": penalty}, **keys)

    def set_page(self, student: str, page: str) -> None:
        self.db.update("propgrade_result", {"page": page}, assignment=self.name, student=student)

    def origins(self) -> dict[str, Any]:
        return {row.student: row for row in self.db.rows("propgrade_origin", assignment=self.name)}
