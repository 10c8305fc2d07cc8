"""What a person marks: a written answer, or a piece of code with its output."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from propgrade.author.exercise import Exercise
from propgrade.author.places import Place, declared_at
from propgrade.model.errors import Problem


@dataclass
class Question:
    """A written question, marked by hand against a model answer.

    rubric: what markers start from. Each comment has the points that it adds, or takes away.
    """

    name: str
    points: float
    answer: str
    rubric: Mapping[str, float] = field(default_factory=dict)
    place: Place = field(default_factory=declared_at)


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
    ) -> None:
        if not inspect.isfunction(reference) or not reference.__doc__:
            raise Problem(f"{declared_at()}: give it a function whose docstring is the task.")
        super().__init__(reference.__name__, points, "", rubric or {})
        self.reference, self.builds_on = reference, list(builds_on)
