"""Turns what a marker does into entries of the log. The caller holds the transaction.

Each function that changes a mark gives the students whose pages must be drawn again.
"""

from collections.abc import Iterator, Sequence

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
STEPS_TOLD = 3  # a marker is told that they were overruled until they have done this much more


def give_mark(
    index: Index, part: Part, group: AnswerGroup, given: Given, marker: str, is_exception: bool
) -> list[str]:
    """The first entry is for the student whose answer the marker was shown."""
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
    return decide(index, [ActionUndone(action)], marker)


def original(index: Index, entries: Sequence[Entry]) -> Sequence[Entry]:
    """An action's entries; or for an undo, those of the action that it is about."""
    while entries and isinstance(entries[0], ActionUndone):
        entries = index.entries_of(entries[0].undoes)
    return entries


def touched_by(index: Index, entries: Sequence[Entry]) -> list[str]:
    """The owners of the work whose marks or holds one action may change."""
    entries = original(index, entries)
    keys = {(e.place, e.item.key) for e in entries if isinstance(e, ItemPut | ItemRemoved)}
    marks = [each for each in index.log.entries if isinstance(each, MarkGiven)] if keys else []
    with_item = [m for m in marks if any((m.place, item.key) in keys for item in m.given.items)]
    named = {student for entry in [*entries, *with_item] for student in entry.students}
    return sorted(index.owners(named) & index.versions.keys())


def steps_on(index: Index, part: Part) -> Iterator[Step]:
    """All markers' that still stand, the latest first."""
    standing = (e for e in reversed(index.log.entries) if e.action not in index.log.undone)
    return (entry for entry in standing if isinstance(entry, Step) and entry.place == part.place)


def last_step(index: Index, part: Part, marker: str) -> Step | None:
    """The first entry of this marker's last action on this part."""
    in_use = set[str]()  # the keys of items that later marks have
    for step in steps_on(index, part):
        is_needed = isinstance(step, ItemPut) and step.is_new and step.item.key in in_use
        if step.by == marker and not is_needed:  # to take it back would take others' marks too
            first = index.entries_of(step.action)[0]
            return first if isinstance(first, Step) else step
        if isinstance(step, MarkGiven):
            in_use.update(item.key for item in step.given.items)
    return None


def overruled(index: Index, part: Part, marker: str) -> list[MarkGiven]:
    """One entry of each recent action in which someone else replaced a mark of this marker's."""
    found, own = dict[str, MarkGiven](), set[str]()
    for step in steps_on(index, part):
        if step.by == marker:
            own.add(step.action)
        elif isinstance(step, MarkGiven) and step.overrules == marker:
            found[step.action] = step
        if len(own) == STEPS_TOLD:
            break
    return list(found.values())
