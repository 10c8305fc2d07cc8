"""The guide's `neighbours`: skeletons in a .py file, with a rule against loops."""

import json
import shutil
import zipfile

import pytest
from nbclient import NotebookClient
from nbformat import reads, v4

from propgrade.model.holds import Reason
from tests.engine.guide import course_from_guide, marks_of, records_of

RAISE = "raise NotImplementedError()"
DISTANCES, PREDICT = "return np.square(differences).sum(-1)", "labels[i] = self.y[row.argmin()]"
LOOPING = "return np.array([(d**2).sum(1) for d in differences])"
FULL = {"distances": 2, "Nearest": 3}


def filled(room, distances=DISTANCES, predict=PREDICT):
    start, middle, end = (room.root / "release/neighbours/knn.py").read_text().split(RAISE)
    return start + distances + middle + predict + end


@pytest.fixture(scope="module")
def room(tmp_path_factory):
    room = course_from_guide(tmp_path_factory.mktemp("files") / "course", "neighbours")
    room.run("build", "neighbours")
    right, blank, notebook = filled(room), filled(room, RAISE, RAISE), room.release()
    for student, files in {
        "right": {"knn.py": right},
        "untouched": {"knn.py": blank},
        "passes": {"knn.py": filled(room, "pass", "print(i)")},
        "slip": {"knn.py": filled(room, predict=PREDICT.replace("min", "max"))},
        "wrong-base": {"knn.py": filled(room, "return differences[:, :, 0] * 0")},
        "loops": {"knn.py": filled(room, LOOPING)},
        "syntax": {"knn.py": filled(room, predict="labels[i] = = 1")},
        "crashes": {"knn.py": right + "print(X_train)\n"},
        "filler": {"knn.py": filled(room, "return differences", "labels[i] = 0")},
        "forgot": {},
        "renamed": {"knn.py": blank, "knn (1).py": right},
    }.items():
        room.submit(student, notebook, **files)
    shutil.copytree(room.root / "source/neighbours", room.folder("model"))
    with zipfile.ZipFile(room.root / "canvas.zip", "w") as download:
        download.writestr("doeann_11_501_knn-1.py", right)
    room.run("collect", "neighbours", "canvas.zip")
    room.run("grade", "neighbours")
    return room


@pytest.fixture(scope="module")
def records(room):
    return records_of(room)


def test_each_hand_in_gets_its_marks(room):
    changes = {
        **{student: {} for student in ("right", "model", "renamed", "doeann_11")},
        **{s: dict.fromkeys(FULL, 0) for s in ("untouched", "passes", "filler", "forgot")},
        "slip": {"Nearest": 1.95},
        "wrong-base": {"distances": 0},
        "loops": {"distances": 0},
        "syntax": {"Nearest": 0},
    }
    scores = {student: marks for student, marks in room.scores().items() if student != "crashes"}
    assert scores == {student: FULL | lost for student, lost in changes.items()}


def test_a_file_that_is_missing_or_fails_is_held(records):
    holds = {s: [hold.reason for hold in r.holds] for s, r in records.items() if r.holds}
    assert holds == {"forgot": [Reason.STUB_FILE_MISSING], "crashes": [Reason.STUB_FILE_FAILS]}


def test_a_skeleton_with_nothing_added_is_not_attempted(records):
    for student in "untouched", "passes":
        assert all(marks.is_unattempted for marks in records[student].report.exercises)


def test_the_pages_show_the_code_in_the_file(room, records):
    assert "row.argmax()" in marks_of(records["slip"], "Nearest").code
    assert "row.argmax()" in room.feedback("slip")
    assert "row.argmax()" in (room.folder("slip", "autograded") / "neighbours.ipynb").read_text()
    assert "syntax error" in room.feedback("syntax")
    assert "without a loop" in room.feedback("loops")


def test_the_release_holds_no_removed_line(room):
    release = "".join(f.read_text() for f in (room.root / "release/neighbours").iterdir())
    assert "Hand in `knn.py` too." in release
    assert "labels = np.zeros(len(queries), dtype=int)" in release
    assert not any(part in release for part in ("differences**2", "differences ** 2", "argmin(row"))


def test_the_check_follows_the_file_as_it_is_saved(room, tmp_path):
    folder = shutil.copytree(room.root / "release/neighbours", tmp_path / "home")
    notebook = reads(json.dumps(room.release()), 4)
    start = len(notebook.cells)
    for answer in RAISE, DISTANCES, "return (", "return differences.sum(2)", LOOPING, DISTANCES:
        saving = f"_ = open('knn.py', 'w').write({filled(room, answer)!r})"
        notebook.cells += map(v4.new_code_cell, [saving, "check('distances')"])
    NotebookClient(notebook, resources={"metadata": {"path": folder}}).execute()
    told = ["".join(out.text for out in cell.outputs) for cell in notebook.cells[start + 1 :: 2]]
    expected = "not attempted", "2 of 2", "syntax error", "1 of 2", "without a loop", "2 of 2"
    for words, output in zip(expected, told, strict=True):
        assert words in output


def test_the_audit_the_solutions_and_a_simulated_class(room, tmp_path):
    room = type(room)(shutil.copytree(room.root, tmp_path / "copy"), "neighbours")
    assert "The audit passed" in room.run("audit", "neighbours", "--seeds", 0)
    room.run("solutions", "neighbours", "--force")
    solved = room.root / "solutions/neighbours"
    assert "nearest = np.argmin(row)" in (solved / "knn.py").read_text()
    assert "SOLUTION" not in (solved / "knn.py").read_text()
    assert "argmin" in (solved / "neighbours-solutions.html").read_text()
    room.run("simulate", "neighbours", "--students", 2)
    simulated = type(room)(room.root / "simulated", "neighbours")
    simulated.run("grade", "neighbours")
    assert FULL in simulated.scores().values()
