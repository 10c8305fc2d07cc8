"""What `build` works out for the judge. With the graders' source, it is all that grading needs."""

from typing import Any, Literal

from msgspec import Struct

from propgrade.course.settings import Limits

ANSWER_STUB = "YOUR ANSWER HERE"
HEADROOM = 10  # a budget is this many times what the slowest right answer needs

Role = Literal["lesson", "setup", "solution", "tests", "answer"]


class ReleaseCell(Struct):
    """A cell of the release. Its id is nbgrader's `grade_id`, if it has one."""

    id: str
    kind: Literal["code", "markdown"]
    role: Role
    source: str
    points: float = 0.0


class Probe(Struct):
    """What a known mistake did on one stored case."""

    law: int
    case: int
    trace: bytes | None  # None: it passed


class Fingerprint(Struct):
    mistake: str
    hint: str
    outcome: list[str]  # how each property ended
    probes: list[Probe]


class BundledExercise(Struct):
    solution: str
    cases: list[list[bytes]]  # per property, smallest first
    budget: float
    fingerprints: list[Fingerprint]
    libraries: list[str]  # what right answers import, for the fork server


class Drawing(Struct):
    """What one of the lesson's cells shows when the exercises give these results."""

    exchanges: list[tuple[bytes, bytes]]  # each message to the exercises' process, and its answer
    outputs: list[tuple[str, Any]]

    def answer(self, step: int) -> bytes:
        return self.exchanges[step][1] if step < len(self.exchanges) else b""


class Bundle(Struct, tag=True):
    assignment: str
    title: str
    digest: str  # of all that went into it
    sources: list[str]  # the course's files that the graders import
    cells: list[ReleaseCell]
    support: str
    exercises: dict[str, BundledExercise]
    limit_values: dict[str, Any]
    figure_seconds: float = 0.0  # the budget of one of the lesson's own cells
    drawings: dict[str, Drawing] = {}  # by cell

    @property
    def support_file(self) -> str:
        return f"{self.assignment}_support.py"

    @property
    def setup(self) -> ReleaseCell:
        return next(cell for cell in self.cells if cell.role == "setup")

    @property
    def limits(self) -> Limits:
        return Limits(**self.limit_values)


class ClassicBundle(Struct, tag=True):
    """An assignment of an ordinary nbgrader course, whose tests are cells."""

    assignment: str
    title: str
    digest: str
    notebooks: dict[str, list[dict[str, Any]]]  # the cells that the gradebook knows, in order
    released: dict[str, dict[str, str]]  # each such cell's source as students got it
    files: dict[str, bytes]  # these replace the student's
    cell_seconds: float
