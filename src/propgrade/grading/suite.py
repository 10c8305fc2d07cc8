"""Runs an exercise's laws on one answer."""

import contextlib
import io
import pkgutil
import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from propgrade.author.exercise import Exercise, Law
from propgrade.author.places import blame
from propgrade.grading.misfits import misfit_of
from propgrade.grading.remote import RemoteFunction
from propgrade.grading.sandbox.codec import decode
from propgrade.kit.failures import (
    ChangedArgument,
    Imprecise,
    NoResult,
    Raised,
    Stopped,
    Undefined,
    Unusable,
    WrongForm,
    is_unattempted,
    lines_behind,
)
from propgrade.kit.subjects import Call, Invoke, Subject
from propgrade.kit.tensors import seed_torch
from propgrade.kit.trial import IMMUTABLE, Case, Discard, attempt, explain
from propgrade.model.bundle.contents import BundledCase, BundledExercise
from propgrade.model.report import Cause, Failure, Marks, Status, Verdict

FIRST_BATCH = 4  # cases; most wrong answers fail on one of the smallest
BATCH_BYTES = 200_000
READ_ONLY = {np.ndarray, *IMMUTABLE}  # as they come from the codec
CAUSES: dict[type, Cause] = {
    Imprecise: Cause.IMPRECISE,
    ChangedArgument: Cause.CHANGED_ARGUMENT,
    WrongForm: Cause.WRONG_FORM,
    NoResult: Cause.NO_RESULT,
    Raised: Cause.RAISED,
    Stopped: Cause.STOPPED,
    Undefined: Cause.UNDEFINED,
}


class GraderFault(Exception):
    """A law itself went wrong. No mark may come of it."""


@dataclass
class Suite:
    """An exercise with its cases."""

    root: Path
    exercise: Exercise
    cases: list[list[BundledCase]]
    decoded: dict[bytes, Case] = field(default_factory=dict)
    dealt: dict[str, list[int]] = field(default_factory=dict)  # by law: the only cases to try

    def subject(self, invoke: Invoke) -> Subject:
        return Subject(self.exercise.name, self.exercise.form, invoke)

    def try_case(self, law: Law, subject: Subject, values: bytes) -> Exception | None:
        if (case := self.decoded.get(values)) is None:
            case = decode(values)
            if {*map(type, case.values())} <= READ_ONLY:  # so nothing reaches another student
                self.decoded[values] = case
        try:
            failure = attempt(law.function, subject, case)
            return self.misfit(subject, failure) if isinstance(failure, Unusable) else failure
        except Discard:
            place = law.place.within(self.root)
            raise GraderFault(f"{place}: {law.name} discarded a stored case.") from None
        except (OSError, MemoryError):
            raise
        except Exception as error:
            place = blame(error, self.root, law.place).within(self.root)
            cause = f"{law.name} raised {type(error).__name__}: {error}"
            raise GraderFault(f"{place}: {cause}") from error

    def misfit(self, subject: Subject, failure: Unusable) -> AssertionError:
        """A law may trip over a result whose outline is not the reference's. If they all have
        that outline, the law is at fault."""
        if not self.exercise.has_code:  # its outline is part of the answer
            return AssertionError("That is not the right answer.")
        model = self.exercise.model()
        for call in subject.calls:
            with contextlib.suppress(Raised, AssertionError):
                raw, _ = model.invoke((*call.message, *call.args), call.kwargs)
                right = call.form.conform(raw, call.args, call.kwargs)
                what = f"The result of {call.name}" if call.message else "The result"
                if difference := misfit_of(call.result, right, what):
                    return AssertionError(difference)
        raise failure.__cause__ or failure

    def verdict(self, law: Law, subject: Subject, cases: Sequence[BundledCase]) -> Verdict:
        random.seed(0)  # for a law that draws from the global generators
        np.random.seed(0)
        seed_torch()
        positions = self.dealt.get(law.name, range(len(cases)))
        for at in unsettled(subject.invoke, [cases[position] for position in positions]):
            index = positions[at]
            if failure := self.try_case(law, subject, cases[index].values):
                if self.try_case(law, self.exercise.model(), cases[index].values):
                    place = law.place.within(self.root)
                    raise GraderFault(f"{place}: the reference fails {law.name} too.")
                verdict = Verdict(law.name, law.sentence, law.points, status_of(failure), index + 1)
                verdict.lines, verdict.failure = explain(subject, failure), failure_of(failure)
                return verdict
        return Verdict(law.name, law.sentence, law.points, "pass", len(cases))

    def mark(
        self,
        invoke: Invoke,
        *,
        until_failure: bool = False,
        until_stopped: bool = False,
        review: Callable[[Verdict], Verdict] = lambda verdict: verdict,
    ) -> Marks:
        """After a hang or a crash, the other laws are tried in a new process, with less time."""
        exercise, subject = self.exercise, self.subject(invoke)
        marks = Marks(exercise.name, exercise.points, is_stored=not exercise.has_code)
        for law, cases in zip(exercise.laws, self.cases):
            last = marks.verdicts[-1].status if marks.verdicts else "pass"
            if (until_failure and last != "pass") or (until_stopped and marks.was_stopped):
                marks.verdicts.append(Verdict(law.name, law.sentence, law.points, "skipped"))
                continue
            if isinstance(invoke, RemoteFunction) and not invoke.sandbox.alive and marks.verdicts:
                invoke.is_brief = True
                invoke.restart()
            marks.verdicts.append(review(self.verdict(law, subject, cases)))
        passed = [(law, v) for law, v in zip(exercise.laws, marks.verdicts) if v.status == "pass"]
        if all(law.weak for law, _ in passed):
            for _, verdict in passed:
                verdict.status = "withheld"
        return marks

    def counterexamples(self, marks: Marks) -> Iterator[tuple[Verdict, Law, bytes]]:
        for law, cases, verdict in zip(self.exercise.laws, self.cases, marks.verdicts):
            if verdict.failure:
                yield verdict, law, cases[verdict.tried - 1].values

    def still_fails(self, invoke: Invoke, marks: Marks) -> bool:
        """Whether every counterexample behind these marks is one for this answer too."""
        subject = self.subject(invoke)
        return all(self.try_case(law, subject, v) for _, law, v in self.counterexamples(marks))

    def illustrate(self, invoke: Invoke, marks: Marks) -> None:
        """Adds a picture of the counterexample that the student is told, if it has one."""
        subject = self.subject(invoke)
        for verdict, law, values in self.counterexamples(marks):
            is_told = self.exercise.picture and verdict is marks.main_failure
            if is_told and self.try_case(law, subject, values) and subject.calls[-1].conforms:
                marks.picture = self.picture(subject.calls[-1])
                verdict.has_picture = bool(marks.picture)

    def picture(self, call: Call) -> bytes:
        """A wild result may be impossible to draw; the feedback then goes without."""
        import matplotlib.pyplot as plt

        draw, png = self.exercise.picture, io.BytesIO()
        draw = pkgutil.resolve_name(draw) if isinstance(draw, str) else draw
        try:
            with np.errstate(all="ignore"):
                if draw and (figure := draw(call.result, *call.args, **call.kwargs)):
                    figure.savefig(png, format="png", dpi=80, pil_kwargs={"compress_level": 3})
        except (ArithmeticError, ValueError, LookupError):
            return b""
        finally:
            plt.close("all")
        return png.getvalue()


