"""Times students' own code in a warm process, with no boundary; or else the slowest check cell."""

import contextlib
import io
import json
import os
import signal
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

os.environ.update(OPENBLAS_NUM_THREADS="1", MPLBACKEND="agg", NBGRADER_EXECUTION="autograde")


def floor(assignment: str, sample: int) -> tuple[float, float]:
    """The median submission's cells and figures, and the mean one's functions on the cases."""
    from propgrade.build.staleness import stored_plan
    from propgrade.confine.kernel import Kernel
    from propgrade.course.folders import Course
    from propgrade.judge.examiner import Examiner

    plan = stored_plan(Course.at(Path.cwd()), assignment)
    assert plan
    kernel, papers, times, on_cases = Kernel(), Examiner(Path.cwd(), plan).papers, [], []
    sys.path.insert(0, f"release/{assignment}")
    for file in sorted(Path("submitted").glob(f"*/{assignment}/*.ipynb"))[: sample + 1]:
        cells = [c["source"] for c in json.loads(file.read_text())["cells"] if "outputs" in c]
        start = time.process_time()
        with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
            for cell in cells:
                kernel.run_cell(cell, [], False, lambda kind, content: None)
            times.append(time.process_time() - start)
            on_cases.append(
                sum(
                    function_seconds(paper, kernel.shell.user_ns[name], plan.exercises[name].budget)
                    for name, paper in papers.items()
                )
            )
    return statistics.median_high(times[1:]), statistics.mean(on_cases[1:])


def function_seconds(paper: Any, function: Callable[..., Any], budget: float) -> float:
    from propgrade.kit.trial import Stopped, call_here

    def stop(*_: object) -> None:
        raise Stopped

    def timed(*args: Any, **kwargs: Any) -> Any:
        signal.setitimer(signal.ITIMER_REAL, budget)
        start = time.perf_counter()
        try:
            return function(*args, **kwargs)
        finally:
            seconds.append(time.perf_counter() - start)
            signal.setitimer(signal.ITIMER_REAL, 0)

    seconds: list[float] = []
    signal.signal(signal.SIGALRM, stop)
    paper.mark(call_here(timed, lambda file: False))
    return sum(seconds)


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
    print(*floor(sys.argv[1], int(sys.argv[2])) if sys.argv[1:] else [slowest_check()])
