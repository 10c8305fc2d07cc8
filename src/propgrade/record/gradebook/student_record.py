"""Where one student stands on one assignment, as the gradebook has it."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Literal

from propgrade.model.report import Report
from propgrade.record.gradebook.facts import EarlierMark, Total
from propgrade.record.gradebook.rubric import Item, Rubric, rescaled


@dataclass
class Mark:
    points: float
    is_automatic: bool
    auto: float | None
    manual: float | None
    extra: float | None

    @property
    def score(self) -> float | None:
        base = self.auto if self.manual is None else self.manual
        return None if base is None else base + (self.extra or 0)


@dataclass
class Remarks:
    items: list[Item]
    comment: str


@dataclass
class StudentRecord:
    student: str
    submitted: datetime | None = None
    due: datetime | None = None
    extension: timedelta = timedelta()
    marks: dict[str, dict[str, Mark]] = field(default_factory=dict)  # by notebook and cell
    comments: dict[str, dict[str, str]] = field(default_factory=dict)
    penalties: dict[str, float] = field(default_factory=dict)  # by notebook
    flagged: bool = False
    report: Report = field(default_factory=Report)
    work: str = ""  # digests: of the files graded,
    bundle: str = ""  # of the bundle that graded them,
    page: str = ""  # and of what the feedback page shows

    # The rest is filled in by `Records`, from the roster, the course's settings and submitted/.
    owner: str = ""  # whose folder holds the work: the student, or another member of their group
    members: tuple[str, ...] = ()  # all who get a grade for this work
    handed_in: str = ""  # the digest of what is in that folder now
    receipts: dict[str, bytes] = field(default_factory=dict)  # the exchange's, from that folder
    is_outdated: bool = False  # it holds other work than was graded
    is_stale: bool = False  # the graders have changed since
    worth: float = 0.0  # what the exported grade is out of
    grace_days: int = 0  # spent on this assignment
    grace_days_left: int | None = None  # after it; None where the course gives none
    total: Total | None = None  # set by staff, in place of the marks and the penalty
    earlier_marks: list[EarlierMark] = field(default_factory=list)  # of answers since changed
    holds: list[str] = field(default_factory=list)  # those that staff have not released
    rubrics: dict[str, dict[str, Rubric]] = field(default_factory=dict)  # by notebook and cell

    def remarks(self, notebook: str) -> dict[str, Remarks]:
        """What markers said of each cell. A test's are stored with the answer that it tests."""
        comments, found = dict(self.comments.get(notebook, {})), dict[str, Remarks]()
        rubrics = self.rubrics.get(notebook, {})
        for name, mark in self.marks.get(notebook, {}).items():
            rubric = rubrics.get(name, Rubric()).out_of(mark.points)
            stored = rubric.comment_cell or name
            items, rest = rubric.split(comments.pop(stored, ""))
            found[name], comments[stored] = Remarks(items, ""), rest
        for cell, comment in comments.items():
            name = f"{cell}-tests" if cell not in found and f"{cell}-tests" in found else cell
            if comment:
                found.setdefault(name, Remarks([], "")).comment = comment
        return found

    def all_marks(self) -> list[Mark]:
        return [mark for cells in self.marks.values() for mark in cells.values()]

    def automatic_marks(self) -> dict[str, Mark]:
        several = len(self.marks) > 1
        return {
            f"{notebook}: {name}" if several else name: mark
            for notebook, cells in self.marks.items()
            for name, mark in cells.items()
            if mark.is_automatic
        }

    @property
    def points(self) -> float:
        return sum(mark.points for mark in self.all_marks())

    @property
    def penalty(self) -> float:
        return sum(self.penalties.values())

    @property
    def score(self) -> float:
        earned = sum(mark.score or 0 for mark in self.all_marks())
        return round(max(0.0, earned - self.penalty), 6)

    @property
    def unmarked_points(self) -> float:
        return sum(mark.points for mark in self.all_marks() if mark.score is None)

    @property
    def lateness(self) -> timedelta:
        if not (self.submitted and self.due):
            return timedelta()
        return max(timedelta(), self.submitted - self.due - self.extension)

    def scaled(self, marks: float) -> float:
        """From the assignment's own marks to the points that are exported."""
        return rescaled(marks, self.points, self.worth)

    def grade(self, out_of: float | None = None) -> float:
        """The one number that every export and page shows."""
        if self.total:
            return rescaled(self.total.score, self.total.out_of, out_of or self.worth)
        return rescaled(self.score, self.points, out_of or self.worth)

    @property
    def is_ungraded(self) -> bool:
        unmarked = [mark for mark in self.all_marks() if mark.score is None]
        return self.is_outdated or any(m.is_automatic or self.report.ungradable for m in unmarked)

    @property
    def awaits_regrade(self) -> bool:
        """No release lifts this hold."""
        return self.is_stale and not self.total

    @property
    def status(self) -> Literal["ungraded", "held", "awaiting marking", "graded"]:
        if self.total:
            return "held" if self.holds else "graded"
        if self.is_ungraded:
            return "ungraded"
        if self.holds or self.flagged or self.is_stale:
            return "held"
        is_marked = all(mark.score is not None for mark in self.all_marks())
        return "graded" if is_marked else "awaiting marking"
