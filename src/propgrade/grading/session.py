"""A notebook, alive in a sandbox. After a death it is replayed without the fatal statement."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Self

from propgrade.errors import Ungradable
from propgrade.grading.script import Line
from propgrade.sandbox.fork_server import ForkServer
from propgrade.sandbox.process import Sandbox

MAX_DEATHS = 25


class Session:
    def __init__(
        self,
        server: ForkServer,
        files: Mapping[str, bytes],
        total_seconds: float,
    ) -> None:
        self.server, self.files = server, files
        self.total_seconds = total_seconds
        self.history: list[tuple[Line, float, bool]] = []  # what a replay attempts
        self.skips: dict[Line, list[int]] = defaultdict(list)
        self.deaths: dict[Line, str] = {}
        self.seconds = 0.0
        self.sandbox = Sandbox(server, files)

    def run(self, line: Line, seconds: float, *, strict: bool = False, again: bool = True) -> None:
        """Runs one more cell. If it dies and `again` is set, the rest of it is still run."""
        while True:
            sandbox = self.alive()
            start = sandbox.meter.spent()
            outputs = self.attempt(line, seconds, strict)
            self.seconds += sandbox.meter.spent() - start
            if self.seconds > self.total_seconds:
                raise Ungradable(f"The notebook's cells ran for over {self.total_seconds:g} s.")
            if outputs is not None or not again or len(self.skips[line]) > 5:
                break
        line.outputs = outputs or []
        if outputs is not None:
            self.history.append((line, seconds, strict))
        if line in self.deaths:
            line.outputs.append(("error", f"Stopped: {self.deaths[line]}"))

    def attempt(
        self, line: Line, seconds: float, strict: bool
    ) -> list[tuple[str, str | bytes]] | None:
        run = self.sandbox.run_cell(line.source, seconds, self.skips[line], strict)
        if not run.stopped:
            return run.outputs
        self.skips[line].append(run.statement)
        self.deaths.setdefault(line, run.stopped)
        if sum(map(len, self.skips.values())) > MAX_DEATHS:
            raise Ungradable(f"The notebook's cells hung or crashed over {MAX_DEATHS} times.")
        return None

    def alive(self) -> Sandbox:
        while not self.sandbox.alive:
            self.sandbox = Sandbox(self.server, self.files)
            for line, seconds, strict in self.history:
                if self.attempt(line, seconds, strict) is None:
                    break
        return self.sandbox

    def fresh(self) -> Sandbox:
        """A process in which the cells have run, and nothing else."""
        self.sandbox.close()
        return self.alive()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.sandbox.close()


def cell_notes(lines: Sequence[Line]) -> list[str]:
    """What went wrong outside the tests, in words for the student."""
    notes = [
        f"The cell that starts `{line.source.strip().splitlines()[0][:60]}` did not finish: "
        + str(content).partition("\n")[0]
        for line in lines
        for kind, content in line.outputs
        if kind == "error" and line.source.strip() and not str(content).startswith("NotImplemented")
    ]
    return notes[:20]
