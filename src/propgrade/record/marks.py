"""Works out one cell's mark from its automatic mark and from all that markers have given it.

A marker's mark belongs to an answer and to the people whose answer it was. It counts whenever one
of those people has that answer, and waits in the log when they do not.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from propgrade.model.holds import Hold, Reason
from propgrade.record.decisions import Given, MarkGiven, Place, Seen
from propgrade.record.log import History, in_order
from propgrade.record.rubric import Item, Rubric, rescaled

MAX_EXTRA = 1000  # points of extra credit


@dataclass(slots=True)
class Mark:
    seen: Seen  # the answer as it is now
    manual: float | None = None
    extra: float | None = None
    items: tuple[Item, ...] = ()
    comment: str = ""
    decision: MarkGiven | None = None  # the one that all these come from
    earlier: MarkGiven | None = None  # failing that, the last for another answer
    holds: tuple[Hold, ...] = ()

    @property
    def points(self) -> float:
        return self.seen.points

    @property
    def auto(self) -> float | None:
        return self.seen.auto

    @property
    def is_automatic(self) -> bool:
        return self.seen.is_automatic

    @property
    def base(self) -> float | None:
        """Without extra credit."""
        return self.auto if self.manual is None else self.manual

    @property
    def score(self) -> float | None:
        return None if self.base is None else self.base + (self.extra or 0)

    @property
    def has_points(self) -> bool:
        """Whether a person gave it any."""
        return self.manual is not None or bool(self.extra)

    @property
    def content(self) -> tuple[object, ...]:
        """All that the student would see of a marker's work."""
        return self.manual, self.extra, self.items, self.comment


def settle_mark(place: Place, now: Seen, histories: Iterable[History], rubric: Rubric) -> Mark:
    fitting, last = [], []
    for history in histories:
        given = [e for e in history if isinstance(e, MarkGiven) and e.place == place]
        fitting += [each for each in given if is_same_answer(each.seen, now)][-1:]
        last += given[-1:]
    if not fitting:
        return lapsed(place, now, in_order(last), rubric) if last else Mark(now)
    marks = [applied(decision, now, rubric) for decision in in_order(fitting)]
    scored = [mark for mark in marks if mark.score is not None]
    mark = (scored or marks)[-1]
    mark.holds = tuple(filter(None, [conflict_in(scored), doubt_about(mark)]))
    return mark


def conflict_in(marks: Sequence[Mark]) -> Hold | None:
    """Marks for one answer, each the last of somebody who now shares it."""
    scores = [mark.score or 0 for mark in marks]
    if not is_less(min(scores, default=0), max(scores, default=0)):
        return None
    rivals = [mark.decision for mark in marks if mark.decision]
    details = ", ".join(map(as_given, rivals)), *(rival.action for rival in rivals)
    return Hold(Reason.MARKS_CONFLICT, rivals[0].place.cell, details)


def is_same_answer(then: Seen, now: Seen) -> bool:
    """The same code that fares differently under the same graders was mended somewhere else."""
    if then.work == now.work or then.answer.outcome == now.answer.outcome:
        return True
    return then.answer.text == now.answer.text and then.bundle != now.bundle


def applied(decision: MarkGiven, now: Seen, rubric: Rubric) -> Mark:
    """With the rubric and the points as they are now. Extra credit was never a share of those."""
    given, then = decision.given, decision.seen
    manual = manual_mark(given, then, rubric.out_of(then.points).present_form(given.items))
    if manual is not None:
        manual = rescaled(manual, then.points, now.points)
    items = rubric.out_of(now.points).present_form(given.items)
    return Mark(now, manual, given.extra, items, given.comment, decision)


def manual_mark(given: Given, seen: Seen, items: Sequence[Item]) -> float | None:
    """With `items` in place of those given. A typed mark moves by as much as their total does."""
    if given.typed is None:
        return from_items(items, given.start, seen)
    shift = total(items, given.start, seen) - total(given.items, given.start, seen)
    least, most = min(given.typed, 0.0), max(given.typed, seen.points)  # nbgrader allows any
    return round(min(max(given.typed + shift, least), most), 6)


def from_items(items: Sequence[Item], start: float, seen: Seen) -> float | None:
    """An exercise keeps its automatic mark, and follows regrades, unless an item has points."""
    is_marked = any(item.points for item in items) if seen.is_automatic else bool(items)
    return total(items, start, seen) if is_marked else None


def total(items: Iterable[Item], start: float, seen: Seen) -> float:
    return round(min(max(start + sum(item.points for item in items), 0.0), seen.points), 6)


def start_of(seen: Seen, rubric: Rubric) -> float:
    """What items are added to."""
    return (seen.auto or 0.0) if seen.is_automatic else rubric.start


def entered(seen: Seen, rubric: Rubric, mark: Mark) -> Given:
    """What a marker would enter to give this mark."""
    start = start_of(seen, rubric)
    is_total = mark.manual == from_items(mark.items, start, seen)
    return Given(None if is_total else mark.manual, mark.items, start, mark.extra, mark.comment)


def doubt_about(mark: Mark) -> Hold | None:
    """Why a mark that fits its answer may no longer be what its marker meant."""
    decision = mark.decision
    if not decision or mark.manual is None:
        return None
    then, cell = decision.seen, decision.place.cell
    if decision.is_scale_unsure:
        return Hold(Reason.POINTS_CHANGED, cell, (as_given(decision),))
    if not mark.is_automatic or mark.auto is None or then.auto is None:
        return None
    auto_then = rescaled(then.auto, then.points, mark.points)
    is_overtaken, was_deduction = is_less(mark.manual, mark.auto), is_less(mark.manual, auto_then)
    if (is_overtaken or was_deduction) and not math.isclose(mark.auto, auto_then, abs_tol=1e-4):
        details = as_given(decision), f"{mark.auto / mark.points:.0%}", decision.action
        return Hold(Reason.AUTOMATIC_MARK_MOVED, cell, details)
    return None


def lapsed(place: Place, now: Seen, earlier: Sequence[MarkGiven], rubric: Rubric) -> Mark:
    """An answer that has changed since it was marked. With no automatic mark, it just waits."""
    mark = Mark(now, earlier=earlier[-1])
    for decision in earlier:
        was = applied(decision, decision.seen, rubric)
        if now.auto is not None and was.has_points and not is_simply_fixed(was, now):
            mark.earlier = decision
            mark.holds += (Hold(Reason.MARKED_ANSWER_CHANGED, place.cell, (decision.action,)),)
    return mark


def is_simply_fixed(was: Mark, now: Seen) -> bool:
    """Full marks need nobody, unless the marker gave extra or took marks off passing code."""
    if was.extra or is_less(now.auto or 0, now.points):
        return False
    was_passing = was.auto is None or not is_less(was.auto, was.points)
    return not (was_passing and is_less(was.base or 0, was.points))


def is_less(one: float, other: float) -> bool:
    """By more than rescaling can round."""
    return one < other - 1e-4


def as_given(decision: MarkGiven) -> str:
    """For a hold's details: figures that no later change moves, such as `3 of 4 (Tam)`."""
    given, seen = decision.given, decision.seen
    manual = manual_mark(given, seen, given.items)
    base = (seen.auto or 0) if manual is None else manual
    extra = f" + {given.extra:g}" if given.extra else ""
    return f"{base:g}{extra} of {seen.points:g}" + (f" ({decision.by})" if decision.by else "")
