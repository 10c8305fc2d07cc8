"""`propgrade export --template`: writes the grades that may leave into the LMS's own sheet."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

from propgrade.cli.summaries import why_it_waits
from propgrade.lms.closing import note_moodle_dues
from propgrade.lms.columns import column_for, fitting
from propgrade.lms.matching import Matcher
from propgrade.lms.moodle import learn_from
from propgrade.lms.numbers import as_number, is_among
from propgrade.lms.sheets import Column, Sheet
from propgrade.model.course.folders import Course
from propgrade.model.errors import Problem
from propgrade.model.files import write_file
from propgrade.model.numbers import figure
from propgrade.model.terminal import say, say_some
from propgrade.pages.publisher import Publisher, unlocked_publishers
from propgrade.record.gradebook.facts import Sent
from propgrade.record.student_record import StudentRecord

UNCLEAR = (
    "Left as it was: cannot be told from another student "
    "(`propgrade merge STUDENT USERNAME` says whose row it is)"
)
NOT_OURS = "Left as it was: the sheet has a grade that we did not write (--overwrite replaces it)"


def fill_sheet(
    course: Course,
    ids: Sequence[str] | None,
    output: Path,
    template: Path,
    title: str | None,
    partial: bool,
    overwrite: bool,
) -> None:
    sheet = Sheet.read(template)
    with course.locked():
        recorders = list(unlocked_publishers(course, ids))
        recorders = recorders if ids else in_the_sheet(sheet, recorders, title)
        columns = [column_for(sheet, [each.assignment, each.title], title) for each in recorders]
        if len({column.index for column in columns}) < len(columns):
            raise Problem("Two assignments would share one column. Give one ID.")
        for recorder, column in zip(recorders, columns):
            if sheet.system == "Moodle":
                say_some("By their email", learn_from(sheet, recorder))
                note_moodle_dues(recorder, sheet)
                recorder.tidy()
            Filling(sheet, column, recorder, partial, overwrite).run()
        write_file(output, sheet.grid.content())
    say(f"Upload {output} to {sheet.system}.")


def in_the_sheet(sheet: Sheet, recorders: list[Publisher], title: str | None) -> list[Publisher]:
    """Of the assignments with grades, those that this sheet is for."""

    def fits(recorder: Publisher) -> bool:
        if sheet.system != "Moodle":
            return bool(fitting(sheet, [recorder.assignment, recorder.title], title))
        matcher, origins = Matcher(sheet, recorder.roster), recorder.hand_ins.origins.values()
        moodles = [origin for origin in origins if origin.system == "Moodle"]
        return any(matcher.moodle_rows(origin) or matcher.team(origin) for origin in moodles)

    if not (graded := [each for each in recorders if each.students() or each.grades()]):
        raise Problem("There are no grades to export yet.")
    chosen = list(filter(fits, graded)) or graded
    say_some("No column clearly fits", [each.assignment for each in graded if each not in chosen])
    return chosen


class Filling:
    """One assignment's column."""

    def __init__(
        self, sheet: Sheet, column: Column, recorder: Publisher, partial: bool, overwrite: bool
    ) -> None:
        self.sheet, self.column, self.recorder = sheet, column, recorder
        self.partial, self.overwrite = partial, overwrite
        self.worth = (column.points and as_number(column.points)) or recorder.worth
        self.matcher, self.grades = Matcher(sheet, recorder.roster), recorder.grades()
        self.rows = {name: self.matcher.rows_of(name, recorder.assignment) for name in self.grades}
        self.claims = Counter(row for found in self.rows.values() for row in found)

    def run(self) -> None:
        sheet, recorder, mark = self.sheet, self.recorder, self.sheet.decimal_mark()
        if self.grades and not self.claims:
            is_anonymous = any(o.is_anonymous for o in recorder.hand_ins.origins.values())
            advice = "The download was anonymous." if is_anonymous else "Is it the right one?"
            raise Problem(f"Nobody in this sheet handed in {recorder.assignment}. {advice}")
        written, told = {}, defaultdict(list)
        for student, record in self.grades.items():
            grade = round(record.grade(self.worth), 2)
            if obstacle := self.obstacle(record, grade):
                told[obstacle[0]].append(obstacle[1])
                continue
            (row,), written[student] = self.rows[student], grade
            sheet.grid.set(row, self.column.index, figure(grade, 2).replace(".", mark))
            if sheet.system == "Moodle" and grade > self.worth:
                told["Filled in, but Moodle skips a grade above its maximum"].append(student)
        recorder.note_sent(sheet.system, self.worth, written.items())
        recorder.refresh()
        out_of = f"out of {figure(self.worth)}"
        out_of += "" if self.column.points else " (the sheet states no points)"
        title = self.column.title
        say(f"{recorder.assignment}: {len(written)} grades in the column {title!r}, {out_of}.")
        for heading, lines in told.items():
            say_some(heading, lines)
        dropped = [s for s in recorder.folders if recorder.roster.is_dropped(s)]
        rows = (row for name in dropped for row in self.matcher.rows_of(name, recorder.assignment))
        known = {*self.claims, *rows}
        missing = [self.matcher.label(row) for row in sheet.rows if row not in known]
        say_some("In the sheet, but missing here", missing)
        say_some("Dropped", dropped)

    def obstacle(self, record: StudentRecord, grade: float) -> tuple[str, str] | None:
        """A heading and a line for a grade that is not written."""
        student, rows = record.student, self.rows[record.student]
        if not rows:
            return "Handed in, but not in the sheet", student
        if len(rows) > 1 or self.claims[min(rows)] > 1:
            return UNCLEAR, student
        if waiting := why_it_waits(self.recorder, record, self.partial):
            return waiting
        cell = self.sheet.rows[min(rows)][self.column.index]
        if cell.upper() in ("EX", "EXCUSED", "EXEMPT"):
            return "Left as it was: excused", student
        is_free = cell.casefold() in ("", "-", "needs grading", "in progress") or self.overwrite
        if is_free or is_among(cell, [grade, *self.recorder.facts.get(Sent, student).grades]):
            return None
        return NOT_OURS, f"{student}: {cell} there, {figure(grade, 2)} here"
