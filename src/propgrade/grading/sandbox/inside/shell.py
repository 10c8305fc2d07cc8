"""IPython's own shell, with its outputs sent to the judge, and an error costing one statement."""

import ast
import contextlib
import io
import os
import re
import sys
from collections.abc import Callable, Sequence
from typing import Any

from IPython.core.compilerop import CachingCompiler
from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.text import SList
from traitlets.config import Config

from propgrade.grading.sandbox.channel import MAX_MESSAGE, printable
from propgrade.grading.sandbox.inside.obstacles import is_theirs, obstacle_in
from propgrade.kit.syntax import parse_what_parses, parses
from propgrade.kit.trial import as_raised
from propgrade.model.holds import Obstacle, Reason
from propgrade.model.policy import OUT_OF_MEMORY
from propgrade.model.submission.outputs import MAX_OUTPUTS, MAX_TEXT, best_of

INSTALL = re.compile(r"\s*(\S*python\S* -m |\{sys.executable\} -m )?(pip3?|conda|mamba|uv|apt\S*) ")
LOOK = re.compile(r"\s*(ls|dir|pwd|cat|head|tail|echo|which|wc|nvidia-smi|\S+ --version)\b[^>;&|]*")


class Stream(io.TextIOBase):
    encoding = "utf-8"

    def __init__(self, shell: "Shell", name: str) -> None:
        self.shell, self.name = shell, name

    def write(self, text: str) -> int:
        self.shell.print(self.name, text)
        return len(text)


class Compiler(CachingCompiler):
    def ast_parse(self, source: str, filename: str = "<unknown>", symbol: str = "exec") -> Any:
        """A syntax error costs only its own block, unless the cell is a test."""
        shell: Any = Shell.instance()
        try:
            return super().ast_parse(source, filename, symbol)
        except SyntaxError:
            if shell.is_strict or shell.is_nested:
                raise
            shell.showtraceback()
            return ast.Module(parse_what_parses(source)[0], [])


class Publisher(DisplayPublisher):
    def publish(self, data: Any, *_: Any, **__: Any) -> None:
        Shell.instance().show(data)

    def clear_output(self, wait: bool = False) -> None:
        Shell.instance().outputs.clear()


class ResultHook(DisplayHook):
    def write_output_prompt(self) -> None:
        pass

    def write_format_data(self, format_dict: Any, md_dict: Any = None) -> None:
        Shell.instance().show(format_dict)

    def fill_exec_result(self, result: Any) -> None:
        """A test's last value is its partial credit, so it goes apart from the outputs."""
        super().fill_exec_result(result)  # type: ignore[no-untyped-call]
        if (shell := Shell.instance()).is_strict:
            shell.note("credit", credit_of(result))


def credit_of(value: Any) -> float | None:
    """Any kind of number is one; so is False. True, or anything else, names no credit."""
    with contextlib.suppress(Exception):
        value = value.item() if hasattr(value, "item") else value
        if value is not True:
            is_number = hasattr(value, "__float__") or isinstance(value, complex)
            return float(getattr(value, "real", value) if is_number else repr(value))
    return None


