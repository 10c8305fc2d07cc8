"""The pages that a marker's link does not open: held work, and the team."""

from flask import Blueprint, g, render_template, request

from propgrade.model.files import digest
from propgrade.pages import number
from propgrade.pages.marking.forms import Refused
from propgrade.pages.marking.guard import only_the_instructor
from propgrade.pages.marking.links import link
from propgrade.pages.marking.opening import open_index, state
from propgrade.pages.notes import STALE, notes
from propgrade.record.recorder import Recorder
from propgrade.record.student_record import StudentRecord

WAITING = ("held", "ungraded")

pages = Blueprint("instructor", __name__)
pages.before_request(only_the_instructor)


@pages.route("/held/<assignment>", methods=["GET", "POST"])
def held(assignment: str) -> tuple[str, int]:
    index, told, refusal = open_index(assignment, reads_folders=True), "", ""
    index.take_in_edits()
    if request.method == "POST":
        try:
            told = release(index.recorder, request.form["student"], request.form["causes"])
        except Refused as error:
            refusal = str(error)
    waiting = [record for record in index.recorder.grades().values() if record.status in WAITING]
    stale = [record for record in waiting if is_only_stale(record)]
    rows = [
        (r, notes(r), causes(r), r.work and r.submission) for r in waiting if not is_only_stale(r)
    ]
    page = render_template(
        "held.html", assignment=assignment, rows=rows, stale=len(stale), told=told, refusal=refusal
    )
    return page, 409 if refusal else 200


def is_only_stale(record: StudentRecord) -> bool:
    return record.awaits_regrade and record.status == "held" and not record.holds


def causes(record: StudentRecord) -> str:
    """A release covers only what the instructor was shown."""
    return digest(record.handed_in, record.holds, record.grade())


def release(recorder: Recorder, student: str, shown: str) -> str:
    record = recorder.grades(student).get(student) if student in recorder.roster.ids else None
    if not record or record.status != "held" or causes(record) != shown:
        raise Refused(f"The work of {student}, or what holds it, has changed. Look again.")
    if record.awaits_regrade:
        raise Refused(STALE)
    with recorder.db.transaction():
        recorder.release(record, g.marker)
    state().redraw(recorder.assignment, {student, *record.members})
    return f"Released {student} at {number(record.grade())} / {number(record.worth)}."


@pages.route("/team", methods=["GET", "POST"])
def team() -> tuple[str, int]:
    invited, told, refusal = None, "", ""
    if name := request.form.get("revoke"):
        g.team.revoke(name)
        state().leave_all(name)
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
