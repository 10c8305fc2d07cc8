"""What staff and students are told of a grade: above all, why it waits."""

import math

from propgrade.model.cell_ids import exercise_of
from propgrade.model.course.times import local_time
from propgrade.model.holds import Hold, Reason
from propgrade.pages.holds import hold_words, troubles
from propgrade.record.decisions import MarkGiven
from propgrade.record.gate import ONLY_TO_READ
from propgrade.record.marks import Mark, manual_mark
from propgrade.record.records import Records
from propgrade.record.rubric import joined
from propgrade.record.student_record import StudentRecord

NEW_WORK = "This submission has not been graded yet."
STALE = "The graders have changed since it was graded. Run `propgrade grade`."


def notes(record: StudentRecord) -> list[str]:
    """For staff."""
    holds = [in_full(hold, record) for hold in record.holds if hold.reason is not Reason.UNGRADABLE]
    if record.total:
        return [*holds, f"The total was set by hand: {record.total.reason}"]
    if record.is_outdated:
        return [NEW_WORK]
    found = troubles(record.report)
    found += [hold_words(hold) for hold in record.report.holds if hold.reason in ONLY_TO_READ]
    if record.status == "held":
        holds = [in_full(hold, record) for hold in record.holds]
        holds += [STALE] if record.is_stale else []
    if record.status != "graded":
        holds += [earlier_words(mark.earlier) for mark in to_mark_again(record) if mark.earlier]
    return list(dict.fromkeys(found + holds))


def in_full(hold: Hold, record: StudentRecord) -> str:
    """With the earlier mark that it is about, if it is about one."""
    marks = [mark for mark in record.all_marks() if hold in mark.holds]
    earlier = [earlier_words(mark.earlier) for mark in marks if mark.earlier]
    return " ".join([*earlier, hold_words(hold, record.folder)])


def to_mark_again(record: StudentRecord) -> list[Mark]:
    """Answers with no mark, that had one before they changed."""
    return [mark for mark in record.all_marks() if mark.earlier and mark.score is None]


def earlier_words(earlier: MarkGiven) -> str:
    given, seen = earlier.given, earlier.seen
    manual, comment = manual_mark(given, seen, given.items), joined(given.items, given.comment)
    had = [] if manual is None else [f"{manual:g} of {seen.points:g}"]
    had += [f"{given.extra:g} of extra credit"] if given.extra else []
    had += [f"the comment “{comment}”"] if comment else []
    changed = f"{exercise_of(earlier.place.cell)} has changed since it was marked."
    return f"{changed} It had {' and '.join(had)}." if had else changed


def timing(records: Records, record: StudentRecord) -> str:
    zone, words = records.course.settings.zone, []
    if record.due:
        extended = ", with your extension" if record.extension else ""
        words.append(f"Due {local_time(record.due + record.extension, zone)}{extended}.")
    if record.submitted:
        hours, minutes = divmod(math.ceil(record.lateness.total_seconds() / 60), 60)
        late = f", {hours} h {minutes} min late" if record.lateness else ""
        words.append(f"Handed in {local_time(record.submitted, zone)}{late}.")
    if record.grace_days_left is not None:
        left = f"{record.grace_days_left} of {records.grace_days.budget} left"
        words.append(f"Grace days: {record.grace_days} used here, {left}.")
    return " ".join(words)
