"""What commands say at the end: whose marks moved and why, and who needs a person."""

import statistics
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from propgrade.model.terminal import say, say_some
from propgrade.pages import number
from propgrade.pages.notes import notes, to_mark_again
from propgrade.pages.publisher import Publisher
from propgrade.record.gate import may_leave
from propgrade.record.recorder import Rescaled
from propgrade.record.records import Records
from propgrade.record.rubric import rescaled
from propgrade.record.student_record import StudentRecord


def marks_by_property(record: StudentRecord) -> dict[str, dict[str, float]]:
    """What a near miss adds counts as one more property."""
    found = {}
    for marks in record.report.exercises:
        earned = {v.law: v.points * (v.status == "pass") for v in marks.verdicts}
        found[marks.exercise] = earned | {"near miss": round(marks.score - sum(earned.values()), 6)}
    return found


def automatic_total(record: StudentRecord) -> float:
    """From the stored result: a rebuild has already cleared the scores of reweighted cells."""
    if record.report.exercises:
        return sum(marks.score for marks in record.report.exercises)
    return sum(mark.auto or 0 for mark in record.all_marks())


def manual_total(record: StudentRecord) -> float:
    """What markers have added to the automatic marks."""
    marked = (mark for mark in record.all_marks() if mark.manual is not None or mark.extra)
    return sum((mark.score or 0) - (mark.auto or 0) for mark in marked)


def manual_shift(old: StudentRecord, new: StudentRecord) -> float:
    """Only new work makes a manual mark lapse or return."""
    return manual_total(new) - manual_total(old) if old.work != new.work else 0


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
    if manual_shift(old, new):
        yield f"marks by hand {number(manual_total(old))} → {number(manual_total(new))}"
    if old.penalty != new.penalty:
        yield f"late penalty {number(old.penalty)} → {number(new.penalty)}"


def say_changes(before: Mapping[str, StudentRecord], after: Mapping[str, StudentRecord]) -> None:
    lines = []
    for student in sorted(before.keys() & after.keys()):
        old, new = before[student], after[student]
        if why := list(reasons(old, new)):
            shift = automatic_total(new) - automatic_total(old) - (new.penalty - old.penalty)
            shift += manual_shift(old, new)
            now = f"{shift:+g}, now {number(new.score)} of {number(new.points)}"
            now = "ungraded" if new.status == "ungraded" else now
            if shift or len(why) > 1:
                lines.append(f"{student}: {now}: {'; '.join(why)}")
    say_some("Marks that moved", lines)


def say_summary(
    publisher: Publisher, records: Mapping[str, StudentRecord], graded: int, seconds: float
) -> None:
    name, everyone = publisher.assignment, records.values()
    say(f"{name}: {graded} graded in {seconds:.1f} s, {len(records) - graded} unchanged.")
    if marked := [record for record in everyone if record.marks and not record.is_ungraded]:
        automatic = [record.automatic_marks().values() for record in marked]
        median = statistics.median(sum(m.score or 0 for m in marks) for marks in automatic)
        most = marked[0].points_of(marked[0].automatic_marks())
        waiting = sum(record.status == "awaiting marking" for record in marked)
        say(f"  Median automatic mark {number(median)} of {number(most)}; {waiting} await marking.")
        say(f"  Feedback: {publisher.course.folder('feedback', name, 'STUDENT')}")
    grades = publisher.grades(records=dict(records)).values()
    again = [g for g in grades if g.status == "awaiting marking" and to_mark_again(g)]
    for heading, listed in (
        ("Flagged", [grade for grade in grades if grade.status == "ungraded"]),
        ("To mark again", again),
    ):
        say_some(heading, list(map(with_notes, listed)))
    say_held(publisher, grades)
    skipped = [repr(s) for s in publisher.folders if not publisher.can_record(s)]
    say_some("Skipped: the name is not valid text, or is not on the course's roster", skipped)
    hand_ins = publisher.hand_ins
    unused = [s for s in hand_ins.extensions if not hand_ins.has_folder(hand_ins.owner(s))]
    say_some("Extensions with no submission under that id", unused)
    replaced = [g for g in grades if g.owner != g.student and hand_ins.has_folder(g.student)]
    say_some(
        "Graded on their group's work, not on what they handed in",
        [f"{g.student}: {number(g.score)} of {number(g.points)}, from {g.owner}" for g in replaced],
    )
    unknown = [s for s in hand_ins.groups if s not in publisher.roster.people]
    say_some("Group members who are not yet on the roster; check their ids", unknown)


def say_rescaled(assignment: str, changes: Iterable[Rescaled]) -> None:
    lines = []
    for student, place, mark, points in changes:
        now = mark.manual or 0
        was = rescaled(now, mark.points, points)
        lines.append(f"{student}: {place.cell} {was:g}/{points:g} → {now:g}/{mark.points:g}")
    say_some(f"{assignment}: manual marks rescaled", lines)


def with_notes(record: StudentRecord) -> str:
    return f"{record.student}: {' '.join(notes(record))}".removesuffix(": ")


def held_heading(records: Records, grade: StudentRecord) -> str:
    if grade.awaits_regrade:
        return "Held until it is graded again"
    return f"Held; `propgrade release {records.assignment} STUDENT` lets a grade go as it stands"


def say_held(records: Records, grades: Iterable[StudentRecord]) -> None:
    held = defaultdict(list)
    for grade in (grade for grade in grades if grade.status == "held"):
        held[held_heading(records, grade)].append(with_notes(grade))
    for heading, lines in held.items():
        say_some(heading, lines)


def why_it_waits(records: Records, grade: StudentRecord, partial: bool) -> tuple[str, str] | None:
    """A heading and a line, for a grade that may not go to the LMS."""
    headings = {
        "ungraded": "Left as it was: ungraded",
        "held": held_heading(records, grade),
        "awaiting marking": "Left as it was: awaiting marking (--partial sends it too)",
    }
    return None if may_leave(grade, partial) else (headings[grade.status], with_notes(grade))
