"""Runs a command, and measures it with every process that it starts."""

import contextlib
import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import psutil

BIN = Path(sys.executable).parent


@dataclass
class Cost:
    wall: float = 0.0
    cpu: float = 0.0
    memory_mb: float = 0.0


def busy_seconds() -> float:
    """Of the cores that we may use. Every process counts, so keep the machine idle."""
    times = psutil.cpu_times(percpu=True)
    return float(sum(times[core].user + times[core].system for core in os.sched_getaffinity(0)))


def run(root: Path, *scripts: str, watch_memory: bool = False) -> Cost:
    """Runs the shell scripts side by side. Memory is the peak of the summed proportional sizes."""
    environment = os.environ | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}
    cost = Cost(-time.monotonic(), -busy_seconds())
    with (root / "benchmark.log").open("a") as log:
        processes = [
            subprocess.Popen(["sh", "-ec", s], cwd=root, env=environment, stdout=log, stderr=log)
            for s in scripts
        ]
    while watch_memory and processes[0].poll() is None:
        with contextlib.suppress(psutil.Error):
            family = psutil.Process().children(recursive=True)
            cost.memory_mb = max(
                cost.memory_mb, sum(p.memory_full_info().pss for p in family) / 1e6
            )
        with contextlib.suppress(subprocess.TimeoutExpired):
            processes[0].wait(2)
    for process, script in zip(processes, scripts):
        if process.wait():
            sys.exit(f"{script} failed:\n{(root / 'benchmark.log').read_text()[-2000:]}")
    cost.wall += time.monotonic()
    cost.cpu += busy_seconds()
    return cost


def settle_on_two_cores() -> None:
    """Also compiles the bytecode, without which nbgrader looks slower than it is."""
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    folders = [path for path in sys.path if path.endswith("site-packages")] + ["src"]
    subprocess.run([sys.executable, "-m", "compileall", "-qq", *folders], check=False)


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def header(*titles: str) -> None:
    row(*titles)
    row(*["---"] * len(titles))
