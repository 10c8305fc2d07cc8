"""`propgrade release`: lets held grades go out as they stand."""

from propgrade.cli.arguments import Id, Students, here
from propgrade.model.errors import Problem
from propgrade.model.terminal import say
from propgrade.pages import number
from propgrade.record.gate import STALE
from propgrade.record.opening import recorders


def release(assignment: Id, names: Students) -> None:
    course = here(or_classic=True)
    for recorder in recorders(course, [assignment]):
        students = [recorder.roster.known(name) for name in names]
        for student in students:
            if not recorder.grades(student):
                raise Problem(f"{student!r} has no submission of {assignment}.")
        for student in students:
            record = recorder.grades(student)[student]
            if record.status != "held":
                say(f"{student} is not held: the work is {record.status}.")
            elif record.awaits_regrade:
                say(f"{student} stays held. {STALE}")
            else:
                recorder.release(record)
                record = recorder.refresh(student)[student]
                grade = f"{number(record.grade())} / {number(record.worth)}"
                say(f"{student}: released at {grade}, {record.status}.")
