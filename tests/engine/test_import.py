"""Imported masters, through the real commands. All students are simulated."""

import json
import subprocess
import sys

import pytest

from propgrade.model.files import read_tree, write_tree
from tests.engine import masters
from tests.engine.harness import cell_named, code, empty_course, markdown
from tests.engine.masters import shows

LOOP = (
    "def triangle(n):\n    total = 0\n    for k in range({}):\n        total += k\n    return total"
)
RIGHT = {
    "q1_a": "def triangle(n):\n    return n * (n + 1) // 2",
    "q2": "span = np.ptp(heights)",
    "q2-2": "drawn = np.random.randint(0, 1000)",
}
# One edit makes it pass both tests, though it is still wrong for most other numbers.
LUCKY = "def triangle(n):\n    return (13 * n - 21) // 2"
NB_RIGHT = {
    "mean": "def mean(values):\n    return sum(values) / len(values)",
    "small": "small = [*range(10)]",
    "count": "small = 10",
}
PROPERTIES = """\
from hypothesis import strategies as st
from propgrade.author import MasterFunction, TestCell

numbers = st.fixed_dictionaries({"values": st.lists(st.integers(0, 9), min_size=1)})
mean = MasterFunction("mean", given=numbers)
"""


def imported(folder, name, cells, files):
    write_tree(folder / "old", {file: text.encode() for file, text in files.items()})
    master = masters.save(folder / "old" / "My homework.ipynb", cells)
    room = empty_course(folder / "course", name)
    room.append("course.yml", "limits:\n  cell_seconds: 0.5\n")
    room.master, room.told = master, room.run("import", master, "--id", name)
    room.submit("solved", (room.root / "source" / name / f"{name}.ipynb").read_bytes())
    room.submit("blank", room.release())
    return room


def without_metadata(notebook):
    return {"cells": [{**cell, "metadata": {}, "id": ""} for cell in notebook["cells"]]}


def page_of(room, student):
    return (room.folder(student, "feedback") / f"{room.assignment}.html").read_text()


def report_of(room, student):
    return json.loads(room.run("show", room.assignment, student, "--json"))


@pytest.fixture(scope="module")
def otter(tmp_path_factory):
    room = imported(tmp_path_factory.mktemp("otter"), "sums", masters.OTTER, masters.OTTER_FILES)
    for student, changes in {
        "right": {},
        "chatty": {"q1_a": RIGHT["q1_a"].replace("return", "print(n); return")},
        "slip": {"q1_a": LOOP.format("1, n"), "q2": "span = heights.max()"},
        "hidden": {"q1_a": "def triangle(n):\n    return 3"},
        "lucky": {"q1_a": LUCKY},
        "endless": {"q1_a": "def triangle(n):\n    while True:\n        pass"},
        "library": {"q2": "from missing_library import spread\nspan = spread(heights)"},
    }.items():
        room.submit(student, room.notebook(answers=RIGHT | changes))
    bare = without_metadata(room.notebook(answers=RIGHT))
    bare["cells"] = [cell for cell in bare["cells"] if "run_tests" not in cell["source"]]
    room.submit("bare", bare)
    room.submit("another", {"cells": [code("import numpy as np\nanswer = 42")]})
    room.run("grade", "sums")
    return room


@pytest.fixture(scope="module")
def nbgrader(tmp_path_factory):
    folder = tmp_path_factory.mktemp("nbgrader")
    room = imported(folder, "means", masters.NBGRADER, masters.NBGRADER_FILES)
    room.submit("bare", without_metadata(room.notebook(answers=NB_RIGHT)))
    half = {"small": "small = [*range(5)]", "limit": "LIMIT = 5", "test_count-tests": ""}
    room.submit("half", room.notebook(answers=NB_RIGHT | half | {"count": "small = 5"}))
    by_heart = "def mean(values):\n    return {2: 2, 3: 3}.get(len(values), 0)"
    room.submit("by-heart", room.notebook(answers=NB_RIGHT | {"mean": by_heart}))
    room.run("grade", "means")
    room.plain_scores = room.scores()
    return room


