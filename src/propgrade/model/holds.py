"""Why a grade waits for a person. `pages/holds.py` puts each reason into words."""

from enum import StrEnum

from msgspec import Struct


class Reason(StrEnum):
    """The values are stored, so they never change."""

    # Grading found it. The subject is an exercise, a test cell or a file.
    MISSING_LIBRARY = "missing library"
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
    UNREPEATABLE = "unrepeatable"

    # The marks that people gave may not fit.
    POINTS_CHANGED = "points changed"


class Hold(Struct, frozen=True, order=True, omit_defaults=True):
    """A release lifts the holds that are equal to those that the person saw."""

    reason: Reason
    subject: str = ""
    details: tuple[str, ...] = ()
