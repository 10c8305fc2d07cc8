"""`propgrade tour`: the main job, from nothing."""

from pathlib import Path

from propgrade.commands.build import build
from propgrade.commands.export import export
from propgrade.commands.grade import grade
from propgrade.commands.init import init
from propgrade.commands.report import report
from propgrade.commands.simulate import simulate
from propgrade.grading.sandbox.canary import prove_confinement
from propgrade.grading.sandbox.fork_server import ForkServer
from propgrade.model.course.folders import Course
from propgrade.model.errors import Problem
from propgrade.model.policy import Confinement
from propgrade.model.terminal import say

STUDENTS = 20


def tour(folder: Path) -> None:
    if not (folder / ".propgrade" / "tour").exists():
        init(folder, empty=False)
    course = Course.at(folder)
    course.state("tour").touch()
    name = course.chosen(None)[0]
    say(f"Touring {name}, with a simulated class of {STUDENTS}.")
    (bundle,), _ = build(course, [name])
    simulate(course, bundle, STUDENTS, seed=0)
    grade(course, [name], confinement=best_confinement(course))
    export(course, [name], folder / "grades.csv", None, None, partial=False)
    report(course, [name], folder / "report.html")
    places = {
        "What students get": course.folder("release", name) / f"{name}.ipynb",
        "Feedback on a mistake": course.folder("feedback", name, "simulated-0002") / f"{name}.html",
        "The class report": course.root / "report.html",
        "The grades": course.root / "grades.csv",
    }
    say("\nWhere to look:\n" + "\n".join(f"  {what:22} {path}" for what, path in places.items()))


def best_confinement(course: Course) -> Confinement:
    """Unconfined only while every submission is one of our own simulated ones."""
    try:
        with ForkServer(course.policy("landlock")) as server:
            prove_confinement(server)
    except Problem:
        if len(course.students(course.chosen(None)[0])) > STUDENTS:
            raise
        say("This machine cannot confine code. The tour goes on, since all its code is ours.")
        return "none"
    return "landlock"
