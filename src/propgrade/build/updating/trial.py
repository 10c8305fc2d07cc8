"""Tries a version of the course in a scratch folder, and in a process of its own."""

import io
import shutil
import tempfile
from collections.abc import Callable
from contextlib import redirect_stdout
from pathlib import Path
from typing import TypeVar

from propgrade.author.loading import import_afresh
from propgrade.build.assignment import build_assignment
from propgrade.build.updating.copied import PARTS, Files
from propgrade.build.updating.usage import used_by
from propgrade.grading.pool import local_pool
from propgrade.model.course.folders import Course
from propgrade.model.errors import Problem
from propgrade.model.files import digest, write_tree
from propgrade.model.terminal import say

T = TypeVar("T")
WRITTEN_BY_BUILD = ("source", "release", "cases", ".propgrade")


def in_scratch_copy(course: Course, files: Files, job: Callable[[Course, str], T], name: str) -> T:
    """The course's other files are linked in, since graders may read them."""
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder).resolve()
        write_tree(root, files)
        for entry in course.root.iterdir():
            if entry.name not in (*PARTS, *WRITTEN_BY_BUILD):
                (root / entry.name).symlink_to(entry)
        if (course.root / "cases" / name).is_dir():
            shutil.copytree(course.root / "cases" / name, root / "cases" / name)
        with local_pool(1) as pool:
            try:
                return pool.submit(job, Course(root, course.settings, "sqlite://"), name).result()
            except Exception as error:  # whatever the course's own code raises
                kind = "" if isinstance(error, Problem) else f"{type(error).__name__}: "
                raise Problem(kind + str(error).replace(f"{root}/", "")) from None


def build_or_run(course: Course, target: str) -> None:
    """Builds an assignment, or runs the demo at this path."""
    with redirect_stdout(io.StringIO()):
        if "/" in target:
            list(import_afresh(course.root, target.removesuffix(".py").replace("/", ".")).demo())
        else:
            build_assignment(course, target, redraw=False)


class ScratchBuilds:
    """Says why a target fails with some files, or "". Each mixture is tried once."""

    def __init__(self, course: Course) -> None:
        self.course = course
        self.failures: dict[str, str] = {}

    def __call__(self, target: str, files: Files) -> str:
        key = digest(target, sorted(used_by(target, files).items()))
        if key not in self.failures:
            say(f"Trying {target} in a scratch copy…", stderr=True)
            try:
                in_scratch_copy(self.course, files, build_or_run, target)
                self.failures[key] = ""
            except Problem as problem:
                self.failures[key] = str(problem).partition("\n")[0] or "it fails"
        return self.failures[key]
