"""A column that students add to one of the lesson's tables."""

import inspect
from collections.abc import Callable, Sequence
from typing import Any

from propgrade.author.kinds.stored import StoredAnswer
from propgrade.author.places import declared_at
from propgrade.kit.forms import ColumnForm, Form
from propgrade.kit.subjects import Call
from propgrade.kit.tables import is_pandas
from propgrade.model.errors import Problem


class NewColumn(StoredAnswer):
    """Students store its values in a variable, and a line of the stub puts them into the table.

    table: the lesson's variable that holds the DataFrame.
    answer: a function of the reference, without parameters, that gives the column as a Series. The
        variable has its name, and so has the column, unless `column` gives another.
    """

    def __init__(
        self, table: str, answer: Callable[[], Any], points: float, column: str = "", **options: Any
    ) -> None:
        if not (isinstance(table, str) and inspect.isfunction(answer)):
            raise Problem(f"{declared_at()}: it takes the table's name, and then a function.")
        super().__init__(answer.__name__, answer, points, **options)
        self.form = self.declared_form = ColumnForm()
        self.other_place = table, column or self.name
        self.adding = f'{table}["{column or self.name}"] = {self.name}'

    def derive_form(self, calls: Sequence[Call]) -> Form:
        if not is_pandas(self.value, "Series"):
            raise Problem(f"{self.place}: {self.name} must return the column as a Series.")
        return ColumnForm("", f"{self.name}: Series", rows=len(self.value))

    def expect_right(self, answer: Any, slack: float = 1.0) -> None:
        """What counts is the column as the table takes it: a Series by its index, else in order."""
        try:
            column = self.value.to_frame().assign(answer=answer)["answer"]
        except ValueError:
            raise AssertionError("Its index does not fit the table's.") from None
        super().expect_right(column, slack)

    def wanted(self) -> str:
        return f"Store the new column in {self.name}. The last line adds it to the table."

    def stub(self) -> str:
        return f"{super().stub()}\n{self.adding}"

    def solution_cell(self) -> str:
        return f"{super().solution_cell()}\n{self.adding}"
