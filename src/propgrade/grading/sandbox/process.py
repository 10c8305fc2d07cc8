"""One confined process, as the judge drives it. Whatever it sends is only a claim."""

import os
import signal
import socket
import struct
import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self, get_args

from propgrade.grading.sandbox.channel import Channel, outcome_of
from propgrade.grading.sandbox.codec import LIBRARY_MARKS, Garbled
from propgrade.grading.sandbox.fork_server import ForkServer
from propgrade.grading.sandbox.meter import TICK, Meter, OverLimit
from propgrade.grading.sandbox.scratch import remove_tree
from propgrade.kit.failures import Raised, Stopped
from propgrade.kit.subjects import Invoke
from propgrade.kit.tensors import BACKWARD, backward_pass
from propgrade.kit.trial import as_raised
from propgrade.model.files import write_tree
from propgrade.model.holds import Obstacle, Reason
from propgrade.model.policy import NOBODY, OUT_OF_MEMORY
from propgrade.model.submission.outputs import MAX_OUTPUTS, Kind, Output, Room, picture_type

IMPORT_SECONDS = 60  # how long libraries take to load is the machine's affair
CLAIMS = {  # the obstacles that only the student's process can see
    Reason.MISSING_LIBRARY,
    Reason.NEWER_SYNTAX,
    Reason.MISSING_FILE,
    Reason.RESOURCE_LIMIT,
    Reason.SHELL_COMMAND,
    Reason.OTHER_VERSION,
}


@dataclass
class Notes:
    """What a process has said of itself during one cell, or one exercise."""

    outputs: list[Output] = field(default_factory=list)
    failure: Raised | Stopped | None = None  # the first
    credit: float | None = None  # the number in which a test cell ended
    statement: int = 0  # the last one begun
    obstacles: list[Obstacle] = field(default_factory=list)
    stopped: str = ""  # why the process died

    @property
    def raised(self) -> str:
        """The name of the exception's class, if there was one."""
        return self.failure.kind if isinstance(self.failure, Raised) else ""

    @property
    def error(self) -> str:
        """The failure in words, as a cell shows it."""
        if isinstance(failure := self.failure, Raised):
            return f"{failure.kind}: {failure.message}\n    {failure.line}".strip()
        return f"Stopped: {failure}" if failure else ""

    def error_outputs(self) -> list[Output]:
        return [Output("error", self.error, raised=self.raised)] if self.failure else []


