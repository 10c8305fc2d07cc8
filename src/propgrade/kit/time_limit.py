"""Stops an endless loop in the student's own kernel. It uses no signal, which Windows lacks."""

import contextlib
import ctypes
import sys
import threading
import traceback
from collections.abc import Iterator
from types import FrameType


class TimeIsUp(BaseException):
    """Not an Exception, so that a student's `except Exception` lets it through."""


@contextlib.contextmanager
def stopped_after(seconds: float) -> Iterator[list[FrameType]]:
    """A second thread raises TimeIsUp in this one; again and again, if a bare `except` eats it.

    It gives a list, which gains the calls that were under way at half time.
    """
    target, done = threading.get_ident(), threading.Event()
    at_half_time: list[FrameType] = []

    def watch() -> None:
        wait = seconds / 2
        if not done.wait(wait):
            stack = traceback.walk_stack(sys._current_frames()[target])
            at_half_time.extend(frame for frame, _ in stack)
        while not done.wait(wait):
            stop = ctypes.pythonapi.PyThreadState_SetAsyncExc
            stop(ctypes.c_ulong(target), ctypes.py_object(TimeIsUp))
            wait = 0.05

    watcher = threading.Thread(target=watch, daemon=True)
    try:
        with contextlib.suppress(RuntimeError):  # a Python without threads goes unwatched
            watcher.start()
        yield at_half_time
    finally:
        done.set()
        if watcher.is_alive():
            watcher.join()
