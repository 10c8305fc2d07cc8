"""The least CPU that grading a simulated class could take: that of the students' own code.

Each notebook runs in this process, unconfined, so use it on simulated work only. What counts is the
time inside their functions on the cases, and one run of the statements that the marks and the
plots need. Imports, copies, properties, calls that hang and the drawing of figures do not count.

Run it in the repository's root: python -m benchmarks.floor [ID…]
"""

import argparse
import contextlib
import io
import os
import sys
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits

from benchmarks.timing import header, row, run
from benchmarks.versus_nbgrader import ANSWERS
from propgrade.author.loading import load_graders
from propgrade.grading import layout
from propgrade.grading.programs import Notebook
from propgrade.grading.suite import Suite, open_suite
from propgrade.kit.objects import ObjectStore
from propgrade.kit.time_limit import TimeIsUp, stopped_after
from propgrade.kit.trial import call_here
from propgrade.model.bundle.contents import Bundle
from propgrade.model.bundle.store import stored_bundle
from propgrade.model.course.folders import Course
from propgrade.model.files import write_tree
from propgrade.model.submission.notebook import read_cells

HANG = 3  # seconds, for all the cases of one exercise


class Clock:
    seconds = 0.0

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        start = time.thread_time()
        yield
        self.seconds += time.thread_time() - start

    def timed(self, function: Callable[..., Any]) -> Callable[..., Any]:
        def call(*args: Any, **kwargs: Any) -> Any:
            start = time.thread_time()
            result = function(*args, **kwargs)
            self.seconds += time.thread_time() - start
            return result

        return call


def floor(course: Course, bundle: Bundle) -> float:
    """In seconds, for all of submitted/."""
    name, clock = bundle.assignment, Clock()
    exercises = load_graders(course.root, name).exercises
    suites = {n: open_suite(course.root, exercises[n], e) for n, e in bundle.exercises.items()}
    with (
        tempfile.TemporaryDirectory() as folder,
        contextlib.chdir(folder),
        contextlib.redirect_stdout(io.StringIO()),
        warnings.catch_warnings(action="ignore"),
    ):
        write_tree(Path(folder), bundle.graders_files)
        sys.path.insert(0, folder)
        for student in course.students(name):
            file = course.folder("submitted", name, student) / f"{name}.ipynb"
            variables = run_statements(bundle, file, clock)
            for suite in suites.values():
                run_cases(suite, variables, clock)
    return clock.seconds


def run_statements(bundle: Bundle, file: Path, clock: Clock) -> dict[str, Any]:
    cells = layout.identify(bundle, read_cells(file.name, file.read_bytes()))
    notebook, variables = Notebook(bundle, cells, {}), dict[str, Any]()
    plots = [p.cell for p in cells if p.has_role("answer") and p.cell.kind == "code"]
    programs = [*map(notebook.program, bundle.exercises), notebook.before(plots)]
    needed = {step for program in programs for step in program.steps}
    for step in (step for step in notebook.statements if step in needed):
        timing = contextlib.nullcontext() if step.imports else clock.running()
        with contextlib.suppress(Exception), timing:
            exec(step.source, variables)
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close("all")
    return variables


def run_cases(suite: Suite, variables: dict[str, Any], clock: Clock) -> None:
    function = suite.exercise.form.as_function(variables.get(suite.exercise.name), ObjectStore())
    with contextlib.suppress(TimeIsUp), stopped_after(HANG):
        suite.mark(call_here(clock.timed(function), lambda file: False))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ids", nargs="*")
    parser.add_argument("--students", type=int, default=100)
    options = parser.parse_args()
    os.environ["MPLBACKEND"] = "agg"
    threadpool_limits(1)
    with tempfile.TemporaryDirectory() as folder:
        run(Path(folder), "propgrade init course")
        course = Course.at(Path(folder, "course"))
        header("assignment", "floor, CPU s")
        for name in course.chosen(options.ids):
            size = f"--students {options.students}"
            run(course.root, f"propgrade simulate {name} {size} --answers {ANSWERS}")
            bundle = stored_bundle(course, name)
            assert bundle
            row(name, f"{floor(course, bundle):.1f}")


if __name__ == "__main__":
    main()
