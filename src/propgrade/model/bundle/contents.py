"""What a bundle holds."""

import re
from functools import cached_property
from typing import Any, Literal

from msgspec import Struct, field

from propgrade.model.course.settings import Limits
from propgrade.model.submission.notebook import Cell

ANSWER_STUB = "YOUR ANSWER HERE"
HEADROOM = 10  # a budget is this many times what the slowest right answer needs

# A "solution" cell holds an exercise, and a person marks an "answer". The last three come from a
# master: students fill in "work" for plain tests, a "fixed" cell is graded as the master has it,
# and a "task" has the points that a person gives for whatever follows it.
Role = Literal["lesson", "setup", "solution", "tests", "answer", "work", "fixed", "task"]
Step = tuple[int, ...]  # keys of one value, which an answer must all have


class ReleaseCell(Struct):
    """A cell of the release. Its id is nbgrader's `grade_id`, if it has one."""

    id: str
    kind: Literal["code", "markdown", "raw"]
    role: Role
    source: str
    points: float = 0.0
    solved: str | None = None  # what a master has in its place, which may be secret
    tags: list[str] = []
    attachments: dict[str, Any] = {}  # as Jupyter saves them

    @property
    def in_master(self) -> str:
        return self.source if self.solved is None else self.solved


class PlainTest(Struct):
    """Code that runs beside the student's.

    A "cell" passes unless it raises, and may end in its partial credit. A "doctest" must also show
    the expected text. A "function" is called with the notebook's variables that it names.
    """

    name: str
    style: Literal["cell", "doctest", "function"]
    source: str
    points: float
    is_hidden: bool = False  # in whole or in part
    expected: str = ""
    reads_prints: bool = False  # what is printed counts as shown, and not only values
    success_message: str = ""
    failure_message: str = ""
    cell_number: int = 0  # in the master, if its test cell has several tests
    is_broken: bool = False  # the author's own solution fails it
    passes_untouched: bool = False  # in a notebook with no work in it
    calls: dict[str, str] = {}  # those that it makes to the solution, with their results' digests

    @property
    def names(self) -> set[str]:
        """Every word that may be one of the notebook's names."""
        return set(re.findall(r"[^\W\d]\w*", self.source))


class BundledTests(Struct):
    """A test cell."""

    name: str
    tests: list[PlainTest]
    is_all_or_nothing: bool = False
    # Expressions, each with the digest of its value in the solution. A repair must agree on all.
    probes: dict[str, str] = {}
    is_quick: bool = False  # its tests can be run again, to explain a failure
    lines: int = 0  # of the notebook's code, that the solution runs in one try of the tests
    most_edits: int = 0  # that the search for a repair has time to try

    @property
    def sound_tests(self) -> list[PlainTest]:
        return [test for test in self.tests if not test.is_broken]

    @property
    def points(self) -> float:
        return round(sum(test.points for test in self.tests), 6)


class BundledCase(Struct, array_like=True, dict=True):
    """A law's inputs, and the calls that the law makes when the answer is the reference.

    All are encoded. No calls are kept where one passes a function.
    """

    values: bytes
    requests: list[bytes] = []
    replies: list[bytes] = []

    @cached_property
    def size(self) -> int:
        """In bytes, of all that crosses the boundary."""
        return sum(map(len, self.requests)) + sum(map(len, self.replies))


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
    worth: float | None = None  # the share that it earns, whatever else would be credited


class Sign(Struct, array_like=True):
    """The value by which a known mistake first shows on one case."""

    step: Step = ()  # empty if it gets none wrong
    is_placed: bool = False  # it comes from the very line that holds the mistake


class WorkedCase(Struct):
    """The values that the known answers work out on one stored case, each as its keys."""

    law: int
    case: int
    given: list[int]  # the arguments, and whatever the stub works out
    right: list[int] = []  # those, and every value of every right answer
    solutions: list[list[Step]] = []  # the steps of each right answer
    mistakes: list[list[Step]] = []  # those of each mistake, in the order of the fingerprints
    signs: list[Sign] = []  # of each mistake


class KnownWork(Struct):
    """What an answer's own work is compared with, for partial credit."""

    cases: list[WorkedCase] = []
    operations: list[dict[str, int]] = []  # of each right answer's code
    of_other_exercises: list[dict[str, int]] = []  # the same, of their references


class BundledExercise(Struct):
    solution: str
    cases: list[list[BundledCase]]  # per law, smallest first
    budget: float
    fingerprints: list[Fingerprint]
    form: str  # as code
    value: bytes = b""  # of a stored answer, encoded
    given: list[str] = []  # the statements that its stub holds
    file: str = ""  # the .py file that holds its stub, if the notebook does not
    work: KnownWork = field(default_factory=KnownWork)
    missed_by_check: list[str] = []  # the known mistakes that pass the student's own check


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
    is_master: bool = False  # its lesson is in the format of otter or nbgrader
    test_cells: dict[str, BundledTests] = {}  # by cell id
    bonus: list[str] = []  # the cells whose points are outside the total
    seeding: str = ""  # code that runs before every cell, where test cells are graded
    folder: str = "assignments"  # the lesson's
    withheld: list[str] = []  # files that only grading gets
    students_only: list[str] = []  # shipped files that grading takes from the student
    awaited: list[str] = []  # files that would change the build, if they were there
    notes: list[str] = []  # for the author of a master
    stub_files: dict[str, bytes] = {}  # the .py files that students fill in
    solved_files: dict[str, bytes] = {}  # the same, with the model solutions
    files: dict[str, bytes] = {}  # the graders, and all of the course that they import or read
    releases_url: str = ""  # from which its notebook fetches what is missing
    is_practice: bool = False  # its cases are a pool for practice, and its marks are no grade
    engine: str = ""  # the digest of the engine that built it
    digest: str = ""  # of everything above
    inputs: str = ""  # the course's digest, when it was built

    @property
    def counted_cells(self) -> list[ReleaseCell]:
        """Those whose points make the total."""
        return [cell for cell in self.cells if cell.id not in self.bonus]

    @property
    def support_file(self) -> str:
        return f"{self.assignment}_support.py"

    @property
    def data(self) -> dict[str, bytes]:
        return {name: self.files[f"{self.folder}/{name}"] for name in self.shipped}

    @property
    def handout(self) -> dict[str, bytes]:
        """What the release holds beside its notebook and its stub files."""
        return self.data | ({self.support_file: self.support.encode()} if self.support else {})

    @property
    def graders_files(self) -> dict[str, bytes]:
        """All that grading puts beside a notebook."""
        withheld = {name: self.files[f"{self.folder}/{name}"] for name in self.withheld}
        return withheld | {n: c for n, c in self.handout.items() if n not in self.students_only}

    @property
    def setup(self) -> ReleaseCell | None:
        """A master has none."""
        return next((cell for cell in self.cells if cell.role == "setup"), None)

    @property
    def has_broken_tests(self) -> bool:
        return any(test.is_broken for each in self.test_cells.values() for test in each.tests)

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