class Shell(InteractiveShell):
    """`note(kind, content)` tells the judge something at once."""

    note: Callable[[str, Any], None]
    is_confined = is_strict = is_nested = shows = False

    @classmethod
    def start(cls, is_confined: bool) -> "Shell":
        shell = cls.instance(
            config=Config(HistoryManager={"enabled": False}),
            compiler_class=Compiler,
            display_pub_class=Publisher,
            displayhook_class=ResultHook,
        )
        shell.note, shell.is_confined = lambda kind, content: None, is_confined
        shell.outputs, shell.room, shell.skipped = [], 0, ()
        for installer in "pip", "conda", "mamba", "uv":
            shell.register_magic_function(lambda line: None, magic_name=installer)
        shell.show_outputs(False)
        return shell

    outputs: list[tuple[str, str, bytes]]
    room: int  # for printed text
    skipped: Sequence[int]

    def show_outputs(self, shows: bool) -> None:
        """Without a format to make, no figure is rendered."""
        formatter: Any = self.display_formatter
        self.shows, formatter.active_types = shows, formatter.format_types if shows else []

    def run(self, source: str, skipped: Sequence[int], is_strict: bool, shows: bool) -> None:
        """Runs each top-level statement not in `skipped`; after an error too, unless strict."""
        if shows != self.shows:
            self.show_outputs(shows)
        self.skipped, self.is_strict = skipped, is_strict
        self.room = MAX_TEXT + 1 if shows else 0
        self.run_cell(source, store_history=True)  # type: ignore[no-untyped-call]
        for kind, text, picture in self.outputs:
            self.note("output", (kind, printable(text), picture))
        self.outputs, self.room, self.is_strict = [], 0, False

    def transform_cell(self, raw_cell: str) -> str:
        """No transformer of the student's gets at a test, or at a statement of plain Python."""
        if (self.is_strict or not self.shows) and parses(raw_cell):
            return raw_cell + "\n"
        return str(super().transform_cell(raw_cell))  # type: ignore[no-untyped-call]

    def should_run_async(self, raw_cell: str, **options: Any) -> bool:
        """IPython compiles the cell once more to find out."""
        may_wait = "await" in raw_cell or "async" in raw_cell
        return may_wait and super().should_run_async(raw_cell, **options)

    def transform_ast(self, node: ast.Module) -> Any:
        return node if self.is_strict else super().transform_ast(node)  # type: ignore[no-untyped-call]

    async def run_ast_nodes(  # type: ignore[override]
        self, nodelist: list[ast.stmt], cell_name: str, interactivity: str, **options: Any
    ) -> bool:
        run: Any = super().run_ast_nodes
        if self.is_nested:  # as under %run
            return bool(await run(nodelist, cell_name, interactivity, **options))
        self.is_nested, has_failed = True, False
        for index, node in enumerate(nodelist):
            if index not in self.skipped and not (has_failed and self.is_strict):
                if index:
                    self.note("at", index)
                mode = interactivity if node is nodelist[-1] else "none"
                has_failed |= await run([node], cell_name, mode, **options)
        self.is_nested = False
        if self.shows and (inline := sys.modules.get("matplotlib_inline.backend_inline")):
            inline.flush_figures()  # left until after the cell, pyplot would draw each once more
        return has_failed

    def print(self, stream: str, text: str) -> None:
        if self.room > 0:
            text, self.room = text[: self.room], self.room - len(text)
            if self.outputs and self.outputs[-1][0] == stream:
                text = self.outputs.pop()[1] + text
            self.outputs.append((stream, text, b""))

    def show(self, formats: Any) -> None:
        is_room = self.shows and len(self.outputs) <= MAX_OUTPUTS
        if is_room and (best := best_of(formats)) and len(best.picture) < MAX_MESSAGE - 1000:
            self.outputs.append((best.kind, best.text[: 10 * MAX_TEXT], best.picture))

    def showtraceback(self, exc_tuple: Any = None, *_: Any, **__: Any) -> None:
        if not isinstance(exc_tuple, tuple):
            exc_tuple = sys.exc_info()
        if isinstance(error := exc_tuple[1], MemoryError):
            os._exit(OUT_OF_MEMORY)
        if error is not None:
            raised = as_raised(error, is_theirs)
            self.note("error", tuple(map(printable, (raised.kind, raised.message, raised.line))))
            if obstacle := obstacle_in(error):
                self.note("obstacle", obstacle)

    showsyntaxerror = showindentationerror = showtraceback  # type: ignore[assignment]

    def system(self, cmd: str) -> None:
        if not self.is_refused(cmd, is_needed=not LOOK.fullmatch(cmd)):
            self.system_piped(cmd)  # type: ignore[no-untyped-call]

    def getoutput(self, cmd: str, split: bool = True, depth: int = 0) -> Any:
        if self.is_refused(cmd, is_needed=True):
            return SList()
        return super().getoutput(cmd, split, depth + 1)  # type: ignore[no-untyped-call]

    def is_refused(self, command: str, is_needed: bool) -> bool:
        """Nothing is ever installed, and a confined process can start no program."""
        is_install = bool(INSTALL.match(command))
        if self.is_confined and is_needed and not is_install:
            self.note("obstacle", Obstacle(Reason.SHELL_COMMAND, printable(command)))
        if self.is_confined or is_install:
            print("[Shell commands and installs are skipped in grading.]")
        return self.is_confined or is_install

    def enable_matplotlib(self, gui: str | None = None) -> Any:
        return super().enable_matplotlib("inline")  # type: ignore[no-untyped-call]

    def enable_gui(self, gui: str | None = None) -> None:
        pass

    def ask_exit(self) -> None:
        raise SystemExit

    # IPython would keep every printed line and a formatted traceback, for %notebook.
    def _tee(self, channel: str) -> Any:
        return contextlib.nullcontext()

    def _format_exception_for_storage(self, *_: Any, **__: Any) -> Any:
        return {}
