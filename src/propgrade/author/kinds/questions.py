"""What a person marks: a written answer, or a piece of code with its output."""

import inspect
import textwrap
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from propgrade.author.exercise import Exercise
from propgrade.author.leaks import holds_code, without_layout
from propgrade.author.markers import BEGIN, END, has_markers, with_regions
from propgrade.author.places import declared_at
from propgrade.author.rewriting import commented, pieces_of, skeleton_of
from propgrade.author.sources import Piece
from propgrade.author.task import Task
from propgrade.model.bundle.contents import ANSWER_STUB, ReleaseCell
from propgrade.model.errors import Problem


class Question(Task):
    """A written question, marked by hand against a model answer.

    rubric: what markers start from. Each comment has the points that it adds, or takes away.
    """

    mention = "answer"

    def __init__(
        self,
        name: str,
        points: float,
        answer: str,
        rubric: Mapping[str, float] | None = None,
        *,
        bonus: bool = False,
    ) -> None:
        super().__init__(name)
        self.bonus = bonus
        self.points, self.answer, self.rubric = points, answer, rubric or {}

    def cells(self, assignment: str) -> list[ReleaseCell]:
        return [ReleaseCell(self.name, "markdown", "answer", ANSWER_STUB, self.points)]

    def solution_cell(self) -> str:
        return f"{BEGIN}\n\n{self.answer.strip()}\n\n{END}"

    def right_sources(self) -> list[str]:
        return []

    def is_given_away(self, lesson: str, support: str) -> bool:
        release = without_layout(lesson + support)
        return len(self.answer) > 20 and without_layout(self.answer) in release


class CodeQuestion(Question):
    """A cell of code, such as a plot. It is run in grading, and its output goes to the marker.

    reference: its docstring is the task, and its body the model answer. Its parameters name the
        notebook's variables that the body uses.
    builds_on: exercises behind it. If one was wrong, the marker also sees the output with a right
        stand-in.
    """

    def __init__(
        self,
        reference: Callable[..., Any],
        points: float,
        rubric: Mapping[str, float] | None = None,
        *,
        builds_on: Sequence[Exercise] = (),
        bonus: bool = False,
    ) -> None:
        if not inspect.isfunction(reference) or not reference.__doc__:
            raise Problem(f"{declared_at()}: give it a function whose docstring is the task.")
        super().__init__(reference.__name__, points, "", rubric, bonus=bonus)
        self.reference, self.builds_on = reference, list(builds_on)
        self.task = commented(inspect.getdoc(reference) or "")

    def pieces(self) -> list[Piece]:
        return pieces_of(self.course, self.reference, [*self.exercises], self.place, {})

    def model_code(self) -> str:
        return as_cell(self.pieces())

    def stub(self) -> str:
        if has_markers((pieces := self.pieces())[-1].text):
            return f"{self.task}\n{as_cell(skeleton_of(pieces))}"
        return f"{self.task}\n# YOUR CODE HERE\n"

    def cells(self, assignment: str) -> list[ReleaseCell]:
        return [ReleaseCell(self.name, "code", "answer", self.stub(), self.points)]

    def solution_cell(self) -> str:
        if has_markers(self.pieces()[-1].text):
            return f"{self.task}\n{with_regions(self.model_code())}"
        return "\n".join([self.task, BEGIN, self.model_code(), END])

    def right_sources(self) -> list[str]:
        return [self.model_code()]

    def is_given_away(self, lesson: str, support: str) -> bool:
        return holds_code(lesson + support, self.model_code(), self.stub())


def as_cell(pieces: list[Piece]) -> str:
    """A function's body, after its helpers."""
    *helpers, main = pieces
    code = textwrap.dedent(main.text.partition("\n")[2])
    return "\n\n".join([*(helper.text for helper in helpers), code])
