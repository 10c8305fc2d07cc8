"""A stored answer, and a question marked by hand, as notebook source."""

import inspect
import re
import textwrap
from pathlib import Path
from typing import Any

import numpy as np

from propgrade.author.exercise import Answer
from propgrade.author.places import PACKAGES, blame
from propgrade.author.questions import CodeQuestion
from propgrade.author.stored import StoredAnswer
from propgrade.build.solutions.functions import Solutions, with_helpers_inside
from propgrade.build.solutions.text import BEGIN, END, commented, pieces_of
from propgrade.build.sources import Library
from propgrade.kit.fields import FIELD_KINDS
from propgrade.kit.forms import ChoiceForm
from propgrade.kit.pasting import as_code
from propgrade.model.errors import Problem


class StoredSolutions(Solutions):
    """Its answers are values written out. Only the solved notebook works one out."""

    exercise: StoredAnswer

    def value(self, answer: Answer | None) -> Any:
        place = (answer or self.exercise).place
        if answer and not answer.function:
            raise Problem(f"{place}: {answer.name!r} needs a value, or a function below it.")
        try:
            return self.exercise.work_out(answer.function) if answer else self.exercise.value
        except Exception as error:
            line = blame(error, self.library.root, place)
            raise Problem(f"{line}: {type(error).__name__}: {error}") from error

    def source(self, answer: Answer | None = None) -> str:
        code = f"{self.exercise.name} = {as_code(self.value(answer))}"
        return f"import pandas as pd\n\n{code}" if re.search(r"\bpd\.[A-Z]", code) else code

    def task(self) -> str:
        exercise, form = self.exercise, self.exercise.form
        if isinstance(form, ChoiceForm):
            several = 'The letters of all the right options, in a list such as ["x", "y"].'
            return several if form.several else 'The letter of the one right option, such as "x".'
        words = inspect.getdoc(exercise.reference) if callable(exercise.reference) else ""
        wanted = f"Store {words_for(form.returns)} in {exercise.name}."
        if re.search("float|extended|optional|DataFrame|Series", form.returns):
            share = np.format_float_positional(exercise.tolerance, 12, trim="-")
            wanted += f" Do not round much: a relative error of {share} is allowed."
        return "\n".join(filter(None, [words, textwrap.fill(wanted, 92)]))

    def stub(self) -> str:
        return f"{commented(self.task())}\n{self.exercise.name} = ...  # YOUR ANSWER HERE"

    def solution_cell(self) -> str:
        name, reference, code = self.exercise.name, self.exercise.reference, self.source()
        if callable(reference) and reference.__name__ != "<lambda>":
            function = with_helpers_inside(self.pieces(None)).partition("(")[2]
            code = f"def work_out_{name}({function}\n\n\n{name} = work_out_{name}()"
        return "\n".join([commented(self.task()), BEGIN, code, END])


def words_for(returns: str) -> str:
    """A derived form, for a student."""
    if len(fields := re.findall(r"(\w+): ", returns)) > 1:
        return f"a tuple of {len(fields)} values"
    kind, _, inner = returns.partition(": ")[2].partition("[")
    if kind not in FIELD_KINDS:
        return f"a {kind}"
    shape = tuple(map(int, re.findall(r"\d+", inner)))
    return f"an array of shape {shape}" if shape else FIELD_KINDS[kind]


def code_question_cells(root: Path, question: CodeQuestion, others: list[str]) -> tuple[str, str]:
    """Its stub, and the model code."""
    library = Library(root, PACKAGES)
    *helpers, main = pieces_of(library, question.reference, others, question.place)
    task = commented(inspect.getdoc(question.reference) or "")
    code = textwrap.dedent(main.text.partition("\n")[2])
    return f"{task}\n# YOUR CODE HERE\n", "\n\n".join([*(helper.text for helper in helpers), code])
