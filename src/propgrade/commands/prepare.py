"""What commands start from, in a propgrade course and in an ordinary nbgrader one alike."""

from collections.abc import Sequence

from propgrade.bundle.contents import Bundle, ClassicBundle
from propgrade.classic.course import ClassicCourse
from propgrade.commands.build import build
from propgrade.course.folders import Course
from propgrade.gradebook.database import Database
from propgrade.gradebook.structure import note_graders


def prepare(
    course: Course, ids: Sequence[str] | None
) -> tuple[Sequence[Bundle | ClassicBundle], Database]:
    """Up-to-date bundles, for the commands that take work in."""
    if not isinstance(course, ClassicCourse):
        return build(course, ids)
    from propgrade.classic.bundle import classic_bundle

    db = Database(course, writes=True)
    bundles = [classic_bundle(course, db, name) for name in course.chosen(ids)]
    with db.transaction():
        for bundle in bundles:
            note_graders(db, bundle.assignment, bundle.digest)
    return bundles, db
