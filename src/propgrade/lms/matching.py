"""Which row of a sheet is which student's. Where two fit, neither is chosen."""

import re
import unicodedata
from collections import defaultdict
from typing import Any

from propgrade.lms.sheets import Sheet, plain_words

IDENTITIES = (
    *("id", "sis user id", "sis login id", "integration id", "username", "student id"),
    *("orgdefinedid", "id number", "email", "email address"),
)


def key_of(text: str) -> str:
    """An id as a spreadsheet leaves it: Brightspace adds a #, and numbers lose their zeros."""
    text = unicodedata.normalize("NFC", text).strip().lstrip("#'").casefold()
    return re.sub(r"^0*(\d+?)(?:[.,]0+)?$", r"\1", text)


def name_of(text: str) -> str:
    return " ".join(sorted(plain_words(text).split()))


class Roster:
    def __init__(self, sheet: Sheet) -> None:
        self.sheet = sheet
        self.index: dict[tuple[str, str], set[int]] = defaultdict(set)
        for row, cells in sheet.rows.items():
            entries = [("any", key_of(text)) for text in sheet.cells(row, *IDENTITIES)]
            entries += [
                ("any", key_of(t.partition("@")[0])) for t in sheet.cells(row, *IDENTITIES[-2:])
            ]
            entries += [("name", name_of(" ".join(sheet.cells(row, "first name", "last name"))))]
            entries += [("organisation", key_of(text)) for text in sheet.cells(row, "orgdefinedid")]
            if sheet.system == "Moodle":
                identifier = (sheet.cells(row, "identifier") or [next(filter(None, cells))])[0]
                entries += [("key", number) for number in re.findall(r"\d+", identifier)[-1:]]
                before_grade = cells[3 : sheet.columns[0].index]
                entries += [("team", plain_words(text)) for text in before_grade]
            elif sheet.system == "Canvas":
                entries += [("key", key_of(text)) for text in sheet.cells(row, "id")]
            else:  # in a localised Blackboard sheet, the username is still the third column
                has_header = "username" in sheet.names or sheet.system == "Brightspace"
                usernames = sheet.cells(row, "username") if has_header else cells[2:3]
                entries += [("key", key_of(text)) for text in usernames]
            for entry in entries:
                if entry[1]:
                    self.index[entry].add(row)

    def find(self, kind: str, key: str) -> set[int]:
        return self.index.get((kind, key), set())

    def team(self, origin: Any) -> set[int]:
        """A Moodle team's files carry the group's name, and an id that is no participant's."""
        is_moodle = origin and origin.system == self.sheet.system == "Moodle"
        return self.find("team", plain_words(origin.name)) if is_moodle else set()

    def rows_of(self, student: str, origin: Any, lms_id: str | None) -> set[int]:
        if not origin or origin.system != self.sheet.system:
            return self.find("any", key_of(lms_id or student)) or self.find("any", key_of(student))
        if origin.system == "Blackboard":
            endings = [origin.key[m.end() :] for m in re.finditer("_", origin.key)]
            longer = [ending for ending in endings if len(ending) > len(origin.name)]
            found = (self.find("key", key_of(name)) for name in [origin.name, *longer])
            return next(filter(None, found), set())
        if origin.system == "Brightspace":
            return self.brightspace_rows(origin)
        return self.find("key", key_of(origin.key))

    def brightspace_rows(self, origin: Any) -> set[int]:
        """Its folders give a name, perhaps after a username, and an id that sheets rarely hold."""
        first, _, rest = origin.name.partition(" ")
        by_username, by_name = (
            self.find("key", key_of(first)),
            self.find("name", name_of(origin.name)),
        )
        has_names = "last name" in self.sheet.names
        if by_username and (
            by_username & self.find("name", name_of(rest)) if has_names else " " in rest
        ):
            return by_username
        by_id = self.find("organisation", key_of(origin.key))
        return by_id & by_name or by_name or by_id or (by_username if " " in rest else set())

    def label(self, row: int) -> str:
        return ", ".join([text for text in self.sheet.rows[row] if text][:3])
