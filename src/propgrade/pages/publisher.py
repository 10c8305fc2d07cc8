"""Keeps each student's feedback page, and their notebook for the formgrader, true to the record."""

import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

from propgrade.model.course.classic import ClassicCourse
from propgrade.model.course.folders import Course
from propgrade.model.files import digest, write_file
from propgrade.model.report import Report
from propgrade.model.submission.files import RECEIPTS, Submission
from propgrade.model.submission.notebook import Cell
from propgrade.pages import number
from propgrade.pages.attachments import Attachment, attachments_of, content_of
from propgrade.pages.autograded import COPIES, autograded_notebook, copy_name
from propgrade.pages.feedback import feedback_page
from propgrade.pages.holds import concerns
from propgrade.pages.notes import earlier_words, notes, timing
from propgrade.record.decisions import Place
from propgrade.record.gradebook.facts import InLms
from propgrade.record.mirror import comment_cell
from propgrade.record.opening import entered, open_gradebook
from propgrade.record.recorder import Recorder
from propgrade.record.roster.moves import forget_simulated, remove_views
from propgrade.record.student_record import StudentRecord


def publishers(course: Course, ids: Sequence[str] | None) -> Iterator["Publisher"]:
    """For commands that change pages or marks."""
    with course.locked():
        yield from unlocked_publishers(course, ids)


def unlocked_publishers(course: Course, ids: Sequence[str] | None) -> Iterator["Publisher"]:
    """For a caller that holds the course's lock."""
    db = open_gradebook(course, writes=True)
    for name in entered(course, db, ids):
        if not isinstance(course, ClassicCourse):
            with db.transaction():
                db.update("assignment", {"duedate": course.due(name)}, name=name)
        publisher = Publisher(course, db, name)
        publisher.tidy()
        yield publisher


