"""`propgrade total`: a grade that staff set by hand, for work on paper or an integrity case."""

from typing import Annotated

from typer import Argument, Option

from propgrade.cli.arguments import Id, StudentId, here
from propgrade.lms.system import folder_name
from propgrade.model.course.folders import Course
from propgrade.model.errors import Problem
from propgrade.model.numbers import read_number
from propgrade.model.terminal import say
from propgrade.pages import number
from propgrade.pages.publisher import publishers
from propgrade.record.decisions import TotalCleared, TotalSet
from propgrade.record.gradebook.people import put_person
from propgrade.record.log import user

ADVICE = "If they have handed nothing in yet, add --new."


def total(
    assignment: Id,
    student: StudentId,
    score: Annotated[
        str | None, Argument(metavar="[SCORE]", help="The grade, as it is to be exported.")
    ] = None,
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
    for publisher in publishers(course, [assignment]):
        roster = publisher.roster
        student = roster.resolve(name) if is_new else roster.known(name, ADVICE)
        if student not in roster.ids and not (student and student == folder_name(student)):
            raise Problem(f"{name!r} cannot be an id. Use the student's id or username in the LMS.")
        if not roster.gets_grades(student) or roster.person(student).is_team:
            raise Problem(f"{student} gets no grades: see `propgrade roster`.")
        points = total_in(score)
        work = publisher.hand_ins.digest(student)
        total = TotalSet(points, publisher.worth, reason.strip(), work, students=(student,))
        with publisher.db.transaction():
            put_person(publisher.db, student)
            publisher.take_in_edits()
            publisher.log.append([total], user())
        publisher.refresh(student)
        say(f"{student}: {number(points)} / {number(publisher.worth)}, set by hand.")
        if points > publisher.worth:
            say("That is more than the points. If it was a slip, set it again.")


def total_in(score: str) -> float:
    """It may be more than the points, as a grade with extra credit may."""
    if (points := read_number(score)) is None or points < 0:
        raise Problem(f"The total must be a number, 0 or more, not {score!r}.")
    return points


def clear_total(course: Course, assignment: str, name: str) -> None:
    for publisher in publishers(course, [assignment]):
        student = publisher.roster.known(name)
        with publisher.db.transaction():
            publisher.log.append([TotalCleared(students=(student,))], user())
        publisher.tidy()
        record = publisher.refresh(student).get(student)
        say(f"{student} has no total set by hand: {record.status if record else 'missing'}.")
