"""A rubric, and how its items become the gradebook's own mark and comment.

An answer has an item if its comment has that item's line. So the items show in the formgrader,
and follow a comment through resubmissions, reweightings and merges, with nothing to keep in step.
"""

from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import replace

from propgrade.model.files import digest

TICK = "☑ "  # starts an item's line


def rescaled(score: float, was: float, now: float) -> float:
    """The same share of other points."""
    return round(score * now / was, 6) if was else score


class Item(Struct, frozen=True):
    comment: str  # one line, unlike any other in the rubric
    points: float

    @property
    def id(self) -> str:
        """It changes with the item, so a page that shows the old one cannot give the new."""
        return digest(self.comment, float(self.points))[:12]


class Rubric(Struct, omit_defaults=True):
    """It is stored, so its fields only ever grow."""

    points: float = 0.0  # of its cell, when the items' points were set
    items: list[Item] = []
    counts_down: bool = False  # marks start from full, and not from 0
    authored: list[Item] = []  # the author's rubric, as markers last saw it
    comment_cell: str = ""  # the cell whose comment holds the items' lines

    def out_of(self, points: float) -> "Rubric":
        """After a reweighting, each item keeps its share, as each mark does."""
        items = [Item(i.comment, rescaled(i.points, self.points, points)) for i in self.items]
        return replace(self, points=points, items=items)

    def total(self, items: Iterable[Item], start: float | None = None) -> float:
        """The mark that these items give. Those of an exercise start from its automatic mark."""
        start = self.points * self.counts_down if start is None else start
        return round(min(max(start + sum(item.points for item in items), 0.0), self.points), 6)

    def split(self, comment: str) -> tuple[list[Item], str]:
        """The items in a comment, and the rest of it."""
        lines, known = comment.splitlines(), {TICK + item.comment: item for item in self.items}
        present = {line.strip() for line in lines}
        rest = "\n".join(line for line in lines if line.strip() not in known)
        return [item for line, item in known.items() if line in present], rest.strip()


def joined(items: Iterable[Item], comment: str) -> str:
    """The inverse of `Rubric.split`."""
    lines = "\n".join(TICK + item.comment for item in items)
    return f"{lines}\n\n{comment}".strip()


def only_takes_away(items: Iterable[Item]) -> bool:
    points = [item.points for item in items]
    return min(points, default=0) < 0 and max(points) <= 0
