"""Tries the author's own answers across the boundary, where a hang can be stopped."""

from collections.abc import Mapping
from typing import Self

from propgrade.confine.meter import TOTAL_BUDGETS
from propgrade.confine.nursery import Nursery
from propgrade.confine.sandbox import Sandbox
from propgrade.judge.standins import model_sandbox
from propgrade.judge.transcripts import RemoteAnswer
from propgrade.kit.trial import Invoke


class Bench:
    """A process that holds the model solutions, of which one at a time is replaced."""

    def __init__(self, nursery: Nursery, solutions: Mapping[str, str]) -> None:
        self.nursery, self.solutions = nursery, solutions
        self.sandbox: Sandbox = model_sandbox(nursery, solutions)
        self.replaced: str | None = None

    def load(self, name: str, source: str, budget: float) -> Invoke:
        if not self.sandbox.alive:
            self.sandbox = model_sandbox(self.nursery, self.solutions)
        if self.replaced not in (None, name):
            self.sandbox.run_cell(self.solutions[self.replaced], 60)
        self.replaced = name
        self.sandbox.run_cell(source, 60)
        self.sandbox.command("begin_exercise")
        self.sandbox.meter.allow(budget, TOTAL_BUDGETS)
        return RemoteAnswer(self.sandbox, name)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.sandbox.close()
