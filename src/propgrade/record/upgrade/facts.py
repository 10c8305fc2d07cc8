"""The facts of formats 1 and 2: decisions go into the log, and the rest take today's shape."""

import contextlib
import uuid
from collections.abc import Iterable, Iterator
from typing import Any

import msgspec
from msgspec.structs import replace

from propgrade.model.bundle.store import bundle_file, course_digest
from propgrade.model.cell_ids import exercise_of
from propgrade.model.course.classic import ClassicCourse
from propgrade.model.course.folders import Course
from propgrade.model.files import read_tree
from propgrade.model.holds import Hold, Reason
from propgrade.record.answers import Answers
from propgrade.record.decisions import (
    Entry,
    FlagRaised,
    GradeReleased,
    MarkGiven,
    StudentDropped,
    StudentsDiffer,
    TotalSet,
)
from propgrade.record.gate import ONLY_TO_READ, holds_on_work
from propgrade.record.gradebook.database import Database
from propgrade.record.gradebook.facts import Attempts, Facts, Graders, Person, Systems, Traits
from propgrade.record.gradebook.manual_columns import ManualColumns, read_edits
from propgrade.record.log import COURSE, save
from propgrade.record.recorder import ENGINE, Recorder
from propgrade.record.student_record import StudentRecord
from propgrade.record.upgrade.marks import OldMarks, rubrics_in
from propgrade.record.upgrade.reports import as_handed_in, upgrade_cells, upgrade_report
from propgrade.record.upgrade.sentences import hold_in

SYSTEMS = {
    "Canvas": Traits(keys_name_people=True, flags_late=True),
    "Brightspace": Traits(keys_name_people=True),
    "Moodle": Traits(times_in_sheet=True),
    "folders": Traits(keys_name_people=True),
}
Old = dict[str, Any]


def take(db: Database, assignment: str, kind: str) -> dict[str, Old]:
    """The facts of one kind, by student. They leave the table."""
    rows = db.rows("propgrade_fact", assignment=assignment, kind=kind)
    db.delete("propgrade_fact", assignment=assignment, kind=kind)
    return {row.student: msgspec.json.decode(row.fact) for row in rows}


def add(db: Database, assignment: str, entries: Iterable[Entry]) -> None:
    """Each is an action of its own, and says by whom and when only if that was stored."""
    actions = (replace(e, action=uuid.uuid4().hex[:16]) for e in entries)
    save(db, assignment, actions)


def upgrade_course(db: Database) -> None:
    people, facts = take(db, COURSE, "Person"), Facts(db, COURSE)
    if db.rows("propgrade_origin"):
        facts.put(Systems(SYSTEMS))
    for student, person in people.items():
        facts.put(Person(is_team=person.get("is_team", False)), student)
        pairs = [(student, other) for other in person.get("differs_from", [])]
        add(db, COURSE, (StudentsDiffer(students=pair) for pair in pairs))
        if person.get("is_dropped"):
            add(db, COURSE, [StudentDropped(students=(student,))])


def upgrade_assignment(course: Course, db: Database, assignment: str) -> None:
    for student, old in take(db, assignment, "Attempts").items():
        attempts = msgspec.convert(old, Attempts)
        attempts.order_hold = hold_in(old.get("doubt", ""))
        attempts.time_hold = hold_in(old.get("time_doubt", ""))
        Facts(db, assignment, student=student).put(attempts, student)
    Upgrade(course, db, assignment).run()


