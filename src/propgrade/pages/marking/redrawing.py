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
from propgrade.pages.publisher import publishers
from propgrade.record.opening import course_here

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
    for publisher in publishers(course_here(), list(wanted)):
        for student in wanted[publisher.assignment]:
            publisher.refresh(student)


def batches(lines: Iterable[str]) -> Iterator[list[str]]:
    """A thread empties the pipe meanwhile, so that the server never waits to write."""
    waiting: queue.SimpleQueue[str | None] = queue.SimpleQueue()

    def read() -> None:
        for line in lines:
            waiting.put(line)
        waiting.put(None)

    threading.Thread(target=read, daemon=True).start()
    while first := waiting.get():
        time.sleep(PAUSE)
        batch = [first, *(waiting.get() for _ in range(waiting.qsize()))]
        yield [line for line in batch if line and line.endswith("\n")]
        if None in batch:
            return


def main() -> None:
    os.nice(10)
    for batch in batches(sys.stdin):
        wanted = defaultdict(set)
        for assignment, students in map(json.loads, batch):
            wanted[assignment].update(students)
        try:
            redraw(wanted)
        except (Problem, OSError) as problem:
            say(f"Some pages were not redrawn: {problem} Run `propgrade feedback`.", stderr=True)


if __name__ == "__main__":
    main()
