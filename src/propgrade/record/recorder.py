"""The one writer. A student's marks, notebook and page are recorded together or not at all."""

import contextlib
from pathlib import Path

from propgrade.errors import Ungradable
from propgrade.files import digest, write_file
from propgrade.gradebook.student_record import StudentRecord
from propgrade.grading.report import Report
from propgrade.record.records import Records, time_of
from propgrade.submission.files import RECEIPTS, Submission, choose_notebook
from propgrade.submission.notebook import Cell, read_cells
from propgrade.views.autograded import autograded_notebook
from propgrade.views.feedback import feedback_page

DOUBTFUL = "The manual marks were given to an earlier submission."
UNREPEATABLE = (
    "The same work and the same graders gave other marks than last time, so the answer depends on "
    "the clock or is very close to a time limit. Read it, and set the mark by hand if need be."
)


class Recorder(Records):
    def record(
        self, submission: Submission, report: Report, bundle: str, before: StudentRecord | None
    ) -> StudentRecord:
        """`bundle` is the digest of the one that gave the report; with none, it is tried again."""
        student, work = submission.student, submission.digest()
        if before and is_unrepeatable(before, report, work, bundle):
            report.holds.append(UNREPEATABLE)
        if before and has_doubtful_marks(before, work):
            report.attention.append(DOUBTFUL)
        if self.is_late_without_time(student):
            report.attention.append("The LMS says that it was late, but not by how much.")
        if submission.receipts.get("timestamp.txt", b"").strip() and not time_of(submission):
            report.attention.append("Its timestamp.txt is unreadable, so it counts as on time.")
        is_news = report.concerns != (before.report.concerns if before else [])
        flag = bool(report.concerns) if is_news else None  # a marker's own flag stays
        with self.db.transaction():
            self.book.set_report(student, report, work, "" if report.faults else bundle, flag)
            record = self.book.records(student)[student]
            self.apply_deadline(record, submission)
            self.draw(record, report.notebooks)
        return record

    def publish(self, records: dict[str, StudentRecord]) -> None:
        """Draws the views again where marks or deadlines have changed, or a file has."""
        present = set(self.students())
        with self.db.transaction():
            for student, record in records.items():
                is_graded = student in present and record.work and not record.is_outdated
                if is_graded and record.page != self.page_digest(record):
                    self.draw(record, self.book.notebooks_of(student))

    def release(self, record: StudentRecord) -> None:
        with self.db.transaction():
            self.book.set_released(record)
        self.publish({record.student: record})

    def views(self, student: str, step: str) -> dict[str, Path]:
        """The file in `autograded/` or `feedback/` for each notebook."""
        folder = self.course.folder(step, self.assignment, student)
        ending = "html" if step == "feedback" else "ipynb"
        return {name: folder / f"{name}.{ending}" for name in self.book.notebooks.values()}

    def draw(self, record: StudentRecord, notebooks: dict[str, list[Cell]]) -> None:
        student, report, timing = record.student, record.report, self.timing(record)
        pages = self.views(student, "feedback")
        if report.format == 1:
            notebooks = self.as_handed_in(student)
        else:
            for name, file in self.views(student, "autograded").items():
                if name in notebooks:
                    write_file(file, autograded_notebook(report, notebooks[name]))
                else:
                    file.unlink(missing_ok=True)
        for name, file in pages.items():
            title = self.title if len(pages) == 1 else f"{self.title}: {name}"
            page = feedback_page(title, record, name, notebooks.get(name, []), timing)
            write_file(file, page.encode(errors="replace"))
        for step in "autograded", "feedback":
            for receipt in RECEIPTS:  # the exchange finds a student's page by these
                file = self.course.folder(step, self.assignment, student) / receipt
                if receipt in record.receipts:
                    write_file(file, record.receipts[receipt])
                else:
                    file.unlink(missing_ok=True)
        record.page = self.page_digest(record)
        self.book.set_page(record)

    def as_handed_in(self, student: str) -> dict[str, list[Cell]]:
        """A report of format 1 has no notebooks. Until it is graded again, these stand in."""
        (submission,), notebooks = self.submissions([student]), {}
        for name in self.book.notebooks.values():
            with contextlib.suppress(Ungradable):
                file = choose_notebook(submission, f"{name}.ipynb", len(self.book.notebooks) == 1)
                notebooks[name] = read_cells(file, submission.files[file])
        return notebooks

    def page_digest(self, record: StudentRecord) -> str:
        """Of what the views show besides the report, and of whether their files were touched."""
        marks = sorted((n, sorted(cells.items())) for n, cells in record.marks.items())
        comments = sorted((n, sorted(cells.items())) for n, cells in record.comments.items())
        steps = (self.views(record.student, step) for step in ("autograded", "feedback"))
        files = [file for views in steps for file in views.values()]
        files += [file.with_name(receipt) for file in files for receipt in record.receipts]
        stamps = [file.exists() and file.stat().st_mtime_ns for file in files]
        shown = self.title, record.status, record.penalty, self.timing(record)
        return digest(marks, comments, shown, sorted(record.receipts.items()), stamps)


def has_doubtful_marks(before: StudentRecord, work: str) -> bool:
    """The doubt lasts until a marker takes the flag off."""
    if before.work in ("", work):
        return before.flagged and DOUBTFUL in before.report.attention
    return any(mark.manual is not None for mark in before.all_marks())


def is_unrepeatable(before: StudentRecord, report: Report, work: str, bundle: str) -> bool:
    if (before.work, before.bundle) != (work, bundle) or before.report.ungradable:
        return False
    if UNREPEATABLE in before.report.holds:
        return True
    is_comparable = not (before.report.holds or report.holds or report.ungradable)
    return is_comparable and before.report.scores != report.scores
