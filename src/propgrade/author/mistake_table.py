"""Reads a table of mistakes, in which each is a few lines of plain text.

    signed (minor): abs(v - centre) -> v - centre
        You kept the signs. A distance should never be negative.

A row starts at the table's margin with its name, then `(minor)` or `(worth 0.4)` if either
applies, or both with a comma, and a colon. After that, each line with an arrow is an edit, and the
other lines are the hint. A long edit may break before its arrow.
"""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field

HEADING = re.compile(r"(?P<name>[^:]+?)(?: \((?P<options>[^()]*)\))?:(?: +(?P<rest>.*))?")
WORTH = re.compile(r"worth (0|0?\.\d+)")
ARROW = re.compile(r"(?:^| +)->(?: +|$)")


class Unreadable(Exception):
    def __init__(self, offset: int, cause: str) -> None:
        super().__init__(cause)
        self.offset = offset


@dataclass
class MistakeRow:
    offset: int  # in lines, from the start of the table
    name: str
    minor: bool = False
    worth: float | None = None
    hint: str = ""
    edits: dict[str, str] = field(default_factory=dict)


def rows_of(table: str) -> Iterator[MistakeRow]:
    blocks: list[tuple[int, list[str]]] = []
    for offset, line in enumerate(textwrap.dedent(table.expandtabs(4)).split("\n")):
        text = line.strip()
        if not text:
            continue
        if not blocks or not line[0].isspace():
            blocks.append((offset, [text]))
        elif text.startswith("->"):
            blocks[-1][1][-1] += f" {text}"
        else:
            blocks[-1][1].append(text)
    return (read_row(offset, lines) for offset, lines in blocks)


def read_row(offset: int, lines: list[str]) -> MistakeRow:
    if not (heading := HEADING.fullmatch(lines[0])):
        raise Unreadable(offset, "a mistake starts as `name: old -> new`. Indent its other lines.")
    row = MistakeRow(offset, heading["name"].strip())
    for option in filter(None, map(str.strip, (heading["options"] or "").split(","))):
        if option == "minor":
            row.minor = True
        elif worth := WORTH.fullmatch(option):
            row.worth = float(worth[1])
        else:
            raise Unreadable(offset, f"write (minor), or a share as (worth 0.4), not ({option}).")
    for line in filter(None, [heading["rest"], *lines[1:]]):
        match ARROW.split(line):
            case [words] if "->" not in words:
                row.hint = f"{row.hint} {words}".lstrip()
            case [old, new] if old and old not in row.edits:
                row.edits[old] = new
            case _:
                raise Unreadable(offset, f"write each edit once, as `old -> new`, not `{line}`.")
    if not (row.edits and row.hint):
        raise Unreadable(offset, f"{row.name!r} needs an edit, `old -> new`, and a hint.")
    return row
