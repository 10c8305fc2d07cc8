"""The wheel, away from the checkout, and the Gradescope zip in Gradescope's layout."""

import json
import os
import shutil
import sys
import sysconfig
import tempfile
from pathlib import Path

import pytest

from tests.engine.harness import BIN, REPOSITORY, WRONG_MEDIAN, Classroom
from tests.engine.test_confinement import WITHOUT_LANDLOCK


def test_the_tour_runs_from_a_wheel_whose_course_students_cannot_read(tmp_path):
    room = Classroom(tmp_path, "perceptron")
    room.shell("uv", "build", "--wheel", "--python", sys.executable, "-o", tmp_path, REPOSITORY)
    room.shell(sys.executable, "-m", "venv", "--without-pip", "venv")
    room.shell("uv", "pip", "install", "--no-deps", "-p", "venv", *tmp_path.glob("*.whl"))
    (site,) = tmp_path.glob("venv/lib/*/site-packages")
    assert {p.name for p in site.iterdir() if "dist-info" not in p.name} == {"propgrade"}
    (site / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    room.environment["PATH"] = os.pathsep.join(
        [str(tmp_path / "venv/bin"), room.environment["PATH"]]
    )

    lines = room.run("tour").partition("Where to look:\n")[2].splitlines()
    places = [Path(line.strip()) for line in lines[1::2]]
    assert len(places) == 5 and all(place.is_file() for place in places)
    assert "train_perceptron" in lines[0] and "Perceptron learning" in places[2].read_text()
    told = places[0].read_text().partition('id="part-1"')[2].partition("<h2")[0]
    assert "known mistake" in told and "<mark" in told and "picture of this counterexample" in told
    room.root /= "propgrade-tour"
    secret = site / "propgrade" / "bundled" / "reference" / "lms.py"
    assert secret.is_file()
    room.submit("spy", room.notebook(f"open({str(secret)!r})", answers={}))
    room.run("grade")
    assert "PermissionError" in room.feedback("spy")


@pytest.mark.skipif(os.geteuid() != 0, reason="Gradescope runs its scripts as root")
def test_the_gradescope_scripts_grade_with_and_without_landlock(toy):
    toy.run("gradescope", "averages", "-o", "grader.zip")
    with tempfile.TemporaryDirectory() as folder:
        base = Classroom(folder)
        base.root.chmod(0o755)
        shutil.unpack_archive(toy.root / "grader.zip", base.root / "source")
        shutil.copy(base.root / "source" / "run_autograder", base.root)
        base.environment["PIP_COMPILE"] = "false"
        base.shell("bash", "source/setup.sh")
        (base.root / "submission").mkdir()
        results = base.root / "results" / "results.json"
        attacks = [
            f"open({str(base.root / 'source/bundle')!r})",
            f"open({str(results)!r}, 'w')",
            "import os; raise ValueError(os.getuid())",
        ]
        notebook = toy.notebook(*attacks, median=WRONG_MEDIAN)
        (base.root / "submission" / "averages (1).ipynb").write_text(json.dumps(notebook))
        for kernel, user in ([], 0), ([BIN / "python", "-c", WITHOUT_LANDLOCK], 65534):
            base.shell(*kernel, "bash", "run_autograder")
            tests = json.loads(results.read_text())["tests"]
            assert [(test["score"], test["max_score"]) for test in tests] == [
                (0, 5),
                (3, 3),
                (2, 2),
            ]
            assert tests[0]["output"].count("PermissionError") == 2
            assert f"ValueError: {user}" in tests[0]["output"]
