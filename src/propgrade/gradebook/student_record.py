"""Where one student stands on one assignment, as the gradebook has it."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Literal

from propgrade.files import digest
from propgrade.grading.report import Report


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
    released: str = ""  # the `holds_digest` that staff have released
    receipts: dict[str, bytes] = field(default_factory=dict)  # the exchange's, from submitted/
    is_outdated: bool = False  # submitted/ holds other work than was graded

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

    @property
    def holds_digest(self) -> str:
        """A release lapses with new work, or with a new reason to hold it."""
        return digest(self.work, self.report.holds)

    @property
    def status(self) -> Literal["ungraded", "held", "awaiting marking", "graded"]:
        unmarked = [mark for mark in self.all_marks() if mark.score is None]
        if self.is_outdated or any(m.is_automatic or self.report.ungradable for m in unmarked):
            return "ungraded"
        if self.report.holds and self.released != self.holds_digest:
            return "held"
        return "awaiting marking" if unmarked else "graded"
