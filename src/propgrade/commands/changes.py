"""What `grade` says at the end: whose marks moved and why, and who needs a person."""

import statistics
from collections.abc import Iterator, Mapping

from propgrade.gradebook.student_record import StudentRecord
from propgrade.record.recorder import Recorder
from propgrade.terminal import say, say_some
from propgrade.views import number


def marks_by_property(record: StudentRecord) -> dict[str, dict[str, float]]:
    return {
        marks.exercise: {v.law: v.points * (v.status == "pass") for v in marks.verdicts}
        for marks in record.report.exercises
    }


def automatic_total(record: StudentRecord) -> float:
    """From the stored result: a rebuild has already cleared the scores of reweighted cells."""
    if record.report.exercises:
        return sum(marks.score for marks in record.report.exercises)
    return sum(mark.auto or 0 for mark in record.all_marks())


def reasons(old: StudentRecord, new: StudentRecord) -> Iterator[str]:
    if old.work != new.work:
        yield "a new submission"
    elif automatic_total(old) != automatic_total(new):
        yield "the graders changed" if old.bundle != new.bundle else "the same work, run again"
    before, after = marks_by_property(old), marks_by_property(new)
    for exercise in {**before, **after}:
        was, now = before.get(exercise, {}), after.get(exercise, {})
        moved = [law for law in {**was, **now} if was.get(law, 0) != now.get(law, 0)]
        if moved:
            which = f" ({', '.join(moved)})" if old.work == new.work else ""
            yield f"{exercise} {number(sum(was.values()))} → {number(sum(now.values()))}{which}"
    if old.penalty != new.penalty:
        yield f"late penalty {number(old.penalty)} → {number(new.penalty)}"


def say_changes(before: Mapping[str, StudentRecord], after: Mapping[str, StudentRecord]) -> None:
    lines = []
    for student, old in before.items():
        new = after[student]
        if why := list(reasons(old, new)):
            shift = automatic_total(new) - automatic_total(old) - (new.penalty - old.penalty)
            now = "ungraded" if new.status == "ungraded" else f"{shift:+g}, now {number(new.score)}"
            if shift or len(why) > 1:
                lines.append(f"{student}: {now}: {'; '.join(why)}")
    say_some("Marks that moved", lines)


def say_summary(
    recorder: Recorder, records: Mapping[str, StudentRecord], graded: int, seconds: float
) -> None:
    name, everyone = recorder.assignment, records.values()
    say(f"{name}: {graded} graded in {seconds:.1f} s, {len(records) - graded} unchanged.")
    if marked := [record for record in everyone if record.status != "ungraded"]:
        automatic = [record.automatic_marks().values() for record in marked]
        median = statistics.median(sum(m.score or 0 for m in marks) for marks in automatic)
        most = sum(mark.points for mark in automatic[0])
        waiting = sum(record.status == "awaiting marking" for record in marked)
        say(f"  Median automatic mark {number(median)} of {number(most)}; {waiting} await marking.")
        say(f"  Feedback: {recorder.course.folder('feedback', name, 'STUDENT')}")
    flagged = [s for s in everyone if s.report.concerns and (s.flagged or s.status == "ungraded")]
    held = [record for record in everyone if record.status == "held"]
    for heading, listed in (
        ("Flagged", [record for record in flagged if record.status != "held"]),
        (f"Held; `propgrade release {name} STUDENT` lets a grade go as it stands", held),
    ):
        say_some(heading, [f"{s.student}: {' '.join(s.report.concerns)}" for s in listed])
    students = {student.casefold() for student in recorder.students()}
    unused = [s for s in recorder.settings.extensions if s.casefold() not in students]
    say_some("Extensions with no submission under that id", unused)
