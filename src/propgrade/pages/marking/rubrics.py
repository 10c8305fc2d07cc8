"""A part's rubric, and what changing it does to marks. The caller holds the transaction.

The author's rubric counts until a marker uses or edits it. From then on the gradebook's copy does.
"""

from collections import defaultdict

from msgspec.structs import replace

from propgrade.pages.marking.forms import Refused, mark_from
from propgrade.pages.marking.parts import Part
from propgrade.record.gradebook.assignment import Gradebook
from propgrade.record.gradebook.facts import EarlierMark, EarlierMarks, Facts, Rubrics
from propgrade.record.gradebook.given import Column, Entry, Given, signature_of
from propgrade.record.gradebook.rubric import Item, Rubric, joined, only_takes_away, rescaled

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
    facts = Facts(book.db, book.name, kind=EarlierMarks.stored_as)
    change.earlier_marks(column, entries, facts)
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
        alike, changed = defaultdict(list), []
        for entry in entries:
            alike[entry.given, entry.auto].append(entry)
        for (given, auto), same in alike.items():
            if (now := self.applied(given, auto)) != given:
                students = [entry.student for entry in same]
                column.give(same, now)
                self.move_signatures(column, students, given, now)
                changed += students
        return changed

    def earlier_marks(self, column: Column, entries: list[Entry], facts: Facts) -> None:
        """Those set aside for a resubmission, which return if the old answer does."""
        part, autos = self.part, {entry.student: entry.auto for entry in entries}
        for student, earlier in facts.all(EarlierMarks).items():
            own = [mark for mark in earlier.marks if mark.notebook == part.notebook]
            scored = iter([mark for mark in own if mark.cell == part.cell])
            for said in (mark for mark in own if mark.cell == part.comment_cell):
                # An exercise's mark and its comment are set aside under two cells.
                mark = next(scored, EarlierMark(part.notebook, part.cell, part.points))
                manual = mark.manual and rescaled(mark.manual, mark.points, part.points)
                given = Given(manual, mark.extra, said.comment)
                if (now := self.applied(given, autos.get(student))) != given:
                    mark.manual, mark.points, said.comment = now.manual, part.points, now.comment
                    self.move_signatures(column, [student], given, now)
            facts.put(earlier, student)

    def move_signatures(self, column: Column, students: list[str], was: Given, now: Given) -> None:
        """A mark stays its marker's."""
        points = self.part.points
        for student, signed in column.signatures(students).items():
            if own := signature_of(signed, was.manual, was.extra, points):
                moved = replace(own, manual=now.manual, points=points)
                column.set_signatures(student, [*signed, moved])
