"""One part's answers, sorted into piles that are each marked once."""

import statistics
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

from propgrade.model.files import digest
from propgrade.pages.marking.answers import Answer, Index
from propgrade.pages.marking.parts import Part
from propgrade.record.gradebook.assignment import Gradebook
from propgrade.record.gradebook.given import Column, Entry, Given, Signature, marker_of


@dataclass(slots=True)
class Pile:
    """Students who have the same answer, and have been given the same for it."""

    answer: Answer
    entries: list[Entry]
    is_due: bool  # it is a written answer or failing code; not a blank, and not passing code
    is_done: bool

    @property
    def first(self) -> Entry:
        return self.entries[0]

    @property
    def given(self) -> Given:
        return self.first.given

    @property
    def is_open(self) -> bool:
        return self.is_due and not self.is_done

    @property
    def version(self) -> str:
        """A mark is saved only if this is still what the marker was shown."""
        return digest(self.answer.key, self.first.auto, tuple(self.given))


class Piles:
    """As the gradebook had them when this was made.

    `like` names a submission. To save time, piles of other answers than its may then be left out.
    """

    def __init__(self, book: Gradebook, index: Index, part: Part, like: str = "") -> None:
        self.part, self.order = part, index.order[part]
        self.column = Column(book, part.notebook, part.cell, part.comment_cell)
        answers, found = index.answers[part], dict[object, Pile]()
        own = answers.get(book.student_of(like)) if like else None
        students = [s for s, answer in answers.items() if answer.key == own.key] if own else []
        for entry in sorted(self.column.entries(students), key=lambda entry: entry.id):
            answer = answers.get(entry.student)
            is_faulty = part.is_automatic and entry.auto is None
            if not answer or is_faulty or entry.student not in index.students:
                continue
            is_done = self.is_done(entry, answer)
            if pile := found.get(alike := (answer.key, entry.auto, entry.given, is_done)):
                pile.entries.append(entry)
            else:
                found[alike] = Pile(answer, [entry], self.is_due(entry, answer), is_done)
        self.all = sorted(found.values(), key=self.position)

    def position(self, pile: Pile) -> int:
        return self.order[pile.answer.key]

    def is_due(self, entry: Entry, answer: Answer) -> bool:
        if self.part.is_automatic:
            return answer.is_attempt and (entry.auto or 0) < self.part.points
        return entry.auto is None

    def is_done(self, entry: Entry, answer: Answer) -> bool:
        """Code also counts if a marker has looked at this failure and let its mark stand."""
        if entry.given.manual is not None or not self.part.is_automatic:
            return entry.given.manual is not None
        signed = self.signatures.get(entry.student, ())
        return any(each.answer == answer.key and each.manual is None for each in signed)

    @cached_property
    def signatures(self) -> dict[str, list[Signature]]:
        return self.column.signatures()

    def marker(self, entry: Entry, signatures: dict[str, list[Signature]]) -> str:
        manual, extra, _ = entry.given
        return marker_of(signatures.get(entry.student, []), manual, extra, self.part.points)

    def markers(self, pile: Pile) -> list[str]:
        signatures = self.column.signatures(entry.student for entry in pile.entries)
        return sorted({self.marker(entry, signatures) for entry in pile.entries} - {""})

    def holding(self, submission: str, alone: bool = False) -> Pile | None:
        """The pile that a submission is in, with that one first; or that one by itself."""
        for pile in self.all:
            for entry in pile.entries:
                if entry.id == submission:
                    others = [] if alone else [e for e in pile.entries if e is not entry]
                    return Pile(pile.answer, [entry, *others], pile.is_due, pile.is_done)
        return None

    def next_open(self, after: str, taken: Collection[str]) -> Pile | None:
        """The first that needs marking after the answer with this key, going round."""
        start = self.order.get(after, -1)
        free = [pile for pile in self.all if pile.is_open and pile.answer.key not in taken]
        return next((p for p in free if self.position(p) > start), free[0] if free else None)

    def neighbours(self, pile: Pile, taken: Collection[str]) -> tuple[Pile | None, Pile | None]:
        at = next(at for at, other in enumerate(self.all) if pile.first in other.entries)
        before, after = (
            next((p for p in side if p.answer.key not in taken and (p.is_due or p.is_done)), None)
            for side in (reversed(self.all[:at]), self.all[at + 1 :])
        )
        return before, after

    def marked_twin(self, pile: Pile) -> Pile | None:
        """The same answer, from someone whose mark is already made."""
        same = pile.answer.key, pile.first.auto
        twins = [p for p in self.all if p.is_done and (p.answer.key, p.first.auto) == same]
        return max(twins, key=lambda other: len(other.entries), default=None)

    def progress(self) -> tuple[int, int]:
        """Students whose answers are done, and all whose answers need a person."""
        due = [pile for pile in self.all if pile.is_due]
        return sum(len(p.entries) for p in due if p.is_done), sum(len(p.entries) for p in due)

    def means(self) -> dict[str, tuple[int, float]]:
        """For each marker: how many students they marked, and their mean mark."""
        marks = defaultdict(list)
        for entry in (entry for pile in self.all if pile.is_done for entry in pile.entries):
            mark = entry.auto if entry.given.manual is None else entry.given.manual
            marks[self.marker(entry, self.signatures)].append(mark or 0.0)
        return {name: (len(m), statistics.fmean(m)) for name, m in sorted(marks.items()) if name}