class Sandbox:
    def __init__(self, server: ForkServer, files: Mapping[str, bytes]) -> None:
        self.server = server
        self.scratch = Path(tempfile.mkdtemp(dir=server.root))
        write_tree(self.scratch, files)
        if server.policy.confinement == "user":
            for path in self.scratch, *self.scratch.rglob("*"):
                os.chown(path, NOBODY, NOBODY)
        ours, theirs = socket.socketpair()
        with theirs:
            self.pid = server.fork(self.scratch, theirs)
        for timeout in socket.SO_RCVTIMEO, socket.SO_SNDTIMEO:
            ours.setsockopt(socket.SOL_SOCKET, timeout, struct.pack("ll", 0, int(TICK * 1e6)))
        self.meter = Meter(self.pid, self.scratch, server.policy)
        self.channel = Channel(ours, serve_callback, watch=self.meter.watch, hear=self.hear)
        self.alive, self.notes, self.room = True, Notes(), Room()
        self.shortcuts: list[tuple[str, str]] = []  # each forbidden name that ran, with its line
        self.unloaded = dict(LIBRARY_MARKS)

    def call(
        self, name: str, args: tuple[Any, ...], kwargs: dict[str, Any]
    ) -> tuple[Any, list[int]]:
        """Calls a function of the notebook. After Stopped, the process is gone."""
        return self.outcome_of(self.ask(self.channel.request(name, args, kwargs)))

    def ask(self, request: bytes, share: float = 1.0) -> bytes:
        """The encoded reply, within this share of one step's budget."""
        if not self.alive:
            raise Stopped("Its process had already ended.")
        for library in [name for name, mark in self.unloaded.items() if mark in request]:
            self.load(library)
        self.meter.begin_step(share)
        try:
            return self.channel.ask(request)
        except Stopped as stop:
            self.close()
            raise self.noted(stop) from None
        except Garbled:
            raise self.stop_for_garbling() from None
        except ConnectionError:
            raise self.noted(cause_of_death(self.close())) from None

    def load(self, library: str) -> None:
        """The first table or tensor to arrive needs it, and no budget pays for that."""
        del self.unloaded[library]
        before = self.meter.used()
        self.command("import_early", [library], share=IMPORT_SECONDS / self.meter.step_budget)
        self.meter.excused += self.meter.used() - before

    def noted(self, stop: Stopped) -> Stopped:
        if isinstance(stop, OverLimit):
            self.notes.obstacles.append(Obstacle(Reason.RESOURCE_LIMIT, str(stop)))
        return stop

    def outcome_of(self, reply: bytes) -> tuple[Any, list[int]]:
        try:
            return outcome_of(reply)
        except Garbled:
            raise self.stop_for_garbling() from None

    def stop_for_garbling(self) -> Stopped:
        self.close()
        return Stopped("It interfered with its connection to the grader.")

    def command(self, name: str, *args: Any, share: float = 1.0) -> Any:
        """Calls a method of the kernel, which fails only if the student's code has broken it."""
        try:
            return self.outcome_of(self.ask(self.channel.request(f".{name}", args, {}), share))[0]
        except (Raised, AssertionError):
            self.close()
            raise Stopped("It broke the Python that runs the notebook.") from None

    def run_cell(
        self,
        source: str,
        seconds: float,
        skipped: Sequence[int] = (),
        is_strict: bool = False,
        shows: bool = False,
    ) -> Notes:
        notes = self.notes = Notes()
        self.meter.allow(seconds, 2)
        try:
            self.command("run_cell", source, list(skipped), is_strict, shows)
        except Stopped as stop:
            notes.stopped = str(stop)
        self.notes, notes.outputs = Notes(), self.room.fit(notes.outputs)
        return notes

    def hear(self, note: Any) -> None:
        notes = self.notes
        match note:
            case "at", int(statement):
                notes.statement = statement
            case "error", (str(kind), str(message), str(line)) if not notes.failure:
                notes.failure = Raised(kind[:100], self.tidied(message, 500), line[:300])
            case "credit", (float() | None) as credit:
                notes.credit = credit
            case "shortcut", (str(name), str(line)) if len(self.shortcuts) < 100:
                self.shortcuts.append((name[:200], line))
            case "obstacle", (str(reason), str(seen)) if len(notes.obstacles) < 5:
                claimed = Reason(reason) if reason in CLAIMS else Reason.REFUSED_BY_SANDBOX
                notes.obstacles.append(Obstacle(claimed, self.tidied(seen, 200)))
            case "output", (str(kind), str(text), bytes(picture)) if (
                kind in get_args(Kind) and len(notes.outputs) <= MAX_OUTPUTS
            ):
                if kind != "error" and (kind == "picture") == bool(picture_type(picture)):
                    notes.outputs.append(Output(kind, text, picture))  # type: ignore[arg-type]

    def tidied(self, text: str, length: int) -> str:
        """Without the scratch folder's name, which differs every time."""
        return text.replace(str(self.scratch), ".")[:length].strip()

    def close(self) -> int:
        """Ends the process and removes all that it wrote. Gives its exit status."""
        if not self.alive:
            return 0
        self.alive = False
        self.meter.used()
        status = self.server.kill(self.pid)
        self.channel.connection.close()
        remove_tree(self.scratch)
        return status

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def serve_callback(function: Callable[..., Any]) -> Invoke:
    """A callback's error goes to the student's side without a line of the grader's source."""

    def invoke(args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple[Any, list[int]]:
        try:
            if BACKWARD in kwargs:
                return backward_pass(function, args, kwargs), []
            return function(*args, **kwargs), []
        except (Stopped, Raised, Garbled, ConnectionError, MemoryError):
            raise
        except Exception as error:
            raise as_raised(error, lambda file: False) from None

    return invoke


def cause_of_death(status: int) -> Stopped:
    if status == OUT_OF_MEMORY:
        return OverLimit("It ran out of memory.")
    if status == -signal.SIGKILL:
        return OverLimit("It was killed, as happens when the machine runs out of memory.")
    if status < 0:
        return Stopped(f"It crashed Python ({signal.strsignal(-status)}).")
    return Stopped("It ended Python.")
