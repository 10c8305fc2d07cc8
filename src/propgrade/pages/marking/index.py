"""One assignment as the marking page needs it. `refresh` reads again only what has changed."""

from collections import Counter

from propgrade.model.course.folders import Course
from propgrade.pages.marking.answers import Gist, gist_of
from propgrade.pages.marking.likeness import by_likeness
from propgrade.pages.marking.parts import Part, read_parts, source_files
from propgrade.record.decisions import Seen
from propgrade.record.gradebook.assignment import Gradebook
from propgrade.record.gradebook.facts import Facts, Group
from propgrade.record.gradebook.manual_columns import read_edits
from propgrade.record.log import COURSE, Log
from propgrade.record.recorder import Recorder


class Index:
    recorder: Recorder  # without the course's lock, so it must draw nothing

    def __init__(self, book: Gradebook) -> None:
        self.log, self.course_log = Log(book.db, book.name), Log(book.db)
        self.parts: list[Part] = []
        self.answers: dict[Part, dict[str, tuple[Gist, Seen]]] = {}  # by student
        self.order: dict[Part, dict[str, int]] = {}  # by a gist's key
        self.students: set[str] = set()  # whose work counts: one for each group, none dropped
        self.submissions: dict[str, str] = {}  # each student's
        self.versions: dict[str, tuple[str, str, str]] = {}
        self.sources: object = None
        self.roster: object = None

    def refresh(self, course: Course, book: Gradebook, reads_folders: bool = False) -> None:
        stamps = [f.stat().st_mtime_ns for f in source_files(course, book) if f.exists()]
        if self.sources != (sources := (book.cells_digest(), stamps)):
            self.parts, self.versions = read_parts(course, book), {}
            self.answers = {part: {} for part in self.parts}
            self.order = {part: {} for part in self.parts}
            self.sources = sources
        versions = book.versions()
        self.course_log.catch_up()
        roster = (
            {student: work for student, (work, _, _) in versions.items()},
            len(self.course_log.entries),
            Facts(book.db, COURSE).stored,
            Facts(book.db, book.name, kind=Group.stored_as).stored,
            Facts(book.db, book.name, student="").stored,
            course.settings,
            sources,
        )
        if reads_folders or self.roster != roster:
            self.recorder = Recorder(course, book.db, book.name, self.log)
            self.students, self.roster = set(self.recorder.students()), roster
        if versions != self.versions:
            self.read(book, versions)
        self.log.catch_up()

    def take_in_edits(self, part: Part | None = None) -> None:
        """Those made in the formgrader. The caller holds no transaction."""
        cells = [part.cell, part.comment_cell] if part else None
        if students := list(read_edits(self.recorder.book, cells=cells)):
            with self.recorder.db.transaction():
                self.recorder.sync(students)

    def read(self, book: Gradebook, versions: dict[str, tuple[str, str, str]]) -> None:
        changed = {student for student, _ in versions.items() ^ self.versions.items()}
        for student in changed:
            for answers in self.answers.values():
                answers.pop(student, None)
        for student, record in book.records(sorted(changed)).items():
            self.submissions[student], marks = record.submission, record.by_place()
            record.report.notebooks = book.notebooks_of(student)
            for part in self.parts:
                mark = marks.get(part.place)
                if mark and (gist := gist_of(part, record.report, mark.seen)):
                    self.answers[part][student] = gist, mark.seen
        for part in self.parts:
            self.extend_order(part)
        self.versions = versions

    def extend_order(self, part: Part) -> None:
        """New answers go at the end, so that no marker loses their place."""
        order = self.order[part]
        new = [gist for gist, _ in self.answers[part].values() if gist.key not in order]
        if part.is_automatic:
            sizes = Counter(gist.key for gist in new)
            keys = sorted(sizes, key=lambda key: (-sizes[key], key))
        else:
            keys = by_likeness({gist.key: gist.words for gist in new})
        order.update({key: position for position, key in enumerate(keys, len(order))})
