"""A function in a sandbox, as a law calls it."""

import contextlib
from collections import deque
from typing import Any

from propgrade.bundle.contents import HEADROOM
from propgrade.kit.trial import Stopped
from propgrade.sandbox.meter import TOTAL_BUDGETS
from propgrade.sandbox.process import Notes
from propgrade.sandbox.session import Session


class RemoteFunction:
    """`budget` is the CPU time of one call."""

    def __init__(self, session: Session, name: str, budget: float) -> None:
        self.session, self.name, self.budget = session, name, budget
        self.notes, self.is_quick = Notes(), True
        self.ahead: deque[tuple[bytes, bytes]] = deque()  # calls made early, with their replies
        self.candidate: list[str] = []  # definitions that replace the student's
        self.connect()

    def connect(self) -> None:
        self.sandbox = self.session.alive()
        self.sandbox.notes = self.notes
        self.sandbox.meter.allow(self.budget, TOTAL_BUDGETS)

    def try_out(self, definitions: list[str], lines: int | None) -> bool:
        """Replaces the student's definitions. A call may then run only so many of their lines."""
        self.candidate = definitions
        with contextlib.suppress(Stopped):
            return self.sandbox.command("try_out", lines, *definitions) is True
        return False

    def lines_run(self) -> list[tuple[int, int]]:
        with contextlib.suppress(Stopped, TypeError, ValueError, OverflowError):
            return [(int(index), int(line)) for index, line in self.sandbox.command("lines_run")]
        return []

    def begin_law(self) -> None:
        with contextlib.suppress(Stopped):  # the first call then reports it
            self.sandbox.command("begin_law")

    def __call__(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple[Any, list[int]]:
        request = self.sandbox.channel.request(self.name, args, kwargs)
        is_made = self.ahead and self.ahead[0][0] == request
        reply = self.ahead.popleft()[1] if is_made else self.sandbox.ask(request)
        return self.sandbox.outcome_of(reply)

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
        self.session.close()
        self.connect()
        if self.candidate:
            self.try_out(self.candidate, None)
        self.begin_law()
        return []
