"""Recognises an LMS's grade sheet, and finds its students and its columns."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from propgrade.lms.grid import DELIMITERS, Grid
from propgrade.lms.numbers import NUMBER
from propgrade.model.errors import Problem

MAX_SHEET = 100 * 2**20
BLACKBOARD_COLUMN = re.compile(rf"(.*?)\s*(?:\[[^\]]*?({NUMBER})?[^\]\d]*\])?\s*\|\s*\d+")
BRIGHTSPACE_COLUMN = re.compile(
    rf"(.*?)\s+Points\s+Grade\s*(?:<(?:.*?Max ?Points:?\s*({NUMBER}))?.*>)?", re.IGNORECASE
)


@dataclass
class Column:
    index: int
    title: str
    points: str = ""  # as the sheet states them


def plain_words(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", text).casefold()))


class Sheet:
    def __init__(self, grid: Grid, system: str, header: int) -> None:
        self.grid, self.system, self.header_row = grid, system, header
        table = grid.texts()
        self.header = table[header]
        self.names = [plain_words(title) for title in self.header]
        self.rows = {
            index: row + [""] * (len(self.header) - len(row))
            for index, row in enumerate(table)
            if index > header and any(row) and row != self.header
        }
        self.columns = COLUMNS[system](self)

    @classmethod
    def read(cls, file: Path) -> "Sheet":
        if file.stat().st_size > MAX_SHEET:
            raise Problem(f"{file} is larger than {MAX_SHEET >> 20} MB.")
        content = file.read_bytes()
        if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
            raise Problem(f"{file} is a spreadsheet's own format. Save it as CSV.")
        for delimiter in DELIMITERS:
            for index, row in enumerate(Grid(content[:200_000], delimiter).texts()[:50]):
                if system := system_of(row):
                    return cls(Grid(content, delimiter), system, index)
        raise Problem(
            f"{file} is not a grade sheet of Canvas, Moodle, Blackboard or Brightspace: "
            "no row has their headers. Use the sheet as you downloaded it."
        )

    def cells(self, row: int, *names: str) -> list[str]:
        return [text for name, text in zip(self.names, self.rows[row]) if name in names and text]

    def decimal_mark(self) -> str:
        """As in the sheet's own numbers; with none, a semicolon sheet has decimal commas."""
        samples = [column.points for column in self.columns if self.system in ("Canvas", "Moodle")]
        samples += [row[column.index] for row in self.rows.values() for column in self.columns]
        marks = (
            match[1] for text in samples if (match := re.fullmatch(r"[\d.,]*\d([.,])\d+", text))
        )
        return next(marks, "," if self.grid.delimiter == ";" else ".")


def moodle_grade_index(header: Sequence[str]) -> int | None:
    """In every language, the grade's header is repeated in `Last modified (grade)`."""
    bracketed = [
        plain_words(m[1]) for text in header if (m := re.search(r"[(（](\D+)[)）]$", text))
    ]
    names = [plain_words(text) for text in header]
    found = [names.index(name) for name in reversed(bracketed) if name and name in names]
    return (
        found[0] if found else names.index("grade") if {"identifier", "grade"} <= {*names} else None
    )


def system_of(header: Sequence[str]) -> str | None:
    names = {plain_words(title) for title in header}
    if {"student", "id"} <= names or {"lastname", "firstname", "id"} <= names:
        return "Canvas"
    if names & {"orgdefinedid", "username"} and any(map(BRIGHTSPACE_COLUMN.fullmatch, header)):
        return "Brightspace"
    if len(header) > 1 and any(map(BLACKBOARD_COLUMN.fullmatch, header)):
        return "Blackboard"
    return "Moodle" if moodle_grade_index(header) is not None else None


def canvas_columns(sheet: Sheet) -> list[Column]:
    """Rows with no ID, such as `Points Possible`, are not students."""
    key = sheet.names.index("id")
    others = [row for row in sheet.rows.values() if not row[key]]
    labelled = [row for row in others if "points possible" in map(plain_words, row)]
    numeric = [row for row in others if any(re.fullmatch(NUMBER, text) for text in row)]
    points = [*labelled, *numeric, [""] * len(sheet.header)][0]  # the label may be translated
    sheet.rows = {index: row for index, row in sheet.rows.items() if row[key]}
    fixed = {"student", "id", "sis user id", "sis login id", "integration id", "root account"}
    fixed |= {"lastname", "firstname"}
    totals = re.compile(r"(current|final) (score|points|grade)$|^(section|notes|)$")
    return [
        Column(index, re.sub(r"\s*[(\[（]\d+[)\]）]$", "", sheet.header[index]), points[index])
        for index, name in enumerate(sheet.names)
        if name not in fixed
        and not totals.search(name)
        and "read only" not in points[index].lower()
    ]


def moodle_columns(sheet: Sheet) -> list[Column]:
    """In another language, the maximum is the number beside the grade."""
    index = moodle_grade_index(sheet.header) or 0
    stated = [Counter(filter(None, cells)) for cells in zip(*sheet.rows.values())]
    commonest = [max(counts, key=counts.__getitem__, default="") for counts in stated]
    named = [text for name, text in zip(sheet.names, commonest) if name == "maximum grade"]
    constant = [
        commonest[i]
        for i in (index + 1, index - 1)
        if 0 < i < len(stated)
        and re.fullmatch(NUMBER, commonest[i])
        and (i > index or len(stated[i]) == 1 < len(sheet.rows))
    ]
    return [Column(index, sheet.header[index], [*named, *constant, ""][0])]


def titled_columns(pattern: re.Pattern[str]) -> Callable[[Sheet], list[Column]]:
    def columns(sheet: Sheet) -> list[Column]:
        matches = enumerate(map(pattern.fullmatch, sheet.header))
        return [Column(index, match[1], match[2] or "") for index, match in matches if match]

    return columns


COLUMNS = {
    "Canvas": canvas_columns,
    "Moodle": moodle_columns,
    "Blackboard": titled_columns(BLACKBOARD_COLUMN),
    "Brightspace": titled_columns(BRIGHTSPACE_COLUMN),
}
