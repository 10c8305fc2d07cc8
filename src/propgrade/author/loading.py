"""Imports a course's graders or demos, and reports an author's slip with its file and line."""

import importlib
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType
from typing import Any

from propgrade.author.exercise import Exercise, declared_in
from propgrade.author.kinds.questions import Question
from propgrade.author.kinds.test_cell import TestCell
from propgrade.author.places import PACKAGES, blame
from propgrade.author.sources import CourseSource
from propgrade.author.task import Task
from propgrade.model.course.lessons import lesson_file
from propgrade.model.errors import Problem
from propgrade.model.home import ENGINE


@dataclass
class Graders:
    exercises: dict[str, Exercise]
    questions: dict[str, Question]
    test_cells: dict[str, TestCell] = field(default_factory=dict)

    @property
    def tasks(self) -> list[Task]:
        return [*self.exercises.values(), *self.questions.values(), *self.test_cells.values()]


def course_modules() -> list[str]:
    return [name for name in sys.modules if name.partition(".")[0] in PACKAGES]


def import_afresh(root: Path, name: str) -> ModuleType:
    """One process may meet several courses, or an edited one, under the same module names."""
    path = root.joinpath(*name.split("."))
    if not (path.is_dir() or path.with_suffix(".py").is_file()):
        raise Problem(f"{path.relative_to(root)}.py is missing.")
    for module in course_modules():
        del sys.modules[module]
    sys.path[:] = [str(root), *(entry for entry in sys.path if entry != str(root))]
    importlib.invalidate_caches()
    writes, sys.dont_write_bytecode = sys.dont_write_bytecode, True  # it misses quick edits
    try:
        return importlib.import_module(name)
    except Problem:
        raise
    except Exception as error:
        raise Problem(f"{blame(error, root)}: {type(error).__name__}: {error}") from error
    finally:
        sys.dont_write_bytecode = writes


def graders_files(assignment: str) -> list[str]:
    return [f"graders/{assignment}.py", f"graders/{assignment}/__init__.py"]


def load_graders(root: Path, assignment: str) -> Graders:
    if not __debug__:
        raise Problem("Properties are assertions, which this Python skips. Unset PYTHONOPTIMIZE.")
    is_notebook = lesson_file(root, assignment).suffix == ".ipynb"
    if is_notebook and not any((root / name).exists() for name in graders_files(assignment)):
        return Graders({}, {})  # a master has its own tests
    namespace = vars(import_afresh(root, f"graders.{assignment}"))
    graders = Graders(*(declared_in(namespace, kind) for kind in (Exercise, Question, TestCell)))
    course = CourseSource(root)
    for task in graders.tasks:
        task.course, task.exercises = course, graders.exercises
    return graders


@contextmanager
def files_used(root: Path) -> Iterator[set[str]]:
    """Gathers the course's files that are imported or read meanwhile, by their paths within it."""
    opened: list[str] = []
    is_listening = True

    def listen(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and is_listening and isinstance(arguments[0], str | Path):
            opened.append(os.path.abspath(arguments[0]))

    used: set[str] = set()
    sys.addaudithook(listen)
    try:
        yield used
    finally:
        is_listening = False
    opened += [getattr(module, "__file__", None) or "" for module in list(sys.modules.values())]
    for file in map(Path, set(opened)):
        is_installed = file.is_relative_to(sys.prefix) or file.is_relative_to(ENGINE)
        if file.is_relative_to(root) and file.is_file() and not is_installed:
            parts = file.relative_to(root).parts
            if parts[0] != "cases" and not any(p.startswith((".", "__pycache__")) for p in parts):
                used.add("/".join(parts))
