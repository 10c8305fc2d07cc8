import fcntl
import gc
import math
import os
import shutil
import sys
from contextlib import contextmanager
from pathlib import Path

# NumPy reads these as it loads.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")

import pytest

from propgrade.author.loading import course_modules
from propgrade.grading.cores import cores
from propgrade.record.gradebook.database import create_gradebook
from tests.engine.harness import Classroom, empty_course
from tests.engine.quick import QuickCourse

# The tests, and the Jupyter and nbgrader that they start, save time as `propgrade` itself does.
os.environ["PYTHONPATH"] = str(Path(__file__).parent / "engine" / "shadows")
sys.modules.setdefault("rfc3987_syntax", None)
os.environ["TZ"] = "UTC"  # which `init` gives each course
gc.set_threshold(50_000)

TOY = Path(__file__).parent / "engine" / "toy"
LIMITS = "limits:\n  call_seconds: 0.5\n  cell_seconds: 1\n  disk_mb: 20\n"
# These files start first, and the quick ones of tests/course last, so the workers end together.
LONGEST = """whole_course install laws_of_marking authoring jupyter practice nothing_lost released
    confinement kinds pure_grading classic term tensors marking_browser random_terms versions bonus
    submissions honest_work tutorial"""


def pytest_collection_modifyitems(items):
    places = {f"test_{name}": place for place, name in enumerate(LONGEST.split())}
    items.sort(
        key=lambda item: (places.get(item.path.stem, math.inf), item.path.parent.name == "course")
    )


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """With CI=true a skip is a failure, so that no test can stop running unnoticed."""
    report = yield
    if report.skipped and os.environ.get("CI") == "true":
        report.outcome, report.longrepr = "failed", f"CI allows no skip: {report.longrepr}"
        vars(report).pop("wasxfail", None)  # pytest would still count it as expected
    return report


pytest_make_collect_report = pytest_runtest_makereport  # a whole file can be skipped too


def pytest_collection_finish():
    gc.freeze()  # all that has been imported stays, so the collector need not visit it


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """One more than there are cores, since many tests wait on a server or a sleeping student."""
    return cores() + 1


@pytest.fixture(scope="module", autouse=True)
def bundled_course_restored():
    """A course that a test loads takes the place of the bundled one, which later files need."""
    bundled, path = {name: sys.modules[name] for name in course_modules()}, list(sys.path)
    yield
    for name in course_modules():
        del sys.modules[name]
    sys.modules.update(bundled)
    sys.path[:] = path


@pytest.fixture(scope="session")
def shared(tmp_path_factory):
    """A folder that all test processes share. `with shared(name) as path` has that path alone."""
    base = tmp_path_factory.getbasetemp()
    base = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base

    @contextmanager
    def locked(name):
        with (base / f"{name}.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield base / name

    return locked


@pytest.fixture(scope="session")
def toy_template(shared):
    """The starter course with two more exercises, built once for all test processes."""
    with shared("toy") as root:
        if not root.exists():
            empty_course(root, seed=918273645)
            toy = Classroom(root, cold=True)  # so its digests meet another hash seed later
            toy.append("reference/averages.py", (TOY / "reference.txt").read_text())
            toy.append("graders/averages.py", (TOY / "graders.txt").read_text())
            toy.append("assignments/averages.md", (TOY / "lesson.txt").read_text())
            toy.append("course.yml", LIMITS)
            toy.run("build")
    return root


@pytest.fixture(scope="session")
def new_toy(toy_template, tmp_path_factory):
    return lambda: Classroom(shutil.copytree(toy_template, tmp_path_factory.mktemp("c") / "toy"))


@pytest.fixture
def toy(new_toy):
    return new_toy()


@pytest.fixture(scope="session")
def empty_gradebook(shared):
    with shared("empty") as folder:
        if not (file := folder / "gradebook.db").exists():
            create_gradebook(file, False)
    return file


@pytest.fixture
def quick(tmp_path, monkeypatch, empty_gradebook):
    return QuickCourse(tmp_path / "quick", monkeypatch, empty_gradebook)


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    path = next(filter(None, map(shutil.which, ("chromium", "google-chrome"))), None)
    if not path:
        pytest.skip("Chromium is not installed")
    quiet = [
        "--disable-background-networking",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    ]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=quiet)
