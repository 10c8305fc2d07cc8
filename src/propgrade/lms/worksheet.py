"""What Moodle's grading worksheet says of each participant, besides the grade."""

import re
from collections import Counter
from dataclasses import dataclass

from propgrade.lms.sheets import Sheet, plain_words

EMAIL = re.compile(r"[^@\s]+@[^@\s]+")
EXTENSION = re.compile(r"(?i)extension granted until:?\s*(.*?\d:\d\d(?:\s*[AP]M)?)")


@dataclass
class Participant:
    key: str
    name: str  # with blind marking, the identifier
    words: set[str]  # of the identifier and the name, as in their folder's name
    email: str
    teams: set[str]  # the words of each cell that may name their group
    submitted: str  # times, as they are written
    own_due: str
    is_late: bool


def participants(sheet: Sheet) -> dict[int, Participant]:
    """By row. In another language, the columns are known by their places."""
    is_english, grade = "identifier" in sheet.names, sheet.columns[0].index
    time = submission_column(sheet.header, sheet.header[grade])
    dues = Counter(due for row in sheet.rows for due in sheet.cells(row, "due date"))
    found = {}
    for row, cells in sheet.rows.items():
        first = next(index for index, text in enumerate(cells) if text)
        identifier = (sheet.cells(row, "identifier") or [cells[first]])[0]
        email = next(filter(EMAIL.fullmatch, cells), "")
        names = sheet.cells(row, "full name") if is_english else cells[first + 1 : first + 2]
        teams = sheet.cells(row, "group") if is_english else cells[first + 2 : grade]
        status = " ".join(sheet.cells(row, "status"))
        own_dues = EXTENSION.findall(status)
        own_dues += [d for d in sheet.cells(row, "due date") if d != dues.most_common(1)[0][0]]
        found[row] = Participant(
            key="".join(re.findall(r"\d+", identifier)[-1:]),
            name=names[0] if names and (is_english or email) else identifier,
            words=set(plain_words(" ".join([identifier, *names])).split()),
            email=email,
            teams={plain_words(team) for team in teams} - {""},
            submitted=cells[time] if time is not None and re.search(r"\d", cells[time]) else "",
            own_due=(own_dues or [""])[0],
            is_late=bool(re.search(r"(?i)\blate\b", status)),
        )
    return found


def submission_column(header: list[str], grade: str) -> int | None:
    """`Last modified (submission)` is the bracketed title that does not name the grade."""
    for index, title in enumerate(header):
        inside = re.search(r"[(（](\D+)[)）]$", title)
        if inside and plain_words(inside[1]) != plain_words(grade):
            return index
    return None
