"""Answers stay in while a student can hand in, and work that comes after them is held."""

import pytest

from propgrade.lms.closing import Closing
from propgrade.model.course.folders import Course
from propgrade.pages.publisher import publishers
from tests.engine.quick import in_hours, work


def solutions_go_out(quick):
    quick.run("build")
    for records in publishers(Course.at(quick.root), ["one"]):
        Closing(records.hand_ins).note_solutions()


@pytest.mark.parametrize(
    ("due", "extension", "late", "zipped"),
    [
        (None, None, {}, "ada bob cy"),
        (1, None, {}, ""),
        (-1, None, {"grace_minutes": 90}, ""),
        (-40, None, {"grace_days": 2}, ""),
        (-1, 1, {}, "cy"),
        (-99, -60, {"grace_days": 2}, "ada bob cy"),
    ],
)
def test_a_page_waits_until_its_group_can_no_longer_hand_in(quick, due, extension, late, zipped):
    quick.settings["late"] = late
    quick.assignments["one"] |= {"due": due and in_hours(due), "groups": [["ada", "bob"]]}
    quick.assignments["one"]["extensions"] = {"bob": in_hours(extension)} if extension else {}
    quick.hand_in("ada")
    quick.hand_in("cy")
    quick.run("grade")
    assert [name.split("/")[0] for name in quick.zipped_feedback()] == zipped.split()
    assert "holds 3." in quick.run("feedback", "-o", "feedback.zip", "--even-if-open")


def test_only_work_that_may_be_newer_than_the_solutions_is_held(quick):
    del quick.settings["late"]
    quick.hand_in("there", work(1))
    quick.collect({"repaired/one.ipynb": "{"})
    solutions_go_out(quick)
    quick.hand_in("repaired", work(2))
    quick.hand_in("earlier", work(3), in_hours(-1))
    quick.hand_in("later", work(), in_hours(1))
    quick.hand_in("untimed", work())
    quick.collect({"extended_1_901_one.ipynb": work()})
    quick.run("grade")
    held = dict.fromkeys(["later", "untimed", "extended_1"], "held")
    assert quick.grades() == {"there": 1, "repaired": 2, "earlier": 3} | held
    solutions_go_out(quick)  # the first time still counts
    quick.run("release", "one", "later")
    (quick.folder("extended_1") / "timestamp.txt").write_text(in_hours(-1))
    assert {s for s, grade in quick.grades().items() if grade == "held"} == {"untimed"}


@pytest.mark.parametrize(("due", "grade"), [(-1, 4), (1, "held")])
def test_a_first_download_that_calls_work_on_time_dates_it_before_the_deadline(quick, due, grade):
    del quick.settings["late"]
    quick.assignments["one"]["due"] = in_hours(due)
    solutions_go_out(quick)
    quick.collect({"ada_1_901_one.ipynb": work(), "bob_LATE_2_902_one.ipynb": work()})
    quick.run("grade")
    assert quick.grades() == {"ada_1": grade, "bob_2": "held"}


def test_a_release_does_not_cover_the_same_files_handed_in_again(quick):
    quick.collect({"ada_LATE_1_901_one.ipynb": work()})
    quick.run("grade")
    quick.run("release", "one", "ada_1")
    assert quick.grades() == {"ada_1": 4}
    quick.collect({"ada_LATE_1_902_one.ipynb": work()})
    assert quick.grades() == {"ada_1": "held"}
