"""Opens a course's gradebook and assignments as they stand. Nothing is built or graded."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from propgrade.model.course.classic import is_classic_course
from propgrade.model.course.folders import Course
from propgrade.model.errors import Problem
from propgrade.record.classic_course import classic_course
from propgrade.record.gradebook.database import Database
from propgrade.record.records import Records
from propgrade.record.upgrade import upgraded


def course_here() -> Course:
    """Of either kind, with its settings as they are now."""
    return classic_course() if is_classic_course(Path.cwd()) else Course.at(Path.cwd())


def open_gradebook(course: Course, *, writes: bool) -> Database:
    return upgraded(course, Database(course, writes=writes))


def readers(course: Course, ids: Sequence[str] | None) -> Iterator[Records]:
    """For commands that write nothing in the course."""
    with course.locked(writes=False):
        db = open_gradebook(course, writes=False)
        for name in entered(course, db, ids):
            yield Records(course, db, name)


def entered(course: Course, db: Database, ids: Sequence[str] | None) -> list[str]:
    known = db.assignments()
    if names := [name for name in course.chosen(ids) if ids or name in known]:
        return names
    raise Problem("The gradebook is empty. Build and grade first.")
