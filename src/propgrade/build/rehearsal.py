"""Runs the solved notebook, to prove that it works and to keep the figures that it draws."""

from dataclasses import dataclass
from typing import Any

from propgrade.build.lesson import Lesson
from propgrade.bundle.contents import Bundle, ReleaseCell
from propgrade.errors import Problem
from propgrade.sandbox.fork_server import ForkServer
from propgrade.sandbox.process import CellRun, Sandbox


@dataclass
class Rehearsal:
    server: ForkServer
    bundle: Bundle
    lesson: Lesson
    solved: dict[str, str]

    def __post_init__(self) -> None:
        self.cells = [cell for cell in self.bundle.cells if cell.kind == "code"]
        self.outputs: dict[str, list[tuple[str, Any]]] = {}

    def stage(self, *roles: str) -> Sandbox:
        """A fresh process, in which the cells with these roles have run."""
        sandbox = Sandbox(self.server, {self.bundle.support_file: self.bundle.support.encode()})
        for cell in self.cells:
            if cell.role in roles:
                self.run(sandbox, cell)
        return sandbox

    def run(self, sandbox: Sandbox, cell: ReleaseCell) -> CellRun:
        source = self.solved.get(cell.id, cell.source)
        return sandbox.run_cell(source, self.bundle.limits.cell_seconds)

    def run_through(self) -> float:
        """Runs every cell, public checks and all. Gives the slowest lesson cell's time."""
        slowest = 0.0
        with self.stage() as sandbox:
            sandbox.run_cell("import os; del os.environ['NBGRADER_EXECUTION']", 10)
            for cell in self.cells:
                start = sandbox.meter.spent()
                run = self.run(sandbox, cell)
                slowest = max(slowest, (sandbox.meter.spent() - start) * (cell.role == "lesson"))
                self.refuse_failure(cell, run)
                self.outputs[cell.id] = run.outputs
        return slowest

    def refuse_failure(self, cell: ReleaseCell, run: CellRun) -> None:
        bad = ("error", "stderr") if cell.role == "tests" else ("error",)
        if trouble := run.stopped or "".join(text for kind, text in run.outputs if kind in bad):
            anchor = cell.source if cell.role == "lesson" else cell.id.removesuffix("-tests")
            place = self.lesson.place_of(anchor)
            raise Problem(f"{place}: this cell fails with the model solutions.\n{trouble}")
