"""The report: all that grading found. It is stored, so its fields only ever grow."""

from typing import Literal

from msgspec import Struct

from propgrade.model.holds import Hold
from propgrade.model.submission.notebook import Cell

# withheld: a weak law held, but no other did. skipped: an earlier one hung or crashed.
Status = Literal["pass", "fail", "unattempted", "stopped", "skipped", "withheld"]
Story = list[tuple[str, str]]  # paragraphs: "text" or "code", and the words
ENGINE_FAILED = "propgrade itself failed"
YOUR_LINE = ("text", "Your line:")


class Verdict(Struct, omit_defaults=True):
    law: str
    sentence: str
    points: float
    status: Status
    tried: int = 0  # cases; after a failure, the last of them is the counterexample
    lines: Story = []
    has_picture: bool = False


class NearMiss(Struct):
    """How far a failing answer is from one that passes every case."""

    edits: int
    slips: list[str]  # for the student: the kind of each slip, which does not give the edit away
    lines: list[str]  # the student's own lines that hold them
    repair: list[str]  # for staff only: each edit
    earned: float = 0.0  # the points that this is worth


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

    @property
    def score(self) -> float:
        passed = sum(v.points for v in self.verdicts if v.status == "pass")
        return round(float(max(passed, self.near_miss.earned if self.near_miss else 0)), 6)

    @property
    def is_full(self) -> bool:
        return bool(self.verdicts) and all(v.status == "pass" for v in self.verdicts)

    @property
    def is_unattempted(self) -> bool:
        return bool(self.verdicts) and all(v.status == "unattempted" for v in self.verdicts)

    @property
    def has_error(self) -> bool:
        """Whether it raised, or gave a result of the wrong form."""
        return any(kind == "error" for verdict in self.verdicts for kind, _ in verdict.lines)

    @property
    def was_stopped(self) -> bool:
        return any(v.status == "stopped" for v in self.verdicts)

    @property
    def suspect_lines(self) -> list[str]:
        """The student's own lines that the feedback points to."""
        if self.near_miss and self.near_miss.lines:
            return self.near_miss.lines[:3]
        failed = [verdict for verdict in self.verdicts if verdict.status != "unattempted"]
        ends = [v.lines[v.lines.index(YOUR_LINE) :] for v in failed if YOUR_LINE in v.lines]
        raising = [words for end in ends for kind, words in end if kind == "code"]
        forbidden = [words for kind, words in self.shortcut if kind == "code"]
        return list(dict.fromkeys(forbidden + raising))[:3]


class Report(Struct):
    exercises: list[Marks] = []
    notes: list[str] = []  # for the student
    attention: list[str] = []  # for a marker
    holds: list[Hold] = []
    ungradable: str = ""  # the cause
    scores: dict[str, dict[str, float | None]] = {}  # by notebook and cell; None needs a marker
    notebooks: dict[str, list[Cell]] = {}  # as they are shown
    attached: list[str] = []  # the other files that were handed in
    shortcuts: list[str] = []  # each hit of a shortcut rule, for staff
    format: int = 2  # 1 had only exercises, notes, attention and ungradable

    @property
    def is_engine_failure(self) -> bool:
        return self.ungradable.startswith(ENGINE_FAILED)

    @property
    def faults(self) -> list[str]:
        return [marks.fault for marks in self.exercises if marks.fault]
