"""Writes the grades that may leave into one column of an LMS's sheet."""

from collections import Counter

from propgrade.lms.columns import fitting, points_of
from propgrade.lms.matching import Matcher
from propgrade.lms.sending import Kept, Why, grade_out_of, note_grades, note_scale
from propgrade.lms.sheets import Column, Sheet
from propgrade.model.errors import Problem
from propgrade.model.numbers import figure, read_number
from propgrade.record.gate import may_leave
from propgrade.record.gradebook.facts import Sent
from propgrade.record.records import Records
from propgrade.record.student_record import StudentRecord

EXCUSED = ("ex", "excused", "exempt")
NO_GRADE = ("", "-", "needs grading", "in progress")


def is_for(sheet: Sheet, records: Records, title: str | None) -> bool:
    """Whether the sheet has a place for this assignment."""
    if not sheet.system.has_sheet_per_assignment:
        return bool(fitting(sheet, [records.assignment, records.title], title))
    matcher = Matcher(sheet, records.roster)
    return any(
        matcher.rows_of(student, records.assignment) or matcher.in_team(origin)
        for student, origin in records.hand_ins.origins.items()
        if origin.system == sheet.system.name
    )


class Filling:
    def __init__(
        self, sheet: Sheet, column: Column, records: Records, partial: bool, overwrite: bool
    ) -> None:
        self.sheet, self.column, self.records = sheet, column, records
        self.partial, self.overwrite = partial, overwrite
        self.points = points_of(column) or records.worth
        self.matcher, self.grades = Matcher(sheet, records.roster), records.grades()
        self.rows = {name: self.matcher.rows_of(name, records.assignment) for name in self.grades}
        self.claims = Counter(row for found in self.rows.values() for row in found)
        self.written: dict[str, float] = {}
        self.kept: list[Kept] = []

    def run(self) -> None:
        if self.grades and not self.claims:
            raise Problem(
                f"Nobody in this sheet handed in {self.records.assignment}. Is it the right one? "
                "An anonymous download matches no sheet."
            )
        mark = self.sheet.decimal_mark()
        for student, record in self.grades.items():
            if kept := self.obstacle(record):
                self.kept.append(kept)
                continue
            (row,), grade = self.rows[student], grade_out_of(record, self.points)
            self.sheet.grid.set(row, self.column.index, figure(grade, 2).replace(".", mark))
            self.written[student] = grade
        note_scale(self.records, self.sheet.system, self.points)
        note_grades(self.records, self.written)

    def obstacle(self, record: StudentRecord) -> Kept | None:
        if not (rows := self.rows[record.student]):
            return Kept(Why.NOT_THERE, record)
        if len(rows) > 1 or self.claims[min(rows)] > 1:
            return Kept(Why.AMBIGUOUS, record)
        if not may_leave(record, self.partial):
            return Kept(Why.WAITS, record)
        cell = self.sheet.rows[min(rows)][self.column.index]
        if cell.casefold() in EXCUSED:
            return Kept(Why.EXCUSED, record)
        if self.overwrite or cell.casefold() in NO_GRADE:
            return None
        grade, there = grade_out_of(record, self.points), read_number(cell)
        ours = [grade, *self.records.facts.get(Sent, record.student).grades]
        if there is not None and round(there, 2) in ours:
            return None
        return Kept(Why.NOT_OUR_GRADE, record, cell, grade)

    def dropped(self) -> list[str]:
        return [s for s in self.records.folders if self.records.roster.is_dropped(s)]

    def missing(self) -> list[int]:
        """The rows of those who have no work here."""
        found = (self.matcher.rows_of(name, self.records.assignment) for name in self.dropped())
        known = set(self.claims).union(*found)
        return [row for row in self.sheet.students if row not in known]

    def skipped_on_upload(self) -> list[str]:
        if self.sheet.system.accepts_extra_credit:
            return []
        return [student for student, grade in self.written.items() if grade > self.points]