class Publisher(Recorder):
    """Its caller holds the course's lock. Each method here makes its own transactions."""

    def publish_report(
        self, submission: Submission, report: Report, bundle: str, is_first: bool
    ) -> StudentRecord:
        """A student's marks, notebook and page are recorded together or not at all."""
        with self.db.transaction():
            record = self.record(submission, report, bundle, is_first)
            self.draw(record, report.notebooks)
        return record

    def up_to_date(self, student: str | None = None) -> dict[str, StudentRecord]:
        """As `current`, once nbgrader's tables and the log agree."""
        with self.db.transaction():
            self.follow_points()
            self.take_in_edits()
            owners = [self.hand_ins.owner(student)] if student else None
            stored = self.mirror(self.book.records(owners))
        return self.current(student, stored)

    def publish(self, records: dict[str, StudentRecord]) -> None:
        """Draws the views again where marks or deadlines have changed, or a file has."""
        for student, record in records.items():
            is_graded = record.work and not record.is_outdated
            if is_graded and record.page != self.page_digest(record):
                with self.db.transaction():  # one each, so that a marker's save never waits long
                    self.draw(record, self.book.notebooks_of(student))

    def refresh(self, student: str | None = None) -> dict[str, StudentRecord]:
        """Each person's grade, with their page brought up to date."""
        self.publish(records := self.up_to_date(student))
        grades = self.grades(student, records)
        self.publish_totals(grades)
        return grades

    def publish_totals(self, grades: dict[str, StudentRecord]) -> None:
        """The pages of those who have a total, and no graded work."""
        for record in grades.values():
            if record.total and (record.is_outdated or not record.work):
                record.receipts = self.hand_ins.receipts(record.owner)
                self.draw_pages(record, {})

    def tidy(self) -> None:
        """Removes the views of those who no longer have a grade, or no longer own the work."""
        forget_simulated(self.roster)
        course, owners = self.course, set(self.students())
        graded = {member for owner in owners for member in self.hand_ins.members(owner)}
        for step, kept in ("autograded", owners), ("feedback", graded | self.with_totals()):
            for student in set(course.students(self.assignment, step)) - kept:
                record = self.book.records([student]).get(student)
                if not isinstance(course, ClassicCourse) or (record and record.work):
                    remove_views(course, self.assignment, student, step)

    def draw(self, record: StudentRecord, notebooks: dict[str, list[Cell]]) -> None:
        if notebooks:
            self.draw_for_formgrader(record, notebooks)
        else:  # with this folder, the formgrader would list a score of 0
            remove_views(self.course, self.assignment, record.student, "autograded")
        for share in self.shares(record):
            self.draw_pages(share, notebooks)
        record.page = self.page_digest(record)
        self.book.set_page(record)

    def draw_for_formgrader(self, record: StudentRecord, notebooks: dict[str, list[Cell]]) -> None:
        report, told = record.report, for_markers(record)
        attachments = attachments_of(report.attached, notebooks, record.work)
        self.copy_attachments(record, attachments)
        for name, file in self.views(record.student, "autograded").items():
            if name in notebooks:
                write_file(file, autograded_notebook(report, told, notebooks[name], attachments))
            else:
                file.unlink(missing_ok=True)
        self.copy_receipts(record, "autograded")
        for place, mark in record.by_place().items():
            if mark.earlier:
                box = Place(place.notebook, comment_cell(self.book, place, mark))
                self.book.set_hint(record.student, box, earlier_words(mark.earlier))

    def copy_attachments(self, record: StudentRecord, attachments: list[Attachment]) -> None:
        """The formgrader serves only what is in `autograded/`. A copy's name changes with it."""
        folder = self.course.folder("autograded", self.assignment, record.student)
        copies = {folder / copy_name(each): each for each in attachments}
        for file in set((folder / COPIES).glob("*")) - copies.keys():
            file.unlink()
        if absent := [file for file in copies if not file.exists()]:
            (handed_in,) = self.submissions([record.student])
            for file in absent:
                if (content := content_of(copies[file], handed_in.files)) is not None:
                    write_file(file, content)

    def draw_pages(self, record: StudentRecord, notebooks: dict[str, list[Cell]]) -> None:
        pages, in_lms = self.views(record.student, "feedback"), self.facts.get(InLms)
        for name, file in pages.items():
            title = self.title if len(pages) == 1 else f"{self.title}: {name}"
            cells = notebooks.get(name, [])
            page = feedback_page(title, record, name, cells, timing(self, record), in_lms)
            write_file(file, page.encode(errors="replace"))
            file.chmod(file.stat().st_mode | 0o444)  # the exchange hands the mode on to students
        self.copy_receipts(record, "feedback")
        if isinstance(self.course, ClassicCourse):
            self.copy_for_exchange(record.student, pages)

    def copy_for_exchange(self, student: str, pages: dict[str, Path]) -> None:
        """nbgrader's own `release_feedback` sends a page only under its file's name.

        A student who renamed their notebook looks for it under the new name.
        """
        if "submission_secret.txt" not in self.hand_ins.receipts(student):
            return
        folder = self.course.folder("feedback", self.assignment, student)
        for earlier_copy in set(folder.glob("*.html")) - set(pages.values()):
            earlier_copy.unlink()
        for name, notebook in self.hand_ins.notebook_names(student, pages).items():
            if name != notebook:
                shutil.copy(pages[notebook], folder / f"{name}.html")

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

    def page_digest(self, record: StudentRecord) -> str:
        """Of what the views show besides the report, and of whether their files were touched."""
        marks = [(p, m.points, m.auto, m.content) for p, m in sorted(record.by_place().items())]
        files = [*self.views(record.student, "autograded").values()]
        files += [file for m in record.members for file in self.views(m, "feedback").values()]
        files += [file.with_name(receipt) for file in files for receipt in record.receipts]
        stamps = [file.exists() and file.stat().st_mtime_ns for file in files]
        shown = [
            (each.student, each.status, each.penalty, each.total, timing(self, each), notes(each))
            for each in self.shares(record)
        ]
        in_lms = self.facts.get(InLms)
        scale = self.worth, in_lms.points not in (0, self.worth) and in_lms
        return digest(self.title, marks, shown, scale, sorted(record.receipts.items()), stamps)


def for_markers(record: StudentRecord) -> list[str]:
    """What the formgrader's own sums and boxes cannot show."""
    told = [*concerns(record.report), *notes(record)]
    told += [earlier_words(mark.earlier) for mark in record.all_marks() if mark.earlier]
    if record.penalty:
        told.append(f"It is late: {number(record.penalty)} comes off the sum of the marks here.")
    if len(record.members) > 1:
        told.append(f"These marks go to {', '.join(record.members)}.")
    return list(dict.fromkeys(told))