class Upgrade(Recorder):
    def run(self) -> None:
        self.remarks: dict[str, list[str]] = {}  # to markers, that are no hold today
        self.rescaled: dict[str, set[str]] = {}  # cells whose mark may be out of other points
        self.upgrade_reports()
        self.upgrade_graders()
        records, columns = self.book.records(), read_edits(self.book)
        self.add_marks(records, columns)
        for student, record in records.items():
            self.add_flags(record, bool(columns[student].is_flagged))
        for student, old in self.take("Total").items():
            fields: Old = {"score": 0.0, "out_of": 0.0, "work": ""} | old
            self.add(student, [TotalSet(**fields)], for_group=False)
        for student, old in self.take("Released").items():
            self.add_release(records.get(student, StudentRecord(student)), old)
        self.mirror(records)
        self.follow_points()

    def take(self, kind: str) -> dict[str, Old]:
        return take(self.db, self.assignment, kind)

    def add(self, student: str, entries: Iterable[Entry], for_group: bool = True) -> None:
        students = self.hand_ins.group(student) if for_group else (student,)
        add(self.db, self.assignment, (replace(entry, students=students) for entry in entries))

    def upgrade_reports(self) -> None:
        for row in self.db.rows("propgrade_result", assignment=self.assignment):
            student, stored = row.student, msgspec.json.decode(row.result)
            has_notebooks = stored.pop("format", 1) > 1
            report, self.remarks[student] = upgrade_report(stored)
            rescaled = [hold for hold in report.holds if hold.reason is Reason.POINTS_CHANGED]
            self.rescaled[student] = {hold.subject for hold in rescaled}
            report.holds = [hold for hold in report.holds if hold not in rescaled]
            report.notebooks = self.book.notebooks_of(student)
            if not has_notebooks:
                (submission,) = self.submissions([student])
                if submission.digest() == row.work:
                    report.notebooks = as_handed_in(submission, self.book.source_cells())
            upgrade_cells(report.notebooks)
            self.book.store_report(student, Answers(row.work, report, self.book.stubs), row.plan)

    def upgrade_graders(self) -> None:
        """Those formats did not say which files a report came from, but their cache did."""
        graders = self.facts.get(Graders)
        if not graders.bundle:
            bundles = {plan for _, plan, _ in self.book.versions().values()} - {""}
            graders = Graders(min(bundles) if len(bundles) == 1 else "", self.book.cells_digest())
        root, cached = self.course.root, Old()
        with contextlib.suppress(FileNotFoundError, msgspec.MsgspecError):
            cached = msgspec.msgpack.decode(bundle_file(self.course, self.assignment).read_bytes())
        parts = () if isinstance(self.course, ClassicCourse) else ("graders", "reference")
        files = {f"{p}/{name}": text for p in parts for name, text in read_tree(root / p).items()}
        if "files" in cached:
            files = cached["files"]
            is_edited = any(
                not (root / n).is_file() or (root / n).read_bytes() != files[n] for n in files
            )
            if is_edited or cached.get("digest") != graders.bundle:
                graders.bundle = ""
        graders.sources = sorted(files)
        graders.inputs = course_digest(self.course, self.assignment, files)
        self.facts.put(graders)

    def add_marks(
        self, records: dict[str, StudentRecord], columns: dict[str, ManualColumns]
    ) -> None:
        adopted = list(rubrics_in(self.take("Rubrics").get("", {})))
        add(self.db, self.assignment, (entry for entry, _ in adopted))
        old_marks = OldMarks(
            self.book,
            {entry.place: entry.rubric for entry, _ in adopted},
            {entry.place: cell for entry, cell in adopted},
            self.take("RemovedCells").get("", {}).get("points", {}),
        )
        earlier, last_seen = self.take("EarlierMarks"), self.take("LastSeen")
        for student, record in records.items():
            set_aside = earlier.get(student, {}).get("marks", [])
            marks = old_marks.of_student(record, columns[student], set_aside)
            seen = last_seen.get(student, {}).get("marks", {})
            self.add(student, (self.with_its_points(mark, record, seen) for mark in marks))

    def with_its_points(self, mark: MarkGiven, record: StudentRecord, seen: Old) -> MarkGiven:
        """nbgrader may have reweighted an ordinary course since we last looked."""
        if mark.seen.work != record.work:
            return mark
        is_unsure = mark.place.cell in self.rescaled.get(record.student, ())
        last = seen.get(mark.place.notebook, {}).get(mark.place.cell)
        if last and isinstance(self.course, ClassicCourse) and last[1] != mark.seen.points:
            manual = record.by_place()[mark.place].manual
            given = replace(mark.given, typed=manual)
            mark = replace(mark, seen=replace(mark.seen, points=last[1]), given=given)
            is_unsure |= manual != last[0]
        return replace(mark, is_scale_unsure=is_unsure)

    def add_flags(self, record: StudentRecord, is_flagged: bool) -> None:
        """One flag stood for all that grading or a marker had raised."""
        student = record.student
        remarks = self.remarks.get(student, [])
        self.add(student, (FlagRaised(reason=remark, by=ENGINE) for remark in remarks))
        if remarks:
            self.log.catch_up()
        holds = holds_on_work(record, self.histories(student))
        to_read = tuple(hold for hold in holds if hold.reason in ONLY_TO_READ)
        if to_read and not is_flagged:
            self.add(student, [GradeReleased(record.work, to_read)])
        is_released = bool(self.db.rows("propgrade_fact", **self.release_of(student)))
        if is_flagged and (not holds or (is_released and not to_read)):
            self.add(student, [FlagRaised()])

    def release_of(self, student: str) -> dict[str, str]:
        return {"assignment": self.assignment, "student": student, "kind": "Released"}

    def add_release(self, record: StudentRecord, old: Old) -> None:
        """It lifts those of today's holds that its sentences were about."""
        said = [hold for hold in map(hold_in, old.get("holds", [])) if hold]
        lifted = [hold for hold in self.open_holds(record) if any(is_about(s, hold) for s in said)]
        if said:
            holds = tuple(sorted({*lifted, *(hold for hold in said if hold.details)}))
            self.add(record.student, [GradeReleased(old.get("work", ""), holds)])

    def open_holds(self, record: StudentRecord) -> Iterator[Hold]:
        self.log.catch_up()
        self.settle(record)
        record.handed_in = self.hand_ins.digest(record.student)
        for share in record, *self.shares(self.complete(record)):
            yield from share.holds


def is_about(said: Hold, hold: Hold) -> bool:
    subjects = "", hold.subject, exercise_of(hold.subject)
    return said.reason is hold.reason and said.subject in subjects
