"""`propgrade report`."""

from collections.abc import Sequence
from pathlib import Path

from propgrade.build.staleness import stored_plan
from propgrade.commands.prepare import recorders
from propgrade.course.folders import Course
from propgrade.errors import Problem
from propgrade.files import write_file
from propgrade.pages.report import ClassSummary, report_page
from propgrade.terminal import say


def report(course: Course, ids: Sequence[str] | None, output: Path) -> None:
    classes = []
    for recorder in recorders(course, ids):
        if standings := recorder.current():
            plan = stored_plan(course, recorder.assignment)
            models = [exercise.solution for exercise in plan.exercises.values()] if plan else []
            classes.append(ClassSummary(recorder.title, standings, models))
    if not classes:
        raise Problem("There are no submissions to report on yet.")
    page = report_page(course.settings.title or "Class report", classes)
    write_file(output, page.encode(errors="replace"))
    say(f"The class report is {output}.")
