"""One assignment as the marking page needs it. It reads again only what has changed."""

from collections.abc import Iterable, Sequence

from propgrade.model.course.folders import Course
from propgrade.pages.marking.answer_groups import AnswerGroups, GradedAnswer
from propgrade.pages.marking.answers import gist_of
from propgrade.pages.marking.parts import Part, read_parts, source_files
from propgrade.record.decisions import (
    ActionUndone,
    Entry,
    MarkGiven,
    Place,
    RubricChange,
    StudentsMerged,
)
from propgrade.record.gradebook.assignment import Gradebook
from propgrade.record.gradebook.database import Database
from propgrade.record.gradebook.facts import Attempts, Facts, Group
from propgrade.record.gradebook.manual_columns import read_edits
from propgrade.record.log import COURSE, Log
from propgrade.record.recorder import Recorder
from propgrade.record.student_record import StudentRecord

Versions = dict[str, tuple[str, str, str]]  # by student; see `Gradebook.versions`


class Index:
    recorder: Recorder  # without the course's lock, so it must draw nothing

    def __init__(self, book: Gradebook) -> None:
        self.log, self.course_log = Log(book.db, book.name), Log(book.db)
        self.parts: list[Part] = []
        self.students: set[str] = set()  # whose work counts: one for each group, none dropped
        self.versions: Versions = {}
        self.by_place: dict[Place, AnswerGroups] = {}
        # What each of those was last worked out from.
        self.sources: object = None
        self.roster: object = None
        self.looked_at: object = None
        self.teams: dict[str, tuple[str, ...]] = {}
        self.versions_read: Versions = {}
        self.entries_read: list[Entry] = []

    def refresh(self, course: Course, book: Gradebook, reads_folders: bool = False) -> None:
        stamps = [f.stat().st_mtime_ns for f in source_files(course, book) if f.exists()]
        if self.sources != (sources := (book.cells_digest(), stamps)):
            self.parts, self.versions_read = read_parts(course, book), {}
            self.by_place = {part.place: AnswerGroups(part) for part in self.parts}
            self.sources = sources
        now = others_writes(book.db), course.settings, sources
        if reads_folders or now != self.looked_at:
            self.look_for_changes(course, book, reads_folders)
            self.looked_at = now
        self.log.catch_up()

    def look_for_changes(self, course: Course, book: Gradebook, reads_folders: bool) -> None:
        """Among the reports and the roster, which only other commands write."""
        self.versions = book.versions()
        self.course_log.catch_up()
        roster = (
            {student: version[0] for student, version in self.versions.items()},
            len(self.course_log.entries),
            Facts(book.db, COURSE).stored,
            Facts(book.db, book.name, kind=Group.stored_as).stored,
            Facts(book.db, book.name, kind=Attempts.stored_as).stored,  # they choose its owner
            Facts(book.db, book.name, student="").stored,
            course.settings,
            self.sources,
        )
        if reads_folders or self.roster != roster:
            self.read_roster(course, book)
            self.roster = roster

    def read_roster(self, course: Course, book: Gradebook) -> None:
        self.recorder = Recorder(course, book.db, book.name, self.log)
        students, teams = set(self.recorder.students()), self.recorder.hand_ins.groups
        regrouped = {student for student, _ in teams.items() ^ self.teams.items()}
        for groups in self.by_place.values():
            groups.outdate((students ^ self.students) | regrouped)
        self.students, self.teams = students, teams

    def take_in_edits(self, part: Part | None = None) -> None:
        """Those made in the formgrader. The caller holds no transaction."""
        cells = [part.cell, part.comment_cell] if part else None
        if students := list(read_edits(self.recorder.book, cells=cells)):
            with self.recorder.db.transaction():
                self.recorder.take_in_edits(students)

    def groups(self, part: Part) -> AnswerGroups:
        """With the marks that the log now gives. Only a page that asks pays for reading answers."""
        if self.versions is not self.versions_read:
            self.read_answers()
        self.follow_log()
        groups = self.by_place[part.place]
        groups.settle(self.recorder, self.students)
        return groups

    def read_answers(self) -> None:
        changed = {student for student, _ in self.versions.items() ^ self.versions_read.items()}
        book, answers = self.recorder.book, {}
        for student, record in book.records(sorted(changed)).items():
            record.report.notebooks = book.notebooks_of(student)
            answers[student] = {part.place: answer_in(record, part) for part in self.parts}
            record.report.notebooks = {}  # a class's notebooks may not fit in memory together
        for place, groups in self.by_place.items():
            groups.take({student: answers.get(student, {}).get(place) for student in changed})
        self.versions_read = self.versions

    def follow_log(self) -> None:
        entries, read = self.log.entries, len(self.entries_read)
        if read and entries[read - 1 : read] == self.entries_read[-1:]:
            self.outdate(entries[read:])
            self.entries_read += entries[read:]
        else:  # it is the first time, or a transaction was rolled back
            self.outdate_all()
            self.entries_read = list(entries)

    def outdate(self, entries: Sequence[Entry]) -> None:
        """The answers whose marks these entries may change."""
        for entry in entries:
            if isinstance(entry, ActionUndone):
                self.outdate(self.entries_of(entry.undoes))
            elif isinstance(entry, StudentsMerged) or self.log.merged.keys() & entry.students:
                self.outdate_all()
            elif isinstance(entry, MarkGiven) and entry.place in self.by_place:
                self.by_place[entry.place].outdate(self.owners(entry.students))
            elif isinstance(entry, RubricChange) and entry.place in self.by_place:
                self.by_place[entry.place].outdate_all()

    def outdate_all(self) -> None:
        for groups in self.by_place.values():
            groups.outdate_all()

    def entries_of(self, action: str) -> list[Entry]:
        return [entry for entry in self.log.entries if entry.action == action]

    def owners(self, students: Iterable[str]) -> set[str]:
        """Whose folders hold the work of students whom an entry names."""
        return {self.recorder.hand_ins.owner(self.log.present_id(each)) for each in students}


def others_writes(db: Database) -> object:
    """It changes when another connection has written. Only SQLite says; elsewhere, assume so."""
    if db.connection.dialect.name != "sqlite":
        return object()
    return db.connection.exec_driver_sql("PRAGMA data_version").scalar_one()


def answer_in(record: StudentRecord, part: Part) -> GradedAnswer | None:
    mark = record.by_place().get(part.place)
    if mark and (gist := gist_of(part, record.report, mark.seen)):
        return GradedAnswer(record.submission, gist, mark.seen)
    return None
