"""What commands start from, in a propgrade course and in an ordinary nbgrader one alike."""

from collections.abc import Iterator, Sequence

from propgrade.bundle.contents import Bundle, ClassicBundle
from propgrade.classic.course import ClassicCourse
from propgrade.commands.build import build
from propgrade.course.folders import Course
from propgrade.errors import Problem
from propgrade.gradebook.database import Database
from propgrade.gradebook.structure import set_due_date
from propgrade.record.recorder import Recorder
from propgrade.record.records import Records


def prepare(
    course: Course, ids: Sequence[str] | None
) -> tuple[Sequence[Bundle | ClassicBundle], Database]:
    """Up-to-date bundles, for the commands that take work in."""
    if not isinstance(course, ClassicCourse):
        return build(course, ids)
    from propgrade.classic.bundle import classic_bundle

    db = Database(course, writes=True)
    return [classic_bundle(course, db, name) for name in course.chosen(ids)], db


def readers(course: Course, ids: Sequence[str] | None) -> Iterator[Records]:
    """The assignments as they stand. Nothing is built, graded or written."""
    with course.locked(writes=False):
        db = Database(course, writes=False)
        for name in entered(course, db, ids):
            yield Records(course, db, name)


def recorders(course: Course, ids: Sequence[str] | None) -> Iterator[Recorder]:
    """The same, for commands that change pages or marks."""
    with course.locked():
        db = Database(course, writes=True)
        for name in entered(course, db, ids):
            if not isinstance(course, ClassicCourse):
                set_due_date(db, course, name)
            yield Recorder(course, db, name)


def entered(course: Course, db: Database, ids: Sequence[str] | None) -> list[str]:
    known = db.assignments()
    if names := [name for name in course.chosen(ids) if ids or name in known]:
        return names
    raise Problem("The gradebook is empty. Build and grade first.")
