"""Marks the test cells of a lesson.

The marks come from one run of the notebook, with nothing watching it. If a test fails, a second
run explains why, and looks for a repair. A third, with the repairs made, decides what they earn.
A failing notebook that is not laid out as the master is also marked in the master's layout.
"""

import contextlib
from dataclasses import replace

from propgrade.grading.layout import Placed
from propgrade.grading.sandbox.process import Notes
from propgrade.grading.sandbox.session import Workspace
from propgrade.grading.test_cells.attempts import agrees_with_solution
from propgrade.grading.test_cells.placing import as_in_master
from propgrade.grading.test_cells.repair import Repair, Search
from propgrade.grading.test_cells.running import Run, up_to_last
from propgrade.grading.test_cells.script import (
    CellStep,
    Check,
    Script,
    leave_out_drawing,
    script_of,
)
from propgrade.grading.test_cells.steps import obstacles_to
from propgrade.grading.test_cells.verdicts import Verdicts
from propgrade.kit.failures import Stopped
from propgrade.model.bundle.contents import Bundle
from propgrade.model.cell_ids import exercise_of
from propgrade.model.errors import Ungradable
from propgrade.model.holds import Hold, Obstacle, Reason, holds_for
from propgrade.model.report import Report


def grade_test_cells(
    bundle: Bundle, cells: list[Placed], workspace: Workspace, report: Report
) -> None:
    """The better of the two layouts counts."""
    grader = TestCellGrader(bundle, cells, workspace)
    run = grader.mark()
    tidy = as_in_master(bundle, cells) if grader.lost else cells
    if code_cells(tidy) != code_cells(cells):
        with contextlib.suppress(Ungradable):
            other = TestCellGrader(bundle, tidy, replace(workspace))
            other_run = other.mark()
            if other.lost < grader.lost:
                grader, run = other, other_run
    grader.add_to(report, run)


def code_cells(cells: list[Placed]) -> list[Placed]:
    return [placed for placed in cells if placed.cell.kind == "code"]


