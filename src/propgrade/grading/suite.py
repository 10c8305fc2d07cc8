"""Runs an exercise's properties on one answer."""

import io
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import numpy as np

from propgrade.author.exercise import Exercise, Law
from propgrade.author.loading import blame
from propgrade.grading.report import Marks, Status, Verdict
from propgrade.grading.transcripts import RemoteAnswer, Transcripts
from propgrade.kit.selfcheck import is_unattempted
from propgrade.kit.trial import Call, Case, Discard, Invoke, Stopped, Subject, attempt, explain
from propgrade.sandbox.codec import decode


class GraderFault(Exception):
    """A property itself went wrong. No mark may come of it."""


@dataclass
class Suite:
    """An exercise with its cases."""

    root: Path
    exercise: Exercise
    cases: list[list[Case]]
    passed: Transcripts = field(default_factory=Transcripts)

    @classmethod
    def of(cls, root: Path, exercise: Exercise, cases: Sequence[Sequence[bytes]]) -> "Suite":
        return cls(root, exercise, [[decode(case) for case in stored] for stored in cases])

    def subject(self, invoke: Invoke) -> Subject:
        return Subject(self.exercise.name, self.exercise.form, invoke)

    def try_case(self, law: Law, subject: Subject, case: Case) -> Exception | None:
        try:
            return attempt(law.function, subject, case)
        except (np.linalg.LinAlgError, OverflowError) as error:
            return AssertionError(f"That result cannot be used: {error}")
        except Discard:
            raise GraderFault(f"{law.place}: {law.name} discarded a stored case.") from None
        except OSError:
            raise
        except Exception as error:
            cause = f"{law.name} raised {type(error).__name__}: {error}"
            raise GraderFault(f"{blame(error, self.root)}: {cause}") from error

    def verdict(self, law: Law, subject: Subject, cases: Sequence[Case]) -> Verdict:
        for tried, case in enumerate(cases, 1):
            run = partial(self.try_case, law, subject, case)
            if isinstance(subject.invoke, RemoteAnswer):
                run = partial(self.passed.failure, (law.name, tried), subject.invoke, run)
            if failure := run():
                if self.try_case(law, self.exercise.model(), case):
                    raise GraderFault(f"{law.place}: the reference fails {law.name} too.")
                status: Status = "stopped" if isinstance(failure, Stopped) else "fail"
                status = "unattempted" if is_unattempted(failure) else status
                lines = explain(subject, failure)
                return Verdict(law.name, law.sentence, law.points, status, tried, lines)
        return Verdict(law.name, law.sentence, law.points, "pass", len(cases))

    def mark(self, invoke: Invoke, *, draw: bool = False, until_failure: bool = False) -> Marks:
        """A hang or crash ends the exercise, so it costs one budget."""
        exercise, subject = self.exercise, self.subject(invoke)
        marks = Marks(exercise.name, exercise.points)
        over, failures = False, []
        for law, cases in zip(exercise.laws, self.cases):
            if over:
                marks.verdicts.append(Verdict(law.name, law.sentence, law.points, "skipped"))
                continue
            marks.verdicts.append(verdict := self.verdict(law, subject, cases))
            over = verdict.status == "stopped" or (until_failure and verdict.status != "pass")
            if draw and verdict.status == "fail":
                failures.append((verdict, subject.calls[-1]))
        for verdict, call in failures:  # only now, so that drawing uses none of the budget
            marks.picture = self.picture(call)
            if marks.picture:
                verdict.has_picture = True
                break
        passed = [(law, v) for law, v in zip(exercise.laws, marks.verdicts) if v.status == "pass"]
        if all(law.weak for law, _ in passed):
            for _, verdict in passed:
                verdict.status = "withheld"
        return marks

    def picture(self, call: Call) -> bytes:
        """A wild result may be impossible to draw; the feedback then goes without."""
        if not (self.exercise.picture and call.conforms):
            return b""
        import matplotlib.pyplot as plt

        png = io.BytesIO()
        try:
            with np.errstate(all="ignore"):
                if figure := self.exercise.picture(call.result, *call.args, **call.kwargs):
                    figure.savefig(png, format="png", dpi=80)
        except (ArithmeticError, ValueError, LookupError):
            return b""
        finally:
            plt.close("all")
        return png.getvalue()
