"""Each assignment of course.yml, in a fresh course: releases, kernels, grades, audit, demos."""

import ast
import json
import os
import re
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
import yaml

from propgrade.author.leaks import holds_code
from propgrade.kit.syntax import names_bound
from propgrade.model.bundle.store import stored_bundle
from propgrade.model.course.folders import Course
from propgrade.model.files import read_tree
from tests.engine.harness import REPOSITORY, Classroom

SETTINGS = yaml.safe_load((REPOSITORY / "course.yml").read_text())
IDS = [entry["id"] for entry in SETTINGS["assignments"]]
ONLY_THE_BASICS = """
import sys
class Barred:
    def find_spec(self, name, *_):
        if name.partition(".")[0] in ("propgrade", "hypothesis", "sklearn", "reference", "graders"):
            raise ImportError(name)
sys.meta_path.insert(0, Barred())
"""


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    base = tmp_path_factory.mktemp("whole")
    Classroom(base).run("init", "course")
    room = Classroom(base / "course", all_cores=True)
    fresh = yaml.safe_load((room.root / "course.yml").read_text())["seed"]
    assert fresh != SETTINGS["seed"]
    room.edit("course.yml", str(fresh), str(SETTINGS["seed"]))
    room.run("build")
    return room


def answers(name):
    """What was written from the release alone, by name."""
    text = (REPOSITORY / "tests" / "answers" / f"{name}.py").read_text()
    nodes = [n for n in ast.parse(text).body if not isinstance(n, ast.Import | ast.ImportFrom)]
    return {name: ast.get_source_segment(text, n) for n in nodes for name in names_bound(n)}


def executed(room):
    """Runs the untouched and then the solved notebook, in a kernel that has nothing of ours."""
    from nbclient import NotebookClient
    from nbformat import reads, v4

    folder = room.folder("right")
    files = [room.folder(s) / f"{room.assignment}.ipynb" for s in ("untouched", "right")]
    runs = [reads(file.read_text(), 4).cells for file in files]
    notebook = v4.new_notebook()
    notebook.cells = [v4.new_code_cell(ONLY_THE_BASICS), *runs[0], *runs[1]]
    client = NotebookClient(notebook, timeout=120, resources={"metadata": {"path": folder}})
    client.execute(env={k: v for k, v in os.environ.items() if k != "MPLBACKEND"})
    return [[output for cell in cells for output in cell.get("outputs", [])] for cells in runs]


def text_of(outputs):
    return "".join(output.get("text", "") for output in outputs)


def hand_in(room, student, sources):
    shutil.copytree(
        room.root / "release" / room.assignment, room.folder(student), dirs_exist_ok=True
    )
    room.submit(student, room.notebook(answers=sources))


@pytest.mark.parametrize("name", IDS)
def test_a_release_runs_in_a_real_kernel(course, name):
    room = Classroom(course.root, name)
    hand_in(room, "right", answers(name))
    hand_in(room, "untouched", {})
    before, outputs = executed(room)
    printed = text_of(outputs)
    assert [output for output in outputs if output.get("name") == "stderr"] == []
    passes = printed.count("public checks pass") + printed.count("That is the right form")
    assert passes == len(answers(name)) and "✗" not in printed
    figures = sum("image/png" in output.get("data", {}) for output in outputs)
    assert figures >= (1 if name == "project" else 3)  # whose main figure is the student's to draw
    assert len(re.findall(r"(?m)^\w+: (?:\w+ is )?not attempted", text_of(before))) == len(
        answers(name)
    )


def test_right_answers_earn_everything_and_a_mistake_costs_its_exercise_alone(course):
    rooms = [Classroom(course.root, name) for name in IDS]
    for room in rooms:
        right, name = answers(room.assignment), room.assignment
        first = next(iter(right))
        hand_in(room, "right", right)
        hand_in(room, "untouched", {})
        hand_in(room, "mistaken", right | {first: f"def {first}(*args, **kwargs): return args[0]"})
        room.submit("model", (room.root / "source" / name / f"{name}.ipynb").read_bytes())
    course.run("grade")
    for room in rooms:
        bundle, scores = stored_bundle(Course.at(room.root), room.assignment), room.scores()
        full = {cell.id[:-6]: cell.points for cell in bundle.cells if cell.role == "tests"}
        assert len(full) >= 3 and full.keys() == answers(room.assignment).keys()
        assert scores["right"] == scores["model"] == full
        assert scores["untouched"] == dict.fromkeys(full, 0)
        assert scores["mistaken"] == full | {next(iter(answers(room.assignment))): 0}


def test_no_release_gives_away_any_assignments_solution(course):
    bundles = [stored_bundle(Course.at(course.root), name) for name in IDS]
    for bundle in bundles:
        folder = course.root / "release" / bundle.assignment
        data = {"data/digits.csv", "data/README.md", "images/held_out.svg"}
        expected = {f"{bundle.assignment}.ipynb", bundle.support_file}
        assert read_tree(folder).keys() == expected | (data if folder.name == "project" else set())
        cells = json.loads((folder / f"{bundle.assignment}.ipynb").read_text())["cells"]
        release = bundle.support + "".join(cell["source"] for cell in cells)
        solutions = {name: e.solution for other in bundles for name, e in other.exercises.items()}
        assert [name for name, source in solutions.items() if holds_code(release, source)] == []


def test_the_audit_passes(course):
    assert "The audit passed" in course.run("audit", "--first-seed", "1")


def test_every_demo_writes_its_slides(course):
    with ThreadPoolExecutor(2) as pool:
        printed = list(pool.map(lambda name: course.run("demo", name, "--out", name), IDS))
    assert all(".png" in output for output in printed)
    for name in "perceptron", "lms", "selection", "hebbian":
        assert list((course.root / name).glob("*.html"))
    assert "η = 0.05" in course.run("demo", "lms", "--eta", "0.05", "--out", "again")
    assert "must be" in course.run("demo", "lms", "--eta", "-1", "--out", "again", fails=True)
