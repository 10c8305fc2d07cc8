"""The instructor's pages of grades: all students, those whose grades wait, and one student."""

from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

from flask import Blueprint, abort, render_template, request

from propgrade.model.course.times import local_time
from propgrade.model.report import Marks
from propgrade.model.submission.notebook import Cell
from propgrade.pages import number
from propgrade.pages.attachments import Attachment, attachments_of
from propgrade.pages.history import Event, history, sent_words
from propgrade.pages.marking import actions
from propgrade.pages.marking.answer_groups import AnswerGroup
from propgrade.pages.marking.answers import marks_of, shown_cells
from propgrade.pages.marking.forms import Changed, Draft, Refused
from propgrade.pages.marking.guard import only_the_instructor
from propgrade.pages.marking.index import Index
from propgrade.pages.marking.opening import changing, open_index, state
from propgrade.pages.marking.parts import Part
from propgrade.pages.marking.rubrics import rubric_of
from propgrade.pages.marking.student_buttons import (
    BUTTONS,
    Press,
    can_undo,
    causes,
    own_answer,
    record_of,
)
from propgrade.pages.marking.work_pages import linking_formatter
from propgrade.pages.notes import notes, timing
from propgrade.record.decisions import MarkGiven, RubricChange
from propgrade.record.records import Records
from propgrade.record.rubric import Rubric
from propgrade.record.student_record import StudentRecord

WAITING = ("held", "ungraded")

pages = Blueprint("students", __name__)
pages.before_request(only_the_instructor)


class Outcome(NamedTuple):
    """Of a request."""

    told: str = ""
    refusal: Refused | None = None

    @property
    def status(self) -> int:
        return 409 if self.refusal else 200


class Row(NamedTuple):
    student: str
    name: str
    status: str
    record: StudentRecord | None


class Section(NamedTuple):
    """One part, on a student's screen."""

    part: Part
    group: AnswerGroup  # of this student alone
    cells: list[Cell]
    marks: Marks | None
    rubric: Rubric
    stored: Draft


def fresh_index(assignment: str) -> Index:
    index = open_index(assignment, reads_folders=True)
    index.take_in_edits()
    return index


def press(assignment: str, student: str, button: Callable[[Press], str]) -> Outcome:
    try:
        with changing(assignment, reads_folders=True) as index:
            pressed = Press(index, known_student(index.recorder, student))
            told = button(pressed)
    except Refused as refusal:
        return Outcome(refusal=refusal)
    state().redraw(assignment, pressed.students)
    return Outcome(told)


def known_student(records: Records, student: str) -> str:
    if student not in records.roster.people and student not in records.folders:
        abort(404, "There is no such student.")
    return student


def row_of(records: Records, student: str, record: StudentRecord | None) -> Row:
    person = records.roster.people.get(student)
    name = " ".join(filter(None, [person.first_name, person.last_name])) if person else ""
    without_grade = "dropped" if records.roster.is_dropped(student) else "missing"
    return Row(student, name, record.status if record else without_grade, record)


@pages.get("/students/<assignment>")
def everyone(assignment: str) -> str:
    """Or those with one `status`."""
    records = fresh_index(assignment).recorder
    grades, roster = records.grades(), records.roster
    people = [s for s in roster.people if roster.gets_grades(s) and not roster.person(s).is_team]
    rows = [row_of(records, s, grades.get(s)) for s in sorted({*people, *grades}, key=str.casefold)]
    return render_template(
        "students.html",
        assignment=assignment,
        worth=records.worth,
        counts=Counter(row.status for row in rows),
        rows=[row for row in rows if request.args.get("status") in (None, row.status)],
    )


@pages.route("/held/<assignment>", methods=["GET", "POST"])
def held(assignment: str) -> tuple[str, int]:
    is_post = request.method == "POST"
    outcome = press(assignment, request.form["student"], Press.release) if is_post else Outcome()
    waiting = [r for r in fresh_index(assignment).recorder.grades().values() if r.status in WAITING]
    rows = [(r, notes(r), causes(r)) for r in waiting if not is_only_stale(r)]
    page = render_template(
        "held.html",
        assignment=assignment,
        here=request.path,
        rows=rows,
        stale=len(waiting) - len(rows),
        **outcome._asdict(),
    )
    return page, outcome.status


def is_only_stale(record: StudentRecord) -> bool:
    return record.awaits_regrade and record.status == "held" and not record.holds


@pages.route("/students/<assignment>/<student>", methods=["GET", "POST"])
def one(assignment: str, student: str) -> tuple[str, int]:
    outcome = Outcome()
    if request.method == "POST":
        button = BUTTONS.get(request.form["action"]) or abort(400, "There is no such action.")
        outcome = press(assignment, student, button)
    return student_page(fresh_index(assignment), student, outcome), outcome.status


def student_page(index: Index, student: str, outcome: Outcome) -> str:
    records, zone = index.recorder, index.recorder.course.settings.zone
    record = record_of(index, known_student(records, student))
    shown = record or StudentRecord(student)
    if outcome.told and record and record.status != "ungraded":  # the total may be out of sight
        grade = f"{number(record.grade())} / {number(record.worth)}, {record.status}"
        outcome = Outcome(f"{outcome.told} The grade is {grade}.")
    return render_template(
        "student.html",
        assignment=records.assignment,
        row=row_of(records, student, record),
        worth=records.worth,
        causes=causes(record),
        notes=notes(record) if record else [],
        timing=timing(records, shown),
        sent=sent_words(records, student),
        files=files_of(records, shown),
        formatter=linking_formatter(records.assignment, shown.submission, shown.work, shown.report),
        sections=list(sections_of(index, shown)),
        events=[(event, undo_label(index, event)) for event in history(records, student)],
        local_time=lambda time: local_time(time, zone),
        posted=request.form if outcome.refusal else {},
        typed=Draft.posted(request.form),
        is_changed=isinstance(outcome.refusal, Changed),
        **outcome._asdict(),
    )


def files_of(records: Records, record: StudentRecord) -> list[Attachment]:
    """All that is in the folder now, and what is attached inside the graded notebooks."""
    if not record.work:
        return []
    (handed_in,) = records.submissions([record.owner])
    return attachments_of(sorted(handed_in.files), record.report.notebooks, handed_in.digest())


def sections_of(index: Index, record: StudentRecord) -> Iterator[Section]:
    for part in index.parts:
        if group := own_answer(record, part):
            cells, marks = shown_cells(part, record.report), marks_of(part, record.report)
            rubric = rubric_of(index, part)
            yield Section(part, group, cells, marks, rubric, Draft.for_mark(group.mark, rubric))


def undo_label(index: Index, event: Event) -> str:
    """Empty if it cannot be undone. One action may have marked many students' work."""
    if not (event.entry and can_undo(index, event.entry)):
        return ""
    entries = actions.original(index, index.entries_of(event.entry.action))
    if isinstance(entries[0], RubricChange):
        return "Undo for the class"
    works = len({entry.students for entry in entries if isinstance(entry, MarkGiven)})
    return f"Undo for all {works}" if works > 1 else "Undo"
