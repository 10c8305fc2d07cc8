"""What commands start from, in a propgrade course and in a plain nbgrader one alike."""

from collections.abc import Iterator, Sequence

from propgrade.build.staleness import stored_plan
from propgrade.commands.build import build
from propgrade.course.folders import Course
from propgrade.course.plan import PlainPlan, Plan
from propgrade.errors import Problem
from propgrade.record.database import Database
from propgrade.record.recorder import Recorder
from propgrade.record.structure import set_due_date


def prepare(
    course: Course, ids: Sequence[str] | None
) -> tuple[Sequence[Plan | PlainPlan], Database]:
    """Up-to-date plans, for the commands that take work in."""
    if course.nbgrader is None:
        return build(course, ids)
    from propgrade.commands.plain import plain_plan

    db = Database(course)
    return [plain_plan(course, db, name) for name in course.chosen(ids)], db


def recorders(course: Course, ids: Sequence[str] | None) -> Iterator[Recorder]:
    """The assignments as they stand in the gradebook. Nothing is built or graded."""
    chosen = course.chosen(ids)
    with course.locked():
        db = Database(course)
        built = [name for name in chosen if ids or db.rows("assignment", name=name)]
        if not built:
            raise Problem("The gradebook is empty. Build and grade first.")
        for name in built:
            if course.nbgrader is None:
                set_due_date(db, course, name)
            plan = stored_plan(course, name)
            yield Recorder(course, db, name, plan.title if plan else name)
