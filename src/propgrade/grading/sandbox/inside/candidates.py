"""Runs edited copies of the student's definitions, counting lines so that a hang is cheap."""

import sys
import warnings
from collections.abc import Callable
from types import FrameType
from typing import Any

from propgrade.kit.failures import Raised
from propgrade.kit.subjects import Invoke
from propgrade.kit.trial import call_copying


class TooLong(BaseException):
    pass


class Candidates:
    def __init__(self, variables: dict[str, Any]) -> None:
        self.variables = variables
        self.loaded: dict[int, str] = {}
        self.allowance: int | None = None
        self.lines: list[tuple[str, int]] = []

    def load(self, definitions: list[str], allowance: int | None) -> bool:
        """Runs those that differ from last time, and any later one that may hold on to them."""
        self.allowance, self.lines, is_stale = allowance, [], False
        warnings.simplefilter("ignore")
        for index, text in enumerate(definitions):
            if self.loaded.get(index) != text or (is_stale and not text.startswith("def ")):
                self.loaded[index], is_stale = "", True
                try:
                    exec(compile(text, f"<candidate {index}>", "exec"), self.variables)
                except Exception:
                    return False
                self.loaded[index] = text
        return True

    def lines_run(self) -> list[tuple[int, int]]:
        """Since the last load, by definition and number, with the latest last."""
        latest = reversed(dict.fromkeys(reversed(self.lines)))
        return [(int(file[11:-1]), number) for file, number in latest]

    def counting(self, function: Callable[..., Any]) -> Invoke:
        lines, most = self.lines, len(self.lines) + (self.allowance or 0)

        def count(frame: FrameType, event: str, _: Any) -> Any:
            if event == "line":
                lines.append((frame.f_code.co_filename, frame.f_lineno))
                if len(lines) > most:
                    raise TooLong
            return count

        def enter(frame: FrameType, *_: Any) -> Any:
            return count if frame.f_code.co_filename.startswith("<candidate") else None

        def invoke(args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple[Any, list[int]]:
            sys.settrace(enter)
            try:
                return call_copying(function, args, kwargs)
            except BaseException as error:
                raise Raised(type(error).__name__, "") from None
            finally:
                sys.settrace(None)

        return invoke
