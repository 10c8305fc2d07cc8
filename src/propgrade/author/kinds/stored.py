"""An exercise whose answer is a variable: a number, an array or a table."""

import contextlib
import copy
import inspect
import re
import textwrap
import traceback
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from propgrade.author.exercise import Exercise, Function, KnownAnswer, Law, as_answer
from propgrade.author.forms import derived_form
from propgrade.author.leaks import holds_value
from propgrade.author.markers import BEGIN, END
from propgrade.author.places import Place, blame, declared_at
from propgrade.author.rewriting import commented, with_helpers_inside
from propgrade.author.value_changes import value_changes
from propgrade.kit.expectations import as_number_array, expect_close, expect_table
from propgrade.kit.failures import Raised, Stopped
from propgrade.kit.fields import FIELD_KINDS
from propgrade.kit.forms import Form, StoredForm
from propgrade.kit.pasting import as_code, imports_for
from propgrade.kit.subjects import Call, Invoke, Subject
from propgrade.kit.table_differences import table_difference
from propgrade.kit.tables import is_pandas_table
from propgrade.kit.trial import Case
from propgrade.model.errors import Problem
from propgrade.model.report import NearMiss


class StoredAnswer(Exercise):
    """A value that students leave in a variable of this name.

    answer: the value, or a function of the reference, without parameters, that works it out.
    tolerance: the error allowed in floats, as a share of the largest. Integers must be exact.
    ignore: for a table, as in `expect_table`.
    """

    has_code = False  # with one value to hit, some edit of the code would hit it by luck
    runs_in_its_cell = True
    first_value_counts = True  # or a notebook could try every option in turn
    gets_practice = False  # or a student could

    def __init__(
        self,
        name: str,
        answer: Any,
        points: float,
        *,
        tolerance: float = 1e-3,
        ignore: Collection[str] = (),
        builds_on: Sequence[Exercise] = (),
        bonus: bool = False,
    ) -> None:
        if not (isinstance(name, str) and name.isidentifier()):
            raise Problem(f"{declared_at()}: it takes the variable's name first, as a string.")
        if not points > 0:
            raise Problem(f"{declared_at()}: {name} must be worth more than 0 points.")
        self.begin(name, answer, StoredForm(), builds_on)
        self.tolerance, self.ignore, self.bonus = tolerance, ignore, bonus
        self.check: Callable[[Any, Any], None] | None = None

        def is_right(stored: Subject) -> None:
            """It is the right answer."""
            self.expect_right(stored())

        no_inputs: list[Case] = [{}]
        self.laws.append(Law(is_right, points, None, 1, no_inputs, False, False, self.place, []))

    @cached_property
    def value(self) -> Any:
        return self.work_out(self.reference, self.place)

    @property
    def definition(self) -> Any:
        return self.value

    def work_out(self, answer: Any, place: Place) -> Any:
        try:
            with contextlib.chdir(self.lesson_folder):
                return answer() if callable(answer) else answer
        except Exception as error:
            line = blame(error, self.lesson_folder.parent, place)
            raise Problem(f"{line}: {type(error).__name__}: {error}") from error

    def right_if(self, check: Function) -> Function:
        """Declares the law that a right answer obeys, for where more than one is right.

        `check(answer, right)` takes the place of the comparison. Its docstring is the sentence that
        the student reads, with the message of a failed `assert` of its own.
        """
        if not check.__doc__:
            raise Problem(f"{declared_at()}: {check.__name__} needs a docstring for the student.")
        self.check = check
        self.laws[0].says(check.__doc__)
        return check

    def expect_right(self, answer: Any, slack: float = 1.0) -> None:
        """A failure does not tell the right value, since the work may be handed in again."""
        right, tolerance = self.form.conform(self.value, (), {}), slack * self.tolerance
        try:
            if self.check:
                self.check(answer, copy.deepcopy(right))
            elif is_pandas_table(right):
                expect_same_table(answer, right, tolerance, self.ignore)
            else:
                expect_near(answer, right, tolerance)
        except AssertionError as error:
            *_, (frame, _) = traceback.walk_tb(error.__traceback__)
            speakers = [f.__code__ for f in (self.check, expect_same_table) if f]
            words = str(error) if frame.f_code in speakers else ""
            raise AssertionError(words or "That is not the right answer.") from None

    def mistake(  # type: ignore[override]
        self, name: str, hint: str, answer: Any = None, *, worth: float | None = None
    ) -> KnownAnswer:
        """A known wrong answer: a value or a function, given here or decorated."""
        return with_value(super().mistake(name, hint, worth=worth), answer)

    def variation(self, name: str, answer: Any = None) -> KnownAnswer:
        """Another way to write or work out the right answer. It must keep full marks."""
        return with_value(super().variation(name), answer)

    def wanted(self) -> str:
        return f"Store {words_for(self.form.returns)} in {self.name}."

    def task(self) -> str:
        words = inspect.getdoc(self.reference) if callable(self.reference) else ""
        wanted = self.wanted()
        if re.search("float|extended|optional|DataFrame|Series|Tensor", self.form.returns):
            share = np.format_float_positional(self.tolerance, 12, trim="-")
            wanted += f" Do not round much: a relative error of {share} is allowed."
        return "\n".join(filter(None, [words, textwrap.fill(wanted, 92)]))

    def stub(self) -> str:
        return f"{commented(self.task())}\n{self.name} = ...  # YOUR ANSWER HERE"

    def source(self, answer: KnownAnswer | None = None) -> str:
        """A value, written out. Only the solved notebook works one out."""
        if answer and not answer.function:
            raise Problem(f"{answer.place}: {answer.name!r} needs a value, or a function below it.")
        value = self.work_out(answer.function, answer.place) if answer else self.value
        code = f"{self.name} = {as_code(value)}"
        return "\n\n".join([*imports_for(code), code])

    def solution_cell(self) -> str:
        name, code = self.name, self.source()
        if callable(self.reference) and self.reference.__name__ != "<lambda>":
            function = with_helpers_inside(self.pieces(None)).partition("(")[2]
            code = f"def work_out_{name}({function}\n\n\n{name} = work_out_{name}()"
        return "\n".join([commented(self.task()), BEGIN, code, END])

    def right_sources(self) -> list[str]:
        return [*super().right_sources(), self.solution_cell()]

    def is_given_away(self, lesson: str, support: str) -> bool:
        return holds_value(lesson, self.name, self.value)

    def derive_form(self, calls: Sequence[Call]) -> Form:
        return derived_form(self.form, self.reference, calls, self.name)

    def stand_in_command(self, call_model: Callable[..., Any]) -> tuple[Any, ...]:
        return "define", self.name, self.value

    def near_miss(self, invoke: Invoke) -> NearMiss | None:
        try:
            value, _ = invoke((), {})
        except (AssertionError, Raised, Stopped):
            return None
        return self.near_value(value)

    def near_value(self, value: Any) -> NearMiss | None:
        for change in value_changes(self.form, self.value):
            with contextlib.suppress(AssertionError, TypeError, ValueError, LookupError):
                self.expect_right(self.form.conform(change.apply(value), (), {}), change.tolerances)
                return NearMiss(1, [change.slip], [], [change.words])
        return None

    def idle_answers(self, first_results: Mapping[str, Any]) -> Iterator[tuple[str, Invoke]]:
        yield "None", as_answer(lambda: None)


