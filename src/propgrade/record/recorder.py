"""The one writer. A student's marks, notebook and page are recorded together or not at all."""

import contextlib
import math
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

from propgrade.course.folders import Course
from propgrade.course.times import local_time, parse_time
from propgrade.files import digest, write_file
from propgrade.judge.results import Graded
from propgrade.judge.standing import Standing
from propgrade.judge.submission import RECEIPTS, Submission, read_submission
from propgrade.pages.feedback import feedback_page
from propgrade.record.database import Database
from propgrade.record.gradebook import Gradebook

STEPS = ("autograded", "feedback")
DOUBTFUL = "The manual marks were given to an earlier submission."


class Recorder:
    def __init__(self, course: Course, db: Database, assignment: str, title: str) -> None:
        self.course, self.db, self.assignment, self.title = course, db, assignment, title
        self.book = Gradebook(db, assignment)
        self.origins = self.book.origins()
        self.settings = course.assignment(assignment)

    def students(self) -> list[str]:
        """Those with a submission whom the gradebook can hold."""
        names = self.course.students(self.assignment)
        if self.course.nbgrader and not self.course.nbgrader.create_student:
            names = sorted({row.id for row in self.db.rows("student")}.intersection(names))
        return [name for name in names if name == name.encode(errors="replace").decode()]

    def is_whole(self, standing: Standing, plan: str) -> bool:
        """Whether this build graded the student, and nothing recorded has gone since."""
        folder = self.course.folder("autograded", self.assignment, standing.student)
        is_intact = standing.status != "ungraded" and any(folder.glob("*.ipynb"))
        return standing.plan == plan and (is_intact or bool(standing.result.ungradable))

    def submissions(self, students: list[str]) -> Iterator[Submission]:
        top = self.course.root / self.course.directories["submitted"]
        for student in students:
            folder = self.course.folder("submitted", self.assignment, student)
            yield read_submission(
                student, folder, top if folder.is_relative_to(top) else self.course.root
            )

    def record(
        self, submission: Submission, graded: Graded, plan: str, before: Standing | None
    ) -> Standing:
        student, work, result = submission.student, submission.digest(), graded.result
        if before and has_doubtful_marks(before, work):
            result.attention.append(DOUBTFUL)
        if self.is_late_without_time(student):
            result.attention.append("The LMS says that it was late, but not by how much.")
        if submission.receipts.get("timestamp.txt", b"").strip() and not time_of(submission):
            result.attention.append("Its timestamp.txt is unreadable, so it counts as on time.")
        is_news = result.concerns != (before.result.concerns if before else [])
        flag = bool(result.concerns) if is_news else None  # a marker's own flag stays
        with self.db.transaction():
            plan = "" if result.faults else plan  # so that the next run tries again
            self.book.record(student, graded, work, plan, flag)
            folder = self.course.folder("autograded", self.assignment, student)
            for notebook in self.book.notebooks.values():
                if notebook in graded.notebooks:
                    write_file(folder / f"{notebook}.ipynb", graded.notebooks[notebook])
                else:
                    (folder / f"{notebook}.ipynb").unlink(missing_ok=True)
            standing = self.book.standings(student)[student]
            self.settle(standing, submission)
        return standing

    def is_late_without_time(self, student: str) -> bool:
        return student in self.origins and self.origins[student].late

    def current(self, student: str | None = None) -> dict[str, Standing]:
        """The standings, brought up to date with deadlines and manual marks, pages included."""
        standings = self.book.standings(student)
        present = [s for s in self.students() if student in (None, s)]
        with self.db.transaction():
            for submission in self.submissions(present):
                name = submission.student
                standing = standings.setdefault(name, Standing(name, is_outdated=True))
                if standing.work == submission.digest():
                    self.settle(standing, submission)
                elif standing.work:
                    standing.is_outdated = True
        return dict(sorted(standings.items()))

    def settle(self, standing: Standing, submission: Submission) -> None:
        extension = standing.extension if self.course.nbgrader else self.extension(standing)
        self.book.set_timing(standing, time_of(submission), extension)
        penalties = {notebook: self.penalty(standing, notebook) for notebook in standing.marks}
        self.book.set_penalties(standing, penalties)
        timing = self.timing(standing)
        marks = sorted((n, sorted(cells.items())) for n, cells in standing.marks.items())
        comments = sorted((n, sorted(cells.items())) for n, cells in standing.comments.items())
        page = digest(
            marks, comments, standing.penalty, timing, sorted(submission.receipts.items())
        )
        folders = [self.course.folder(s, self.assignment, standing.student) for s in STEPS]
        pages = {name: folders[1] / f"{name}.html" for name in self.book.notebooks.values()}
        if page == standing.page and all(file.exists() for file in pages.values()):
            return
        for notebook, file in pages.items():
            source = folders[0] / f"{notebook}.ipynb"
            autograded = source.read_bytes() if source.exists() else None
            title = self.title if len(pages) == 1 else f"{self.title}: {notebook}"
            html = feedback_page(title, standing, notebook, autograded, timing)
            write_file(file, html.encode(errors="replace"))
        for file in (folder / name for folder in folders for name in RECEIPTS):
            if file.name in submission.receipts:  # the exchange finds a student's page by these
                write_file(file, submission.receipts[file.name])
            else:
                file.unlink(missing_ok=True)
        self.book.set_page(standing.student, page)

    def extension(self, standing: Standing) -> timedelta:
        if not standing.due:
            return timedelta()
        granted = {name.casefold(): until for name, until in self.settings.extensions.items()}
        until = self.settings.extensions.get(
            standing.student, granted.get(standing.student.casefold())
        )
        deadline = self.course.settings.moment(until) if until else standing.due
        return max(deadline - standing.due, timedelta())

    def penalty(self, standing: Standing, notebook: str) -> float:
        if not standing.lateness:
            return 0.0
        marks = standing.marks[notebook].values()
        score, points = sum(m.score or 0 for m in marks), sum(m.points for m in marks)
        if self.course.nbgrader:
            return float(self.course.nbgrader.penalty(standing.student, score, standing.lateness))
        policy = self.settings.late or self.course.settings.late
        return policy.penalty(standing.lateness, score, points)

    def timing(self, standing: Standing) -> str:
        zone, words = self.course.settings.zone, []
        if standing.due:
            extended = ", with your extension" if standing.extension else ""
            words.append(f"Due {local_time(standing.due + standing.extension, zone)}{extended}.")
        if standing.submitted:
            hours, minutes = divmod(math.ceil(standing.lateness.total_seconds() / 60), 60)
            late = f", {hours} h {minutes} min late" if standing.lateness else ""
            words.append(f"Handed in {local_time(standing.submitted, zone)}{late}.")
        elif self.is_late_without_time(standing.student):
            words.append(
                "Handed in late, at a time that we do not know; no penalty is applied here."
            )
        return " ".join(words)


def time_of(submission: Submission) -> datetime | None:
    with contextlib.suppress(ValueError):
        return parse_time(
            submission.receipts.get("timestamp.txt", b"")[:100].decode("utf-8-sig"), UTC
        )
    return None


def has_doubtful_marks(before: Standing, work: str) -> bool:
    """The doubt lasts until a marker takes the flag off."""
    if before.work in ("", work):
        return before.flagged and DOUBTFUL in before.result.attention
    return any(mark.manual is not None for mark in before.all_marks())
