"""Grades one submission of one assignment."""

import ast
import contextlib
from collections.abc import Mapping
from functools import cache, partial
from pathlib import Path

from propgrade.author.loading import load_graders
from propgrade.bundle.contents import HEADROOM, Bundle
from propgrade.grading.diagnosis import diagnose
from propgrade.grading.report import Marks, Report
from propgrade.grading.script import Script, deferrable, definition, lay_out
from propgrade.grading.session import Session, cell_notes
from propgrade.grading.standins import foundations, install, model_sandbox
from propgrade.grading.suite import GraderFault, Suite
from propgrade.grading.transcripts import RemoteAnswer
from propgrade.kit.shortcuts import find_shortcut
from propgrade.kit.trial import Invoke, Stopped
from propgrade.sandbox.fork_server import ForkServer
from propgrade.sandbox.meter import TOTAL_BUDGETS
from propgrade.sandbox.process import Sandbox
from propgrade.submission.files import Submission, choose_notebook
from propgrade.submission.notebook import MAX_CODE, read_cells


class Examiner:
    """Holds an assignment's properties and cases, for any number of submissions."""

    def __init__(self, root: Path, bundle: Bundle) -> None:
        exercises = load_graders(root, bundle.assignment).exercises
        self.bundle, self.limits = bundle, bundle.limits
        self.suites = {
            n: Suite.of(root, exercises[n], e.cases) for n, e in bundle.exercises.items()
        }

    def examine(self, server: ForkServer, submission: Submission) -> tuple[Report, Script]:
        """Raises Ungradable."""
        bundle, limits = self.bundle, self.limits
        name = choose_notebook(submission, f"{bundle.assignment}.ipynb")
        script = lay_out(bundle, read_cells(name, submission.files[name]))
        files = {n: c for n, c in submission.beside(name).items() if n != bundle.support_file}
        figures = deferrable(script, bundle)
        code = [line for line in script.lines if line.runs and line not in figures]
        libraries = {name for exercise in bundle.exercises.values() for name in exercise.libraries}
        server.preload(bundle.support_file, bundle.support, sorted(libraries))
        with Session(server, files, limits.submission_seconds) as session:
            for line in code:
                session.run(line, bundle.figure_seconds if line.is_figure else limits.cell_seconds)
            sitting = Sitting(self, session, [line.source for line in code], files)
            for suite in self.suites.values():
                sitting.take(suite)
        result = Report(list(sitting.marks.values()), cell_notes(code), script.attention)
        if others := sorted({*submission.notebooks()} - {name}):
            result.attention.append(f"{name} was graded, and not {', '.join(others[:5])}.")
        if submission.ignored:
            result.notes.append(f"Links are not followed: {', '.join(submission.ignored[:5])}.")
        return result, script


