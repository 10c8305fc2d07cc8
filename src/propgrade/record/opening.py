"""Opens a course's assignments as they stand. Nothing is built or graded."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from propgrade.model.bundle.store import current_bundle, stored_bundle
from propgrade.model.course.classic import ClassicCourse, is_classic_course
from propgrade.model.course.folders import Course
from propgrade.model.errors import Problem
from propgrade.record.classic_course import classic_course
from propgrade.record.gradebook.database import Database
from propgrade.record.gradebook.structure import set_due_date
from propgrade.record.recorder import Recorder
from propgrade.record.records import Records


def course_here() -> Course:
    """Of either kind, with its settings as they are now."""
    return classic_course() if is_classic_course(Path.cwd()) else Course.at(Path.cwd())


def readers(course: Course, ids: Sequence[str] | None) -> Iterator[Records]:
    """For commands that write nothing in the course."""
    with course.locked(writes=False):
        db = Database(course, writes=False)
        for name in entered(course, db, ids):
            yield Records(course, db, name, needs_build(course, name))


def recorders(course: Course, ids: Sequence[str] | None) -> Iterator[Recorder]:
    """For commands that change pages or marks."""
    with course.locked():
        yield from unlocked_recorders(course, ids)


def unlocked_recorders(course: Course, ids: Sequence[str] | None) -> Iterator[Recorder]:
    """For a caller that holds the lock."""
    db = Database(course, writes=True)
    for name in entered(course, db, ids):
        if not isinstance(course, ClassicCourse):
            set_due_date(db, course, name)
        recorder = Recorder(course, db, name, needs_build(course, name))
        recorder.tidy()
        yield recorder


def entered(course: Course, db: Database, ids: Sequence[str] | None) -> list[str]:
    known = db.assignments()
    if names := [name for name in course.chosen(ids) if ids or name in known]:
        return names
    raise Problem("The gradebook is empty. Build and grade first.")


def needs_build(course: Course, assignment: str) -> bool:
    """Whether the graders have been edited since the last build."""
    if isinstance(course, ClassicCourse) or current_bundle(course, assignment):
        return False
    return stored_bundle(course, assignment) is not None
