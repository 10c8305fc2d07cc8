"""Imports a course's graders or demos, and reports an author's slip with its file and line."""

import importlib
import sys
import traceback
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType

from propgrade.author.exercise import Exercise, Place, Question, declared_in
from propgrade.errors import Problem

PACKAGES = ("assignments", "reference", "graders", "demos")


@dataclass
class Graders:
    exercises: dict[str, Exercise]
    questions: dict[str, Question]
    sources: list[str]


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


def blame(error: BaseException, root: Path) -> Place:
    """The innermost line of the course in a traceback."""
    lines = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
    if isinstance(error, SyntaxError) and error.filename:
        lines.append((error.filename, error.lineno))
    folders = [root / package for package in PACKAGES]
    ours = [line for line in lines if any(map(Path(line[0]).is_relative_to, folders))]
    file, line = (ours or lines)[-1]
    return Place(Path(file), line or 1)


def load_graders(root: Path, assignment: str) -> Graders:
    if not __debug__:
        raise Problem("Properties are assertions, which this Python skips. Unset PYTHONOPTIMIZE.")
    namespace = vars(import_afresh(root, f"graders.{assignment}"))
    files = [getattr(sys.modules[name], "__file__", None) for name in course_modules()]
    sources = sorted(str(Path(file).relative_to(root)) for file in files if file)
    return Graders(declared_in(namespace, Exercise), declared_in(namespace, Question), sources)
