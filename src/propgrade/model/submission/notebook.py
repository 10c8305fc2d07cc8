"""Reads a notebook's cells, and refuses quickly past a limit."""

import json
import re
from collections.abc import Iterator
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from propgrade.model.errors import Ungradable
from propgrade.model.submission.outputs import Output, Room, best_of, file_in, text_of

MAX_CELLS = 2000
MAX_CODE = 2 * 2**20  # characters in a notebook's code cells
MAX_NESTING = 100
MAX_VALUES = 20_000_000  # in a notebook's JSON
COLOURS = re.compile(r"\x1b\[[\d;]*[A-Za-z]")


class Cell(Struct, omit_defaults=True, eq=False):
    kind: str
    source: str
    id: str = ""
    grade_id: str = ""
    attachments: dict[str, bytes] = {}  # by the address that the source uses
    outputs: list[Output] = []
    nbgrader: dict[str, Any] = {}  # the course's own settings for this cell, never the student's
    is_placeholder: bool = False  # its source is our note that the answer is not here

    @property
    def is_test(self) -> bool:
        return is_test(self.kind, self.nbgrader)

    def for_student(self) -> "Cell":
        return replace(self, outputs=[o for o in self.outputs if not o.is_for_staff])


def is_test(kind: str, nbgrader: dict[str, Any]) -> bool:
    """Whether a cell of this kind, with these settings, is marked by running it."""
    return bool(kind == "code" and nbgrader.get("grade") and not nbgrader["solution"])


def same_text(source: str) -> str:
    return " ".join(source.split())


def read_cells(name: str, content: bytes) -> list[Cell]:
    """Tags, points and checksums are never read. Saved outputs are only ever shown."""
    if not content.strip():
        raise Ungradable(f"{name} is an empty file.")
    if len(content) > MAX_VALUES and sum(map(content.count, (b",", b"[", b"{"))) > MAX_VALUES:
        raise Ungradable(f"{name} holds more than {MAX_VALUES:,} values.")
    too_deep = Ungradable(f"{name} is nested more than {MAX_NESTING} levels deep.")
    try:
        notebook = json.loads(content, strict=False)
    except RecursionError:
        raise too_deep from None
    except UnicodeDecodeError as error:
        raise Ungradable(
            f"{name} was not saved as UTF-8, as Jupyter needs (see byte {error.start:,}). "
            "Open it in a text editor, and save it with the encoding UTF-8."
        ) from None
    except ValueError as error:
        raise Ungradable(
            f"{name} is damaged or cut short: it is not valid JSON ({error})."
        ) from None
    if nesting(notebook) > MAX_NESTING:
        raise too_deep
    if not isinstance(raw := part(notebook, "cells"), list):
        raise Ungradable(f"{name} is not a Jupyter notebook of format 4: it has no list of cells.")
    if len(raw) > MAX_CELLS:
        raise Ungradable(f"{name} has more than {MAX_CELLS} cells.")
    room = Room()
    cells = [read_cell(cell, room) for cell in raw]
    if sum(len(cell.source) for cell in cells if cell.kind == "code") > MAX_CODE:
        raise Ungradable(f"{name} holds more than {MAX_CODE >> 20} MB of code.")
    return cells


def nesting(value: Any) -> int:
    level, depth = [value], 0
    while level := [v for v in level if isinstance(v, list | dict)]:
        level = [item for v in level for item in (v.values() if isinstance(v, dict) else v)]
        depth += 1
    return depth


def part(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def read_cell(cell: Any, room: Room) -> Cell:
    attached = part(cell, "attachments")
    return Cell(
        kind=text_of(part(cell, "cell_type")),
        source=re.sub(r"\r\n?", "\n", text_of(part(cell, "source"))),
        id=text_of(part(cell, "id") or part(cell, "metadata", "id")),
        grade_id=text_of(part(cell, "metadata", "nbgrader", "grade_id")),
        attachments={
            f"attachment:{text_of(name)}": file_in(formats)
            for name, formats in (attached.items() if isinstance(attached, dict) else ())
        },
        outputs=room.fit(saved_outputs(part(cell, "outputs"))),
    )


def saved_outputs(outputs: Any) -> Iterator[Output]:
    for output in outputs if isinstance(outputs, list) else ():
        match output:
            case {"output_type": "stream", "text": text}:
                is_stderr = output.get("name") == "stderr"
                yield Output("stderr" if is_stderr else "stdout", COLOURS.sub("", text_of(text)))
            case {"output_type": "error", "ename": name, "evalue": message}:
                yield Output("error", f"{text_of(name)}: {text_of(message)}")
            case {"data": formats} if best := best_of(formats):
                yield best
