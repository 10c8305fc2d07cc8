"""Does what the judge asks: runs cells, and calls what they define.

The student can change all of it, and gains nothing by doing so.
"""

import builtins
import contextlib
import gc
import importlib
import os
import socket
import sys
import tempfile
from collections.abc import Callable
from operator import attrgetter
from typing import Any, NoReturn

from propgrade.grading.sandbox.channel import NOTE, Channel
from propgrade.grading.sandbox.codec import NotPlain, encode
from propgrade.grading.sandbox.inside import adjustments
from propgrade.grading.sandbox.inside.candidates import Candidates
from propgrade.grading.sandbox.inside.loops import stopping_at_a_loop
from propgrade.grading.sandbox.inside.names import Names
from propgrade.grading.sandbox.inside.obstacles import (
    Folder,
    forgive_imports,
    is_theirs,
    obstacle_in,
)
from propgrade.grading.sandbox.inside.shell import Shell, Stream
from propgrade.grading.sandbox.inside.shortcuts import ShortcutWatch, Suspect
from propgrade.grading.sandbox.inside.tester import Tester
from propgrade.kit.failures import Raised, Undefined
from propgrade.kit.forms import FORM_KINDS, ClassForm, Form, PlotForm
from propgrade.kit.objects import ObjectStore
from propgrade.kit.shortcuts import names_exported
from propgrade.kit.subjects import Invoke, Subject
from propgrade.kit.trial import as_raised, call_here, fresh
from propgrade.model.policy import Policy

PRINT = print
PLOTTING_CALLS = 5.0


class StudentsEnd(Channel):
    def pack(self, result: Any, changed: list[int]) -> bytes:
        """Reading a result can raise, as when it comes from a library that is missing."""
        try:
            return super().pack(result, changed)
        except (NotPlain, MemoryError):
            raise
        except Exception as error:
            if obstacle := obstacle_in(error):
                self.send(NOTE, encode(("obstacle", obstacle)))
            raise as_raised(error, is_theirs) from None


