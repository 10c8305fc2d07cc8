"""What may leave, where it may be written, and what lateness costs."""

import os
from pathlib import Path

import pytest

from propgrade.lms.columns import is_clearly
from tests.engine.quick import work
from tests.engine.test_roster import CANVAS, moodle


def test_stale_and_flagged_grades_are_held_everywhere(quick):
    for student in "ada", "bob", "cy":
        quick.hand_in(student)
    quick.run("grade")
    quick.points["one"]["why"] = 4
    quick.run("grade", "--student", "ada")
    assert quick.fill(CANVAS.format("", "", "")) == CANVAS.format(4, "", "")
    assert "until it is graded again (2):\n  bob: The graders have changed" in quick.told
    assert "stays held" in quick.run("release", "one", "bob")
    assert quick.zipped_feedback() == ["ada/one/one.html"]

    quick.run("grade")
    quick.sql("UPDATE submitted_notebook SET flagged = 1")
    quick.run("release", "one", "bob")
    assert quick.fill(CANVAS.format("", "", ""), "--partial") == CANVAS.format("", 4, "")
    assert "takes the flag off" in quick.told and quick.total_on_page("ada") == "No grade yet"


def test_late_by_an_unknown_time_is_held_only_where_it_could_cost(quick):
    quick.settings["timezone"] = "America/New_York"
    quick.collect({"a_LATE_1_901_one.ipynb": work(), "b_LATE_2_902_one.ipynb": work()})
    assert "Put its time in submitted/a_1/one/timestamp.txt" in quick.run("grade")
    (quick.folder("a_1") / "timestamp.txt").write_text("2020-03-03 12:30\r\n", "utf-16")
    (quick.folder("b_2") / "timestamp.txt").write_text("Tuesday")
    assert quick.grades() == {"a_1": 1, "b_2": "held"}
    quick.settings["late"] = {}
    assert quick.grades() == {"a_1": 4, "b_2": 4}


@pytest.mark.parametrize(
    ("title", "fits"),
    [
        *((t, True) for t in ["HW 1: Perceptron", "3. Perceptron", "Perceptron (Lab 2)"]),
        *((t, False) for t in ["Midterm", "Perceptron quiz", "Perceptron 2", "Perceptron redo"]),
    ],
)
def test_a_title_that_is_clearly_the_assignments(title, fits):
    assert is_clearly(title, ["perceptron", "The perceptron rule"]) == fits


def test_only_our_column_and_our_grades_are_written_over(quick):
    for student in "ada", "bob", "cy":
        quick.hand_in(student, work(2))
    quick.hand_in("ada", assignment="two")
    quick.run("grade")
    midterm = CANVAS.replace("One", "Midterm")
    quick.fill(midterm.format("", "", ""), fails=True)
    assert "No column clearly fits one" in quick.told
    assert quick.fill(midterm.format("", "", ""), "--column", "midterm") == midterm.format(2, 2, 2)
    assert quick.fill(CANVAS.format("", "", ""), assignment="") == CANVAS.format(2, 2, 2)

    for student in "ada", "bob", "cy":
        quick.hand_in(student, work(3))
    quick.run("grade")
    sheet = CANVAS.format("2.00", "5", "EX")
    assert quick.fill(sheet) == CANVAS.format(3, 5, "EX") and "bob: 5 there, 3 here" in quick.told
    assert quick.fill(sheet, "--overwrite") == CANVAS.format(3, 3, "EX")


@pytest.mark.parametrize("command", ["export", "report", "feedback"])
def test_no_output_overwrites_the_course(quick, command):
    quick.collect({"ada/one.ipynb": work()})
    quick.run("grade")
    Path("link.csv").symlink_to("gradebook.db")
    before = {file: file.read_bytes() for file in Path().rglob("*") if file.is_file()}
    for output in (
        *("gradebook.db", "course.yml", "link.csv", "submitted/ada/one/timestamp.txt"),
        *("../quick/nbgrader_config.py", "graders/one.py", "download.zip", "submitted"),
    ):
        assert "-o" in quick.run(command, "-o", output, fails=True)
    assert {file: file.read_bytes() for file in Path().rglob("*") if file.is_file()} == before


