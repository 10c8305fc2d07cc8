"""Finds the loop that keeps a call from ending. It counts lines, so it always finds the same."""

import linecache
import sys
from collections.abc import Callable
from types import FrameType
from typing import Any

from propgrade.grading.sandbox.inside.obstacles import is_theirs
from propgrade.kit.failures import EndlessLoop
from propgrade.kit.subjects import Invoke
from propgrade.kit.trial import call_here

LINES = 6000  # that one call may run


class Enough(BaseException):
    pass


def stopping_at_a_loop(function: Callable[..., Any]) -> Invoke:
    """Raises EndlessLoop with the outermost `while` that still turns in the later half of the
    lines. A `for` ends, however slowly."""
    call = call_here(function, is_theirs)

    def invoke(args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple[Any, list[int]]:
        loops: set[tuple[int, int, str]] = set()  # by the depth of the call, and the indent
        count = 0

        def trace(frame: FrameType, event: str, _: Any) -> Any:
            nonlocal count
            if not is_theirs(file := frame.f_code.co_filename):
                return None
            if event == "line" and (count := count + 1) > LINES / 2:
                line = linecache.getline(file, frame.f_lineno).rstrip()
                if line.lstrip().startswith("while"):
                    loops.add((depth_of(frame), line.index("while"), line.strip()))
            if count > LINES:
                raise Enough
            return trace

        earlier = sys.gettrace()
        sys.settrace(trace)
        try:
            return call(args, kwargs)
        except Enough:
            raise EndlessLoop(min(loops)[2] if loops else "") from None
        finally:
            sys.settrace(earlier)

    return invoke


def depth_of(frame: FrameType | None) -> int:
    depth = 0
    while frame:
        frame, depth = frame.f_back, depth + 1
    return depth
