"""Spares the judge from checking the same right results twice.

A property's verdict follows from its case and the replies that it gets. So every call is still
made, but while the replies are byte for byte those of an earlier pass, nothing else is done.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from propgrade.kit.trial import Stopped
from propgrade.sandbox.process import Sandbox

ROOM = 16 * 2**20  # bytes remembered per exercise


@dataclass(slots=True)
class Step:
    """The call that a property makes next, and where each known reply leads; None is a pass."""

    request: bytes
    replies: dict[bytes, "Step | None"] = field(default_factory=dict)


class RemoteAnswer:
    """Invokes a function in a sandbox, and keeps the exchanges of the present case."""

    def __init__(self, sandbox: Sandbox, name: str) -> None:
        self.sandbox, self.name = sandbox, name
        self.ahead: list[tuple[bytes, bytes | Stopped]] = []  # made before the property ran
        self.made: list[tuple[bytes, bytes]] | None = None

    def __call__(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple[Any, list[int]]:
        channel = self.sandbox.channel
        exports = len(channel.exported)
        request = channel.request(self.name, args, kwargs)
        is_made = self.ahead and self.ahead[0][0] == request
        reply = self.ahead.pop(0)[1] if is_made else self.sandbox.ask(request)
        if isinstance(reply, Stopped):
            raise reply
        if len(channel.exported) > exports:
            self.made = None  # what a callback saw is not in the replies
        elif self.made is not None:
            self.made.append((request, reply))
        return self.sandbox.outcome_of(reply)

    def retraces(self, step: Step | None) -> bool:
        self.ahead = []
        while step:
            try:
                reply = self.sandbox.ask(step.request)
            except Stopped as stop:
                self.ahead.append((step.request, stop))
                return False
            self.ahead.append((step.request, reply))
            if reply not in step.replies:
                return False
            step = step.replies[reply]
        return bool(self.ahead)


class Transcripts:
    """The exchanges that have passed one exercise's cases."""

    def __init__(self) -> None:
        self.starts: dict[object, Step] = {}
        self.room = ROOM

    def failure(
        self, key: object, answer: RemoteAnswer, run_property: Callable[[], Exception | None]
    ) -> Exception | None:
        try:
            if answer.retraces(self.starts.get(key)):
                return None
            answer.made = []
            if not (failure := run_property()) and answer.made and self.room > 0:
                self.learn(key, answer.made)
            return failure
        finally:
            answer.ahead, answer.made = [], None

    def learn(self, key: object, made: list[tuple[bytes, bytes]]) -> None:
        self.room -= sum(len(request) + len(reply) + 300 for request, reply in made)
        steps = [Step(request) for request, _ in made]
        step: Step | None = self.starts.setdefault(key, steps[0])
        for (request, reply), following in zip(made, [*steps[1:], None]):
            if not step or step.request != request:  # the property is not deterministic
                del self.starts[key]
                return
            step = step.replies.setdefault(reply, following)
