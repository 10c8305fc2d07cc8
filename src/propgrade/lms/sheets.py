"""An LMS's grade sheet: its rows, its students and its columns of grades."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cached_property

from propgrade.lms.grid import Grid
from propgrade.lms.system import System

NUMBER = r"\d[\d.,]*"


@dataclass
class Column:
    index: int
    title: str
    points: str = ""  # as the sheet states them
    takes_numbers: bool = True


@dataclass
class Participant:
    """What a worksheet says of a student, besides the grade. Times are as it writes them."""

    key: str
    name: str  # with blind marking, the identifier
    words: set[str]  # of the identifier and the name, as in their folder's name
    email: str
    prefix: str  # as in an `Origin`
    teams: set[str]  # the words of each cell that may name their group
    submitted: str
    due: str
    extension: str
    cutoff: str
    is_late: bool
    is_on_time: bool  # neither is true where we cannot read the status


def plain_words(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", text).casefold()))


class Sheet:
    def __init__(self, grid: Grid, system: System, header_row: int) -> None:
        self.grid, self.system, self.header_row = grid, system, header_row
        table = grid.texts()
        self.header = table[header_row]
        self.names = [plain_words(title) for title in self.header]
        self.rows = {
            index: row + [""] * (len(self.header) - len(row))
            for index, row in enumerate(table)
            if index > header_row and any(row) and row != self.header
        }
        self.students = [row for row in self.rows if system.is_student(self, row)]
        self.columns = system.columns(self)

    @cached_property
    def participants(self) -> dict[int, Participant]:
        return self.system.participants(self)

    def cells(self, row: int, *names: str) -> list[str]:
        return [text for name, text in zip(self.names, self.rows[row]) if name in names and text]

    def cell(self, row: int, name: str) -> str:
        return next(iter(self.cells(row, name)), "")

    def label(self, row: int) -> str:
        return ", ".join([text for text in self.rows[row] if text][:3])

    def columns_like(self, pattern: re.Pattern[str]) -> list[Column]:
        """The pattern's groups are the title and the points."""
        matches = enumerate(map(pattern.fullmatch, self.header))
        return [Column(index, match[1], match[2] or "") for index, match in matches if match]

    def decimal_mark(self) -> str:
        """As in the sheet's own numbers; with none, a semicolon sheet has decimal commas."""
        for cells in self.rows.values():
            for column in self.columns:
                if match := re.fullmatch(r"[\d.,]*\d([.,])\d+", cells[column.index]):
                    return match[1]
            for column in self.columns:
                if column.points in cells and (match := re.search(r"([.,])\d+$", column.points)):
                    return match[1]
        return "," if self.grid.delimiter == ";" else "."

    def content_with(self, columns: list[Column]) -> bytes:
        """Without other assignments' columns, whose old grades an upload would put back."""
        others = self.system.imported_columns(self) - {column.index for column in columns}
        self.grid.remove_columns(others, self.header_row)
        return self.grid.content()
