"""The report: all that grading found. It is stored, so its fields only ever grow."""

from collections.abc import Sequence
from enum import StrEnum
from typing import Literal

from msgspec import Struct

from propgrade.model.holds import Hold
from propgrade.model.submission.notebook import Cell

# withheld: a weak law held, but no other did. skipped: it was not tried.
Status = Literal["pass", "fail", "unattempted", "stopped", "skipped", "withheld"]
# Paragraphs, each with its kind: "code", its "result", other "text", or an "error".
Story = list[tuple[str, str]]


class Cause(StrEnum):
    """How an answer failed a law. The values are stored, so they never change."""

    # It gave a result, which the law then judged.
    WRONG_RESULT = "wrong result"
    IMPRECISE = "imprecise"
    CHANGED_ARGUMENT = "changed argument"

    # It gave no result that any law could use.
    WRONG_FORM = "wrong form"
    NO_RESULT = "no result"
    RAISED = "raised"
    STOPPED = "stopped"
    SHORTCUT = "shortcut"

    # The student's work never ran.
    UNDEFINED = "undefined"
    SYNTAX_ERROR = "syntax error"
    LEFTOVER_RAISE = "leftover raise"
    MISNAMED = "misnamed"


class Failure(Struct, omit_defaults=True):
    cause: Cause
    raised: str = ""  # the name of the exception's class
    own_lines: list[str] = []  # where the student's code raised; a helper's line follows its call

    @property
    def is_error(self) -> bool:
        """Whether it would have broken any law."""
        return self.cause not in (Cause.WRONG_RESULT, Cause.IMPRECISE, Cause.CHANGED_ARGUMENT)


class Verdict(Struct, omit_defaults=True):
    law: str
    sentence: str
    points: float
    status: Status
    tried: int = 0  # cases; after a failure, the last of them is the counterexample
    lines: Story = []  # the counterexample, in words that are only ever shown
    has_picture: bool = False
    failure: Failure | None = None


class NearMiss(Struct):
    """How far a failing answer is from one that passes every case."""

    edits: int = 0  # of a repair; 0 if none was found
    slips: Sequence[str] = []  # each a `Slip`; reports of format 2 hold its words
    lines: list[str] = []  # the student's own lines that hold them
    repair: list[str] = []  # for staff only: each edit
    earned: float = 0.0  # the points that this is worth
    most: float | None = None  # the points that a known mistake's `worth` allows
    steps: tuple[int, int] | None = None  # of a real attempt: those that it has, and all
    includes: str = ""  # a known mistake that it makes among others, whose worth limits it
    is_guess: bool = False  # no repair backs the lines


class Marks(Struct, omit_defaults=True):
    """One exercise of one submission."""

    exercise: str
    points: float
    verdicts: list[Verdict] = []
    shortcut: Story = []
    mistake: str = ""
    hint: str = ""
    stand_ins: list[str] = []
    fault: str = ""  # the grader's own error
    picture: bytes = b""
    code: str = ""  # the student's definition
    helpers: str = ""  # the definitions of theirs that it calls
    near_miss: NearMiss | None = None
    is_stored: bool = False  # a value, and not code
    is_plain: bool = False  # its verdicts are those of plain tests, and not of properties

    @property
    def passed(self) -> float:
        """The points of the laws alone."""
        return round(float(sum(v.points for v in self.verdicts if v.status == "pass")), 6)

    @property
    def score(self) -> float:
        near_miss = self.near_miss or NearMiss()
        score = max(self.passed, near_miss.earned)
        return score if near_miss.most is None else min(score, near_miss.most)

    @property
    def judged_by(self) -> str:
        return "tests" if self.is_plain else "properties"

    @property
    def is_full(self) -> bool:
        return bool(self.verdicts) and all(v.status == "pass" for v in self.verdicts)

    @property
    def is_unattempted(self) -> bool:
        return bool(self.verdicts) and all(v.status == "unattempted" for v in self.verdicts)

    @property
    def failures(self) -> list[Failure]:
        return [verdict.failure for verdict in self.verdicts if verdict.failure]

    @property
    def has_error(self) -> bool:
        """Whether it raised, or gave a result of the wrong form."""
        return any(failure.is_error for failure in self.failures)

    @property
    def was_stopped(self) -> bool:
        return any(v.status == "stopped" for v in self.verdicts)

    @property
    def main_failure(self) -> Verdict | None:
        """The most basic thing that is wrong. Authors give more points to a law about ordinary
        inputs than to one about an edge case, and they put it earlier."""
        failed = (verdict for verdict in self.verdicts if verdict.lines)
        return max(failed, key=lambda verdict: verdict.points, default=None)

    @property
    def suspect_lines(self) -> list[str]:
        """The student's own lines that the feedback points to."""
        if self.shortcut:
            return [words for kind, words in self.shortcut if kind == "code"]
        main, near_miss = self.main_failure, self.near_miss or NearMiss()
        if near_miss.lines and not near_miss.is_guess:
            return near_miss.lines[:3]
        hung = (verdict for verdict in self.verdicts if verdict.status == "stopped")
        failures = [v.failure for v in (main, *hung) if v and v.failure and not self.is_unattempted]
        raising = [line for failure in failures for line in failure.own_lines]
        own = [line for line in raising if line in self.code or line in self.helpers]
        return list(dict.fromkeys((own or raising) + near_miss.lines))[:3]


class Report(Struct):
    exercises: list[Marks] = []
    notes: list[str] = []  # for the student
    holds: list[Hold] = []
    ungradable: str = ""  # the cause
    scores: dict[str, dict[str, float | None]] = {}  # by notebook and cell; None needs a marker
    notebooks: dict[str, list[Cell]] = {}  # as they are shown
    attached: list[str] = []  # the other files that were handed in
    shortcuts: list[str] = []  # each hit of a shortcut rule, for staff
    is_engine_failure: bool = False  # it is ungradable through a fault of ours

    @property
    def faults(self) -> list[str]:
        return [marks.fault for marks in self.exercises if marks.fault]
