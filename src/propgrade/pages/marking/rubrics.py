"""A part's rubric, and markers' changes to it. The caller holds the transaction.

The author's rubric counts until a marker uses or edits it. From then on the log's copy does.
"""

import uuid
from typing import NamedTuple

from propgrade.pages.marking.actions import decide
from propgrade.pages.marking.forms import Refused
from propgrade.pages.marking.index import Index
from propgrade.pages.marking.parts import Part
from propgrade.record.decisions import AuthorsRubricSeen, ItemPut, ItemRemoved, RubricAdopted
from propgrade.record.marks import applied
from propgrade.record.rubric import Item, Rubric

MAX_ITEMS = 40


class Use(NamedTuple):
    students: int  # who have an item
    only_mark: int  # of those, who would have no mark without it


def rubric_of(index: Index, part: Part) -> Rubric:
    if part.place in index.log.rubrics:
        return index.log.rubric(part.place, part.points)
    return Rubric(part.points, part.authored, part.authored)


def adopt(index: Index, part: Part, marker: str) -> None:
    if part.place not in index.log.rubrics:
        index.log.append([RubricAdopted(part.place, rubric_of(index, part))], marker)


def is_outdated(rubric: Rubric, part: Part) -> bool:
    """Whether the author has edited their rubric since markers last saw it."""
    seen = [[item.version for item in items] for items in (rubric.authored, rubric.items)]
    return not part.problem and [item.version for item in part.authored] not in seen


def keep_ours(index: Index, part: Part, marker: str) -> None:
    adopt(index, part, marker)
    index.log.append([AuthorsRubricSeen(part.place, part.authored)], marker)


def item_shown(index: Index, part: Part, version: str) -> Item:
    for item in rubric_of(index, part).items:
        if item.version == version:
            return item
    raise Refused("Someone has just changed that item. Look at it again.")


def use_of(index: Index, part: Part, item: Item) -> Use:
    marks = [m for m in index.groups(part).marks() if any(i.key == item.key for i in m.items)]
    rest = rubric_of(index, part).without(item.key)
    without = [applied(mark.decision, mark.seen, rest) for mark in marks if mark.decision]
    return Use(len(marks), sum(mark.score is None for mark in without))


def put_item(
    index: Index, part: Part, old: Item | None, comment: str, points: float, marker: str
) -> tuple[Item, list[str]]:
    """Adds or edits an item. Gives it, and the students who may have it."""
    items = rubric_of(index, part).items
    if any(item.comment == comment for item in items if item != old):
        raise Refused("The rubric already has an item with that comment.")
    if not old and len(items) >= MAX_ITEMS:
        raise Refused(f"A rubric can have {MAX_ITEMS} items.")
    adopt(index, part, marker)
    item = Item(old.key if old else uuid.uuid4().hex[:12], comment, points)
    return item, decide(index, [ItemPut(part.place, item, part.points, not old)], marker)


def remove_item(index: Index, part: Part, item: Item, marker: str) -> list[str]:
    adopt(index, part, marker)
    return decide(index, [ItemRemoved(part.place, item)], marker)
