"""Times cells in a warm process: a median submission's, figures included, or the slowest check."""

import contextlib
import io
import json
import os
import sys
import time
from pathlib import Path

os.environ.update(OPENBLAS_NUM_THREADS="1", MPLBACKEND="agg", NBGRADER_EXECUTION="autograde")


def floor(assignment: str, sample: int) -> float:
    from propgrade.confine.kernel import Kernel

    kernel, times = Kernel(), []
    sys.path.insert(0, f"release/{assignment}")
    for file in sorted(Path("submitted").glob(f"*/{assignment}/*.ipynb"))[: sample + 1]:
        cells = [c["source"] for c in json.loads(file.read_text())["cells"] if "outputs" in c]
        start = time.process_time()
        with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
            for cell in cells:
                kernel.run_cell(cell, [], False, lambda kind, content: None)
        times.append(time.process_time() - start)
    return sorted(times[1:])[len(times[1:]) // 2]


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
    print(floor(sys.argv[1], int(sys.argv[2])) if sys.argv[1:] else slowest_check())
