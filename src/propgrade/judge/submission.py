"""Reads what a student handed in. It follows no link, and refuses quickly past a limit."""

import json
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any

from propgrade.errors import Ungradable
from propgrade.files import digest

MAX_BYTES = 200 * 2**20  # all files together
MAX_FILES = 1000
MAX_CELLS = 2000
MAX_CODE = 2 * 2**20  # characters in a notebook's code cells
MAX_NESTING = 100
MAX_VALUES = 20_000_000  # in a notebook's JSON
CLUTTER = (".ipynb_checkpoints", "__MACOSX", "__pycache__", ".DS_Store", ".git", ".venv")
RECEIPTS = ("timestamp.txt", "submission_secret.txt")  # written by the exchange


@dataclass
class Submission:
    student: str
    files: dict[str, bytes] = field(default_factory=dict)
    ignored: list[str] = field(default_factory=list)  # links and other special files
    receipts: dict[str, bytes] = field(default_factory=dict)
    refusal: str = ""

    def digest(self) -> str:
        contents = (part for pair in sorted(self.files.items()) for part in pair)
        return digest(self.refusal, self.ignored, *contents)

    def notebooks(self) -> list[str]:
        return [name for name in self.files if name.lower().endswith((".ipynb", ".ipynb.json"))]

    def beside(self, notebook: str) -> dict[str, bytes]:
        """The other files, as the notebook sees them from its own folder."""
        folder, notebooks = PurePosixPath(notebook).parent, self.notebooks()
        return {
            str(path.relative_to(folder)): content
            for name, content in self.files.items()
            if (path := PurePosixPath(name)).is_relative_to(folder) and name not in notebooks
        }


@dataclass
class StudentCell:
    kind: str
    source: str
    id: str = ""
    grade_id: str = ""
    attachments: dict[str, str] = field(default_factory=dict)  # base64, by name


def is_clutter(name: str) -> bool:
    return name in CLUTTER or name.startswith("._")


def entries_under(folder: Path) -> Iterator[os.DirEntry[str]]:
    pending = [str(folder)]
    while pending:
        with os.scandir(pending.pop()) as entries:
            for entry in (entry for entry in entries if not is_clutter(entry.name)):
                yield entry
                if entry.is_dir(follow_symlinks=False):
                    pending.append(entry.path)


def read_submission(student: str, folder: Path, top: Path) -> Submission:
    """`top` is the folder of all submissions: only links above it are the instructor's own."""
    submission, room = Submission(student), MAX_BYTES
    try:
        if folder.resolve() != top.resolve() / folder.relative_to(top):
            raise Ungradable("The submission's folder is a link, which is not followed.")
        for count, entry in enumerate(entries_under(folder)):
            name = text(Path(entry.path).relative_to(folder).as_posix())
            if count >= MAX_FILES:
                raise Ungradable(f"The submission holds more than {MAX_FILES} files.")
            if entry.is_file(follow_symlinks=False):
                if (room := room - entry.stat().st_size) < 0:
                    raise Ungradable(f"The submission is larger than {MAX_BYTES >> 20} MB.")
                kept = submission.receipts if name in RECEIPTS else submission.files
                kept[name] = Path(entry.path).read_bytes()
            elif not entry.is_dir(follow_symlinks=False):
                submission.ignored.append(name)
    except Ungradable as cause:
        return Submission(student, refusal=str(cause))
    except OSError as error:
        return Submission(student, refusal=f"The submission cannot be read: {error.strerror}.")
    submission.ignored.sort()
    return submission


def choose_notebook(submission: Submission, expected: str, alone: bool = True) -> str:
    """The notebook with the expected name, else the only candidate."""
    if submission.refusal:
        raise Ungradable(submission.refusal)
    names = submission.notebooks()
    stem = expected.removesuffix(".ipynb")
    renamed = re.compile(
        rf"(copy of )?{re.escape(stem)}([ _-]?\(\d+\)|-copy\d*|-\d+)?\.ipynb", re.I
    )
    for candidates in (
        [name for name in names if name == expected],
        [name for name in names if PurePosixPath(name).name.lower() == expected.lower()],
        names if alone else [name for name in names if renamed.fullmatch(name)],
    ):
        if len(candidates) == 1:
            return candidates[0]
    if candidates:
        listed = ", ".join(sorted(candidates)[:10])
        raise Ungradable(f"There are several notebooks, and no single {expected}: {listed}.")
    links = f" Links are not followed: {', '.join(submission.ignored[:5])}."
    raise Ungradable("There is no notebook (.ipynb) in it." + links * bool(submission.ignored))


def read_cells(name: str, content: bytes) -> list[StudentCell]:
    """The cells' sources. Outputs, tags, points and checksums are never read."""
    if not content.strip():
        raise Ungradable(f"{name} is an empty file.")
    if sum(map(content.count, (b",", b"[", b"{"))) > MAX_VALUES:
        raise Ungradable(f"{name} holds more than {MAX_VALUES:,} values.")
    too_deep = Ungradable(f"{name} is nested more than {MAX_NESTING} levels deep.")
    try:
        notebook = json.loads(content, strict=False)
    except RecursionError:
        raise too_deep from None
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
    cells = [student_cell(cell) for cell in raw]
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


def text(value: Any) -> str:
    lines = value if isinstance(value, list) else [value]
    return "".join(s for s in lines if isinstance(s, str)).encode(errors="replace").decode()


def student_cell(cell: Any) -> StudentCell:
    attached = part(cell, "attachments")
    return StudentCell(
        kind=text(part(cell, "cell_type")),
        source=text(part(cell, "source")).replace("\r\n", "\n"),
        id=text(part(cell, "id") or part(cell, "metadata", "id")),
        grade_id=text(part(cell, "metadata", "nbgrader", "grade_id")),
        attachments={
            f"attachment:{name}": text(next(iter(formats.values())))
            for name, formats in (attached.items() if isinstance(attached, dict) else ())
            if formats and isinstance(formats, dict)
        },
    )