def test_an_otter_masters_marks(otter):
    full = {"q1_a": 4, "q2": 2}
    assert otter.scores() | {"another": None} == {
        **dict.fromkeys(["solved", "right", "chatty", "bare"], full),
        "blank": {"q1_a": 0, "q2": 0},
        "slip": {"q1_a": 2.6, "q2": 0},
        "hidden": {"q1_a": 2, "q2": 2},
        "lucky": {"q1_a": 0, "q2": 2},
        "endless": {"q1_a": 0, "q2": 2},
        "library": {"q1_a": 4, "q2": 0},
        "another": None,
    }
    assert "worth 6 points. Your solution earns 6, and an untouched notebook 0." in otter.told
    assert otter.cell_scores()["blank"]["why"] == 0
    assert otter.cell_scores()["solved"]["why"] is None


def test_what_is_not_the_students_fault_waits_for_a_person(otter):
    assert report_of(otter, "library")["status"] == "held"
    assert "another assignment" in report_of(otter, "another")["ungradable"]


def test_a_repair_that_only_passes_the_tests_earns_nothing(otter):
    assert report_of(otter, "slip")["exercises"][0]["suspect_lines"] == ["for k in range(1, n):"]
    assert (13 * 2 - 20) // 2 == 3 and (13 * 10 - 20) // 2 == 55
    assert not report_of(otter, "lucky")["exercises"][0]["suspect_lines"]


def test_feedback_shows_the_failing_call_and_not_the_hidden_test(otter):
    page = page_of(otter, "hidden")
    assert "triangle(10)" in page and "returned 3" in page
    assert "- 13" not in page and "expected.txt" not in page_of(otter, "slip")
    assert "Your span is 181.0" in page_of(otter, "slip")


def test_the_release_holds_nothing_secret(otter, nbgrader):
    release = read_tree(otter.root / "release" / "sums")
    assert [*release] == ["heights.txt", "sums.ipynb", "sums_support.py"]
    for secret in "total +=", "triangle(10)", "175", "saved secret", "same sum", "otter":
        assert secret not in b"".join(release.values()).decode()
    release = read_tree(nbgrader.root / "release" / "means")
    assert [*release] == ["means.ipynb"]
    for secret in b"THREE", b"sum(values)", b"One point", b'range(LIMIT))"':
        assert secret not in release["means.ipynb"]


def test_students_run_the_public_tests_with_python_alone(otter):
    check = cell_named(otter.release(), "q1_a-tests")["source"]
    program = f"def triangle(n): return n\n{check}\ndef triangle(n): return 3\n{check}"
    command = [sys.executable, "-B", "-S", "-E", "-c", program]
    told = subprocess.check_output(command, cwd=otter.root / "release" / "sums", text=True)
    assert "Expected: 3\n    Got: 2\nq1_a: 0 of 1" in told
    assert told.endswith("q1_a: 1 of 1 public tests passed.\n")


def test_importing_again_loses_nothing(otter):
    before = read_tree(otter.root / "assignments"), (otter.root / "course.yml").read_text()
    otter.run("import", otter.master, "--id", "sums")
    other = masters.save(otter.master.with_name("other.ipynb"), masters.NBGRADER)
    for name in "sums", "averages", "Sums":
        assert "Nothing was changed" in otter.run("import", other, "--id", name, fails=True)
    plain = masters.save(other, [code("1")])
    assert "not a master" in otter.run("import", plain, "--id", "new", fails=True)
    assert before == (
        read_tree(otter.root / "assignments"),
        (otter.root / "course.yml").read_text(),
    )


def test_an_nbgrader_masters_marks(nbgrader):
    right = {"test_mean": 2, "test_small": 2, "test_count": 1, "test_bits": 0}
    assert nbgrader.plain_scores == {
        **dict.fromkeys(["solved", "bare", "by-heart"], right),
        "blank": dict.fromkeys(right, 0),
        "half": right | {"test_small": 1, "test_count": 0},
    }
    assert nbgrader.cell_scores()["blank"]["try"] is None


def test_a_test_that_the_solution_fails_is_named_and_holds_grades(nbgrader):
    assert (
        "cell 11: your solution fails the test test_bits, worth 1. AttributeError" in nbgrader.told
    )
    assert "your own solution fails" in report_of(nbgrader, "solved")["holds"][0]


def test_a_master_saved_without_outputs_pays_nobody_for_doing_nothing(tmp_path):
    solution = [code("def double(n):\n    return 2 * n  # SOLUTION")]
    cells = masters.question("name: q1", solution=solution, tests=[code("double(3)")])
    room = imported(tmp_path, "hw", cells, {})
    room.run("grade", "hw")
    assert room.scores()["blank"] == {"q1": 1}
    assert {row["status"] for row in room.exported().values()} == {"held"}


