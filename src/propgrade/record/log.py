"""The log of decisions. Entries are only ever added, and what stands is worked out from them."""

import getpass
import uuid
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar

import msgspec
from msgspec.structs import replace

from propgrade.model.course.times import now
from propgrade.record.decisions import (
    ActionUndone,
    AnyEntry,
    AuthorsRubricSeen,
    Entry,
    ItemPut,
    ItemRemoved,
    MarkGiven,
    Place,
    RubricAdopted,
    RubricChange,
    StudentsMerged,
)
from propgrade.record.gradebook.database import Database
from propgrade.record.rubric import Rubric

COURSE = ""  # in place of an assignment, for what holds in all of them
DECODER = msgspec.json.Decoder(AnyEntry)

Kind = TypeVar("Kind", bound=Entry)

# The entries about one id, oldest first. A person has several once their ids have been merged.
History = list[Entry]


def latest(histories: Iterable[History], *kinds: type[Kind]) -> list[Kind]:
    """The last entry of these kinds in each history, oldest first."""
    last = (next((e for e in reversed(each) if isinstance(e, kinds)), None) for each in histories)
    return in_order(entry for entry in last if entry)


def every(histories: Iterable[History], kind: type[Kind]) -> list[Kind]:
    return in_order(entry for each in histories for entry in each if isinstance(entry, kind))


def in_order(entries: Iterable[Kind]) -> list[Kind]:
    """Each once, although a group's entry is in the history of every member."""
    by_number = {entry.number: entry for entry in entries}
    return [by_number[number] for number in sorted(by_number)]


class Log:
    """One assignment's entries together with the course's, as they were when last read."""

    def __init__(
        self, db: Database, assignment: str = COURSE, skips: Sequence[type[Entry]] = ()
    ) -> None:
        """`skips` saves reading kinds of entry that the caller does not need."""
        self.db, self.assignment = db, assignment
        self.skipped = [str(kind.__struct_config__.tag) for kind in skips]
        self.entries: list[Entry] = []
        self.saved = 0  # the first so many are in the gradebook; the rest are only assumed
        self.start_again()
        self.catch_up()

    def histories(self, students: Iterable[str]) -> list[History]:
        """Less what has been undone."""
        return [history for student in students for history in self.by_student.get(student, ())]

    def about(self, students: Iterable[str]) -> list[Entry]:
        """All entries that bear on these students under any of their ids, undone or not."""
        ids, own = set(students), []
        for entry in reversed(self.entries):
            if not ids.isdisjoint(entry.students):
                own.append(entry)
            if isinstance(entry, StudentsMerged):
                ids = ids | {entry.old} if entry.new in ids else ids - {entry.old}
        numbers, items, actions = {entry.number for entry in own}, set[object](), set[str]()
        found = []
        for entry in self.entries:
            is_edit = (
                isinstance(entry, ItemPut | ItemRemoved) and (entry.place, entry.item.key) in items
            )
            is_undo = isinstance(entry, ActionUndone) and entry.undoes in actions
            if entry.number in numbers or is_edit or is_undo:
                found.append(entry)
                actions.add(entry.action)
                if isinstance(entry, MarkGiven):
                    items.update((entry.place, item.key) for item in entry.given.items)
        return found

    def present_id(self, student: str) -> str:
        """For one that an entry names, which may have been merged away since."""
        return student if student in self.by_student else self.merged.get(student, student)

    def rubric(self, place: Place, points: float) -> Rubric:
        return self.rubrics.get(place, Rubric()).out_of(points)

    def append(self, entries: Iterable[Entry], by: str) -> None:
        """As one action. The caller holds the transaction."""
        save(self.db, self.assignment, stamped(entries, by))
        self.catch_up()

    def assume(self, entries: Iterable[Entry], by: str) -> None:
        """As `append`, but for a reader: they are forgotten at the next `catch_up`."""
        last = self.entries[-1].number if self.entries else 0
        numbered = enumerate(stamped(entries, by), last + 1)
        self.take([replace(entry, number=number) for number, entry in numbered])

    def catch_up(self) -> None:
        """Reads what has been added since. If anything else differs, it reads all again."""
        last = self.entries[self.saved - 1] if self.saved else None
        first = last.number if last else 0
        wanted = [COURSE, self.assignment], self.skipped
        rows = self.db.log_rows(*wanted, first)
        new = [replace(DECODER.decode(text), number=number) for number, text in rows]
        if last:
            is_rolled_back = new[:1] != [last]
            if is_rolled_back or self.db.log_has_more(*wanted, self.saved + len(new) - 1):
                self.entries, self.saved = [], 0
                self.start_again()
                self.catch_up()
                return
            del new[0]
        if len(self.entries) > self.saved:
            self.entries = self.entries[: self.saved]
            self.start_again()
        self.take(new)
        self.saved = len(self.entries)

    def take(self, new: Sequence[Entry]) -> None:
        self.entries += new
        undone = {entry.undoes for entry in new if isinstance(entry, ActionUndone)}
        taken_back = (entry for entry in self.entries if entry.action in undone)
        if undone and any(isinstance(each, ActionUndone | StudentsMerged) for each in taken_back):
            self.start_again()
            return
        for entry in new:
            self.apply(entry)
        if undone:
            self.take_back(undone)

    def take_back(self, actions: set[str]) -> None:
        """As `start_again` but quicker, for actions that are neither an undo nor a merge."""
        self.undone |= actions
        for student, histories in list(self.by_student.items()):
            for history in histories:
                history[:] = [entry for entry in history if entry.action not in actions]
            if not any(histories):
                del self.by_student[student]
        self.rubrics.clear()
        for entry in self.standing():
            if not isinstance(entry, MarkGiven) or entry.given.items:
                self.apply_to_rubric(entry)

    def start_again(self) -> None:
        self.undone = undone_actions(self.entries)
        self.by_student: dict[str, list[History]] = defaultdict(list)
        self.rubrics: dict[Place, Rubric] = {}
        self.merged: dict[str, str] = {}  # each id that was merged away, and into which
        for entry in self.standing():
            self.apply(entry)

    def standing(self) -> Iterator[Entry]:
        return (entry for entry in self.entries if entry.action not in self.undone)

    def apply(self, entry: Entry) -> None:
        if isinstance(entry, StudentsMerged):
            self.by_student[entry.new] += self.by_student.pop(entry.old, [])
            self.merged = {o: entry.new if n == entry.old else n for o, n in self.merged.items()}
            self.merged[entry.old] = entry.new
            self.merged.pop(entry.new, None)
        self.apply_to_rubric(entry)
        for student in entry.students:
            self.by_student[student] = self.by_student[student] or [[]]
            for history in self.by_student[student]:
                history.append(entry)

    def apply_to_rubric(self, entry: Entry) -> None:
        if isinstance(entry, RubricChange | MarkGiven):
            self.rubrics |= rubric_after(entry, self.rubrics.get(entry.place))


