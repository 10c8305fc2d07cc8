"""What users stored with a released version opens whole. Add samples, and edit none.

`released/COMMIT.zip` is a course as that commit left it: graded, with manual marks, extra credit, a
comment, a late penalty, an extension, redrawn cases and a line added to `nbgrader_config.py`.
`exported.csv` in it is that commit's own export.
"""

import csv
import shutil
from pathlib import Path

import msgspec
import pytest

from tests.engine.harness import Classroom

RELEASED = Path(__file__).with_name("released")


@pytest.fixture(params=sorted(RELEASED.glob("*.zip")), ids=lambda file: file.stem)
def course(request, tmp_path):
    shutil.unpack_archive(request.param, tmp_path / "released")
    return Classroom(tmp_path / "released")


def assert_same_export(course):
    with (course.root / "exported.csv").open(newline="") as file:
        then = {row["student_id"]: row for row in csv.DictReader(file)}
    now = course.exported()
    assert {student: {key: now[student][key] for key in then[student]} for student in now} == then


def cases(course):
    files = sorted(course.root.glob("cases/*/*.cases"))
    stored = {file.name: msgspec.msgpack.decode(file.read_bytes()) for file in files}
    return {name: (content["public"], content["hidden"]) for name, content in stored.items()}


def assert_pages_are_whole(course):
    page = course.feedback("late")
    assert "Name the outlier." in page and "It is robust." in page and "Late penalty" in page
    assert "The middle of the list is not the middle value." in course.feedback("mistaken")


def test_it_opens_and_regrades_to_the_same_grades_on_the_same_cases(course):
    before = cases(course)
    assert_same_export(course)
    assert "median([" in course.run("show", "averages", "mistaken")
    course.run("report")
    for step in "autograded", "feedback":
        shutil.rmtree(course.root / step)
    course.run("feedback")
    assert_pages_are_whole(course)

    course.shell("nbgrader", "autograde", "averages")  # through the configuration as it was
    assert (course.folder("late", "autograded") / "averages.ipynb").exists()
    assert_same_export(course)
    assert_pages_are_whole(course)
    assert len(before) == 5 and cases(course) == before
    assert "# added by the instructor" in (course.root / "nbgrader_config.py").read_text()


def test_a_strategy_edited_before_the_first_new_build_is_redrawn_and_no_other(course):
    before = cases(course)
    course.edit("graders/averages.py", "cases=30", "cases=20")
    course.run("build")
    changed = [name for name, drawn in cases(course).items() if drawn != before[name]]
    assert changed == ["best.finds_the_highest.cases"]
