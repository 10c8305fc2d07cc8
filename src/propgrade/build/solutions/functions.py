"""A function as notebook source."""

import inspect
import re
import textwrap
from pathlib import Path

from propgrade.author.exercise import Answer, Exercise
from propgrade.author.places import PACKAGES
from propgrade.build.solutions.text import BEGIN, END, UNSOLVED, as_docstring, indented, pieces_of
from propgrade.build.sources import Library, Piece
from propgrade.model.errors import Problem


def with_helpers_inside(pieces: list[Piece]) -> str:
    *helpers, main = pieces
    top, _, body = main.text.partition("\n")
    return "\n".join([top, *(indented(helper.text) + "\n" for helper in helpers), body])


class Solutions:
    """Each source has its helpers inside, so that any mix can share a notebook."""

    def __init__(self, root: Path, exercise: Exercise, others: list[str]) -> None:
        self.library, self.exercise, self.others = Library(root, PACKAGES), exercise, others

    def pieces(self, answer: Answer | None) -> list[Piece]:
        if answer and not answer.edits and not answer.function:
            raise Problem(f"{answer.place}: {answer.name!r} needs edits, or a function below it.")
        definition = answer.function if answer and answer.function else self.exercise.reference
        place = (answer or self.exercise).place
        return pieces_of(self.library, definition, self.others, place, answer)

    def source(self, answer: Answer | None = None) -> str:
        """The reference, or a mistake or variation."""
        pieces = self.pieces(answer)
        own_name = rf"(?<![\w.]){pieces[-1].name}(?=\()"
        return re.sub(own_name, self.exercise.name, with_helpers_inside(pieces))

    def task(self) -> str:
        exercise = self.exercise
        if not (words := inspect.cleandoc(exercise.reference.__doc__ or "")):
            raise Problem(f"{exercise.place}: {exercise.name} needs a docstring: it is the task.")
        if exercise.forbid:
            rule = f"Rule: solve this without {' and without '.join(exercise.forbid)}."
            words += "\n\n" + textwrap.fill(rule, 92)
        return words

    def stub(self) -> str:
        top = self.source().partition("\n")[0]
        return f"{top}\n{indented(as_docstring(self.task()), UNSOLVED)}"

    def solution_cell(self) -> str:
        top, _, body = self.source().partition("\n")
        return "\n".join([top, indented(as_docstring(self.task()), BEGIN), body, indented(END)])

    def secret(self) -> str:
        """The code that a release must not hold."""
        return self.source()
