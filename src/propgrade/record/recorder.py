"""Stores reports and decisions. Whoever calls a method here holds the transaction."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from propgrade.model.holds import Hold, Reason
from propgrade.model.report import Report
from propgrade.model.submission.files import Submission
from propgrade.record.decisions import (
    FORMGRADER,
    Entry,
    GradeReleased,
    MarkGiven,
    Place,
    StudentsDiffer,
    WorkGraded,
)
from propgrade.record.gate import PERSONAL, flagging_holds
from propgrade.record.gradebook.facts import PointsShown
from propgrade.record.gradebook.manual_columns import write_columns
from propgrade.record.log import every, save
from propgrade.record.marks import Mark
from propgrade.record.mirror import as_columns
from propgrade.record.records import Records
from propgrade.record.student_record import StudentRecord

ENGINE = "propgrade"  # the author of the log's entries about grading
UNREPEATABLE = Hold(Reason.UNREPEATABLE)


class Rescaled(NamedTuple):
    """A manual mark whose cell was reweighted."""

    student: str
    place: Place
    mark: Mark  # as it is now
    points_before: float


class Recorder(Records):
    def take_in_edits(self, students: Sequence[str] | None = None) -> None:
        """Logs those made in the formgrader. They came first, so this precedes any decision."""
        self.book.lock()  # markers may be at work, so their decisions are read from here on
        self.log.catch_up()
        if decisions := self.formgraders_decisions(students):
            for entries in decisions.values():
                self.log.append(entries, FORMGRADER)
            self.mirror(self.book.records(list(decisions)))

    def sync(self, students: Sequence[str] | None = None) -> dict[str, StudentRecord]:
        """Takes the formgrader's edits into the log, and writes the log's marks back."""
        self.take_in_edits(students)
        return self.mirror(self.book.records(students))

    def decide(
        self, entries: Sequence[Entry], by: str, students: Sequence[str]
    ) -> dict[str, StudentRecord]:
        """Logs one action. `students` own the work whose marks or holds it may change."""
        self.take_in_edits(students)
        self.log.append(entries, by)
        return self.mirror(self.book.records(students))

    def mirror(self, records: dict[str, StudentRecord]) -> dict[str, StudentRecord]:
        """Gives them their marks, here and in nbgrader's tables."""
        columns = {}
        for student, record in records.items():
            self.settle(record)
            is_flagged = bool(flagging_holds(record, self.histories(student)))
            group = self.hand_ins.group(student)
            columns[student] = as_columns(self.book, record, is_flagged, group)
        write_columns(self.book, columns)
        return records

    def follow_points(self) -> list[Rescaled]:
        """After a reweighting, brings nbgrader's marks to the new points."""
        shown, now = self.points_shown, self.book.points_by_place
        if all(shown.get(place) == points for place, points in now.items()):
            return []
        changed = [
            Rescaled(student, place, mark, shown[place])
            for student, record in self.sync().items()
            for place, mark in record.by_place().items()
            if mark.manual is not None and shown.get(place, mark.points) != mark.points
        ]
        fact = self.facts.get(PointsShown)
        for place, points in now.items():
            fact.points.setdefault(place.notebook, {})[place.cell] = points
        self.facts.put(fact)
        self.points_shown = shown | now
        return changed

    def record(
        self, submission: Submission, report: Report, bundle: str, is_first: bool = False
    ) -> StudentRecord:
        """`bundle` is the digest of the one that gave the report; with none, it is tried again.

        `is_first` says that the gradebook has nothing of this student yet, which saves reading it.
        """
        student, work = submission.student, submission.digest()
        known = {} if is_first else self.sync([student])
        before = known.get(student) or StudentRecord(student)
        if is_unrepeatable(before, report, work, bundle):
            report.holds.append(UNREPEATABLE)
        self.book.set_report(student, report, work, "" if report.faults else bundle)
        self.log.catch_up()
        record = self.book.records([student])[student]
        self.log.append(self.news(record), ENGINE)
        if before.marks and not (before.work or self.is_later_than_nbgraders(student)):
            save(self.db, self.assignment, self.marks_from_nbgrader(before, record))
            self.log.catch_up()
        self.mirror({student: record})
        record.handed_in = work
        return self.complete(record)

    def news(self, record: StudentRecord) -> Iterable[WorkGraded]:
        """An entry for the student's history, unless the same work has earned the same again."""
        group, marks = self.hand_ins.group(record.student), record.automatic_marks()
        earned = round(sum(mark.auto or 0 for mark in marks.values()), 6)
        score = None if record.report.ungradable else earned
        points, time = record.points_of(marks), self.hand_ins.time(record.student)
        for last in every(self.histories(record.student), WorkGraded)[-1:]:
            if (last.work, last.score, last.points) == (record.work, score, points):
                return []
        return [WorkGraded(record.work, time, score, points, students=group)]

    def marks_from_nbgrader(self, before: StudentRecord, record: StudentRecord) -> list[MarkGiven]:
        """Marks on work that nbgrader itself graded were given to the work that we first see."""
        now = record.by_place()
        return [
            replace(mark.decision, seen=replace(now[place].seen, points=mark.decision.seen.points))
            for place, mark in before.by_place().items()
            if mark.decision
        ]

    def release(self, record: StudentRecord, by: str) -> None:
        """Lifts the holds that this record shows. Those on the work go for its whole group."""
        twins = [hold for hold in record.holds if hold.reason is Reason.SAME_PERSON]
        own = tuple(hold for hold in record.holds if hold.reason in PERSONAL)
        shared = tuple(hold for hold in record.holds if hold not in (*twins, *own))
        releases = [
            GradeReleased(record.handed_in, shared, students=self.hand_ins.group(record.student)),
            GradeReleased(record.handed_in, own, students=(record.student,)),
        ]
        self.decide([release for release in releases if release.holds], by, [record.owner])
        pairs = [(*hold.details, hold.subject) for hold in twins]
        self.roster.log.append([StudentsDiffer(students=pair) for pair in pairs], by)


def is_unrepeatable(before: StudentRecord, report: Report, work: str, bundle: str) -> bool:
    if (before.work, before.bundle) != (work, bundle) or before.report.ungradable:
        return False
    if UNREPEATABLE in before.report.holds:
        return True
    is_comparable = not (before.report.holds or report.holds or report.ungradable)
    return is_comparable and before.report.scores != report.scores
