"""What the judge found. A `Result` is stored in the gradebook, so its fields only ever grow."""

from typing import Literal

from msgspec import Struct

# withheld: a weak property held, but no other did. skipped: an earlier one hung or crashed.
Status = Literal["pass", "fail", "unattempted", "stopped", "skipped", "withheld"]
Lines = list[tuple[str, str]]  # "text" or "code", and the words


class Verdict(Struct, omit_defaults=True):
    law: str
    sentence: str
    points: float
    status: Status
    tried: int = 0  # cases; after a failure, the last of them is the counterexample
    lines: Lines = []
    has_picture: bool = False


class Marks(Struct, omit_defaults=True):
    """One exercise of one submission."""

    exercise: str
    points: float
    verdicts: list[Verdict] = []
    shortcut: Lines = []
    mistake: str = ""
    hint: str = ""
    stand_ins: list[str] = []
    fault: str = ""  # the grader's own error
    picture: bytes = b""
    code: str = ""  # the student's definition

    @property
    def score(self) -> float:
        return round(float(sum(v.points for v in self.verdicts if v.status == "pass")), 6)

    @property
    def is_full(self) -> bool:
        return bool(self.verdicts) and all(v.status == "pass" for v in self.verdicts)

    @property
    def is_unattempted(self) -> bool:
        return bool(self.verdicts) and all(v.status == "unattempted" for v in self.verdicts)

    @property
    def was_stopped(self) -> bool:
        return any(v.status == "stopped" for v in self.verdicts)


class Result(Struct):
    exercises: list[Marks] = []
    notes: list[str] = []  # for the student
    attention: list[str] = []  # for a marker
    ungradable: str = ""  # the cause
    format: int = 1

    @property
    def faults(self) -> list[str]:
        return [marks.fault for marks in self.exercises if marks.fault]

    @property
    def concerns(self) -> list[str]:
        """Why a person should look at this submission."""
        faults = [f"A fault in the grader: {fault}" for fault in self.faults]
        return [*filter(None, [self.ungradable]), *faults, *self.attention]


class Graded(Struct):
    """All that is recorded for one submission."""

    result: Result
    notebooks: dict[str, bytes] = {}  # as they go into autograded/
    scores: dict[str, dict[str, float | None]] = {}  # by notebook and cell; None needs a marker
