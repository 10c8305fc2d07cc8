"""A report follows from the bundle and the submission alone, and every view from the report."""

import base64
import json
import shutil
import sys

import psutil
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from propgrade.grading import grade as grading
from propgrade.grading.cores import quotas
from propgrade.grading.sandbox import meter
from propgrade.grading.sandbox.fork_server import ForkServer
from propgrade.grading.sandbox.process import Sandbox
from propgrade.grading.worker import Worker
from propgrade.kit.failures import Stopped
from propgrade.model.bundle.store import stored_bundle
from propgrade.model.course.folders import Course
from propgrade.model.policy import Policy
from propgrade.model.submission.files import Submission
from tests.engine.harness import FULL, RIGHT, WRONG_MEDIAN, cell_named
from tests.engine.untidy import untidy_notebook

GUESS = "def best(score, n):\n    return max(range(n), key=score) if {} < 0.97 else -1"
LUCK = [
    "random.random()",
    "random.Random().random()",
    "random.SystemRandom().random()",
    "np.random.default_rng().random()",
    "os.urandom(1)[0] / 256",
    "uuid.uuid4().int % 100 / 100",
]
MEDDLING = [
    "np.sort = np.argmax = None",
    "import averages_support\naverages_support.check = open('averages_support.py', 'w')",
    "import builtins; builtins.sorted = list",
]
PNG = base64.b64encode(b"\x89PNG, or so it starts").decode()


@pytest.fixture(scope="module")
def opened(new_toy):
    toy = new_toy()
    notebooks = [toy.notebook("import os, random, uuid", best=GUESS.format(x)) for x in LUCK]
    notebooks += [toy.notebook(source) for source in MEDDLING]
    notebooks += [untidy_notebook(toy, seed, seed % 2) for seed in range(4)]
    work = [Submission("s", {"averages.ipynb": json.dumps(n).encode()}) for n in notebooks]
    course = Course.at(toy.root)
    task = stored_bundle(course, "averages"), course.policy("landlock")
    modules, path = dict(sys.modules), list(sys.path)
    with Worker() as one, Worker() as other:
        one.open(*task)
        other.open(*task, preloads=False)
        yield work, [one.grade(submission) for submission in work], (one, other)
    sys.path[:] = path
    for name in [n for n in sys.modules if n.startswith(("graders", "reference", "assignments"))]:
        del sys.modules[name]
    sys.modules.update(modules)


def verdicts(report):
    return report.exercises, report.scores, report.notes, report.holds


@settings(max_examples=8, derandomize=True, deadline=None, database=None)
@given(st.lists(st.tuples(st.integers(0, 12), st.integers(0, 1)), min_size=4, max_size=6))
def test_a_report_is_the_same_in_any_class_in_any_order_on_any_worker(opened, turns):
    work, first, workers = opened
    assert {report.exercises[2].is_full for report in first} == {True, False}
    for student, worker in turns:
        assert verdicts(workers[worker].grade(work[student])) == verdicts(first[student])


def test_a_batch_does_not_blur_which_case_failed_or_hung(opened, toy_template):
    _, _, (worker, _) = opened
    late = RIGHT["median"].replace("v =", "while len(values) > 3: pass\n    v =")
    reports = []
    for source in late, late.replace("pass", "return 99"), late.replace(") / 2", ") / 2 + 99"):
        script = Submission("s", {"averages.py": source.encode()})
        reports.append(worker.grade(script).exercises[0].verdicts[0])
    hung, failed, failed_first = reports
    assert (hung.status, failed.status) == ("stopped", "fail") and hung.tried == failed.tried > 4
    assert (failed_first.status, failed_first.tried) == ("fail", 1)


def test_an_engine_failure_keeps_the_marks_and_is_tried_again(toy, tmp_path):
    toy.submit("ada", toy.notebook())
    toy.run("grade")
    toy.submit("bob", toy.notebook())
    broken = (
        f"import {grading.__name__} as g, propgrade.cli as c; g.NotebookGrader = None; c.main()"
    )
    output = toy.shell(sys.executable, "-c", broken, "grade", "--force", fails=True)
    assert "ada keeps the earlier marks" in output and toy.scores()["ada"] == FULL
    assert toy.exported()["bob"]["status"] == "ungraded"
    assert "ulimit -v" in toy.shell("sh", "-c", "ulimit -v 330000; propgrade grade", fails=True)
    assert "1 graded" in toy.run("grade") and toy.scores() == {"ada": FULL, "bob": FULL}


