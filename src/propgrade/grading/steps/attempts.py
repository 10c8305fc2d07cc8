"""Whether an answer with no repair is a real attempt."""

from typing import NamedTuple

from propgrade.grading.steps.matching import Work
from propgrade.grading.steps.operations import likeness, operations_in
from propgrade.model.bundle.contents import KnownWork


class Enough(NamedTuple):
    steps: float  # a mean over the worked cases
    share: float  # of one known answer's steps
    likeness: float  # to a right answer's code


# Filler meets a few steps by luck, but its code is unlike any right answer's. So the fewer steps
# an answer has, the more alike its code must be.
ENOUGH = [
    Enough(3.75, 0.5, 0),
    Enough(2.75, 0.5, 0.3),
    Enough(2.5, 0.3, 0.45),
    Enough(0.75, 0, 0.65),
]
COPIED = 0.8  # the likeness to another exercise's solution


def steps_of_attempt(work: Work, known: KnownWork, edits: int) -> tuple[int, int] | None:
    """The steps found and the steps in all. One for each edit is not the student's own."""
    own = operations_in(work.flow)
    alike = max((likeness(own, right) for right in known.operations), default=0)
    if any(likeness(own, other) > max(alike, COPIED) for other in known.of_other_exercises):
        return None
    reached = [
        (found - edits, total)
        for found, total in work.counts
        for least in ENOUGH
        if found - edits >= max(least.steps, least.share * total) and alike >= least.likeness
    ]
    best = max(reached, key=lambda count: count[0] / count[1], default=None)
    return (round(best[0]), round(best[1])) if best else None
