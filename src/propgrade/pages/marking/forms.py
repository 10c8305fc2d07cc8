"""Reads what a marker typed."""

import re
import unicodedata
from dataclasses import dataclass, field

from werkzeug.datastructures import MultiDict

from propgrade.model.numbers import figure
from propgrade.model.submission.notebook import same_text
from propgrade.pages.marking.parts import Part
from propgrade.record.gradebook.given import Given
from propgrade.record.gradebook.rubric import Item, Rubric, joined

MAX_COMMENT = 10_000  # characters
MAX_ITEM = 500
MAX_EXTRA = 1000  # points
NUMBER = re.compile(r"[+-]?(\d{1,6}([.,]\d{0,9})?|[.,]\d{1,9})")


class Refused(Exception):
    """Nothing was changed. The message tells the marker why."""


def number_in(text: str, what: str, least: float, most: float) -> float | None:
    """A comma may be the decimal point. An empty box is None."""
    typed = re.sub("[−–]", "-", unicodedata.normalize("NFKC", text)).strip()
    if not typed:
        return None
    if NUMBER.fullmatch(typed) and least <= (value := float(typed.replace(",", "."))) <= most:
        return round(value, 6) + 0.0
    raise Refused(f"{what} must be a number from {least:g} to {most:g}, not “{text[:20]}”.")


def in_box(value: float | None) -> str:
    return "" if value is None else figure(value, 6)


@dataclass
class Draft:
    """The form, as the marker filled it in."""

    items: list[str] = field(default_factory=list)  # ids
    mark: str = ""  # typed, in place of the items' total
    extra: str = ""
    comment: str = ""

    @classmethod
    def posted(cls, form: MultiDict[str, str]) -> "Draft":
        return cls(form.getlist("item"), *(form.get(k, "") for k in ("mark", "extra", "comment")))

    @classmethod
    def of(cls, given: Given, rubric: Rubric, auto: float | None) -> "Draft":
        """`auto` is an exercise's automatic mark."""
        items, comment = rubric.split(given.comment)
        is_total = given.manual == mark_from(items, rubric, auto)
        mark = "" if is_total else in_box(given.manual)
        return cls([item.id for item in items], mark, in_box(given.extra), comment)

    def given(self, part: Part, rubric: Rubric, auto: float | None) -> Given:
        items = [item for item in rubric.items if item.id in self.items]
        comment = "\n".join(self.comment.splitlines()).strip()
        if len(items) < len(set(self.items)):
            raise Refused("An item that you chose has just been changed. Choose again.")
        if len(comment) > MAX_COMMENT:
            raise Refused(f"A comment can have {MAX_COMMENT:,} characters.")
        if (items or comment) and not part.comment_cell:
            raise Refused("This test follows no answer cell, so it has no place for a comment.")
        typed = number_in(self.mark, "The mark", 0, part.points)
        manual = mark_from(items, rubric, auto) if typed is None else typed
        if manual is None and not part.is_automatic:
            raise Refused("It has no mark yet. Choose an item, or press 0, F or M.")
        extra = number_in(self.extra, "Extra credit", 0, MAX_EXTRA)
        return Given(manual, extra or None, joined(items, comment.replace("\0", "")))


def mark_from(items: list[Item], rubric: Rubric, auto: float | None) -> float | None:
    """An exercise keeps its automatic mark, and follows regrades, unless an item has points."""
    is_marked = bool(items) if auto is None else any(item.points for item in items)
    return rubric.total(items, auto) if is_marked else None


def posted_item(form: MultiDict[str, str], part: Part) -> Item:
    comment = same_text(form.get("item_comment", "").replace("\0", ""))
    if not 0 < len(comment) <= MAX_ITEM:
        raise Refused(f"An item needs a comment, of up to {MAX_ITEM} characters.")
    points = number_in(form.get("item_points", ""), "Its points", -part.points, part.points)
    return Item(comment, points or 0.0)
