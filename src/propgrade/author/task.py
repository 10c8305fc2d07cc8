"""What every exercise and every question is to the build."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, ClassVar

from propgrade.author.places import declared_at
from propgrade.author.sources import CourseSource
from propgrade.model.bundle.contents import ReleaseCell
from propgrade.model.errors import Problem

if TYPE_CHECKING:
    from propgrade.author.exercise import Exercise


class Task:
    """A place in a lesson where students give an answer."""

    mention: ClassVar[str]  # a lesson places it by a cell that holds `# mention: name`
    gets_practice = False  # a verdict before the deadline; an author may set it on any one task
    bonus = False  # its points count for the student, but not in the assignment's total
    course: CourseSource  # `load_graders` sets these two
    exercises: Mapping[str, "Exercise"]  # all those of its assignment

    def __init__(self, name: str, builds_on: Sequence["Exercise"] = ()) -> None:
        self.name, self.place, self.builds_on = name, declared_at(), list(builds_on)
        if any(getattr(base, "mention", "") != "exercise" for base in builds_on):
            raise Problem(f"{self.place}: `builds_on` lists exercises, not functions or names.")

    def cells(self, assignment: str) -> list[ReleaseCell]:
        """Its cells in the release. The one that students fill in has its name as an id."""
        raise NotImplementedError

    def solution_cell(self) -> str:
        """What that cell holds in the solved notebook."""
        raise NotImplementedError

    def right_sources(self) -> list[str]:
        """Right answers as code, with the model answer first."""
        raise NotImplementedError

    def is_given_away(self, lesson: str, support: str) -> bool:
        """Whether the text of the lesson, or of the support file, holds the answer."""
        raise NotImplementedError


def foundations(bases: Sequence["Exercise"]) -> list["Exercise"]:
    """These exercises, and every one that they build on, directly or not."""
    found = [deeper for base in bases for deeper in (*foundations(base.builds_on), base)]
    return list(dict.fromkeys(found))
