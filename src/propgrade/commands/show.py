"""`propgrade show`: one student's verdicts and the inputs behind them, for an appeal."""

from propgrade.build.staleness import stored_plan
from propgrade.commands.prepare import recorders
from propgrade.confine.codec import decode
from propgrade.course.folders import Course
from propgrade.errors import Problem
from propgrade.kit.wording import as_code
from propgrade.pages import number
from propgrade.pages.marks import marks_text
from propgrade.terminal import say, say_some, say_table


def show(course: Course, assignment: str, student: str, inputs: bool) -> None:
    for recorder in recorders(course, [assignment]):
        if not (standing := recorder.current(student).get(student)):
            raise Problem(f"{student!r} has no submission of {assignment}.")
        total = f"{number(standing.score)} / {number(standing.points)}, "
        say(f"{student}: {total * (standing.status != 'ungraded')}{standing.status}.")
        say(recorder.timing(standing))
        rows = [
            [name, *map(number, (mark.auto, mark.manual, mark.extra, mark.points))]
            for marks in standing.marks.values()
            for name, mark in marks.items()
        ]
        say_table("", ["cell", "automatic", "manual", "extra", "of"], rows)
        say_some("Notes", [*standing.result.concerns, *standing.result.notes])
        plan = stored_plan(course, recorder.assignment)
        for marks in standing.result.exercises:
            say(f"\n{marks_text(marks)}")
            say(f"  Cases tried: {', '.join(f'{v.law} {v.tried}' for v in marks.verdicts)}")
            if not inputs:
                continue
            if not plan or plan.digest != standing.plan:
                raise Problem("The cases may have changed since. Grade again to list the inputs.")
            for verdict, cases in zip(marks.verdicts, plan.exercises[marks.exercise].cases):
                say_some(f"  {verdict.law}", [as_code(decode(c)) for c in cases[: verdict.tried]])
