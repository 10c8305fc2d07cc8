"""One part's answers, sorted into groups that are each marked once."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import chain
from typing import NamedTuple

from propgrade.model.files import digest
from propgrade.pages.marking.answers import Gist
from propgrade.pages.marking.likeness import by_likeness
from propgrade.pages.marking.parts import Part
from propgrade.record.decisions import Seen
from propgrade.record.marks import Mark, settle_mark
from propgrade.record.records import Records


class GradedAnswer(NamedTuple):
    submission: str
    gist: Gist
    seen: Seen


class Member(NamedTuple):
    student: str
    id: str  # of the submission. It is random, so it can stand in for a name
    mark: Mark


@dataclass(slots=True)
class AnswerGroup:
    """Students who have the same answer, and have been given the same for it."""

    gist: Gist
    members: list[Member]
    is_due: bool  # it is a written answer or failing code; not a blank, and not passing code
    is_done: bool

    @classmethod
    def of_one(cls, gist: Gist, member: Member) -> "AnswerGroup":
        return cls(gist, [member], *status(gist, member.mark))

    @property
    def first(self) -> Member:
        return self.members[0]

    @property
    def mark(self) -> Mark:
        return self.first.mark

    @property
    def is_open(self) -> bool:
        return self.is_due and not self.is_done

    @property
    def markers(self) -> list[str]:
        return sorted({m.mark.decision.by for m in self.members if m.mark.decision})

    @property
    def version(self) -> str:
        """A mark is saved only if this is still what the marker was shown."""
        return digest(self.gist.key, self.mark.auto, self.mark.content)


class AnswerGroups:
    """They last between requests. `settle` works out again only the answers that are outdated."""

    def __init__(self, part: Part) -> None:
        self.part = part
        self.answers: dict[str, GradedAnswer] = {}  # by student
        self.keys: dict[str, str] = {}  # each submission's answer
        self.authors: dict[str, set[str]] = defaultdict(set)  # by an answer's key
        self.groups: dict[str, list[AnswerGroup]] = {}  # likewise, in the order of marking
        self.outdated: set[str] = set()  # keys
        self.due: dict[str, int] = {}  # by key: the students whose answers need a person,
        self.done: dict[str, int] = {}  # and how many of those are done

    # Keeping them true

    def take(self, answers: Mapping[str, GradedAnswer | None]) -> None:
        """In place of these students' earlier answers."""
        self.outdate(answers)
        for student in answers.keys() & self.answers.keys():
            old = self.answers.pop(student)
            self.authors[old.gist.key].discard(student)
            del self.keys[old.submission]
        present = {student: answer for student, answer in answers.items() if answer}
        for student, answer in present.items():
            self.answers[student], self.keys[answer.submission] = answer, answer.gist.key
            self.authors[answer.gist.key].add(student)
        self.outdate(present)
        self.extend_order([a.gist for a in present.values() if a.gist.key not in self.groups])

    def extend_order(self, new: list[Gist]) -> None:
        """New answers go at the end, so that no marker loses their place."""
        if self.part.is_automatic:
            sizes = Counter(gist.key for gist in new)
            keys = sorted(sizes, key=lambda key: (-sizes[key], key))
        else:
            keys = by_likeness({gist.key: gist.words for gist in new})
        self.groups.update({key: [] for key in keys})

    def outdate(self, students: Iterable[str]) -> None:
        self.outdated.update(self.answers[s].gist.key for s in students if s in self.answers)

    def outdate_all(self) -> None:
        self.outdated.update(self.groups)

    def settle(self, records: Records, counted: set[str]) -> None:
        """`counted` are the students whose work counts."""
        for key in self.outdated:
            self.groups[key] = self.sort_out(records, self.authors[key] & counted)
            due = [group for group in self.groups[key] if group.is_due]
            self.due[key] = sum(len(group.members) for group in due)
            self.done[key] = sum(len(group.members) for group in due if group.is_done)
        self.outdated = set()

    def sort_out(self, records: Records, students: set[str]) -> list[AnswerGroup]:
        """Those with one answer, by what it has been given."""
        part, found = self.part, dict[object, AnswerGroup]()
        rubric = records.log.rubric(part.place, part.points)
        for student in sorted(students, key=lambda student: self.answers[student].submission):
            submission, gist, seen = self.answers[student]
            if part.is_automatic and seen.auto is None:  # its grader is at fault
                continue
            mark = settle_mark(part.place, seen, records.histories(student), rubric)
            alike = mark.auto, mark.content, status(gist, mark)
            if alike not in found:
                found[alike] = AnswerGroup(gist, [], *status(gist, mark))
            found[alike].members.append(Member(student, submission, mark))
        return list(found.values())

    # Reading them

    def __iter__(self) -> Iterator[AnswerGroup]:
        return chain.from_iterable(self.groups.values())

    def holding(self, submission: str, alone: bool = False) -> AnswerGroup | None:
        """The group that a submission is in, with that one first; or that one by itself."""
        for group in self.groups.get(self.keys.get(submission, ""), ()):
            for member in group.members:
                if member.id == submission:
                    others = [] if alone else [m for m in group.members if m is not member]
                    return replace(group, members=[member, *others])
        return None

    def next_open(self, after: str, taken: Collection[str]) -> AnswerGroup | None:
        """The first that needs marking after the answer with this key, going round."""
        keys = list(self.groups)
        start = keys.index(after) + 1 if after in self.groups else 0
        free = (key for key in keys[start:] + keys[:start] if key not in taken)
        return next((group for key in free for group in self.groups[key] if group.is_open), None)

    def neighbours(self, group: AnswerGroup, taken: Collection[str]) -> list[AnswerGroup | None]:
        """The one before, and the one after."""
        every, same = list(self), self.groups[group.gist.key]
        whole = next(each for each in same if group.first in each.members)
        at = next(at for at, each in enumerate(every) if each is whole)
        return [
            next((g for g in side if g.gist.key not in taken and (g.is_due or g.is_done)), None)
            for side in (reversed(every[:at]), every[at + 1 :])
        ]

    def mark_to_offer(self, group: AnswerGroup) -> Mark | None:
        """That of others with the same answer. What was meant for one student is not offered."""
        same = self.groups[group.gist.key]
        twins = [twin for twin in same if twin.is_done and twin.mark.auto == group.mark.auto]
        for twin in sorted(twins, key=lambda twin: -len(twin.members)):
            if any(m.mark.decision and not m.mark.decision.is_exception for m in twin.members):
                return replace(twin.mark, extra=None)
        return None

    def marks(self) -> Iterator[Mark]:
        return (member.mark for group in self for member in group.members)

    def progress(self) -> tuple[int, int]:
        """Students whose answers are done, and all whose answers need a person."""
        return sum(self.done.values()), sum(self.due.values())

    def means(self) -> dict[str, tuple[int, float]]:
        """For each marker: how many students they marked, and their mean mark."""
        marks = defaultdict(list)
        for mark in (m.mark for group in self if group.is_done for m in group.members):
            if mark.decision:
                marks[mark.decision.by].append(mark.base or 0.0)
        return {name: (len(m), statistics.fmean(m)) for name, m in sorted(marks.items())}


def status(gist: Gist, mark: Mark) -> tuple[bool, bool]:
    """Whether an answer is due, and whether it is done. Code is done once it has been looked at."""
    if mark.holds:
        return True, False
    if mark.is_automatic:
        return gist.is_attempt and (mark.auto or 0) < mark.points, bool(mark.decision)
    return mark.auto is None, mark.manual is not None
