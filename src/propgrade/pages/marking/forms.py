"""Reads what a marker typed."""

from dataclasses import dataclass, field

from werkzeug.datastructures import MultiDict

from propgrade.model.numbers import figure, read_number
from propgrade.model.submission.notebook import same_text
from propgrade.pages.marking.parts import Part
from propgrade.record.decisions import Given, Seen
from propgrade.record.marks import MAX_EXTRA, Mark, entered, manual_mark, start_of
from propgrade.record.rubric import Rubric

MAX_COMMENT = 10_000  # characters
MAX_LINE = 500  # of an item, or of the reason for a flag or a total


class Refused(Exception):
    """Nothing was changed. The message tells the marker why."""


class Changed(Refused):
    """The answer or its mark is not what the marker was shown. They may save all the same."""


def number_in(text: str, what: str, least: float, most: float) -> float | None:
    """An empty box is None."""
    if not text.strip():
        return None
    if (value := read_number(text)) is not None and least <= value <= most:
        return round(value, 6) + 0.0
    raise Refused(f"{what} must be a number from {least:g} to {most:g}, not “{text[:20]}”.")


def in_box(value: float | None) -> str:
    return "" if value is None else figure(value, 6)


@dataclass
class Draft:
    """The form, as the marker filled it in."""

    items: list[str] = field(default_factory=list)  # their versions
    mark: str = ""  # typed, in place of the items' total
    extra: str = ""
    comment: str = ""

    @classmethod
    def posted(cls, form: MultiDict[str, str]) -> "Draft":
        return cls(form.getlist("item"), *(form.get(k, "") for k in ("mark", "extra", "comment")))

    @classmethod
    def of(cls, given: Given) -> "Draft":
        items = [item.version for item in given.items]
        return cls(items, in_box(given.typed), in_box(given.extra), given.comment)

    @classmethod
    def for_mark(cls, mark: Mark, rubric: Rubric) -> "Draft":
        return cls.of(entered(mark.seen, rubric, mark))

    def given(self, rubric: Rubric, seen: Seen) -> Given:
        items = tuple(item for item in rubric.items if item.version in self.items)
        comment = several_lines(self.comment)
        if len(items) < len(set(self.items)):
            raise Refused("An item that you chose has just been changed. Choose again.")
        if len(comment) > MAX_COMMENT:
            raise Refused(f"A comment can have {MAX_COMMENT:,} characters.")
        typed = number_in(self.mark, "The mark", 0, seen.points)
        extra = number_in(self.extra, "Extra credit", 0, MAX_EXTRA)
        given = Given(typed, items, start_of(seen, rubric), extra or None, comment)
        if manual_mark(given, seen, items) is None and not seen.is_automatic:
            raise Refused("It has no mark yet. Choose an item, or press 0, F or M.")
        return given


def several_lines(text: str) -> str:
    return "\n".join(text.replace("\0", "").splitlines()).strip()


def one_line(text: str) -> str:
    return same_text(text.replace("\0", ""))


def posted_item(form: MultiDict[str, str], part: Part) -> tuple[str, float]:
    """Its comment and its points."""
    comment = one_line(form.get("item_comment", ""))
    if not 0 < len(comment) <= MAX_LINE:
        raise Refused(f"An item needs a comment, of up to {MAX_LINE} characters.")
    points = number_in(form.get("item_points", ""), "Its points", -part.points, part.points)
    return comment, points or 0.0


def reason_in(form: MultiDict[str, str]) -> str:
    if len(reason := one_line(form.get("reason", ""))) > MAX_LINE:
        raise Refused(f"The reason can have {MAX_LINE} characters.")
    return reason


def posted_total(form: MultiDict[str, str]) -> tuple[float, str]:
    """Its score, which may be more than the points, and its reason."""
    if (score := read_number(form.get("score", ""))) is None or score < 0:
        raise Refused("The total must be a number, 0 or more.")
    if not (reason := reason_in(form)):
        raise Refused("Give a reason for the total. The student sees it on their page.")
    return score, reason


def scale_of(rubric: Rubric) -> str:
    """A form sends it back, to show what its mark was out of."""
    return f"{rubric.start:g} of {rubric.points:g}"
