"""What each student answered, in a form small enough to keep for the whole class."""

import re
from collections import Counter
from typing import NamedTuple

from propgrade.kit.wording import clip
from propgrade.model.course.folders import Course
from propgrade.model.files import digest
from propgrade.model.report import Marks, Report
from propgrade.model.submission.notebook import Cell, same_text
from propgrade.pages.failures import behaviour, edit_in, repair_of
from propgrade.pages.marking.likeness import by_likeness
from propgrade.pages.marking.parts import Part, read_parts, source_files
from propgrade.record.gradebook.assignment import Gradebook
from propgrade.record.gradebook.facts import Facts, Group
from propgrade.record.manual_marks import Answers
from propgrade.record.records import Records

LONGEST_GIST = 3000
# "See my plot above" is the same words, but not the same answer.
POINTS_ELSEWHERE = re.compile(r"(?i)\b(see|above|below|previous|next cell|attached)\b")


class Answer(NamedTuple):
    key: str  # the same for identical answers, or for code that fails in the same way
    gist: str  # its words, or the way in which it fails
    is_attempt: bool = True


def answer_to(part: Part, answers: Answers) -> Answer | None:
    cells = shown_cells(part, answers.report)
    if not cells:
        return None
    if not part.is_automatic:
        gist = same_text(" ".join(cell.source[:LONGEST_GIST] for cell in cells))[:LONGEST_GIST]
        key = answers.digest(part.notebook, part.cell)
        return Answer(digest(key, answers.work) if POINTS_ELSEWHERE.search(gist) else key, gist)
    if marks := marks_of(part, answers.report):
        return failure(marks)
    errors = [out.text.partition("\n")[0] for out in cells[-1].outputs if out.kind == "error"]
    gist = clip(errors[0], 200) if errors else "The test ran without error"
    # A bare AssertionError says nothing of the cause, so the code must then be the same too.
    is_vague = not (errors and errors[0].partition(":")[2].strip())
    code = answers.digest(part.notebook, part.cell) if is_vague else ""
    return Answer(digest(errors, code), gist)


def failure(marks: Marks) -> Answer:
    """Grouped by its named mistake, or else by its repair, or else by its behaviour."""
    if marks.is_full:
        return Answer(digest("right"), "Passes every property")
    if marks.mistake:
        return Answer(digest("mistake", marks.mistake), f"Known mistake: {marks.mistake}")
    if repair := same_text(repair_of(marks)):
        return Answer(digest("repair", edit_in(marks)), f"Repair: {clip(repair, 200)}")
    if marks.is_unattempted and not marks.near_miss:
        return Answer(digest(behaviour(marks)), "Not attempted", is_attempt=False)
    broken = [verdict.sentence for verdict in marks.verdicts if verdict.status != "pass"]
    told = marks.shortcut[0][1] if marks.shortcut else f"Breaks: {' '.join(broken[:2])}"
    return Answer(digest(behaviour(marks)), clip(told, 200))


def marks_of(part: Part, report: Report) -> Marks | None:
    return next((m for m in report.exercises if f"{m.exercise}-tests" == part.cell), None)


def shown_cells(part: Part, report: Report) -> list[Cell]:
    """What a marker judges: the answer; for a test, also the test; for a task, what follows it."""
    cells = report.notebooks.get(part.notebook, [])
    at = next((at for at, cell in enumerate(cells) if cell.grade_id == part.cell), None)
    if at is None:
        return []
    if cells[at].nbgrader.get("task"):
        later = (end for end in range(at + 1, len(cells)) if "points" in cells[end].nbgrader)
        return cells[at + 1 : next(later, None)] or [Cell("markdown", "*[Nothing follows it.]*")]
    if part.is_automatic:
        tested = [
            cell for cell in cells if part.comment_cell and cell.grade_id == part.comment_cell
        ]
        return tested if marks_of(part, report) else [*tested, cells[at]]
    return [cells[at]]


class Index:
    """One assignment's answers. `refresh` reads again only what has changed since."""

    def __init__(self) -> None:
        self.parts: list[Part] = []
        self.answers: dict[Part, dict[str, Answer]] = {}  # by student
        self.order: dict[Part, dict[str, int]] = {}  # by key
        self.students: set[str] = set()  # whose work counts: one for each group, none dropped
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
        roster = (
            {student: work for student, (work, _, _) in versions.items()},
            Facts(book.db, "").stored,
            Facts(book.db, book.name, kind=Group.stored_as).stored,
            course.settings,
        )
        if reads_folders or self.roster != roster:
            self.students = set(Records(course, book.db, book.name).students())
            self.roster = roster
        if versions != self.versions:
            self.read(book, versions)

    def read(self, book: Gradebook, versions: dict[str, tuple[str, str, str]]) -> None:
        changed = {s for s, _ in versions.items() ^ self.versions.items()}
        for student in changed:
            is_graded = student in versions
            report = book.report_of(student) if is_graded else Report()
            answers = Answers(versions[student][0] if is_graded else "", report, book.stubs)
            for part in self.parts:
                if answer := answer_to(part, answers):
                    self.answers[part][student] = answer
                else:
                    self.answers[part].pop(student, None)
        for part in self.parts:
            self.extend_order(part)
        self.versions = versions

    def extend_order(self, part: Part) -> None:
        """New answers go at the end, so that no marker loses their place."""
        order = self.order[part]
        new = [answer for answer in self.answers[part].values() if answer.key not in order]
        if part.is_automatic:
            sizes = Counter(answer.key for answer in new)
            keys = sorted(sizes, key=lambda key: (-sizes[key], key))
        else:
            keys = by_likeness({answer.key: answer.gist for answer in new})
        order.update({key: position for position, key in enumerate(keys, len(order))})
