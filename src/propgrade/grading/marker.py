"""Marks the exercises of one notebook. Each gets the best mark of its fair readings."""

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


@dataclass
class Attempt:
    marks: Marks
    reading: Reading
    session: Session


class Marker(ExitStack):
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
        self.obstacles: list[Obstacle] = []  # that the present exercise has met
        self.errors: dict[Located, Notes] = {}

    def mark_all(self) -> Report:
        for name, suite in self.suites.items():
            self.obstacles = []
            try:
                with ExitStack() as self.sessions:
                    marks = self.mark(name, suite)
            except GraderFault as fault:
                marks = Marks(name, suite.exercise.points, fault=str(fault))
                self.readings.wrong.add(name)
                self.shared.close()
            explain_unfinished(marks, self.notebook)
            self.report.exercises.append(marks)
        self.report.notes = [
            f"`{located.source.splitlines()[0][:60]}` did not finish: "
            + brief(notes.error.splitlines()[0], 100, numbers=4)  # it may hold logged hidden inputs
            for located, notes in self.errors.items()
            if located.is_edited and not is_unattempted(notes.failure)
        ][:5]
        return self.report

    def mark(self, name: str, suite: Suite) -> Marks:
        best = self.best_attempt(name, suite)
        marks = best.marks
        program = best.reading.program if best.reading.program.reach else self.programs[name]
        own = self.notebook.own_code(program, name)
        marks.code = "".join(s.source for s in own if name in s.binds)[:8000]
        if marks.shortcut:
            rule, line = (words for _, words in marks.shortcut)
            self.report.shortcuts.append(f"{name} lost its marks. {rule} {line}")
        elif not marks.is_full:
            self.report.holds += holds_for(name, self.obstacles)
            marks.helpers = "\n\n".join(s.source for s in own if name not in s.binds)[:8000]
            answer = FailingAnswer(
                self.bundle, self.notebook, suite, marks, program, partial(self.afresh, name)
            )
            answer.explain(best.session, may_search=not self.obstacles)
        return marks

    def afresh(self, name: str, program: Program) -> Session:
        (reading,) = self.readings.followed_through(name, program, False) or [Reading(program)]
        return reading.session(self.workspace)

    def best_attempt(self, name: str, suite: Suite) -> Attempt:
        program = self.programs[name]
        while self.waiting and self.waiting[0].position < program.end:
            self.shared.run(self.waiting.pop(0))
        is_blocked = bool(self.readings.called(name, program) & self.hanging)
        best = self.attempt(suite, Reading(program, is_brief=is_blocked), self.shared)
        if best.marks.is_full:
            return best
        self.readings.wrong.add(name)
        if best.marks.was_stopped:
            self.hanging.add(name)
        for reading in self.other_readings(name, best.marks, is_blocked):
            session = reading.session(self.workspace)
            is_cut_short = best.reading.is_brief and best.marks.was_stopped
            is_stored = best.marks.is_stored
            known = None if is_cut_short or is_stored else best.marks
            other = self.attempt(suite, reading, session, known)
            is_better = other.marks.score > best.marks.score
            if is_stored and not reading.stand_ins:
                is_better = self.replaces_value(other.marks, best.marks)
            if is_better or (is_cut_short and other.marks.score == best.marks.score):
                best = other
            else:
                other.session.close()
            if best.marks.is_full:
                break
        if best.marks.is_full and best.reading.program is program and not best.marks.stand_ins:
            self.readings.wrong.discard(name)  # its own code is right, so it needs no stand-in
        return best

    def replaces_value(self, other: Marks, first: Marks) -> bool:
        """The first value found is the answer. Or a notebook could try every option in turn."""
        if first.has_error:
            return not other.has_error
        if other.is_full:
            self.obstacles.append(Obstacle(Reason.RIGHT_ELSEWHERE))
        return False

    def other_readings(self, name: str, marks: Marks, is_blocked: bool) -> Iterator[Reading]:
        """Each starts afresh."""
        program, has_hung = self.programs[name], marks.was_stopped
        helped = self.readings.followed_through(name, program, has_hung)
        yield from helped
        is_first = not self.report.exercises and self.shared.steps == program.steps
        is_afresh = is_first or (helped and not helped[0].stand_ins)
        if is_blocked or not (is_afresh or marks.is_unattempted or marks.shortcut):
            yield Reading(program, is_brief=has_hung and not is_blocked)
        raised = {failure.raised for failure in marks.failures}
        raised |= {self.errors[step].raised for step in program.reach if step in self.errors}
        yield from self.readings.elsewhere(name, program, has_hung, raised)

    def attempt(
        self, suite: Suite, reading: Reading, session: Session, known: Marks | None = None
    ) -> Attempt:
        """Gives the `known` marks again, without more ado, if their counterexamples still stand."""
        exercise = suite.exercise
        if session is not self.shared:
            self.sessions.enter_context(session)
        if hits := shortcuts_in(session, exercise, self.notebook.modules, reading.stand_ins):
            watch = partial(Sandbox.watch_lines, lines=[hit.line for hit in hits])
            session = Session(self.workspace, session.steps, watch, session.adjust)
            self.sessions.enter_context(session)
        budget = self.bundle.exercises[exercise.name].budget
        function = RemoteFunction(
            session, exercise.target, budget / (HEADROOM if reading.is_brief else 1)
        )
        if known and not known.shortcut and suite.still_fails(function, known):
            marks = known
        else:
            if known:  # the hang has gone, so the other cases get their whole budget
                function.budget = budget
                function.connect()
            marks = suite.mark(function)
            marks.stand_ins = list(reading.stand_ins)
        self.note_trouble(session, reading.program, marks, function.notes)
        if certain := [hit for hit in hits if hit.line in ("", function.sandbox.watched_line)]:
            marks = Marks(exercise.name, exercise.points, shortcut=certain[0].story)
        elif hits and not known:
            unused = f"{exercise.name} kept its marks, since this never ran: {hits[0].line[:300]}"
            self.report.shortcuts.append(unused)
        return Attempt(marks, reading, session)

    def note_trouble(self, session: Session, program: Program, marks: Marks, calls: Notes) -> None:
        """An obstacle counts if it met a call, or a statement that the exercise may have needed."""
        self.obstacles += calls.obstacles
        lacks_a_name = marks.is_unattempted or any(f.raised == "NameError" for f in marks.failures)
        reach = set(program.reach)
        for step, notes in session.notes.items():
            if not isinstance(step, Located):
                continue
            if notes.failure:
                self.errors.setdefault(step, notes)
            if step in reach or (step.statement.may_bind_any and lacks_a_name):
                self.obstacles += notes.obstacles
                is_its_work = step.is_edited or marks.is_stored
                if isinstance(notes.failure, Stopped) and not notes.obstacles and is_its_work:
                    self.obstacles.append(Obstacle(Reason.SLOW_STATEMENT, step.source[:60]))
            elif not marks.is_unattempted:
                self.obstacles += [o for o in notes.obstacles if o.reason is Reason.SHELL_COMMAND]
