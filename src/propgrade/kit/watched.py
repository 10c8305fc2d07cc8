"""A student's function as their own check calls it: timed, and with its prints kept."""

import contextlib
import io
import linecache
import traceback
from collections.abc import Callable
from types import FrameType
from typing import Any

from propgrade.kit.failures import Stopped
from propgrade.kit.handout import is_students_file
from propgrade.kit.time_limit import TimeIsUp, stopped_after
from propgrade.kit.trial import call_here
from propgrade.kit.wording import clip


class KeptPrints(io.StringIO):
    """Keeps only the start, since a loop may print for ever."""

    def write(self, text: str) -> int:
        super().write(text[: max(0, 4000 - self.tell())])
        return len(text)

    def lines(self, most: int = 12) -> list[str]:
        lines = [clip(line, 200) for line in self.getvalue().splitlines()]
        return lines if len(lines) <= most else [*lines[:most], "…"]


class WatchedFunction:
    def __init__(self, function: Callable[..., Any], seconds: float) -> None:
        self.invoke, self.seconds = call_here(function, is_students_file), seconds
        self.prints = KeptPrints()

    def __call__(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple[Any, list[int]]:
        try:
            with (
                contextlib.redirect_stdout(self.prints),
                contextlib.redirect_stderr(self.prints),
                stopped_after(self.seconds) as at_half_time,
            ):
                return self.invoke(args, kwargs)
        except TimeIsUp as stop:
            cause = f"It was still running after {self.seconds:g} s. Does a loop end?"
            cause += where_it_looped(stop, at_half_time)
        except KeyboardInterrupt:
            cause = "It was still running when you interrupted it. Does a loop end?"
        except MemoryError:
            cause = "It ran out of memory."
        raise Stopped(cause)


def where_it_looped(stop: TimeIsUp, at_half_time: list[FrameType]) -> str:
    """The innermost call that lasted. Those around it only wait, and those inside it do end."""
    for frame, number in reversed(list(traceback.walk_tb(stop.__traceback__))):
        code = frame.f_code
        if frame in at_half_time and is_students_file(code.co_filename):
            line = linecache.getline(code.co_filename, number or frame.f_lineno or 0).strip()
            return f"\nIt never left your {code.co_name}. It was at: {clip(line, 200)}"
    return ""
