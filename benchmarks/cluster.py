"""Grades simulated classes of the starter course through Dask, with two workers on this machine.

Run it in the repository's root, on an idle machine: python -m benchmarks.cluster

Memory is the peak of the summed proportional sizes of the command, the scheduler, the workers and
their sandboxes. The command records every result itself, so its own CPU limits any cluster.
"""

import argparse
import json
import os
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from benchmarks.timing import BIN, header, row, run, settle_on_two_cores

SECONDS_BETWEEN_LOOKS = 0.5


class Measured(NamedTuple):
    wall: float
    memory_mb: float
    commands_memory_mb: float
    commands_cpu: float
    schedulers_cpu: float


@contextmanager
def dask(folder: Path, *arguments: str) -> Iterator[psutil.Process]:
    command = [str(BIN / "dask"), *arguments, "--host=127.0.0.1", "--no-dashboard"]
    with (
        (folder / "dask.log").open("a") as log,
        subprocess.Popen(command, cwd=folder, stdout=log, stderr=log) as process,
    ):
        try:
            yield psutil.Process(process.pid)
        finally:
            process.terminate()


@contextmanager
def cluster(folder: Path) -> Iterator[tuple[str, psutil.Process]]:
    """Gives the scheduler's address and its process, once both workers have joined."""
    from distributed import Client

    file = folder / "scheduler.json"
    meet = f"--scheduler-file={file}"
    with (
        dask(folder, "scheduler", meet, "--port=0", "--dashboard-address=127.0.0.1:0") as scheduler,
        dask(folder, "worker", meet, "--nworkers=2", "--nthreads=1"),
    ):
        with Client(scheduler_file=str(file)) as client:  # type: ignore[no-untyped-call]
            client.wait_for_workers(2, timeout=120)
        yield json.loads(file.read_text())["address"], scheduler


def memory_of(processes: list[psutil.Process]) -> float:
    total = 0
    for process in processes:
        with suppress(psutil.Error):  # a sandbox lasts a moment
            total += process.memory_full_info().pss
    return total / 1e6


def grade(root: Path, address: str, scheduler: psutil.Process) -> Measured:
    start, cpu, schedulers = time.monotonic(), sum(os.times()[2:4]), sum(scheduler.cpu_times()[:2])
    command = [str(BIN / "propgrade"), "grade", f"--scheduler={address}"]
    peak = own_peak = 0.0
    with subprocess.Popen(command, cwd=root, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            peak = max(peak, memory_of(psutil.Process().children(recursive=True)))
            own_peak = max(own_peak, memory_of([psutil.Process(process.pid)]))
            with suppress(subprocess.TimeoutExpired):
                process.wait(SECONDS_BETWEEN_LOOKS)
    if process.returncode:
        raise SystemExit("Grading failed.")
    wall, cpu = time.monotonic() - start, sum(os.times()[2:4]) - cpu
    return Measured(wall, peak, own_peak, cpu, sum(scheduler.cpu_times()[:2]) - schedulers)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[2000, 20_000])
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="for the graded courses")
    options = parser.parse_args()
    settle_on_two_cores()
    costs = "wall, ms", "the command's CPU, ms", "the scheduler's CPU, ms"
    memory = "peak memory, MB", "the command's, MB"
    header("students", "wall, s", *(f"{cost} each" for cost in costs), *memory)
    for count in options.sizes:
        with tempfile.TemporaryDirectory() as folder:
            root = (options.keep or Path(folder)).resolve() / f"class-{count}"
            run(Path(folder), f"propgrade init --empty '{root}'")
            run(root, f"propgrade simulate --students {count}")
            with cluster(Path(folder)) as (address, scheduler):
                cost = grade(root, address, scheduler)
            pages = list(root.glob("feedback/*/*/*.html"))
            assert len(pages) == count, f"Only {len(pages)} have a page."
        seconds = cost.wall, cost.commands_cpu, cost.schedulers_cpu
        each = (f"{1000 * total / count:.1f}" for total in seconds)
        row(count, f"{cost.wall:.0f}", *each, round(cost.memory_mb), round(cost.commands_memory_mb))


if __name__ == "__main__":
    main()
