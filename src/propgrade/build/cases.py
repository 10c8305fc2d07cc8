"""Draws each property's cases once, and keeps them in `cases/`."""

import contextlib
import dataclasses
import functools
import math
import re
import secrets
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import hypothesis
import msgspec
from hypothesis import Phase, Verbosity
from hypothesis.errors import Unsatisfiable
from hypothesis.internal.conjecture import providers

from propgrade.author.exercise import PLAIN_RUN, Exercise, Law
from propgrade.author.places import blame
from propgrade.author.sources import CourseSource
from propgrade.build.crossing import obstacle_to
from propgrade.build.strategy import declaring_calls, strategy_digest
from propgrade.grading.sandbox.channel import calling, returning
from propgrade.grading.sandbox.codec import NotPlain, decode, encode
from propgrade.kit.failures import Unusable
from propgrade.kit.fields import parts_of
from propgrade.kit.pasting import as_call
from propgrade.kit.subjects import Call, Invoke, Subject
from propgrade.kit.trial import Case, Discard, attempt, explain, keys_used
from propgrade.model import upgrade
from propgrade.model.bundle.contents import BundledCase
from propgrade.model.cases import CaseFile, read_cases
from propgrade.model.course.folders import Course
from propgrade.model.errors import Problem
from propgrade.model.files import digest, write_file

PUBLIC_CASES = 12
TRIES_PER_CASE = 10
NUMBER = re.compile(r"(?<![\w.])\d[\d.]*(?:e[+-]?\d+)?")

# Hypothesis would mix in the constants of whichever modules happen to be loaded, so that one seed
# gave other cases in another process.
vars(providers)["is_local_module_file"] = lambda file: False


class Size(NamedTuple):
    is_large: bool  # too large to work by hand
    characters: int  # of its calls, as code


class Enough(BaseException):
    """Ends a Hypothesis run early."""


def explore(law: Law, seed: str, most: int, visit: Callable[[bytes], bool | None]) -> None:
    """Visits drawn cases. Hypothesis shrinks one for which `visit` returns True."""

    slips: list[Exception] = []

    def test(case: Case) -> None:
        try:
            is_wanted = visit(encoded(law, case))
        except Exception as error:  # Hypothesis would try it again, and might call it flaky
            slips.append(error)
            raise Enough from None
        assert not is_wanted

    options = hypothesis.settings(
        PLAIN_RUN,
        max_examples=most,
        phases=[Phase.generate, Phase.shrink],
        derandomize=False,
        report_multiple_bugs=False,
        verbosity=Verbosity.quiet,
    )
    assert law.given is not None
    with contextlib.suppress(Enough, AssertionError, Unsatisfiable):
        hypothesis.seed(seed)(options(hypothesis.given(law.given)(test)))()
    if slips:
        raise slips[0]


def encoded(law: Law, case: Case) -> bytes:
    if not isinstance(case, dict):
        raise Problem(f"{law.place}: the cases of {law.name} must be dicts of its parameters.")
    if obstacle := obstacle_to(case):
        raise Problem(f"{law.place}: a case of {law.name} cannot hold {obstacle}")
    return encode(case)


