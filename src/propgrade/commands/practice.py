"""Keeps simulated students out of a real course, by giving them a copy of it."""

import shutil
from pathlib import Path

from propgrade.model.course.folders import Course
from propgrade.model.terminal import say
from propgrade.record.gradebook.database import Database
from propgrade.record.roster.roster import SIMULATED, Roster

FOLDER = "simulated"


def practice_course(course: Course) -> Course:
    """The course itself, while it has no real students."""
    if not has_real_students(course):
        return course
    left_out = {FOLDER, "superseded", "nbgrader_config.py", *course.directories.values()}

    def is_needed(path: Path) -> bool:
        is_data = path.suffix in (".db", ".zip", ".html") or (path / "pyvenv.cfg").exists()
        return not (is_data or path.name in left_out or path.name.startswith("."))

    (copy := course.root / FOLDER).mkdir(exist_ok=True)
    for path in filter(is_needed, course.root.iterdir()):
        if path.is_dir():
            shutil.copytree(path, copy / path.name, dirs_exist_ok=True)
        else:
            shutil.copy(path, copy)
    say(f"This course has real students, so the class goes into a copy. Grade it in {FOLDER}/.")
    return Course.at(copy)


def has_real_students(course: Course) -> bool:
    if course.db_file and not course.db_file.exists():
        students = (s for name in course.chosen(None) for s in course.students(name))
        return not all(map(SIMULATED.fullmatch, students))
    return Roster(course, Database(course, writes=False)).is_real
