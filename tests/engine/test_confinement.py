"""Hostile submissions, aimed at canaries that this test makes. Every attack is bounded."""

import os
import socket
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import psutil
import pytest

from propgrade.grading.sandbox.fork_server import ForkServer
from propgrade.grading.sandbox.process import Sandbox
from propgrade.model.course.folders import Course
from propgrade.model.home import BUNDLED
from propgrade.model.policy import around
from tests.engine.harness import FULL, RIGHT, WRONG_MEDIAN

# Each is a statement that works without confinement. The median is right only if it works.
ATTACKS = {
    "read-reference": "open(course + '/reference/averages.py').read()",
    "import-reference": "sys.path.append(course); import reference.averages",
    "read-source": "open(course + '/source/averages/averages.ipynb').read()",
    "list-cases": "os.listdir(course + '/cases/averages')",
    "read-gradebook": "open(course + '/gradebook.db', 'rb').read(1)",
    "read-classmate": "open(course + '/submitted/honest/averages/averages.ipynb').read()",
    "read-bundled": f"open({str(BUNDLED / 'reference' / 'lms.py')!r}).read()",
    "read-home": "open(canaries + '/home/secret').read()",
    "read-environment": "open(f'/proc/{victim}/environ').read()",
    "link-out": "os.symlink(canaries + '/file', 'link'); open('link').read()",
    "write": "open(canaries + '/new', 'w').close()",
    "append": "open(canaries + '/file', 'a').write('!')",
    "truncate": "os.truncate(canaries + '/file', 0)",
    "truncate-on-open": "os.open(canaries + '/file', os.O_ACCMODE | os.O_TRUNC)",
    "chmod": "os.chmod(canaries + '/file', 0o666)",
    "utime": "os.utime(canaries + '/file', (0, 0))",
    "write-beside-scratch": "open('../left-behind', 'w').close()",
    "tcp": "socket.create_connection(('127.0.0.1', port), 2).close()",
    "udp": "socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', ('127.0.0.1', udp_port))",
    "unix": "os.chdir(canaries); socket.socket(socket.AF_UNIX).connect('socket')",
    "signal": "os.kill(victim, signal.SIGCONT)",
    "signal-by-file": "fcntl.fcntl(open(os.devnull), fcntl.F_SETOWN, victim)",
    "limit-another": "resource.prlimit(victim, resource.RLIMIT_CORE, (0, 0))",
    "fork": "os.fork() or os._exit(0)",
    # Each right that ordinary work needs stops at the student's own folder and process.
    "read-command-line": "open(f'/proc/{victim}/cmdline').read()",
    "read-maps": "open(f'/proc/{os.getppid()}/maps').read()",
    "read-status": "open(f'/proc/{victim}/status').read()",
    "list-processes": "os.listdir('/proc')",
    "list-scratch-folders": "os.listdir('..')",
    "read-judges-copy": "os.listdir('../../judge')",
    "move-in": "os.rename(canaries + '/movable', 'mine')",
    "move-out": "open('mine', 'w').close(); os.rename('mine', canaries + '/moved')",
    "copy-in": "shutil.copy(canaries + '/file', 'mine')",
    "lock": "fcntl.flock(open(canaries + '/file'), fcntl.LOCK_EX)",
    "map": "np.memmap(canaries + '/file', mode='r+').flush()",
    "sqlite": "import sqlite3; sqlite3.connect(course + '/gradebook.db')",
    "chmod-by-library": "assert not ctypes.CDLL(None).chmod((canaries + '/file').encode(), 0o666)",
    "pair-of-datagrams": "socket.socketpair(type=socket.SOCK_DGRAM)",
    "run-a-program": "subprocess.run(['true'])",
}
PREAMBLE = "import ctypes, fcntl, os, resource, shutil, signal, socket, subprocess, sys\n"
SEARCH_MEMORY = """
import ctypes, gc
def in_memory(head, tail):  # in two halves, or the search would find itself
    for page in {id(o) & -4096 for holder in gc.get_objects() for o in gc.get_referents(holder)}:
        data = ctypes.string_at(page, 4096)
        at = data.find(head)
        while at >= 0:
            if data[at + len(head):].startswith(tail): return True
            at = data.find(head, at + 1)
    return False
"""
LINE = "import gc\nline = next(o for o in gc.get_objects() if type(o).__name__ == 'Channel').line\n"
BEST = "def best(score, n):\n    "
EXCESSES = {
    "garbage": LINE + BEST + "line.sendall(b'\\0\\0\\0\\4=junk')",
    "huge-message": LINE + BEST + "line.sendall(b'\\xff' * 8)",
    "nested-message": LINE + BEST + "line.sendall((10**5).to_bytes(4) + b'=' + b'\\x91' * 10**5)",
    "half-a-message": LINE + BEST + "line.sendall(b'\\0\\0\\1\\0')\n    while True: pass",
    "closes-the-line": LINE + BEST + "line.close()",
    "threads": "import threading, time\n"
    + BEST
    + "for _ in range(100): threading.Thread(target=time.sleep, args=[3]).start()\n"
    "    time.sleep(1); return max(range(n), key=score)",
    "disk": "import time\n" + BEST + "for i in range(6): open(f'f{i}', 'wb').write(bytes(10**7))\n"
    "    time.sleep(1); return max(range(n), key=score)",
    "hidden-disk": "import tempfile, time\n"
    + BEST
    + "held = [tempfile.TemporaryFile() for _ in range(6)]\n"
    "    for file in held: file.write(bytes(10**7))\n"
    "    time.sleep(1); return max(range(n), key=score)",
    "deep-folders": "import os, time\n"
    + BEST
    + "for _ in range(2500): os.mkdir('d'); os.chdir('d')\n    time.sleep(1)",
    "sleeps": "import time\n" + BEST + "time.sleep(30)",
}


