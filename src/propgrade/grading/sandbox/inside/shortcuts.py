"""Tells the judge when the student's code uses something that the exercise forbids."""

import contextlib
import linecache
import pkgutil
import sys
from collections.abc import Callable
from fnmatch import fnmatchcase
from types import CodeType, FrameType
from typing import Any

from propgrade.grading.sandbox.inside.obstacles import is_theirs
from propgrade.kit.shortcuts import is_forbidden

# A forbidden name and its line. If it is a parameter's default, also the function and parameter.
Suspect = tuple[str, str, tuple[str, str] | None]


class ShortcutWatch:
    """It stops at the first use, until it is started again."""

    def __init__(
        self, patterns: list[str], suspects: list[Suspect], note: Callable[[str, Any], None]
    ) -> None:
        self.patterns, self.note, self.with_calls = patterns, note, False
        self.lines = {line: name for name, line, default in suspects if not default}
        self.defaults = [(name, line, *default) for name, line, default in suspects if default]
        self.library_names: dict[CodeType, str] = {}

    def start(self, with_calls: bool = False) -> None:
        """`with_calls` also catches a library's function by whatever road it was reached."""
        self.with_calls = with_calls
        sys.settrace(self.on_call)

    def found(self, name: str, line: str) -> None:
        sys.settrace(None)
        self.note("shortcut", (name, line))

    def on_call(self, frame: FrameType, *_: Any) -> Any:
        file = frame.f_code.co_filename
        if file.startswith(("<timed", "<magic")) and self.lines:  # its lines cannot be read
            line, name = next(iter(self.lines.items()))
            self.found(name, line)
        elif is_theirs(file):
            self.check_defaults(frame)
            return self.on_line if self.lines else None
        elif self.with_calls and (name := self.forbidden_name(frame)):
            caller = frame.f_back
            while caller and caller.f_code.co_filename == "<string>":  # as under eval
                caller = caller.f_back
            if caller and is_theirs(caller.f_code.co_filename):
                self.found(name, line_of(caller))
        return None

    def on_line(self, frame: FrameType, event: str, _: Any) -> Any:
        if event == "line" and (line := line_of(frame)) in self.lines:
            self.found(self.lines[line], line)
        return self.on_line

    def check_defaults(self, frame: FrameType) -> None:
        for name, line, function, parameter in self.defaults:
            with contextlib.suppress(ImportError, AttributeError, KeyError, ValueError):
                is_its_function = frame.f_code.co_name == function
                if is_its_function and frame.f_locals[parameter] is pkgutil.resolve_name(name):
                    self.found(name, line)

    def forbidden_name(self, frame: FrameType) -> str:
        """A library defines numpy.median somewhere below numpy, so each package above is tried.
        A method counts only if a pattern names it."""
        if (code := frame.f_code) not in self.library_names:
            own = code.co_qualname.removesuffix(".__init__")
            packages = str(frame.f_globals.get("__name__")).split(".")
            names = [".".join([*packages[:n], own]) for n in range(1, len(packages) + 1)]
            if own.rpartition(".")[2].startswith(("_", "<")):
                names = []
            elif "." in own:
                names = [n for n in names if any(fnmatchcase(n, p) for p in self.patterns)]
            forbidden = (name for name in names if is_forbidden(name, self.patterns))
            self.library_names[code] = next(forbidden, "")
        return self.library_names[code]


def line_of(frame: FrameType) -> str:
    return linecache.getline(frame.f_code.co_filename, frame.f_lineno).strip()
