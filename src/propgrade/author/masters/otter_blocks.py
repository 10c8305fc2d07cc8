"""Sorts an otter master's cells into questions and their blocks."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import yaml

from propgrade.author.masters.master import Master, SavedCell
from propgrade.model.errors import Problem

MARKER = re.compile(r"(?i)#\s+(begin|end)\s+(question|prompt|solution|tests)\b")
CONFIG = re.compile(r"(?i)#\s+assignment\s+config")
FENCE = re.compile(r"(?ms)^[ \t]*```otter[ \t]*\n(.*?)^[ \t]*```[ \t]*$")
OLD_FENCE = re.compile(r"(?m)^```\s*\n\s*BEGIN (QUESTION|ASSIGNMENT)\b")
IGNORED_CELL = re.compile(r"(?i)##?\s*ignore")


@dataclass
class Question:
    opening: SavedCell
    config: dict[str, Any]
    cells: list[tuple[str, SavedCell]] = field(default_factory=list)  # after their block's name

    def block(self, name: str) -> list[SavedCell]:
        return [cell for block, cell in self.cells if block == name]


def unfenced(cells: list[SavedCell]) -> Iterator[SavedCell]:
    """A fence labelled `otter` in Markdown stands for a raw cell."""
    for cell in cells:
        if cell.kind == "markdown" and len(pieces := FENCE.split(cell.source)) > 1:
            for position, piece in enumerate(pieces):
                if source := piece.strip("\n"):
                    yield replace(cell, kind="raw" if position % 2 else "markdown", source=source)
        else:
            yield cell


def is_otter(cells: list[SavedCell]) -> bool:
    for cell in cells:
        if cell.kind == "markdown" and OLD_FENCE.search(cell.source):
            raise Problem(
                f"{cell.place}: this is the format of otter 3 and earlier. Convert it with "
                "`python -m otter.assign.v0.convert`, which otter 4 has."
            )
    return any(map(is_config, unfenced(cells))) or any(
        marker_of(cell) == ("begin", "question") for cell in unfenced(cells)
    )


def is_config(cell: SavedCell) -> bool:
    return bool(CONFIG.match(cell.first_line))


def marker_of(cell: SavedCell) -> tuple[str, str] | None:
    """Such as ("begin", "tests"). A cell that is not raw counts if it holds nothing else, or all
    that the marker should hide would go out."""
    if not (found := MARKER.match(cell.first_line)):
        return None
    marker = found[1].lower(), found[2].lower()
    is_alone = cell.source.strip() == found[0] or marker == ("begin", "question")
    return marker if cell.kind == "raw" or is_alone else None


def yaml_in(cell: SavedCell, text: str) -> dict[str, Any]:
    try:
        config = yaml.safe_load(text) or {}
    except yaml.YAMLError as error:
        reason = getattr(error, "problem", "it is not text")
        raise Problem(f"{cell.place}: its settings are not valid YAML: {reason}.") from None
    if not isinstance(config, dict):
        raise Problem(f"{cell.place}: write its settings as `key: value` lines.")
    return config


def sorted_cells(master: Master, cells: list[SavedCell]) -> Iterator[SavedCell | Question]:
    """Each question, and each cell outside them."""
    question, block = None, "wording"
    for cell in unfenced(cells):
        if cell.kind != "raw" and (marker_of(cell) or is_config(cell)):
            master.note(cell, "it is taken as a marker, though otter needs a raw cell for that.")
        match marker_of(cell):
            case None if IGNORED_CELL.match(cell.first_line):
                if not re.fullmatch(r"(?i)[#\s]*ignore[#\s]*", cell.first_line):
                    master.note(cell, "it is left out, as in otter, since it opens with `Ignore`.")
            case None if question and not is_config(cell):
                question.cells.append((block, cell))
            case None:
                yield cell
            case "begin", "question" if not question:
                question = Question(cell, yaml_in(cell, cell.source))
            case "end", "question" if question and block == "wording":
                yield question
                question = None
            case "begin", str(name) if question and block == "wording" and name != "question":
                block = name
            case "end", str(name) if name == block:
                block = "wording"
            case _:
                inside = "a question" if block == "wording" else f"a {block.upper()} block"
                where = f"inside {inside}" if question else "outside a question"
                raise Problem(f"{cell.place}: `{cell.first_line}` cannot stand {where}.")
    if question:
        raise Problem(f"{question.opening.place}: this question has no `# END QUESTION`.")
