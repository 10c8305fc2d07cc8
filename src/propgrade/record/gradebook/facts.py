"""What we remember beside nbgrader's tables, as JSON."""

from datetime import datetime
from functools import cached_property
from typing import ClassVar, TypeVar

import msgspec
from msgspec import Struct

from propgrade.model.holds import Hold
from propgrade.record.gradebook.database import Database
from propgrade.record.gradebook.rubric import Rubric


class Fact(Struct, omit_defaults=True):
    """One that was never recorded reads as its defaults. No field is ever renamed."""

    stored_as: ClassVar[str]


# Of the course.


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
    is_dropped: bool = False
    is_team: bool = False  # not a person: the name under which an LMS files a group's work
    differs_from: list[str] = []  # ids that differ only in case, and are other people's


# Of a student's work on one assignment.


class Attempt(Struct, omit_defaults=True):
    """One hand-in, as the LMS gave it. Staff's repairs in submitted/ do not change it."""

    content: str = ""  # a digest
    time: datetime | None = None  # with no zone attached, it is in the course's
    upload: int = 0  # the number of its last file, where the LMS numbers them in order
    packed: datetime | None = None  # the files' own date, which is weak evidence of order
    collected: datetime | None = None
    stamp: str = ""  # what we wrote into timestamp.txt
    is_on_time: bool = False  # the LMS says so, by a due date that it does not give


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


class EarlierMark(Struct, omit_defaults=True):
    """What a marker gave an answer that has since changed."""

    notebook: str
    cell: str
    points: float
    manual: float | None = None
    extra: float | None = None
    comment: str = ""
    answer: str = ""  # its digest, by which the mark returns if the answer does

    def __str__(self) -> str:
        given = [f"{self.manual:g} of {self.points:g}"] if self.manual is not None else []
        given += [f"{self.extra:g} of extra credit"] if self.extra else []
        given += [f"the comment “{self.comment}”"] if self.comment else []
        name = self.cell.removesuffix("-tests")
        return f"{name} has changed since it was marked. It had {' and '.join(given)}."


class EarlierMarks(Fact):
    stored_as = "EarlierMarks"
    marks: list[EarlierMark] = []


class LastSeen(Fact):
    """In an ordinary nbgrader course, each cell's manual mark and points, by notebook."""

    stored_as = "LastSeen"
    marks: dict[str, dict[str, tuple[float | None, float]]] = {}


class Total(Fact):
    stored_as = "Total"
    score: float = 0.0
    out_of: float = 0.0
    reason: str = ""  # empty if staff have set no total
    work: str = ""  # the digest of what had been handed in by then


class Released(Fact):
    stored_as = "Released"
    work: str = ""
    holds: list[str] = []


class Sent(Fact):
    """The grades that we have given to the LMS, and so may replace."""

    stored_as = "Sent"
    grades: list[float] = []
    first_page: datetime | None = None  # when feedback first left, after the student's deadline


# Of an assignment.


class Graders(Fact):
    stored_as = "Graders"
    bundle: str = ""  # digests: of the latest bundle, and of the gradebook's cells at that time
    cells: str = ""


class RemovedCells(Fact):
    stored_as = "RemovedCells"
    points: dict[str, float] = {}  # what their marks on the shelf are out of


class Rubrics(Fact):
    """Those that markers have used or edited, by notebook and cell."""

    stored_as = "Rubrics"
    cells: dict[str, dict[str, Rubric]] = {}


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
