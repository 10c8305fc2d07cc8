"""What the server remembers between requests. It answers one at a time, so nothing is locked."""

import time
from collections import defaultdict, deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from propgrade.model.course.classic import ClassicCourse
from propgrade.model.course.folders import Course
from propgrade.pages.marking.answers import Index
from propgrade.pages.marking.parts import Part
from propgrade.record.gradebook.assignment import Gradebook
from propgrade.record.gradebook.database import Database
from propgrade.record.gradebook.given import Given
from propgrade.record.opening import course_here

CLAIM_SECONDS = 15 * 60  # an answer that a marker leaves open this long goes to another
UNDO_STEPS = 100

Place = tuple[str, str, str]  # of a part


class Claim(NamedTuple):
    answer: str  # its key
    until: float


class Step(NamedTuple):
    """One save, as undo needs it."""

    submissions: list[str]
    answer: str  # its key
    before: Given
    after: Given


@dataclass
class Desk:
    course: Course
    redraw: Callable[[str, Iterable[str]], None]  # these students' pages of this assignment
    indexes: dict[str, Index] = field(default_factory=lambda: defaultdict(Index))
    claims: dict[tuple[str, Place], Claim] = field(default_factory=dict)  # by marker and part
    steps: dict[tuple[str, Place], deque[Step]] = field(
        default_factory=lambda: defaultdict(lambda: deque(maxlen=UNDO_STEPS))
    )

    def __post_init__(self) -> None:
        self.db = Database(self.course, writes=True)
        self.settings = self.settings_version()

    def settings_version(self) -> object:
        files = [self.course.root / name for name in ("course.yml", "nbgrader_config.py")]
        listed = self.db.assignments() if isinstance(self.course, ClassicCourse) else []
        return [file.stat().st_mtime_ns for file in files if file.exists()], listed

    def assignments(self) -> list[str]:
        """Those that can be marked, by the course's settings as they are now."""
        if self.settings != (now := self.settings_version()):
            self.course, self.settings = course_here(), now
        known = self.db.assignments()
        return [name for name in self.course.chosen(None) if name in known]

    def index(self, book: Gradebook, reads_folders: bool = False) -> Index:
        (index := self.indexes[book.name]).refresh(self.course, book, reads_folders)
        return index

    def taken(self, marker: str, part: Part) -> dict[str, str]:
        """The keys of the answers that other markers have open, and who has each."""
        return {
            claim.answer: other
            for (other, place), claim in self.claims.items()
            if other != marker and place == part.place and claim.until > time.monotonic()
        }

    def claim(self, marker: str, part: Part, answer: str) -> None:
        """It replaces their last claim on this part. Nobody takes an answer from another."""
        self.claims.pop((marker, part.place), None)
        if answer not in self.taken(marker, part):
            until = time.monotonic() + CLAIM_SECONDS
            self.claims[marker, part.place] = Claim(answer, until)

    def leave(self, marker: str, part: Part | None = None) -> None:
        """Frees what a marker has open: in one part, or in all."""
        for other, place in list(self.claims):
            if other == marker and (part is None or place == part.place):
                del self.claims[other, place]

    def forget_steps(self, part: Part) -> None:
        """Once an item has changed, undo would bring back the old one."""
        for (_, place), steps in self.steps.items():
            if place == part.place:
                steps.clear()
