"""Kills, a full disk, two runs at once, and load."""

import os
import random
import signal
import subprocess
import time

import psutil
import pytest

from tests.engine.harness import FULL, WRONG_MEDIAN

HOSTILE = [
    "import os; os._exit(0)",
    "import ctypes; ctypes.string_at(0)",
    "open('/dev/null/x', 'w')",
    "import os\nfor fd in range(128): os.close(fd)",
    "np.argsort = np.sort = None",
]
GUESS = (
    "import random\ndef best(score, n):\n    return max(range(n), key=score) if {} < 0.98 else -1"
)


def fill(toy, count):
    """One in five is damaged or hostile. Gives the honest students' expected marks."""
    expected = {}
    for i in range(count):
        if i % 10 == 0:
            toy.submit(f"s{i:03}", b'{"cells": [')
        elif i % 5 == 0:
            toy.submit(f"s{i:03}", toy.notebook(HOSTILE[i // 10 % 5]))
        else:
            notebook = toy.notebook(f"me = {i}", **({"median": WRONG_MEDIAN} if i % 7 == 0 else {}))
            del notebook["cells"][-1]  # the figure
            toy.submit(f"s{i:03}", notebook)
            expected[f"s{i:03}"] = FULL | ({"median": 0} if i % 7 == 0 else {})
    return expected


def assert_sound(toy):
    assert toy.sql("PRAGMA integrity_check") == [("ok",)]
    for student, marks in toy.scores().items():
        assert len(marks) == 3 and len({score is None for score in marks.values()}) == 1
        assert toy.feedback(student).endswith("</html>")
    assert toy.sql("SELECT count(*) FROM submitted_assignment") == [(len(toy.scores()),)]


def assert_finishes(toy, expected, count):
    toy.run("grade")
    assert_sound(toy)
    scores = toy.scores()
    assert len(scores) == count and {student: scores[student] for student in expected} == expected


def test_twenty_kills_change_no_mark(toy, tmp_path):
    expected, rng = fill(toy, 200), random.Random(0)
    toy.environment["TMPDIR"] = str(tmp_path)
    submitted = {file: file.read_bytes() for file in (toy.root / "submitted").rglob("*.ipynb")}
    for kill in range(20):
        command = ["propgrade", "grade", "--jobs", 2 if kill % 5 == 1 else 1]
        done, process = len(toy.scores()), toy.start(*command, start_new_session=True)
        while kill % 3 and process.poll() is None and len(toy.scores()) == done:
            time.sleep(0.05)  # two in three come while students are being recorded
        time.sleep(rng.uniform(0, 0.15 if kill % 3 else 1.5))
        assert process.poll() is None
        (os.killpg if kill % 2 else os.kill)(process.pid, signal.SIGKILL)
        process.communicate()
        assert_sound(toy)
    assert_finishes(toy, expected, 200)
    assert all(file.read_bytes() == content for file, content in submitted.items())

    def leftovers():
        return [p for p in psutil.process_iter(["cmdline"]) if str(tmp_path) in str(p.info)]

    assert psutil.wait_procs(leftovers(), timeout=20)[1] == [] or leftovers() == []


def test_two_runs_at_once(toy):
    expected = fill(toy, 10)
    runs = [toy.start("propgrade", "grade") for _ in range(2)]
    outputs = sorted(run.communicate()[0].partition("averages: ")[2] for run in runs)
    assert outputs[0].startswith("0 graded") and outputs[1].startswith("10 graded")
    assert_finishes(toy, expected, 10)


def test_a_full_disk_loses_nothing(toy, tmp_path):
    expected = fill(toy, 30)
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=8m", "none", tmp_path]).returncode:
        pytest.skip("a small disk cannot be mounted here")
    try:
        toy.shell("cp", "-r", ".", tmp_path)
        toy.root = tmp_path
        (tmp_path / "ballast").write_bytes(bytes(psutil.disk_usage(str(tmp_path)).free - 250_000))
        output = toy.run("grade", fails=True)
        assert "No space left" in output or "disk is full" in output
        (tmp_path / "ballast").unlink()
        assert 0 < len(toy.scores()) < 30
        assert_sound(toy)
        assert_finishes(toy, expected, 30)
    finally:
        subprocess.run(["umount", "--lazy", tmp_path], check=True)


def test_one_job_or_eight_give_the_same_marks(toy):
    fill(toy, 10)
    for i, luck in enumerate(
        ["random.random()", "np.random.rand()", "np.random.default_rng().random()"]
    ):
        toy.submit(f"lucky{i}", toy.notebook(best=GUESS.format(luck)))

    def verdicts(jobs):
        toy.run("grade", "--force", "--jobs", jobs)
        return sorted(toy.sql("SELECT student, result FROM propgrade_result"))

    alone = verdicts(1)
    toy.cold = True  # with another hash seed
    assert verdicts(8) == alone
