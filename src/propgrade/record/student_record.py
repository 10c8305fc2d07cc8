"""Where one student stands on one assignment."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Literal

from propgrade.model.holds import Hold
from propgrade.model.report import Report
from propgrade.record.decisions import Place, TotalSet
from propgrade.record.marks import Mark
from propgrade.record.rubric import rescaled


@dataclass
class StudentRecord:
    # From the gradebook.
    student: str
    submitted: datetime | None = None
    due: datetime | None = None
    extension: timedelta = timedelta()
    submission: str = ""  # nbgrader's id for it. It is random, so it can stand in for a name
    marks: dict[str, dict[str, Mark]] = field(default_factory=dict)  # by notebook and cell
    unscored: dict[Place, Mark] = field(default_factory=dict)  # cells that only take a comment
    penalties: dict[str, float] = field(default_factory=dict)  # by notebook
    report: Report = field(default_factory=Report)
    work: str = ""  # digests: of the files graded,
    bundle: str = ""  # of the bundle that graded them,
    page: str = ""  # and of what the feedback page shows
    bonus: Collection[str] = ()  # the cells whose points are outside the total

    # From the log, the roster, the course's settings and submitted/.
    owner: str = ""  # whose folder holds the work: the student, or another member of their group
    folder: str = ""  # its path within the course
    members: tuple[str, ...] = ()  # all who get a grade for this work
    handed_in: str = ""  # the digest of what is in that folder now
    receipts: dict[str, bytes] = field(default_factory=dict)  # the exchange's, from that folder
    is_outdated: bool = False  # it holds other work than was graded
    is_stale: bool = False  # the graders have changed since
    worth: float = 0.0  # what the exported grade is out of
    grace_days: int = 0  # spent on this assignment
    grace_days_left: int | None = None  # after it; None where the course gives none
    total: TotalSet | None = None  # set by staff, in place of the marks and the penalty
    holds: list[Hold] = field(default_factory=list)  # those that staff have not released

    def by_place(self) -> dict[Place, Mark]:
        """Every cell that a marker can say something of."""
        scored = {Place(n, c): m for n, marks in self.marks.items() for c, m in marks.items()}
        return scored | self.unscored

    def put(self, place: Place, mark: Mark) -> None:
        if place in self.unscored:
            self.unscored[place] = mark
        else:
            self.marks[place.notebook][place.cell] = mark

    def all_marks(self) -> Iterator[Mark]:
        return (mark for cells in self.marks.values() for mark in cells.values())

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
        return sum(map(self.points_of, self.marks.values()))

    def points_of(self, marks: Mapping[str, Mark]) -> float:
        """What these cells add to the total that a score is out of."""
        return sum(mark.points for cell, mark in marks.items() if cell not in self.bonus)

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
        if self.holds or self.is_stale:
            return "held"
        is_marked = all(mark.score is not None for mark in self.all_marks())
        return "graded" if is_marked else "awaiting marking"
