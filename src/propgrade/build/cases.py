"""Draws each property's cases once, and keeps them in `cases/`."""

import contextlib
import dataclasses
import re
import secrets
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import hypothesis
import msgspec
from hypothesis import Phase, Verbosity
from hypothesis.errors import Unsatisfiable
from hypothesis.internal.conjecture import providers

from propgrade.author.exercise import PLAIN_RUN, Exercise, Law
from propgrade.author.forms import derived_form
from propgrade.author.places import blame
from propgrade.build.crossing import obstacle_to
from propgrade.build.sources import Library
from propgrade.build.strategy import format_1_digest, strategy_digest
from propgrade.grading.sandbox.channel import calling, returning
from propgrade.grading.sandbox.codec import NotPlain, decode, encode
from propgrade.kit.failures import Unusable
from propgrade.kit.fields import parts_of
from propgrade.kit.pasting import as_call
from propgrade.kit.subjects import Call, Invoke
from propgrade.kit.trial import Case, Discard, attempt, explain, keys_used
from propgrade.model.bundle.contents import BundledCase
from propgrade.model.errors import Problem
from propgrade.model.files import digest, write_file

FORMAT = 2  # 1 had no salt, and another digest of the strategy
PUBLIC_CASES = 12
TRIES_PER_CASE = 10
NUMBER = re.compile(r"(?<![\w.])\d[\d.]*(?:e[+-]?\d+)?")

# Hypothesis would mix in the constants of whichever modules happen to be loaded, so that one seed
# gave other cases in another process.
vars(providers)["is_local_module_file"] = lambda file: False

Size = tuple[bool, int]  # too big to work by hand; the length of the call


