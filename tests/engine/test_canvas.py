"""Collecting from Canvas and posting to it, against a stand-in. No live Canvas is tried."""

import io
import json
import logging
from pathlib import Path

import pytest

from tests.engine.canvas_stand_in import TOKEN, serving
from tests.engine.quick import work

LATE = "2020-03-02T13:00:00Z"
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
        canvas.hand_in([3], work(), LATE, due="2020-03-04T12:00:00Z")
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
    canvas.submissions[1]["score"], canvas.submissions[2]["excused"] = 55, True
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


def test_with_no_policy_of_ours_canvas_penalises_once(quick, canvas):
    quick.settings["late"] = {}
    collect_and_grade(quick, canvas)
    quick.run("post", "one", "--yes")
    assert canvas.scores()[2] == 34 and "nothing to post" in quick.run("post", "one")


def test_canvas_gives_a_downloads_work_its_time_and_keeps_its_repair(quick, canvas):
    canvas.hand_in([2], "{", LATE)
    quick.collect({"doejo_LATE_2_905_one.ipynb": "{"})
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
