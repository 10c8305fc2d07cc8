"""Grades the solved and the blank notebook with their test cells, and says what went wrong."""

import contextlib
from collections.abc import Iterator, Mapping

from propgrade.author.places import Place
from propgrade.build.masters.probes import record_solution, size_search
from propgrade.build.rehearsal import Rehearsal
from propgrade.grading.layout import Placed
from propgrade.grading.sandbox.fork_server import ForkServer
from propgrade.grading.sandbox.proof import prove_confinement
from propgrade.grading.sandbox.session import Workspace
from propgrade.grading.test_cells.lesson import TestCellGrader
from propgrade.grading.test_cells.running import Run
from propgrade.grading.test_cells.script import CellStep, Check
from propgrade.grading.test_cells.steps import TestStep
from propgrade.kit.wording import clip
from propgrade.model.bundle.contents import HEADROOM, Bundle
from propgrade.model.cell_ids import id_of_tests
from propgrade.model.course.folders import Course
from propgrade.model.errors import Problem, Ungradable
from propgrade.model.holds import Reason
from propgrade.model.submission.notebook import Cell

QUICK = 1.0  # seconds
LONGEST_CELL = 120  # seconds, in the solution


def try_test_cells(
    course: Course,
    unconfined: ForkServer,
    bundle: Bundle,
    places: Mapping[str, Place],
    solved: Mapping[str, str],
    rehearsal: Rehearsal,
) -> Rehearsal:
    """Confined where this machine can be, since that is how they will be graded. Gives the
    rehearsal with what this one adds to it."""
    bundle.lesson_seconds = max(LONGEST_CELL, bundle.limits.cell_seconds)
    with ForkServer(course.policy("landlock"), bundle.libraries) as server:
        try:
            prove_confinement(server)
            trial = Trial(server, bundle, places)
        except Problem:
            trial = Trial(unconfined, bundle, places)
        slowest, _, outputs = trial.try_solution(solved)
        bundle.lesson_seconds = max(bundle.limits.cell_seconds, HEADROOM * slowest)
        trial.try_blank()
    notes = bundle.notes + trial.notes
    bundle.notes = [note.replace(f"{course.root}/", "") for note in notes]
    return Rehearsal(max(slowest, rehearsal.slowest), {}, outputs | rehearsal.outputs)


