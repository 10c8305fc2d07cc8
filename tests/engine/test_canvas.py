"""Collecting from Canvas and posting to it, against a stand-in. No live Canvas is tried."""

import io
import json
import logging
import random
from pathlib import Path

import pytest

from tests.engine.canvas_stand_in import TEACHER, TOKEN, serving
from tests.engine.quick import work

LATE = "2020-03-02T13:00:00Z"
OWN = "2020-03-04T12:00:00Z"
FUTURE = "2999-01-01T00:00:00Z"
POSTED = {1: 40, 2: 25, 3: 40, 4: 30, 5: 30, 6: None}


@pytest.fixture
def canvas(monkeypatch):
    """On time; late; late but for a date of their own; a group of two; nothing handed in."""
    monkeypatch.setenv("CANVAS_TOKEN", TOKEN)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr("propgrade.lms.systems.canvas_api.PAUSES", [0.001] * 3)
    with serving() as canvas:
        canvas.hand_in([1], work())
        canvas.hand_in([2], work(), LATE)
        canvas.hand_in([3], work(), LATE, due=OWN)
        canvas.hand_in([4, 5], work(3), group=8)
        canvas.hand_in([6], None)
        yield canvas


def collect_and_grade(quick, canvas):
    quick.run("collect", "one", canvas.address)
    return quick.run("grade")


def test_a_week_in_three_commands(quick, canvas, monkeypatch, caplog):
    caplog.set_level(logging.DEBUG, "canvasapi")
    del quick.assignments["one"]["due"]
    canvas.throttled = [0, 0, 0, 429, 403]  # on the second page
    told = collect_and_grade(quick, canvas)
    assert "4 graded" in told and "Held" not in told
    monkeypatch.setattr("sys.stdin", io.StringIO("n\ny\n"))
    assert "doejo_2: none → 25" in quick.run("post", "one") and not canvas.writes
    canvas.throttled = [0, 0, 0, 0, 0, 429, 0, 429]
    told += quick.run("post", "one")
    assert canvas.scores() == POSTED  # Canvas's own policy would have taken 6 more from one
    assert all(f">{POSTED[u]} / 60" in page for u in range(1, 6) for page in canvas.pages(u))

    writes = canvas.writes
    assert "4 unchanged" in collect_and_grade(quick, canvas)
    assert "nothing to post" in quick.run("post", "one") and canvas.writes == writes
    files = [file.read_bytes() for file in Path().rglob("*") if file.is_file()]
    assert not any(TOKEN.encode() in content for content in files)
    assert TOKEN not in told + caplog.text and not canvas.tokens_seen_by_storage


@pytest.mark.parametrize(("failure", "words"), [("fails_after", "500"), ("expires_after", "Renew")])
def test_a_post_that_stops_halfway_goes_on_without_repeats(quick, canvas, failure, words):
    collect_and_grade(quick, canvas)
    setattr(canvas, failure, 4)
    told = quick.run("post", "one", "--yes", fails=True)
    assert words in told and "Run the command again" in told and canvas.scores() != POSTED
    setattr(canvas, failure, None)
    quick.run("post", "one", "--yes")
    assert canvas.scores() == POSTED and [len(canvas.pages(u)) for u in POSTED] == [1] * 5 + [0]


def test_what_is_not_ours_or_not_current_is_left_alone(quick, canvas):
    collect_and_grade(quick, canvas)
    canvas.submissions[1] |= {"score": 55, "grader_id": TEACHER}
    canvas.submissions[2]["excused"] = True
    canvas.hand_in([3], work(1))
    quick.run("total", "one", "doejo_5", "0", "--reason", "Copied.")
    told = quick.run("post", "one", "--yes")
    for words in "55 there, 40 here", "excused", "collect again", "the whole group one grade":
        assert words in told
    assert not canvas.writes

    canvas.assignment["grade_group_students_individually"] = True
    collect_and_grade(quick, canvas)
    quick.run("total", "one", "jo6", "5", "--reason", "On paper.", "--new")
    quick.run("post", "one", "--yes", "--overwrite")
    assert canvas.scores() == {1: 40, 2: None, 3: 10, 4: 30, 5: 0, 6: 50}


