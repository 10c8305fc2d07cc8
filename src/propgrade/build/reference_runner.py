"""Tries the author's own answers across the boundary, where a hang can be stopped."""

from collections.abc import Mapping
from typing import Self

from propgrade.grading.standins import model_sandbox
from propgrade.grading.transcripts import RemoteAnswer
from propgrade.kit.trial import Invoke
from propgrade.sandbox.fork_server import ForkServer
from propgrade.sandbox.meter import TOTAL_BUDGETS
from propgrade.sandbox.process import Sandbox


class ReferenceRunner:
    """A process that holds the model solutions, of which one at a time is replaced."""

    def __init__(self, server: ForkServer, solutions: Mapping[str, str]) -> None:
        self.server, self.solutions = server, solutions
        self.sandbox: Sandbox = model_sandbox(server, solutions)
        self.replaced: str | None = None

    def load(self, name: str, source: str, budget: float) -> Invoke:
        if not self.sandbox.alive:
            self.sandbox = model_sandbox(self.server, self.solutions)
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
