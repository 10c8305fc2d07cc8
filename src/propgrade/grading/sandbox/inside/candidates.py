"""Runs edited copies of the student's definitions, counting lines so that a hang is cheap."""

import builtins
import sys
import warnings
from collections.abc import Callable
from types import FrameType
from typing import Any

from propgrade.grading.sandbox.inside.recorder import HOOK, Recorder, noting
from propgrade.kit.failures import Raised
from propgrade.kit.subjects import Invoke
from propgrade.kit.trial import call_copying

FILE = "<candidate>"  # followed by the definition's position


class TooLong(BaseException):
    pass


class Candidates:
    def __init__(self, variables: dict[str, Any]) -> None:
        self.variables, self.recorder = variables, Recorder()
        self.loaded: dict[int, tuple[str, bool]] = {}
        self.allowance: int | None = None
        self.lines: list[tuple[str, int]] = []

    def load(self, definitions: list[tuple[str, str]], allowance: int | None, notes: bool) -> bool:
        """Runs those that differ from last time, and any later one that may hold on to them.

        Each is a module's name, or "" for the notebook, and a text. `notes` records their values.
        """
        self.allowance, self.lines, is_stale = allowance, [], False
        warnings.simplefilter("ignore")
        setattr(builtins, HOOK, self.recorder.note)
        for index, (module, text) in enumerate(definitions):
            is_changed = self.loaded.get(index) != (text, notes)
            if is_changed or (is_stale and not text.startswith("def ")):
                self.loaded[index], is_stale = ("", False), True
                try:
                    code = noting(text, index) if notes else text
                    self.run(compile(code, f"{FILE}{index}", "exec"), module)
                except Exception:
                    return False
                self.loaded[index] = text, notes
        self.recorder.clear()
        return True

    def run(self, code: Any, module: str) -> None:
        """What a module's definition replaces is replaced in the notebook too."""
        if module not in sys.modules:
            exec(code, self.variables)
            return
        home = vars(sys.modules[module])
        before = dict(home)
        exec(code, home)
        newer = {id(old): home[name] for name, old in before.items() if home[name] is not old}
        for name, value in list(self.variables.items()):
            if callable(value) and id(value) in newer:
                self.variables[name] = newer[id(value)]

    def lines_run(self) -> list[tuple[int, int]]:
        """Since the last load, by definition and number, with the latest last."""
        latest = reversed(dict.fromkeys(reversed(self.lines)))
        return [(int(file.removeprefix(FILE)), number) for file, number in latest]

    def counting(self, function: Callable[..., Any]) -> Invoke:
        lines, most = self.lines, len(self.lines) + (self.allowance or 0)

        def count(frame: FrameType, event: str, _: Any) -> Any:
            if event == "line":
                lines.append((frame.f_code.co_filename, frame.f_lineno))
                if len(lines) > most:
                    raise TooLong
            return count

        def enter(frame: FrameType, *_: Any) -> Any:
            return count if frame.f_code.co_filename.startswith(FILE) else None

        def invoke(args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple[Any, list[int]]:
            sys.settrace(enter)
            try:
                return call_copying(function, args, kwargs)
            except BaseException as error:
                raise Raised(type(error).__name__, "") from None
            finally:
                sys.settrace(None)

        return invoke
