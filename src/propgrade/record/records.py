"""Each student's grade: their report, with the log, the roster, the deadlines and their files."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from msgspec.structs import replace as with_fields

from propgrade.model.bundle.store import course_digest
from propgrade.model.course.folders import Course
from propgrade.model.submission.files import Submission
from propgrade.record.decisions import FORMGRADER, Entry, FlagRaised, GradeReleased, Place
from propgrade.record.gate import ONLY_TO_READ, Gate, flagging_holds, totals_in
from propgrade.record.grace_days import GraceDays
from propgrade.record.gradebook.assignment import Gradebook
from propgrade.record.gradebook.database import Database
from propgrade.record.gradebook.facts import Facts, Graders, PointsShown
from propgrade.record.gradebook.manual_columns import ManualColumns, read_edits
from propgrade.record.hand_ins import HandIns, stamp_text
from propgrade.record.log import History, Log
from propgrade.record.marks import settle_mark
from propgrade.record.mirror import marks_in
from propgrade.record.roster.roster import Roster
from propgrade.record.student_record import StudentRecord


class Records:
    """One assignment's. Nothing here writes."""

    def __init__(
        self, course: Course, db: Database, assignment: str, log: Log | None = None
    ) -> None:
        """`log` saves reading it again."""
        self.course, self.db, self.assignment = course, db, assignment
        self.title, self.settings = course.title(assignment), course.assignment(assignment)
        self.book, self.log = Gradebook(db, assignment), log or Log(db, assignment)
        self.worth = self.settings.points or self.book.total_points
        self.read_roster()

    def read_roster(self) -> None:
        """Again, after it has been changed."""
        self.book.facts = self.facts = Facts(self.db, self.assignment)
        self.roster = Roster(self.course, self.db)
        self.folders = self.course.students(self.assignment)
        self.hand_ins = HandIns(self.roster, self.assignment, self.facts)
        self.grace_days = GraceDays(self.hand_ins)
        self.gate = Gate(self.hand_ins, self.log, self.folders)
        self.log.catch_up()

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

    def views(self, student: str, step: str) -> dict[str, Path]:
        """The file in `autograded/` or `feedback/` for each notebook."""
        folder = self.course.folder(step, self.assignment, student)
        ending = "html" if step == "feedback" else "ipynb"
        return {name: folder / f"{name}.{ending}" for name in self.book.notebooks.values()}

    # Marks

    def histories(self, student: str) -> list[History]:
        """Those of everyone in the student's group."""
        return self.log.histories(self.hand_ins.group(student))

    def settle(self, record: StudentRecord, group: Sequence[str] = ()) -> None:
        """Gives each cell the mark that follows from the log, for the present group or another."""
        histories = self.log.histories(group or self.hand_ins.group(record.student))
        for place, mark in record.by_place().items():
            rubric = self.log.rubric(place, mark.points)
            record.put(place, settle_mark(place, mark.seen, histories, rubric))

    @cached_property
    def points_shown(self) -> dict[Place, float]:
        notebooks = self.facts.get(PointsShown).points.items()
        return {Place(n, cell): points for n, cells in notebooks for cell, points in cells.items()}

    def formgraders_decisions(self, students: Sequence[str] | None) -> dict[str, list[Entry]]:
        """For each student, what has been edited in nbgrader's tables since we wrote them."""
        edits = read_edits(self.book, students)
        records = self.book.records(list(edits)) if edits else {}
        return {name: self.decisions_in(edits[name], record) for name, record in records.items()}

    def decisions_in(self, edits: ManualColumns, record: StudentRecord) -> list[Entry]:
        """They are about the group that the marker was shown, which may have changed since."""
        shown = tuple(sorted(set(map(self.log.present_id, edits.members))))
        group = shown or self.hand_ins.group(record.student)
        self.settle(record, group)
        entries: list[Entry] = [*marks_in(edits, record, self.book, self.log, self.points_shown)]
        if edits.is_flagged:
            entries.append(FlagRaised())
        elif edits.is_flagged is not None:
            holds = flagging_holds(record, self.log.histories(group))
            if lifted := tuple(hold for hold in holds if hold.reason in ONLY_TO_READ):
                entries.append(GradeReleased(record.work, lifted))
        return [with_fields(entry, students=group) for entry in entries]

    def stored(self, students: Sequence[str] | None = None) -> dict[str, StudentRecord]:
        """All in the gradebook, or these, with their marks. The rest is not filled in."""
        self.log.catch_up()
        for entries in self.formgraders_decisions(None).values():  # a partner's rows count too
            self.log.assume(entries, FORMGRADER)
        records = self.book.records(students)
        for record in records.values():
            self.settle(record)
        return records

    # Grades

    def current(
        self, student: str | None = None, stored: dict[str, StudentRecord] | None = None
    ) -> dict[str, StudentRecord]:
        """A record for each piece of work, under its owner. `stored` saves reading them again."""
        owner, records = student and self.hand_ins.owner(student), {}
        if stored is None:
            stored = self.stored([owner] if owner else None)
        present = set(self.folders)
        for name in sorted(present | stored.keys() if owner is None else {owner}):
            record = stored.get(name) or StudentRecord(name)
            is_stock = bool(record.marks) and not record.work  # nbgrader itself graded it
            if self.counts(name) and (name in present or is_stock):
                if name in present and not is_stock:
                    record.handed_in = self.hand_ins.digest(name)
                    record.is_outdated = record.handed_in != record.work
                elif name in present:
                    record.is_outdated = self.is_later_than_nbgraders(name)
                records[name] = self.complete(record)
        return records

    def is_later_than_nbgraders(self, student: str) -> bool:
        """Whether work came in after that which nbgrader graded, whose timestamp it copied."""
        copy = self.course.folder("autograded", self.assignment, student) / "timestamp.txt"
        return copy.is_file() and stamp_text(copy.read_bytes()) != self.hand_ins.stamp(student)

    def grades(
        self, student: str | None = None, records: dict[str, StudentRecord] | None = None
    ) -> dict[str, StudentRecord]:
        """A record for each person with a grade. `records` saves reading `current` again."""
        records = self.current(student) if records is None else records
        grades = {r.student: r for work in records.values() for r in self.shares(work)}
        for name in self.with_totals(student) - grades.keys():  # work on paper
            grades[name] = self.complete(StudentRecord(name))
        return {name: grades[name] for name in sorted(grades) if student in (None, name)}

    def with_totals(self, student: str | None = None) -> set[str]:
        """Among all students, or only this one."""
        asked = self.log.by_student if student is None else [student]
        students = (each for each in asked if totals_in(self.log.histories([each])))
        return set(filter(self.roster.gets_grades, students))

    def shares(self, record: StudentRecord) -> list[StudentRecord]:
        """The work's record as it stands for each member of its group."""
        return [
            record if member == record.student else self.for_person(replace(record, student=member))
            for member in record.members
        ]

    def complete(self, record: StudentRecord) -> StudentRecord:
        owner, hand_ins = record.student, self.hand_ins
        record.owner, record.members, record.worth = owner, hand_ins.members(owner), self.worth
        record.is_stale, record.folder = self.is_stale(record.bundle), hand_ins.folder_name(owner)
        if record.work and not record.is_outdated:
            record.submitted, record.receipts = hand_ins.time(owner), hand_ins.receipts(owner)
            record.due, record.extension = hand_ins.deadline(owner, record.due, record.extension)
        return self.for_person(record)

    def for_person(self, record: StudentRecord) -> StudentRecord:
        """Adds what can differ within a group: a total set by hand, grace days and holds."""
        totals, unsure = totals_in(self.log.histories([record.student])), list[str]()
        record.total = totals[-1] if totals else None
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
        marks = record.marks[notebook]
        score, points = sum(m.score or 0 for m in marks.values()), record.points_of(marks)
        days = self.late_days(record) - record.grace_days
        return self.course.penalty(
            self.assignment, record.student, record.lateness, days, score, points
        )

    @cached_property
    def fresh_bundle(self) -> str:
        """The digest that a present mark has; none if the course has been edited since."""
        graders = self.facts.get(Graders)
        inputs = course_digest(self.course, self.assignment, graders.sources)
        is_same = (graders.cells, graders.inputs) == (self.book.cells_digest(), inputs)
        return graders.bundle if is_same else ""

    def is_stale(self, bundle: str) -> bool:
        return bundle not in ("", self.fresh_bundle)
