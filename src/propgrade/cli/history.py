"""`propgrade history`: every hand-in, mark and decision behind a student's grades."""

from typing import Annotated

from typer import Argument

from propgrade.cli.arguments import StudentId, here
from propgrade.model.cell_ids import exercise_of
from propgrade.model.terminal import say, say_table
from propgrade.pages import number
from propgrade.pages.history import Event, history, sent_words
from propgrade.pages.notes import notes, timing
from propgrade.record.opening import readers
from propgrade.record.records import Records
from propgrade.record.student_record import StudentRecord


def show_history(
    name: StudentId,
    assignment: Annotated[str | None, Argument(metavar="[ID]", help="Default: all.")] = None,
) -> None:
    for reader in readers(here(or_classic=True), [assignment] if assignment else None):
        roster = reader.roster
        student = roster.known(name)
        record = reader.grades(student).get(student)
        if record:
            say_grade(reader, record)
        else:
            status = "dropped" if roster.is_dropped(student) else "missing"
            say(f"{reader.assignment}, {student}: {status}.")
        for event in history(reader, student):
            say_event(event)
        say(sent_words(reader, student))


def say_grade(reader: Records, record: StudentRecord) -> None:
    grade = f"{number(record.grade())} / {number(record.worth)}, "
    if record.status == "ungraded":
        grade = ""
    say(f"{reader.assignment}, {record.student}: {grade}{record.status}.")
    scale = "" if record.points == record.worth else f" of {number(record.points)}, before scaling"
    penalty = f"Late penalty: {number(record.penalty)}{scale}." if record.penalty else ""
    for line in filter(None, [timing(reader, record), penalty, *notes(record)]):
        say(f"  {line}")
    rows = [
        [
            exercise_of(cell),
            *map(number, (mark.auto, mark.manual, mark.extra, mark.points)),
            mark.decision.by if mark.decision else "",
        ]
        for marks in record.marks.values()
        for cell, mark in sorted(marks.items())
    ]
    if rows:
        say_table("", ["", "automatic", "manual", "extra", "of", "marker"], rows)


def say_event(event: Event) -> None:
    """Further lines are indented, so that no comment can pass for an event."""
    line = f"  {event.when}  {event.who}: {event.what}{' (Undone.)' if event.is_undone else ''}"
    say(line.replace("\n", "\n      "))
