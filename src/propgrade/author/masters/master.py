"""A master as it was saved, and what is read from it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from propgrade.author.kinds.test_cell import TestCell
from propgrade.author.places import Place
from propgrade.model.bundle.contents import ReleaseCell, Role
from propgrade.model.cell_ids import TESTS_SUFFIX
from propgrade.model.errors import Problem
from propgrade.model.files import digest

LONGEST_ID = 50  # Jupyter allows 64 characters, and an id may gain a suffix


@dataclass
class SavedCell:
    place: Place
    kind: str
    source: str
    metadata: dict[str, Any] = field(default_factory=dict)
    outputs: list[dict[str, Any]] = field(default_factory=list)
    attachments: dict[str, Any] = field(default_factory=dict)

    @property
    def first_line(self) -> str:
        return self.source.lstrip("\n").partition("\n")[0]

    @property
    def tags(self) -> list[str]:
        return [str(tag) for tag in self.metadata.get("tags") or []]


@dataclass
class Master:
    file: Path
    cells: list[ReleaseCell] = field(default_factory=list)
    places: dict[str, Place] = field(default_factory=dict)  # of those cells, by id
    test_cells: dict[str, TestCell] = field(default_factory=dict)
    seeding: str = ""  # code that grading runs before every cell
    # The files that it lists, by who gets them.
    shared_files: list[str] = field(default_factory=list)
    grader_files: list[str] = field(default_factory=list)
    student_files: list[str] = field(default_factory=list)
    config_files: list[str] = field(default_factory=list)  # which only the build reads
    notes: list[str] = field(default_factory=list)  # for the author

    def note(self, cell: SavedCell, words: str) -> None:
        self.notes.append(f"{cell.place}: {words}")

    def new_id(self, name: str) -> str:
        """One that Jupyter and nbgrader accept, and that is free with or without the suffix."""
        stem = re.sub(r"[^A-Za-z0-9_-]", "_", name)[:LONGEST_ID]
        stem = re.sub(f"{TESTS_SUFFIX}$", "_tests", stem)
        ids = (stem, *(f"{stem}-{count}" for count in range(2, len(self.places) + 3)))
        return next(each for each in ids if each not in self.places)

    def add(
        self, cell: SavedCell, role: Role, released: str, name: str = "", points: float = 0.0
    ) -> ReleaseCell:
        """`released` is what students get in place of the cell's source."""
        name = self.new_id(name or f"cell-{digest(released, len(self.cells))[:10]}")
        kind: Any = cell.kind if cell.kind in ("code", "markdown") else "raw"
        added = ReleaseCell(name, kind, role, released, points)
        added.solved = None if cell.source == released else cell.source
        added.tags, added.attachments = cell.tags, cell.attachments
        self.cells.append(added)
        self.places[name] = cell.place
        return added

    def add_tests(self, test_cell: TestCell) -> None:
        self.test_cells[test_cell.name] = test_cell
        for cell in test_cell.cells(self.file.stem):
            self.cells.append(cell)
            self.places[cell.id] = test_cell.place


def lines_outside(
    cell: SavedCell, source: str, begin: re.Pattern[str], end: re.Pattern[str]
) -> Iterator[tuple[str, bool]]:
    """The lines outside the regions that these patterns mark, and each region's first line.
    With each comes whether it is such a first line."""
    opening, has_ended = "", False
    for line in source.split("\n"):
        if begin.search(line):
            if opening:
                raise Problem(f"{cell.place}: `{opening}` is not ended before the next one.")
            opening = line.strip()
            yield line, True
        elif end.search(line):
            if not (opening or has_ended):  # all that stands above it may be secret
                raise Problem(f"{cell.place}: `{line.strip()}` has no beginning.")
            opening, has_ended = "", True
        elif not opening:
            yield line, False
    if opening:
        raise Problem(f"{cell.place}: `{opening}` is never ended.")


def without_regions(
    cell: SavedCell, source: str, begin: re.Pattern[str], end: re.Pattern[str]
) -> str:
    lines = lines_outside(cell, source, begin, end)
    return "\n".join(line for line, is_opening in lines if not is_opening)


def indent_of(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]