class Sitting:
    """One notebook's way through the exercises."""

    def __init__(
        self, examiner: Examiner, session: Session, cells: list[str], files: Mapping[str, bytes]
    ) -> None:
        self.bundle, self.session, self.cells = examiner.bundle, session, cells
        self.modules = {
            name.removesuffix(".py"): content[:MAX_CODE].decode("utf-8-sig", "replace")
            for name, content in files.items()
            if name.endswith(".py")
        }
        self.marks: dict[str, Marks] = {}
        self.wrong: set[str] = set()  # as the student wrote them, before any stand-in
        self.hanging: set[str] = set()
        self.tested_in: Sandbox | None = None

    def take(self, suite: Suite) -> None:
        exercise = suite.exercise
        try:
            marks = self.best_marks(suite)
        except GraderFault as fault:
            marks = Marks(exercise.name, exercise.points, fault=str(fault))
            self.wrong.add(exercise.name)
            self.session.sandbox.close()
        for cell in self.cells:
            if isinstance(node := definition(exercise.name, cell), ast.FunctionDef):
                marks.code = "\n".join(cell.split("\n")[node.lineno - 1 : node.end_lineno])[:8000]
        self.marks[exercise.name] = marks

    def best_marks(self, suite: Suite) -> Marks:
        """As written or followed through, whichever scores more.

        Behind a function that hangs, follow-through goes first. If it earns everything, a second
        hang is not worth a whole budget.
        """
        name, helped = suite.exercise.name, cache(partial(self.followed_through, suite))
        is_blocked = any(base.name in self.hanging for base in foundations(suite.exercise))
        is_settled = is_blocked and (early := helped()) and early.is_full
        budget = self.bundle.exercises[name].budget / (HEADROOM if is_settled else 1)
        marks = self.as_written(suite, budget)
        if marks.was_stopped:
            self.hanging.add(name)
        if marks.is_full:
            return marks
        self.wrong.add(name)
        return max(marks, helped() or marks, key=lambda m: m.score)

    def as_written(self, suite: Suite, budget: float) -> Marks:
        """A failure counts only if it is not down to what an earlier exercise's tests left."""
        sandbox = self.session.alive()
        is_used = self.tested_in is sandbox
        marks = self.mark(suite, sandbox, self.cells, budget)
        is_suspect = is_used and not (marks.is_full or marks.is_unattempted or marks.shortcut)
        if is_suspect and not self.fails_afresh(suite, marks):
            return self.mark(suite, self.session.fresh(), self.cells, budget)
        return marks

    def fails_afresh(self, suite: Suite, marks: Marks) -> bool:
        """Tries only the counterexamples. A right answer needs a tenth of the budget at most."""
        budget = self.bundle.exercises[marks.exercise].budget / (
            HEADROOM if marks.was_stopped else 1
        )
        subject = suite.subject(self.begin(marks.exercise, self.session.fresh(), budget))
        return all(
            suite.try_case(law, subject, cases[verdict.tried - 1])
            for law, cases, verdict in zip(suite.exercise.laws, suite.cases, marks.verdicts)
            if verdict.lines
        )

    def followed_through(self, suite: Suite) -> Marks | None:
        """The marks with right stand-ins for the earlier exercises that were wrong."""
        budget = self.bundle.exercises[suite.exercise.name].budget
        bases = [base for base in foundations(suite.exercise) if base.name in self.wrong]
        if not bases or not self.may_call([base.name for base in bases]):
            return None
        solutions = {name: exercise.solution for name, exercise in self.bundle.exercises.items()}
        with self.session.fresh() as sandbox, model_sandbox(sandbox.server, solutions) as model:
            with contextlib.suppress(Stopped):
                install(sandbox, model, bases, budget)
            cells = [*self.cells, *(f"{base.name} = 0" for base in bases)]
            marks = self.mark(suite, sandbox, cells, budget)
        marks.stand_ins = [base.name for base in bases]
        return marks

    def may_call(self, bases: list[str]) -> bool:
        """False only where it is certain: the bases are named nowhere but in their own `def`."""
        text = "\n".join([*self.cells, *self.modules.values()])
        return any(text.count(base) > text.count(f"def {base}(") for base in bases)

    def begin(self, name: str, sandbox: Sandbox, budget: float) -> Invoke:
        self.tested_in = sandbox
        with contextlib.suppress(Stopped):  # the first call then reports it
            sandbox.command("begin_exercise")
        sandbox.meter.allow(budget, TOTAL_BUDGETS)
        return RemoteAnswer(sandbox, name)

    def mark(self, suite: Suite, sandbox: Sandbox, cells: list[str], budget: float) -> Marks:
        exercise, bundle = suite.exercise, self.bundle.exercises[suite.exercise.name]
        if shortcut := find_shortcut(exercise.name, exercise.forbid, cells, self.modules):
            return Marks(exercise.name, exercise.points, shortcut=shortcut)
        invoke = self.begin(exercise.name, sandbox, budget)
        marks = suite.mark(invoke, draw=True)
        if not marks.is_full and (known := diagnose(suite, invoke, marks, bundle.fingerprints)):
            marks.mistake, marks.hint = known.mistake, known.hint
        return marks