def untidy_notebooks(room):
    """Right answers, laid out in ways that work in Jupyter."""

    def changed(*moves, **sources):
        notebook = room.notebook(answers=NB_RIGHT | sources)
        for cell, below in moves:
            if cell in NB_RIGHT:
                notebook["cells"].remove(cell := cell_named(notebook, cell))
            at = notebook["cells"].index(cell_named(notebook, below)) + 1
            notebook["cells"].insert(at, code(cell) if isinstance(cell, str) else cell)
        return notebook

    test = cell_named(room.release(), "test_mean-tests")["source"]
    in_test = {"mean": "", "test_mean-tests": f"{NB_RIGHT['mean']}\n{test}\nassert False"}
    return {
        "in-test": changed(**in_test),
        "tries-in-test": changed(**{"test_mean-tests": f"mean = max\n{test}"}),
        "in-locked": changed(limit="LIMIT = 3\nends = 0, 10", small="small = [*range(*ends)]"),
        "below": changed((NB_RIGHT["mean"], "test_mean-tests"), mean=""),
        "moved": changed(("small", "test_small-tests")),
        "twice": changed((NB_RIGHT["mean"], "test_mean-tests"), mean="mean = max"),
    }


def test_an_answer_counts_wherever_it_worked_in_jupyter(tmp_path):
    room = imported(tmp_path, "means", masters.NBGRADER[:-2], masters.NBGRADER_FILES)
    notebooks = untidy_notebooks(room)
    for student, notebook in notebooks.items():
        room.submit(student, notebook)
    room.run("grade", "means")
    grades = {s: (row["score"], row["status"]) for s, row in room.exported().items()}
    assert grades.pop("twice")[1] == "held" and grades.pop("blank") == ("0", "graded")
    assert grades == dict.fromkeys(grades, ("5", "graded"))


def sums(start, *names):
    cells = [code(f"start = {start}")]
    for number, name in enumerate(names, 1):
        solution = [code(f"{name} = start * 2 + {len(name)}  # SOLUTION")]
        tests = [shows(name, str(start * 2 + len(name)))]
        asked = markdown(f"Work out `{name}`.")
        cells += masters.question(f"name: q{number}", asked, solution=solution, tests=tests)
    return cells


def test_editing_a_master_after_the_handout_marks_nobody_down(tmp_path):
    room = imported(tmp_path, "hw", sums(1, "a", "bb"), {})
    answers = {"q1": "a = start * 2 + 1", "q2": "bb = start * 2 + 2"}
    room.submit("early", room.notebook(answers=answers))
    masters.save(room.root / "assignments" / "hw.ipynb", sums(5, "a", "bb"))
    room.run("grade", "hw")
    assert room.scores()["early"] == {"q1": 1, "q2": 1}
    masters.save(room.root / "assignments" / "hw.ipynb", sums(5, "a", "new", "bb"))
    room.run("grade", "hw")
    assert "q2 is not in the notebook" in report_of(room, "early")["holds"][0]


def test_making_a_wrong_line_crash_is_no_repair(tmp_path):
    room = imported(tmp_path, "hw", sums(3, "a"), {})
    answer = "a = start * 2 + 1\nk = [start, start + 9]\na = k[1] ** 7 % 1000 / 13"
    room.submit("ada", room.notebook(answers={"q1": answer}))
    room.run("grade", "hw")
    near_miss = report_of(room, "ada")["exercises"][0].get("near_miss", {})
    assert not any("\n+" in change for change in near_miss.get("repair", [])), near_miss


def test_a_function_gains_properties_beside_the_test_cells(nbgrader):
    (nbgrader.root / "graders" / "means.py").write_text(
        f'{PROPERTIES}kept = TestCell("kept", 1, "assert LIMIT == 10")\n'
    )
    lesson = nbgrader.root / "assignments" / "means.ipynb"
    masters.save(lesson, [*masters.NBGRADER[:-2], code("# tests: kept")])
    nbgrader.run("grade", "means")
    scores = nbgrader.scores()
    assert scores["solved"] == {"mean": 2, "test_small": 2, "test_count": 1, "kept": 1}
    assert scores["bare"] == scores["solved"]
    assert scores["by-heart"]["mean"] == 0