@pytest.mark.parametrize("seed", range(4))
def test_however_teams_change_nobody_gets_a_grade_that_is_not_theirs(quick, canvas, seed):
    canvas.hand_in([7, 8], work(0), group=9)
    collect_and_grade(quick, canvas)
    chance, meant = random.Random(seed), POSTED | {7: 0, 8: 0}
    canvas.groups = {user: chance.choice([8, 9, 10, 11]) for user in meant}
    assert "the whole group one grade" in quick.run("post", "one", "--yes")
    assert all(score in (None, meant[user]) for user, score in canvas.scores().items())

    canvas.assignment["grade_group_students_individually"] = True
    quick.run("post", "one", "--yes")
    assert canvas.scores() == meant and "0 graded" in collect_and_grade(quick, canvas)
    assert quick.grades()["doejo_5"] == 3 and "nothing to post" in quick.run("post", "one")


def test_only_what_canvas_then_holds_is_reported(quick, canvas, monkeypatch):
    def regroup_meanwhile(question):
        canvas.groups |= {1: 20, 2: 20, 6: 20}
        return True

    collect_and_grade(quick, canvas)
    monkeypatch.setattr("typer.confirm", regroup_meanwhile)
    told = quick.run("post", "one", fails=True)
    assert "Posted for 4 students" in told and "doejo_1: 25 there, 40 here" in told
    assert "doejo_6: now 25" in told


@pytest.mark.parametrize("command", [("collect", "one"), ("post", "one", "--yes")])
def test_a_deadline_that_was_moved_in_canvas_counts(quick, canvas, command):
    collect_and_grade(quick, canvas)
    canvas.move_deadline("2020-03-03T12:00:00Z")
    assert "but 2020-03-03 12:00 UTC in Canvas" in quick.run(*command, canvas.address)
    assert quick.grades()["doejo_2"] == 4


@pytest.mark.parametrize(("ours", "grade"), [("2020-03-02 12:00", 2.5), ("2020-03-05 12:00", 4)])
def test_an_earlier_date_of_ones_own_counts_only_if_the_classs_is_agreed(
    quick, canvas, ours, grade
):
    quick.assignments["one"]["due"] = ours
    canvas.submissions[1]["cached_due_date"] = "2020-03-01T00:00:00Z"
    collect_and_grade(quick, canvas)
    assert quick.grades()["doejo_1"] == grade


@pytest.mark.parametrize(
    ("assignment", "first", "without_page"),
    [
        ({}, {"cached_due_date": FUTURE}, {1}),
        ({}, {"cached_due_date": None}, {1}),
        ({"lock_at": FUTURE}, {}, {1, 2, 3, 4, 5}),
        ({"lock_at": FUTURE, "allowed_attempts": 1}, {"extra_attempts": 1}, {1}),
        ({"lock_at": LATE, "overrides": [{"student_ids": [1], "lock_at": FUTURE}]}, {}, {1}),
        ({"overrides": [{"course_section_id": 1, "due_at": OWN, "lock_at": FUTURE}]}, {}, {3}),
    ],
)
def test_no_page_reaches_one_who_can_still_hand_in(quick, canvas, assignment, first, without_page):
    collect_and_grade(quick, canvas)
    canvas.assignment |= assignment
    canvas.submissions[1] |= first
    assert "can still hand in" in quick.run("post", "one", "--yes")
    assert canvas.scores() == POSTED
    assert {user for user in range(1, 6) if not canvas.pages(user)} == without_page
    assert len(quick.zipped_feedback()) == 5 - len(without_page)
    quick.run("post", "one", "--yes", "--even-if-open")
    assert all(len(canvas.pages(user)) == 1 for user in range(1, 6))


def test_late_work_after_a_page_is_held_and_then_has_its_page_on_its_attempt(quick, canvas):
    quick.settings["late"] = {}
    collect_and_grade(quick, canvas)
    quick.run("post", "one", "--yes")
    canvas.hand_in([4, 5], work(4), FUTURE)
    assert "after feedback" in collect_and_grade(quick, canvas)
    assert quick.grades()["doejo_5"] == "held" and not canvas.pages(5)
    quick.run("release", "one", "doejo_5")
    quick.run("post", "one", "--yes")
    assert [">40 / 60" in page for page in canvas.pages(5)] == [True]


