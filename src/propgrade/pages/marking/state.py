"""What the server remembers between requests. It answers one at a time, so nothing is locked."""

import time
from collections.abc import Callable, Iterable
from typing import NamedTuple

from propgrade.model.course.classic import ClassicCourse
from propgrade.model.course.folders import Course
from propgrade.pages.marking.index import Index
from propgrade.pages.marking.parts import Part
from propgrade.record.decisions import Place
from propgrade.record.gradebook.assignment import Gradebook
from propgrade.record.opening import course_here, open_gradebook

CLAIM_SECONDS = 15 * 60  # an answer that a marker leaves open this long goes to another


class Claim(NamedTuple):
    answer: str  # its key
    until: float


class MarkingState:
    def __init__(self, course: Course, redraw: Callable[[str, Iterable[str]], None]) -> None:
        """`redraw` has some students' pages of an assignment drawn again."""
        self.course, self.redraw = course, redraw
        self.db = open_gradebook(course, writes=True)
        self.settings = self.settings_version()
        self.indexes: dict[str, Index] = {}
        self.claims: dict[tuple[str, str, Place], Claim] = {}  # by marker, assignment and place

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
        if book.name not in self.indexes:
            self.indexes[book.name] = Index(book)
        self.indexes[book.name].refresh(self.course, book, reads_folders)
        return self.indexes[book.name]

    def taken(self, marker: str, part: Part) -> dict[str, str]:
        """The keys of the answers that other markers have open, and who has each."""
        return {
            claim.answer: other
            for (other, assignment, place), claim in self.claims.items()
            if other != marker and claim.until > time.monotonic()
            if (assignment, place) == (part.assignment, part.place)
        }

    def claim(self, marker: str, part: Part, answer: str) -> None:
        """It replaces their last claim on this part. Nobody takes an answer from another."""
        self.leave(marker, part)
        if answer not in self.taken(marker, part):
            until = time.monotonic() + CLAIM_SECONDS
            self.claims[marker, part.assignment, part.place] = Claim(answer, until)

    def leave(self, marker: str, part: Part) -> None:
        self.claims.pop((marker, part.assignment, part.place), None)

    def leave_all(self, marker: str) -> None:
        self.claims = {key: claim for key, claim in self.claims.items() if key[0] != marker}
