"""`propgrade export`: grades as a plain CSV, or written into the LMS's own sheet."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from propgrade.commands.changes import say_held, say_untimed
from propgrade.course.folders import Course
from propgrade.course.outputs import SHEETS, check_output
from propgrade.errors import Problem
from propgrade.files import write_file
from propgrade.gradebook.student_record import StudentRecord
from propgrade.lms.numbers import figure
from propgrade.record.gate import notes
from propgrade.record.opening import readers
from propgrade.record.records import Records
from propgrade.terminal import say

HEADER = (
    *("assignment", "student_id", "last_name", "first_name", "email", "status", "score"),
    *("max_score", "unmarked_points", "late_penalty", "timestamp", "note"),
)


def export(
    course: Course,
    ids: Sequence[str] | None,
    output: Path,
    template: Path | None = None,
    column: str | None = None,
    partial: bool = False,
    overwrite: bool = False,
) -> None:
    check_output(course, output, SHEETS)
    if template:
        from propgrade.commands.fill import fill_sheet

        fill_sheet(course, ids, output, template, column, partial, overwrite)
        return
    if column:
        raise Problem("--column names a column of the sheet, so it needs --template.")
    rows: list[list[str]] = []
    for reader in readers(course, ids):
        grades = reader.grades()
        rows += plain_rows(reader, grades)
        say_held(reader, grades.values())
        say_untimed(reader, grades.values())
    csv.writer(text := io.StringIO()).writerows([HEADER, *rows])
    write_file(output, text.getvalue().encode(errors="replace"))
    counts = Counter(row[HEADER.index("status")] for row in rows)
    say(f"{output}: " + (", ".join(f"{n} {status}" for status, n in counts.items()) or "no rows"))


def as_text(value: object) -> str:
    """A leading quote keeps a spreadsheet from reading it as a formula, under any separator."""
    return re.sub(r"(^|[;\t\r\n])(?=\s*[=+\-@＝＋－＠])", r"\1'", str(value or ""))


def plain_rows(reader: Records, grades: dict[str, StudentRecord]) -> Iterator[list[str]]:
    """Missing, ungraded and held work has an empty score, never 0."""
    roster = reader.roster
    others = [s for s in roster.people if roster.gets_grades(s) and not roster.person(s).is_team]
    for student in sorted({*others, *grades}) if grades else ():
        record, person = grades.get(student), roster.people.get(student)
        names = [getattr(person, key, "") for key in ("last_name", "first_name", "email")]
        status = record.status if record else "missing"
        score = unmarked = penalty = submitted = note = ""
        if record:
            submitted = f"{record.submitted} UTC" if record.submitted else ""
            note = as_text(" ".join(notes(record)))
            if status not in ("ungraded", "held"):
                score = figure(record.grade())
                amounts = (0, 0) if record.total else (record.unmarked_points, record.penalty)
                unmarked, penalty = (figure(record.scaled(amount)) for amount in amounts)
        who = map(as_text, [reader.assignment, student, *names])
        yield [*who, status, score, figure(reader.worth), unmarked, penalty, submitted, note]
