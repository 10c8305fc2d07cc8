"""Runs the solved notebook, to prove that it works and to keep the figures that it draws."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from propgrade.build.lesson import Lesson
from propgrade.confine.nursery import Nursery
from propgrade.confine.peer import call_message
from propgrade.confine.sandbox import CellRun, Sandbox
from propgrade.course.plan import Drawing, Plan, PlanCell
from propgrade.errors import Problem
from propgrade.judge.standins import model_sandbox

MOST_CALLS = 500  # more take longer to make across the boundary than a figure takes to draw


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
        """Each figure that depends on nothing but the exercises' results, with those results."""
        cells = [c for c in self.independent_cells() if "png" in dict(self.outputs[c.id])]
        solutions = {name: exercise.solution for name, exercise in self.plan.exercises.items()}
        found = {}
        with self.stage("setup") as sandbox, model_sandbox(self.nursery, solutions) as model:
            calls: list[tuple[bytes, bytes]] = []
            for name in solutions:
                sandbox.command("define", name, recorded(model, name, calls))
            for cell in cells:
                calls.clear()
                outputs = self.run(sandbox, cell).outputs
                if outputs == self.outputs[cell.id] and len(calls) <= MOST_CALLS:
                    found[cell.id] = Drawing(calls.copy(), outputs)
        return found


def recorded(model: Sandbox, name: str, calls: list[tuple[bytes, bytes]]) -> Callable[..., Any]:
    """The model's function. It refuses a callable, since that could not be passed again."""

    def call(*args: Any, **kwargs: Any) -> Any:
        request = call_message(name, args, kwargs)
        calls.append((request, reply := model.ask(request)))
        return model.outcome_of(reply)[0]

    return call
