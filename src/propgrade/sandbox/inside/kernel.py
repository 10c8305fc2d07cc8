"""Inside the student's process: runs cells as Jupyter would, and calls what they define.

Nothing here is trusted. The student can change all of it, and gains nothing by doing so.
"""

import ast
import builtins
import contextlib
import gc
import importlib
import io
import linecache
import os
import random
import socket
import sys
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NoReturn

import matplotlib.pyplot as plt
import numpy as np
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from propgrade.kit.syntax import modules_imported, parse_what_parses
from propgrade.kit.trial import Invoke, Raised, as_raised, call_here
from propgrade.sandbox.channel import Channel, printable

MAX_TEXT = 10_000  # characters of a cell's printed output
MAX_PICTURE = 2 * 2**20
PRINT = print


class Stream(io.TextIOBase):
    def __init__(self, outputs: "Outputs", name: str) -> None:
        self.outputs, self.name = outputs, name

    def write(self, text: str) -> int:
        self.outputs.add_text(self.name, text)
        return len(text)


class Outputs:
    """One cell's outputs, as (kind, content) pairs."""

    def __init__(self) -> None:
        self.items: list[tuple[str, Any]] = []
        self.room = MAX_TEXT

    def add_text(self, kind: str, text: str) -> None:
        if self.room <= 0 and kind in ("stdout", "stderr"):
            return
        if len(text) >= self.room > 0:
            text = text[: self.room] + "\n[output cut]"
        self.room -= len(text)
        if kind in ("stdout", "stderr") and self.items and self.items[-1][0] == kind:
            text = self.items.pop()[1] + text
        self.items.append((kind, printable(text[: 2 * MAX_TEXT])))

    def add_figures(self) -> None:
        try:
            for number in plt.get_fignums()[:20]:
                self.items.append(("png", as_png(plt.figure(number))))
        finally:
            plt.close("all")

    def take(self) -> list[tuple[str, Any]]:
        items, self.items, self.room = self.items, [], MAX_TEXT
        return [item for item in items[:100] if len(item[1]) <= MAX_PICTURE]


def as_png(figure: Any) -> bytes:
    picture = io.BytesIO()
    figure.savefig(picture, format="png", dpi=80, pil_kwargs={"compress_level": 1})
    return picture.getvalue()


