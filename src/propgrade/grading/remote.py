"""A function in a sandbox, as a law calls it."""

import contextlib
from collections import deque
from collections.abc import Iterable
from typing import Any

from propgrade.author.exercise import Exercise
from propgrade.grading.sandbox.channel import calling
from propgrade.grading.sandbox.meter import TOTAL_BUDGETS
from propgrade.grading.sandbox.process import Notes
from propgrade.grading.sandbox.session import Session
from propgrade.kit.failures import Stopped
from propgrade.model.bundle.contents import HEADROOM

BEGIN_LAW = calling(".begin_law", (), {})


class RemoteFunction:
    """`budget` is the CPU time of one call. While it `is_brief`, a call gets only as long as the
    slowest right answer needs."""

    def __init__(
        self, session: Session, exercise: Exercise, budget: float, is_brief: bool = False
    ) -> None:
        self.session, self.budget, self.is_brief = session, budget, is_brief
        self.target, self.keeps_state = exercise.target, exercise.keeps_state
        self.notes, self.is_quick = Notes(), True
        self.ahead: deque[tuple[bytes, bytes]] = deque()  # calls made early, with their replies
        self.behind: list[bytes] = []  # those of them that this case has used
        self.candidate: list[tuple[str, str]] = []  # definitions that replace the student's
        self.connect()

    def connect(self) -> None:
        self.sandbox = self.session.alive()
        self.sandbox.notes = self.notes
        self.sandbox.meter.allow(self.budget / (HEADROOM if self.is_brief else 1), TOTAL_BUDGETS)

    def restart(self) -> None:
        self.session.close()
        self.connect()
        if self.candidate:
            self.try_out(self.candidate, None)

    def try_out(
        self, definitions: list[tuple[str, str]], lines: int | None, notes: bool = False
    ) -> bool:
        """Replaces the student's definitions, each given after its module's name. A call may then
        run only so many of their lines. With `notes`, they note their values."""
        self.candidate = definitions
        with contextlib.suppress(Stopped):
            return self.sandbox.command("try_out", definitions, lines, notes) is True
        return False

    def lines_run(self) -> list[tuple[int, int]]:
        with contextlib.suppress(Stopped, TypeError, ValueError, OverflowError):
            return [(int(index), int(line)) for index, line in self.sandbox.command("lines_run")]
        return []

    def begin_law(self) -> None:
        self.sandbox.channel.tell(BEGIN_LAW)

    def __call__(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple[Any, list[int]]:
        request = self.sandbox.channel.request(self.target, args, kwargs)
        if self.ahead and self.ahead[0][0] == request:
            self.behind.append(request)
            return self.sandbox.outcome_of(self.ahead.popleft()[1])
        if self.keeps_state:  # later cases of the batch have replaced its objects
            for earlier in self.behind:
                self.sandbox.ask(earlier)
            self.expect([])
        return self.sandbox.outcome_of(self.sandbox.ask(request))

    def expect(self, made: Iterable[tuple[bytes, bytes]]) -> None:
        """Takes the calls of the next case that have been made early, with their replies."""
        self.ahead, self.behind = deque(made), []

    def call_all(self, requests: list[bytes]) -> list[bytes]:
        """The replies to a batch of calls, or none if the batch is slow or fatal.

        A new process then takes the rest of the calls one at a time, each with its whole budget.
        So the case that hangs is known, and no case can hide the failure of an earlier one.
        """
        if not (requests and self.is_quick and self.sandbox.alive):
            return []
        with contextlib.suppress(Stopped):
            replies = self.sandbox.command("call_all", requests, share=1 / HEADROOM)
            if type(replies) is list and [*map(type, replies)] == [bytes] * len(requests):
                return replies
        self.is_quick = False
        self.notes.obstacles.clear()
        self.restart()
        self.begin_law()
        return []
