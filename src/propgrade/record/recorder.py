"""The one writer. A student's marks, notebook and page are recorded together or not at all."""

import contextlib
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

import msgspec

from propgrade.model.course.classic import ClassicCourse
from propgrade.model.errors import Ungradable
from propgrade.model.files import digest, write_file
from propgrade.model.holds import Hold, Reason
from propgrade.model.report import Report
from propgrade.model.submission.files import RECEIPTS, Submission, choose_notebook
from propgrade.model.submission.notebook import Cell, read_cells
from propgrade.pages import number
from propgrade.pages.autograded import autograded_notebook
from propgrade.pages.feedback import feedback_page
from propgrade.pages.holds import concerns
from propgrade.record.gate import notes, open_marks
from propgrade.record.gradebook.facts import InLms, Released, Sent, Total
from propgrade.record.gradebook.student_record import StudentRecord
from propgrade.record.manual_marks import Answers, carry_over, follow_points, note_points
from propgrade.record.records import Records
from propgrade.record.roster.moves import forget_simulated, remove_views

DOUBTFUL = "The manual marks were given to an earlier submission."  # version 0.1 flagged this
UNREPEATABLE = Hold(Reason.UNREPEATABLE)


class Recorder(Records):
    @cached_property
    def rescaled(self) -> list[str]:
        """The manual marks that `record` has rescaled."""
        return []

    def record(
        self, submission: Submission, report: Report, bundle: str, before: StudentRecord | None
    ) -> StudentRecord:
        """`bundle` is the digest of the one that gave the report; with none, it is tried again."""
        student, work, book = submission.student, submission.digest(), self.book
        before = before or StudentRecord(student)
        is_new = before.work not in ("", work)
        if is_unrepeatable(before, report, work, bundle):
            report.holds.append(UNREPEATABLE)
        if not is_new:
            report.holds += [
                hold for hold in before.report.holds if hold.reason is Reason.POINTS_CHANGED
            ]
        if before.flagged and DOUBTFUL in before.report.attention:
            report.attention.append(DOUBTFUL)
        is_news = concerns(report) != concerns(before.report) or (is_new and concerns(report))
        flag = bool(concerns(report)) if is_news else None  # a marker's own flag stays
        old = Answers(before.work, book.report_of(student), book.stubs) if is_new else None
        with self.db.transaction():
            book.lock()  # markers may be at work, so their marks are read from here on
            for change, is_sure in follow_points(book, student):
                self.rescaled.append(f"{student}: {change}")
                if not is_sure:
                    report.holds.append(Hold(Reason.POINTS_CHANGED, change))
            book.set_report(student, report, work, "" if report.faults else bundle, flag)
            record = book.records(student)[student]
            if carry_over(book, record, old, Answers(work, report, book.stubs)):
                record = book.records(student)[student]
            record.handed_in = work
            self.draw(self.complete(record), report.notebooks)
        return record

    def publish(self, records: dict[str, StudentRecord]) -> None:
        """Draws the views again where marks or deadlines have changed, or a file has."""
        for student, record in records.items():
            is_graded = record.work and not record.is_outdated
            if is_graded and record.page != self.page_digest(record):
                with self.db.transaction():  # one each, so that a marker's save never waits long
                    self.draw(record, self.book.notebooks_of(student))

    def refresh(self, student: str | None = None) -> dict[str, StudentRecord]:
        """Each person's grade, with their page brought up to date."""
        self.publish(records := self.current(student))
        grades = self.grades(student, records)
        for record in grades.values():
            if record.total and (record.is_outdated or not record.work):
                record.receipts = self.hand_ins.receipts(record.owner)
                self.draw_pages(record, {})
        return grades

    def tidy(self) -> None:
        """Removes the views of those who no longer have a grade, or no longer own the work."""
        forget_simulated(self.roster)
        course, owners = self.course, set(self.students())
        graded = {member for owner in owners for member in self.hand_ins.members(owner)}
        graded.update(filter(self.roster.gets_grades, self.facts.all(Total)))
        for step, kept in ("autograded", owners), ("feedback", graded):
            for student in set(course.students(self.assignment, step)) - kept:
                record = self.book.records(student).get(student)
                if not isinstance(course, ClassicCourse) or (record and record.work):
                    remove_views(course, self.assignment, student, step)

    def release(self, record: StudentRecord) -> None:
        """For all who share the work."""
        owner, roster = record.owner, self.roster
        shares = [record, *self.shares(self.current(owner).get(owner, record))]
        released = self.facts.get(Released, owner)
        holds = released.holds if released.work == record.handed_in else []
        holds += [hold for share in shares for hold in share.holds]
        with self.db.transaction():
            self.facts.put(Released(record.handed_in, sorted(set(holds))), owner)
            for twin in self.gate.twins(record.student):
                for one, other in (record.student, twin), (twin, record.student):
                    (person := roster.person(one)).differs_from.append(other)
                    roster.facts.put(person, one)
            if record.flagged:
                self.book.set_flag(owner, False)

    def note_sent(self, system: str, points: float, grades: Iterable[tuple[str, float]]) -> None:
        """Before they leave: what we give to the LMS, and what it is out of there."""
        in_lms = self.facts.get(InLms)
        with self.db.transaction():
            self.facts.put(msgspec.structs.replace(in_lms, system=system, points=points))
            for student, grade in grades:
                sent = self.facts.get(Sent, student)
                every = sorted({*sent.grades, grade})
                self.facts.put(Sent(every, sent.first_page), student)

    def views(self, student: str, step: str) -> dict[str, Path]:
        """The file in `autograded/` or `feedback/` for each notebook."""
        folder = self.course.folder(step, self.assignment, student)
        ending = "html" if step == "feedback" else "ipynb"
        return {name: folder / f"{name}.{ending}" for name in self.book.notebooks.values()}

    def draw(self, record: StudentRecord, notebooks: dict[str, list[Cell]]) -> None:
        if record.report.format == 1:
            notebooks = self.as_handed_in(record.student)
        elif not notebooks:  # with this folder, the formgrader would list a score of 0
            remove_views(self.course, self.assignment, record.student, "autograded")
        else:
            for name, file in self.views(record.student, "autograded").items():
                if name in notebooks:
                    write_file(file, autograded_notebook(for_markers(record), notebooks[name]))
                else:
                    file.unlink(missing_ok=True)
            self.copy_receipts(record, "autograded")
        for share in self.shares(record):
            self.draw_pages(share, notebooks)
        if isinstance(self.course, ClassicCourse) and not record.is_stale:
            note_points(self.book, record)
        record.page = self.page_digest(record)
        self.book.set_page(record)

    def draw_pages(self, record: StudentRecord, notebooks: dict[str, list[Cell]]) -> None:
        pages, in_lms = self.views(record.student, "feedback"), self.facts.get(InLms)
        for name, file in pages.items():
            title = self.title if len(pages) == 1 else f"{self.title}: {name}"
            cells = notebooks.get(name, [])
            page = feedback_page(title, record, name, cells, self.timing(record), in_lms)
            write_file(file, page.encode(errors="replace"))
            file.chmod(file.stat().st_mode | 0o444)  # the exchange hands the mode on to students
        self.copy_receipts(record, "feedback")

    def copy_receipts(self, record: StudentRecord, step: str) -> None:
        """The exchange finds a student's page by these."""
        is_owner = record.student == record.owner
        receipts = record.receipts if is_owner else self.hand_ins.receipts(record.student)
        for name in RECEIPTS:
            file = self.course.folder(step, self.assignment, record.student) / name
            if name in receipts:
                write_file(file, receipts[name])
            else:
                file.unlink(missing_ok=True)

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
        comments = sorted((n, sorted(record.remarks(n).items())) for n in record.comments)
        files = [*self.views(record.student, "autograded").values()]
        files += [file for m in record.members for file in self.views(m, "feedback").values()]
        files += [file.with_name(receipt) for file in files for receipt in record.receipts]
        stamps = [file.exists() and file.stat().st_mtime_ns for file in files]
        shown = [
            (each.student, each.status, each.penalty, each.total, self.timing(each), notes(each))
            for each in self.shares(record)
        ]
        in_lms = self.facts.get(InLms)
        scale = self.worth, in_lms.points not in (0, self.worth) and in_lms
        receipts = sorted(record.receipts.items())
        return digest(self.title, marks, comments, shown, scale, receipts, stamps)


def for_markers(record: StudentRecord) -> Report:
    """The report, with what the formgrader's own sums and boxes cannot show."""
    told = [*notes(record), *map(str, open_marks(record))]
    if record.penalty:
        told.append(f"It is late: {number(record.penalty)} comes off the sum of the marks here.")
    if len(record.members) > 1:
        told.append(f"These marks go to {', '.join(record.members)}.")
    told = [words for words in dict.fromkeys(told) if words not in concerns(record.report)]
    return msgspec.structs.replace(record.report, attention=[*record.report.attention, *told])


def is_unrepeatable(before: StudentRecord, report: Report, work: str, bundle: str) -> bool:
    if (before.work, before.bundle) != (work, bundle) or before.report.ungradable:
        return False
    if UNREPEATABLE in before.report.holds:
        return True
    is_comparable = not (before.report.holds or report.holds or report.ungradable)
    return is_comparable and before.report.scores != report.scores
