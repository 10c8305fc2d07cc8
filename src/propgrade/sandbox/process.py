"""One confined process, as the judge drives it. Whatever it sends is only a claim."""

import os
import signal
import socket
import struct
import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from propgrade.files import write_tree
from propgrade.kit.trial import Invoke, Raised, Stopped, as_raised
from propgrade.sandbox.channel import Channel, outcome_of
from propgrade.sandbox.codec import Garbled
from propgrade.sandbox.fork_server import ForkServer
from propgrade.sandbox.meter import TICK, Meter
from propgrade.sandbox.policy import NOBODY, OUT_OF_MEMORY
from propgrade.sandbox.scratch import remove_tree

TEXT_KINDS = ("stdout", "stderr", "display", "result", "error")
MAX_OUTPUT = 20 * 2**20  # bytes kept from all cells together


@dataclass
class CellRun:
    outputs: list[tuple[str, Any]] = field(default_factory=list)
    statement: int = 0  # the last one begun
    stopped: str = ""  # why the process died in this cell


class Sandbox:
    def __init__(self, server: ForkServer, files: Mapping[str, bytes]) -> None:
        self.server = server
        self.scratch = Path(tempfile.mkdtemp(dir=server.folder()))
        write_tree(self.scratch, files)
        if server.policy.confinement == "user":
            for path in self.scratch, *self.scratch.rglob("*"):
                os.chown(path, NOBODY, NOBODY)
        ours, theirs = socket.socketpair()
        with theirs:
            self.pid = server.order(f"fork {self.scratch.name}", theirs.fileno())
        for timeout in socket.SO_RCVTIMEO, socket.SO_SNDTIMEO:
            ours.setsockopt(socket.SOL_SOCKET, timeout, struct.pack("ll", 0, int(TICK * 1e6)))
        self.meter = Meter(self.pid, self.scratch, server.policy.disk_mb)
        self.channel = Channel(ours, serve_callback, watch=self.meter.watch)
        self.alive = True
        self.output_room = MAX_OUTPUT

    def call(
        self, name: str, args: tuple[Any, ...], kwargs: dict[str, Any]
    ) -> tuple[Any, list[int]]:
        """Calls a function of the notebook. After Stopped, the process is gone."""
        return self.outcome_of(self.ask(self.channel.request(name, args, kwargs)))

    def ask(self, request: bytes) -> bytes:
        return self.metered(self.channel.ask, request)

    def exchange(self, message: bytes) -> bytes:
        return self.metered(self.channel.exchange, message)

    def metered(self, step: Callable[[bytes], bytes], message: bytes) -> bytes:
        if not self.alive:
            raise Stopped("Its process had already ended.")
        self.meter.begin_step()
        try:
            return step(message)
        except Stopped:
            self.close()
            raise
        except Garbled:
            raise self.expel() from None
        except ConnectionError:
            raise Stopped(cause_of_death(self.close())) from None

    def outcome_of(self, reply: bytes) -> tuple[Any, list[int]]:
        try:
            return outcome_of(reply)
        except Garbled:
            raise self.expel() from None

    def expel(self) -> Stopped:
        self.close()
        return Stopped("It interfered with its connection to the grader.")

    def command(self, name: str, *args: Any) -> None:
        """Calls a method of the kernel, which fails only if the student's code has broken it."""
        try:
            self.call(f".{name}", args, {})
        except (Raised, AssertionError):
            self.close()
            raise Stopped("It broke the Python that runs the notebook.") from None

    def run_cell(
        self, source: str, seconds: float, skip: Sequence[int] = (), strict: bool = False
    ) -> CellRun:
        run = CellRun()

        def report(kind: Any, content: Any) -> None:
            match kind, content:
                case "at", int():
                    run.statement = content
                case (str(), str()) if kind in TEXT_KINDS:
                    self.keep(run, kind, content[:20_000])
                case "png", bytes() if content.startswith(b"\x89PNG"):
                    self.keep(run, kind, content)

        self.meter.allow(seconds, 2)
        try:
            self.command("run_cell", source, list(skip), strict, report)
        except Stopped as stop:
            run.stopped = str(stop)
        return run

    def keep(self, run: CellRun, kind: str, content: str | bytes) -> None:
        """Outputs are kept while there is room. A cell's verdict in nbgrader is kept always."""
        self.output_room -= len(content) + 100
        if len(run.outputs) < 110 and (self.output_room > 0 or kind in ("error", "result")):
            run.outputs.append((kind, content if self.output_room > 0 else content[:100]))

    def close(self) -> int:
        """Ends the process and removes all that it wrote. Gives its exit status."""
        if not self.alive:
            return 0
        self.alive = False
        self.meter.read_clock()
        status = self.server.order(f"kill {self.pid}")
        self.channel.line.close()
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
            return function(*args, **kwargs), []
        except (Stopped, Raised, Garbled, ConnectionError):
            raise
        except Exception as error:
            raise as_raised(error, lambda file: False) from None

    return invoke


def cause_of_death(status: int) -> str:
    if status == OUT_OF_MEMORY:
        return "It ran out of memory."
    if status < 0 and status != -signal.SIGKILL:
        return f"It crashed Python ({signal.strsignal(-status)})."
    return "It ended Python."
