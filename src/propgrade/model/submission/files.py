"""Reads what a student handed in. It follows no link, and refuses quickly past a limit."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from propgrade.model.errors import Ungradable
from propgrade.model.files import digest
from propgrade.model.submission.outputs import text_of

MAX_BYTES = 200 * 2**20  # all files together
MAX_FILES = 1000
CLUTTER = (".ipynb_checkpoints", "__MACOSX", "__pycache__", ".DS_Store", ".git", ".venv")
SIMULATED = "simulated.txt"  # marks the work that `simulate` made
RECEIPTS = ("timestamp.txt", "submission_secret.txt")  # written by the exchange


@dataclass
class Submission:
    student: str
    files: dict[str, bytes] = field(default_factory=dict)
    ignored: list[str] = field(default_factory=list)  # links and other special files
    receipts: dict[str, bytes] = field(default_factory=dict)
    refusal: str = ""
    turn: int = 0  # of practice: the student's first, second and so on. With 0 it is only read.

    def digest(self) -> str:
        contents = (part for pair in sorted(self.files.items()) for part in pair)
        return digest(self.refusal, self.ignored, *contents)

    def notebooks(self) -> list[str]:
        return [name for name in self.files if name.lower().endswith((".ipynb", ".ipynb.json"))]

    def beside(self, notebook: str) -> dict[str, bytes]:
        """The other files, as the notebook sees them from its own folder."""
        folder = PurePosixPath(notebook).parent
        return {
            str(path.relative_to(folder)): content
            for name, content in self.files.items()
            if (path := PurePosixPath(name)).is_relative_to(folder) and name != notebook
        }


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


def is_through_a_link(folder: Path, top: Path) -> bool:
    """Whether the way down from `top` takes a link, or a step up."""
    path = str(top)
    for part in folder.relative_to(top).parts:
        if part == ".." or os.path.islink(path := os.path.join(path, part)):
            return True
    return False


def read_submission(student: str, folder: Path, top: Path, room: int = MAX_BYTES) -> Submission:
    """`top` is the folder of all submissions: only links above it are the instructor's own."""
    submission = Submission(student)
    try:
        if is_through_a_link(folder, top):
            raise Ungradable("The submission's folder is a link, which is not followed.")
        for count, entry in enumerate(entries_under(folder)):
            name = text_of(entry.path.removeprefix(f"{folder}/"))
            if count >= MAX_FILES:
                raise Ungradable(f"The submission holds more than {MAX_FILES} files.")
            if entry.is_file(follow_symlinks=False):
                if (room := room - entry.stat().st_size) < 0:
                    raise Ungradable(f"The submission is larger than {MAX_BYTES >> 20} MB.")
                kept = submission.receipts if name in RECEIPTS else submission.files
                with open(entry.path, "rb", buffering=0) as file:
                    kept[name] = file.read()
            elif not entry.is_dir(follow_symlinks=False):
                submission.ignored.append(name)
    except Ungradable as cause:
        return Submission(student, refusal=str(cause))
    except OSError as error:
        return Submission(student, refusal=f"The submission cannot be read: {error.strerror}.")
    submission.ignored.sort()
    return submission


def choose_notebook(submission: Submission, expected: str, alone: bool = True) -> str:
    """The notebook with the expected name, else the only candidate. Unless it is `alone` in its
    assignment, a candidate must be named as a copy of it."""
    if submission.refusal:
        raise Ungradable(submission.refusal)
    names = submission.notebooks()
    if expected in names:
        return expected
    alike = [name for name in names if PurePosixPath(name).name.lower() == expected.lower()]
    if not alone:
        stem = re.escape(expected.removesuffix(".ipynb"))
        copy = re.compile(rf"(copy of )?{stem}([ _-]?\(\d+\)|-copy\d*|-\d+)?\.ipynb", re.I)
        names = [name for name in names if copy.fullmatch(name)]
    if len(alike) == 1 or len(names) == 1:
        return alike[0] if len(alike) == 1 else names[0]
    if names:
        listed = ", ".join(sorted(names)[:10])
        raise Ungradable(f"There are several notebooks, and no single {expected}: {listed}.")
    links = ", ".join(submission.ignored[:5])
    aside = f" Links are not followed: {links}." if links else ""
    raise Ungradable(f"There is no notebook (.ipynb) in it.{aside}")
