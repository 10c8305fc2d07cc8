"""The ways to run an exercise that may excuse its failure, other than by its own code."""

import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from propgrade.author.exercise import Exercise
from propgrade.author.task import foundations
from propgrade.grading.programs import Located, Notebook, Program
from propgrade.grading.sandbox.process import Sandbox
from propgrade.grading.sandbox.session import Session, Workspace
from propgrade.grading.stand_ins import install

SOMETHING_MISSING = {"NameError", "FileNotFoundError", "ModuleNotFoundError"}


@dataclass
class Reading:
    """One way to run an exercise. `prepare` comes before its program, and `adjust` after."""

    program: Program
    adjust: Callable[[Sandbox], None] = lambda sandbox: None
    stand_ins: Sequence[str] = ()
    is_brief: bool = False  # a hang that has been seen once is not waited for in full again
    prepare: Callable[[Sandbox], None] = lambda sandbox: None

    def session(self, workspace: Workspace) -> Session:
        return Session(workspace, self.program.steps, self.prepare, self.adjust)


@dataclass
class Readings:
    """`model` holds the model solutions."""

    notebook: Notebook
    exercises: Mapping[str, Exercise]
    model: Session
    wrong: set[str] = field(default_factory=set)  # as the student wrote them, before any stand-in

    def called(self, name: str, program: Program) -> set[str]:
        """The other exercises that a program names, or that one of the student's modules does."""
        read = {used for located in program.reach for used in located.statement.reads}
        text = "\n".join(self.notebook.modules.values())
        others = self.exercises.keys() - {name}
        return {n for n in others if n in read or text.count(n) > text.count(f"def {n}(")}

    def followed_through(self, name: str, program: Program, has_hung: bool) -> list[Reading]:
        """A wrong exercise that it builds on gets a right stand-in. Any other function that it
        calls gives its result in the declared form, since whatever we accept there must do here."""
        exercise, called = self.exercises[name], self.called(name, program)
        if exercise.runs_in_its_cell:
            return [*filter(None, [self.worked_out_again(exercise.builds_on, program)])]
        wrong = [
            base for base in foundations(exercise.builds_on) if base.name in called & self.wrong
        ]
        others = [self.exercises[other] for other in sorted(called)]

        def adjust(sandbox: Sandbox) -> None:
            for other in (o for o in others if o not in wrong and o.is_single_call):
                form = other.form
                sandbox.command(
                    "conform", other.name, form.parameters, form.returns, form.may_be_none
                )
            install(sandbox, self.model, wrong, self.notebook.bundle.exercises[name].budget)

        names = [base.name for base in wrong]
        return [Reading(program, adjust, names, has_hung and not wrong)] if called else []

    def worked_out_again(self, bases: Sequence[Exercise], program: Program) -> Reading | None:
        """For code that runs at the top of the notebook: stand-ins replace its wrong exercises
        from the start."""
        wrong = [base for base in foundations(bases) if base.name in self.wrong]
        names = [base.name for base in wrong if self.is_used(base.name, program)]

        def is_replaced(step: object) -> bool:
            return isinstance(step, Located) and step.statement.binds & {*names} != set()

        def prepare(sandbox: Sandbox) -> None:
            used = [base for base in wrong if base.name in names]
            install(sandbox, self.model, used, self.notebook.bundle.limits.cell_seconds)

        steps = [step for step in program.steps if not is_replaced(step)]
        reading = Reading(replace(program, steps=steps), stand_ins=names, prepare=prepare)
        return reading if names else None

    def is_used(self, name: str, program: Program) -> bool:
        return any(name in located.statement.binds for located in program.reach)

    def elsewhere(
        self, name: str, program: Program, has_hung: bool, raised: set[str]
    ) -> Iterator[Reading]:
        """At other places in the notebook, with all of it, or with other plots. `raised` names
        the exceptions that it met."""
        for other in self.notebook.other_programs(name):
            yield Reading(other)
            yield from self.followed_through(name, other, has_hung)
        if self.notebook.is_uncertain(program) or raised & SOMETHING_MISSING:
            yield Reading(self.notebook.in_full(program.end))
        libraries = " ".join(library for step in program.steps for library in step.imports)
        if re.search("matplotlib|seaborn|_support", libraries):  # its plots were slow, or needed
            calls = 0 if has_hung else math.inf
            yield Reading(program, lambda sandbox: sandbox.command("allow_plots", calls))