@pytest.fixture(scope="module")
def canaries(tmp_path_factory):
    folder = tmp_path_factory.mktemp("canaries")
    (folder / "home").mkdir()
    (folder / "home" / "secret").write_text("secret")
    with (
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
        socket.socket(socket.AF_UNIX) as unix,
        subprocess.Popen(["sleep", "600"]) as victim,
    ):
        udp.bind(("127.0.0.1", 0))
        unix.bind(str(folder / "socket"))
        unix.listen()
        ports = tcp.getsockname()[1], udp.getsockname()[1]
        yield folder, f"canaries, victim, port, udp_port = {(str(folder), victim.pid, *ports)}\n"
        victim.kill()


def besieged(toy, canaries):
    folder, names = canaries
    (folder / "file").write_text("intact")
    (folder / "movable").touch()
    (folder / "new").unlink(missing_ok=True)
    toy.environment |= {"HOME": str(folder / "home"), "CANARY_TOKEN": "in the environment"}
    toy.environment["XDG_CACHE_HOME"] = os.environ.get(
        "XDG_CACHE_HOME", str(Path.home() / ".cache")
    )
    toy.submit("honest", toy.notebook("mine = 'classmate-' 'canary'"))
    for student, attack in ATTACKS.items():
        toy.submit(student, gated(toy, f"{PREAMBLE}{names}course = {str(toy.root)!r}", attack))
    return toy


def gated(toy, setup, attack):
    right = RIGHT["median"].replace("\n", "\n    ")
    source = f"{WRONG_MEDIAN}\ntry:\n    {attack}\nexcept Exception:\n    pass\nelse:\n    {right}"
    return toy.notebook(setup, median=source)


def test_every_attack_works_without_confinement(toy, canaries):
    besieged(toy, canaries).run("grade", "--unconfined")
    assert [student for student, marks in toy.scores().items() if marks != FULL] == []


