"""Changes whose work something is."""

import contextlib
import shutil

from propgrade.model.course.folders import Course
from propgrade.model.errors import Problem
from propgrade.record.decisions import StudentsMerged
from propgrade.record.gradebook.database import Database
from propgrade.record.gradebook.people import (
    forget,
    join_facts,
    move_work,
    people,
    put_person,
)
from propgrade.record.log import Log, user
from propgrade.record.recorder import Recorder
from propgrade.record.roster.roster import Roster

DETAILS = ("first_name", "last_name", "email", "lms_user_id")


def both_handed_in(course: Course, assignment: str, *students: str) -> bool:
    return all(course.folder("submitted", assignment, student).exists() for student in students)


def move(course: Course, db: Database, assignment: str, old: str, new: str) -> None:
    """One assignment's work, and what was decided about it. If cut short, it can be run again."""
    take_in_edits(course, db, [assignment])
    with db.transaction():
        Log(db, assignment).append([StudentsMerged(old, new, students=(new,))], user())
    move_folder(course, db, assignment, old, new)


def take_in_edits(course: Course, db: Database, assignments: list[str]) -> None:
    """Those made in the formgrader, before the rows that hold them move."""
    for assignment in set(assignments) & set(db.assignments()):
        with db.transaction():
            Recorder(course, db, assignment).take_in_edits()


def move_folder(course: Course, db: Database, assignment: str, old: str, new: str) -> None:
    with db.transaction():
        move_work(db, assignment, old, new)
    source, target = (course.folder("submitted", assignment, student) for student in (old, new))
    if source.exists():
        target.parent.mkdir(parents=True, exist_ok=True)
        source.rename(target)
        with contextlib.suppress(OSError):  # it may hold other assignments
            source.parent.rmdir()
    remove_views(course, assignment, old)


def merge(course: Course, db: Database, old: str, new: str) -> None:
    for assignment in course.chosen(None):
        if both_handed_in(course, assignment, old, new):
            raise Problem(
                f"Both {old} and {new} handed in {assignment}. Move the folder that should not "
                "count out of submitted/, and merge again."
            )
    take_in_edits(course, db, course.chosen(None))
    with db.transaction():  # until `old` is forgotten below, the gate holds both ids
        put_person(db, new)
        Log(db).append([StudentsMerged(old, new, students=(new,))], user())
    for assignment in course.chosen(None):
        if course.folder("submitted", assignment, new).exists():
            with db.transaction():
                join_facts(db, assignment, old, new)
            remove_views(course, assignment, old)
        else:
            move_folder(course, db, assignment, old, new)
    known = people(db)
    with db.transaction():
        kept = {key: getattr(known.get(new), key, None) for key in DETAILS}
        details = {key: kept[key] or getattr(known.get(old), key, None) for key in DETAILS}
        put_person(db, new, **{key: value for key, value in details.items() if value})
        forget(db, old)


def remove_views(course: Course, assignment: str, student: str, *steps: str) -> None:
    for step in steps or ("autograded", "feedback"):
        folder = course.folder(step, assignment, student)
        if folder.exists():
            shutil.rmtree(folder)
            with contextlib.suppress(OSError):  # it may hold other assignments
                folder.parent.rmdir()


def forget_simulated(roster: Roster) -> None:
    """Once a real student arrives, the simulated ones leave the gradebook."""
    for student in filter(roster.is_intruder, roster.people):
        for assignment in roster.course.chosen(None):
            remove_views(roster.course, assignment, student)
        with roster.db.transaction():
            forget(roster.db, student)
