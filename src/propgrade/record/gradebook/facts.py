"""What we remember beside nbgrader's tables, as JSON."""

from datetime import datetime
from functools import cached_property
from typing import ClassVar, TypeVar

import msgspec
from msgspec import Struct

from propgrade.model.holds import Hold
from propgrade.record.gradebook.database import Database


class Fact(Struct, omit_defaults=True):
    """One that was never recorded reads as its defaults. No field is ever renamed."""

    stored_as: ClassVar[str]


# Of the course.


class Format(Fact):
    stored_as = "Format"
    number: int = 0  # of our tables; formats 1 and 2 did not say


class Traits(Struct, omit_defaults=True):
    """What the record needs to know of a system that work came from."""

    keys_name_people: bool = False  # staff may call a student by the system's id for them
    times_in_sheet: bool = False  # its download has no times, but its grade sheet does
    flags_late: bool = False  # its download says which work was late


class Systems(Fact):
    stored_as = "Systems"
    traits: dict[str, Traits] = {}  # by the name in an `Origin`


class Links(Fact):
    """Who may open the marking page. A link itself is never stored."""

    stored_as = "Links"
    markers: dict[str, str] = {}  # each one's name, and a digest of their link's token


# Of a student, for the whole course.


class Person(Fact):
    stored_as = "Person"
    is_team: bool = False  # not a person: the name under which an LMS files a group's work


# Of a student's work on one assignment.


class Attempt(Struct, omit_defaults=True):
    """One hand-in, as the LMS gave it. Staff's repairs in submitted/ do not change it."""

    content: str = ""  # a digest
    time: datetime | None = None  # with no zone attached, it is in the course's
    upload: int = 0  # the number of its last file, where the LMS numbers them in order
    packed: datetime | None = None  # the files' own date, which is weak evidence of order
    collected: datetime | None = None
    stamp: str = ""  # what we wrote into timestamp.txt
    is_due_unknown: bool = False  # the LMS may have a later due date for it than we know


class Attempts(Fact):
    stored_as = "Attempts"
    history: list[Attempt] = []  # the last is the one that counts
    is_unfinished: bool = False  # the last is not yet known to be in submitted/
    order_hold: Hold | None = None  # why it may not be the student's latest
    time_hold: Hold | None = None  # why its time is not known, though the LMS has one

    @property
    def last(self) -> Attempt:
        return self.history[-1] if self.history else Attempt()


class AwaitedDues(Fact):
    """A fact of an assignment: people's own due dates, by what the LMS calls them.

    `Due` is known only for those who have handed in, and this for the others too.
    """

    stored_as = "AwaitedDues"
    dates: dict[str, datetime | None] = {}  # None: no date, or one that cannot be read


class Group(Fact):
    """Who shares this student's work, as the LMS has it."""

    stored_as = "Group"
    members: list[str] = []


class Due(Fact):
    stored_as = "Due"
    is_own: bool = False  # the LMS gives this student another due date than the class
    when: datetime | None = None  # theirs there, be it their own or the class's
    cutoff: datetime | None = None  # until when it takes their work, if it says


class Sent(Fact):
    """The grades that we have given to the LMS, and so may replace."""

    stored_as = "Sent"
    grades: list[float] = []
    first_page: datetime | None = None  # when feedback with hidden cases first left


# Of an assignment.


class Graders(Fact):
    """What a report must have been graded with, if it is not stale."""

    stored_as = "Graders"
    bundle: str = ""  # digests: of the latest bundle,
    cells: str = ""  # of the gradebook's cells at that time,
    inputs: str = ""  # and of the course's settings and these files of it
    sources: list[str] = []


class PointsShown(Fact):
    """Each cell's points when we last wrote nbgrader's marks, by notebook."""

    stored_as = "PointsShown"
    points: dict[str, dict[str, float]] = {}


class Bonus(Fact):
    """The points of each cell that is outside the total. In nbgrader's tables it has none."""

    stored_as = "Bonus"
    points: dict[str, float] = {}


class SolutionsOut(Fact):
    stored_as = "SolutionsOut"
    when: datetime | None = None  # they were first written
    works: list[str] = []  # the digests of what had been handed in by then
    was_open: bool = False  # work could still come in on time


class InLms(Fact):
    stored_as = "InLms"
    system: str = ""
    points: float = 0.0  # of its column there
    address: str = ""  # of its page there
    due: datetime | None = None  # for the class


F = TypeVar("F", bound=Fact)


class Facts:
    """One assignment's, or with "" the course's. Whoever writes holds the transaction.

    They are read once, all together. `only` narrows that to one `student` or one `kind`.
    """

    def __init__(self, db: Database, assignment: str, **only: str) -> None:
        self.db, self.assignment, self.only = db, assignment, only

    @cached_property
    def stored(self) -> dict[tuple[str, str], str]:
        rows = self.db.rows("propgrade_fact", assignment=self.assignment, **self.only)
        return {(kind, student): fact for _, student, kind, fact in rows}

    def get(self, kind: type[F], student: str = "") -> F:
        return msgspec.json.decode(self.stored.get((kind.stored_as, student), "{}"), type=kind)

    def all(self, kind: type[F]) -> dict[str, F]:
        students = [student for name, student in self.stored if name == kind.stored_as]
        return {student: self.get(kind, student) for student in sorted(students)}

    def put(self, fact: Fact, student: str = "") -> None:
        kind, text = fact.stored_as, msgspec.json.encode(fact).decode()
        keys = {"assignment": self.assignment, "student": student, "kind": kind}
        if text == self.stored.get((kind, student), "{}"):
            return
        if text == "{}":
            self.db.delete("propgrade_fact", **keys)
            del self.stored[kind, student]
        else:
            self.db.put("propgrade_fact", {"fact": text}, **keys)
            self.stored[kind, student] = text
