"""A manual mark belongs to the answer that was marked, and to the points that it was out of."""

from dataclasses import dataclass, replace

from propgrade.model.files import digest
from propgrade.model.report import Report
from propgrade.model.submission.notebook import Cell, same_text
from propgrade.record.gradebook.assignment import Gradebook
from propgrade.record.gradebook.facts import EarlierMark, EarlierMarks, LastSeen
from propgrade.record.gradebook.rubric import rescaled
from propgrade.record.gradebook.student_record import StudentRecord

# What is shown in place of an answer that may be somewhere else.
NOTHING_HERE = (
    "*[Nothing is written here.",
    "# [Nothing is written here.",
    "[This cell was not found.]",
    "# Not found.",
)


@dataclass
class Answers:
    """One graded piece of work."""

    work: str
    report: Report  # with its notebooks
    stubs: dict[tuple[str, str], str]  # each cell as it was handed out

    def digest(self, notebook: str, name: str) -> str:
        """Of what a marker judged for this cell. Where that is unclear, it is the whole work."""
        for marks in self.report.exercises:
            if name == f"{marks.exercise}-tests":  # its verdicts change if a helper is mended
                return digest(
                    tidy(marks.code), [v.law for v in marks.verdicts if v.status != "pass"]
                )
        cells = self.report.notebooks.get(notebook, [])
        position = next((i for i, cell in enumerate(cells) if cell.grade_id == name), None)
        if position is None or cells[position].nbgrader.get("task"):
            return self.work
        cell, score = cells[position], self.report.scores.get(notebook, {}).get(name)
        if cell.kind == "code" and cell.nbgrader.get("grade") and not is_answer(cell):
            tested = [tidy(above.source) for above in cells[:position] if is_answer(above)]
            return digest(tested[-1:], score)
        is_unsearched = score == 0 and not self.report.exercises  # blank, in nbgrader's own course
        stub = self.stubs.get((notebook, name), "")
        is_doubted = score is None and same_text(cell.source) in ("", same_text(stub))
        is_doubted &= bool(cell.nbgrader.get("grade")) and not cell.attachments
        is_elsewhere = is_unsearched or is_doubted or cell.source.startswith(NOTHING_HERE)
        if is_elsewhere or any(file in cell.source for file in self.report.attached):
            return self.work
        text = tidy(cell.source) if cell.kind == "code" else cell.source.split()
        outputs = cell.outputs if cell.nbgrader.get("grade") else []  # a marker judges those too
        shown = [part for output in outputs for part in (output.kind, output.text, output.picture)]
        return digest(text, *cell.attachments.values(), *shown)


def is_answer(cell: Cell) -> bool:
    return bool(cell.nbgrader.get("solution"))


def tidy(code: str) -> list[str]:
    return [line.rstrip() for line in code.splitlines() if line.strip()]


def given_marks(record: StudentRecord) -> list[EarlierMark]:
    """Every cell on which a marker has left something."""
    found = []
    for notebook in record.marks.keys() | record.comments.keys():
        marks, comments = record.marks.get(notebook, {}), record.comments.get(notebook, {})
        for cell in sorted(marks.keys() | comments.keys()):
            given = EarlierMark(notebook, cell, 0.0, comment=comments.get(cell, ""))
            if mark := marks.get(cell):
                given.points, given.manual, given.extra = mark.points, mark.manual, mark.extra
            if given.manual is not None or given.extra or given.comment:
                found.append(given)
    return found


def carry_over(book: Gradebook, record: StudentRecord, old: Answers | None, new: Answers) -> bool:
    """Sets aside the marks of answers that have changed, and brings back those that return.

    `old` is the work that this one replaces, if any. Says whether any mark was touched.
    """
    student, given = record.student, given_marks(record)
    aside = book.facts.get(EarlierMarks, student).marks
    if old:
        aside += book.take_shelf(student)
        for mark in list(given):
            mark.answer = old.digest(mark.notebook, mark.cell)
            if mark.answer != new.digest(mark.notebook, mark.cell):
                put(book, record, EarlierMark(mark.notebook, mark.cell, mark.points))
                given.remove(mark)
                aside.append(mark)
    if not aside:
        return False
    taken = {(mark.notebook, mark.cell) for mark in given}
    for mark in [mark for mark in reversed(aside) if mark.notebook in record.marks]:
        place = mark.notebook, mark.cell
        if place not in taken and mark.answer == new.digest(*place):
            put(book, record, mark)
            aside.remove(mark)
            taken.add(place)
    for mark in aside:
        if mark.notebook in record.marks and (mark.notebook, mark.cell) not in taken:
            book.set_hint(student, mark.notebook, mark.cell, str(mark))
    book.facts.put(EarlierMarks(aside), student)
    return True


def put(book: Gradebook, record: StudentRecord, given: EarlierMark) -> None:
    place = record.student, given.notebook, given.cell
    book.set_comment(*place, given.comment)
    if mark := record.marks.get(given.notebook, {}).get(given.cell):
        manual = given.manual and rescaled(given.manual, given.points, mark.points)
        book.set_mark(*place, replace(mark, manual=manual, extra=given.extra))


def note_points(book: Gradebook, record: StudentRecord) -> None:
    """nbgrader reweights its own courses without us, so we note what marks are out of."""
    seen = {
        notebook: {cell: (mark.manual, mark.points) for cell, mark in marks.items()}
        for notebook, marks in record.marks.items()
    }
    book.facts.put(LastSeen(seen), record.student)


def follow_points(book: Gradebook, student: str) -> list[tuple[str, bool]]:
    """Rescales marks whose points have changed since `note_points`.

    Gives each change, and whether the mark is known to have been given before the points changed.
    """
    if not (last_seen := book.facts.get(LastSeen, student).marks):
        return []
    changes, record = [], book.records(student).get(student, StudentRecord(student))
    for notebook, seen in last_seen.items():
        for cell, (manual, points) in seen.items():
            mark = record.marks.get(notebook, {}).get(cell)
            if mark and mark.manual is not None and mark.points != points:
                was, mark.manual = mark.manual, rescaled(mark.manual, points, mark.points)
                book.set_mark(record.student, notebook, cell, mark)
                words = f"{cell} {was:g}/{points:g} → {mark.manual:g}/{mark.points:g}"
                changes.append((words, was == manual))
    return changes
