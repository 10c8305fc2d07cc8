"""What commands start from, in a propgrade course and in an ordinary nbgrader one alike."""

from collections.abc import Sequence

from propgrade.commands.build import build
from propgrade.model.bundle.contents import Bundle, ClassicBundle
from propgrade.model.course.classic import ClassicCourse
from propgrade.model.course.folders import Course
from propgrade.record.gradebook.database import Database
from propgrade.record.gradebook.structure import note_graders


def prepare(
    course: Course, ids: Sequence[str] | None
) -> tuple[Sequence[Bundle | ClassicBundle], Database]:
    """Up-to-date bundles, for the commands that take work in."""
    if not isinstance(course, ClassicCourse):
        return build(course, ids)
    from propgrade.record.classic_bundle import classic_bundle

    db = Database(course, writes=True)
    bundles = [classic_bundle(course, db, name) for name in course.chosen(ids)]
    with db.transaction():
        for bundle in bundles:
            note_graders(db, bundle.assignment, bundle.digest)
    return bundles, db
