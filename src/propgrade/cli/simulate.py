"""`propgrade simulate`: a seeded class of right, mistaken and unfinished work."""

import random
import shutil
from datetime import datetime, timedelta
from pathlib import Path
from typing import Annotated

from typer import Option

from propgrade.author.loading import load_graders
from propgrade.build.simulation.answers import simulated_class
from propgrade.build.simulation.master_answers import simulated_for_master
from propgrade.build.simulation.notebooks import Clutter, tidy_notebook
from propgrade.cli.arguments import (
    Ids,
    here,
)
from propgrade.cli.building import build_course
from propgrade.model.bundle.contents import Bundle
from propgrade.model.course.folders import Course
from propgrade.model.errors import Problem
from propgrade.model.files import replace_folder
from propgrade.model.submission.files import SIMULATED
from propgrade.model.terminal import say
from propgrade.record.opening import open_gradebook
from propgrade.record.roster.roster import SIMULATED as SIMULATED_ID
from propgrade.record.roster.roster import Roster

COPY = "simulated"  # the folder of the course's copy, which keeps them apart from real students


def simulate(
    ids: Ids = None,
    students: Annotated[int, Option(min=1, max=100_000, help="The size of the class.")] = 30,
    seed: Annotated[int, Option(help="Another number gives another class.")] = 0,
    answers: Annotated[
        Path | None,
        Option(
            metavar="DIR",
            exists=True,
            file_okay=False,
            help="Also use the right answers in DIR/ID.py.",
        ),
    ] = None,
    tidy: Annotated[
        bool, Option("--tidy", help="Leave out saved outputs and scratch cells.")
    ] = False,
) -> None:
    with (course := course_for_simulation(here())).locked():
        for bundle in build_course(course, ids)[0]:
            write_class(course, bundle, students, seed, answers, tidy)


def course_for_simulation(course: Course) -> Course:
    """The course itself, while it has no real students, or else a copy of it."""
    if not has_real_students(course):
        return course
    left_out = {COPY, "superseded", "nbgrader_config.py", *course.directories.values()}

    def is_needed(path: Path) -> bool:
        is_data = path.suffix in (".db", ".zip", ".html") or (path / "pyvenv.cfg").exists()
        return not (is_data or path.name in left_out or path.name.startswith("."))

    (copy := course.root / COPY).mkdir(exist_ok=True)
    for path in filter(is_needed, course.root.iterdir()):
        if path.is_dir():
            shutil.copytree(path, copy / path.name, dirs_exist_ok=True)
        else:
            shutil.copy(path, copy)
    say(f"This course has real students, so the class goes into a copy. Grade it in {COPY}/.")
    return Course.at(copy)


def has_real_students(course: Course) -> bool:
    if course.db_file and not course.db_file.exists():
        students = (s for name in course.chosen(None) for s in course.students(name))
        return not all(map(SIMULATED_ID.fullmatch, students))
    return Roster(course, open_gradebook(course, writes=False)).is_real


def write_class(
    course: Course, bundle: Bundle, count: int, seed: int, answers: Path | None, tidy: bool
) -> None:
    due = course.assignment(bundle.assignment).due
    deadline = course.settings.moment(due) if due else datetime(2027, 1, 1)
    graders = load_graders(course.root, bundle.assignment)
    clutter = None if tidy else Clutter(course, bundle, graders)
    if bundle.is_master:
        students = simulated_for_master(bundle, count, seed)
    else:
        students = simulated_class(graders, bundle, count, seed, answers)
    for index, work in enumerate(students):
        folder = course.folder("submitted", bundle.assignment, work.student)
        if folder.exists() and not (folder / SIMULATED).exists():
            raise Problem(f"{folder} holds work that was not simulated. Move it first.")
        rng = random.Random(f"{seed} {work.student}")
        files = {
            f"{bundle.assignment}.ipynb": clutter.notebook(work, rng)
            if clutter
            else tidy_notebook(bundle, work),
            "timestamp.txt": f"{deadline - timedelta(minutes=7 * index + 1)} UTC".encode(),
            SIMULATED: b"This submission was simulated by propgrade.\n",
        }
        replace_folder(folder, files | work.files)
    say(f"{bundle.assignment}: {count} simulated submissions are in submitted/.")
