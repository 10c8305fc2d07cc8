"""Rejects many candidates in one exchange with the sandbox.

Each makes the calls that their parent made on one counterexample. The judge then runs the law on
the replies, and only once for replies that are the same.
"""

import contextlib
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

from propgrade.grading.remote import RemoteFunction
from propgrade.grading.repair.candidate import Candidate
from propgrade.grading.sandbox.channel import calling, returning
from propgrade.grading.sandbox.codec import NotPlain
from propgrade.kit.failures import Stopped
from propgrade.kit.subjects import Call, Invoke

AT_ONCE = 16  # candidates
MOST_CALLS = 12  # of one case
LOADED = returning(True, [])


class NotMade(Stopped):
    """The law asks for a call that the parent did not make."""


class Screen:
    """`judge` runs the counterexample's law. `allowance` is the lines that one call may run."""

    def __init__(
        self,
        function: RemoteFunction,
        calls: Sequence[Call],
        judge: Callable[[Invoke], Exception | None],
        allowance: int,
    ) -> None:
        self.function, self.judge, self.allowance = function, judge, allowance
        self.failure_with = cache(self.judge_replies)
        self.requests: list[bytes] = []
        with contextlib.suppress(NotPlain):  # a function that is passed cannot be sent ahead
            own = calls if len(calls) <= MOST_CALLS else []
            self.requests = [self.request((*c.message, *c.args), c.kwargs) for c in own]

    def request(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> bytes:
        return calling(self.function.target, args, kwargs)

    def failures(self, candidates: Sequence[Candidate]) -> list[Exception | None]:
        """None for each that has to be tried by itself."""
        replies, size = self.replies(candidates), 1 + len(self.requests)
        own = (tuple(replies[n * size : (n + 1) * size]) for n in range(len(candidates)))
        return [self.failure_with(r[1:]) if r[:1] == (LOADED,) else None for r in own]

    def replies(self, candidates: Sequence[Candidate]) -> list[bytes]:
        """To each candidate's loading, and then to its calls. A fatal batch is the last."""
        if not self.requests:
            return []
        loads = (
            calling(".try_out", (c.definitions, self.allowance, False), {}) for c in candidates
        )
        requests = [request for load in loads for request in (load, *self.requests)]
        with contextlib.suppress(Stopped, NotPlain):
            replies = self.function.sandbox.command("call_all", requests)
            if type(replies) is list and [*map(type, replies)] == [bytes] * len(requests):
                return replies
        self.requests = []
        return []

    def judge_replies(self, replies: tuple[bytes, ...]) -> Exception | None:
        made = zip(self.requests, replies)

        def replay(args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple[Any, list[int]]:
            request, reply = next(made, (b"", b""))
            with contextlib.suppress(NotPlain):
                if request == self.request(args, kwargs):
                    return self.function.sandbox.outcome_of(reply)
            raise NotMade

        failure = self.judge(replay)
        return None if isinstance(failure, Stopped) else failure
