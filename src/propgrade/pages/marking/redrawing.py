"""Draws the feedback pages again as marks are made.

That needs the course's lock, which a `grade` may hold for minutes, so another process does it. It
reads what to draw from a pipe, and finishes the rest even if the server is killed.
"""

import contextlib
import json
import queue
import subprocess
import sys
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache

from propgrade.model.errors import Problem
from propgrade.model.terminal import say
from propgrade.pages.publisher import Publisher
from propgrade.record.log import Log
from propgrade.record.opening import course_here, open_gradebook

PAUSE = 2.0  # seconds in which to gather more marks


@contextlib.contextmanager
def redrawing() -> Iterator[Callable[[str, Iterable[str]], None]]:
    command = [sys.executable, "-P", "-m", __name__]
    # In a session of its own, it does not get the server's Ctrl-C.
    with subprocess.Popen(command, 0, stdin=subprocess.PIPE, start_new_session=True) as process:

        def ask(assignment: str, students: Iterable[str]) -> None:
            assert process.stdin
            try:
                for student in students:  # a short line stays whole, though several processes write
                    process.stdin.write(json.dumps([assignment, student]).encode() + b"\n")
            except BrokenPipeError:  # the mark is saved all the same
                say("The pages are not being redrawn. Run `propgrade feedback`.", stderr=True)

        yield ask


class Redrawer:
    """It keeps the gradebook open and the logs read, from one batch to the next."""

    def __init__(self) -> None:
        self.db = open_gradebook(course_here(), writes=True)
        self.logs: dict[str, Log] = {}

    def redraw(self, assignment: str, students: Iterable[str]) -> None:
        if assignment not in self.logs:
            self.logs[assignment] = Log(self.db, assignment)
        course = course_here()
        with course.locked():
            try:
                course.chosen([assignment])  # it may have been taken out meanwhile
                draw(Publisher(course, self.db, assignment, self.logs[assignment]), set(students))
            finally:
                self.db.end_reading()


def draw(publisher: Publisher, students: set[str]) -> None:
    with publisher.db.transaction():
        publisher.follow_points()
        stored = publisher.sync(sorted(set(map(publisher.hand_ins.owner, students))))
    for student in sorted(students):
        publisher.publish(records := publisher.current(student, stored))
        publisher.publish_totals(grades := publisher.grades(student, records))
        if not grades:  # a total was all that they had, so their page goes
            publisher.tidy()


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
    """At the usual priority: a save waits while this holds the gradebook's lock."""
    redrawer = cache(Redrawer)
    for batch in batches(sys.stdin):
        wanted = defaultdict(set)
        for assignment, student in map(json.loads, batch):
            wanted[assignment].add(student)
        try:
            for assignment, students in wanted.items():
                redrawer().redraw(assignment, students)
        except (Problem, OSError) as problem:
            say(f"Some pages were not redrawn: {problem} Run `propgrade feedback`.", stderr=True)


if __name__ == "__main__":
    main()