def test_views_come_from_the_report_and_reading_writes_nothing(toy):
    slow = "import time; time.sleep(60)"
    notebook = toy.notebook(slow, median=WRONG_MEDIAN, why_median="Outliers.")
    cell_named(notebook, "spread")["outputs"] = [
        {"output_type": "stream", "name": "stdout", "text": ["mine\n", "x" * 10**6]},
        {"output_type": "display_data", "data": {"image/png": PNG}},
        {"output_type": "display_data", "data": {"text/html": "<table><td onclick=x>7</table>"}},
    ]
    toy.submit("ada", notebook)
    toy.run("grade")
    page, row = toy.feedback("ada"), toy.exported()["ada"]
    saved = page.partition("your own saved outputs")[2]
    assert PNG in saved and "<td>7</td>" in saved and "[output cut]" in saved and len(page) < 10**5
    assert "did not finish" not in page  # no mark depends on the sleeping cell, so it never ran

    (toy.folder("ada", "autograded") / "averages.ipynb").write_text('{"cells": [{"source": []}]}')
    shutil.rmtree(toy.root / "feedback")
    files = {f: f.read_bytes() for f in toy.root.rglob("*") if f.is_file()}
    shown = json.loads(toy.run("show", "averages", "ada", "--json"))["exercises"]
    assert [shown[0][key] for key in ("name", "score", "points")] == ["median", 0, 5]
    assert toy.exported()["ada"] == row
    assert {f: f.read_bytes() for f in toy.root.rglob("*") if f.is_file()} == files
    toy.run("feedback")
    assert toy.feedback("ada") == page
    assert "Outliers." in (toy.folder("ada", "autograded") / "averages.ipynb").read_text()


def test_a_sleeper_is_stopped_where_every_process_is_called_running(monkeypatch):
    monkeypatch.setattr(psutil.Process, "status", lambda self: psutil.STATUS_RUNNING)
    monkeypatch.setattr(meter, "SLEEP_ALLOWANCE", 0.2)
    with ForkServer(Policy("none")) as server, Sandbox(server, {}) as sandbox:
        assert "slept" in sandbox.run_cell("import time; time.sleep(20)", 0.2).stopped


def test_the_judges_time_is_not_the_students():
    def slow(_):
        return sum(range(2_000_000))

    with ForkServer(Policy("none")) as server, Sandbox(server, {}) as sandbox:
        sandbox.run_cell("def f(g): return [g(i) for i in range(8)]", 5)
        sandbox.meter.allow(0.08)
        try:
            assert len(sandbox.call("f", (slow,), {})[0]) == 8
        except Stopped as stop:
            pytest.fail(str(stop))


def test_odd_library_folders_work_confined(tmp_path, monkeypatch):
    (site := tmp_path / "site-packages").mkdir()
    (site / "pathlib.py").write_text("raise ImportError('an old backport')")
    (tmp_path / "libmine.so.1").write_text("a library")
    (tmp_path / "notes.txt").write_text("a secret")
    monkeypatch.setattr(sys, "path", [*sys.path, str(site)])
    monkeypatch.setenv("LD_LIBRARY_PATH", str(tmp_path))
    with ForkServer(Policy("landlock")) as server, Sandbox(server, {}) as sandbox:
        opened = [f"open({str(tmp_path / name)!r})" for name in ("libmine.so.1", "notes.txt")]
        errors = [sandbox.run_cell(source, 5).error[:15] for source in opened]
    assert errors == ["", "PermissionError"]


def test_a_cgroups_quota_is_found_in_either_version(tmp_path):
    files = {
        "proc/self/cgroup": "0::/jobs/ours\n3:cpu:/old\n",
        "sys/fs/cgroup/jobs/ours/cpu.max": "max 100000",
        "sys/fs/cgroup/jobs/cpu.max": "150000 100000",
        "sys/fs/cgroup/cpu/old/cpu.cfs_quota_us": "300000",
        "sys/fs/cgroup/cpu/old/cpu.cfs_period_us": "100000",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert sorted(quotas(tmp_path)) == [1.5, 3]
