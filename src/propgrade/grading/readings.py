"""The ways to run a program: as it is written, or with stand-ins for the exercises that it uses."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from propgrade.author.exercise import Exercise
from propgrade.author.task import foundations
from propgrade.grading.located import Program
from propgrade.grading.programs import Notebook
from propgrade.grading.sandbox.process import Sandbox
from propgrade.grading.sandbox.session import Session, Step, Workspace
from propgrade.grading.stand_ins import install


@dataclass
class Reading:
    """One way to run an exercise. `prepare` comes before its program, and `adjust` after."""

    program: Program
    stand_ins: Sequence[str] = ()
    prepare: Callable[[Sandbox], None] = lambda sandbox: None
    adjust: Callable[[Sandbox], None] = lambda sandbox: None

    def session(self, workspace: Workspace) -> Session:
        """With stand-ins, a statement that has hung without them is tried again."""
        retried = workspace.deaths.keys() & self.program.reach if self.stand_ins else set()
        steps = [replace(step) if step in retried else step for step in self.program.steps]
        return Session(workspace, steps, self.prepare, self.adjust)


@dataclass
class Readings:
    """`model` holds the model solutions."""

    notebook: Notebook
    exercises: Mapping[str, Exercise]
    model: Session
    wrong: set[str] = field(default_factory=set)  # as the student wrote them, before any stand-in

    def called(self, program: Program, names: Sequence[str] = ()) -> set[str]:
        """The exercises among these names, and among those that a program or a module uses."""
        read = {used for located in program.reach for used in located.statement.reads}
        text = "\n".join(self.notebook.modules.values())
        in_modules = {n for n in self.exercises if text.count(n) > text.count(f"def {n}(")}
        return self.exercises.keys() & (read | in_modules | {*names})

    def bases(self, builds_on: Sequence[Exercise], called: set[str]) -> list[Exercise]:
        return [base for base in foundations(builds_on) if base.name in called]

    def helped(self, exercise: Exercise, program: Program, every_base: bool = False) -> Reading:
        """The wrong exercises that it builds on get right stand-ins. Any other function that it
        calls gives its result in the declared form, since whatever we accept there must do here."""
        called = self.called(program) - {exercise.name}
        bases = self.bases(exercise.builds_on, called if every_base else called & self.wrong)
        others = [self.exercises[name] for name in sorted(called)]
        budget = self.notebook.bundle.exercises[exercise.name].budget

        def adjust(sandbox: Sandbox) -> None:
            for other in (o for o in others if o not in bases and o.is_single_call):
                form = other.form
                sandbox.command(
                    "conform", other.name, form.parameters, form.returns, form.may_be_none
                )
            if bases:
                self.model.alive().meter.allow(budget, math.inf)

        return replace(self.with_stand_ins(program, bases), adjust=adjust)

    def from_its_table(self, exercise: Exercise) -> Iterator[Reading]:
        """For the student who has put a new column straight into the table."""
        if not exercise.other_place:
            return
        (table, column), statements = exercise.other_place, self.notebook.statements
        own = (s for s in statements if s.is_edited and column in s.source)
        for located in [s for s in own if table in s.statement.reads][-1:]:
            take = f"{exercise.name} = {table}[{column!r}]"
            program = self.notebook.needed(located.position + 1, table)
            yield Reading(program, adjust=partial(run_line, take))

    def for_code_answer(self, builds_on: Sequence[Exercise], program: Program) -> Reading | None:
        defined = [name for located in program.reach for name in located.statement.binds]
        bases = self.bases(builds_on, self.called(program, defined) & self.wrong)
        return self.with_stand_ins(program, bases) if bases else None

    def with_stand_ins(self, program: Program, bases: Sequence[Exercise]) -> Reading:
        """They are there from the start, so whatever a cell works out from them is right too."""

        def prepare(sandbox: Sandbox) -> None:
            install(sandbox, self.model, bases, self.notebook.bundle.limits.cell_seconds)

        return Reading(program, [base.name for base in bases], prepare)


def run_line(source: str, sandbox: Sandbox) -> None:
    Step(source).run(sandbox, ())
