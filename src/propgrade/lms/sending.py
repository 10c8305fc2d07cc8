"""What every way out shares: why a grade or a page stays here, and a note of what has left."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from enum import Enum, auto

from msgspec.structs import replace

from propgrade.lms.system import System
from propgrade.model.course.times import now
from propgrade.record.gradebook.facts import InLms, Sent
from propgrade.record.records import Records
from propgrade.record.student_record import StudentRecord


class Why(Enum):
    WAITS = auto()  # the record says for what
    NOT_THERE = auto()
    AMBIGUOUS = auto()
    EXCUSED = auto()
    NOT_OUR_GRADE = auto()
    OTHER_WORK = auto()
    GROUP_GRADES_DIFFER = auto()
    GROUP_PAGES_DIFFER = auto()
    STILL_OPEN = auto()
    NO_RECEIPT = auto()


@dataclass
class Kept:
    """A grade or a page that is not sent. `cli/kept.py` puts it into words."""

    why: Why
    record: StudentRecord
    theirs: str = ""  # the grade in the LMS,
    ours: float = 0.0  # and ours on its scale
    until: datetime | None = None  # the student can hand in


def grade_out_of(record: StudentRecord, points: float) -> float:
    return round(record.grade(points), 2)


def note_scale(records: Records, system: System, points: float) -> None:
    """Pages show the grade as the LMS will."""
    with records.db.transaction():
        records.facts.put(replace(records.facts.get(InLms), system=system.name, points=points))


def note_grades(records: Records, grades: Mapping[str, float]) -> None:
    """Before they leave, so that we know them for ours whatever happens next."""
    with records.db.transaction():
        for student, grade in grades.items():
            sent = records.facts.get(Sent, student)
            records.facts.put(replace(sent, grades=sorted({*sent.grades, grade})), student)


def note_pages(records: Records, students: Iterable[str]) -> None:
    """Before they leave. A page shows hidden cases, so later work waits for a person."""
    with records.db.transaction():
        for student in students:
            sent = records.facts.get(Sent, student)
            records.facts.put(replace(sent, first_page=sent.first_page or now()), student)
