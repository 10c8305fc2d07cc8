"""Says why grades and pages were not sent, and where the course and its LMS disagree."""

from collections import defaultdict
from collections.abc import Iterable

from propgrade.cli.summaries import why_it_waits
from propgrade.lms.closing import Closing
from propgrade.lms.sending import Kept, Why
from propgrade.lms.system import System
from propgrade.model.course.times import local_time
from propgrade.model.numbers import figure
from propgrade.model.terminal import say, say_some
from propgrade.record.gradebook.facts import Attempts
from propgrade.record.records import Records

HEADINGS = {
    Why.NOT_THERE: "Handed in, but not in {place}",
    Why.AMBIGUOUS: (
        "Left as it was: cannot be told from another student "
        "(`propgrade merge STUDENT USERNAME` says who is who)"
    ),
    Why.EXCUSED: "Left as it was: excused",
    Why.NOT_OUR_GRADE: (
        "Left as it was: {place} has a grade that we did not write (--overwrite replaces it)"
    ),
    Why.OTHER_WORK: "Left as it was: {place} has other work than was graded; collect again",
    Why.GROUP_GRADES_DIFFER: (
        "Left as it was: {place} gives the whole group one grade, as that group is today, and "
        "ours differ or wait. Let it grade the students individually"
    ),
    Why.GROUP_PAGES_DIFFER: "Not sent: the group's grades differ. Send these pages from feedback/",
    Why.STILL_OPEN: (
        "No page yet: it shows hidden cases, and they can still hand in (--even-if-open sends it)"
    ),
    Why.NO_RECEIPT: "Not sent: they did not hand in through the exchange, so cannot fetch a page",
}


def say_kept(records: Records, kept: Iterable[Kept], place: str) -> None:
    lines = defaultdict(list)
    for each in kept:
        if each.why is not Why.WAITS:
            lines[HEADINGS[each.why].format(place=place)].append(line_for(records, each))
        elif waiting := why_it_waits(records, each.record, partial=False):
            lines[waiting[0]].append(waiting[1])
    for heading, students in lines.items():
        say_some(heading, students)


def line_for(records: Records, kept: Kept) -> str:
    student = kept.record.student
    if kept.why is Why.NOT_OUR_GRADE:
        return f"{student}: {kept.theirs} there, {figure(kept.ours)} here"
    if kept.until:
        return f"{student}: until {local_time(kept.until, records.course.settings.zone)}"
    return student


def say_disputed_dates(records: Records, system: System) -> None:
    ours, zone = records.course.due(records.assignment), records.course.settings.zone
    if ours and (dates := Closing(records.hand_ins).disputed_dates()):
        theirs = " or ".join(local_time(date, zone) for date in dates)
        say(
            f"{records.assignment} is due {local_time(ours, zone)} in course.yml, but {theirs} in "
            f"{system.name}. For each student, the later counts. Correct one of them."
        )


def say_worksheet_news(records: Records, system: System, renamed: dict[str, str]) -> None:
    say_some("By their email", [f"{old} is {new}" for old, new in renamed.items()])
    say_disputed_dates(records, system)
    hand_ins = records.hand_ins
    unflagged = [
        student
        for student, origin in hand_ins.origins.items()
        if origin.system == system.name and not origin.late
        if not records.facts.get(Attempts, student).last.is_due_unknown  # or it is held
    ]
    if hand_ins.lateness_costs:
        say_some(
            "Late by course.yml, though the worksheet does not say so. If the deadline was moved "
            f"in {system.name}, correct `due`",
            [student for student in unflagged if hand_ins.is_late(student, None)],
        )
