"""Measures `propgrade watch` on simulated work: how soon a page comes, a rush, and its memory.

Run it in the repository's root, on an idle machine: python -m benchmarks.practice
"""

import argparse
import contextlib
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import psutil

from benchmarks.timing import BIN, header, row, run, settle_on_two_cores


class Watch:
    """A running `watch`, and simulated work to hand in to it."""

    def __init__(self, root: Path, assignment: str, process: "subprocess.Popen[bytes]") -> None:
        self.root, self.assignment, self.process = root, assignment, psutil.Process(process.pid)
        self.works = sorted(root.glob(f"waiting/*/{assignment}"))
        self.handed_in = 0

    def hand_in(self, count: int, students: int) -> None:
        """Returns once all have been answered. The students take turns."""
        pages = {}
        for number in range(self.handed_in, self.handed_in + count):
            student, draft = f"student-{number % students}", self.root / "draft"
            page = self.root / "practice" / student / self.assignment / f"{self.assignment}.html"
            pages[page] = date_of(page)
            shutil.copytree(self.works[number % len(self.works)], draft)
            with (draft / f"{self.assignment}.ipynb").open("a") as notebook:
                notebook.write(" " * number)  # so that it differs from the student's last
            folder = self.root / "submitted" / student / self.assignment
            shutil.rmtree(folder, ignore_errors=True)
            folder.parent.mkdir(parents=True, exist_ok=True)
            draft.rename(folder)
        self.handed_in += count
        for page, before in pages.items():
            while date_of(page) == before:
                assert self.process.status() != psutil.STATUS_ZOMBIE
                time.sleep(0.02)

    def family(self) -> list[psutil.Process]:
        return [self.process, *self.process.children(recursive=True)]

    def cpu(self) -> float:
        """Of its own processes, so that a busy machine matters less."""
        total = 0.0
        for process in self.family():
            with contextlib.suppress(psutil.Error):
                total += sum(process.cpu_times()[:4])
        return total

    def memory_mb(self) -> int:
        time.sleep(1)  # the last sandboxes end
        return round(sum(process.memory_full_info().pss for process in self.family()) / 1e6)

    def timed(self, count: int, students: int) -> tuple[float, float]:
        wall, cpu = time.monotonic(), self.cpu()
        self.hand_in(count, students)
        return time.monotonic() - wall, self.cpu() - cpu


def date_of(file: Path) -> int:
    return file.stat().st_mtime_ns if file.exists() else 0


@contextlib.contextmanager
def watching(options: str, assignment: str, works: int) -> Iterator[Watch]:
    with tempfile.TemporaryDirectory() as folder:
        run(Path(folder), f"propgrade init course {options}")
        root = Path(folder, "course")
        with (root / "course.yml").open("a") as settings:
            settings.write("\npractice:\n  attempts_per_day: 1000\n")
        run(
            root,
            f"propgrade build {assignment} && propgrade simulate {assignment} --students {works}",
        )
        (root / "submitted").rename(root / "waiting")
        command = [os.fspath(BIN / "propgrade"), "watch", assignment]
        with subprocess.Popen(command, cwd=root, stdout=subprocess.DEVNULL) as process:
            try:
                watch = Watch(root, assignment, process)
                wall, _ = watch.timed(1, 1)
                row(
                    f"`{assignment}`: from the start to a first page",
                    f"{wall:.1f}",
                    f"{watch.cpu():.1f}",
                )
                yield watch
            finally:
                process.kill()


def speed(assignment: str, alone: int, rush: int) -> None:
    with watching("", assignment, rush) as watch:
        walls, cpus = zip(*(watch.timed(1, rush) for _ in range(alone)))
        for words, pick in ("median", statistics.median), ("slowest", max):
            row(f"one attempt, the {words} of {alone}", f"{pick(walls):.2f}", f"{pick(cpus):.2f}")
        wall, cpu = watch.timed(rush, rush)
        row(f"{rush} attempts together", f"{wall:.1f}", f"{cpu:.1f}", watch.memory_mb())


def memory(attempts: int, students: int = 250) -> None:
    with watching("--empty", "averages", 333) as watch:
        while watch.handed_in < attempts:
            wall, cpu = watch.timed(students, students)
            if watch.handed_in // students in (1, 2) or watch.handed_in % 1000 < students:
                words = f"{students} together, up to attempt {watch.handed_in}"
                row(words, f"{wall:.1f}", f"{cpu:.1f}", watch.memory_mb())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--assignment", default="adaline")
    parser.add_argument("--alone", type=int, default=30, help="attempts that arrive one by one")
    parser.add_argument("--rush", type=int, default=300, help="0 skips the timings")
    parser.add_argument("--attempts", type=int, default=5000, help="0 skips the memory")
    options = parser.parse_args()
    settle_on_two_cores()
    header("what", "wall, s", "CPU, s", "memory, MB")
    if options.rush:
        speed(options.assignment, options.alone, options.rush)
    if options.attempts:
        memory(options.attempts)


if __name__ == "__main__":
    main()
