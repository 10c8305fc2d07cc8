"""Where each student stands now: the gradebook, seen with today's roster, deadlines and files."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property

from propgrade.model.course.folders import Course
from propgrade.model.course.times import local_time
from propgrade.model.submission.files import Submission
from propgrade.record.gate import Gate
from propgrade.record.grace_days import GraceDays
from propgrade.record.gradebook.assignment import Gradebook
from propgrade.record.gradebook.database import Database
from propgrade.record.gradebook.facts import EarlierMarks, Facts, Graders, Rubrics, Total
from propgrade.record.gradebook.student_record import StudentRecord
from propgrade.record.hand_ins import HandIns
from propgrade.record.roster.roster import Roster


class Records:
    """One assignment's. Nothing here writes."""

    def __init__(
        self, course: Course, db: Database, assignment: str, needs_build: bool = False
    ) -> None:
        self.course, self.db, self.assignment = course, db, assignment
        self.title, self.settings = course.title(assignment), course.assignment(assignment)
        self.book, self.needs_build = Gradebook(db, assignment), needs_build
        self.worth = self.settings.points or sum(self.book.points.values())
        self.rubrics = Facts(db, assignment, student="").get(Rubrics).cells
        self.read_roster()

    def read_roster(self) -> None:
        """Again, after it has been changed."""
        self.book.facts = self.facts = Facts(self.db, self.assignment)
        self.roster = Roster(self.course, self.db)
        self.folders = self.course.students(self.assignment)
        self.hand_ins = HandIns(self.roster, self.assignment, self.facts)
        self.grace_days, self.gate = GraceDays(self.hand_ins), Gate(self.hand_ins, self.folders)

    def can_record(self, student: str) -> bool:
        is_text = student == student.encode(errors="replace").decode()
        return is_text and (self.course.admits_anyone or student in self.roster.people)

    def counts(self, student: str) -> bool:
        """Whether someone gets a grade for what is in this student's folder."""
        is_owner = self.hand_ins.owner(student) == student
        return is_owner and self.can_record(student) and bool(self.hand_ins.members(student))

    def students(self) -> list[str]:
        """Those whose folders are to be graded: one for each group."""
        return list(filter(self.counts, self.folders))

    def submissions(self, students: Iterable[str]) -> Iterator[Submission]:
        return self.hand_ins.submissions(students)

    def current(self, student: str | None = None) -> dict[str, StudentRecord]:
        """A record for each piece of work, under its owner."""
        owner = student and self.hand_ins.owner(student)
        stored, records = self.book.records(owner), {}
        present = set(self.folders)
        for name in sorted(present | stored.keys() if owner is None else {owner}):
            record = stored.get(name) or StudentRecord(name)
            is_stock = bool(record.marks) and not record.work  # nbgrader itself graded it
            if self.counts(name) and (name in present or is_stock):
                if name in present and not is_stock:
                    record.handed_in = self.hand_ins.digest(name)
                    record.is_outdated = record.handed_in != record.work
                records[name] = self.complete(record)
        return records

    def grades(
        self, student: str | None = None, records: dict[str, StudentRecord] | None = None
    ) -> dict[str, StudentRecord]:
        """A record for each person with a grade. `records` saves reading `current` again."""
        records = self.current(student) if records is None else records
        grades = {r.student: r for work in records.values() for r in self.shares(work)}
        for name in self.facts.all(Total).keys() - grades.keys():  # work on paper
            if self.roster.gets_grades(name) and student in (None, name):
                grades[name] = self.complete(StudentRecord(name))
        return {name: grades[name] for name in sorted(grades) if student in (None, name)}

    def shares(self, record: StudentRecord) -> list[StudentRecord]:
        """The work's record as it stands for each member of its group."""
        return [
            record if member == record.student else self.for_person(replace(record, student=member))
            for member in record.members
        ]

    def complete(self, record: StudentRecord) -> StudentRecord:
        owner, hand_ins = record.student, self.hand_ins
        record.owner, record.members, record.worth = owner, hand_ins.members(owner), self.worth
        record.is_stale, record.rubrics = self.is_stale(record.bundle), self.rubrics
        record.earlier_marks = self.facts.get(EarlierMarks, owner).marks
        if record.work and not record.is_outdated:
            record.submitted, record.receipts = hand_ins.time(owner), hand_ins.receipts(owner)
            record.due, record.extension = hand_ins.deadline(owner, record.due, record.extension)
        return self.for_person(record)

    def for_person(self, record: StudentRecord) -> StudentRecord:
        """Adds what can differ within a group: a total set by hand, grace days and holds."""
        total, unsure = self.facts.get(Total, record.student), list[str]()
        record.total = total if total.reason else None
        if record.total and not record.handed_in:
            record.handed_in = self.hand_ins.digest(record.student)
        if record.work and not record.is_outdated:
            unsure = self.spend_grace_days(record)
            record.penalties = {name: self.penalty(record, name) for name in record.marks}
        record.holds = self.gate.holds(record, unsure)
        return record

    def spend_grace_days(self, record: StudentRecord) -> list[str]:
        """Gives the earlier assignments whose unknown times could change this one's penalty."""
        if not self.grace_days.budget:
            return []
        left, unsure = self.grace_days.left_before(record.student)
        is_charged = self.hand_ins.lateness_costs and not record.total
        record.grace_days = min(left, self.late_days(record)) if is_charged else 0
        record.grace_days_left = left - record.grace_days
        return unsure if record.grace_days else []

    def late_days(self, record: StudentRecord) -> int:
        if not (record.due and record.submitted):
            return 0
        deadline = record.due + record.extension
        return self.course.late_days(self.assignment, deadline, record.submitted)

    def penalty(self, record: StudentRecord, notebook: str) -> float:
        if record.total or not record.lateness:
            return 0.0
        marks = record.marks[notebook].values()
        score, points = sum(m.score or 0 for m in marks), sum(m.points for m in marks)
        days = self.late_days(record) - record.grace_days
        return self.course.penalty(
            self.assignment, record.student, record.lateness, days, score, points
        )

    @cached_property
    def fresh_bundles(self) -> set[str]:
        """The digest that a present mark has; none if the graders have changed since."""
        graders = self.facts.get(Graders)
        if not graders.bundle:  # last graded by version 0.1, which did not note it
            bundles = self.book.bundles()
            return bundles if len(bundles) == 1 else set()
        is_changed = self.needs_build or graders.cells != self.book.cells_digest()
        return set() if is_changed else {graders.bundle}

    def is_stale(self, bundle: str) -> bool:
        return bool(bundle) and bundle not in self.fresh_bundles

    def timing(self, record: StudentRecord) -> str:
        zone, words = self.course.settings.zone, []
        if record.due:
            extended = ", with your extension" if record.extension else ""
            words.append(f"Due {local_time(record.due + record.extension, zone)}{extended}.")
        if record.submitted:
            hours, minutes = divmod(math.ceil(record.lateness.total_seconds() / 60), 60)
            late = f", {hours} h {minutes} min late" if record.lateness else ""
            words.append(f"Handed in {local_time(record.submitted, zone)}{late}.")
        if record.grace_days_left is not None:
            left = f"{record.grace_days_left} of {self.grace_days.budget} left"
            words.append(f"Grace days: {record.grace_days} used here, {left}.")
        return " ".join(words)
