"""Whatever can change a mark is in a digest, so that a change to it regrades."""

import subprocess
import sys
from pathlib import Path

import pytest

from propgrade.model.bundle import store
from propgrade.model.course.folders import Course

LOADED = """import sys
import propgrade.build.assignment, propgrade.grading.worker
import propgrade.grading.sandbox.inside.server
for name, module in sys.modules.items():
    if name.partition(".")[0] == "propgrade":
        print(module.__file__)"""


def test_all_that_building_and_grading_import_is_in_the_engines_digest():
    run = subprocess.run([sys.executable, "-c", LOADED], capture_output=True, text=True, check=True)
    loaded = set(map(Path, run.stdout.splitlines()))
    assert len(loaded) > 50 and loaded <= set(store.deciding_files())


def test_a_new_or_moved_package_is_in_the_engines_digest(tmp_path, monkeypatch):
    files = [tmp_path / "elsewhere" / "deep" / "a.py", tmp_path / "loose.py", tmp_path / "cli/b.py"]
    for file in files:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.touch()
    monkeypatch.setattr(store, "ENGINE", tmp_path)
    assert store.deciding_files() == files[:2]


@pytest.mark.parametrize(
    ("line", "decides"),
    [
        ("title: Other", False),
        ("limits: {call_seconds: 2}", False),
        ("limits: {call_seconds: 3}", True),
        ("libraries: scipy", True),
        ("near_miss_percent: 50", True),
    ],
)
def test_which_settings_are_in_the_courses_digest(tmp_path, line, decides):
    def digest_with(more):
        (tmp_path / "course.yml").write_text(f"seed: 1\nassignments: [one]\n{more}")
        return store.course_digest(Course.at(tmp_path), "one", [])

    assert (digest_with(line) != digest_with("")) == decides
