"""Plain tests, which run beside the student's code where their cell stands in the notebook."""

import textwrap
from collections.abc import Sequence
from typing import Self

from propgrade.author.leaks import without_layout
from propgrade.author.places import Place
from propgrade.author.task import Task
from propgrade.model.bundle.contents import BundledTests, PlainTest, ReleaseCell
from propgrade.model.cell_ids import id_of_tests
from propgrade.model.errors import Problem

CHECK = 'import {assignment}_support\n\n{assignment}_support.run_tests("{name}")'
NO_CHECK = "# When this notebook is graded, {name} is tested here."


class TestCell(Task):
    """Hidden code that earns its points unless it raises an error. It sees the notebook's
    variables, so it can test what no property can, such as a live object.

    A master's tests are of this kind too.
    """

    __test__ = False  # pytest would collect it from a module of graders
    mention = "tests"
    is_all_or_nothing = False
    has_check = True  # students can run those of its tests that are not hidden
    released: str | None = None  # the cell that students get, if it holds their tests itself

    def __init__(self, name: str, points: float, code: str, *, bonus: bool = False) -> None:
        super().__init__(name)
        self.bonus = bonus
        if not points >= 0:
            raise Problem(f"{self.place}: {name} cannot be worth less than 0 points.")
        self.tests = [PlainTest(name, "cell", textwrap.dedent(code).strip(), points, True)]

    @classmethod
    def of(cls, name: str, place: Place, tests: Sequence[PlainTest], released: str | None) -> Self:
        test_cell = cls(name, 0, "")
        test_cell.place, test_cell.tests, test_cell.released = place, list(tests), released
        return test_cell

    @property
    def cell_id(self) -> str:
        return id_of_tests(self.name)

    @property
    def points(self) -> float:
        return round(sum(test.points for test in self.tests), 6)

    @property
    def shipped_tests(self) -> list[PlainTest]:
        """Those that go out in the support file."""
        is_shipped = self.has_check and self.released is None
        return [test for test in self.tests if is_shipped and not test.is_hidden]

    def cells(self, assignment: str) -> list[ReleaseCell]:
        if self.released is not None:
            cell = ReleaseCell(self.cell_id, "code", "tests", self.released, self.points)
            cell.solved = self.tests[0].source
            return [cell]
        template = CHECK if self.shipped_tests else NO_CHECK
        source = template.format(assignment=assignment, name=self.name)
        return [ReleaseCell(self.cell_id, "code", "tests", source, self.points)]

    def solution_cell(self) -> str:
        return ""  # students fill in nothing of it

    def bundled(self) -> BundledTests:
        return BundledTests(self.name, self.tests, self.is_all_or_nothing)

    def right_sources(self) -> list[str]:
        return []

    def is_given_away(self, lesson: str, support: str) -> bool:
        """A short test can be the same as the lesson's code by chance."""
        hidden = [without_layout(test.source) for test in self.tests if test.is_hidden]
        return any(len(code) > 40 and code in without_layout(lesson + support) for code in hidden)