def undone_actions(entries: Sequence[Entry]) -> set[str]:
    """An undo can itself be undone, so the latest is looked at first."""
    undone = set[str]()
    for entry in reversed(entries):
        if isinstance(entry, ActionUndone) and entry.action not in undone:
            undone.add(entry.undoes)
    return undone


def rubric_after(entry: RubricChange | MarkGiven, rubric: Rubric | None) -> dict[Place, Rubric]:
    """Empty if the entry changes no rubric."""
    match entry:
        case RubricAdopted():
            return {entry.place: entry.rubric}
        case ItemPut() if rubric and (entry.is_new or rubric.present_form([entry.item])):
            return {entry.place: rubric.out_of(entry.out_of).with_item(entry.item)}
        case ItemRemoved() if rubric:
            return {entry.place: rubric.without(entry.item.key)}
        case AuthorsRubricSeen() if rubric:
            return {entry.place: replace(rubric, authored=entry.authored)}
        case MarkGiven() if rubric and entry.given.items and rubric.used_from_full is None:
            return {entry.place: replace(rubric, used_from_full=entry.given.start > 0)}
    return {}


def user() -> str:
    """Who is running this command."""
    return f"{getpass.getuser()}, by command"


def stamped(entries: Iterable[Entry], by: str) -> list[Entry]:
    time, action = now().replace(microsecond=0), uuid.uuid4().hex[:16]
    return [replace(entry, by=by, time=time, action=action) for entry in entries]


def save(db: Database, assignment: str, entries: Iterable[Entry]) -> None:
    rows = [
        {
            "assignment": assignment,
            "kind": entry.__struct_config__.tag,
            "entry": msgspec.json.encode(replace(entry, number=0)).decode(),
        }
        for entry in entries
    ]
    db.insert("propgrade_log", rows)
