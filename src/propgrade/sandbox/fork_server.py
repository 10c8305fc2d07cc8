"""The judge's handle on a fork server."""

import os
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Self

import msgspec

from propgrade.errors import Problem
from propgrade.sandbox.policy import Policy, library_paths

# These describe the machine's libraries. The rest of the grader's environment stays out.
KEPT_VARIABLES = ("LD_LIBRARY_PATH", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


class ForkServer:
    """Starts a fork server, which loads its libraries while the caller goes on."""

    def __init__(self, policy: Policy) -> None:
        self.policy = policy
        policy = msgspec.structs.replace(policy, secrets=(*policy.secrets, str(Path.home())))
        self.root = Path(tempfile.mkdtemp(prefix="propgrade-")).resolve()
        self.root.chmod(0o711)
        self.control, theirs = socket.socketpair()
        self.replies = self.control.makefile("rb")
        self.loaded: dict[str, str] = {}
        self.ready = self.proven = False
        self.log = tempfile.TemporaryFile()  # noqa: SIM115 - closed with the server
        command = [
            sys.executable,
            "-P",
            "-m",
            "propgrade.sandbox.inside.server",
            str(theirs.fileno()),
        ]
        with theirs:
            self.process = subprocess.Popen(
                [*command, self.root, msgspec.json.encode(policy).decode()],
                cwd=self.root,
                env=self.environment(),
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=self.log,
                stderr=self.log,
                start_new_session=True,
            )

    def environment(self) -> dict[str, str]:
        cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
        return {
            **{name: os.environ[name] for name in KEPT_VARIABLES if name in os.environ},
            **ONE_THREAD,
            "PATH": os.defpath,
            "HOME": str(self.root),
            "LANG": "C.UTF-8",
            "PYTHONPATH": os.pathsep.join(library_paths()),
            "PYTHONHASHSEED": "0",
            "MALLOC_ARENA_MAX": "1",
            "MPLBACKEND": "agg",
            "MPLCONFIGDIR": str(cache / "propgrade"),  # its list of fonts is slow to make
            "NBGRADER_EXECUTION": "autograde",
        }

    def folder(self) -> Path:
        """The parent's temporary folder, once the parent is ready."""
        if not self.ready:
            self.reply()
            self.ready = True
        return self.root

    def order(self, words: str, *handles: int) -> int:
        socket.send_fds(self.control, [words.encode()], handles)
        return self.reply()

    def reply(self) -> int:
        if line := self.replies.readline():
            return int(line)
        self.log.seek(0)
        last_words = self.log.read().decode(errors="replace").strip().rpartition("\n")[2]
        raise Problem(f"The process that runs notebooks ended: {last_words or 'it was killed'}")

    def preload(self, name: str, source: str, libraries: Iterable[str]) -> None:
        """Has every later child start with this public module and these libraries imported."""
        if self.loaded.get(name) != source:
            (self.folder() / name).write_text(source, "utf-8")
            self.order(" ".join(["load", name, *libraries]))
            self.loaded[name] = source

    def close(self) -> None:
        self.control.shutdown(socket.SHUT_RDWR)
        self.process.wait()
        for handle in self.replies, self.control, self.log:
            handle.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