def status_of(failure: Exception) -> Status:
    if is_unattempted(failure):
        return "unattempted"
    return "stopped" if isinstance(failure, Stopped) else "fail"


def failure_of(error: Exception) -> Failure:
    """As a report keeps it."""
    cause = next(
        (CAUSES[kind] for kind in type(error).__mro__ if kind in CAUSES), Cause.WRONG_RESULT
    )
    return Failure(cause, error.kind if isinstance(error, Raised) else "", lines_behind(error))


def open_suite(root: Path, exercise: Exercise, bundled: BundledExercise) -> Suite:
    """Gives the exercise what the build has worked out for it."""
    exercise.restore(bundled.form, decode(bundled.value) if bundled.value else None)
    return Suite(root, exercise, bundled.cases)


def unsettled(invoke: Invoke, cases: Sequence[BundledCase]) -> Iterator[int]:
    """The positions of the cases on which the law has to be run.

    The calls that it made at build are sent ahead in batches. Where each reply is byte for byte
    the reference's, the law would pass as it did then. Elsewhere it runs, on those replies.
    """
    if not isinstance(invoke, RemoteFunction):
        yield from range(len(cases))
        return
    invoke.begin_law()
    for batch in batches(cases):
        replies, end = invoke.call_all([r for index in batch for r in cases[index].requests]), 0
        for index in batch:
            case = cases[index]
            own = replies[end : (end := end + len(case.requests))]
            if not own or own != case.replies:
                invoke.expect(zip(case.requests, own))
                try:
                    yield index
                finally:
                    invoke.expect([])


def batches(cases: Sequence[BundledCase]) -> Iterator[range]:
    start = size = 0
    for end, case in enumerate(cases, 1):
        size += case.size
        if end in (FIRST_BATCH, 5 * FIRST_BATCH, len(cases)) or size > BATCH_BYTES:
            yield range(start, end)
            start, size = end, 0
