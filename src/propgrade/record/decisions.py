"""The entries of the log: what a person decided, and what they saw when they did.

They are stored under their tags, so a tag never changes and fields only grow.
"""

from datetime import datetime
from typing import NamedTuple

from msgspec import Struct

from propgrade.model.holds import Hold
from propgrade.record.rubric import Item, Rubric

FORMGRADER = "the formgrader"  # stands for whoever edited nbgrader's own tables


class Place(NamedTuple):
    notebook: str
    cell: str


class Answer(Struct, frozen=True, array_like=True):
    """Digests of what a marker judges in one cell."""

    text: str  # of what the student wrote
    outcome: str  # of that, and of how it fared in grading


class Seen(Struct, frozen=True, omit_defaults=True):
    """One answer, as a marker is shown it."""

    work: str  # digests: of the files that it is in,
    bundle: str  # and of the bundle that graded them
    answer: Answer
    points: float
    auto: float | None = None
    is_automatic: bool = False  # an exercise or a test, and not a question for a person


class Given(Struct, frozen=True, omit_defaults=True):
    """What a marker entered for one answer."""

    typed: float | None = None  # in place of the items' total
    items: tuple[Item, ...] = ()
    start: float = 0.0  # what the items' points are added to
    extra: float | None = None
    comment: str = ""


class Entry(Struct, kw_only=True, omit_defaults=True, tag_field="kind"):
    students: tuple[str, ...] = ()  # whom it is about; for a group's work, all of the group
    # The log fills in the rest.
    by: str = ""
    time: datetime | None = None
    action: str = ""  # shared by the entries that one command or one key made
    number: int = 0  # its place in the log


# About a student's work on one assignment


class WorkGraded(Entry, tag="graded"):
    """Not a decision: it shows in a student's history which work earned what."""

    work: str
    handed_in: datetime | None
    score: float | None  # the automatic marks; None if it could not be graded
    points: float


class MarkGiven(Entry, tag="mark"):
    place: Place
    seen: Seen
    given: Given
    comment_cell: str = ""  # where nbgrader keeps its comment; a test has no place of its own
    is_exception: bool = False  # meant for this student, and not for all with such an answer
    is_scale_unsure: bool = False  # the points changed, and it may be out of the new ones
    overrules: str = ""  # the other marker whose mark it replaced


class FlagRaised(Entry, tag="flag"):
    place: Place | None = None
    reason: str = ""


class GradeReleased(Entry, tag="release"):
    work: str
    holds: tuple[Hold, ...]


class TotalSet(Entry, tag="total"):
    score: float
    out_of: float
    reason: str
    work: str  # the digest of what had been handed in by then


class TotalCleared(Entry, tag="total cleared"):
    pass


# About a rubric


class RubricAdopted(Entry, tag="rubric"):
    """The author's rubric counts until markers first use or edit it. Then this copy does."""

    place: Place
    rubric: Rubric


class ItemPut(Entry, tag="item"):
    place: Place
    item: Item
    out_of: float
    is_new: bool = False  # added, and not edited


class ItemRemoved(Entry, tag="item removed"):
    place: Place
    item: Item


class AuthorsRubricSeen(Entry, tag="author's rubric seen"):
    place: Place
    authored: tuple[Item, ...]


# About a student, for the whole course


class StudentDropped(Entry, tag="drop"):
    pass


class StudentRestored(Entry, tag="restore"):
    pass


class StudentsDiffer(Entry, tag="different people"):
    pass


class StudentsMerged(Entry, tag="merge"):
    """All that has been decided about `old` is from now on about `new`."""

    old: str
    new: str


class ActionUndone(Entry, tag="undo"):
    undoes: str


RubricChange = RubricAdopted | ItemPut | ItemRemoved | AuthorsRubricSeen
AnyEntry = (
    WorkGraded
    | MarkGiven
    | FlagRaised
    | GradeReleased
    | TotalSet
    | TotalCleared
    | RubricChange
    | StudentDropped
    | StudentRestored
    | StudentsDiffer
    | StudentsMerged
    | ActionUndone
)
