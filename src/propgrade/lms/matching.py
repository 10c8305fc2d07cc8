"""Which row of a sheet is which student's. Where two fit, neither is chosen."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from propgrade.lms.sheets import Sheet, plain_words
from propgrade.record.gradebook.people import Origin
from propgrade.record.roster.roster import Roster

EMAILS = ("email", "email address")
IDS = (
    *("id", "sis user id", "sis login id", "integration id", "username", "student id"),
    *("orgdefinedid", "id number"),
)


def key_of(text: str) -> str:
    """Without the # or ' that may come before an id, or the zeros that a spreadsheet drops."""
    text = unicodedata.normalize("NFC", text).strip().lstrip("#'").casefold()
    return re.sub(r"^0*(\d+?)(?:[.,]0+)?$", r"\1", text)


def name_of(text: str) -> str:
    return " ".join(sorted(plain_words(text).split()))


class Matcher:
    def __init__(self, sheet: Sheet, roster: Roster) -> None:
        self.sheet, self.system, self.roster = sheet, sheet.system, roster
        self.index: dict[tuple[str, str], set[int]] = defaultdict(set)
        for row in sheet.students:
            for kind, key in self.row_keys(row):
                if key:
                    self.index[kind, key].add(row)

    def row_keys(self, row: int) -> Iterator[tuple[str, str]]:
        emails = self.sheet.cells(row, *EMAILS)
        if person := self.sheet.participants.get(row):
            emails.append(person.email)
            yield from (("team", team) for team in person.teams)
        usernames = [email.partition("@")[0] for email in emails]
        for text in *self.sheet.cells(row, *IDS), *emails, *usernames:
            yield "any", key_of(text)
        yield from self.system.row_keys(self.sheet, row)

    def rows_of(self, student: str, assignment: str) -> set[int]:
        """By what this LMS calls the student; else by their id here, which may hold a name."""
        if origin := self.system.origin_for(self.origins_of(student), assignment):
            return self.system.rows_for(self, student, origin)
        by_name = self.find("folder", student.casefold()) or self.find("name", name_of(student))
        return self.with_stated_id(student) or by_name

    def origins_of(self, student: str) -> dict[str, Origin]:
        """Those in this sheet's system, by assignment."""
        origins = self.roster.origins.get(student, {}).items()
        return {name: origin for name, origin in origins if origin.system == self.system.name}

    def find(self, kind: str, key: str) -> set[int]:
        return self.index.get((kind, key), set())

    def with_key(self, key: str) -> set[int]:
        return self.find("key", key_of(key))

    def with_stated_id(self, student: str, or_own: bool = True) -> set[int]:
        """By the LMS id or email on the roster, or else by the student's id itself."""
        person = self.roster.people.get(student)
        ids = [person.lms_user_id, person.email] if person else []
        if or_own:
            ids.append(student)
        found = (self.find("any", key_of(name)) for name in ids if name)
        return next(filter(None, found), set())

    def in_team(self, origin: Origin) -> set[int]:
        """A team's files carry the group's name, and an id that is no participant's."""
        return self.find("team", plain_words(origin.name))

    @cached_property
    def keys_by_name(self) -> dict[str, set[str]]:
        keys = defaultdict(set)
        for student in self.roster.origins:
            for origin in self.origins_of(student).values():
                keys[name_of(origin.name)].add(origin.key)
        return keys

    def has_namesake(self, origin: Origin) -> bool:
        return len(self.keys_by_name[name_of(origin.name)]) > 1
