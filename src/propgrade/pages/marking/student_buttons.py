"""What the instructor can decide about one student. The caller holds the transaction.

Each function says what it has done. None acts on a grade other than the one that was shown.
"""

from collections.abc import Callable, Sequence

from flask import g, request

from propgrade.model.files import digest
from propgrade.pages import number
from propgrade.pages.marking import actions
from propgrade.pages.marking.answer_groups import AnswerGroup, Member
from propgrade.pages.marking.answers import Gist, gist_of
from propgrade.pages.marking.forms import Refused, posted_total
from propgrade.pages.marking.index import Index
from propgrade.pages.marking.opening import part_in
from propgrade.pages.marking.parts import Part
from propgrade.pages.marking.saving import save_mark
from propgrade.pages.notes import STALE
from propgrade.record import decisions
from propgrade.record.decisions import ActionUndone, Entry, TotalCleared, TotalSet
from propgrade.record.gradebook.people import put_person
from propgrade.record.student_record import StudentRecord

UNDOABLE = (
    *(decisions.MarkGiven, decisions.FlagRaised, TotalSet, TotalCleared),
    *(decisions.ItemPut, decisions.ItemRemoved),
    *(decisions.GradeReleased, decisions.StudentsDiffer),  # a release can be both of these
)


def record_of(index: Index, student: str) -> StudentRecord | None:
    """With its notebooks. None if they have neither work nor a total."""
    if record := index.recorder.grades(student).get(student):
        record.report.notebooks = index.recorder.book.notebooks_of(record.owner)
    return record


def own_answer(record: StudentRecord, part: Part) -> AnswerGroup | None:
    """Apart from all others who gave it."""
    if not (record.work and (mark := record.by_place().get(part.place))):
        return None
    gist = gist_of(part, record.report, mark.seen) or Gist(mark.seen.answer.outcome, "")
    return AnswerGroup.of_one(gist, Member(record.owner, record.submission, mark))


def causes(record: StudentRecord | None) -> str:
    """A form sends it back, to show which grade the instructor was looking at."""
    return digest(record.handed_in, record.holds, record.grade(), record.total) if record else ""


def can_undo(index: Index, entry: Entry) -> bool:
    is_standing = entry.action not in index.log.undone
    return is_standing and isinstance(actions.original(index, [entry])[0], UNDOABLE)


class Press:
    """One press of a button. The caller then redraws `students`."""

    def __init__(self, index: Index, student: str) -> None:
        self.index, self.recorder, self.student = index, index.recorder, student
        self.recorder.take_in_edits()
        self.record, self.form = record_of(index, student), request.form
        self.students = {student, *(self.record.members if self.record else ())}

    def check_as_shown(self) -> None:
        if causes(self.record) != self.form["causes"]:
            raise Refused(f"The work or the grade of {self.student} has changed. Look again.")

    def save(self) -> str:
        part = part_in(self.index, self.form["notebook"], self.form["cell"])
        if not (answer := self.record and own_answer(self.record, part)):
            raise Refused("That work no longer counts.")
        mark, _ = save_mark(self.index, part, answer, self.form, g.marker, alone=True)
        return f"Saved {number(mark)} / {number(part.points)} for {part.name}."

    def release(self) -> str:
        self.check_as_shown()
        if not (record := self.record) or record.status != "held":
            raise Refused(f"The grade of {self.student} is not held.")
        if record.awaits_regrade:
            raise Refused(STALE)
        self.recorder.release(record, g.marker)
        return f"Released {self.student} at {number(record.grade())} / {number(record.worth)}."

    def set_total(self) -> str:
        (score, reason), recorder, student = posted_total(self.form), self.recorder, self.student
        self.check_as_shown()
        if not recorder.roster.gets_grades(student) or recorder.roster.person(student).is_team:
            raise Refused(f"{student} gets no grades: see `propgrade roster`.")
        work = recorder.hand_ins.digest(student)
        put_person(recorder.db, student)
        self.decide([TotalSet(score, recorder.worth, reason, work, students=(student,))])
        return (
            "Set the total, to more than the points."
            if score > recorder.worth
            else "Set the total."
        )

    def clear_total(self) -> str:
        self.check_as_shown()
        self.decide([TotalCleared(students=(self.student,))])
        return "Cleared the total."

    def undo(self) -> str:
        index, action = self.index, self.form["undoes"]
        about = index.log.about(self.recorder.hand_ins.group(self.student))
        if not any(entry.action == action and can_undo(index, entry) for entry in about):
            raise Refused("That cannot be undone, or has been already.")
        entries = actions.original(index, index.entries_of(action))
        self.students.update(index.log.present_id(s) for entry in entries for s in entry.students)
        if isinstance(entries[0], decisions.StudentsDiffer):  # it is in the whole course's log
            self.recorder.roster.log.append([ActionUndone(action)], g.marker)
        else:
            self.decide([ActionUndone(action)])
        return "Undone."

    def decide(self, entries: Sequence[Entry]) -> None:
        self.students.update(actions.decide(self.index, entries, g.marker))


BUTTONS: dict[str, Callable[[Press], str]] = {
    "save": Press.save,
    "confirm": Press.save,
    "release": Press.release,
    "total": Press.set_total,
    "clear": Press.clear_total,
    "undo": Press.undo,
}
