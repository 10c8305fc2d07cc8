"""`propgrade export`: grades as a plain CSV, or written into the LMS's own sheet."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated

from typer import Option

from propgrade.cli.arguments import (
    Ids,
    Output,
    Overwrite,
    Partial,
    here,
)
from propgrade.cli.summaries import say_held
from propgrade.model.cell_ids import exercise_of
from propgrade.model.course.folders import Course
from propgrade.model.course.outputs import SHEETS, check_output
from propgrade.model.errors import Problem
from propgrade.model.files import write_file
from propgrade.model.numbers import figure
from propgrade.model.terminal import say
from propgrade.pages.marks import signed
from propgrade.pages.notes import notes
from propgrade.record.decisions import FORMGRADER
from propgrade.record.gate import may_leave
from propgrade.record.marks import Mark
from propgrade.record.opening import readers
from propgrade.record.records import Records
from propgrade.record.student_record import StudentRecord

HEADER = (
    *("assignment", "student_id", "last_name", "first_name", "email", "status", "score"),
    *("max_score", "unmarked_points", "late_penalty", "timestamp", "note"),
)
QUESTION_HEADER = (
    *HEADER[: HEADER.index("score")],
    *("notebook", "question", "score", "max_score", "automatic", "extra_credit"),
    *("rubric", "comment", "marker"),
)


def export(
    output: Output,
    ids: Ids = None,
    template: Annotated[
        Path | None, Option(help="The grade sheet to fill in, as you downloaded it.")
    ] = None,
    column: Annotated[str | None, Option(help="The title of the column to fill in.")] = None,
    partial: Partial = False,
    overwrite: Overwrite = False,
    per_question: Annotated[
        bool, Option("--per-question", help="Write a row for each mark, with its comments.")
    ] = False,
) -> None:
    if per_question and (template or column):
        raise Problem("--per-question writes a CSV of its own, and fills in no sheet.")
    course = here(or_classic=True)
    check_output(course, output, SHEETS)
    if template:
        from propgrade.cli.fill_sheet import fill_sheet

        fill_sheet(course, ids, output, template, column, partial, overwrite)
    elif column:
        raise Problem("--column names a column of the sheet, so it needs --template.")
    elif per_question:
        export_questions(course, ids, output)
    else:
        export_totals(course, ids, output)


def export_totals(course: Course, ids: Sequence[str] | None, output: Path) -> None:
    rows: list[list[str]] = []
    for reader in readers(course, ids):
        grades = reader.grades()
        rows += plain_rows(reader, grades)
        say_held(reader, grades.values())
    write_csv(output, [HEADER, *rows])
    counts = Counter(row[HEADER.index("status")] for row in rows)
    say(f"{output}: " + (", ".join(f"{n} {status}" for status, n in counts.items()) or "no rows"))


def export_questions(course: Course, ids: Sequence[str] | None, output: Path) -> None:
    rows: list[list[str]] = []
    for reader in readers(course, ids):
        grades = reader.grades()
        rows += question_rows(reader, grades)
        say_held(reader, grades.values())
    write_csv(output, [QUESTION_HEADER, *rows])
    say(f"{output}: {len(rows)} rows, one for each student and question.")


def write_csv(output: Path, rows: Sequence[Sequence[str]]) -> None:
    csv.writer(text := io.StringIO()).writerows(rows)
    write_file(output, text.getvalue().encode(errors="replace"))


def as_text(value: object) -> str:
    """A leading quote keeps a spreadsheet from reading it as a formula, under any separator."""
    return re.sub(r"(^|[;\t\r\n])(?=\s*[=+\-@＝＋－＠])", r"\1'", str(value or ""))


def plain_rows(reader: Records, grades: dict[str, StudentRecord]) -> Iterator[list[str]]:
    """Missing, ungraded and held work has an empty score, never 0."""
    roster = reader.roster
    others = [s for s in roster.people if roster.gets_grades(s) and not roster.person(s).is_team]
    for student in sorted({*others, *grades}) if grades else ():
        record = grades.get(student)
        status = record.status if record else "missing"
        score = unmarked = penalty = submitted = note = ""
        if record:
            submitted = f"{record.submitted} UTC" if record.submitted else ""
            note = as_text(" ".join(notes(record)))
            if status not in ("ungraded", "held"):
                score = figure(record.grade())
                amounts = (0, 0) if record.total else (record.unmarked_points, record.penalty)
                unmarked, penalty = (figure(record.scaled(amount)) for amount in amounts)
        amounts_and_times = score, figure(reader.worth), unmarked, penalty, submitted
        yield [*who(reader, student), status, *amounts_and_times, note]


def who(reader: Records, student: str) -> list[str]:
    person = reader.roster.people.get(student)
    names = [getattr(person, key, "") for key in ("last_name", "first_name", "email")]
    return list(map(as_text, [reader.assignment, student, *names]))


def question_rows(reader: Records, grades: dict[str, StudentRecord]) -> Iterator[list[str]]:
    """Marks that are held, out of date or replaced by a total are left empty."""
    for student, record in grades.items():
        counts = may_leave(record, partial=True) and not record.total
        for notebook, marks in sorted(record.marks.items()):
            for cell, mark in sorted(marks.items()):
                items = "\n".join(f"{i.comment} ({signed(i.points)})" for i in mark.items)
                score, auto, extra = (
                    figure(amount) if counts and amount is not None else ""
                    for amount in (mark.score, mark.auto, mark.extra)
                )
                words = [as_text(t) if counts else "" for t in (items, mark.comment, marker(mark))]
                place = map(as_text, (notebook, exercise_of(cell)))
                numbers = score, figure(record.points_of({cell: mark})), auto, extra
                yield [*who(reader, student), record.status, *place, *numbers, *words]


def marker(mark: Mark) -> str:
    """A comment alone in the formgrader names nobody."""
    by = mark.decision.by if mark.decision else ""
    return by if mark.has_points or by != FORMGRADER else ""
