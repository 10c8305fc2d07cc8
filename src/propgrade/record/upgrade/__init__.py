"""Brings a gradebook that an earlier release stored to today's format, in one transaction.

Nothing outside this package knows an older format. In formats 1 and 2, holds were sentences,
marks were only in nbgrader's tables, and other decisions were facts that were overwritten.
"""

import sqlite3
import tempfile
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from propgrade.model.course.folders import Course
from propgrade.model.course.settings import AssignmentSettings
from propgrade.model.errors import Problem
from propgrade.record.gradebook.database import Database
from propgrade.record.gradebook.facts import Facts, Format
from propgrade.record.log import COURSE
from propgrade.record.upgrade.facts import upgrade_assignment, upgrade_course

FORMAT = 3


def upgraded(course: Course, db: Database) -> Database:
    """A reader gets an upgraded copy. A writer leaves a copy of the old file beside the new."""
    number = Facts(db, COURSE, student="").get(Format).number
    if number > FORMAT:
        raise Problem("The gradebook is from a later version of propgrade. Install that.")
    if number == FORMAT:
        return db
    if db.writes or not course.db_file:
        if course.db_file and db.has_results():
            copy(course.db_file, Path(f"{course.db_file}.before-format-{FORMAT}"))
        return upgrade(course, Database(course, writes=True))
    with tempfile.TemporaryDirectory() as folder:  # the open connection outlasts its file
        copy(course.db_file, file := Path(folder, "gradebook.db"))
        return upgrade(course, Database(replace(course, db_url=f"sqlite:///{file}"), writes=True))


def copy(source: Path, target: Path) -> None:
    try:
        with closing(sqlite3.connect(source)) as old, closing(sqlite3.connect(target)) as new:
            target.chmod(source.stat().st_mode)
            old.backup(new)
    except sqlite3.Error as error:
        raise Problem(f"The gradebook cannot be copied to {target}: {error}.") from None


def upgrade(course: Course, db: Database) -> Database:
    with db.transaction():
        kind = {"kind": Format.stored_as}
        if not db.update("propgrade_fact", kind, **kind):  # a write, so no other upgrade runs now
            Facts(db, COURSE).put(Format(FORMAT))
            upgrade_course(db)
            names = db.assignments()
            for name in names:
                upgrade_assignment(with_assignments(course, names), db, name)
    return db


def with_assignments(course: Course, names: list[str]) -> Course:
    """Those that have left `course.yml` may come back, so they are upgraded too."""
    listed = course.chosen(None)
    gone = [AssignmentSettings.model_construct(id=name) for name in names if name not in listed]
    assignments = {"assignments": [*course.settings.assignments, *gone]}
    return replace(course, settings=course.settings.model_copy(update=assignments))
