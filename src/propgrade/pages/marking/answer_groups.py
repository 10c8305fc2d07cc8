"""One part's answers, sorted into groups that are each marked once."""

import statistics
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import NamedTuple

from propgrade.model.files import digest
from propgrade.pages.marking.answers import Gist
from propgrade.pages.marking.index import Index
from propgrade.pages.marking.parts import Part
from propgrade.record.marks import Mark, settle_mark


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
    """As the log had them when this was made.

    `like` names a submission. To save time, groups of other answers than its are then left out.
    """

    def __init__(self, index: Index, part: Part, like: str = "") -> None:
        self.part, self.order, answers = part, index.order[part], index.answers[part]
        students = sorted(index.students & answers.keys(), key=index.submissions.__getitem__)
        if like:
            keys = {answers[s][0].key for s in students if index.submissions[s] == like}
            students = [student for student in students if answers[student][0].key in keys]
        rubric, found = index.log.rubric(part.place, part.points), dict[object, AnswerGroup]()
        for student in students:
            gist, seen = answers[student]
            if part.is_automatic and seen.auto is None:  # its grader is at fault
                continue
            mark = settle_mark(part.place, seen, index.recorder.histories(student), rubric)
            member, flags = Member(student, index.submissions[student], mark), status(gist, mark)
            alike = gist.key, mark.auto, mark.content, flags
            if alike not in found:
                found[alike] = AnswerGroup(gist, [], *flags)
            found[alike].members.append(member)
        self.all = sorted(found.values(), key=self.position)

    def position(self, group: AnswerGroup) -> int:
        return self.order[group.gist.key]

    def holding(self, submission: str, alone: bool = False) -> AnswerGroup | None:
        """The group that a submission is in, with that one first; or that one by itself."""
        for group in self.all:
            for member in group.members:
                if member.id == submission:
                    others = [] if alone else [m for m in group.members if m is not member]
                    return replace(group, members=[member, *others])
        return None

    def next_open(self, after: str, taken: Collection[str]) -> AnswerGroup | None:
        """The first that needs marking after the answer with this key, going round."""
        start = self.order.get(after, -1)
        free = [group for group in self.all if group.is_open and group.gist.key not in taken]
        return next((g for g in free if self.position(g) > start), free[0] if free else None)

    def neighbours(self, group: AnswerGroup, taken: Collection[str]) -> list[AnswerGroup | None]:
        """The one before, and the one after."""
        shown = group.first.id
        at = next(at for at, g in enumerate(self.all) if any(m.id == shown for m in g.members))
        return [
            next((g for g in side if g.gist.key not in taken and (g.is_due or g.is_done)), None)
            for side in (reversed(self.all[:at]), self.all[at + 1 :])
        ]

    def mark_to_offer(self, group: AnswerGroup) -> Mark | None:
        """That of others with the same answer. What was meant for one student is not offered."""
        same = group.gist.key, group.mark.auto
        twins = [g for g in self.all if g.is_done and (g.gist.key, g.mark.auto) == same]
        for twin in sorted(twins, key=lambda twin: -len(twin.members)):
            if any(m.mark.decision and not m.mark.decision.is_exception for m in twin.members):
                return replace(twin.mark, extra=None)
        return None

    def progress(self) -> tuple[int, int]:
        """Students whose answers are done, and all whose answers need a person."""
        due = [group for group in self.all if group.is_due]
        return sum(len(g.members) for g in due if g.is_done), sum(len(g.members) for g in due)

    def means(self) -> dict[str, tuple[int, float]]:
        """For each marker: how many students they marked, and their mean mark."""
        marks = defaultdict(list)
        for mark in (m.mark for group in self.all if group.is_done for m in group.members):
            if mark.decision:
                marks[mark.decision.by].append(mark.base or 0.0)
        return {name: (len(m), statistics.fmean(m)) for name, m in sorted(marks.items())}


def status(gist: Gist, mark: Mark) -> tuple[bool, bool]:
    """Whether an answer is due, and whether it is done. Code is done once it has been looked at."""
    if mark.hold:
        return True, False
    if mark.is_automatic:
        return gist.is_attempt and (mark.auto or 0) < mark.points, bool(mark.decision)
    return mark.auto is None, mark.manual is not None