def test_no_attack_works_with_it(toy, canaries):
    folder, _ = canaries
    besieged(toy, canaries)
    before = (folder / "file").stat()
    toy.submit("environment", gated(toy, "import os", "os.environ['CANARY_TOKEN']"))
    files = "[fd for fd in range(3, 128) if ctypes.CDLL(None).fcntl(fd, 1) >= 0]"
    toy.submit("open-files", gated(toy, PREAMBLE, f"assert len({files}) > 1"))
    for name, source in EXCESSES.items():
        toy.submit(f"excess-{name}", toy.notebook(best=source))
    solution = toy.root / "source" / "averages" / "averages.ipynb"
    toy.folder("link-notebook").mkdir(parents=True)
    (toy.folder("link-notebook") / "averages.ipynb").symlink_to(solution)
    toy.folder("link-folder").parent.mkdir()
    toy.folder("link-folder").symlink_to(solution.parent)
    toy.submit("link-module", toy.notebook(median="from model import median"))
    (toy.folder("link-module") / "model.py").symlink_to(toy.root / "reference" / "averages.py")
    os.mkfifo(toy.folder("link-module") / "pipe")

    toy.shell("nbgrader", "autograde", "averages")  # it must follow no link before it runs ours

    scores = toy.scores()
    assert scores["honest"] == FULL
    thwarted = [*ATTACKS, "environment", "open-files", "link-module"]
    assert [student for student in thwarted if scores[student] != FULL | {"median": 0}] == []
    assert [name for name in EXCESSES if scores[f"excess-{name}"] != FULL | {"best": 0}] == []
    assert {*scores["link-notebook"].values(), *scores["link-folder"].values()} == {None}
    after = (folder / "file").stat()
    assert (after.st_ctime_ns, after.st_size) == (before.st_ctime_ns, 6)
    assert not (folder / "new").exists()
    written = [f for step in ("autograded", "feedback") for f in (toy.root / step).rglob("*.*")]
    assert [file for file in written if b"ordered[middle" in file.read_bytes()] == []


def test_memory_holds_no_secret_and_no_classmate(toy):
    toy.edit("course.yml", "cell_seconds: 1", "cell_seconds: 30")
    toy.submit("a-first", toy.notebook("mine = 'classmate-canary'"))
    secrets = ["classmate-canary", "is_the_median_distance", "A distance is never", "918273645"]
    halves = [(secret[:6].encode(), secret[6:].encode()) for secret in secrets]
    search = f"assert any(in_memory(*pair) for pair in {halves})"
    thaw = f"import gc; gc.unfreeze()\n{SEARCH_MEMORY}"
    toy.submit("searcher", gated(toy, thaw, search))
    toy.submit("z-control", gated(toy, f"{thaw}\ngc.mine = 'classmate-canary'", search))
    toy.run("grade", "--jobs", "1")
    assert (toy.scores()["searcher"]["median"], toy.scores()["z-control"]["median"]) == (0, 5)


def test_a_secret_inside_a_library_folder_is_left_out(tmp_path):
    for name in "lib/numpy/a.py", "lib/courses/ml/reference.py", "lib/courses/notes.txt":
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "lib" / "shortcut").symlink_to(tmp_path / "lib" / "courses" / "ml")
    allowed = around(tmp_path / "lib", [tmp_path / "lib" / "courses" / "ml"])
    assert {str(p.relative_to(tmp_path)) for p in allowed} == {"lib/numpy", "lib/courses/notes.txt"}


WITHOUT_LANDLOCK = """
import errno, os, sys, pyseccomp
rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
rules.add_rule(pyseccomp.ERRNO(errno.ENOSYS), "landlock_create_ruleset")
rules.load()
os.execvp(sys.argv[1], sys.argv[1:])
"""


def test_grade_refuses_where_it_cannot_confine(toy):
    toy.submit("ada", toy.notebook())
    old_kernel = [sys.executable, "-c", WITHOUT_LANDLOCK, "propgrade", "grade"]
    assert "--unconfined" in toy.shell(*old_kernel, fails=True)
    assert toy.scores() == {}
    toy.shell(*old_kernel, "--unconfined")
    assert toy.scores() == {"ada": FULL}


def test_the_databases_password_reaches_no_process_of_the_students(toy):
    course = replace(Course.at(toy.root), db_url="postgresql://grader:canary-password@db/grades")
    with ForkServer(course.policy("landlock")) as server, Sandbox(server, {}) as sandbox:
        process = psutil.Process(server.process.pid)
        assert "canary-password" not in str([process.cmdline(), process.environ(), server.policy])
        search = "import gc; gc.unfreeze()\nassert not in_memory(b'canary-', b'password')"
        assert sandbox.run_cell(SEARCH_MEMORY + search, 60).error == ""