def words_for(returns: str) -> str:
    """A derived form, for a student."""
    if len(fields := re.findall(r"(\w+): ", returns)) > 1:
        return f"a tuple of {len(fields)} values"
    kind, _, inner = returns.partition(": ")[2].partition("[")
    if kind not in FIELD_KINDS:
        return f"a {kind}"
    shape = tuple(map(int, re.findall(r"\d+", inner)))
    return f"an array of shape {shape}" if shape else FIELD_KINDS[kind]


def with_value(declared: KnownAnswer, answer: Any) -> KnownAnswer:
    if answer is not None:
        declared(answer if callable(answer) else lambda: answer)
    return declared


def expect_same_table(answer: Any, right: Any, tolerance: float, ignore: Collection[str]) -> None:
    """In counts that are sorted by size, as `value_counts` gives them, ties may be in any order."""
    if not table_difference(answer, right, "It", tolerance, ignore):
        return
    expect_table(answer, right, "It", ignore=[*ignore, "row order"], tolerance=tolerance)
    is_counts = right.ndim == 1 and right.name in ("count", "proportion")
    is_by_size = is_counts and (right.is_monotonic_decreasing or right.is_monotonic_increasing)
    sizes_differ = table_difference(answer, right, "It", tolerance, [*ignore, "index"])
    assert is_by_size and not sizes_differ, "It has the right rows, in another order."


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
