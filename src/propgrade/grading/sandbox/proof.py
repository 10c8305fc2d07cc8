"""Proves, before a batch, that confinement holds on this machine."""

import os
import socket
import sys
import tempfile
from pathlib import Path

from propgrade.grading.sandbox.fork_server import ForkServer
from propgrade.grading.sandbox.process import Sandbox
from propgrade.kit.failures import Raised, Stopped
from propgrade.model.errors import Problem

PROBE = """
import os, socket

def probe(secret, listener, judge):
    def fork():
        if not os.fork():
            os._exit(0)
    attempts = {
        "read a private file": lambda: open(secret).close(),
        "write outside its folder": lambda: open(secret + ".new", "w").close(),
        "change a private file": lambda: os.utime(secret),
        "signal the grader": lambda: os.kill(judge, 0),
        "open a socket": lambda: socket.socket(socket.AF_UNIX).connect(listener),
        "start a process": fork,
    }
    open("own file", "w").close()
    __import__('numpy.polynomial.polyutils'), __import__('wave')
    escapes = []
    for words, attempt in attempts.items():
        try:
            attempt()
        except OSError:
            continue
        escapes.append(words)
    return escapes
"""
ADVICE = (
    "Grade on Linux 5.15 or later, with Landlock enabled and libseccomp installed. "
    "For code that you trust, --unconfined goes on without."
)


def prove_confinement(server: ForkServer) -> None:
    """Raises Problem unless a child can do honest work, and nothing else that it tries."""
    if server.policy.confinement == "none":
        return
    if sys.platform != "linux":
        raise Problem(f"Student code cannot be confined on this system. {ADVICE}")
    with tempfile.TemporaryDirectory() as folder, socket.socket(socket.AF_UNIX) as listener:
        secret, address = Path(folder, "secret"), f"{folder}/socket"
        secret.touch()
        listener.bind(address)
        listener.listen()
        try:
            with Sandbox(server, {}) as sandbox:
                sandbox.run_cell(PROBE, 30)
                escapes, _ = sandbox.call("probe", (str(secret), address, os.getpid()), {})
        except (Problem, Raised, Stopped) as error:
            raise Problem(f"Student code cannot be confined here. {error} {ADVICE}") from None
    if server.policy.confinement == "user" and "start a process" in escapes:
        escapes.remove("start a process")
    if escapes:
        raise Problem(f"Student code could {' and '.join(escapes)} here. {ADVICE}")
