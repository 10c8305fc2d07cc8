"""Marks one exercise. It gets the best mark of its readings."""

import contextlib
import math
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field

from propgrade.grading.effects import Effect
from propgrade.grading.explanation import FailingAnswer
from propgrade.grading.located import Located, Program
from propgrade.grading.programs import Notebook
from propgrade.grading.readings import Reading, Readings
from propgrade.grading.remote import RemoteFunction
from propgrade.grading.sandbox.process import Notes
from propgrade.grading.sandbox.session import Session, Workspace
from propgrade.grading.shortcuts import Watch, may_hide_a_shortcut, may_stop_the_watch, shortcuts_in
from propgrade.grading.suite import Suite
from propgrade.kit.failures import EndlessLoop, Raised, Stopped, lines_behind
from propgrade.model.holds import Obstacle, Reason, holds_for
from propgrade.model.report import Marks, Report


@dataclass
class Context:
    """What the exercises of one notebook share."""

    notebook: Notebook
    workspace: Workspace
    readings: Readings
    report: Report
    shared: Session
    hanging: set[str] = field(default_factory=set)  # exercises
    errors: dict[Located, Notes] = field(default_factory=dict)  # of statements, as they are written


@dataclass
class MarkedReading:
    marks: Marks
    reading: Reading
    session: Session
    was_cut_short: bool  # it was stopped before it had used a whole budget


