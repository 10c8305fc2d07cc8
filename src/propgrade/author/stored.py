"""Exercises whose answer is a variable: a number, an array, a table, or a choice of letters."""

import contextlib
import string
from collections.abc import Collection, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from propgrade.author.exercise import Answer, Exercise, Law
from propgrade.author.places import declared_at
from propgrade.kit.expectations import as_number_array, expect_close, expect_table
from propgrade.kit.forms import ChoiceForm, StoredForm
from propgrade.kit.subjects import Subject
from propgrade.kit.tables import is_pandas_table
from propgrade.kit.trial import Case
from propgrade.model.errors import Problem


class StoredAnswer(Exercise):
    """A value that students leave in a variable of this name.

    answer: the value, or a function of the reference, without parameters, that works it out.
    tolerance: the error allowed in floats, as a share of the largest. Integers must be exact.
    ignore: for a table, as in `expect_table`.
    """

    def __init__(
        self,
        name: str,
        answer: Any,
        points: float,
        *,
        tolerance: float = 1e-3,
        ignore: Collection[str] = (),
        builds_on: Sequence[Exercise] = (),
    ) -> None:
        if not (isinstance(name, str) and name.isidentifier()):
            raise Problem(f"{declared_at()}: it takes the variable's name first, as a string.")
        if not points > 0:
            raise Problem(f"{declared_at()}: {name} must be worth more than 0 points.")
        self.begin(name, answer, StoredForm(), builds_on)
        self.tolerance, self.ignore = tolerance, ignore

        def is_right(stored: Subject) -> None:
            """It is the right answer."""
            self.expect_right(stored())

        no_inputs: list[Case] = [{}]
        self.laws.append(Law(is_right, points, None, 1, no_inputs, False, False, self.place, []))

    @cached_property
    def value(self) -> Any:
        """A bundle sets this, so that grading never works it out again."""
        return self.work_out(self.reference)

    @property
    def definition(self) -> Any:
        return self.value

    def work_out(self, answer: Any) -> Any:
        with contextlib.chdir(self.lesson_folder):
            return answer() if callable(answer) else answer

    def expect_right(self, answer: Any, slack: float = 1.0) -> None:
        """A failure does not tell the right value, since the work may be handed in again."""
        right, tolerance = self.form.conform(self.value, (), {}), slack * self.tolerance
        if is_pandas_table(right):
            expect_table(answer, right, self.name, ignore=self.ignore, tolerance=tolerance)
            return
        try:
            expect_near(answer, right, tolerance)
        except AssertionError:
            raise AssertionError("That is not the right answer.") from None

    def mistake(  # type: ignore[override]
        self, name: str, hint: str, answer: Any = None, *, worth: float | None = None
    ) -> Answer:
        """A known wrong answer: a value or a function, given here or decorated."""
        return with_value(super().mistake(name, hint, worth=worth), answer)

    def variation(self, name: str, answer: Any = None) -> Answer:
        """Another way to write or work out the right answer. It must keep full marks."""
        return with_value(super().variation(name), answer)


def with_value(declared: Answer, answer: Any) -> Answer:
    if answer is not None:
        declared(answer if callable(answer) else lambda: answer)
    return declared


def expect_near(answer: Any, right: Any, tolerance: float) -> None:
    """Each part of a tuple or dict has its own scale."""
    if isinstance(right, tuple | dict):
        keys = list(right) if isinstance(right, dict) else range(len(right))
        assert len(answer) == len(right) and (isinstance(right, tuple) or {*answer} == {*keys})
        for key in keys:
            expect_near(answer[key], right[key], tolerance)
    elif isinstance(right, str):
        assert str(answer).strip().casefold() == right.strip().casefold()
    elif (numbers := as_number_array(right)) is None:
        expect_close(answer, right, "It", tolerance=tolerance)
    else:
        scale = np.abs(numbers * 1.0).max(initial=0.0, where=np.isfinite(numbers)) or 1.0
        allowed = tolerance if numbers.dtype.kind == "f" else 0.0
        expect_close(answer, right, "It", tolerance=allowed, scale=scale)


class MultipleChoice(StoredAnswer):
    """The options get the letters a, b, c and so on. The question is the lesson's own text.

    answer: one letter; or a list of them, and students are told that any number may be right.
    """

    def __init__(
        self, name: str, options: Sequence[str], answer: str | Sequence[str], points: float
    ) -> None:
        if not (isinstance(options, list | tuple) and 2 <= len(options) <= 26):
            raise Problem(f"{declared_at()}: the options of {name} are a list of 2 to 26 texts.")
        super().__init__(name, answer, points)
        self.options = dict(zip(string.ascii_lowercase, options))
        several = not isinstance(answer, str)
        self.form = ChoiceForm("", "choice: object", letters="".join(self.options), several=several)
        self.declared_form = self.form
        try:
            assert self.form.conform(answer, (), {}), "At least one option must be right."
        except AssertionError as error:
            raise Problem(f"{self.place}: the answer to {name}: {error}") from None

    def share_earned(self, answer: Any) -> float:
        """The share of the right options that it has, less that of the wrong ones. So ticking
        them all earns nothing."""
        right = set(self.form.conform(self.value, (), {}))
        wrong = self.options.keys() - right
        return max(
            0.0, len(right & {*answer}) / len(right) - len(wrong & {*answer}) / (len(wrong) or 1)
        )
