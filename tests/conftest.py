import fcntl
import os
import shutil
from pathlib import Path

import pytest

from propgrade.gradebook.database import create_gradebook
from tests.engine.harness import Classroom
from tests.engine.quick import QuickCourse

os.environ["PYTHONPATH"] = str(Path(__file__).parent / "engine" / "shadows")
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")
TOY = Path(__file__).parent / "engine" / "toy"
LIMITS = "limits:\n  call_seconds: 0.5\n  cell_seconds: 1\n  disk_mb: 20\n"


def pytest_collection_modifyitems(items):
    """The longest files start first."""
    items.sort(key=lambda item: not item.path.name.startswith(("test_whole", "test_nothing")))


@pytest.fixture(scope="session")
def toy_template(tmp_path_factory):
    """The starter course with two more exercises, built once for all test processes."""
    base = tmp_path_factory.getbasetemp()
    base = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base
    with (base / "toy.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        toy = Classroom(base / "toy", cold=True)
        if not toy.root.exists():
            Classroom(base).run("init", "toy", "--empty")
            toy.append("reference/averages.py", (TOY / "reference.txt").read_text())
            toy.append("graders/averages.py", (TOY / "graders.txt").read_text())
            toy.append("assignments/averages.md", (TOY / "lesson.txt").read_text())
            toy.append("course.yml", LIMITS)
            toy.edit("course.yml", "seed: ", "seed: 918273645 # ")
            toy.run("build")
    return toy.root


@pytest.fixture(scope="session")
def new_toy(toy_template, tmp_path_factory):
    return lambda: Classroom(shutil.copytree(toy_template, tmp_path_factory.mktemp("c") / "toy"))


@pytest.fixture
def toy(new_toy):
    return new_toy()


@pytest.fixture(scope="session")
def empty_gradebook(tmp_path_factory):
    create_gradebook(file := tmp_path_factory.mktemp("empty") / "gradebook.db", False)
    return file


@pytest.fixture
def quick(tmp_path, monkeypatch, empty_gradebook):
    return QuickCourse(tmp_path / "quick", monkeypatch, empty_gradebook)


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    path = next(filter(None, map(shutil.which, ("chromium", "google-chrome"))), None)
    if not path and not os.environ.get("CI"):
        pytest.skip("Chromium is not installed")
    quiet = [
        "--disable-background-networking",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    ]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=quiet)
