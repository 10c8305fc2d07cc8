"""Opens a notebook, and reads it as a master if it is one."""

import json
import re
from pathlib import Path
from typing import Any

from propgrade.author.masters.master import Master, SavedCell
from propgrade.author.masters.nbgrader import is_nbgrader, read_nbgrader
from propgrade.author.masters.otter import read_otter
from propgrade.author.masters.otter_blocks import is_otter
from propgrade.author.places import Place
from propgrade.model.errors import Problem, Ungradable
from propgrade.model.submission.notebook import part, read_cells
from propgrade.model.submission.outputs import text_of


def saved_cells(file: Path) -> list[SavedCell]:
    try:
        read_cells(file.name, content := file.read_bytes())  # which says what is wrong with it
    except Ungradable as cause:
        raise Problem(str(cause)) from None
    notebook = json.loads(content, strict=False)
    metadata = part(notebook, "metadata")
    language = part(metadata, "kernelspec", "language") or part(metadata, "language_info", "name")
    if not str(language or "python").lower().startswith(("python", "ipython")):
        raise Problem(f"{file.name} is in {language}, and propgrade grades only Python.")
    return [saved_cell(Place(file, at), cell) for at, cell in enumerate(notebook["cells"], 1)]


def saved_cell(place: Place, cell: Any) -> SavedCell:
    def field(name: str, kind: type[Any]) -> Any:
        return value if isinstance(value := part(cell, name), kind) else kind()

    source = re.sub(r"\r\n?", "\n", text_of(part(cell, "source")))
    outputs = [output for output in field("outputs", list) if isinstance(output, dict)]
    metadata, attachments = field("metadata", dict), field("attachments", dict)
    return SavedCell(place, field("cell_type", str), source, metadata, outputs, attachments)


def read_master(file: Path, cells: list[SavedCell]) -> Master | None:
    """None if the notebook is in neither format."""
    master = Master(file)
    if is_otter(cells):
        read_otter(master, cells)
    elif is_nbgrader(cells):
        read_nbgrader(master, cells)
    else:
        return None
    return master