def test_under_manual_posting_it_says_that_students_see_nothing(quick, canvas):
    canvas.assignment["post_manually"] = True
    collect_and_grade(quick, canvas)
    told = quick.run("post", "one", "--yes")
    assert "hidden from students" in told and "Posted for" not in told
    assert canvas.scores() == POSTED and not canvas.pages(1)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"grading_type": "pass_fail"}, "Display Grade as"),
        ({"grading_type": "not_graded"}, "Display Grade as"),
        ({"moderated_grading": True, "grades_published": False}, "moderated"),
    ],
)
def test_an_assignment_that_would_not_keep_points_gets_nothing(quick, canvas, settings, words):
    canvas.assignment |= settings
    collect_and_grade(quick, canvas)
    assert words in quick.run("post", "one", "--yes", fails=True) and not canvas.writes


def test_canvass_own_zero_for_missing_work_is_replaced_and_a_persons_is_not(quick, canvas):
    canvas.enrol(7)
    canvas.score_missing_work()
    canvas.submissions[7]["grader_id"] = TEACHER
    canvas.hand_in([6], work(), LATE)
    canvas.hand_in([7], work(), LATE)
    collect_and_grade(quick, canvas)
    assert "doejo_7: 0 there, 25 here" in quick.run("post", "one", "--yes")
    assert canvas.scores() == POSTED | {6: 25, 7: 0}


def test_the_files_of_one_attempt_stay_apart_and_the_test_student_is_left_out(quick, canvas):
    names = ["one.ipynb", "one-1.ipynb", "part-1.py", "part-2.py"]
    canvas.hand_in([1], {name: work() for name in [*names, "helper-3.py"]})
    canvas.enrol(7, "Student, Test")
    canvas.hand_in([7], work())
    assert "Test Student" in quick.run("collect", "one", canvas.address)
    assert {f.name for f in quick.folder("doejo_1").iterdir()} == {
        *names,
        "helper.py",
        "timestamp.txt",
    }
    assert "studenttest" not in quick.run("roster")


def test_an_earlier_file_that_is_handed_in_again_is_the_latest_attempt(quick, canvas):
    first = canvas.submissions[1]["attachments"]
    canvas.hand_in([1], work(1), "2020-03-01T13:00:00Z")
    collect_and_grade(quick, canvas)
    canvas.submissions[1] |= {"attachments": first, "submitted_at": "2020-03-01T14:00:00Z"}
    assert "collect again" in quick.run("post", "one", "--yes")
    collect_and_grade(quick, canvas)
    assert quick.grades()["doejo_1"] == 4


def test_with_no_policy_of_ours_canvas_penalises_once(quick, canvas):
    quick.settings["late"] = {}
    collect_and_grade(quick, canvas)
    assert "doejo_2: −6" in quick.run("post", "one", "--yes")
    assert canvas.scores()[2] == 34 and "nothing to post" in quick.run("post", "one")


def test_canvas_gives_a_downloads_work_its_time_and_keeps_its_repair(quick, canvas):
    canvas.hand_in([2], "{", LATE)
    quick.collect({"doejo_LATE_2_904_one.ipynb": "{"})
    (quick.folder("doejo_2") / "one.ipynb").write_text(work())
    collect_and_grade(quick, canvas)
    assert quick.grades()["doejo_2"] == 2.5


def test_clear_errors(quick, canvas, monkeypatch):
    def error(address):
        return quick.run("collect", "one", address, fails=True)

    assert "courses/1/assignments/2" in error(canvas.site)
    assert "Canvas has no" in error(canvas.address + "9")
    canvas.throttled = [429] * 4
    assert "Rate Limit Exceeded" in error(canvas.address)
    monkeypatch.delenv("CANVAS_TOKEN")
    assert "in the variable CANVAS_TOKEN" in error(canvas.address)
    monkeypatch.setattr("propgrade.lms.systems.canvas_api.LOOPBACK", ())
    assert "Use https" in error(canvas.address)
    assert not Path(quick.root, "submitted").exists()


def test_the_token_does_not_reach_a_students_process(toy, canvas):
    canvas.submissions.clear()
    spy = "import os\ndef best(score, n):\n    raise ValueError(os.getenv('CANVAS_TOKEN', 'unset'))"
    canvas.hand_in([1], json.dumps(toy.notebook(best=spy)))
    toy.run("collect", "averages", canvas.address)
    toy.run("grade")
    assert "ValueError: unset" in toy.feedback("doejo_1")
