"""Puts answers into a notebook, with the clutter of a student who has worked in it."""

import ast
import random
from collections.abc import Iterator, Mapping
from typing import Any

from propgrade.author.loading import Graders
from propgrade.build.rehearsal import run_lesson
from propgrade.build.simulation.answers import Simulated
from propgrade.grading.sandbox.channel import call_in
from propgrade.grading.sandbox.fork_server import ForkServer
from propgrade.grading.statements import statements_in
from propgrade.kit.pasting import as_call
from propgrade.kit.syntax import local_names, roots_used
from propgrade.model.bundle.contents import Bundle
from propgrade.model.bundle.notebooks import (
    CellJson,
    new_cell,
    notebook_bytes,
    notebook_cell,
    saved_output,
)
from propgrade.model.course.folders import Course

PLOT = "import matplotlib.pyplot as plt\n\nplt.plot(np.linspace(0, 1) ** {})\nplt.show()"
HELPER = "def describe(value):\n    print(type(value), np.shape(value[0]) if value else None)"


def tidy_notebook(bundle: Bundle, work: Simulated) -> bytes:
    return notebook_bytes((notebook_cell(c, work.sources.get(c.id)) for c in bundle.cells), 1)


class Clutter:
    """Every student saves the outputs and figures of the solved lesson, and adds scratch cells."""

    def __init__(self, course: Course, bundle: Bundle, graders: Graders) -> None:
        self.bundle = bundle
        exercises = {} if bundle.is_master else graders.exercises  # a master's cells stay whole
        in_cells = (exercise for exercise in exercises.values() if not exercise.file)
        self.functions = [exercise.name for exercise in in_cells if exercise.is_single_call]
        solved = {name: exercise.solution for name, exercise in bundle.exercises.items()}
        solved |= {c.id: c.in_master for c in bundle.cells if c.solved and c.role != "tests"}
        with ForkServer(course.policy("none")) as server:
            ran = list(run_lesson(server, bundle, solved))
        self.outputs = {c.id: [saved_output(o) for o in n.outputs] for c, n, _ in ran}
        saved = [output for outputs in self.outputs.values() for output in outputs]
        self.figures = [output for output in saved if "image/png" in output.get("data", {})]

    def notebook(self, work: Simulated, rng: random.Random) -> bytes:
        cells = [self.scratch("%matplotlib inline")] if rng.random() < 0.3 else []
        code = [cell for cell in self.bundle.cells if cell.kind == "code"]
        places = rng.choices(code[1:] or code, k=rng.randint(1, 4))
        chatty = rng.choice([*self.bundle.exercises] or [""]) if rng.random() < 0.3 else None
        for released in self.bundle.cells:
            source = work.sources.get(released.id)
            if source and released.id in self.functions:
                source = with_a_print(source) if released.id == chatty else source
                *helpers, source = with_helpers_apart(source) if rng.random() < 0.5 else [source]
                cells += map(self.scratch, helpers)
            cells.append(notebook_cell(released, source))
            if released.kind == "code":
                cells[-1]["outputs"] = self.outputs[released.id]
            for _ in range(places.count(released)):
                cells.append(self.scratch_after(code[: code.index(released) + 1], work, rng))
        for position, cell in enumerate(cells):
            cell["id"] = cell["id"] or f"scratch-{position}"
        return notebook_bytes(cells, 1)

    def scratch(self, source: str, *outputs: Mapping[str, Any]) -> CellJson:
        return new_cell("code", source, "") | {"outputs": outputs}

    def scratch_after(self, earlier: list[Any], work: Simulated, rng: random.Random) -> CellJson:
        """It prints one of the lesson's variables, tries an answer, plots, or defines a helper."""
        lesson = [s for c in earlier if c.role == "lesson" for s in statements_in(c.source)]
        variables = sorted({name for statement in lesson for name in statement.binds} - {"_"})
        calls = [call for c in earlier if c.id in work.sources for call in self.calls_of(c.id)]
        printed = {"output_type": "stream", "name": "stdout", "text": "A simulated output.\n"}
        options = [self.scratch(HELPER)]
        options.append(self.scratch(PLOT.format(rng.randint(1, 9)), *self.figures[:1]))
        for values in variables, variables, calls, calls:
            options += [self.scratch(f"print({rng.choice(values)})", printed)] if values else []
        return rng.choice(options)

    def calls_of(self, name: str) -> Iterator[str]:
        laws = self.bundle.exercises[name].cases if name in self.functions else []
        for request in (request for cases in laws[:1] for request in cases[0].requests[:1]):
            _, args, kwargs = call_in(request)
            yield as_call(name, args, kwargs)


def with_a_print(source: str) -> str:
    function: Any = ast.parse(source).body[0]
    debugging = f"print('debug:', {', '.join(a.arg for a in function.args.args[:1])})"
    function.body.insert(0, ast.parse(debugging).body[0])
    return ast.unparse(function)


def with_helpers_apart(source: str) -> list[str]:
    """Imports, and inner functions that stand alone, move to a cell above the answer."""
    function: Any = ast.parse(source).body[0]
    local = local_names(function).keys()
    helpers = [
        node
        for node in function.body[:-1]
        if isinstance(node, ast.Import | ast.ImportFrom)
        or (isinstance(node, ast.FunctionDef) and not local & {*roots_used(node)} - {node.name})
        if "nonlocal" not in ast.unparse(node)
    ]
    function.body = [node for node in function.body if node not in helpers]
    return ["\n".join(map(ast.unparse, helpers)), ast.unparse(function)] if helpers else [source]
