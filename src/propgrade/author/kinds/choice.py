"""An exercise whose answer is a choice of letters."""

import string
from collections.abc import Sequence
from typing import Any

from propgrade.author.kinds.stored import StoredAnswer
from propgrade.author.places import declared_at
from propgrade.kit.forms import ChoiceForm
from propgrade.model.bundle.contents import ReleaseCell
from propgrade.model.errors import Problem
from propgrade.model.report import NearMiss


class MultipleChoice(StoredAnswer):
    """The options get the letters a, b, c and so on. The question is the lesson's own text.

    answer: one letter; or a list of them, and students are told that any number may be right.
    """

    form: ChoiceForm
    credits_mistakes = False  # anyone can pick a wrong option

    def __init__(
        self,
        name: str,
        options: Sequence[str],
        answer: str | Sequence[str],
        points: float,
        *,
        bonus: bool = False,
    ) -> None:
        if not (isinstance(options, list | tuple) and 2 <= len(options) <= 26):
            raise Problem(f"{declared_at()}: the options of {name} are a list of 2 to 26 texts.")
        super().__init__(name, answer, points, bonus=bonus)
        self.options = dict(zip(string.ascii_lowercase, options))
        several = not isinstance(answer, str)
        self.form = ChoiceForm("", "choice: object", letters="".join(self.options), several=several)
        self.declared_form = self.form
        try:
            assert self.form.conform(answer, (), {}), "At least one option must be right."
        except AssertionError as error:
            raise Problem(f"{self.place}: the answer to {name}: {error}") from None

    def task(self) -> str:
        if self.form.several:
            return 'The letters of all the right options, in a list such as ["x", "y"].'
        return 'The letter of the one right option, such as "x".'

    def cells(self, assignment: str) -> list[ReleaseCell]:
        text = "\n".join(f"- **{letter}.** {option}" for letter, option in self.options.items())
        options = ReleaseCell(f"{self.name}-options", "markdown", "lesson", text)
        return [options, *super().cells(assignment)]

    def near_value(self, value: Any) -> NearMiss | None:
        """It earns the share of the right options that it has, less that of the wrong ones. So
        ticking them all earns nothing."""
        try:
            chosen = set(self.form.conform(value, (), {}))
        except AssertionError:
            return None
        right = set(self.form.conform(self.value, (), {}))
        wrong = self.options.keys() - right
        share = len(right & chosen) / len(right) - len(wrong & chosen) / (len(wrong) or 1)
        return NearMiss(0, [], [], [], round(share * self.points, 6)) if share > 0 else None
