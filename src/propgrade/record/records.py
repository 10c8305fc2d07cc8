"""Where each student stands now: the gradebook, seen with today's deadlines and `submitted/`."""

import contextlib
import math
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime

from propgrade.course.folders import Course
from propgrade.course.times import local_time, parse_time
from propgrade.gradebook.assignment import Gradebook
from propgrade.gradebook.database import Database
from propgrade.gradebook.student_record import StudentRecord
from propgrade.submission.files import Submission, read_submission


class Records:
    """One assignment's. Nothing here writes."""

    def __init__(self, course: Course, db: Database, assignment: str) -> None:
        self.course, self.db, self.assignment = course, db, assignment
        self.title, self.settings = course.title(assignment), course.assignment(assignment)
        self.book = Gradebook(db, assignment)
        self.origins = self.book.origins()

    def students(self) -> list[str]:
        """Those with a submission whom the gradebook can hold."""
        names = self.course.students(self.assignment)
        if not self.course.admits_anyone:
            names = sorted(self.db.people().keys() & names)
        return [name for name in names if name == name.encode(errors="replace").decode()]

    def submissions(self, students: Iterable[str]) -> Iterator[Submission]:
        top = self.course.root / self.course.directories["submitted"]
        for student in students:
            folder = self.course.folder("submitted", self.assignment, student)
            base = top if folder.is_relative_to(top) else self.course.root
            yield read_submission(student, folder, base)

    def current(self, student: str | None = None) -> dict[str, StudentRecord]:
        records = self.book.records(student)
        for submission in self.submissions(s for s in self.students() if student in (None, s)):
            record = records.setdefault(submission.student, StudentRecord(submission.student))
            if record.work == submission.digest():
                self.apply_deadline(record, submission)
            elif record.work or not record.marks:  # marks without work are stock nbgrader's
                record.is_outdated = True
        return dict(sorted(records.items()))

    def apply_deadline(self, record: StudentRecord, submission: Submission) -> None:
        course, student = self.course, record.student
        record.submitted, record.receipts = time_of(submission), submission.receipts
        record.due, record.extension = course.deadline(
            self.assignment, student, record.due, record.extension
        )
        for notebook, marks in record.marks.items():
            score = sum(mark.score or 0 for mark in marks.values())
            points = sum(mark.points for mark in marks.values())
            record.penalties[notebook] = (
                course.penalty(self.assignment, student, record.lateness, score, points)
                if record.lateness
                else 0.0
            )

    def is_late_without_time(self, student: str) -> bool:
        return student in self.origins and self.origins[student].late

    def timing(self, record: StudentRecord) -> str:
        zone, words = self.course.settings.zone, []
        if record.due:
            extended = ", with your extension" if record.extension else ""
            words.append(f"Due {local_time(record.due + record.extension, zone)}{extended}.")
        if record.submitted:
            hours, minutes = divmod(math.ceil(record.lateness.total_seconds() / 60), 60)
            late = f", {hours} h {minutes} min late" if record.lateness else ""
            words.append(f"Handed in {local_time(record.submitted, zone)}{late}.")
        elif self.is_late_without_time(record.student):
            words.append(
                "Handed in late, at a time that we do not know; no penalty is applied here."
            )
        return " ".join(words)


def time_of(submission: Submission) -> datetime | None:
    with contextlib.suppress(ValueError):
        stamp = submission.receipts.get("timestamp.txt", b"")[:100]
        return parse_time(stamp.decode("utf-8-sig"), UTC)
    return None
