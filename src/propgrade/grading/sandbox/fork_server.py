"""The judge's handle on a fork server: a process that loads libraries once, and forks children."""

import os
import socket
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Self

import msgspec

from propgrade.model.errors import Problem
from propgrade.model.policy import Policy, library_paths

# These describe the machine's libraries. The rest of the grader's environment stays out.
KEPT_VARIABLES = ("LD_LIBRARY_PATH", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")
ONE_THREAD = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "POLARS_MAX_THREADS")
KEPT_MEMORY = 16 << 20  # bytes: freed arrays are used again, as fresh pages are slow to get
# The installed paths go last, so that an old backport among them cannot hide the standard library.
START = """import sys
sys.path[:0] = filter(None, sys.argv[2:3])
sys.path += [path for path in sys.argv[3:] if path not in sys.path]
from propgrade.grading.sandbox.inside.server import main
main(int(sys.argv[1]))"""


class ForkServer:
    """It loads `libraries` while the caller goes on."""

    def __init__(self, policy: Policy, libraries: Sequence[str] = ()) -> None:
        self.policy = policy
        base = Path(tempfile.mkdtemp(prefix="propgrade-")).resolve()  # the server removes it
        self.root, self.private = base / "scratch", base / "judge"  # the children's, and ours
        for folder, mode in (base, 0o711), (self.root, 0o711), (self.private, 0o700):
            folder.mkdir(exist_ok=True)
            folder.chmod(mode)
        self.control, theirs = socket.socketpair()
        self.replies = self.control.makefile("rb")
        self.is_ready = False
        self.log = tempfile.TemporaryFile()  # noqa: SIM115 - closed with the server
        paths = [policy.first_library, *library_paths()]
        with theirs:
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-c", START, str(theirs.fileno()), *paths],
                cwd=self.root,
                env=self.environment(),
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=self.log,
                stderr=self.log,
                start_new_session=True,
            )
        policy = msgspec.structs.replace(policy, secrets=(*policy.secrets, str(Path.home())))
        self.control.sendall(msgspec.json.encode((policy, libraries)) + b"\n")

    def environment(self) -> dict[str, str]:
        cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
        return {
            **{name: os.environ[name] for name in KEPT_VARIABLES if name in os.environ},
            **dict.fromkeys(ONE_THREAD, "1"),
            "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.defpath]),
            "HOME": str(self.root),
            "USER": "student",
            "LANG": "C.UTF-8",
            "PYTHONHASHSEED": "0",
            "MALLOC_ARENA_MAX": "1",
            **dict.fromkeys(["MALLOC_MMAP_THRESHOLD_", "MALLOC_TRIM_THRESHOLD_"], str(KEPT_MEMORY)),
            "JOBLIB_MULTIPROCESSING": "0",  # so that n_jobs runs in the one process
            "MPLBACKEND": "module://matplotlib_inline.backend_inline",
            "MPLCONFIGDIR": str(cache / "propgrade"),
            "NBGRADER_EXECUTION": "autograde",
        }

    def fork(self, folder: Path, connection: socket.socket) -> int:
        """The pid of a new child, confined to this folder under `root`."""
        if not self.is_ready:
            self.reply()
            self.is_ready = True
        socket.send_fds(self.control, [f"fork {folder.name}".encode()], [connection.fileno()])
        return self.reply()

    def kill(self, pid: int) -> int:
        """The child's exit status."""
        self.control.sendall(b"kill %d" % pid)
        return self.reply()

    def reply(self) -> int:
        if line := self.replies.readline():
            return int(line)
        self.log.seek(0)
        last_words = self.log.read().decode(errors="replace").strip().rpartition("\n")[2]
        raise Problem(f"The process that runs notebooks ended: {last_words or 'it was killed'}")

    def close(self) -> None:
        self.control.shutdown(socket.SHUT_RDWR)
        self.process.wait()
        for handle in self.replies, self.control, self.log:
            handle.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
