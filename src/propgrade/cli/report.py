"""`propgrade report`."""

import os
from collections.abc import Mapping
from datetime import datetime
from pathlib import Path
from urllib.parse import quote

from propgrade.author.loading import load_graders
from propgrade.cli.arguments import Ids, Output, here
from propgrade.lms.practice_log import PracticeLog
from propgrade.model.bundle.store import stored_bundle
from propgrade.model.course.classic import ClassicCourse
from propgrade.model.course.folders import Course
from propgrade.model.course.outputs import PAGES, check_output
from propgrade.model.course.times import now
from propgrade.model.errors import Problem
from propgrade.model.files import write_file
from propgrade.model.terminal import say
from propgrade.pages.class_report import report_page
from propgrade.pages.class_summary import ClassSummary
from propgrade.pages.notes import notes
from propgrade.pages.practice_summary import PracticeSummary
from propgrade.record.opening import readers
from propgrade.record.records import Records
from propgrade.record.student_record import StudentRecord


def report(ids: Ids = None, output: Output = Path("report.html")) -> None:
    course = here(or_classic=True)
    check_output(course, output, PAGES)
    classes, dues, names = [], {}, {}
    practised = [name for name in course.chosen(ids) if PracticeLog(course, name).has_reports()]
    for reader in readers(course, ids) if course.has_gradebook or not practised else ():
        records = reader.current()
        if grades := reader.grades(records=records):
            classes.append(summary(reader, records, grades, output.resolve().parent))
            dues[reader.assignment] = course.deadline(reader.assignment, class_due(reader))
            names = full_names(reader)
    graded = {each.assignment for each in classes if each.shares}
    over = {name for name, due in dues.items() if name in graded and due and due < now()}
    folder = output.resolve().parent
    practices = [practice_summary(course, name, folder) for name in practised if name not in over]
    if not (classes or practices):
        raise Problem("There are no submissions to report on yet.")
    if isinstance(course, ClassicCourse):  # its assignments have no order of their own
        classes.sort(key=lambda each: dues[each.assignment] or datetime.max)
    page = report_page(course.settings.title or "Class report", classes, names, practices)
    write_file(output, page.encode(errors="replace"))
    say(f"The class report is {output}.")


def summary(
    reader: Records,
    records: Mapping[str, StudentRecord],
    grades: Mapping[str, StudentRecord],
    folder: Path,
) -> ClassSummary:
    code, cell_ids = course_code_and_cell_ids(reader)
    return ClassSummary(
        reader.assignment,
        reader.title,
        records,
        grades,
        missing=missing(reader, grades),
        notes={s: notes(r) for s, r in grades.items() if r.status in ("ungraded", "held")},
        pages={student: pages(reader, student, folder) for student in grades},
        notebooks_of=reader.book.notebooks_of,
        models=code,
        cell_ids=cell_ids,
    )


def practice_summary(course: Course, assignment: str, start: Path) -> PracticeSummary:
    log = PracticeLog(course, assignment)
    reports = log.latest_reports()
    pages = {student: {assignment: address_of(log.page_of(student), start)} for student in reports}
    return PracticeSummary(course.title(assignment), reports, log.attempt_counts(), pages)


def address_of(file: Path, start: Path) -> str:
    return quote(os.fsencode(os.path.relpath(file, start)))


def class_due(reader: Records) -> datetime | None:
    due: datetime | None = reader.book.assignment.duedate
    return due


def missing(reader: Records, grades: Mapping[str, StudentRecord]) -> list[str]:
    """Those past their deadline. With no deadline, work is missed once half the class has it in."""
    roster = reader.roster
    enrolled = [s for s in roster.ids if roster.gets_grades(s) and not roster.person(s).is_team]

    def is_overdue(student: str) -> bool:
        due, extension = reader.hand_ins.deadline(student, class_due(reader))
        return due + extension < now() if due else 2 * len(grades) >= len(enrolled)

    return sorted(student for student in enrolled if student not in grades and is_overdue(student))


def pages(reader: Records, student: str, start: Path) -> dict[str, str]:
    """The address of each of their feedback pages, as seen from the report's folder."""
    folder = reader.course.folder("feedback", reader.assignment, student)
    files = {name: folder / f"{name}.html" for name in sorted(reader.book.notebooks.values())}
    return {name: address_of(file, start) for name, file in files.items() if file.exists()}


def course_code_and_cell_ids(reader: Records) -> tuple[list[str], list[str]]:
    """The code is the stubs, the solutions and the other answers that the authors foresaw."""
    course, assignment = reader.course, reader.assignment
    if isinstance(course, ClassicCourse):
        from propgrade.record.classic_bundle import cells_of

        folders = (course.folder(step, assignment) for step in ("source", "release"))
        notebooks = (file for folder in folders for file in folder.glob("*.ipynb"))
        cells = [cell for file in notebooks for cell in cells_of(file)]
        return [c.source for c in cells if c.kind == "code"], [c.grade_id for c in cells]
    if not (bundle := stored_bundle(course, assignment)):
        return [], []
    code = [exercise.solution for exercise in bundle.exercises.values()]
    code += [cell.source for cell in bundle.cells if cell.kind == "code"]
    code += [cell.solved for cell in bundle.cells if cell.kind == "code" and cell.solved]
    code += [c.decode(errors="replace") for n, c in bundle.files.items() if n.endswith(".py")]
    return code + known_answers(course, assignment), [cell.id for cell in bundle.cells]


def known_answers(course: Course, assignment: str) -> list[str]:
    """The variations and the mistakes in full, since the graders give many only as an edit."""
    try:
        exercises = load_graders(course.root, assignment).exercises.values()
        right = [source for each in exercises for source in each.right_sources()]
        return right + [each.source(mistake) for each in exercises for mistake in each.mistakes]
    except Problem as problem:
        say(f"{assignment}'s graders do not load, so known answers may count as similar: {problem}")
        return []


def full_names(reader: Records) -> dict[str, str]:
    people = reader.roster.people.items()
    return {s: " ".join(filter(None, [row.first_name, row.last_name])) for s, row in people}