class ExerciseGrader(ExitStack):
    """It closes the sessions that it opens."""

    def __init__(self, suite: Suite, context: Context) -> None:
        super().__init__()
        self.suite, self.exercise, self.name = suite, suite.exercise, suite.exercise.name
        self.context, self.notebook, self.readings = context, context.notebook, context.readings
        self.budget = self.notebook.bundle.exercises[self.name].budget
        self.obstacles: list[Obstacle] = []
        self.has_hung = False  # for a whole budget, so that it is not waited for in full again
        self.has_value = False

    def grade(self, program: Program, session: Session) -> Marks:
        """`session` runs the program, as it is written."""
        if session is not self.context.shared:
            self.enter_context(session)
        best = self.best_reading(program, session)
        marks, name, program = best.marks, self.name, best.reading.program
        own = self.notebook.own_code(program, name)
        marks.code = "".join(s.source for s in own if name in s.binds)[:8000]
        if marks.verdicts and not marks.is_full:
            self.context.report.holds += holds_for(name, self.obstacles)
        if marks.shortcut:
            rule, line = (words for _, words in marks.shortcut)
            lost = "some marks" if marks.score else "its marks"
            self.context.report.shortcuts.append(f"{name} lost {lost}. {rule} {line}")
        elif not marks.is_full:
            marks.helpers = "\n\n".join(s.source for s in own if name not in s.binds)[:8000]
            if marks.was_stopped:
                self.find_endless_loop(best)
            answer = FailingAnswer(
                self.notebook.bundle, self.notebook, self.suite, marks, program, self.afresh
            )
            may_search = all(o.reason is Reason.OTHER_VERSION for o in self.obstacles)
            answer.explain(best.session, may_search)
        return marks

    def afresh(self, program: Program) -> Session:
        return self.readings.helped(self.exercise, program).session(self.context.workspace)

    def best_reading(self, program: Program, session: Session) -> MarkedReading:
        # If it calls an exercise that hangs, a stand-in will probably spare us the wait.
        calls_a_hang = bool(self.readings.called(program) & self.context.hanging)
        first = self.mark(Reading(program), session, calls_a_hang)
        lacks_a_file = any(obstacle.reason is Reason.MISSING_FILE for obstacle in self.obstacles)
        if lacks_a_file and not first.marks.is_full:  # a skipped statement may have made it
            self.obstacles, program = [], program.unskipped()
            first = self.mark(Reading(program), self.open(Reading(program)), calls_a_hang)
        self.note_errors(first.session)
        if (best := first).marks.is_full:
            return best
        for reading in self.other_readings(program, first):
            if (best := self.better_of(best, reading, program)).marks.is_full:
                break
        if first.marks.was_stopped:
            self.context.hanging.add(self.name)
        is_as_written = best.reading.program.whole is program.whole and not best.marks.stand_ins
        if not (best.marks.is_full and is_as_written):
            self.readings.wrong.add(self.name)
        return best

    def other_readings(self, program: Program, first: MarkedReading) -> Iterator[Reading]:
        helped = list(self.with_help(program))
        yield from helped
        # Alone, no other exercise has left state behind. Where there is state, nothing is skipped,
        # in case a change to it was overlooked.
        is_repeat = first.session.steps == program.steps and not self.context.report.exercises
        is_alone = is_repeat or first.session is not self.context.shared
        is_alone |= any(not reading.stand_ins for reading in helped)
        if program.has_state and program.steps != program.whole:
            yield Reading(program.unskipped())
        elif first.was_cut_short or not (is_alone or first.marks.is_unattempted):
            yield Reading(program)
        for other in self.notebook.other_programs(self.name):
            yield Reading(other)
            yield from self.with_help(other)
        yield from self.readings.from_its_table(self.exercise)
        draws = self.notebook.dependencies.any_has(program.reach, Effect.FIGURES)
        if self.exercise.has_code and (draws or self.notebook.modules):  # slowly, or for a result
            calls = 0 if first.marks.was_stopped else math.inf
            yield Reading(program, adjust=lambda sandbox: sandbox.command("allow_plots", calls))

    def with_help(self, program: Program) -> Iterator[Reading]:
        """Right exercises get stand-ins too. Or breaking one could raise the mark of this one."""
        some = self.readings.helped(self.exercise, program)
        if self.exercise.runs_in_its_cell:
            yield from [some] if some.stand_ins else []
        elif self.readings.called(program) - {self.name}:
            yield some
            every = self.readings.helped(self.exercise, program, every_base=True)
            yield from [every] if every.stand_ins != some.stand_ins else []

    def better_of(self, best: MarkedReading, reading: Reading, program: Program) -> MarkedReading:
        is_wrong_base = not self.readings.wrong.isdisjoint(reading.stand_ins)
        is_brief = self.has_hung and not is_wrong_base
        had_value, is_settled = self.has_value, not (best.was_cut_short or best.marks.shortcut)
        known = best.marks if is_settled and not self.exercise.first_value_counts else None
        other = self.mark(reading, self.open(reading), is_brief, known)
        is_better = other.marks.score > best.marks.score
        is_followed_through = reading.stand_ins and reading.program is program
        if self.exercise.first_value_counts and not is_followed_through:
            if had_value and other.marks.is_full:
                self.obstacles.append(Obstacle(Reason.RIGHT_ELSEWHERE))
            # A value that was worked out from a stand-in is shown only if it is right.
            is_better = not had_value and (is_better or (self.has_value and not reading.stand_ins))
        elif best.was_cut_short:
            is_better = other.marks.score >= best.marks.score
        if not is_better:
            other.session.close()
        return other if is_better else best

    def open(self, reading: Reading) -> Session:
        return self.enter_context(reading.session(self.context.workspace))

    def mark(
        self, reading: Reading, session: Session, is_brief: bool, known: Marks | None = None
    ) -> MarkedReading:
        """Gives the `known` marks again if their counterexamples still stand."""
        watch = self.watch_for(reading, session)
        if watch:
            session = self.enter_context(watch.watching(session))
        function = RemoteFunction(session, self.exercise, self.budget, is_brief)
        if watch:
            watch.after_cells()
        if known and self.suite.still_fails(function, known):
            marks = known
        else:
            if known:  # a hang has gone, so the other cases get their whole budget
                function.is_brief = is_brief = False
                function.connect()
            marks = self.mark_laws(function, watch)
            marks.stand_ins = list(reading.stand_ins)
        self.has_hung |= marks.was_stopped and not is_brief
        self.has_value |= not marks.has_error
        self.obstacles += [*function.notes.obstacles, *self.obstacles_in(session, reading, marks)]
        return MarkedReading(marks, reading, session, marks.was_stopped and not self.has_hung)

    def watch_for(self, reading: Reading, session: Session) -> Watch | None:
        modules = self.notebook.modules
        suspects = shortcuts_in(session, self.exercise, modules, reading.stand_ins)
        own = [step.source for step in reading.program.steps if step.is_edited]
        sources = [*own, *modules.values()]
        if suspects or may_hide_a_shortcut(self.exercise, sources):
            return Watch(self.exercise, suspects, may_stop_the_watch(sources))
        return None

    def mark_laws(self, function: RemoteFunction, watch: Watch | None) -> Marks:
        if not watch:
            # A reading that is cut short is tried again, so its other laws need not hang too.
            return self.suite.mark(function, until_stopped=function.is_brief and not self.has_hung)
        marks = watch.applied_to(self.suite.mark(function, review=watch.after_law))
        if watch.suspects and not marks.shortcut:
            line, told = watch.suspects[0].line[:300], self.context.report.shortcuts
            if (unused := f"{self.name} kept its marks, since this never ran: {line}") not in told:
                told.append(unused)
        return marks

    def note_errors(self, session: Session) -> None:
        for step, notes in session.notes.items():
            if isinstance(step, Located) and notes.failure:
                self.context.errors.setdefault(step, notes)

    def obstacles_in(self, session: Session, reading: Reading, marks: Marks) -> Iterator[Obstacle]:
        """Those that met a statement that the exercise may have needed."""
        lacks_a_name = marks.is_unattempted or any(f.raised == "NameError" for f in marks.failures)
        reach = {step.position for step in reading.program.reach}
        for step, notes in session.notes.items():
            if not isinstance(step, Located):  # a code answer, which ran cleanly
                continue
            if step.position in reach or (step.statement.may_bind_any and lacks_a_name):
                yield from notes.obstacles
                is_its_work = step.is_edited or self.exercise.runs_in_its_cell
                if isinstance(notes.failure, Stopped) and not notes.obstacles and is_its_work:
                    yield Obstacle(Reason.SLOW_STATEMENT, step.source[:60])
            elif not marks.is_unattempted:
                yield from (o for o in notes.obstacles if o.reason is Reason.SHELL_COMMAND)

    def find_endless_loop(self, best: MarkedReading) -> None:
        """Gives the first failure that hung the line of its loop."""
        function = RemoteFunction(best.session, self.exercise, self.budget, is_brief=True)
        stopped = (c for c in self.suite.counterexamples(best.marks) if c[0].status == "stopped")
        verdict, law, values = next(stopped)
        with contextlib.suppress(Stopped):
            function.sandbox.command("look_for_loops", True)
            found = self.suite.try_case(law, self.suite.subject(function), values)
            if verdict.failure and isinstance(found, Raised) and found.kind == EndlessLoop.__name__:
                verdict.failure.own_lines = lines_behind(found)
            function.sandbox.command("look_for_loops", False)
