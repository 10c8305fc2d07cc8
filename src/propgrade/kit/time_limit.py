"""Stops an endless loop in the student's own kernel. It uses no signal, which Windows lacks."""

import contextlib
import ctypes
import threading
from collections.abc import Iterator


class TimeIsUp(BaseException):
    """Not an Exception, so that a student's `except Exception` lets it through."""


@contextlib.contextmanager
def stopped_after(seconds: float) -> Iterator[None]:
    """A second thread raises TimeIsUp in this one; again and again, if a bare `except` eats it."""
    target, done = ctypes.c_ulong(threading.get_ident()), threading.Event()

    def watch() -> None:
        wait = seconds
        while not done.wait(wait):
            ctypes.pythonapi.PyThreadState_SetAsyncExc(target, ctypes.py_object(TimeIsUp))
            wait = 0.05

    watcher = threading.Thread(target=watch, daemon=True)
    try:
        with contextlib.suppress(RuntimeError):  # a Python without threads goes unwatched
            watcher.start()
        yield
    finally:
        done.set()
        if watcher.is_alive():
            watcher.join()