def test_the_page_shows_the_number_that_is_exported(quick):
    quick.assignments["one"]["points"] = 20
    quick.hand_in("ada")
    quick.run("grade")
    assert quick.rows()["ada"]["score"] == "13.3333" and "13.3333 / 20" in quick.page("ada")
    assert quick.total_on_page("ada") == "13.33 / 20"
    sheet = "Student,ID,SIS Login ID,One (1)\nPoints Possible,,,50\nA,1,ada,{}\n"
    assert quick.fill(sheet.format("")) == sheet.format("33.33")
    assert quick.total_on_page("ada") == "33.33 / 50"
    sheet = sheet.replace("Points Possible", "Mögliche Punkte")
    assert quick.fill(sheet.format("")) == sheet.format("33.33")


def test_moodles_worksheet_gives_the_times(quick):
    quick.settings["timezone"] = "Europe/Berlin"
    files = {
        f"{name}_{key}_assignsubmission_file/one.ipynb": work() for key, name in enumerate("ABC")
    }
    assert "no times" in quick.collect(files)
    quick.run("grade")
    times = ["Monday, 2 March 2020, 11:30 AM", "Dienstag, 3. März 2020, 12:30", "03/02/2020 10:00"]
    sheet = moodle(*((i, "ABC"[i], f"{i}@x.org", "", "{}", time) for i, time in enumerate(times)))
    assert quick.fill(sheet.format("", "", "")) == sheet.format(4, 1, "")
    assert quick.total_on_page("B") == "1 / 6" and "24 h 30 min late" in quick.page("B")

    extended = sheet.replace("Submitted", '"Extension granted until: 3 March 2020, 1:00 PM"')
    assert quick.fill(extended.format("", "", "")) == extended.format(4, 4, "")
    newer = sheet.replace("11:30 AM", "1:30 PM")
    assert quick.fill(newer.format("", "", "")) == newer.format("", 1, "")
    assert "Collect a fresh download" in quick.told
    quick.collect(files | {"A_0_assignsubmission_file/one.ipynb": work(3)}, day=2)
    quick.run("grade")
    assert quick.fill(sheet.format("", "", "")) == sheet.format("", 1, "")
    assert quick.fill(newer.format("", "", "")) == newer.format(1.5, 1, "")


def test_grace_days_are_spent_in_order_and_given_back(quick):
    quick.settings["late"]["grace_days"] = 3
    quick.hand_in("ada", time="2020-03-10 13:00", assignment="two")
    quick.run("grade")
    assert quick.grades("two") == {"ada": 4}
    quick.hand_in("ada", time="2020-03-03 13:00")
    quick.run("grade")
    assert (quick.grades(), quick.grades("two")) == ({"ada": 4}, {"ada": 2.5})
    assert "Grace days: 2 used here, 1 of 3 left." in quick.page("ada")
    assert "Grace days: 1 used here, 0 of 3 left." in quick.page("ada", "two")
    quick.assignments["one"]["extensions"] = {"ADA": "2020-03-03"}
    assert quick.grades("two") == {"ada": 4}
    quick.hand_in("ada", time="unknown")
    assert quick.grades("two") == {"ada": "held"}


def test_a_total_set_by_hand(quick):
    quick.hand_in("ada", work(4, "Unread."), "2020-03-05")
    quick.run("grade")
    assert "--reason" in quick.run("total", "one", "ada", "0", fails=True)
    assert "must be a number" in quick.run(
        "total", "one", "ada", "nan", "--reason", "x", fails=True
    )
    assert "--new" in quick.run("total", "one", "bob", "5", "--reason", "On paper.", fails=True)
    quick.run("total", "one", "ada", "1", "--reason", "<Copied>")
    quick.run("total", "one", "bob", "4,5", "--reason", "On paper.", "--new")
    assert quick.fill(CANVAS.format("", "", "")) == CANVAS.format(1, 4.5, "")
    assert quick.total_on_page("bob") == "4.5 / 6" and "&lt;Copied&gt;" in quick.page("ada")

    quick.assignments["one"]["points"] = 12
    quick.hand_in("bob", work(1))
    quick.run("grade")
    assert quick.grades() == {"ada": 2, "bob": "held"}
    quick.run("total", "one", "bob", "--clear")
    assert quick.grades()["bob"] == 2


def test_the_formgrader_is_told_of_a_penalty_and_shown_no_zero(quick):
    quick.hand_in("ada", time="2020-03-02 13:00")
    quick.hand_in("bob", "{", "2020-03-01")
    quick.run("grade")
    assert "1.5 comes off" in (quick.folder("ada", "autograded") / "one.ipynb").read_text()
    assert os.listdir("autograded") == ["ada"]  # it lists the others as not graded, with no score
