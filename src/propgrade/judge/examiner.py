"""Grades one submission of one assignment."""

import ast
import contextlib
from collections.abc import Mapping
from functools import cache, partial
from pathlib import Path

from propgrade.author.loading import load_graders
from propgrade.confine.meter import TOTAL_BUDGETS
from propgrade.confine.nursery import Nursery
from propgrade.confine.sandbox import Sandbox
from propgrade.course.plan import HEADROOM, Plan
from propgrade.judge.diagnosis import diagnose
from propgrade.judge.drawings import Gallery
from propgrade.judge.marking import GraderFault, Paper
from propgrade.judge.results import Marks, Result
from propgrade.judge.script import Line, Script, deferrable, definition, lay_out
from propgrade.judge.session import Session, cell_notes
from propgrade.judge.standins import foundations, install, model_sandbox
from propgrade.judge.submission import MAX_CODE, Submission, choose_notebook, read_cells
from propgrade.judge.transcripts import RemoteAnswer
from propgrade.kit.shortcuts import find_shortcut
from propgrade.kit.trial import Invoke, Stopped


class Examiner:
    """Holds an assignment's properties and cases, for any number of submissions."""

    def __init__(self, root: Path, plan: Plan) -> None:
        exercises = load_graders(root, plan.assignment).exercises
        self.plan, self.limits = plan, plan.limits
        self.papers = {n: Paper.of(root, exercises[n], e.cases) for n, e in plan.exercises.items()}
        self.gallery = Gallery(plan)

    def examine(self, nursery: Nursery, submission: Submission) -> tuple[Result, Script]:
        """Raises Ungradable."""
        plan, limits = self.plan, self.limits
        name = choose_notebook(submission, f"{plan.assignment}.ipynb")
        script = lay_out(plan, read_cells(name, submission.files[name]))
        files = {n: c for n, c in submission.beside(name).items() if n != plan.support_file}
        figures = deferrable(script, plan)
        code = [line for line in script.lines if line.runs and line not in figures]
        libraries = {name for exercise in plan.exercises.values() for name in exercise.libraries}
        nursery.preload(plan.support_file, plan.support, sorted(libraries))
        with Session(nursery, files, limits.submission_seconds) as session:
            for line in code:
                session.run(line, plan.figure_seconds if line.is_figure else limits.cell_seconds)
            sitting = Sitting(self, session, [line.source for line in code], files)
            for paper in self.papers.values():
                sitting.take(paper)
            sitting.draw(figures, self.gallery)
        result = Result(list(sitting.marks.values()), cell_notes(code), script.attention)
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
        self.plan, self.session, self.cells = examiner.plan, session, cells
        self.modules = {
            name.removesuffix(".py"): content[:MAX_CODE].decode("utf-8-sig", "replace")
            for name, content in files.items()
            if name.endswith(".py")
        }
        self.marks: dict[str, Marks] = {}
        self.wrong: set[str] = set()  # as the student wrote them, before any stand-in
        self.hanging: set[str] = set()
        self.tested_in: Sandbox | None = None

    def take(self, paper: Paper) -> None:
        exercise = paper.exercise
        try:
            marks = self.best_marks(paper)
        except GraderFault as fault:
            marks = Marks(exercise.name, exercise.points, fault=str(fault))
            self.wrong.add(exercise.name)
            self.session.sandbox.close()
        for cell in self.cells:
            if isinstance(node := definition(exercise.name, cell), ast.FunctionDef):
                marks.code = "\n".join(cell.split("\n")[node.lineno - 1 : node.end_lineno])[:8000]
        self.marks[exercise.name] = marks

    def best_marks(self, paper: Paper) -> Marks:
        """As written or followed through, whichever scores more.

        Behind a function that hangs, follow-through goes first. If it earns everything, a second
        hang is not worth a whole budget.
        """
        name, helped = paper.exercise.name, cache(partial(self.followed_through, paper))
        is_blocked = any(base.name in self.hanging for base in foundations(paper.exercise))
        is_settled = is_blocked and (early := helped()) and early.is_full
        budget = self.plan.exercises[name].budget / (HEADROOM if is_settled else 1)
        marks = self.as_written(paper, budget)
        if marks.was_stopped:
            self.hanging.add(name)
        if marks.is_full:
            return marks
        self.wrong.add(name)
        return max(marks, helped() or marks, key=lambda m: m.score)

    def as_written(self, paper: Paper, budget: float) -> Marks:
        """A failure counts only if it is not down to what an earlier exercise's tests left."""
        sandbox = self.session.alive()
        is_used = self.tested_in is sandbox
        marks = self.mark(paper, sandbox, self.cells, budget)
        is_suspect = is_used and not (marks.is_full or marks.is_unattempted or marks.shortcut)
        if is_suspect and not self.fails_afresh(paper, marks):
            return self.mark(paper, self.session.fresh(), self.cells, budget)
        return marks

    def fails_afresh(self, paper: Paper, marks: Marks) -> bool:
        """Tries only the counterexamples. A right answer needs a tenth of the budget at most."""
        budget = self.plan.exercises[marks.exercise].budget / (HEADROOM if marks.was_stopped else 1)
        subject = paper.subject(self.begin(marks.exercise, self.session.fresh(), budget))
        return all(
            paper.try_case(law, subject, cases[verdict.tried - 1])
            for law, cases, verdict in zip(paper.exercise.laws, paper.cases, marks.verdicts)
            if verdict.lines
        )

    def followed_through(self, paper: Paper) -> Marks | None:
        """The marks with right stand-ins for the earlier exercises that were wrong."""
        budget = self.plan.exercises[paper.exercise.name].budget
        bases = [base for base in foundations(paper.exercise) if base.name in self.wrong]
        if not bases or not self.may_call([base.name for base in bases]):
            return None
        solutions = {name: exercise.solution for name, exercise in self.plan.exercises.items()}
        with self.session.fresh() as sandbox, model_sandbox(sandbox.nursery, solutions) as model:
            with contextlib.suppress(Stopped):
                install(sandbox, model, bases, budget)
            cells = [*self.cells, *(f"{base.name} = 0" for base in bases)]
            marks = self.mark(paper, sandbox, cells, budget)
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

    def mark(self, paper: Paper, sandbox: Sandbox, cells: list[str], budget: float) -> Marks:
        exercise, plan = paper.exercise, self.plan.exercises[paper.exercise.name]
        if shortcut := find_shortcut(exercise.name, exercise.forbid, cells, self.modules):
            return Marks(exercise.name, exercise.points, shortcut=shortcut)
        invoke = self.begin(exercise.name, sandbox, budget)
        marks = paper.mark(invoke, draw=True)
        if not marks.is_full and (known := diagnose(paper, invoke, marks, plan.fingerprints)):
            marks.mistake, marks.hint = known.mistake, known.hint
        return marks

    def draw(self, figures: list[Line], gallery: Gallery) -> None:
        """Runs the lesson's figure cells, except those that call a function known to hang."""
        for line in figures:
            if hanging := line.reads() & self.hanging:
                line.outputs = [("stdout", f"Not run, because {min(hanging)} does not finish.")]
            elif not self.show(line, gallery):
                self.hanging |= line.reads() & self.marks.keys()

    def show(self, line: Line, gallery: Gallery) -> bool:
        """Gives the cell its outputs, and says whether it finished."""
        try:
            drawing = line.planned and gallery.drawing(line.planned, self.session)
        except Stopped as stop:
            line.outputs = [("error", f"Stopped: {stop}")]
            return False
        if drawing:
            line.outputs = drawing.outputs
        else:
            self.session.run(line, self.plan.figure_seconds, again=False)
        return line not in self.session.deaths
