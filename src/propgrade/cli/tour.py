"""`propgrade tour`: the main job, from nothing."""

import contextlib
from pathlib import Path
from typing import Annotated

from typer import Argument

from propgrade.cli.export import export
from propgrade.cli.grade import grade
from propgrade.cli.init import copy_course
from propgrade.cli.report import report
from propgrade.cli.simulate import simulate
from propgrade.grading.sandbox.fork_server import ForkServer
from propgrade.grading.sandbox.proof import prove_confinement
from propgrade.model.course.folders import Course
from propgrade.model.errors import Problem
from propgrade.model.terminal import say

STUDENTS = 20


def tour(folder: Annotated[Path, Argument(metavar="[DIR]")] = Path("propgrade-tour")) -> None:
    if not (folder / ".propgrade" / "tour").exists():
        copy_course(folder, empty=False)
    course = Course.at(folder)
    course.state("tour").touch()
    name = course.chosen(None)[0]
    say(f"Touring {name}, with a simulated class of {STUDENTS}.")
    with contextlib.chdir(course.root):
        simulate([name], STUDENTS)
        grade([name], unconfined=must_run_unconfined(course))
        export(course.root / "grades.csv", [name])
        report([name], course.root / "report.html")
    places = {
        "What students get": course.folder("release", name) / f"{name}.ipynb",
        "Feedback on a mistake": course.folder("feedback", name, "simulated-0002") / f"{name}.html",
        "The class report": course.root / "report.html",
        "The grades": course.root / "grades.csv",
    }
    say("\nWhere to look:\n" + "\n".join(f"  {what:22} {path}" for what, path in places.items()))


def must_run_unconfined(course: Course) -> bool:
    """Unconfined only while every submission is one of our own simulated ones."""
    try:
        with ForkServer(course.policy("landlock")) as server:
            prove_confinement(server)
    except Problem:
        if len(course.students(course.chosen(None)[0])) > STUDENTS:
            raise
        say("This machine cannot confine code. The tour goes on, since all its code is ours.")
        return True
    return False
