"""Brightspace's download and grade sheet."""

import re
from collections.abc import Iterator, Sequence

from propgrade.lms.archive import Entry
from propgrade.lms.dates import lms_time
from propgrade.lms.matching import Matcher, key_of, name_of
from propgrade.lms.sheets import NUMBER, Column, Sheet, plain_words
from propgrade.lms.system import Claim, System, folder_name, path_within
from propgrade.record.gradebook.facts import Traits
from propgrade.record.gradebook.people import Origin

NAME = re.compile(  # the date is the first part that holds a year
    r"(?P<key>\d+)-\d+ - (?P<name>.+?) - (?P<time>(?:(?! - ).)*?20\d\d\b.*?)(?: - (?P<file>.+))?"
)
CLOCK = re.compile(r"(?i)(?<=\s)(\d\d?) ?[:_.h]? ?(\d\d)(?=\s*([ap]\.? ?m\.?)?$)")
COLUMN = re.compile(rf"(?i)(.*?)\s+Points\s+Grade\s*(?:<(?:.*?Max ?Points:?\s*({NUMBER}))?.*>)?")
ANY_GRADE = re.compile(r"\b(points grade|text grade|grade symbol|final grade)\b")


class Brightspace(System):
    name = "Brightspace"
    traits = Traits(keys_name_people=True)

    def claim(self, entry: Entry) -> Claim | None:
        if not (match := NAME.fullmatch(entry.parts[0])):
            return None
        time = lms_time(CLOCK.sub(r"\1:\2", match["time"]))
        return Claim(
            match["key"],
            match["name"],
            path_within(match["file"], entry),
            time,
            prefix=entry.parts[0][: match.end("time")] + (" - " if match["file"] else "/"),
            unread_time="" if time else match["time"],
        )

    def identities(self, origins: Sequence[Origin]) -> set[str]:
        """Version 0.1 gave namesakes one id. It stays with the first of them."""
        return {origins[0].key}

    def is_header(self, row: Sequence[str]) -> bool:
        has_id = not {"orgdefinedid", "username"}.isdisjoint(map(plain_words, row))
        return has_id and any(map(COLUMN.fullmatch, row))

    def columns(self, sheet: Sheet) -> list[Column]:
        return sheet.columns_like(COLUMN)

    def imported_columns(self, sheet: Sheet) -> set[int]:
        return {index for index, name in enumerate(sheet.names) if ANY_GRADE.search(name)}

    def row_keys(self, sheet: Sheet, row: int) -> Iterator[tuple[str, str]]:
        yield from (("key", key_of(text)) for text in sheet.cells(row, "username"))
        yield from (("organisation", key_of(text)) for text in sheet.cells(row, "orgdefinedid"))
        yield "name", name_of(" ".join(sheet.cells(row, "first name", "last name")))

    def rows_for(self, matcher: Matcher, student: str, origin: Origin) -> set[int]:
        is_chosen_by_staff = not student.startswith(folder_name(origin.name))
        stated = matcher.with_stated_id(student, or_own=is_chosen_by_staff)
        return stated or rows_by_folder(matcher, origin)


def rows_by_folder(matcher: Matcher, origin: Origin) -> set[int]:
    """A folder gives a name, perhaps after a username, and an id that sheets rarely hold."""
    first, _, rest = origin.name.partition(" ")
    by_username = matcher.with_key(first)
    by_id = matcher.find("organisation", key_of(origin.key))
    by_likely_username = by_username if " " in rest else set()
    if "last name" not in matcher.sheet.names:
        return by_likely_username or by_id
    if by_username & matcher.find("name", name_of(rest)):
        return by_username
    by_name = matcher.find("name", name_of(origin.name))
    if matcher.has_namesake(origin) and len(by_name) == 1:  # the one row could be either's
        return by_id & by_name
    return by_id & by_name or by_name or by_likely_username
