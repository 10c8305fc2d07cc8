"""Blackboard's download and grade sheet."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import takewhile

from propgrade.lms.archive import Entry
from propgrade.lms.matching import Matcher, key_of, name_of
from propgrade.lms.sheets import NUMBER, Column, Sheet
from propgrade.lms.system import Claim, Download, System, path_within
from propgrade.record.gradebook.people import Origin

NAME = re.compile(r"(?P<key>.+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:_(?P<file>.+)|\.txt)")
COLUMN = re.compile(rf"(.*?)\s*(?:\[[^\]]*?({NUMBER})?[^\]\d]*\])?\s*\|\s*\d+")
MAX_RECEIPT = 10**6  # bytes


class Blackboard(System):
    name = "Blackboard"

    def claim(self, entry: Entry) -> Claim | None:
        """The key holds the assignment's title too, since both it and a username may have a _."""
        if not (match := NAME.fullmatch(entry.parts[0])):
            return None
        try:
            time = datetime.strptime(match["time"], "%Y-%m-%d-%H-%M-%S")
        except ValueError:
            return None
        return Claim(match["key"], match["key"], path_within(match["file"], entry), time)

    def complete(self, download: Download) -> None:
        """Each attempt has a text file that names its user. Without it, the title is cut off."""
        stated, with_files = {}, {(claim.key, claim.time) for claim, _ in download.claims}
        for claim, entry in download.texts:
            if claim.key.endswith(f"_{(username := username_in(entry))}"):
                stated[claim.key] = username
            if (claim.key, claim.time) not in with_files:
                download.unplaced.append(f"{entry}: an attempt with no file")
        title = shared_title(download)
        for claim, _ in download.claims:
            claim.name = stated.get(claim.key) or claim.key[len(title) :]

    def identity(self, origin: Origin) -> str:
        return origin.name.casefold()

    def is_header(self, row: Sequence[str]) -> bool:
        return len(row) > 1 and any(map(COLUMN.fullmatch, row))

    def columns(self, sheet: Sheet) -> list[Column]:
        return sheet.columns_like(COLUMN)

    def row_keys(self, sheet: Sheet, row: int) -> Iterator[tuple[str, str]]:
        """In another language, the username is still the third column."""
        is_english = "username" in sheet.names
        for username in sheet.cells(row, "username") if is_english else sheet.rows[row][2:3]:
            yield "key", key_of(username)
        yield "name", name_of(" ".join(sheet.cells(row, "first name", "last name")))

    def rows_for(self, matcher: Matcher, student: str, origin: Origin) -> set[int]:
        """The start of a username may have been taken for the end of the title."""
        endings = [origin.key[match.end() :] for match in re.finditer("_", origin.key)]
        longer = [ending for ending in endings if len(ending) > len(origin.name)]
        found = map(matcher.with_key, [origin.name, *longer])
        return next(filter(None, found), matcher.with_stated_id(student))


def username_in(receipt: Entry) -> str:
    """Its first line ends with the username in brackets."""
    head = receipt.read()[:500] if receipt.read and receipt.size < MAX_RECEIPT else b""
    match = re.search(r"(?m)\(([^()]+)\)\s*$", head.decode(errors="replace"))
    return match[1] if match else ""


def shared_title(download: Download) -> str:
    """The words with which every key begins."""
    places = zip(*(claim.key.split("_")[:-1] for claim, _ in download.claims))
    title = "".join(f"{words[0]}_" for words in takewhile(lambda ws: len(set(ws)) == 1, places))
    ours = f"{download.assignment}_"
    return ours if title.lower().startswith(ours.lower()) else title
