"""Times students' own code in a warm process, with no boundary; or else the slowest check cell."""

import contextlib
import io
import json
import os
import signal
import statistics
import sys
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

os.environ.update(OPENBLAS_NUM_THREADS="1", MPLBACKEND="agg", NBGRADER_EXECUTION="autograde")


@contextlib.contextmanager
def timed(budget: float, seconds: list[float]) -> Iterator[None]:
    from propgrade.kit.trial import Stopped

    def stop(*_: object) -> None:
        raise Stopped

    signal.signal(signal.SIGALRM, stop)
    signal.setitimer(signal.ITIMER_REAL, budget)
    start = time.perf_counter()
    try:
        yield
    finally:
        seconds.append(time.perf_counter() - start)
        signal.setitimer(signal.ITIMER_REAL, 0)


def own_time(assignment: str) -> Iterator[tuple[float, float]]:
    """For each submission: its cells with their figures, and its functions on the cases."""
    from propgrade.build.staleness import stored_plan
    from propgrade.confine.kernel import Kernel
    from propgrade.course.folders import Course
    from propgrade.judge.examiner import Examiner
    from propgrade.kit.trial import call_here

    def call(name: str, budget: float, /, *args: Any, **kwargs: Any) -> Any:
        with timed(budget, on_cases):
            return kernel.shell.user_ns[name](*args, **kwargs)

    plan = stored_plan(Course.at(Path.cwd()), assignment)
    assert plan
    kernel, papers = Kernel(), Examiner(Path.cwd(), plan).papers
    sys.path.insert(0, f"release/{assignment}")
    files = sorted(Path("submitted").glob(f"*/{assignment}/*.ipynb"))
    for position, file in enumerate([files[0], *files]):  # once more, to warm up
        in_cells, on_cases = list[float](), list[float]()
        with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
            for cell in (c for c in json.loads(file.read_text())["cells"] if "outputs" in c):
                with timed(plan.figure_seconds, in_cells):
                    kernel.run_cell(cell["source"], [], False, lambda kind, content: None)
            for name, paper in papers.items():
                function = partial(call, name, plan.exercises[name].budget)
                paper.mark(call_here(function, lambda file: False))
        if position:
            yield sum(in_cells), sum(on_cases)


def slowest_check() -> float:
    """The wall time of the slowest check cell in any solved notebook."""
    from propgrade.confine.kernel import Kernel

    kernel, slowest = Kernel(), 0.0
    del os.environ["NBGRADER_EXECUTION"]
    for file in Path("source").glob("*/*.ipynb"):
        sys.path.insert(0, str(file.parent))
        for cell in (c for c in json.loads(file.read_text())["cells"] if "outputs" in c):
            start = time.monotonic()
            with contextlib.redirect_stdout(io.StringIO()):
                kernel.run_cell(cell["source"], [], False, lambda kind, content: None)
            slowest = max(slowest, (time.monotonic() - start) * cell["id"].endswith("-tests"))
    return slowest


if __name__ == "__main__":
    if sys.argv[1:]:
        cells, cases = zip(*own_time(sys.argv[1]))
        print(statistics.mean(cells), statistics.median(cells), statistics.mean(cases))
    else:
        print(slowest_check())
