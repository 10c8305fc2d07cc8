"""`propgrade release`: lets held grades go out as they stand."""

from propgrade.cli.arguments import Id, Students, here
from propgrade.model.errors import Problem
from propgrade.model.terminal import say
from propgrade.pages import number
from propgrade.pages.notes import STALE
from propgrade.pages.publisher import publishers
from propgrade.record.log import user


def release(assignment: Id, names: Students) -> None:
    course = here(or_classic=True)
    for publisher in publishers(course, [assignment]):
        students = [publisher.roster.known(name) for name in names]
        for student in students:
            if not publisher.grades(student):
                raise Problem(f"{student!r} has no submission of {assignment}.")
        for student in students:
            record = publisher.refresh(student)[student]
            if record.status != "held":
                say(f"{student} is not held: the work is {record.status}.")
            elif record.awaits_regrade:
                say(f"{student} stays held. {STALE}")
            else:
                with publisher.db.transaction():
                    publisher.release(record, user())
                record = publisher.refresh(student)[student]
                grade = f"{number(record.grade())} / {number(record.worth)}"
                say(f"{student}: released at {grade}, {record.status}.")
