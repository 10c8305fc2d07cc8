"""What propgrade asks of an LMS. Each has one subclass of `System`, in `systems/`."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import TYPE_CHECKING

from propgrade.lms.archive import Entry
from propgrade.record.gradebook.facts import Traits
from propgrade.record.gradebook.people import Origin

if TYPE_CHECKING:
    from propgrade.lms.matching import Matcher
    from propgrade.lms.remote import Remote, RemoteWork
    from propgrade.lms.sheets import Column, Participant, Sheet


@dataclass
class Claim:
    """What one entry's name says."""

    key: str  # the LMS's own id for the student
    name: str
    file: tuple[str, ...]  # its path within the submission; empty if it is not a submitted file
    time: datetime | None = None  # with no zone attached, it is in the course's
    late: bool = False
    upload: int = 0
    prefix: str = ""  # the LMS wants the names of feedback files to start with this
    unread_time: str = ""  # a time that is stated, but unclear


Claims = list[tuple[Claim, Entry]]


@dataclass
class Download:
    system: System
    assignment: str
    notebooks: set[str]  # the names of the assignment's own
    claims: Claims = field(default_factory=list)
    texts: Claims = field(default_factory=list)  # a student's entries that are no submitted file
    unplaced: list[str] = field(default_factory=list)
    # Only an API gives the rest.
    remote: Remote | None = None
    works: list[RemoteWork] = field(default_factory=list)
    groups: list[list[str]] = field(default_factory=list)  # the keys of those who share work


def path_within(file: str | None, entry: Entry) -> tuple[str, ...]:
    """An LMS puts its own words before a file's name, or on a folder around it."""
    return (*filter(None, [file]), *entry.parts[1:])


def folder_name(name: str) -> str:
    return re.sub(r"[^\w.@'-]+", "_", name).strip("._-")[:50]


def keyed_name(origin: Origin) -> str:
    return folder_name(origin.name) + "_" + re.sub(r"\W", "_", origin.key)[-20:]


class System:
    """An LMS needs `name`, `claim`, `is_header`, `columns` and `row_keys`."""

    name: str  # it is stored, so it never changes
    traits = Traits()
    is_lms = True  # or else staff made the download, and its timestamp.txt files are theirs
    has_sheet_per_assignment = False
    accepts_extra_credit = True  # a grade above the maximum
    sheet_advice = ""  # said when a sheet has been filled in
    feedback_advice = ""  # said when feedback has been zipped

    # Downloads

    def claim(self, entry: Entry) -> Claim | None:
        """None if this system would not give an entry that name."""
        raise NotImplementedError

    def evidence(self, entries: Sequence[Entry]) -> int:
        """A download is taken for that of the system with the most."""
        return sum(self.claim(entry) is not None for entry in entries)

    def complete(self, download: Download) -> None:
        """Whatever needs all of the entries at once."""
        download.unplaced += [f"{entry}: typed text, not a file" for _, entry in download.texts]

    def connect(self, address: str) -> Remote | None:
        """The assignment at this address, if that is one of this system's."""
        return None

    # People

    def identity(self, origin: Origin) -> str | None:
        """What stays the same for a person from week to week, if anything does."""
        return origin.key

    def identities(self, origins: Sequence[Origin]) -> set[str]:
        """Those of one student, given their origins in the course's order."""
        return set(filter(None, map(self.identity, origins)))

    def student_id(self, origin: Origin) -> str | None:
        """The id of a person who is new to the roster. With None, their name gives one."""
        return None

    # Grade sheets

    def is_header(self, row: Sequence[str]) -> bool:
        raise NotImplementedError

    def is_student(self, sheet: Sheet, row: int) -> bool:
        return True

    def columns(self, sheet: Sheet) -> list[Column]:
        """Those that could be an assignment's."""
        raise NotImplementedError

    def imported_columns(self, sheet: Sheet) -> set[int]:
        """Those from which an upload takes grades."""
        return {column.index for column in sheet.columns}

    def row_keys(self, sheet: Sheet, row: int) -> Iterator[tuple[str, str]]:
        """What a `Matcher` can find a row by: a kind, such as "key" or "name", and a value."""
        raise NotImplementedError

    def participants(self, sheet: Sheet) -> dict[int, Participant]:
        """By row, where the sheet says more than who has which grade."""
        return {}

    def origin_for(self, origins: dict[str, Origin], assignment: str) -> Origin | None:
        """Of a student's origins in this system, the one by which their row is found."""
        known = filter(None, [origins.get(assignment), *origins.values()])
        return next(filter(self.identity, known), None)

    def rows_for(self, matcher: Matcher, student: str, origin: Origin) -> set[int]:
        return matcher.with_key(origin.key)
