"""Marks the exercises of one notebook, in order."""

from collections.abc import Mapping
from contextlib import ExitStack

from propgrade.grading.code_answers import HeadStart
from propgrade.grading.exercise_grader import Context, ExerciseGrader
from propgrade.grading.located import Program
from propgrade.grading.programs import Notebook
from propgrade.grading.readings import Reading, Readings
from propgrade.grading.sandbox.session import Session, Workspace
from propgrade.grading.stand_ins import model_session
from propgrade.grading.suite import GraderFault, Suite
from propgrade.grading.unfinished import explain_unfinished
from propgrade.kit.failures import is_unattempted
from propgrade.kit.wording import brief
from propgrade.model.bundle.contents import Bundle
from propgrade.model.report import Marks, Report


class NotebookGrader(ExitStack):
    """Exercises share one process, which goes through the notebook from check to check."""

    def __init__(
        self, bundle: Bundle, suites: Mapping[str, Suite], notebook: Notebook, workspace: Workspace
    ) -> None:
        super().__init__()
        self.suites = suites
        self.notebook, self.workspace = notebook, workspace
        self.programs = {name: notebook.program(name) for name in bundle.exercises}
        needed = {step for program in self.programs.values() for step in program.steps}
        self.waiting = [located for located in notebook.statements if located in needed]
        self.shared = self.enter_context(Session(workspace))
        solutions = (e.solution for e in bundle.exercises.values() if not e.value)
        model = self.enter_context(model_session(workspace.server, solutions, bundle.data))
        self.readings = Readings(notebook, {n: s.exercise for n, s in suites.items()}, model)
        self.report, self.position = Report(), 0
        self.context = Context(notebook, workspace, self.readings, self.report, self.shared)
        self.head_start: HeadStart | None = None

    def offer(self, head_start: HeadStart | None) -> None:
        """Only the latest is kept."""
        if head_start:
            if self.head_start:
                self.head_start.session.close()
            self.enter_context(head_start.session)
            self.head_start = head_start

    def grade(self) -> Report:
        for name, suite in self.suites.items():
            self.take_head_start()
            try:
                with ExerciseGrader(suite, self.context) as grader:
                    program = self.programs[name]
                    marks = grader.grade(program, self.session_for(name, program))
            except GraderFault as fault:
                marks = Marks(name, suite.exercise.points, fault=str(fault))
                self.readings.wrong.add(name)
                self.shared.close()
            explain_unfinished(marks, self.notebook)
            self.report.exercises.append(marks)
        self.report.notes = self.failed_statements()[:5]
        return self.report

    def take_head_start(self) -> None:
        """It becomes the shared process, once it serves every exercise that is left."""
        left = list(self.programs.values())[len(self.report.exercises) :]
        ahead = self.head_start
        if ahead and self.position < ahead.end and all(map(ahead.serves, left)):
            self.shared.close()
            self.shared = self.context.shared = ahead.session
            self.position = ahead.end
            self.waiting = [s for s in self.waiting if s.position >= self.position]

    def session_for(self, name: str, program: Program) -> Session:
        """The shared one, unless an earlier exercise's last check has taken it too far."""
        while self.waiting and self.waiting[0].position < program.end:
            self.shared.run(last := self.waiting.pop(0))
            self.position = last.position + 1
        is_past = self.position > program.end
        if is_past and self.notebook.needed(self.position, name).steps != program.steps:
            return Reading(program).session(self.workspace)
        return self.shared

    def failed_statements(self) -> list[str]:
        return [
            f"`{located.source.splitlines()[0][:60]}` did not finish: "
            + brief(notes.error.splitlines()[0], 100, numbers=4)  # it may hold logged hidden inputs
            for located, notes in self.context.errors.items()
            if located.is_edited and not is_unattempted(notes.failure)
        ]
