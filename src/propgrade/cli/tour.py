"""`propgrade tour`: the main job, from nothing."""

import contextlib
import io
from pathlib import Path
from typing import Annotated

from typer import Argument

from propgrade.cli.demo import run_demo
from propgrade.cli.export import export
from propgrade.cli.grade import grade
from propgrade.cli.init import copy_course
from propgrade.cli.report import report
from propgrade.cli.simulate import simulate
from propgrade.grading.sandbox.fork_server import ForkServer
from propgrade.grading.sandbox.proof import prove_confinement
from propgrade.model.course.folders import Course
from propgrade.model.errors import Problem
from propgrade.model.report import Marks
from propgrade.model.terminal import say
from propgrade.record.opening import readers

STUDENTS = 20


def tour(folder: Annotated[Path, Argument(metavar="[DIR]")] = Path("propgrade-tour")) -> None:
    if not (folder / ".propgrade" / "tour").exists():
        copy_course(folder, empty=False)
    course = Course.at(folder)
    course.state("tour").touch()
    plan = course.settings.tour
    name = course.chosen([plan.assignment] if plan.assignment else None)[0]
    slides = course.root / f"demo-{name}"
    say(f"Touring “{course.title(name)}”, with a simulated class of {STUDENTS}.")
    with contextlib.chdir(course.root):
        simulate([name], STUDENTS, plan.class_seed)
        grade([name], unconfined=must_run_unconfined(course, name))
        export(course.root / "grades.csv", [name])
        report([name], course.root / "report.html")
        with contextlib.redirect_stdout(io.StringIO()):  # its notes are on its page too
            run_demo(course, name, [], slides)
    student, exercise = best_explained_mistake(course, name)
    feedback = course.folder("feedback", name, student) / f"{name}.html"
    notebook = course.folder("release", name) / f"{name}.ipynb"
    places = {
        f"What a student reads about a mistake in {exercise} (open in a browser)": feedback,
        "How the class did, and what to reteach (browser)": course.root / "report.html",
        "The demo: slides for the lecture (browser)": slides / "index.html",
        "The notebook that students get (Jupyter)": notebook,
        "The grades so far (spreadsheet)": course.root / "grades.csv",
    }
    say("\nWhere to look:")
    for number, (what, path) in enumerate(places.items(), start=1):
        say(f"  {number}. {what}\n     {path}")


def best_explained_mistake(course: Course, assignment: str) -> tuple[str, str]:
    """The student and the exercise whose feedback shows the most."""
    (reader,) = readers(course, [assignment])
    answers = [
        (student, marks)
        for student, record in sorted(reader.current().items())
        for marks in record.report.exercises
    ]
    student, marks = max(answers, key=lambda answer: how_much_it_shows(answer[1]))
    return student, marks.exercise


def how_much_it_shows(marks: Marks) -> tuple[float, ...]:
    """Most telling first. Of two mistakes that are explained as fully, the costlier is plainer."""
    has_line, has_picture = bool(marks.suspect_lines), bool(marks.picture)
    return has_line, has_picture, bool(marks.mistake), marks.points - marks.score


def must_run_unconfined(course: Course, assignment: str) -> bool:
    """Unconfined only while every submission is one of our own simulated ones."""
    try:
        with ForkServer(course.policy("landlock")) as server:
            prove_confinement(server)
    except Problem:
        if len(course.students(assignment)) > STUDENTS:
            raise
        say("This machine cannot confine code. The tour goes on, since all its code is ours.")
        return True
    return False