def recording(name: str, invoke: Invoke, calls: BundledCase) -> Invoke:
    """Keeps each call and its result as they would cross the boundary, unless it has a callback."""

    def record(args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple[Any, list[int]]:
        if obstacle := obstacle_to([args, kwargs], may_call=True):
            raise TypeError(f"it cannot pass {obstacle}")
        outcome = invoke(args, kwargs)
        with contextlib.suppress(NotPlain):
            calls.requests.append(calling(name, args, kwargs))
            calls.replies.append(returning(*outcome))
        return outcome

    return record


@dataclass
class LawCases:
    """One property's cases, each of which the reference passes."""

    root: Path
    exercise: Exercise
    law: Law
    file: CaseFile = field(default_factory=CaseFile)
    sizes: dict[bytes, Size | None] = field(default_factory=dict)
    bundled: dict[bytes, BundledCase] = field(default_factory=dict)
    calls: dict[bytes, list[Call]] = field(default_factory=dict)  # with the reference's results

    @property
    def hidden(self) -> list[bytes]:
        return self.file.hidden

    def size(self, case: bytes) -> Size | None:
        """Runs the reference on a case. None if the precondition discards it."""
        if case not in self.sizes:
            self.sizes[case] = self.measure(case)
        return self.sizes[case]

    def measure(self, case: bytes) -> Size | None:
        model, sent = self.exercise.model(), BundledCase(case)
        model.invoke = recording(self.exercise.target, model.invoke, sent)
        try:
            self.expect_pass(model, case)
        except Discard:
            return None
        self.check_results(model.calls)
        self.calls[case] = model.calls
        self.bundled[case] = sent if len(sent.replies) == len(model.calls) else BundledCase(case)
        return size_of(model.calls if self.exercise.keeps_state else model.calls[:1])

    def expect_pass(self, model: Subject, case: bytes) -> None:
        law = self.law
        try:
            failure = attempt(law.function, model, decode(case))
            if isinstance(failure, Unusable):
                raise failure.__cause__ or failure
        except Discard:
            raise
        except Exception as error:
            cause = f"{law.name} raised {type(error).__name__}: {error}"
            raise Problem(f"{blame(error, self.root, law.place)}: {cause}") from error
        if failure:
            story = "\n  ".join(line for _, line in explain(model, failure))
            place = blame(failure, self.root, law.place)
            raise Problem(f"{place}: the reference fails {law.name}.\n  {story}")
        if not model.calls:
            raise Problem(f"{law.place}: {law.name} never calls {model.name}.")

    def check_results(self, calls: list[Call]) -> None:
        """A declared form says what a result becomes. Any other must arrive as it is."""
        for call in calls:
            is_declared = call.form.returns and "object" not in call.form.returns
            parts = parts_of(call.raw) if dataclasses.is_dataclass(call.raw) else call.raw
            if not is_declared and (obstacle := obstacle_to(parts, is_result=True)):
                what = call.member or self.exercise.name
                raise Problem(f"{self.exercise.place}: {what} cannot give {obstacle}")

    def draw(self, seed: object) -> None:
        law, seen = self.law, set[bytes]()
        self.file = CaseFile(strategy=self.file.strategy, salt=self.file.salt)
        if law.given is None:
            return
        try:
            if law.public:
                count = min(PUBLIC_CASES, math.ceil(law.cases / 4))
                self.file.public = self.drawn(count, seed, "public", seen)
            self.file.hidden = self.drawn(law.cases, seed, "hidden", seen)
        except Problem:
            raise
        except Exception as error:
            place = blame(error, self.root, law.place)
            raise Problem(f"{place}: {type(error).__name__}: {error}") from error

    def drawn(self, count: int, seed: object, purpose: str, seen: set[bytes]) -> list[bytes]:
        """Up to so many cases that meet the precondition, and have not been seen."""
        law, cases = self.law, list[bytes]()

        def keep(case: bytes) -> None:
            if (key := encode(keys_used(law.function, decode(case)))) not in seen:
                seen.add(key)
                if self.size(case) is None:
                    self.file.discarded += 1
                else:
                    cases.append(case)
            if len(cases) == count:
                raise Enough

        own_seed = digest(seed, self.exercise.name, law.name, purpose)
        explore(law, own_seed, count * TRIES_PER_CASE, keep)
        return cases

    def path(self, course: Course, assignment: str) -> Path:
        return course.root / "cases" / assignment / f"{self.exercise.name}.{self.law.name}.cases"

    def load_or_draw(self, course: Course, assignment: str, redraw: bool) -> None:
        law, seed, path = self.law, course.settings.seed, self.path(course, assignment)
        strategy = strategy_digest(self.exercise.course, law, seed)
        if redraw:
            self.file.salt = secrets.token_hex(16)
        elif path.exists():
            self.file = upgrade.cases(read_cases(path), strategy, lambda: self.old_strategy(seed))
        is_current = self.file.strategy == strategy
        if not is_current or sum(self.size(c) is None for c in self.hidden) > len(self.hidden) / 10:
            self.file.strategy = strategy
            self.draw((seed, assignment, self.file.salt))

    def old_strategy(self, seed: int) -> str:
        law, source = self.law, CourseSource(self.root, upgrade.FORMAT_1_PACKAGES)
        reached = functools.partial(source.reached_from, law.place.file)
        calls = declaring_calls(source, law)
        return upgrade.format_1_digest(calls, reached, seed, law.cases, law.public)

    def save(self, course: Course, assignment: str) -> None:
        if self.law.given is not None:
            write_file(self.path(course, assignment), msgspec.msgpack.encode(self.file))

    def examples(self) -> list[bytes]:
        law = self.law
        return [encoded(law, case) for case in law.examples or ([{}] if law.given is None else [])]

    def ordered(self, cases: list[bytes]) -> list[bytes]:
        sizes = {case: size for case in cases if (size := self.size(case))}
        return sorted(sizes, key=sizes.__getitem__)

    def graded(self) -> list[BundledCase]:
        """All cases, smallest first, so that the first failure is one to work by hand."""
        if cases := self.ordered([*self.examples(), *self.file.public, *self.hidden]):
            return [self.bundled[case] for case in cases]
        raise Problem(f"{self.law.place}: {self.law.name} is vacuous: no case meets its `assume`.")

    def size_at(self, position: int) -> Size:
        """Of a graded case."""
        cases = self.graded()
        return self.size(cases[min(position, len(cases) - 1)].values) or Size(True, 0)

    def shipped(self) -> list[bytes]:
        """The cases of a public law that go out with it."""
        return self.ordered(self.examples() if self.law.given is None else self.file.public)

    def public_cases(self) -> list[Case]:
        return [decode(case) for case in self.shipped()]


def size_of(calls: list[Call]) -> Size:
    text = "".join(as_call("", call.args, call.kwargs) for call in calls)
    numbers = NUMBER.findall(text)
    return Size(len(numbers) > 24 or any(len(number) > 6 for number in numbers), len(text))


def stored_cases(
    course: Course, assignment: str, exercises: Mapping[str, Exercise], redraw: bool = False
) -> dict[str, list[LawCases]]:
    found = {}
    for name, exercise in exercises.items():
        found[name] = [LawCases(course.root, exercise, law) for law in exercise.laws]
        for cases in found[name]:
            cases.load_or_draw(course, assignment, redraw)
    for name, exercise in exercises.items():
        settle_form(exercise, found[name])
    return found


def settle_form(exercise: Exercise, laws: list[LawCases]) -> None:
    """Derives what the author left undeclared. The laws then meet the reference in that form."""
    calls = [call for law in laws for case in law.graded() for call in law.calls[case.values]]
    form = exercise.derive_form([call for call in calls if not call.is_backward])
    if form != exercise.form:
        exercise.form = form
        for law in laws:
            law.sizes.clear()
