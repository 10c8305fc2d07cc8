"""Turns the obstacles that a failing answer met into holds."""

from collections.abc import Iterable

from propgrade.model.holds import Hold, Reason
from propgrade.model.policy import Obstacle

REASONS = {
    "library": Reason.MISSING_LIBRARY,
    "syntax": Reason.NEWER_SYNTAX,
    "file": Reason.MISSING_FILE,
    "limit": Reason.RESOURCE_LIMIT,
    "time": Reason.SLOW_STATEMENT,
    "command": Reason.SHELL_COMMAND,
    "ambiguous": Reason.RIGHT_ELSEWHERE,
    "absent": Reason.EXERCISE_ABSENT,
}


def holds_for(subject: str, obstacles: Iterable[Obstacle]) -> list[Hold]:
    """One for each kind of obstacle that a failing exercise or test met."""
    first: dict[Reason, str] = {}
    for kind, seen in obstacles:
        first.setdefault(REASONS.get(kind, Reason.REFUSED_BY_SANDBOX), seen.partition("\n")[0])
    return [Hold(reason, subject, (seen,) if seen else ()) for reason, seen in first.items()]
