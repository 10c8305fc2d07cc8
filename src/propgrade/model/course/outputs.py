"""Keeps `-o` from overwriting a file that the course needs."""

import zipfile
from pathlib import Path

from propgrade.model.course.folders import Course
from propgrade.model.errors import Problem

OWN = """course.yml nbgrader_config.py gradebook.db requirements.txt assignments reference graders
    demos cases practice superseded copied.json .propgrade .git .gitignore"""
SHEETS, PAGES, ZIPS = (".csv", ".tsv", ".xls", ".txt"), (".html", ".htm"), (".zip",)


def check_output(course: Course, output: Path, endings: tuple[str, ...]) -> None:
    """Inside the course, only a file of the kind that the command writes may be replaced."""
    path = output.resolve()
    own = [course.root / name for name in [*OWN.split(), *course.directories.values()]]
    if course.db_file:
        own += [Path(f"{course.db_file}{end}") for end in ("", "-journal", "-wal", "-shm")]
    is_own = any(path.is_relative_to(p.resolve()) for p in own if p.resolve() != course.root)
    is_other_kind = path.exists() and path.suffix.lower() not in endings
    if path.is_dir():
        raise Problem(f"{output} is a folder. Give -o the name of a file.")
    if is_own or (is_other_kind and path.is_relative_to(course.root)):
        raise Problem(f"{output} belongs to the course, and is left alone. Give -o another name.")


def check_feedback_zip(course: Course, output: Path) -> None:
    check_output(course, output, ZIPS)
    if zipfile.is_zipfile(output):
        with zipfile.ZipFile(output) as archive:
            if not all(name.endswith(".html") for name in archive.namelist()):
                raise Problem(f"{output} holds more than feedback. Give -o another name.")
