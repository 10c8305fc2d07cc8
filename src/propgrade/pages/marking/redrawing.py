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

from propgrade.model.errors import Problem
from propgrade.model.terminal import say
from propgrade.record.opening import course_here, recorders

PAUSE = 1.0  # seconds in which to gather more marks


@contextlib.contextmanager
def redrawing() -> Iterator[Callable[[str, Iterable[str]], None]]:
    command = [sys.executable, "-P", "-m", __name__]
    # In a session of its own, it does not get the server's Ctrl-C.
    with subprocess.Popen(command, 0, stdin=subprocess.PIPE, start_new_session=True) as process:

        def ask(assignment: str, students: Iterable[str]) -> None:
            assert process.stdin
            try:
                process.stdin.write(json.dumps([assignment, list(students)]).encode() + b"\n")
            except BrokenPipeError:  # the mark is saved all the same
                say("The pages are not being redrawn. Run `propgrade feedback`.", stderr=True)

        yield ask


def redraw(wanted: Mapping[str, Iterable[str]]) -> None:
    for recorder in recorders(course_here(), list(wanted)):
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
            redraw(wanted)
        except (Problem, OSError) as problem:
            say(f"Some pages were not redrawn: {problem} Run `propgrade feedback`.", stderr=True)
        batch = [batch[-1] and lines.get()]


if __name__ == "__main__":
    main()
