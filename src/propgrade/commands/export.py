"""`propgrade export`: grades as a plain CSV, or written into the LMS's own sheet."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from propgrade.commands.prepare import recorders
from propgrade.course.folders import Course
from propgrade.errors import Problem
from propgrade.files import write_file
from propgrade.lms.matching import Roster
from propgrade.lms.sheets import Column, Sheet, as_number
from propgrade.record.recorder import Recorder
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
        rows = [row for recorder in recorders(course, ids) for row in plain_rows(recorder)]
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
    for recorder in recorders(course, ids):
        if not ids and not recorder.students():
            continue
        others = [name for name in course.chosen(None) if name != recorder.assignment]
        chosen = sheet.column_for([recorder.assignment, recorder.title], others, column)
        if chosen.index in filled:
            raise Problem(f"Two assignments would share the column {chosen.title}. Give one ID.")
        filled.add(chosen.index)
        fill(sheet, chosen, recorder, partial)
    write_file(output, sheet.grid.content())
    say(f"Upload {output} to {sheet.system}.")


def as_text(value: object) -> str:
    """A leading quote keeps a spreadsheet from reading it as a formula, under any separator."""
    return re.sub(r"(^|[;\t\r\n])(?=\s*[=+\-@＝＋－＠])", r"\1'", str(value or ""))


def figure(value: float, places: int = 4) -> str:
    return f"{value:.{places}f}".rstrip("0").rstrip(".")


def plain_rows(recorder: Recorder) -> Iterator[list[str]]:
    """Missing and ungraded work has an empty score, never 0."""
    standings, people = recorder.current(), {row.id: row for row in recorder.db.rows("student")}
    points = sum(recorder.book.points.values())
    scale = (recorder.settings.points or points) / points if points else 1
    for student in sorted({*people, *standings}) if standings else ():
        standing, person = standings.get(student), people.get(student)
        names = [getattr(person, key, "") for key in ("last_name", "first_name", "email")]
        status = standing.status if standing else "missing"
        score = unmarked = penalty = submitted = note = ""
        if standing:
            submitted = f"{standing.submitted} UTC" if standing.submitted else ""
            stale = ["This submission has not been graded yet."] * standing.is_outdated
            note = as_text(" ".join(stale or standing.result.concerns))
            if status != "ungraded":
                amounts = standing.score, standing.unmarked_points, standing.penalty
                score, unmarked, penalty = (figure(amount * scale) for amount in amounts)
        who = map(as_text, [recorder.assignment, student, *names])
        yield [*who, status, score, figure(points * scale), unmarked, penalty, submitted, note]


def fill(sheet: Sheet, column: Column, recorder: Recorder, partial: bool) -> None:
    roster, standings, mark = Roster(sheet), recorder.current(), sheet.decimal_mark()
    lms_ids = {row.id: row.lms_user_id for row in recorder.db.rows("student")}
    teams = {s: roster.team(recorder.origins.get(s)) for s in standings}
    rows = {
        s: teams[s] or roster.rows_of(s, recorder.origins.get(s), lms_ids.get(s)) for s in standings
    }
    claims = Counter(row for found in rows.values() for row in found)
    if standings and not claims:
        raise Problem(f"Nobody in this sheet handed in {recorder.assignment}. Is it the right one?")
    worth = (column.points and as_number(column.points)) or recorder.settings.points
    left: dict[str, list[str]] = {}
    written = 0
    for student, standing in standings.items():
        found = rows[student]
        if not found:
            why = "Handed in, but not in the sheet"
        elif (len(found) > 1 and not teams[student]) or any(claims[row] > 1 for row in found):
            why = "Left empty: cannot be told from another student"
        elif standing.status == "ungraded":
            why = "Left as it was: ungraded"
        elif standing.status != "graded" and not partial:
            why = "Left as it was: awaiting manual marks (--partial uploads these too)"
        elif any(sheet.rows[row][column.index].upper() == "EX" for row in found):
            why = "Left as it was: excused"
        else:
            score = standing.score * (worth / standing.points if worth and standing.points else 1)
            for row in found:
                sheet.grid.set(row, column.index, figure(score, 2).replace(".", mark))
            written += 1
            if recorder.is_late_without_time(student) and not standing.submitted:
                left.setdefault("Filled in, but late with no time: no penalty", []).append(student)
            continue
        left.setdefault(why, []).append(student)
    out_of = f", out of {figure(worth)}" if worth else ", not scaled: the sheet states no points"
    say(f"{recorder.assignment}: {written} grades in the column {column.title!r}{out_of}.")
    for why, students in left.items():
        say_some(why, students)
    say_some(
        "In the sheet, but missing here", [roster.label(r) for r in sheet.rows if not claims[r]]
    )