class Trial:
    """It marks the tests that the solution fails, and records what the solution does."""

    def __init__(self, server: ForkServer, bundle: Bundle, places: Mapping[str, Place]) -> None:
        self.server, self.bundle, self.places = server, bundle, places
        self.notes: list[str] = []
        self.earned = 0.0  # by the solution

    def grader(self, sources: Mapping[str, str]) -> TestCellGrader:
        bundle = self.bundle
        cells = [Placed(Cell(c.kind, sources.get(c.id, c.source)), c) for c in bundle.cells]
        files = bundle.graders_files | bundle.solved_files
        workspace = Workspace(self.server, files, bundle.limits.submission_seconds)
        return TestCellGrader(bundle, cells, workspace)

    def try_solution(self, solved: Mapping[str, str]) -> Rehearsal:
        grader = self.grader(solved)
        answers = {cell.id for cell in self.bundle.cells if cell.role == "answer"}
        for cell in grader.cells:
            cell.shows = cell.id in answers
        try:
            run = grader.mark(to_the_end=bool(answers))
            for check in grader.checks:
                self.notes += self.failures(check, run, grader.cells)
            self.notes += self.obstacles(run, grader.cells)
        except Ungradable as cause:
            raise Problem(
                f"{self.bundle.assignment}: your solution cannot be graded. {cause} "
                "Raise `submission_seconds` under `limits` in course.yml, if it is only slow."
            ) from None
        slow = set[str]()  # test cells whose answers take too long to be tried with edits
        for check in grader.checks:
            check.bundled.is_quick = sum(run.seconds[step] for step in check.steps) < QUICK
            if sum(run.seconds[cell] for cell in check.answers) > QUICK:
                slow.add(check.bundled.name)
        with contextlib.suppress(Ungradable):  # failures are then explained less well
            self.record(solved, slow)
        self.earned = sum(verdicts.marks.score for verdicts in grader.verdicts.values())
        outputs = {c.id: run.ran[c].outputs for c in grader.cells if c.shows}
        slowest = max((run.seconds[s] for s in run.ran if not run.ran[s].stopped), default=0.0)
        return Rehearsal(slowest, {}, outputs)

    def record(self, solved: Mapping[str, str], slow: set[str]) -> None:
        grader = self.grader(solved)
        statements = (statement for cell in grader.cells for statement in cell.statements)
        functions = {name for each in statements if each.is_definition for name in each.binds}
        with Run(grader.workspace, self.bundle.seeding) as run:
            for check in run.checks_of(grader.script):
                if check.bundled.is_quick:
                    record_solution(run, check, functions)
                if check.bundled.is_quick and check.bundled.name not in slow:
                    size_search(run, check)
                if check is grader.checks[-1]:
                    return
                run.test(check)

    def try_blank(self) -> None:
        run = (grader := self.grader({})).mark()
        for step in (step for check in grader.checks for step in check.steps):
            step.test.passes_untouched = step in run.ran and step.share(run.ran[step]) > 0
        marks = [verdicts.marks for verdicts in grader.verdicts.values()]
        for each in (each for each in marks if each.score):
            place = self.places[id_of_tests(each.exercise)]
            self.notes.append(f"{place}: an untouched notebook earns {each.score:g} here.")
        self.notes.append(
            f"The test cells are worth {sum(each.points for each in marks):g} points. "
            f"Your solution earns {self.earned:g}, "
            f"and an untouched notebook {sum(each.score for each in marks):g}."
        )

    def failures(self, check: Check, run: Run, cells: list[CellStep]) -> Iterator[str]:
        place = self.places[id_of_tests(check.bundled.name)]
        for step in (step for step in check.steps if step.share(run.ran[step]) < 1):
            step.test.is_broken = True
            where = place._replace(line=step.test.cell_number or place.line)
            lines = [
                f"{where}: your solution fails the test {step.test.name}, "
                f"worth {step.test.points:g}. {self.why(step, run)}",
                *self.errors_before(step, run, cells),
            ]
            if check.bundled.is_all_or_nothing:
                lines.append(f"It is all or nothing, so that costs {check.bundled.points:g}.")
            yield "\n    ".join(lines)

    def obstacles(self, run: Run, cells: list[CellStep]) -> Iterator[str]:
        """The solution may do without what a student's answer needs."""
        for cell in (cell for cell in cells if cell in run.ran and cell.id in self.places):
            for obstacle in run.ran[cell].obstacles[:1]:
                if obstacle.reason is not Reason.OTHER_VERSION:
                    seen = clip(obstacle.seen.partition("\n")[0], 150)
                    yield f"{self.places[cell.id]}: in grading, some of it cannot run: {seen}"

    def why(self, step: TestStep, run: Run) -> str:
        notes, test = run.ran[step], step.test
        if notes.failure:
            error = " ".join(notes.error.replace("\n    ", ", at: ", 1).split())
            error = error.replace(": , at: ", ", at: ")
            lacked = [n for n in self.bundle.students_only if n.removesuffix(".py") in error]
            advice = f". Only students get {lacked[0]}: list it under `files`" if lacked else ""
            return f"{clip(error, 400)}{advice}"
        if test.style == "cell":
            return f"It ends in the value {notes.credit}, which counts as partial credit."
        shown = clip(notes.outputs[0].text.strip(), 200) or "nothing"
        if not test.expected:
            return f"It shows {shown}, but no output is saved. Run the master, and save it."
        return f"It shows {shown}, but the saved output is {clip(test.expected.strip(), 200)}."

    def errors_before(self, step: TestStep, run: Run, cells: list[CellStep]) -> Iterator[str]:
        """The first and the last, which are the likeliest causes."""
        steps = list(run.ran)
        above = [cell for cell in cells if cell in steps[: steps.index(step)]]
        troubled = [cell for cell in above if run.ran[cell].failure or run.ran[cell].obstacles]
        for cell in dict.fromkeys(troubled[:1] + troubled[-1:]):
            notes = run.ran[cell]
            error = notes.error.partition("\n")[0] or f"`{notes.obstacles[0].seen}` cannot run here"
            number = self.places[cell.id].line if cell.id in self.places else cell.id
            yield f"Before it, cell {number} failed: {clip(error, 300)}"
