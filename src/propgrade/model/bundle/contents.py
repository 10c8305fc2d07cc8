"""What a bundle holds."""

from typing import Any, Literal

from msgspec import Struct

from propgrade.model.course.settings import Limits
from propgrade.model.submission.notebook import Cell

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


class BundledCase(Struct, array_like=True):
    """A law's inputs, and the calls that the law makes when the answer is the reference.

    All are encoded. No calls are kept where one passes a function.
    """

    values: bytes
    requests: list[bytes] = []
    replies: list[bytes] = []


class Probe(Struct):
    """What a known mistake did on one stored case."""

    law: int
    case: int
    trace: bytes | None  # None: it passed


class Fingerprint(Struct):
    mistake: str
    hint: str
    outcome: list[str]  # how each law ended
    probes: list[Probe]
    worth: float | None = None  # the share that it earns, in place of a near miss's
    telltales: list[str] = []  # the functions that it calls, and the reference does not


class BundledExercise(Struct):
    solution: str
    cases: list[list[BundledCase]]  # per law, smallest first
    budget: float
    fingerprints: list[Fingerprint]
    form: str  # as code
    value: bytes = b""  # of a stored answer, encoded


class Bundle(Struct):
    assignment: str
    cells: list[ReleaseCell]
    support: str
    exercises: dict[str, BundledExercise]
    libraries: list[str]  # for the fork server to load: the course's, and the right answers'
    limit_values: dict[str, Any]
    near_miss_share: float | None = None  # what one edit from right earns; None gives hints only
    lesson_seconds: float = 0.0  # the budget of the lesson's own code
    oldest_versions: dict[str, str] = {}  # that students may use, by package
    older_libraries: str = ""  # the folder where those are installed, if they are
    shipped: list[str] = []  # the files of `assignments/` that go out beside the notebook
    files: dict[str, bytes] = {}  # the graders, and all of the course that they import or read
    engine: str = ""  # the digest of the engine that built it
    digest: str = ""  # of everything above
    inputs: str = ""  # the course's digest, when it was built

    @property
    def support_file(self) -> str:
        return f"{self.assignment}_support.py"

    @property
    def data(self) -> dict[str, bytes]:
        return {name: self.files[f"assignments/{name}"] for name in self.shipped}

    @property
    def handout(self) -> dict[str, bytes]:
        """All that the release holds beside its notebook."""
        return self.data | {self.support_file: self.support.encode()}

    @property
    def setup(self) -> ReleaseCell:
        return next(cell for cell in self.cells if cell.role == "setup")

    @property
    def limits(self) -> Limits:
        return Limits(**self.limit_values)


class ClassicBundle(Struct):
    """An assignment of an ordinary nbgrader course, whose tests are cells."""

    assignment: str
    files: dict[str, bytes]  # these replace the student's
    handed_out: dict[str, str]  # a digest of each file as students got it
    cell_seconds: float
    total_seconds: float
    notebooks: dict[str, list[Cell]] = {}  # the cells that the gradebook knows, in order
    released: dict[str, dict[str, str]] = {}  # each such cell's source as students got it
    release_text: dict[str, str] = {}  # all of each notebook's text
    libraries: list[str] = []
    digest: str = ""
