"""All that is behind one student's grade, in words: every hand-in, mark and decision."""

from collections.abc import Iterator
from datetime import datetime, tzinfo
from typing import NamedTuple

from propgrade.model.cell_ids import exercise_of
from propgrade.model.course.times import as_utc, local_time
from propgrade.pages import number
from propgrade.pages.holds import hold_words
from propgrade.pages.marks import signed
from propgrade.record import decisions
from propgrade.record.decisions import Entry, MarkGiven, WorkGraded
from propgrade.record.gradebook.facts import Attempts, Sent
from propgrade.record.marks import manual_mark
from propgrade.record.records import Records

NOT_RECORDED = "not recorded"  # earlier releases did not note who decided, or when


class Event(NamedTuple):
    when: str
    who: str
    what: str
    entry: Entry | None = None  # of the log
    is_undone: bool = False


def history(records: Records, student: str) -> list[Event]:
    """Oldest first. It covers the student's group, and ids that were merged into any of them."""
    group, zone = records.hand_ins.group(student), records.course.settings.zone
    entries = records.log.about(group)
    versions = {work: n for n, work in enumerate(dict.fromkeys(works_in(entries)), 1)}
    timed = [(time, event) for member in group for time, event in collected(records, member)]
    actions: dict[str, list[Entry]] = {entry.action: [] for entry in entries}
    for entry in records.log.entries:
        if entry.action in actions:
            actions[entry.action].append(entry)
    for entry in entries:
        when = local_time(entry.time, zone) if entry.time else NOT_RECORDED
        words, is_undone = words_for(records, entry, versions), entry.action in records.log.undone
        if len(entry.students) > 1 and not isinstance(entry, decisions.StudentsDiffer):
            words += f" For {', '.join(entry.students)}."
        if isinstance(entry, MarkGiven):
            words += shared_words(entry, actions[entry.action])
        event = Event(when, entry.by or NOT_RECORDED, words, entry, is_undone)
        timed.append((entry.time or datetime.min, event))
    return [event for _, event in sorted(timed, key=lambda pair: pair[0])]


def sent_words(records: Records, student: str) -> str:
    grades = ", ".join(map(number, records.facts.get(Sent, student).grades))
    return grades and f"Given to the LMS so far: {grades}."


def works_in(entries: list[Entry]) -> Iterator[str]:
    return (entry.work for entry in entries if isinstance(entry, WorkGraded))


def collected(records: Records, student: str) -> Iterator[tuple[datetime, Event]]:
    zone = records.course.settings.zone
    for count, attempt in enumerate(records.facts.get(Attempts, student).history, 1):
        time = attempt.time and as_utc(attempt.time, zone)
        words = f"Handed in attempt {count}."
        if attempt.collected:
            words += f" It was collected at {local_time(attempt.collected, zone)}."
        when = local_time(time, zone) if time else NOT_RECORDED
        order = time or attempt.collected or datetime.min
        yield order.replace(microsecond=0), Event(when, student, words)


def words_for(records: Records, entry: Entry, versions: dict[str, int]) -> str:
    """`versions` numbers the different pieces of work that were graded."""
    match entry:
        case WorkGraded():
            return graded_words(entry, versions[entry.work], records.course.settings.zone)
        case MarkGiven():
            return mark_words(entry, versions.get(entry.seen.work))
        case decisions.FlagRaised(place=place, reason=reason):
            flagged = f"Flagged at {exercise_of(place.cell)}." if place else "Flagged."
            return f"{flagged} “{reason}”" if reason else flagged
        case decisions.GradeReleased(holds=holds):
            return " ".join(["Released the grade, which was held:", *map(hold_words, holds)])
        case decisions.TotalSet(score=score, out_of=out_of, reason=reason):
            return f"Set the total to {number(score)} of {number(out_of)}: “{reason}”"
        case decisions.ItemPut(place=place, item=item):
            now = f"{signed(item.points)} “{item.comment}”"
            return f"Changed an item of {exercise_of(place.cell)} to {now}"
        case decisions.ItemRemoved(place=place, item=item):
            return f"Removed the item “{item.comment}” of {exercise_of(place.cell)}."
        case decisions.StudentsMerged(old=old, new=new):
            return f"Merged {old} into {new}."
        case decisions.StudentsDiffer(students=students):
            return f"Said that {' and '.join(students)} are two people."
        case decisions.ActionUndone(undoes=action):
            undone = next(each for each in records.log.entries if each.action == action)
            return f"Undid this: {words_for(records, undone, versions)}"
    return PLAIN_WORDS[type(entry)]


PLAIN_WORDS: dict[type[Entry], str] = {
    decisions.TotalCleared: "Cleared the total.",
    decisions.StudentDropped: "Dropped the student.",
    decisions.StudentRestored: "Restored the student.",
}


def graded_words(entry: WorkGraded, version: int, zone: tzinfo) -> str:
    handed_in = f", handed in {local_time(entry.handed_in, zone)}" if entry.handed_in else ""
    marks = f"{number(entry.score)} of {number(entry.points)} automatic points"
    return f"Graded version {version}{handed_in}: {'no mark' if entry.score is None else marks}."


def mark_words(entry: MarkGiven, version: int | None) -> str:
    given, seen = entry.given, entry.seen
    manual = manual_mark(given, seen, given.items)
    answer = exercise_of(entry.place.cell) + (f" in version {version}" if version else "")
    if manual is not None:
        words = [f"Gave {number(manual)} of {number(seen.points)} for {answer}."]
    else:
        words = [f"Looked at {answer}, and gave no mark."]
    if seen.is_automatic and seen.auto is not None:
        words.append(f"Its automatic mark was {number(seen.auto)}.")
    if given.extra:
        words.append(f"Extra credit: {number(given.extra)}.")
    words += [f"{signed(item.points)} “{item.comment}”" for item in given.items]
    if given.comment:
        words.append(f"Comment: “{given.comment}”")
    return " ".join(words)


def shared_words(entry: MarkGiven, action: list[Entry]) -> str:
    """One key can mark a group of answers. The first of them is the one that was on the screen."""
    others = len({each.students for each in action}) - 1
    if not others:
        return ""
    words = f" The same went to {others} more."
    shown = action[0]
    if isinstance(shown, MarkGiven) and shown.seen.answer.text != entry.seen.answer.text:
        words += " The marker was shown another student's code, which fared alike, and not this."
    return words
