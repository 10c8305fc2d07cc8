"""`propgrade watch`: answers each new attempt with a practice page. It changes no grade."""

import contextlib
import fcntl
from collections.abc import Iterator
from typing import Annotated

from typer import Argument, Option

from propgrade.cli.arguments import Unconfined, here
from propgrade.cli.watched import Watched
from propgrade.cli.watcher import Watcher
from propgrade.grading.cores import cores
from propgrade.lms.practice_log import PracticeLog
from propgrade.lms.systems import connect
from propgrade.model.bundle.store import engine_digest
from propgrade.model.course.folders import Course
from propgrade.model.errors import Problem
from propgrade.model.terminal import say


def watch(
    assignment: Annotated[
        str | None, Argument(metavar="[ID]", help="An assignment's id. Default: all.")
    ] = None,
    address: Annotated[
        str | None, Argument(metavar="[URL]", help="Its address in Canvas. Default: as last given.")
    ] = None,
    once: Annotated[bool, Option("--once", help="Answer what is there, and stop.")] = False,
    jobs: Annotated[
        int | None, Option(min=1, help="How many processes. Default: two per core.")
    ] = None,
    unconfined: Unconfined = False,
) -> None:
    course, ids = here(), [assignment] if assignment else None
    if address:
        with contextlib.suppress(ConnectionError):  # it may be down, and is tried again
            connect(address)
        PracticeLog(course, course.chosen(ids)[0]).note_address(address)
    with contextlib.suppress(KeyboardInterrupt):
        while True:
            names = [name for name in course.chosen(ids) if course.practice(name).is_on]
            if not names:
                say("Practice is off in course.yml.")
            policy = course.policy("none" if unconfined else "landlock")
            with only_watcher(course, names):
                watched = [Watched(course, name) for name in names]
                watcher = Watcher(course, watched, policy, jobs or 2 * cores())
                if once:
                    return watcher.answer_all()
                watcher.watch_until_changed()
            course = read_again(course)


def read_again(course: Course) -> Course:
    if engine_digest() != engine_digest.__wrapped__():
        raise Problem("propgrade has been upgraded. Start `propgrade watch` again.")
    try:
        return Course.at(course.root)
    except Problem as problem:
        say(f"{problem} The earlier settings still hold here.", stderr=True)
        return course


@contextlib.contextmanager
def only_watcher(course: Course, names: list[str]) -> Iterator[None]:
    """Two would answer an attempt twice. These locks stop no other command."""
    with contextlib.ExitStack() as locks:
        for name in names:
            file = locks.enter_context(course.state(f"{name}.watching").open("a"))
            try:
                fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except (BlockingIOError, PermissionError):
                raise Problem(f"Another `propgrade watch` is already watching {name}.") from None
        yield
