"""Where an assignment's lesson is."""

import json
import re
from pathlib import Path

from propgrade.model.submission.notebook import part
from propgrade.model.submission.outputs import text_of


def lesson_places(root: Path, assignment: str) -> list[Path]:
    """A notebook has a folder of its own if another lesson's files have the same names as its."""
    names = f"{assignment}.md", f"{assignment}.ipynb", f"{assignment}/{assignment}.ipynb"
    return [root / "assignments" / name for name in names]


def lesson_file(root: Path, assignment: str) -> Path:
    """The usual place, if there is none."""
    places = lesson_places(root, assignment)
    return next(filter(Path.is_file, places), places[0])


def first_heading(lesson: Path) -> str:
    text = lesson.read_text("utf-8-sig", "replace") if lesson.is_file() else ""
    if lesson.suffix == ".ipynb":
        try:
            cells = [c for c in json.loads(text)["cells"] if part(c, "cell_type") == "markdown"]
        except (ValueError, LookupError, TypeError):
            return ""
        text = "".join(text_of(part(cell, "source")) for cell in cells[:1])
    return heading[1].strip() if (heading := re.search(r"(?m)^# (.+)", text)) else ""
