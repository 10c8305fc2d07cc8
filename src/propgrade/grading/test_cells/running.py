"""Runs a script in a sandbox of its own, which no property ever uses."""

import math
from collections.abc import Iterator, Sequence

from propgrade.grading.sandbox.process import Notes, Sandbox
from propgrade.grading.sandbox.session import Session, Step, Workspace
from propgrade.grading.test_cells.script import CellStep, Check, Script
from propgrade.kit.failures import Stopped

AFTER_A_HANG = 0.2  # of a budget, which is still twice what the solution needs


class SeedingStep(Step):
    """It comes as often as a cell does, and IPython would take far longer than the code."""

    def run(self, sandbox: Sandbox, skipped: Sequence[int]) -> Notes:
        sandbox.meter.allow(self.seconds, 2)
        try:
            sandbox.command("tester.seed", self.source)
        except Stopped as stop:
            return Notes(stopped=str(stop))
        return Notes()


class Run(Session):
    """`seeding` is code that comes before every cell."""

    def __init__(self, workspace: Workspace, seeding: str) -> None:
        super().__init__(workspace)
        self.seeding = SeedingStep(seeding) if seeding else None
        self.ran: dict[Step, Notes] = {}  # as each step first went, in order
        self.seconds: dict[Step, float] = {}

    def run(self, step: Step) -> Notes:
        start = self.workspace.seconds
        notes = super().run(step)
        self.seconds[step] = self.workspace.seconds - start
        return notes

    def checks_of(self, script: Script) -> Iterator[Check]:
        """Runs the cells, and stops at each test cell."""
        for step in script:
            if self.seeding:
                self.run(self.seeding)
            if isinstance(step, CellStep):
                self.ran[step] = self.run(step)
            else:
                yield step

    def test(self, check: Check) -> list[float]:
        """The share that each of its tests earns. After one has hung, the rest get less time."""
        seconds = math.inf
        for step in check.steps:
            step.seconds = min(step.seconds, seconds)
            self.ran.pop(step, None)
            self.ran[step] = self.run(step)
            if self.ran[step].stopped and seconds == math.inf:
                seconds = step.seconds * AFTER_A_HANG
        return [step.share(self.ran[step]) for step in check.steps]


def up_to_last(script: Script, checks: list[Check]) -> Script:
    return script[: max((script.index(check) + 1 for check in checks), default=0)]