class Kernel:
    def __init__(self, policy: Policy, libraries: list[str]) -> None:
        """Runs once, in the fork server."""
        self.shell = Shell.start(is_confined=policy.confinement != "none")
        self.variables = self.shell.user_ns
        self.plots_left, self.candidates = PLOTTING_CALLS, Candidates(self.variables)
        self.muted: dict[str, Any] = {}  # the real functions of pyplot
        self.objects, self.names = ObjectStore(), Names(self.variables)
        self.tester = Tester(self.shell)
        self.shortcuts: ShortcutWatch | None = None
        self.looks_for_loops = False
        self.restore_generators: Callable[[], None] | None = None
        self.import_early(libraries)
        self.shell.run("def _(): pass\ndel _", [], False, False)  # IPython loads much on first use
        self.shell.reset(new_session=True)  # type: ignore[no-untyped-call]
        adjustments.make_repeatable()
        if self.shell.is_confined:
            adjustments.suit_confinement(self.shell.system)
        forgive_imports(lambda obstacle: self.note("obstacle", obstacle))
        sys.setswitchinterval(1e-4)  # a thread left spinning must not slow each call to 5 ms
        gc.set_threshold(20_000)

    def serve(self, connection: socket.socket, scratch: str) -> None:
        sys.stdout, sys.stderr = Stream(self.shell, "stdout"), Stream(self.shell, "stderr")
        sys.path[:0], Folder.path = [scratch, ""], scratch
        os.environ["HOME"] = os.environ["TMPDIR"] = tempfile.tempdir = scratch
        adjustments.seed_generators()
        self.shell.note = self.note
        self.channel = StudentsEnd(connection, self.invocable, self.find)
        self.channel.listen()

    def note(self, kind: str, content: Any) -> None:
        self.channel.send(NOTE, encode((kind, content)))

    def invocable(self, function: Callable[..., Any]) -> Invoke:
        call = call_here(function, is_theirs)

        def invoke(args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple[Any, list[int]]:
            try:
                return call(args, kwargs)
            except Raised as error:
                if obstacle := obstacle_in(error.__cause__):
                    self.note("obstacle", obstacle)
                error.message = error.message.replace(Folder.path, ".")
                raise
            finally:
                if "matplotlib.pyplot" in sys.modules and adjustments.close_figures():
                    self.allow_plots(self.plots_left - 1)

        return invoke

    def find(self, target: str) -> Invoke:
        """What the notebook defines under a kind and a name, such as "class Scaler". With a
        leading dot, one of the methods below."""
        if target.startswith("."):
            return lambda args, kwargs: (attrgetter(target[1:])(self)(*args), [])
        kind, _, name = target.rpartition(" ")
        if kind == PlotForm.kind:  # what it draws is its result
            self.allow_plots(PLOTTING_CALLS)
        if name in self.variables:
            function = FORM_KINDS[kind or Form.kind].as_function(self.variables[name], self.objects)
            if self.looks_for_loops:
                return stopping_at_a_loop(function)
            wrap = self.candidates.counting if self.candidates.allowance else self.invocable
            return wrap(function)

        def missing(*_: Any) -> NoReturn:
            raise Undefined(name)

        return missing

    def import_early(self, modules: list[str]) -> None:
        """A slow import is paid for beforehand, not from a cell's or an exercise's budget."""
        for module in modules:
            with contextlib.suppress(Exception):
                importlib.import_module(module)

    def run_cell(self, source: str, skipped: list[int], is_strict: bool, shows: bool) -> None:
        builtins.print = PRINT
        if self.restore_generators:  # so the cells draw what they would with no law between them
            self.restore_generators()
            self.restore_generators = None
        self.shell.run(source, skipped, is_strict, shows)
        self.names.restore()

    def begin_law(self) -> None:
        """Every law starts from the same random state, and debugging prints are free."""
        self.restore_generators = self.restore_generators or adjustments.save_generators()
        adjustments.seed_generators()
        builtins.print = print_only_to_files
        if self.shortcuts:
            self.shortcuts.start(with_calls=True)

    def call_all(self, requests: list[bytes]) -> list[bytes]:
        return [self.channel.reply_to(request) for request in requests]

    def protect(self, names: list[str]) -> None:
        """In the next cell, these keep their values from a library's `import *`."""
        self.names.protect(names)

    def define(self, name: str, value: Any) -> None:
        """Gives a name a stand-in, whatever later cells make of it."""
        self.names.pin(name, fresh(value))

    def define_class(self, name: str, methods: list[str], obey: Callable[..., Any]) -> None:
        """Replaces a class with one whose objects live in another sandbox."""
        form = ClassForm(methods=methods)
        self.define(name, Subject(name, form, lambda args, kwargs: (obey(*args, **kwargs), [])))

    def conform(self, name: str, *declaration: Any) -> None:
        """Has a function give its callers its result as a law gets it, in its declared form."""
        function, form = self.variables.get(name), Form(*declaration)

        def conforming(*args: Any, **kwargs: Any) -> Any:
            result = function(*args, **kwargs)
            with contextlib.suppress(Exception):
                return form.conform(result, args, kwargs)
            return result

        self.names.replace(name, conforming)

    def allow_plots(self, calls: float) -> None:
        """Nobody sees what an answer draws, so once a few calls have drawn, pyplot does nothing."""
        self.plots_left = calls
        if calls == 0:
            self.muted = self.muted or adjustments.mute_plots()
        elif calls > 0 and self.muted:
            vars(sys.modules["matplotlib.pyplot"]).update(self.muted)
            self.muted = {}

    def try_out(
        self, definitions: list[tuple[str, str]], allowance: int | None, notes: bool
    ) -> bool:
        builtins.print = print_only_to_files
        return self.candidates.load(definitions, allowance, notes)

    def values_noted(self) -> tuple[Any, Any]:
        return self.candidates.recorder.take()

    def lines_run(self) -> list[tuple[int, int]]:
        return self.candidates.lines_run()

    def names_exported(self, module: str) -> list[str]:
        return names_exported(module)

    def watch_shortcuts(self, patterns: list[str], suspects: list[Suspect]) -> None:
        self.shortcuts = ShortcutWatch(patterns, suspects, self.note)
        self.shortcuts.start()

    def look_for_loops(self, is_on: bool) -> None:
        self.looks_for_loops = is_on


def print_only_to_files(*values: Any, **options: Any) -> None:
    if not isinstance(options.get("file") or sys.stdout, Stream):
        PRINT(*values, **options)
