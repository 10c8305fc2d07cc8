"""A part's rubric, and what changing it does to marks. The caller holds the transaction.

The author's rubric counts until a marker uses or edits it. From then on the gradebook's copy does.
"""

from collections import defaultdict

from msgspec.structs import replace

from propgrade.gradebook.assignment import Gradebook
from propgrade.gradebook.facts import EarlierMarks, Facts, Rubrics
from propgrade.gradebook.given import Column, Entry, Given
from propgrade.gradebook.rubric import Item, Rubric, joined, only_takes_away, rescaled
from propgrade.marking.forms import Refused, mark_from
from propgrade.marking.parts import Part

MAX_ITEMS = 40


def rubric_of(book: Gradebook, part: Part) -> Rubric:
    stored = Facts(book.db, book.name, student="").get(Rubrics).cells
    if rubric := stored.get(part.notebook, {}).get(part.cell):
        return rubric.out_of(part.points)
    counts_down = only_takes_away(part.authored)
    return Rubric(part.points, part.authored, counts_down, part.authored, part.comment_cell)


def keep(book: Gradebook, part: Part, rubric: Rubric) -> None:
    facts = Facts(book.db, book.name, student="")
    (rubrics := facts.get(Rubrics)).cells.setdefault(part.notebook, {})[part.cell] = rubric
    facts.put(rubrics)


def is_outdated(rubric: Rubric, part: Part) -> bool:
    """Whether the author has edited their rubric since markers last saw it."""
    return not part.problem and part.authored not in (rubric.authored, rubric.items)


def change_item(book: Gradebook, part: Part, old_id: str, new: Item | None) -> list[str]:
    """Adds, changes or removes an item. Gives the students whose marks or comments changed."""
    before, column = rubric_of(book, part), Column(book, *part.place[1:], part.comment_cell)
    old = next((item for item in before.items if item.id == old_id), None)
    if not old and (old_id or not new):
        raise Refused("Someone has just changed that item. Look at it again.")
    if not part.comment_cell:
        raise Refused("This test follows no answer cell, so it has no place for a comment.")
    if new and any(item.comment == new.comment for item in before.items if item != old):
        raise Refused("The rubric already has an item with that comment.")
    if not old and len(before.items) >= MAX_ITEMS:
        raise Refused(f"A rubric can have {MAX_ITEMS} items.")
    items = swapped(before.items, old, new) if old else [*before.items, *filter(None, [new])]
    after, entries = replace(before, items=items), column.entries()
    if not any(before.split(entry.given.comment)[0] for entry in entries):
        after.counts_down = only_takes_away(items)  # once it is in use, its start stays
    keep(book, part, after)
    if not old:
        return []
    change = Change(part, before, after, old, new)
    change.earlier_marks(Facts(book.db, book.name, kind=EarlierMarks.__name__), entries)
    return change.present_marks(column, entries)


def swapped(items: list[Item], old: Item, new: Item | None) -> list[Item]:
    return list(filter(None, (new if item == old else item for item in items)))


class Change:
    """Of one item, for everyone who has it."""

    def __init__(
        self, part: Part, before: Rubric, after: Rubric, old: Item, new: Item | None
    ) -> None:
        self.part, self.before, self.after, self.old, self.new = part, before, after, old, new

    def applied(self, given: Given, auto: float | None) -> Given:
        """A typed mark moves by as much as the items' total does."""
        had, comment = self.before.split(given.comment)
        if self.old not in had:
            return given
        has, auto = swapped(had, self.old, self.new), auto if self.part.is_automatic else None
        manual = given.manual
        if manual == mark_from(had, self.before, auto):
            manual = mark_from(has, self.after, auto)  # with no item left, it needs marking again
        elif manual is not None:
            shift = self.after.total(has, auto) - self.before.total(had, auto)
            manual = round(min(max(manual + shift, 0.0), max(manual, self.part.points)), 6)
        return Given(manual, given.extra, joined(has, comment))

    def present_marks(self, column: Column, entries: list[Entry]) -> list[str]:
        """Each stays its marker's."""
        alike, signatures, changed = defaultdict(list), column.signatures(), []
        for entry in entries:
            alike[entry.given, entry.auto].append(entry)
        for (given, auto), same in alike.items():
            if (now := self.applied(given, auto)) == given:
                continue
            column.give(same, now)
            changed += [entry.student for entry in same]
            for entry in same if now.manual != given.manual else ():
                signed = signatures.get(entry.student, [])
                fitting = [s for s in signed if s.fits(given.manual, given.extra, self.part.points)]
                if fitting:
                    moved = replace(fitting[-1], manual=now.manual, points=self.part.points)
                    column.set_signatures(entry.student, [*signed, moved])
        return changed

    def earlier_marks(self, facts: Facts, entries: list[Entry]) -> None:
        """Those set aside for a resubmission, which return if the old answer does."""
        part, autos = self.part, {entry.student: entry.auto for entry in entries}
        for student, earlier in facts.all(EarlierMarks).items():
            own = [mark for mark in earlier.marks if mark.notebook == part.notebook]
            scored = [mark for mark in own if mark.cell == part.cell]
            for said in (mark for mark in own if mark.cell == part.comment_cell):
                # An exercise's mark and comment are set aside apart, under two cells.
                mark = said if not part.is_automatic else scored.pop(0) if scored else None
                manual = mark and mark.manual and rescaled(mark.manual, mark.points, part.points)
                given = Given(manual if mark else None, None, said.comment)
                if (now := self.applied(given, autos.get(student))) != given:
                    said.comment = now.comment
                    if mark:
                        mark.manual, mark.points = now.manual, part.points
            facts.put(earlier, student)
