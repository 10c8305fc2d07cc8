"""Moodle's download and grading worksheet. In another language, columns are known by place."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from propgrade.lms.archive import Entry
from propgrade.lms.matching import Matcher, name_of
from propgrade.lms.sheets import NUMBER, Column, Participant, Sheet, plain_words
from propgrade.lms.system import Claim, System, path_within
from propgrade.record.gradebook.facts import Traits
from propgrade.record.gradebook.people import Origin

NAME = re.compile(
    r"(?P<prefix>(?P<name>.*?)(?:_(?P<key>\d+))?_assignsubmission_(?P<kind>[a-z]+)_?)(?P<file>.*)"
)
DEFAULT_GROUP = "default"  # the key of the team that has no id: all who are in no group
EMAIL = re.compile(r"[^@\s]+@[^@\s]+")
BRACKETED = re.compile(r"[(（](\D+)[)）]$")
# The only date in a status, in any language: "Extension granted until: 3 March 2027, 1:00 PM".
EXTENSION = re.compile(r"(?i)(?:until:?|\D:)\s+([^:]*\d{4}[^:]*\d:\d\d(?:\s*[AP]M)?)")


class Moodle(System):
    name = "Moodle"
    traits = Traits(times_in_sheet=True)
    has_sheet_per_assignment = True
    accepts_extra_credit = False
    sheet_advice = feedback_advice = (
        "Upload the worksheet before the feedback zip: Moodle skips the row of a student whose "
        "grade or feedback has changed since the worksheet was downloaded."
    )

    def claim(self, entry: Entry) -> Claim | None:
        if not (match := NAME.fullmatch(entry.parts[0])):
            return None
        file = path_within(match["file"], entry) if match["kind"] == "file" else ()
        prefix = match["prefix"] if match["file"] else f"{match['prefix']}/"
        return Claim(match["key"] or DEFAULT_GROUP, match["name"], file, prefix=prefix)

    def identity(self, origin: Origin) -> None:
        """A participant's number lasts for one assignment."""

    def is_header(self, row: Sequence[str]) -> bool:
        return grade_index(row) is not None

    def columns(self, sheet: Sheet) -> list[Column]:
        """A scale lists its grades, one a line, where the maximum would be."""
        index = grade_index(sheet.header) or 0
        beside = [text for cells in sheet.rows.values() for text in cells[index + 1 : index + 2]]
        is_scale = "scale" in sheet.names or any("\n" in text for text in beside)
        return [Column(index, sheet.header[index], maximum(sheet, index), not is_scale)]

    def participants(self, sheet: Sheet) -> dict[int, Participant]:
        return {row: participant(sheet, row) for row in sheet.students}

    def row_keys(self, sheet: Sheet, row: int) -> Iterator[tuple[str, str]]:
        person = sheet.participants[row]
        yield "key", person.key
        yield "name", name_of(person.name)

    def origin_for(self, origins: dict[str, Origin], assignment: str) -> Origin | None:
        return origins.get(assignment)

    def rows_for(self, matcher: Matcher, student: str, origin: Origin) -> set[int]:
        """A team's id may equal a participant's, so the name must then bear out the number."""
        words, people = set(plain_words(origin.name).split()), matcher.sheet.participants
        rows = matcher.with_key(origin.key)
        return {row for row in rows if not people[row].teams or words & people[row].words}


def grade_index(header: Sequence[str]) -> int | None:
    """In every language, the grade's header is repeated in `Last modified (grade)`."""
    names = [plain_words(title) for title in header]
    for match in filter(None, map(BRACKETED.search, reversed(header))):
        if (name := plain_words(match[1])) and name in names:
            return names.index(name)
    return names.index("grade") if {"identifier", "grade"} <= {*names} else None


def time_index(header: Sequence[str], grade: int) -> int | None:
    """`Last modified (submission)` is the bracketed title that does not name the grade."""
    for index, match in enumerate(map(BRACKETED.search, header)):
        if match and plain_words(match[1]) != plain_words(header[grade]):
            return index
    return None


def maximum(sheet: Sheet, grade: int) -> str:
    """In another language, it is the number after the grade, or a constant one before it."""
    values = [Counter(filter(None, cells)) for cells in zip(*sheet.rows.values())]
    commonest = [max(counts, key=counts.__getitem__, default="") for counts in values]
    if commonest and "maximum grade" in sheet.names:
        return commonest[sheet.names.index("maximum grade")]
    candidates = commonest[grade + 1 : grade + 2]
    if grade > 1 and len(sheet.rows) > 1 and len(values[grade - 1]) == 1:
        candidates.append(commonest[grade - 1])
    return next((text for text in candidates if re.fullmatch(NUMBER, text)), "")


def participant(sheet: Sheet, row: int) -> Participant:
    cells, grade = sheet.rows[row], sheet.columns[0].index
    first = next(index for index, text in enumerate(cells) if text)
    email = next(filter(EMAIL.fullmatch, cells), "")
    if "identifier" in sheet.names:
        identifier = sheet.cell(row, "identifier") or cells[first]
        name, teams = sheet.cell(row, "full name"), sheet.cells(row, "group")
        status, words = sheet.cell(row, "status"), f"{identifier} {name}"
    else:
        identifier, second = cells[first], "".join(cells[first + 1 : first + 2])
        name, teams = second if email else "", cells[first + 2 : grade]
        status, words = "\n".join(cells[first + 1 : grade]), f"{identifier} {second}"
    key, name = "".join(re.findall(r"\d+", identifier)[-1:]), name or identifier
    time, extension = time_index(sheet.header, grade), EXTENSION.search(status)
    is_late = bool(re.search(r"(?i)\blate\b", sheet.cell(row, "status")))
    return Participant(
        key=key,
        name=name,
        words=set(plain_words(words).split()),
        email=email,
        prefix=f"{name.replace('/', ' ')}_{key}_assignsubmission_file/",
        teams={plain_words(team) for team in teams} - {""},
        submitted=date_in("" if time is None else cells[time]),
        due=date_in(sheet.cell(row, "due date")),
        extension=extension[1] if extension else "",
        cutoff=date_in(sheet.cell(row, "cut off date")),
        is_late=is_late,
        is_on_time=not is_late and "submitted for grading" in status.lower(),
    )


def date_in(cell: str) -> str:
    """Moodle writes a dash for none."""
    return cell if re.search(r"\d", cell) else ""
