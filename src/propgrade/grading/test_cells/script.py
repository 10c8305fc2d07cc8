"""A notebook as the steps that grade its test cells: every cell from the top, as in Jupyter."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from propgrade.author.masters.otter_lines import without_otter
from propgrade.grading.layout import Placed
from propgrade.grading.sandbox.process import Notes, Sandbox
from propgrade.grading.sandbox.session import Step
from propgrade.grading.statements import Statement, statements_in
from propgrade.grading.test_cells.drawing import can_skip_drawing, drawing_statements
from propgrade.grading.test_cells.steps import TestStep, libraries_in, step_for
from propgrade.model.bundle.contents import Bundle, BundledTests
from propgrade.model.submission.notebook import MAX_CODE, same_text

ONLY_SHOWS = re.compile(r"(print|display)\(|(plt|sns)\.")
NEVER_RUN = {"otter_ignore", "skip-execution"}  # tags, as the author gave them


@dataclass(eq=False, kw_only=True)
class CellStep(Step):
    id: str = ""  # in the release
    released: str = ""  # what the release had there
    is_own: bool = False  # the student wrote or changed it
    is_work: bool = False  # they were to fill it in
    is_missing: bool = False  # it stands for such a cell, which was not found
    left_out: Sequence[int] = ()  # the positions of statements that no test can notice

    def run(self, sandbox: Sandbox, skipped: Sequence[int]) -> Notes:
        """The author's cells end at an error, as they may rely on. The student's go on."""
        skipped = [*skipped, *(() if self.shows else self.left_out)]
        return sandbox.run_cell(self.source, self.seconds, skipped, not self.is_own, self.shows)

    @property
    def statements(self) -> list[Statement]:
        return statements_in(self.source)


@dataclass(eq=False)
class Check:
    """A test cell, at its place in the notebook."""

    bundled: BundledTests
    released: str
    steps: list[TestStep]
    lacks_its_cell: bool = False  # the notebook has no trace of a cell that it is about
    answers: list[CellStep] = field(default_factory=list)  # their own cells that it is about

    @property
    def names(self) -> set[str]:
        return {name for step in self.steps for name in step.test.names}

    @property
    def defined(self) -> set[str]:
        """The names that the student's cells give values to."""
        statements = (s for cell in self.answers for s in cell.statements if not s.imports)
        return {name for statement in statements for name in statement.binds}

    @property
    def is_answered(self) -> bool:
        """Whether the student's cells give a value to a name that its tests use."""
        return bool(self.defined & self.names)

    @property
    def statements_to_try(self) -> list[tuple[CellStep, Statement]]:
        """Those of the student's that may matter to the tests."""
        draws = bool(self.names & {"plt", "ax", "axes", "fig"})
        return [
            (cell, statement)
            for cell in self.answers
            for statement in cell.statements
            if not statement.magic and (draws or not ONLY_SHOWS.match(statement.source))
        ]


Script = list[CellStep | Check]


def script_of(bundle: Bundle, cells: list[Placed]) -> Script:
    script: Script = []
    for placed in (placed for placed in cells if placed.cell.kind == "code"):
        released = placed.released
        if released and released.id in bundle.test_cells:
            bundled = bundle.test_cells[released.id]
            steps = [step_for(test, bundle.lesson_seconds) for test in bundled.tests]
            check = Check(bundled, released.source, steps)
            check.answers = answers_to(check, script)
            check.lacks_its_cell = any(cell.is_missing for cell in since_earlier_tests(script))
            script.append(check)
        elif not (released and NEVER_RUN.intersection(released.tags)):
            script.append(cell_step(bundle, placed))
    return script


def leave_out_drawing(script: Script, files: Mapping[str, bytes]) -> None:
    cells = [step for step in script if isinstance(step, CellStep)]
    tests = [step.source for check in script if isinstance(check, Check) for step in check.steps]
    modules = [
        content[:MAX_CODE].decode(errors="replace")
        for name, content in files.items()
        if name.endswith(".py") and not name.endswith("_support.py")
    ]
    if can_skip_drawing([*(cell.source for cell in cells), *modules], tests):
        for cell in cells:
            cell.left_out = drawing_statements(cell.source)


def cell_step(bundle: Bundle, placed: Placed) -> CellStep:
    released = placed.released
    source = released.in_master if released and released.role == "fixed" else placed.cell.source
    source = without_otter(source)
    is_work = placed.has_role("work") or placed.has_role("solution")
    known = ["", released.source] if released else [""]
    known += [released.in_master] if released and not is_work else []
    is_own = same_text(source) not in map(same_text, known) and not placed.cell.is_placeholder
    return CellStep(
        source,
        bundle.lesson_seconds,
        libraries_in([source]),
        id=released.id if released else "",
        released=released.source if released else "",
        is_own=is_own,
        is_work=is_work,
        is_missing=placed.cell.is_placeholder,
    )


def answers_to(check: Check, above: Script) -> list[CellStep]:
    """The student's cells since the previous question's tests, and the latest to bind each name
    that these tests use."""
    found, names = set(since_earlier_tests(above)), check.names
    cells = [step for step in above if isinstance(step, CellStep)]
    for cell in reversed(cells):
        statements = [s for s in cell.statements if cell.is_own or not s.imports]
        bound = {name for statement in statements for name in statement.binds}
        if bound & names:
            found.add(cell)
            names -= bound
    return [cell for cell in cells if cell in found and cell.is_own]


def since_earlier_tests(above: Script) -> Iterator[CellStep]:
    has_met_work = False
    for step in reversed(above):
        if isinstance(step, CellStep):
            has_met_work |= step.is_work
            yield step
        elif has_met_work:
            return
