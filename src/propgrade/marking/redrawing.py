"""Draws the feedback pages again as marks are made.

That needs the course's lock, which a `grade` may hold for minutes, so another process does it. It
reads what to draw from a pipe, and finishes the rest even if the server is killed.
"""

import contextlib
import json
import os
import queue
import subprocess
import sys
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path

from propgrade.errors import Problem
from propgrade.marking.desk import course_at
from propgrade.record.opening import recorders
from propgrade.terminal import say

PAUSE = 1.0  # seconds in which to gather more marks


@contextlib.contextmanager
def redrawing(root: Path) -> Iterator[Callable[[str, Iterable[str]], None]]:
    command = [sys.executable, "-P", "-m", __name__]
    options = {"cwd": root, "start_new_session": True}  # Ctrl-C is for the server
    with subprocess.Popen(command, stdin=subprocess.PIPE, bufsize=0, **options) as process:  # type: ignore[call-overload]

        def ask(assignment: str, students: Iterable[str]) -> None:
            try:
                process.stdin.write(json.dumps([assignment, list(students)]).encode() + b"\n")
            except BrokenPipeError:  # the mark is saved all the same
                say("The pages are not being redrawn. Run `propgrade feedback`.", stderr=True)

        yield ask


def redraw(root: Path, wanted: Mapping[str, Iterable[str]]) -> None:
    for recorder in recorders(course_at(root), list(wanted)):
        for student in wanted[recorder.assignment]:
            recorder.refresh(student)


def main() -> None:
    os.nice(10)
    lines: queue.SimpleQueue[str] = queue.SimpleQueue()

    def read() -> None:
        for line in sys.stdin:
            lines.put(line)
        lines.put("")

    threading.Thread(target=read, daemon=True).start()
    batch = [lines.get()]
    while batch[0]:
        time.sleep(PAUSE)
        batch += [lines.get() for _ in range(lines.qsize())]
        wanted = defaultdict(set)
        for assignment, students in (json.loads(line) for line in batch if line.endswith("\n")):
            wanted[assignment].update(students)
        try:
            redraw(Path.cwd(), wanted)
        except (Problem, OSError) as problem:
            say(f"Some pages were not redrawn: {problem} Run `propgrade feedback`.", stderr=True)
        batch = [batch[-1] and lines.get()]


if __name__ == "__main__":
    main()
