"""Why a grade waits for a person. `pages/holds.py` puts each reason into words."""

from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple

from msgspec import Struct


class Reason(StrEnum):
    """The values are stored, so they never change."""

    # Grading found it. The subject is an exercise, a test cell or a file.
    MISSING_LIBRARY = "missing library"
    OTHER_VERSION = "other version"
    RIGHT_WITH_OLDER = "right with older"
    NEWER_SYNTAX = "newer syntax"
    MISSING_FILE = "missing file"
    RESOURCE_LIMIT = "resource limit"
    SLOW_STATEMENT = "slow statement"
    SHELL_COMMAND = "shell command"
    REFUSED_BY_SANDBOX = "refused by sandbox"
    RIGHT_ELSEWHERE = "right elsewhere"
    EXERCISE_ABSENT = "exercise absent"
    RIVAL_FILES = "rival files"
    FILE_REPLACED = "file replaced"
    ANSWER_MISPLACED = "answer misplaced"
    OTHER_FILES = "other files"
    NOTEBOOK_MISSING = "notebook missing"
    BROKEN_TEST = "broken test"
    HANDOUT_CHANGED = "handout changed"
    STUB_FILE_MISSING = "stub file missing"
    STUB_FILE_FAILS = "stub file fails"
    UNREPEATABLE = "unrepeatable"

    # It is not clear which hand-in counts. The details say which attempt is held.
    COLLECT_UNFINISHED = "collect unfinished"
    ATTEMPTS_UNORDERED = "attempts unordered"
    ATTEMPT_DATES_UNCLEAR = "attempt dates unclear"
    HANDED_IN_AGAIN = "handed in again"
    GROUP_RIVALS = "group rivals"

    # It is not clear how late a hand-in was. The details are as above.
    TIME_UNCLEAR = "time unclear"
    TIMESTAMP_UNREADABLE = "timestamp unreadable"
    TIME_IN_SHEET = "time in sheet"
    SHEET_OLDER = "sheet older"
    LATE_WITHOUT_TIME = "late without time"
    LATE_WITHOUT_DUE = "late without due"
    DUE_DISPUTED = "due disputed"

    # The student may have seen answers before they handed in.
    AFTER_SOLUTIONS = "after solutions"
    PERHAPS_AFTER_SOLUTIONS = "perhaps after solutions"
    AFTER_FEEDBACK = "after feedback"

    # Grading gave no mark, and a person gave one in its place.
    UNGRADABLE = "ungradable"

    # What people decided may no longer fit. The subject of a mark is its cell.
    FLAGGED = "flagged"
    POINTS_CHANGED = "points changed"
    MARKED_ANSWER_CHANGED = "marked answer changed"
    AUTOMATIC_MARK_MOVED = "automatic mark moved"
    MARKS_CONFLICT = "marks conflict"
    TOTALS_CONFLICT = "totals conflict"
    WORK_CHANGED_SINCE_TOTAL = "work changed since total"

    # The grade depends on something else that is not settled. The subject says what.
    SAME_PERSON = "same person"
    GRACE_DAYS_UNSURE = "grace days unsure"


class Hold(Struct, frozen=True, order=True, omit_defaults=True):
    """A release lifts the holds that are equal to those that the person saw."""

    reason: Reason
    subject: str = ""
    details: tuple[str, ...] = ()


class Obstacle(NamedTuple):
    """Something other than the student's work that may have made an answer fail."""

    reason: Reason
    seen: str = ""


def holds_for(subject: str, obstacles: Iterable[Obstacle]) -> list[Hold]:
    """One for each kind of obstacle that a failing exercise or test met."""
    first: dict[Reason, str] = {}
    for reason, seen in obstacles:
        first.setdefault(reason, seen.partition("\n")[0])
    return [Hold(reason, subject, (seen,) if seen else ()) for reason, seen in first.items()]
