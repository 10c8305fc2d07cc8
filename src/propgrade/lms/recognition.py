"""Tells which assignment a student's files are for."""

import contextlib
import re
from collections.abc import Mapping
from pathlib import PurePosixPath

from propgrade.model.course.folders import Course
from propgrade.model.errors import Ungradable
from propgrade.model.submission.notebook import read_cells
from propgrade.record.gradebook.assignment import Gradebook
from propgrade.record.gradebook.database import Database

DEFINED = re.compile(r"(?m)^(?:def|class) +(\w+)")


def file_sign(name: str) -> str:
    """Without what a browser or Jupyter adds to the name of a copy."""
    stem = PurePosixPath(name).stem.casefold()
    return "file " + re.sub(r"^copy of |( ?\(\d+\)|-copy\d*|-\d+)$", "", stem)


class Recogniser:
    """An assignment's signs are its notebooks' names, and its cells' ids, text and functions."""

    def __init__(self, course: Course, db: Database, assignment: str) -> None:
        self.assignment = assignment
        self.signs = {name: {file_sign(f"{name}.ipynb")} for name in course.chosen(None)}
        for name in self.signs.keys() & db.assignments():
            for notebook, cells in Gradebook(db, name).source_cells().items():
                self.signs[name].add(file_sign(f"{notebook}.ipynb"))
                for cell in cells:
                    self.signs[name] |= {cell.grade_id, cell.source, *DEFINED.findall(cell.source)}

    def defines_exercises(self, script: bytes) -> bool:
        names = DEFINED.findall(script.decode(errors="replace"))
        return not self.signs[self.assignment].isdisjoint(names)

    def other_assignment(self, files: Mapping[str, bytes]) -> str:
        """Its name, if some file is clearly another assignment's and none is this one's."""
        verdicts = [self.whose(name, content) for name, content in files.items()]
        return "" if self.assignment in verdicts else next(filter(None, verdicts), "")

    def whose(self, name: str, content: bytes) -> str:
        ids, signs = set[str](), {file_sign(name)}
        if name.lower().endswith(".py"):
            signs.update(DEFINED.findall(content.decode(errors="replace")))
        elif name.lower().endswith(".ipynb"):
            with contextlib.suppress(Ungradable):
                for cell in read_cells(name, content):
                    ids.add(cell.grade_id)
                    signs.update([cell.grade_id, cell.source, *DEFINED.findall(cell.source)])
        else:
            return ""
        ids.discard("")
        counts = {each: len(known & signs - {""}) for each, known in self.signs.items()}
        is_strange = 2 * len(ids & self.signs[self.assignment]) < len(ids)
        if is_strange:
            counts[self.assignment] = 0
        best = max(counts, key=lambda each: (counts[each], each == self.assignment))
        if counts[best]:
            return best
        return "another assignment" if is_strange else ""