class Kernel:
    def __init__(self) -> None:
        """Runs once, in the fork server."""
        self.outputs = Outputs()
        self.shell: Any = InteractiveShell.instance(
            config=Config(HistoryManager={"enabled": False})
        )
        vars(self.shell).update(system=self.skip_command, getoutput=self.skip_command)
        magics = self.shell.magics_manager.magics["line"]
        magics |= dict.fromkeys(("pip", "conda", "mamba", "uv"), self.skip_command)
        magics |= dict.fromkeys(("matplotlib", "load_ext", "autoreload", "config"), lambda _: None)
        vars(self.shell.display_pub)["publish"] = lambda data, **_: self.display(data, "display")
        plt.show = lambda *_, **__: self.outputs.add_figures()
        plt.pause = lambda interval: None
        self.cells_run = 0
        self.scratch = ""
        self.run_cell(WARM_UP, [], False, lambda *_: None)

    def serve(self, line: socket.socket, scratch: Path) -> None:
        sys.stdout, sys.stderr = Stream(self.outputs, "stdout"), Stream(self.outputs, "stderr")
        sys.path.insert(0, str(scratch))
        os.environ["HOME"] = os.environ["TMPDIR"] = tempfile.tempdir = str(scratch)
        sys.setswitchinterval(1e-4)  # a thread left spinning must not slow each call to 5 ms
        gc.set_threshold(20_000)  # figures make many objects and little garbage
        builtins.input = no_input
        self.scratch = str(scratch)
        seed_generators()
        channel = Channel(line, lambda function: call_here(function, self.is_theirs), self.find)
        channel.listen()

    def is_theirs(self, file: str) -> bool:
        return file.startswith(("<cell", self.scratch))

    def find(self, name: str) -> Invoke:
        """The notebook's function of that name; with a leading dot, a method of this class."""
        if name.startswith("."):
            return lambda args, kwargs: (getattr(self, name[1:])(*args, **kwargs), [])

        if name in self.shell.user_ns:
            return call_here(self.shell.user_ns[name], self.is_theirs)

        def missing(*_: Any) -> NoReturn:
            raise Raised("NameError", f"the notebook does not define {name}")

        return missing

    def define(self, name: str, value: Any) -> None:
        """Replaces a function, also in the student's module if it came from one."""
        home = getattr(self.shell.user_ns.get(name), "__globals__", {})
        home[name] = self.shell.user_ns[name] = value

    def begin_exercise(self) -> None:
        """Every exercise starts from the same random state, and its debugging prints are free."""
        seed_generators()
        self.outputs.room = 0
        builtins.print = print_only_to_files

    def run_cell(
        self, source: str, skip: list[int], strict: bool, report: Callable[[str, Any], None]
    ) -> None:
        """Runs each top-level statement not in `skip`; after an error too, unless `strict`."""
        builtins.print = PRINT
        self.outputs.take()
        self.cells_run += 1
        file, code = f"<cell {self.cells_run}>", source
        statements, syntax_error = parse_what_parses(code)
        if syntax_error:  # IPython's own syntax, perhaps
            statements, syntax_error = parse_what_parses(code := self.shell.transform_cell(source))
        linecache.cache[file] = (len(code), None, code.splitlines(keepends=True), file)
        errors: list[BaseException] = [syntax_error] if syntax_error else []
        shows_result = not source.rstrip().endswith(";")
        steps: list[Callable[[], None]] = [
            self.step(statement, file, shows_result and statement is statements[-1])
            for statement in statements
        ]
        with self.shell.builtin_trap:
            for index, step in enumerate([*steps, self.outputs.add_figures]):
                if index not in skip and not (strict and errors):
                    report("at", index)
                    try:
                        step()
                    except MemoryError:
                        raise
                    except BaseException as error:
                        errors.append(error)
        plt.close("all")
        for kind, content in self.outputs.take():
            report(kind, content)
        for raised in (as_raised(error, self.is_theirs) for error in errors[:1]):
            report(
                "error", printable(f"{raised.kind}: {raised.message}\n    {raised.line}".strip())
            )

    def step(self, statement: ast.stmt, file: str, shows_result: bool) -> Callable[[], None]:
        def run() -> None:
            if shows_result and isinstance(statement, ast.Expr):
                code = self.shell.compile(ast.Expression(statement.value), file, "eval")
                if (value := eval(code, self.shell.user_ns)) is not None:
                    formats = ("text/plain", "image/png")
                    self.display(self.shell.display_formatter.format(value, formats)[0], "result")
            else:
                code = self.shell.compile(ast.Module([statement], []), file, "exec")
                exec(code, self.shell.user_ns)
            if isinstance(statement, ast.FunctionDef):
                import_early(modules_imported(statement))

        return run

    def display(self, data: dict[str, Any], kind: str) -> None:
        if isinstance(data.get("image/png"), bytes):
            self.outputs.items.append(("png", data["image/png"]))
        elif not (text := data.get("text/plain", "")).startswith("<Figure size"):
            self.outputs.add_text(kind, text)

    def skip_command(self, command: str, *_: Any, **__: Any) -> None:
        print("[Shell commands and installs are skipped in grading.]")


def import_early(modules: Iterable[str]) -> None:
    """A slow import inside a function is paid for beforehand, not from its exercise's budget."""
    for module in modules:
        with contextlib.suppress(Exception):
            importlib.import_module(module)


def print_only_to_files(*values: Any, **options: Any) -> None:
    if not isinstance(options.get("file") or sys.stdout, Stream):
        PRINT(*values, **options)


def no_input(prompt: object = "") -> NoReturn:
    raise EOFError("nobody is there to answer input() in grading")


def seed_generators() -> None:
    random.seed(0)
    np.random.seed(0)
    entropy = random.Random(0).getrandbits  # what an unseeded default_rng() starts from
    vars(np.random.bit_generator)["randbits"] = entropy


WARM_UP = """
def _():
    import matplotlib.pyplot as plt
    _, ax = plt.subplots()
    ax.plot([0, 1], [-1, 1], "o-", label="η")
    ax.contour([[0, 1], [1, 2]])
    ax.set(xlabel="x", ylabel="y", title="warm")
    ax.legend()
_()
del _
0.5
"""
