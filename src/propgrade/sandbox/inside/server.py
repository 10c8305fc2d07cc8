"""The fork server. It loads the libraries once and forks a child for each submission.

A fork inherits memory and open files, so this process never receives anything but a socket, a
folder's name, libraries' names and the public support files.
"""

import contextlib
import gc
import os
import signal
import socket
import sys
import traceback
import types
from pathlib import Path

import msgspec

from propgrade.sandbox.inside.isolation import Isolation
from propgrade.sandbox.inside.kernel import Kernel, import_early
from propgrade.sandbox.policy import OUT_OF_MEMORY, Policy
from propgrade.sandbox.scratch import remove_tree


def serve(control: socket.socket, policy: Policy, root: Path) -> None:
    """Obeys one-line orders until the judge closes the line or dies."""
    isolation, kernel = Isolation(policy, root), Kernel()
    children: set[int] = set()
    control.sendall(b"0\n")
    try:
        while True:
            order, handles, _, _ = socket.recv_fds(control, 4096, 1)
            verb, _, argument = order.decode().partition(" ")
            if verb == "fork":
                gc.freeze()  # or the child's collector would copy every page
                if not (reply := os.fork()):
                    control.close()
                    live(socket.socket(fileno=handles[0]), root / argument, isolation, kernel)
                os.close(handles[0])
                children.add(reply)
            elif verb == "kill":
                reply = kill(int(argument))
                children.remove(int(argument))
            elif verb == "load":
                file, *libraries = argument.split()
                import_early(libraries)
                reply = preload(root / file)
            else:
                return
            control.sendall(b"%d\n" % reply)
    finally:
        for child in children:
            kill(child)


def live(line: socket.socket, scratch: Path, isolation: Isolation, kernel: Kernel) -> None:
    """The whole life of a child."""
    status = 1
    try:
        os.setpgid(0, 0)
        os.chdir(scratch)
        for standard in range(3):
            os.dup2(null := os.open(os.devnull, os.O_RDWR), standard)
            os.close(null)
        isolation.enter(scratch)
        kernel.serve(line, scratch)
    except MemoryError:
        status = OUT_OF_MEMORY
    finally:
        os._exit(status)


def kill(child: int) -> int:
    for send in os.killpg, os.kill:
        with contextlib.suppress(OSError):
            send(child, signal.SIGKILL)
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


def preload(file: Path) -> int:
    """Imports a support file, so that no child has to compile it."""
    module = sys.modules[file.stem] = types.ModuleType(file.stem)
    module.__file__ = file.name
    exec(compile(file.read_bytes(), file.name, "exec"), vars(module))
    return 0


if __name__ == "__main__":
    _, handle, folder, policy_json = sys.argv
    del sys.argv[1:]
    scratch_root = Path(folder)
    try:
        settings = msgspec.json.decode(policy_json, type=Policy)
        with contextlib.suppress(ConnectionError):
            serve(socket.socket(fileno=int(handle)), settings, scratch_root)
    except Exception:
        traceback.print_exc()
    finally:
        remove_tree(scratch_root)
        os._exit(0)
