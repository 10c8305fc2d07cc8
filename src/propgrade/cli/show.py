"""`propgrade show`: one student's verdicts and the inputs behind them, for an appeal."""

import json
from typing import Annotated, Any

import msgspec
from typer import Option

from propgrade.cli.arguments import Id, StudentId, here
from propgrade.grading.sandbox.codec import decode
from propgrade.kit.pasting import as_code
from propgrade.model.bundle.store import stored_bundle
from propgrade.model.cell_ids import id_of_tests
from propgrade.model.errors import Problem
from propgrade.model.terminal import say, say_some, say_table
from propgrade.pages import number
from propgrade.pages.holds import hold_words
from propgrade.pages.marks import marks_text
from propgrade.pages.notes import notes, timing
from propgrade.record.gate import ONLY_TO_READ
from propgrade.record.opening import readers
from propgrade.record.student_record import StudentRecord


def show(
    assignment: Id,
    student: StudentId,
    inputs: Annotated[bool, Option("--inputs", help="List every case that was tried.")] = False,
    as_json: Annotated[bool, Option("--json", help="Print the results as JSON.")] = False,
) -> None:
    course = here(or_classic=True)
    for reader in readers(course, [assignment]):
        student = reader.roster.resolve(student)
        if reader.roster.is_dropped(student):
            raise Problem(f"{student} has been dropped; `propgrade restore` undoes that.")
        if not (record := reader.grades(student).get(student)):
            raise Problem(f"{student!r} has no submission of {assignment}.")
        if as_json:
            print(json.dumps(report_json(reader.assignment, record), indent=1))
            return
        total = f"{number(record.grade())} / {number(record.worth)}, "
        say(f"{student}: {total * (record.status != 'ungraded')}{record.status}.")
        say(timing(reader, record))
        order = {id_of_tests(m.exercise): at for at, m in enumerate(record.report.exercises)}
        rows = [
            [
                f"{name} (bonus)" if name in record.bonus else name,
                *map(number, (mark.auto, mark.manual, mark.extra, mark.points)),
            ]
            for marks in record.marks.values()
            for name, mark in sorted(marks.items(), key=lambda m: order.get(m[0], len(order)))
        ]
        say_table("", ["cell", "automatic", "manual", "extra", "of"], rows)
        say_some("Notes", [*notes(record), *record.report.notes, *record.report.shortcuts])
        bundle = stored_bundle(course, reader.assignment)
        for marks in record.report.exercises:
            say(f"\n{marks_text(marks, for_staff=True)}")
            if tried := ", ".join(f"{v.law} {v.tried}" for v in marks.verdicts):
                say(f"  Cases tried: {tried}")
            if not inputs:
                continue
            if not bundle or bundle.digest != record.bundle:
                raise Problem("The cases may have changed since. Grade again to list the inputs.")
            for verdict, cases in zip(marks.verdicts, bundle.exercises[marks.exercise].cases):
                say_some(
                    f"  {verdict.law}", [as_code(decode(c.values)) for c in cases[: verdict.tried]]
                )


def report_json(assignment: str, record: StudentRecord) -> dict[str, Any]:
    """The report without its notebooks and pictures. Its scores are the automatic ones."""
    report = record.report
    exercises = [
        {
            "name": marks.exercise,
            "score": None if marks.fault else marks.score,
            "suspect_lines": marks.suspect_lines,
            **msgspec.to_builtins(msgspec.structs.replace(marks, picture=b"")),
        }
        for marks in report.exercises
    ]
    for name, mark in () if exercises else record.automatic_marks().items():
        exercises.append(
            {"name": name, "score": mark.auto, "suspect_lines": [], "points": mark.points}
        )
    return {
        "assignment": assignment,
        "student": record.student,
        "status": record.status,
        "total": None if record.status == "ungraded" else record.grade(record.points),
        "points": record.points or record.worth,
        "exercises": exercises,
        "holds": notes(record) if record.status == "held" else [],
        "notes": report.notes,
        "attention": [hold_words(hold) for hold in report.holds if hold.reason in ONLY_TO_READ],
        "ungradable": report.ungradable,
    }
