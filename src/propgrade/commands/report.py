"""`propgrade report`."""

from collections.abc import Sequence
from pathlib import Path

from propgrade.bundle.store import stored_bundle
from propgrade.course.folders import Course
from propgrade.course.outputs import PAGES, check_output
from propgrade.errors import Problem
from propgrade.files import write_file
from propgrade.record.gate import notes
from propgrade.record.opening import readers
from propgrade.terminal import say
from propgrade.views.class_report import ClassSummary, report_page


def report(course: Course, ids: Sequence[str] | None, output: Path) -> None:
    check_output(course, output, PAGES)
    classes = []
    for reader in readers(course, ids):
        if records := reader.current():
            bundle = stored_bundle(course, reader.assignment)
            models = [exercise.solution for exercise in bundle.exercises.values()] if bundle else []
            told = {student: notes(record) for student, record in records.items()}
            classes.append(ClassSummary(reader.title, records, models, told))
    if not classes:
        raise Problem("There are no submissions to report on yet.")
    page = report_page(course.settings.title or "Class report", classes)
    write_file(output, page.encode(errors="replace"))
    say(f"The class report is {output}.")
