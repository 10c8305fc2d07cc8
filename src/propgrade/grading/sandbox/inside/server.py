"""The fork server's own process.

A fork inherits memory and open files, so this process never receives anything but the policy,
libraries' names, and for each child a socket and a folder's name.
"""

import contextlib
import gc
import importlib.util
import os
import signal
import socket
import subprocess
import sys
import traceback
from pathlib import Path

import msgspec

from propgrade.grading.sandbox.inside.isolation import Isolation
from propgrade.grading.sandbox.inside.kernel import Kernel
from propgrade.grading.sandbox.scratch import remove_tree
from propgrade.model.policy import OUT_OF_MEMORY, Policy


def main(handle: int) -> None:
    sys.argv[:] = [""]
    control, root = socket.socket(fileno=handle), Path.cwd()
    try:
        with control.makefile("rb") as first:
            policy, libraries = msgspec.json.decode(first.readline(), type=tuple[Policy, list[str]])
        with contextlib.suppress(ConnectionError):
            serve(control, root, Isolation(policy, root, font_list()), Kernel(policy, libraries))
    except Exception:
        traceback.print_exc()
        control.shutdown(socket.SHUT_WR)
        while control.recv(4096):  # the judge needs its own folder until it has heard
            pass
    finally:
        remove_tree(root.parent)
        os._exit(0)


def font_list() -> list[Path]:
    """Matplotlib's list of fonts is slow to make, so children read one that is kept for them."""
    library = importlib.util.find_spec("matplotlib")
    version = os.stat(library.origin).st_mtime_ns if library and library.origin else 0
    folder = Path(os.environ["MPLCONFIGDIR"], f"fonts-{version}")
    os.environ["MPLCONFIGDIR"] = str(folder)
    if not any(folder.glob("*.json")):
        subprocess.run([sys.executable, "-c", "import matplotlib.font_manager"], check=False)
    return list(folder.glob("*.json"))


def serve(control: socket.socket, root: Path, isolation: Isolation, kernel: Kernel) -> None:
    """Obeys one-line orders until the judge closes the connection or dies."""
    children: set[int] = set()
    gc.freeze()  # or each child's collector would copy every page
    control.sendall(b"0\n")
    try:
        while True:
            order, handles, _, _ = socket.recv_fds(control, 4096, 1)
            verb, _, argument = order.decode().partition(" ")
            if verb == "fork":
                if not (reply := os.fork()):
                    control.close()
                    run_child(socket.socket(fileno=handles[0]), root / argument, isolation, kernel)
                os.close(handles[0])
                children.add(reply)
            elif verb == "kill":
                reply = kill(int(argument))
                children.remove(int(argument))
            else:
                return
            control.sendall(b"%d\n" % reply)
    finally:
        for child in children:
            kill(child)


def run_child(
    connection: socket.socket, scratch: Path, isolation: Isolation, kernel: Kernel
) -> None:
    status = 1
    try:
        os.setpgid(0, 0)
        os.chdir(scratch)
        for standard in range(3):
            os.dup2(null := os.open(os.devnull, os.O_RDWR), standard)
            os.close(null)
        isolation.enter(scratch)
        kernel.serve(connection, str(scratch))
    except MemoryError:
        status = OUT_OF_MEMORY
    finally:
        os._exit(status)


def kill(child: int) -> int:
    for send in os.killpg, os.kill:
        with contextlib.suppress(OSError):
            send(child, signal.SIGKILL)
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