class Stored(msgspec.Struct):
    """The file of one property. Each case is encoded by `codec`."""

    format: int
    strategy: str  # a digest of its source
    public: list[bytes]
    hidden: list[bytes]
    discarded: int  # by the precondition, while drawing
    searched: list[str] = []  # digests of the mistakes whose counterexamples were sought
    salt: str = ""  # from the last --redraw, so that no later drawing brings old cases back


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
    stored: Stored = field(default_factory=lambda: Stored(FORMAT, "", [], [], 0))
    sizes: dict[bytes, Size | None] = field(default_factory=dict)
    bundled: dict[bytes, BundledCase] = field(default_factory=dict)
    calls: dict[bytes, list[Call]] = field(default_factory=dict)  # with the reference's results

    @property
    def hidden(self) -> list[bytes]:
        return self.stored.hidden

    def size(self, case: bytes) -> Size | None:
        """Runs the reference on a case. None if the precondition discards it."""
        if case not in self.sizes:
            self.sizes[case] = self.measure(case)
        return self.sizes[case]

    def measure(self, case: bytes) -> Size | None:
        law, model, calls = self.law, self.exercise.model(), BundledCase(case)
        model.invoke = recording(self.exercise.target, model.invoke, calls)
        try:
            failure = attempt(law.function, model, decode(case))
            if isinstance(failure, Unusable):
                raise failure.__cause__ or failure
        except Discard:
            return None
        except Exception as error:
            cause = f"{law.name} raised {type(error).__name__}: {error}"
            raise Problem(f"{blame(error, self.root, law.place)}: {cause}") from error
        if failure:
            story = "\n  ".join(line for _, line in explain(model, failure))
            place = blame(failure, self.root, law.place)
            raise Problem(f"{place}: the reference fails {law.name}.\n  {story}")
        if not model.calls:
            raise Problem(f"{law.place}: {law.name} never calls {model.name}.")
        self.check_results(model.calls)
        self.calls[case] = model.calls
        self.bundled[case] = calls if len(calls.replies) == len(model.calls) else BundledCase(case)
        shown = model.calls if self.exercise.kind == "class" else model.calls[:1]
        text = "".join(as_call("", call.args, call.kwargs) for call in shown)
        numbers = NUMBER.findall(text)
        return len(numbers) > 24 or any(len(number) > 6 for number in numbers), len(text)

    def check_results(self, calls: list[Call]) -> None:
        """A declared form says what a result becomes. Any other must arrive as it is."""
        for call in calls:
            is_declared = call.form.returns and "object" not in call.form.returns
            parts = parts_of(call.raw) if dataclasses.is_dataclass(call.raw) else call.raw
            if not is_declared and (obstacle := obstacle_to(parts, is_result=True)):
                what = call.member or self.exercise.name
                raise Problem(f"{self.exercise.place}: {what} cannot give {obstacle}")

    def draw(self, seed: object) -> None:
        law, seen = self.law, set()
        self.stored = Stored(FORMAT, self.stored.strategy, [], [], 0, salt=self.stored.salt)

        def fill(cases: list[bytes], count: int, purpose: str) -> None:
            def keep(case: bytes) -> None:
                if (key := encode(keys_used(law.function, decode(case)))) not in seen:
                    seen.add(key)
                    if self.size(case) is None:
                        self.stored.discarded += 1
                    else:
                        cases.append(case)
                if len(cases) == count:
                    raise Enough

            explore(
                law,
                digest(seed, self.exercise.name, law.name, purpose),
                count * TRIES_PER_CASE,
                keep,
            )

        try:
            if law.given is not None and law.public:
                fill(self.stored.public, min(PUBLIC_CASES, -(-law.cases // 4)), "public")
            if law.given is not None:
                fill(self.stored.hidden, law.cases, "hidden")
        except Problem:
            raise
        except Exception as error:
            place = blame(error, self.root, law.place)
            raise Problem(f"{place}: {type(error).__name__}: {error}") from error

    def load_or_draw(
        self, file: Path, library: Library, seed: int, assignment: str, redraw: bool
    ) -> None:
        strategy = strategy_digest(library, self.law, seed)
        if redraw:
            self.stored.salt = secrets.token_hex(16)
        elif file.exists():
            self.stored = read_cases(file)
        if self.stored.format == 1:
            if self.stored.strategy == format_1_digest(self.root, self.law, seed):
                self.stored.strategy = strategy
            self.stored.format, self.stored.salt = FORMAT, digest(*self.hidden)
        is_current = self.stored.strategy == strategy
        if not is_current or sum(self.size(c) is None for c in self.hidden) > len(self.hidden) / 10:
            self.stored.strategy = strategy
            self.draw((seed, assignment, self.stored.salt))

    def save(self, file: Path) -> None:
        if self.law.given is not None:
            write_file(file, msgspec.msgpack.encode(self.stored))

    def examples(self) -> list[bytes]:
        law = self.law
        return [encoded(law, case) for case in law.examples or ([{}] if law.given is None else [])]

    def ordered(self, cases: list[bytes]) -> list[bytes]:
        sizes = {case: size for case in cases if (size := self.size(case))}
        return sorted(sizes, key=sizes.__getitem__)

    def graded(self) -> list[BundledCase]:
        """All cases, smallest first, so that the first failure is one to work by hand."""
        if cases := self.ordered([*self.examples(), *self.stored.public, *self.hidden]):
            return [self.bundled[case] for case in cases]
        raise Problem(f"{self.law.place}: {self.law.name} is vacuous: no case meets its `assume`.")

    def public_cases(self) -> list[Case]:
        cases = self.examples() if self.law.given is None else self.stored.public
        return [decode(case) for case in self.ordered(cases)]


def settle_form(exercise: Exercise, laws: list[LawCases]) -> None:
    """Derives what the author left undeclared. The laws then meet the reference in that form."""
    calls = [call for law in laws for case in law.graded() for call in law.calls[case.values]]
    name = exercise.name if exercise.kind == "stored" else "result"
    form = derived_form(exercise.form, exercise.reference, calls, name)
    if form != exercise.form:
        exercise.form = form
        for law in laws:
            law.sizes.clear()


def read_cases(file: Path) -> Stored:
    try:
        stored = msgspec.msgpack.decode(file.read_bytes(), type=Stored)
    except msgspec.MsgspecError:
        raise Problem(f"{file} is damaged. Restore it, or build with --redraw.") from None
    if stored.format > FORMAT:
        raise Problem(f"{file} comes from a later propgrade. Upgrade to read it.")
    return stored
