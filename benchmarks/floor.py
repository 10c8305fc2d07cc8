"""Prints the CPU seconds per submission of the cells alone, figures included, in a warm process."""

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


if __name__ == "__main__":
    print(floor(sys.argv[1], int(sys.argv[2])))
