"""Runs the solved notebook, to prove that it works and to keep the figures that it draws."""

from dataclasses import dataclass
from typing import Any

from propgrade.build.lesson import Lesson
from propgrade.confine.nursery import Nursery
from propgrade.confine.sandbox import CellRun, Sandbox
from propgrade.course.plan import Drawing, Plan, PlanCell
from propgrade.errors import Problem
from propgrade.judge.drawings import draw


@dataclass
class Rehearsal:
    nursery: Nursery
    plan: Plan
    lesson: Lesson
    solved: dict[str, str]

    def __post_init__(self) -> None:
        self.cells = [cell for cell in self.plan.cells if cell.kind == "code"]
        self.outputs: dict[str, list[tuple[str, Any]]] = {}

    def stage(self, *roles: str) -> Sandbox:
        """A fresh process, in which the cells with these roles have run."""
        sandbox = Sandbox(self.nursery, {self.plan.support_file: self.plan.support.encode()})
        for cell in self.cells:
            if cell.role in roles:
                self.run(sandbox, cell)
        return sandbox

    def run(self, sandbox: Sandbox, cell: PlanCell) -> CellRun:
        source = self.solved.get(cell.id, cell.source)
        return sandbox.run_cell(source, self.plan.limits.cell_seconds)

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

    def refuse_failure(self, cell: PlanCell, run: CellRun) -> None:
        bad = ("error", "stderr") if cell.role == "tests" else ("error",)
        if trouble := run.stopped or "".join(text for kind, text in run.outputs if kind in bad):
            anchor = cell.source if cell.role == "lesson" else cell.id.removesuffix("-tests")
            place = self.lesson.place_of(anchor)
            raise Problem(f"{place}: this cell fails with the model solutions.\n{trouble}")

    def independent_cells(self) -> list[PlanCell]:
        """The lesson's cells after the last one that needs an earlier one to have run."""
        found = []
        with self.stage("setup", "solution") as sandbox:
            for cell in reversed([cell for cell in self.cells if cell.role == "lesson"]):
                if self.run(sandbox, cell).outputs != self.outputs[cell.id]:
                    break
                found.append(cell)
        return found

    def drawings(self) -> dict[str, Drawing]:
        """Each figure that depends on nothing but what the exercises answer, with those answers."""
        cells = [c for c in self.independent_cells() if "png" in dict(self.outputs[c.id])]
        drawn = {cell.id: self.drawing(cell) for cell in cells}
        return {cell: d for cell, d in drawn.items() if d and d.outputs == self.outputs[cell]}

    def drawing(self, cell: PlanCell) -> Drawing | None:
        with self.stage("setup", "solution") as model:
            return draw(self.plan, cell, model)
