"""Turns what a marker does into entries of the log. The caller holds the transaction.

Each function that changes a mark gives the students whose pages must be drawn again.
"""

from collections.abc import Sequence

from propgrade.pages.marking.answer_groups import AnswerGroup, Member
from propgrade.pages.marking.index import Index
from propgrade.pages.marking.parts import Part
from propgrade.record.decisions import (
    ActionUndone,
    AuthorsRubricSeen,
    Entry,
    FlagRaised,
    Given,
    ItemPut,
    ItemRemoved,
    MarkGiven,
)

Step = MarkGiven | FlagRaised | ItemPut | ItemRemoved | AuthorsRubricSeen


def give_mark(
    index: Index, part: Part, group: AnswerGroup, given: Given, marker: str, is_exception: bool
) -> list[str]:
    entries = []
    for member in group.members:
        before = member.mark.decision
        is_overruled = before and before.by != marker and before.given != given
        entry = MarkGiven(
            part.place,
            member.mark.seen,
            given,
            part.comment_cell,
            is_exception,
            overrules=before.by if before and is_overruled else "",
            students=index.recorder.hand_ins.group(member.student),
        )
        entries.append(entry)
    return decide(index, entries, marker)


def raise_flag(index: Index, part: Part, member: Member, reason: str, marker: str) -> list[str]:
    students = index.recorder.hand_ins.group(member.student)
    return decide(index, [FlagRaised(part.place, reason, students=students)], marker)


def decide(index: Index, entries: Sequence[Entry], marker: str) -> list[str]:
    students = touched_by(index, entries)
    index.recorder.decide(entries, marker, students)
    return students


def undo(index: Index, action: str, marker: str) -> list[str]:
    students = touched_by(index, [e for e in index.log.entries if e.action == action])
    index.recorder.decide([ActionUndone(action)], marker, students)
    return students


def touched_by(index: Index, entries: Sequence[Entry]) -> list[str]:
    """The owners of the work whose marks or holds these entries may change."""
    keys = {(e.place, e.item.key) for e in entries if isinstance(e, ItemPut | ItemRemoved)}
    marks = [each for each in index.log.entries if isinstance(each, MarkGiven)] if keys else []
    with_item = [m for m in marks if any((m.place, item.key) in keys for item in m.given.items)]
    named = {student for entry in [*entries, *with_item] for student in entry.students}
    owners = {index.recorder.hand_ins.owner(index.log.present_id(student)) for student in named}
    return sorted(owners & index.versions.keys())


def last_step(index: Index, part: Part, marker: str) -> Step | None:
    """The last of this marker's actions on this part that still stands."""
    in_use = set[str]()  # the keys of items that later marks have
    for entry in reversed(list(index.log.standing())):
        if not isinstance(entry, Step) or entry.place != part.place:
            continue
        is_needed = isinstance(entry, ItemPut) and entry.is_new and entry.item.key in in_use
        if entry.by == marker and not is_needed:  # to take it back would take others' marks too
            return entry
        if isinstance(entry, MarkGiven):
            in_use.update(item.key for item in entry.given.items)
    return None


def overruled(index: Index, part: Part, marker: str) -> list[MarkGiven]:
    """Others' marks that have replaced this marker's, since they last did anything here."""
    found = []
    for entry in reversed(index.log.entries):
        if isinstance(entry, Step) and entry.place == part.place:
            if entry.by == marker:
                break
            if isinstance(entry, MarkGiven) and entry.overrules == marker:
                found.append(entry)
    return [entry for entry in found if entry.action not in index.log.undone]
