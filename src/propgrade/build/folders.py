"""Writes source/ and release/. Changes there are never used, but nor are they thrown away."""

import time
from pathlib import Path

from propgrade.model.bundle.contents import Bundle
from propgrade.model.bundle.notebooks import notebook_bytes, notebook_cell
from propgrade.model.course.folders import Course
from propgrade.model.files import read_tree, replace_folder, saved_since_built
from propgrade.model.terminal import say


def handout_files(bundle: Bundle) -> dict[str, bytes]:
    notebook = notebook_bytes(map(notebook_cell, bundle.cells), 1)
    return bundle.handout | bundle.stub_files | {f"{bundle.assignment}.ipynb": notebook}


def replace_built_folder(course: Course, step: str, name: str, files: dict[str, bytes]) -> None:
    folder = course.folder(step, name)
    saved = saved_since_built(folder)
    replace_folder(folder, files, place_to_keep(course, step, name, saved[0]) if saved else None)


def restore_handout(course: Course, bundle: Bundle) -> None:
    """Whoever has tried the notebook in place must not hand out their answers."""
    folder, files = course.folder("release", bundle.assignment), handout_files(bundle)
    if saved := [name for name, own in read_tree(folder).items() if own != files.get(name)]:
        kept = place_to_keep(course, "release", bundle.assignment, folder / saved[0])
        replace_folder(folder, files, kept)


def place_to_keep(course: Course, step: str, name: str, saved: Path) -> Path:
    kept = course.root / "superseded" / f"{step}-{name}-{time.time_ns()}"
    say(f"{saved} had been saved since the last build. It is kept in {kept}.")
    return kept
