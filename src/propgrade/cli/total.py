"""`propgrade total`: a grade that staff set by hand, for work on paper or an integrity case."""

from typing import Annotated

from typer import Argument, Option

from propgrade.cli.arguments import Id, StudentId, here
from propgrade.model.course.folders import Course
from propgrade.model.errors import Problem
from propgrade.model.terminal import say
from propgrade.pages import number
from propgrade.record.gradebook.facts import Total
from propgrade.record.gradebook.people import put_person
from propgrade.record.opening import recorders
from propgrade.record.roster.naming import folder_name

ADVICE = "If they have handed nothing in yet, add --new."


def total(
    assignment: Id,
    student: StudentId,
    score: Annotated[str | None, Argument(metavar="[SCORE]", help="As it is exported.")] = None,
    reason: Annotated[str, Option(help="Why. The student sees it.")] = "",
    new: Annotated[bool, Option("--new", help="The student is not on the roster yet.")] = False,
    clear: Annotated[bool, Option("--clear", help="Go back to the marks.")] = False,
) -> None:
    if clear == (score is not None):
        raise Problem("Give either a score and --reason, or --clear.")
    if score is None:
        clear_total(here(or_classic=True), assignment, student)
    else:
        set_total(here(or_classic=True), assignment, student, score, reason, new)


def set_total(
    course: Course, assignment: str, name: str, score: str, reason: str, is_new: bool = False
) -> None:
    if not reason.strip():
        raise Problem("Say why with --reason. The student sees it on their page.")
    for recorder in recorders(course, [assignment]):
        roster = recorder.roster
        student = roster.resolve(name) if is_new else roster.known(name, ADVICE)
        if student not in roster.ids and not (student and student == folder_name(student)):
            raise Problem(f"{name!r} cannot be an id. Use the student's id or username in the LMS.")
        if not roster.gets_grades(student) or roster.person(student).is_team:
            raise Problem(f"{student} gets no grades: see `propgrade roster`.")
        points = within(score, recorder.worth)
        total = Total(points, recorder.worth, reason.strip(), recorder.hand_ins.digest(student))
        with recorder.db.transaction():
            put_person(recorder.db, student)
            recorder.facts.put(total, student)
        recorder.refresh(student)
        say(f"{student}: {number(points)} / {number(recorder.worth)}, set by hand.")


def within(score: str, worth: float) -> float:
    try:
        if 0 <= (points := float(score.replace(",", "."))) <= worth:
            return points
    except ValueError:
        pass
    raise Problem(f"The total must be a number from 0 to {number(worth)}, not {score!r}.")


def clear_total(course: Course, assignment: str, name: str) -> None:
    for recorder in recorders(course, [assignment]):
        student = recorder.roster.known(name)
        with recorder.db.transaction():
            recorder.facts.put(Total(), student)
        recorder.tidy()
        record = recorder.refresh(student).get(student)
        say(f"{student} has no total set by hand: {record.status if record else 'missing'}.")
