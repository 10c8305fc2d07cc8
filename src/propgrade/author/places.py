"""Where in a course something was declared, or went wrong."""

import sys
import traceback
from pathlib import Path
from typing import NamedTuple

PACKAGES = ("assignments", "reference", "graders", "demos")


class Place(NamedTuple):
    file: Path
    line: int  # in a notebook, the cell's number

    def __str__(self) -> str:
        return self.within(Path.cwd())

    def within(self, root: Path) -> str:
        file = self.file.relative_to(root) if self.file.is_relative_to(root) else self.file
        return f"{file}, cell {self.line}" if file.suffix == ".ipynb" else f"{file}:{self.line}"


def declaring_lines() -> list[Place]:
    """The callers outside this package, from the nearest to the one at the top of its module."""
    places = []
    for frame, line in traceback.walk_stack(sys._getframe()):
        is_ours = frame.f_globals.get("__name__", "").startswith(f"{__package__}.")
        if not is_ours and frame.f_code.co_filename != "<string>":
            places.append(Place(Path(frame.f_code.co_filename), line))
            if frame.f_code.co_name == "<module>":
                break
    return places


def declared_at() -> Place:
    return declaring_lines()[0]


def blame(error: BaseException, root: Path, otherwise: Place | None = None) -> Place:
    """The innermost line of the course in a traceback."""
    lines = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
    if isinstance(error, SyntaxError) and error.filename:
        lines.append((error.filename, error.lineno))
    folders = [root / package for package in PACKAGES]
    ours = [line for line in lines if any(map(Path(line[0]).is_relative_to, folders))]
    if otherwise and not ours:
        return otherwise
    file, line = (ours or lines)[-1]
    return Place(Path(file), line or 1)
