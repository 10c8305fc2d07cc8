"""`propgrade simulate`: a seeded class of right, mistaken and unfinished work."""

import random
from datetime import datetime, timedelta
from pathlib import Path

from propgrade.build.simulation.answers import simulated_class
from propgrade.build.simulation.notebooks import Clutter, tidy_notebook
from propgrade.model.bundle.contents import Bundle
from propgrade.model.course.folders import Course
from propgrade.model.errors import Problem
from propgrade.model.files import replace_folder
from propgrade.model.submission.files import SIMULATED
from propgrade.model.terminal import say


def simulate(
    course: Course,
    bundle: Bundle,
    count: int,
    seed: int,
    answers: Path | None = None,
    tidy: bool = False,
) -> None:
    due = course.assignment(bundle.assignment).due
    deadline = course.settings.moment(due) if due else datetime(2027, 1, 1)
    clutter = None if tidy else Clutter(course, bundle)
    for index, work in enumerate(simulated_class(course, bundle, count, seed, answers)):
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
        replace_folder(folder, files)
    say(f"{bundle.assignment}: {count} simulated submissions are in submitted/.")
