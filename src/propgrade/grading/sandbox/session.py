"""Code, alive in a sandbox. After a death it is replayed without the fatal statement."""

import contextlib
import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Self

from propgrade.grading.sandbox.fork_server import ForkServer
from propgrade.grading.sandbox.process import IMPORT_SECONDS, Notes, Sandbox
from propgrade.kit.failures import Stopped
from propgrade.model.errors import Ungradable

MAX_DEATHS = 25


@dataclass(eq=False)
class Step:
    """One cell, or one statement of it."""

    source: str
    seconds: float = 60.0
    imports: Sequence[str] = ()  # libraries to load first, outside its budget
    protects: Sequence[str] = ()  # names that it may not give to a library's function
    is_test: bool = False  # it ends at its first error, and is not replayed after a death
    shows: bool = False  # its outputs are wanted

    def run(self, sandbox: Sandbox, skipped: Sequence[int]) -> Notes:
        return sandbox.run_cell(self.source, self.seconds, skipped, self.is_test, self.shows)


@dataclass
class Workspace:
    """What all sessions of one submission share: its files, its time and its fatal statements."""

    server: ForkServer
    files: Mapping[str, bytes] = field(default_factory=dict)
    total_seconds: float = math.inf
    seconds: float = 0.0
    skipped: dict[Step, list[int]] = field(default_factory=lambda: defaultdict(list))
    deaths: dict[Step, Notes] = field(default_factory=dict)

    def run(self, sandbox: Sandbox, step: Step) -> Notes:
        if step.imports or step.protects:
            sandbox.meter.allow(IMPORT_SECONDS)
            with contextlib.suppress(Stopped):  # the step then reports it
                sandbox.command("import_early", list(step.imports))
                if step.protects:
                    sandbox.command("protect", list(step.protects))
        start, skipped = sandbox.meter.spent(), self.skipped[step]
        notes = step.run(sandbox, skipped)
        self.seconds += sandbox.meter.spent() - start
        if self.seconds > self.total_seconds:
            raise Ungradable(f"The notebook's cells ran for over {self.total_seconds:g} s.")
        if notes.stopped:
            skipped.append(notes.statement)
            self.deaths.setdefault(step, notes)
            if sum(map(len, self.skipped.values())) > MAX_DEATHS:
                raise Ungradable(f"The notebook's cells hung or crashed over {MAX_DEATHS} times.")
        if death := self.deaths.get(step):
            notes.failure = notes.failure or Stopped(death.stopped)
            notes.obstacles = notes.obstacles or death.obstacles
        return notes

    def is_given_up(self, step: Step) -> bool:
        """After a death, a test is not run again. Another step is, without the statement that
        died, up to five times."""
        deaths = self.skipped[step]
        return len(deaths) > len(set(deaths)) or len(deaths) > (0 if step.is_test else 5)


class Session:
    """A process starts when it is first needed. `prepare` and `adjust` come before and after the
    steps, in every process."""

    def __init__(
        self,
        workspace: Workspace,
        steps: Iterable[Step] = (),
        prepare: Callable[[Sandbox], None] = lambda sandbox: None,
        adjust: Callable[[Sandbox], None] = lambda sandbox: None,
    ) -> None:
        self.workspace, self.steps = workspace, list(steps)
        self.prepare, self.adjust = prepare, adjust
        self.notes: dict[Step, Notes] = {}
        self.sandbox: Sandbox | None = None

    def run(self, step: Step) -> Notes:
        """Runs one more step. After a death, the rest of it runs in a new process."""
        while True:
            self.notes[step] = self.workspace.run(self.alive(), step)
            if not self.notes[step].stopped or self.workspace.is_given_up(step):
                self.steps.append(step)
                return self.notes[step]

    def alive(self) -> Sandbox:
        workspace = self.workspace
        while not (self.sandbox and self.sandbox.alive):
            sandbox = self.sandbox = Sandbox(workspace.server, workspace.files)
            self.prepare(sandbox)
            for step in self.steps:
                if sandbox.alive and not workspace.is_given_up(step):
                    self.notes[step] = workspace.run(sandbox, step)
            if sandbox.alive:
                sandbox.meter.allow(IMPORT_SECONDS)
                with contextlib.suppress(Stopped):  # the first call then reports it
                    self.adjust(sandbox)
                return sandbox
        return self.sandbox

    def close(self) -> None:
        if self.sandbox:
            self.sandbox.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
