"""What a support file knows about its notebook."""

import os
import traceback
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from propgrade.kit.forms import Form
from propgrade.kit.trial import Case


@dataclass
class PublicExercise:
    form: Form
    forbid: Mapping[str, Sequence[str]]
    laws: Sequence[tuple[Callable[..., None], Sequence[Case]]]
    seconds: float  # for one call
    given: Sequence[str] = ()  # the statements that its stub holds
    file: str = ""  # the .py file that holds its stub, if the notebook does not


@dataclass
class Handout:
    exercises: dict[str, PublicExercise] = field(default_factory=dict)
    origins: dict[str, str] = field(default_factory=dict)  # the cell that defines each name
    variables: list[str] = field(default_factory=list)  # those names that hold the lesson's data
    lesson_calls: dict[str, list[str]] = field(default_factory=dict)  # as code, by exercise
    versions: dict[str, list[str]] = field(default_factory=dict)  # oldest allowed, and grading's
    files: list[str] = field(default_factory=list)  # the data that comes with it
    endless: list[Any] = field(default_factory=list)  # the functions that a check had to stop

    def cell_to_run(self, error: BaseException | None) -> str:
        """Advice, if the error is that of a cell that has not been run."""
        if not isinstance(error, NameError) or error.name not in self.origins:
            return ""
        is_in_exercise = any(frame.name in self.exercises for frame in students_frames(error))
        if is_in_exercise and error.name in self.variables:  # it should not use that at all
            return ""
        return f"{error.name} is not defined yet. Run {self.origins[error.name]}, then try again."

    def file_to_bring(self, error: BaseException) -> str:
        """Advice, if the error is that of a file of the release that is missing."""
        name = getattr(error, "filename", None)
        if not isinstance(error, FileNotFoundError) or not isinstance(name, str | os.PathLike):
            return ""
        if (path := os.path.relpath(name).replace(os.sep, "/")) not in self.files:
            return ""
        return f"{path} is missing. Put it in this notebook's folder, and run this cell again."


HANDOUT = Handout()  # the support file fills it in


def is_being_graded() -> bool:
    return os.environ.get("NBGRADER_EXECUTION") == "autograde"


def is_students_file(file: str) -> bool:
    """Whether it is a cell or a module of theirs, and not this file, Python's or a library's."""
    is_pythons = file.startswith((os.path.dirname(os.__file__), "<frozen", "<__"))
    return not (file == __file__ or is_pythons or "-packages" in file or file.endswith(".pyx"))


def students_frames(error: BaseException) -> list[traceback.FrameSummary]:
    frames = traceback.extract_tb(error.__traceback__)
    return [frame for frame in frames if is_students_file(frame.filename)]
