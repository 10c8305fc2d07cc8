"""`propgrade export`: grades as a plain CSV, or written into the LMS's own sheet."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from propgrade.commands.prepare import readers
from propgrade.course.folders import Course
from propgrade.errors import Problem
from propgrade.files import write_file
from propgrade.lms.matching import Roster
from propgrade.lms.sheets import Column, Sheet, as_number
from propgrade.record.records import Records
from propgrade.terminal import say, say_some

HEADER = (
    *("assignment", "student_id", "last_name", "first_name", "email", "status", "score"),
    *("max_score", "unmarked_points", "late_penalty", "timestamp", "note"),
)


def export(
    course: Course,
    ids: Sequence[str] | None,
    output: Path,
    template: Path | None,
    column: str | None,
    partial: bool,
) -> None:
    if template is None:
        if column:
            raise Problem("--column names a column of the sheet, so it needs --template.")
        rows = [row for reader in readers(course, ids) for row in plain_rows(reader)]
        csv.writer(text := io.StringIO()).writerows([HEADER, *rows])
        write_file(output, text.getvalue().encode(errors="replace"))
        counts = Counter(row[HEADER.index("status")] for row in rows)
        say(
            f"{output}: "
            + (", ".join(f"{n} {status}" for status, n in counts.items()) or "no rows")
        )
        return
    sheet = Sheet.read(template)
    filled: set[int] = set()
    for reader in readers(course, ids):
        if not ids and not reader.students():
            continue
        others = [name for name in course.chosen(None) if name != reader.assignment]
        chosen = sheet.column_for([reader.assignment, reader.title], others, column)
        if chosen.index in filled:
            raise Problem(f"Two assignments would share the column {chosen.title}. Give one ID.")
        filled.add(chosen.index)
        fill(sheet, chosen, reader, partial)
    write_file(output, sheet.grid.content())
    say(f"Upload {output} to {sheet.system}.")


def as_text(value: object) -> str:
    """A leading quote keeps a spreadsheet from reading it as a formula, under any separator."""
    return re.sub(r"(^|[;\t\r\n])(?=\s*[=+\-@＝＋－＠])", r"\1'", str(value or ""))


def figure(value: float, places: int = 4) -> str:
    return f"{value:.{places}f}".rstrip("0").rstrip(".")


def plain_rows(reader: Records) -> Iterator[list[str]]:
    """Missing, ungraded and held work has an empty score, never 0."""
    records, people = reader.current(), reader.db.people()
    points = sum(reader.book.points.values())
    scale = (reader.settings.points or points) / points if points else 1
    for student in sorted({*people, *records}) if records else ():
        record, person = records.get(student), people.get(student)
        names = [getattr(person, key, "") for key in ("last_name", "first_name", "email")]
        status = record.status if record else "missing"
        score = unmarked = penalty = submitted = note = ""
        if record:
            submitted = f"{record.submitted} UTC" if record.submitted else ""
            stale = ["This submission has not been graded yet."] * record.is_outdated
            note = as_text(" ".join(stale or record.report.concerns))
            if status not in ("ungraded", "held"):
                amounts = record.score, record.unmarked_points, record.penalty
                score, unmarked, penalty = (figure(amount * scale) for amount in amounts)
        who = map(as_text, [reader.assignment, student, *names])
        yield [*who, status, score, figure(points * scale), unmarked, penalty, submitted, note]


def fill(sheet: Sheet, column: Column, reader: Records, partial: bool) -> None:
    roster, records, mark = Roster(sheet), reader.current(), sheet.decimal_mark()
    lms_ids = {student: row.lms_user_id for student, row in reader.db.people().items()}
    teams = {s: roster.team(reader.origins.get(s)) for s in records}
    rows = {
        s: teams[s] or roster.rows_of(s, reader.origins.get(s), lms_ids.get(s)) for s in records
    }
    claims = Counter(row for found in rows.values() for row in found)
    if records and not claims:
        raise Problem(f"Nobody in this sheet handed in {reader.assignment}. Is it the right one?")
    worth = (column.points and as_number(column.points)) or reader.settings.points
    left: dict[str, list[str]] = {}
    written = 0
    for student, record in records.items():
        found = rows[student]
        if not found:
            why = "Handed in, but not in the sheet"
        elif (len(found) > 1 and not teams[student]) or any(claims[row] > 1 for row in found):
            why = "Left empty: cannot be told from another student"
        elif record.status == "ungraded":
            why = "Left as it was: ungraded"
        elif record.status == "held":
            why = (
                f"Left as it was: held (`propgrade release {reader.assignment} STUDENT` lets it go)"
            )
        elif record.status != "graded" and not partial:
            why = "Left as it was: awaiting manual marks (--partial uploads these too)"
        elif any(sheet.rows[row][column.index].upper() == "EX" for row in found):
            why = "Left as it was: excused"
        else:
            score = record.score * (worth / record.points if worth and record.points else 1)
            for row in found:
                sheet.grid.set(row, column.index, figure(score, 2).replace(".", mark))
            written += 1
            if reader.is_late_without_time(student) and not record.submitted:
                left.setdefault("Filled in, but late with no time: no penalty", []).append(student)
            continue
        left.setdefault(why, []).append(student)
    out_of = f", out of {figure(worth)}" if worth else ", not scaled: the sheet states no points"
    say(f"{reader.assignment}: {written} grades in the column {column.title!r}{out_of}.")
    for why, students in left.items():
        say_some(why, students)
    say_some(
        "In the sheet, but missing here", [roster.label(r) for r in sheet.rows if not claims[r]]
    )
