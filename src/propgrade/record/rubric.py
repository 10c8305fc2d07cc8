"""A rubric: the items that markers choose from, each with points and a comment."""

from collections.abc import Iterable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from propgrade.model.files import digest

TICK = "☑ "  # starts an item's line in nbgrader's comment


def rescaled(score: float, was: float, now: float) -> float:
    """The same share of other points."""
    return round(score * now / was, 6) if was else score


class Item(Struct, frozen=True):
    key: str  # stays the same when the item is edited
    comment: str  # one line, unlike any other in the rubric
    points: float

    @classmethod
    def authored(cls, comment: str, points: float) -> "Item":
        return cls(digest(comment)[:12], comment, float(points))

    @property
    def version(self) -> str:
        """It changes with the item, so a page that shows the old one cannot give the new."""
        return digest(self.comment, float(self.points))[:12]


class Rubric(Struct, frozen=True):
    points: float = 0.0  # of its cell, when the items' points were set
    items: tuple[Item, ...] = ()
    authored: tuple[Item, ...] = ()  # the author's rubric, as markers last saw it
    used_from_full: bool | None = None  # where marks started when an item was first given

    @property
    def start(self) -> float:
        """A rubric that only takes points away starts from full. Once in use, its start stays."""
        points = [item.points for item in self.items]
        only_takes_away = min(points, default=0) < 0 and max(points) <= 0
        from_full = only_takes_away if self.used_from_full is None else self.used_from_full
        return self.points if from_full else 0.0

    def out_of(self, points: float) -> "Rubric":
        """After a reweighting, each item keeps its share, as each mark does."""
        if points == self.points:
            return self
        items = (replace(i, points=rescaled(i.points, self.points, points)) for i in self.items)
        return replace(self, points=points, items=tuple(items))

    def with_item(self, new: Item) -> "Rubric":
        """In place of the item with the same key, or else at the end."""
        items = {item.key: item for item in self.items} | {new.key: new}
        return replace(self, items=tuple(items.values()))

    def without(self, key: str) -> "Rubric":
        return replace(self, items=tuple(item for item in self.items if item.key != key))

    def present_form(self, given: Sequence[Item]) -> tuple[Item, ...]:
        """Items that were once given, as they now stand. Those since removed are left out."""
        keys = {item.key for item in given}
        return tuple(item for item in self.items if item.key in keys)

    def split(self, comment: str) -> tuple[tuple[Item, ...], str]:
        """The items in one of nbgrader's comments, and the rest of it."""
        lines, known = comment.splitlines(), {TICK + item.comment: item for item in self.items}
        present = {line.strip() for line in lines}
        rest = "\n".join(line for line in lines if line.strip() not in known)
        return tuple(item for line, item in known.items() if line in present), rest.strip()


def joined(items: Iterable[Item], comment: str) -> str:
    """The inverse of `Rubric.split`."""
    lines = "\n".join(TICK + item.comment for item in items)
    return f"{lines}\n\n{comment}".strip()
