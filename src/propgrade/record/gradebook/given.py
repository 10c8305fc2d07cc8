"""What markers have given one cell, across the class. Whoever writes holds the transaction."""

import math
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import NamedTuple

import msgspec
import sqlalchemy as sql
from msgspec import Struct

from propgrade.record.gradebook.assignment import Gradebook
from propgrade.record.gradebook.database import reported
from propgrade.record.gradebook.rubric import rescaled

FORMGRADER = "the formgrader"  # stands for the marker, where we did not record the mark
SIGNED = "propgrade_signature"
BATCH = 500  # rows named in one statement


class Given(NamedTuple):
    manual: float | None = None
    extra: float | None = None
    comment: str = ""


class Entry(NamedTuple):
    """One student's row."""

    student: str
    id: str  # of the submission. It is random, so it can stand in for a name
    auto: float | None
    given: Given
    grade_row: str
    comment_row: str | None


class Signature(Struct, array_like=True):
    """Who gave a mark. It is stored, so its fields only ever grow."""

    marker: str
    time: datetime
    answer: str  # its key
    points: float
    manual: float | None
    extra: float | None

    def fits(self, manual: float | None, extra: float | None, points: float) -> bool:
        """Whether this is that mark, which may have been rescaled since."""
        if self.manual is None or manual is None:
            return (self.manual, self.extra or 0) == (manual, extra or 0)
        is_same = math.isclose(rescaled(self.manual, self.points, points), manual, abs_tol=1e-5)
        return is_same and (self.extra or 0) == (extra or 0)


SIGNATURES = msgspec.json.Decoder(list[Signature])


def signature_of(
    signatures: Sequence[Signature], manual: float | None, extra: float | None, points: float
) -> Signature | None:
    """The last one for each answer may count, since a mark returns if its answer does."""
    last = {each.answer: each for each in signatures}
    fitting = [s for s in signatures if s is last[s.answer] and s.fits(manual, extra, points)]
    return fitting[-1] if fitting else None


def marker_of(
    signatures: Sequence[Signature], manual: float | None, extra: float | None, points: float
) -> str:
    if signature := signature_of(signatures, manual, extra, points):
        return signature.marker
    return "" if manual is None and not extra else FORMGRADER


class Column:
    """A test has no comment of its own, so `comment_cell` names the cell that takes it."""

    def __init__(self, book: Gradebook, notebook: str, cell: str, comment_cell: str = "") -> None:
        self.db, self.assignment = book.db, book.assignment.id
        self.keys = {"assignment": book.name, "notebook": notebook, "cell": cell}
        own = [c for c in book.cells.values() if book.notebooks[c.notebook_id] == notebook]
        self.graded = next(c.id for c in own if c.name == cell and c.id in book.points)
        commented = (c.id for c in own if c.name == comment_cell and c.type != "GradeCell")
        self.commented = next(commented, "")

    def entries(self, students: Sequence[str] = ()) -> list[Entry]:
        """Everyone's, or at least these students'. It is one statement, as it runs so often."""
        grade, comment, notebook, submission = (
            self.db.tables[name]
            for name in ("grade", "comment", "submitted_notebook", "submitted_assignment")
        )
        beside = (comment.c.notebook_id == notebook.c.id) & (comment.c.cell_id == self.commented)
        query = (
            sql.select(
                *submission.c["student_id", "id"],
                *grade.c["auto_score", "manual_score", "extra_credit", "id"],
                *comment.c["manual_comment", "id"],
            )
            .join_from(grade, notebook, grade.c.notebook_id == notebook.c.id)
            .join(submission, notebook.c.assignment_id == submission.c.id)
            .outerjoin(comment, beside)
            .where(grade.c.cell_id == self.graded)
        )
        if 0 < len(students) <= BATCH:
            query = query.where(submission.c.student_id.in_(students))
            query = query.where(submission.c.assignment_id == self.assignment)
        with reported():
            rows = self.db.connection.execute(query).all()
        return [
            Entry(student, key, auto, Given(manual, extra or None, text or ""), row, comment_row)
            for student, key, auto, manual, extra, row, text, comment_row in rows
        ]

    def give(self, entries: Sequence[Entry], given: Given) -> None:
        """To entries that have the same automatic mark."""
        for at in range(0, len(entries), BATCH):
            batch = entries[at : at + BATCH]
            is_open = given.manual is None and batch[0].auto is None
            values = {"manual_score": given.manual, "extra_credit": given.extra}
            grades = [entry.grade_row for entry in batch]
            self.db.update("grade", values | {"needs_manual_grade": is_open}, id=grades)
            comments = [entry.comment_row for entry in batch]
            self.db.update("comment", {"manual_comment": given.comment or None}, id=comments)

    def signatures(self, students: Iterable[str] | None = None) -> dict[str, list[Signature]]:
        """Each student's, oldest first."""
        wanted = None if students is None else set(students)
        only = {"student": list(wanted)} if wanted and len(wanted) <= BATCH else {}
        return {
            student: SIGNATURES.decode(signatures)
            for _, student, _, _, signatures in self.db.rows(SIGNED, **self.keys, **only)
            if wanted is None or student in wanted
        }

    def set_signatures(self, student: str, signatures: list[Signature]) -> None:
        values = {"signatures": msgspec.json.encode(signatures).decode()}
        self.db.put(SIGNED, values, student=student, **self.keys)
