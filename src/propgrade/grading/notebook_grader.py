"""Marks the exercises of one notebook. Each gets the best mark of its readings."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial

from propgrade.grading.explanation import FailingAnswer
from propgrade.grading.programs import Located, Notebook, Program
from propgrade.grading.readings import Reading, Readings
from propgrade.grading.remote import RemoteFunction
from propgrade.grading.sandbox.process import Notes, Sandbox
from propgrade.grading.sandbox.session import Session, Workspace
from propgrade.grading.shortcuts import shortcuts_in
from propgrade.grading.stand_ins import model_session
from propgrade.grading.suite import GraderFault, Suite
from propgrade.grading.unfinished import explain_unfinished
from propgrade.kit.failures import Stopped, is_unattempted
from propgrade.kit.wording import brief
from propgrade.model.bundle.contents import HEADROOM, Bundle
from propgrade.model.holds import Obstacle, Reason, holds_for
from propgrade.model.report import Marks, Report


class NotebookGrader(ExitStack):
    """Exercises share one process, which goes through the notebook from check to check."""

    def __init__(
        self, bundle: Bundle, suites: Mapping[str, Suite], notebook: Notebook, workspace: Workspace
    ) -> None:
        super().__init__()
        self.bundle, self.suites = bundle, suites
        self.notebook, self.workspace = notebook, workspace
        self.programs = {name: notebook.program(name) for name in bundle.exercises}
        needed = {step for program in self.programs.values() for step in program.steps}
        self.waiting = [located for located in notebook.statements if located in needed]
        self.shared = self.enter_context(Session(workspace))
        solutions = (e.solution for e in bundle.exercises.values() if not e.value)
        model = self.enter_context(model_session(workspace.server, solutions, bundle.data))
        self.readings = Readings(notebook, {n: s.exercise for n, s in suites.items()}, model)
        self.report = Report()
        self.hanging: set[str] = set()
        self.errors: dict[Located, Notes] = {}

    def grade(self) -> Report:
        for name, suite in self.suites.items():
            try:
                with ExerciseGrader(self, suite) as grader:
                    marks = grader.grade()
            except GraderFault as fault:
                marks = Marks(name, suite.exercise.points, fault=str(fault))
                self.readings.wrong.add(name)
                self.shared.close()
            explain_unfinished(marks, self.notebook)
            self.report.exercises.append(marks)
        self.report.notes = self.failed_statements()[:5]
        return self.report

    def shared_session(self, program: Program) -> Session:
        while self.waiting and self.waiting[0].position < program.end:
            self.shared.run(self.waiting.pop(0))
        return self.shared

    def failed_statements(self) -> list[str]:
        return [
            f"`{located.source.splitlines()[0][:60]}` did not finish: "
            + brief(notes.error.splitlines()[0], 100, numbers=4)  # it may hold logged hidden inputs
            for located, notes in self.errors.items()
            if located.is_edited and not is_unattempted(notes.failure)
        ]


@dataclass
class MarkedReading:
    marks: Marks
    reading: Reading
    session: Session

    @property
    def was_cut_short(self) -> bool:
        """Whether it was stopped before it had used a whole budget."""
        return self.reading.is_brief and self.marks.was_stopped


class ExerciseGrader(ExitStack):
    """Marks one exercise, and closes the sessions that it opened."""

    def __init__(self, whole: NotebookGrader, suite: Suite) -> None:
        super().__init__()
        self.whole, self.suite, self.exercise = whole, suite, suite.exercise
        self.notebook, self.readings, self.report = whole.notebook, whole.readings, whole.report
        self.name = suite.exercise.name
        self.program = whole.programs[self.name]
        self.calls_a_hang = bool(self.readings.called(self.name, self.program) & whole.hanging)
        self.obstacles: list[Obstacle] = []

    def grade(self) -> Marks:
        best = self.best_reading()
        marks, name = best.marks, self.name
        program = best.reading.program if best.reading.program.reach else self.program
        own = self.notebook.own_code(program, name)
        marks.code = "".join(s.source for s in own if name in s.binds)[:8000]
        if marks.shortcut:
            rule, line = (words for _, words in marks.shortcut)
            self.report.shortcuts.append(f"{name} lost its marks. {rule} {line}")
        elif not marks.is_full:
            self.report.holds += holds_for(name, self.obstacles)
            marks.helpers = "\n\n".join(s.source for s in own if name not in s.binds)[:8000]
            answer = FailingAnswer(
                self.whole.bundle, self.notebook, self.suite, marks, program, self.afresh
            )
            answer.explain(best.session, may_search=not self.obstacles)
        return marks

    def afresh(self, program: Program) -> Session:
        (reading,) = self.readings.followed_through(self.name, program, False) or [Reading(program)]
        return reading.session(self.whole.workspace)

    def best_reading(self) -> MarkedReading:
        as_written = Reading(self.program, is_brief=self.calls_a_hang)
        best = self.mark(as_written, self.whole.shared_session(self.program))
        if best.marks.is_full:
            return best
        if best.marks.was_stopped:
            self.whole.hanging.add(self.name)
        for reading in self.other_readings(best.marks):
            if (best := self.better_of(best, reading)).marks.is_full:
                break
        is_own_work = best.reading.program is self.program and not best.marks.stand_ins
        if not (best.marks.is_full and is_own_work):
            self.readings.wrong.add(self.name)
        return best

    def better_of(self, best: MarkedReading, reading: Reading) -> MarkedReading:
        session = self.enter_context(reading.session(self.whole.workspace))
        is_settled = not (best.was_cut_short or self.exercise.first_value_counts)
        other = self.mark(reading, session, best.marks if is_settled else None)
        if self.exercise.first_value_counts and not reading.stand_ins:
            is_better = self.replaces_value(other.marks, best.marks)
        else:
            is_better = other.marks.score > best.marks.score
        if is_better or (best.was_cut_short and other.marks.score == best.marks.score):
            return other
        other.session.close()
        return best

    def replaces_value(self, other: Marks, first: Marks) -> bool:
        """The first value found is the answer. Or a notebook could try every option in turn."""
        if first.has_error:
            return not other.has_error
        if other.is_full:
            self.obstacles.append(Obstacle(Reason.RIGHT_ELSEWHERE))
        return False

    def other_readings(self, marks: Marks) -> Iterator[Reading]:
        """Each starts afresh."""
        program, has_hung, errors = self.program, marks.was_stopped, self.whole.errors
        helped = self.readings.followed_through(self.name, program, has_hung)
        yield from helped
        is_first = not self.report.exercises and self.whole.shared.steps == program.steps
        is_afresh = is_first or (helped and not helped[0].stand_ins)
        if self.calls_a_hang or not (is_afresh or marks.is_unattempted or marks.shortcut):
            yield Reading(program, is_brief=has_hung and not self.calls_a_hang)
        raised = {failure.raised for failure in marks.failures}
        raised |= {errors[step].raised for step in program.reach if step in errors}
        yield from self.readings.elsewhere(self.name, program, has_hung, raised)

    def mark(self, reading: Reading, session: Session, known: Marks | None = None) -> MarkedReading:
        """Gives the `known` marks again if their counterexamples still stand."""
        exercise = self.exercise
        if hits := shortcuts_in(session, exercise, self.notebook.modules, reading.stand_ins):
            watch = partial(Sandbox.watch_lines, lines=[hit.line for hit in hits])
            session = Session(session.workspace, session.steps, watch, session.adjust)
            self.enter_context(session)
        budget = self.whole.bundle.exercises[self.name].budget
        function = RemoteFunction(session, exercise, budget / (HEADROOM if reading.is_brief else 1))
        if known and not known.shortcut and self.suite.still_fails(function, known):
            marks = known
        else:
            if known:  # the hang has gone, so the other cases get their whole budget
                function.budget = budget
                function.connect()
            marks = self.suite.mark(function)
            marks.stand_ins = list(reading.stand_ins)
        self.obstacles += function.notes.obstacles
        self.note_statements(session, reading.program, marks)
        if certain := [hit for hit in hits if hit.line in ("", function.sandbox.watched_line)]:
            marks = Marks(self.name, exercise.points, shortcut=certain[0].story)
        elif hits and not known:
            unused = f"{self.name} kept its marks, since this never ran: {hits[0].line[:300]}"
            self.report.shortcuts.append(unused)
        return MarkedReading(marks, reading, session)

    def note_statements(self, session: Session, program: Program, marks: Marks) -> None:
        """An obstacle counts if it met a statement that the exercise may have needed."""
        lacks_a_name = marks.is_unattempted or any(f.raised == "NameError" for f in marks.failures)
        reach = set(program.reach)
        for step, notes in session.notes.items():
            if not isinstance(step, Located):
                continue
            if notes.failure:
                self.whole.errors.setdefault(step, notes)
            if step in reach or (step.statement.may_bind_any and lacks_a_name):
                self.obstacles += notes.obstacles
                is_its_work = step.is_edited or self.exercise.runs_in_its_cell
                if isinstance(notes.failure, Stopped) and not notes.obstacles and is_its_work:
                    self.obstacles.append(Obstacle(Reason.SLOW_STATEMENT, step.source[:60]))
            elif not marks.is_unattempted:
                self.obstacles += [o for o in notes.obstacles if o.reason is Reason.SHELL_COMMAND]