class TestCellGrader:
    __test__ = False

    def __init__(self, bundle: Bundle, cells: list[Placed], workspace: Workspace) -> None:
        self.bundle, self.workspace = bundle, workspace
        self.script = script_of(bundle, cells)
        leave_out_drawing(self.script, workspace.files)
        self.checks = [step for step in self.script if isinstance(step, Check)]
        self.cells = [step for step in self.script if isinstance(step, CellStep)]
        self.verdicts: dict[Check, Verdicts] = {}
        self.right_later: set[Check] = set()  # wrong in their places, and right at the end

    @property
    def lost(self) -> float:
        return sum(each.marks.points - each.marks.score for each in self.verdicts.values())

    def add_to(self, report: Report, run: Run) -> None:
        """The marks and the holds from the run that `mark` made."""
        failing = list[Check]()
        for check, verdicts in self.verdicts.items():
            report.exercises.append(verdicts.marks)
            if rests_on_a_broken_test(verdicts):
                report.holds.append(Hold(Reason.BROKEN_TEST, verdicts.marks.exercise))
            elif verdicts.marks.score < verdicts.marks.points:
                report.holds += self.holds_of(verdicts, run)
            if check.bundled.is_quick and any(not s.test.is_broken for s in verdicts.failed):
                failing.append(check)
        order = [exercise_of(cell.id) for cell in self.bundle.cells if cell.role == "tests"]
        report.exercises.sort(key=lambda marks: order.index(marks.exercise))
        with contextlib.suppress(Ungradable):  # if these runs use up the time, the marks stand
            self.reward(self.explain(failing))

    def mark(self, to_the_end: bool = False) -> Run:
        """A failing test cell is tried again at the end, if its answer may stand below it."""
        script = self.script if to_the_end else up_to_last(self.script, self.checks)
        with Run(self.workspace, self.bundle.seeding) as run:
            shares = {check: run.test(check) for check in run.checks_of(script)}
            again = [c for c in shares if sum(shares[c]) < len(c.steps) and self.answers_below(c)]
            if again:
                list(run.checks_of(self.script[len(script) :]))
            for check in again:
                shares[check] = self.test_again(run, check, shares[check])
        lines = {line.strip() for c in self.cells if c.is_own for line in c.source.split("\n")}
        self.verdicts = {check: Verdicts(check, shares[check], run.ran, lines) for check in shares}
        return run

    def answers_below(self, check: Check) -> list[CellStep]:
        below = self.script[self.script.index(check) :]
        new = (step for step in below if isinstance(step, CellStep) and not step.is_work)
        return [cell for cell in new if cell.is_own and binds(cell, check)]

    def test_again(self, run: Run, check: Check, first: list[float]) -> list[float]:
        """The shares that count. Between an answer above and a better one below, staff decide."""
        if not check.is_answered:
            check.answers += self.answers_below(check)
            return run.test(check)
        ran = dict(run.ran)
        if sum(run.test(check)) > sum(first):
            self.right_later.add(check)
        run.ran = ran
        return first

    def holds_of(self, verdicts: Verdicts, run: Run) -> list[Hold]:
        name, check = verdicts.marks.exercise, verdicts.check
        if check in self.right_later:
            return [Hold(Reason.RIGHT_ELSEWHERE, name)]
        if check.lacks_its_cell and not check.answers:
            return [Hold(Reason.EXERCISE_ABSENT, name)]
        # Where a question was put in after the handout, another's answer may have its number.
        is_about_another = check.answers and not check.is_answered
        if is_about_another and any(cell.is_missing for cell in self.cells):
            return [Hold(Reason.EXERCISE_ABSENT, name)]
        # Work that seems untouched may have been in a file that could not be run.
        is_elsewhere = any(s.may_bind_any for c in self.cells if c.is_own for s in c.statements)
        failed = check.steps if is_elsewhere else [*verdicts.failed]
        given = [o for c in self.cells if not c.is_own for o in run.ran.get(c, Notes()).obstacles]
        obstacles = [
            obstacle
            for step in failed
            if step.share(run.ran[step]) < 1
            for obstacle in obstacles_to(step, run.ran)
            if obstacle.reason is not Reason.SHELL_COMMAND or obstacle not in given
        ]
        for cell in check.answers if verdicts.failed else ():
            if isinstance(run.ran[cell].failure, Stopped):
                obstacles.append(Obstacle(Reason.SLOW_STATEMENT, cell.source[:60]))
        return holds_for(name, obstacles)

    def explain(self, failing: list[Check]) -> dict[Check, Repair]:
        repairs: dict[Check, Repair] = {}
        known = {name for cell in self.cells for s in cell.statements for name in s.binds}
        with Run(self.workspace, self.bundle.seeding) as run:
            for check in run.checks_of(up_to_last(self.script, failing)):
                if verdicts := self.verdicts[check] if check in failing else None:
                    verdicts.show_calls(run)
                    failed = [step.test for step in verdicts.failed]
                    search = Search(run, check, failed, self.bundle.seeding, known)
                    if repair := search.run([*repairs.values()]):
                        repairs[check], verdicts.marks.near_miss = repair, repair.as_near_miss()
                if check is not failing[-1] and not self.verdicts[check].marks.was_stopped:
                    run.test(check)
        return repairs

    def reward(self, repairs: dict[Check, Repair]) -> None:
        """Without probes, a repair only points to a line."""
        share, proven = self.bundle.near_miss_share, set()
        hopeful = [check for check in repairs if check.bundled.probes]
        script = repaired(up_to_last(self.script, hopeful), [*repairs.values()])
        with Run(self.workspace, self.bundle.seeding) as run:
            for check in run.checks_of(script):
                agrees = check in hopeful and agrees_with_solution(run, check.bundled)
                shares = zip(run.test(check), check.bundled.tests)
                passes = all(earned == 1 or test.is_broken for earned, test in shares)
                if passes and agrees:
                    proven.add(check)
        for check in repairs:
            marks = self.verdicts[check].marks
            if marks.near_miss and check not in proven:
                marks.near_miss.edits = 0
            elif marks.near_miss and share is not None:
                marks.near_miss.earned = round(share * marks.points, 6)


def binds(cell: CellStep, check: Check) -> bool:
    return any(s.binds & check.names for s in cell.statements if not s.imports)


def repaired(script: Script, repairs: list[Repair]) -> Script:
    def with_repairs(cell: CellStep) -> CellStep:
        edited = {repair.statement: repair.text for repair in repairs if repair.cell is cell}
        source = "\n".join(edited.get(s, s.source) for s in cell.statements)
        return replace(cell, source=source, left_out=()) if edited else cell

    return [with_repairs(step) if isinstance(step, CellStep) else step for step in script]


def rests_on_a_broken_test(verdicts: Verdicts) -> bool:
    """One that the solution fails may cost a right answer its marks, or pay for no answer."""
    check = verdicts.check
    decisive = (s.test for s in check.steps if s in verdicts.failed or s.test.passes_untouched)
    return any(t.is_broken and (t.points or check.bundled.is_all_or_nothing) for t in decisive)
