"""`propgrade release`: lets held grades go out as they stand."""

from propgrade.commands.prepare import recorders
from propgrade.course.folders import Course
from propgrade.errors import Problem
from propgrade.terminal import say
from propgrade.views import number


def release(course: Course, assignment: str, students: list[str]) -> None:
    for recorder in recorders(course, [assignment]):
        records = recorder.current()
        if unknown := [student for student in students if student not in records]:
            raise Problem(f"{unknown[0]!r} has no submission of {assignment}.")
        for record in (records[student] for student in students):
            if record.status != "held":
                say(f"{record.student} is not held: the work is {record.status}.")
                continue
            recorder.release(record)
            total = f"{number(record.score)} / {number(record.points)}"
            say(f"{record.student}: released at {total}, {record.status}.")
