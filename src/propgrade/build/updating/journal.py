"""Writes an update so that, if it is killed, the next run finishes it and nothing is lost."""

import shutil
import tempfile
from collections.abc import Mapping
from datetime import datetime
from pathlib import Path

import msgspec

from propgrade.model.errors import Problem
from propgrade.model.files import read_tree, write_file, write_tree

JOURNAL = ".propgrade/update"


class Journal(msgspec.Struct):
    files: dict[str, bytes | None]  # None: remove it
    affected: list[str]  # the assignments whose cases the next build may replace


def is_unfinished(root: Path) -> bool:
    return (root / JOURNAL).exists()


def refuse_if_unfinished(root: Path) -> None:
    if is_unfinished(root):
        raise Problem("An update was cut short. Run `propgrade update` to finish it.")


def begin(root: Path, files: Mapping[str, bytes | None], affected: list[str]) -> None:
    write_file(root / JOURNAL, msgspec.msgpack.encode(Journal(dict(files), affected)))


def finish(root: Path) -> Path:
    """Gives the folder that keeps what was replaced, as it was just before."""
    journal = msgspec.msgpack.decode((root / JOURNAL).read_bytes(), type=Journal)
    old = {path: (root / path).read_bytes() for path in journal.files if (root / path).is_file()}
    for cases in (f"cases/{name}" for name in journal.affected):
        old |= {f"{cases}/{name}": content for name, content in read_tree(root / cases).items()}
    (root / "superseded").mkdir(exist_ok=True)
    prefix = f"update-{datetime.now():%Y-%m-%d-%H%M%S}-"
    kept = Path(tempfile.mkdtemp(prefix=prefix, dir=root / "superseded"))
    shutil.copymode(root / "superseded", kept)
    write_tree(kept, {path: old[path] for path in old if old[path] != journal.files.get(path)})
    for path, content in journal.files.items():
        if content is None:
            remove(root / path)
        else:
            write_file(root / path, content)
    (root / JOURNAL).unlink()
    return kept


def remove(file: Path) -> None:
    """With its folder, if nothing else is left there."""
    file.unlink(missing_ok=True)
    if all(entry.name == "__pycache__" for entry in file.parent.glob("*")):
        shutil.rmtree(file.parent, ignore_errors=True)
