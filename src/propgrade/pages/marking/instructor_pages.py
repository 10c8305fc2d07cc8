"""The pages that a marker's link does not open: held work, and the team."""

from flask import Blueprint, g, render_template, request

from propgrade.model.files import digest
from propgrade.pages import number
from propgrade.pages.marking.forms import Refused
from propgrade.pages.marking.guard import only_the_instructor
from propgrade.pages.marking.links import link
from propgrade.pages.marking.opening import desk, open_book
from propgrade.record.gate import STALE, notes
from propgrade.record.gradebook.student_record import StudentRecord
from propgrade.record.opening import needs_build
from propgrade.record.recorder import Recorder

WAITING = ("held", "ungraded")

pages = Blueprint("instructor", __name__)
pages.before_request(only_the_instructor)


@pages.route("/held/<assignment>", methods=["GET", "POST"])
def held(assignment: str) -> tuple[str, int]:
    book, told, refusal = open_book(assignment), "", ""
    if request.method == "POST":
        try:
            told = release(recorder_of(assignment), request.form["student"], request.form["causes"])
        except Refused as error:
            refusal = str(error)
    waiting = [r for r in recorder_of(assignment).grades().values() if r.status in WAITING]
    stale = [record for record in waiting if is_only_stale(record)]
    rows = [
        (record, notes(record), causes(record), record.work and book.submission_id(record.owner))
        for record in waiting
        if not is_only_stale(record)
    ]
    page = render_template(
        "held.html", assignment=assignment, rows=rows, stale=len(stale), told=told, refusal=refusal
    )
    return page, 409 if refusal else 200


def recorder_of(assignment: str) -> Recorder:
    """Without the course's lock, so it must draw nothing."""
    course = desk().course
    return Recorder(course, desk().db, assignment, needs_build(course, assignment))


def is_only_stale(record: StudentRecord) -> bool:
    return notes(record) == [STALE]


def causes(record: StudentRecord) -> str:
    """A release covers only what the instructor was shown."""
    return digest(record.handed_in, notes(record))


def release(recorder: Recorder, student: str, shown: str) -> str:
    record = recorder.grades(student).get(student) if student in recorder.roster.ids else None
    if not record or record.status != "held" or causes(record) != shown:
        raise Refused(f"The work of {student}, or what holds it, has changed. Look again.")
    if record.awaits_regrade:
        raise Refused(STALE)
    recorder.release(record)
    desk().redraw(recorder.assignment, {student, *record.members})
    return f"Released {student} at {number(record.grade())} / {number(record.worth)}."


@pages.route("/team", methods=["GET", "POST"])
def team() -> tuple[str, int]:
    invited, told, refusal = None, "", ""
    if name := request.form.get("revoke"):
        g.team.revoke(name)
        desk().leave(name)
        told = f"{name}'s link no longer works. Their marks stay."
    elif request.method == "POST":
        try:
            name, token = g.team.invite(request.form.get("name", ""))
            invited = name, link(g.address, token)
        except Refused as error:
            refusal = str(error)
    page = render_template(
        "team.html", names=g.team.names(), invited=invited, told=told, refusal=refusal
    )
    return page, 409 if refusal else 200
