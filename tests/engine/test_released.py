"""What users stored with a released version opens whole. Add samples, and edit none.

`released/COMMIT.zip` is a course as that commit left it, and `exported.csv` in it is that commit's
own export. The first two are graded, with manual marks, extra credit, a comment, a late penalty, an
extension, redrawn cases and a line added to `nbgrader_config.py`.

`50c26e1.zip` holds every kind of stored fact. Its students are simulated, and each id says what is
stored for it: `released_*` were held for that cause, and released. `two` began as an ordinary
nbgrader assignment. `links.json` has the tokens of its markers' links. To keep it small, only ten
students' folders of `autograded/` and `feedback/` are in it.
"""

import csv
import html
import json
import os
import re
import shutil
from contextlib import contextmanager
from http.cookiejar import CookieJar
from pathlib import Path
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, ProxyHandler, Request, build_opener

import msgspec
import pytest

from tests.engine.harness import Classroom

RELEASED = Path(__file__).with_name("released")
EVERY_FACT = RELEASED / "50c26e1.zip"
KINDS = """Attempts AwaitedDues Due EarlierMarks Graders Group InLms LastSeen Links Person Released
    RemovedCells Rubrics Sent Total"""
SCORE_OR_TIME = r"[\d.]+ / [\d.]+|\d{4}-\d\d-\d\d \d\d:\d\d"


@pytest.fixture(params=sorted({*RELEASED.glob("*.zip")} - {EVERY_FACT}), ids=lambda file: file.stem)
def course(request, tmp_path):
    shutil.unpack_archive(request.param, tmp_path / "released")
    return Classroom(tmp_path / "released")


@pytest.fixture
def full(tmp_path):
    shutil.unpack_archive(EVERY_FACT, tmp_path / "frozen")
    return Classroom(tmp_path / "frozen", "one")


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


def rows_in(file):
    with file.open(newline="", encoding="utf-8") as stream:
        return list(csv.DictReader(stream))


def assert_same_exports(course):
    """Columns may be added. Only the note on an unreadable time has been reworded."""
    for name, *options in ["exported.csv"], ["exported-per-question.csv", "--per-question"]:
        course.run("export", *options, "-o", "now.csv")
        then, now = rows_in(course.root / name), rows_in(course.root / "now.csv")
        for row in then + now:
            if "/timestamp.txt" in row.get("note", "") and "Tuesday" in row["note"]:
                row["note"] = "unreadable"
        assert [{key: row[key] for key in then[0]} for row in now] == then


def text_of(markup):
    return " ".join(html.unescape(re.sub(r"<[^>]+>", " ", markup)).split())


class Browser:
    def __init__(self, site, token):
        self.site, self.cookies = site, CookieJar()
        self.opener = build_opener(ProxyHandler({}), HTTPCookieProcessor(self.cookies))
        self.open("/enter", urlencode({"token": token}).encode())

    def open(self, path, form=None):
        cookies = "; ".join(["names=shown", *(f"{c.name}={c.value}" for c in self.cookies)])
        headers = {"Origin": self.site} | ({} if form else {"Cookie": cookies})
        with self.opener.open(Request(self.site + path, form, headers), timeout=60) as response:
            return response.read().decode()

    def answer(self, student):
        listed = self.open("/mark/one/one/why/all")
        return self.open(html.unescape(re.search(rf'href="([^"]*)">{student}<', listed)[1]))


@contextmanager
def marking_page(course):
    """Its address, and the instructor's token."""
    environment = os.environ | course.environment | {"PYTHONUNBUFFERED": "1", "COLUMNS": "200"}
    with course.start("propgrade", "mark", "--no-browser", "--port", 0, env=environment) as server:
        try:
            links = (re.search(r"(http://[\d.:]+)/enter#(\S+)", line) for line in server.stdout)
            yield next(filter(None, links)).groups()
        finally:
            server.terminate()
            server.communicate()


def test_the_frozen_gradebook_holds_every_kind_of_fact(full):
    """No command has run, so this reads the old tables whatever has replaced them."""
    assert {kind for (kind,) in full.sql("SELECT kind FROM propgrade_fact")} == {*KINDS.split()}
    for table in "result", "notebooks", "signature", "origin", "shelf":
        assert full.sql(f"SELECT 1 FROM propgrade_{table}"), table


def test_every_fact_gives_the_same_exports_before_and_after_a_regrade(full):
    assert_same_exports(full)
    pages = {file: text_of(file.read_text()) for file in full.root.glob("feedback/*/*/*.html")}
    shutil.rmtree(full.root / "feedback")
    full.run("grade", "--force", "--jobs", 1)
    assert_same_exports(full)
    full.run("feedback")
    assert len(pages) == 11
    for file, then in pages.items():
        now = text_of(file.read_text())
        assert re.findall(SCORE_OR_TIME, now) == re.findall(SCORE_OR_TIME, then), file
    page = text_of(full.feedback("rubric_marked"))
    assert "+0.5 Gives an example." in page and "Say why it is even." in page
    assert "Handed in on paper." in full.feedback("total_no_work")


def test_the_roster_is_whole(full):
    full.environment["COLUMNS"] = "200"
    listed = full.run("roster")
    rows = {
        first: " ".join(rest) for first, *rest in filter(None, map(str.split, listed.split("\n")))
    }
    expected = {
        "blackboard": "Blackboard blackboard",
        "canvas_extension": "Canvas 3",
        "released_unclear_date": "Brightspace 41",
        "moodle_extension": "moodle_extension@example.org",
        "moodle_team": "a team",
        "dropped": "dropped",
        "merged": "",
        "total_no_work": "",
    }
    assert {student: rows[student] for student in expected} == expected
    assert "61 on the roster" in listed and "old_id" not in rows


def test_the_marking_page_has_its_links_its_rubric_and_its_marks(full):
    tokens = json.loads((full.root / "links.json").read_text())
    with marking_page(full) as (site, instructors):
        team = text_of(Browser(site, instructors).open("/team"))
        assert re.findall(r"\w+_marker", team) == ["first_marker", "second_marker"]
        with pytest.raises(HTTPError, match="403"):
            Browser(site, tokens["revoked_marker"])
        first, second = (Browser(site, tokens[f"{n}_marker"]) for n in ("first", "second"))
        page, lapsed = first.answer("rubric_marked"), text_of(second.answer("lapsed"))
    boxes = re.findall(r'name="item"([^>]*)>.*?</kbd>(.*?)</label>', page, re.DOTALL)
    assert [(text_of(item), "checked" in box) for box, item in boxes] == [
        ("+2 Names the factor.", True),
        ("+1 Is clear.", False),
        ("+0.5 Gives an example.", True),
    ]
    assert "Say why it is even." in page
    assert "It had 1 of 4" in lapsed and "On the first answer." in lapsed


def mark_of(course, student, question):
    course.run("export", "one", "--per-question", "-o", "now.csv")
    rows = {(row["student_id"], row["question"]): row for row in rows_in(course.root / "now.csv")}
    return [rows[student, question][key] for key in ("score", "comment", "marker")]


def test_a_shelved_mark_returns_with_its_cell(full):
    """It was 1.5 of 2, with 0.25 of extra credit."""
    full.append("graders/one.py", 'aside = Question("aside", 4, "Nothing changes at zero.")\n')
    full.append("assignments/one.md", "\nAnd at zero?\n\n```python\n# answer: aside\n```\n")
    full.run("grade", "one", "--student", "shelved", "--jobs", 1)
    assert mark_of(full, "shelved", "aside") == ["3.25", "Kept on the shelf.", "second_marker"]


def test_a_lapsed_mark_returns_with_its_answer(full):
    full.edit("submitted/lapsed/one/one.ipynb", "Another answer.", "The answer of lapsed.")
    full.run("grade", "one", "--student", "lapsed", "--jobs", 1)
    assert mark_of(full, "lapsed", "why") == ["1", "On the first answer.", "first_marker"]


def test_a_dropped_student_returns_with_their_mark(full):
    full.run("restore", "dropped")
    assert mark_of(full, "dropped", "why") == ["3.25", "", "first_marker"]


def test_a_sheet_has_our_earlier_grade_replaced_and_no_other(full):
    """`sent` went out at 10 of 16, and was then marked again."""
    sheet = "Student,ID,SIS Login ID,Section,One (1)\nPoints Possible,,,,16\n"
    sheet += "A,71,sent,,{}\nB,72,merged,,10\n"
    (full.root / "sheet.csv").write_text(sheet.format(10))
    told = full.run("export", "one", "--template", "sheet.csv", "-o", "filled.csv")
    assert (full.root / "filled.csv").read_text() == sheet.format(12)
    assert "merged: 10 there, 15 here" in told


def test_an_extension_of_someone_who_has_not_handed_in_keeps_the_solutions_back(full):
    assert "awaited@example.org has until 2099" in full.run("solutions", "one", fails=True)


def test_as_an_ordinary_nbgrader_course_it_knows_what_its_marks_were_out_of(full):
    (full.root / "course.yml").unlink()
    (full.root / "nbgrader_config.py").write_text("c.CourseDirectory.course_id = 'frozen'\n")
    full.assignment, how = "two", "SELECT id FROM base_cell WHERE name = 'how'"
    full.sql(f"UPDATE grade_cells SET max_score = 8 WHERE id IN ({how})")
    assert full.exported()["last_seen"]["status"] == "held"
    for _ in range(2):
        full.run("grade", "two", "--student", "last_seen", "--jobs", 1, "--force")
        assert full.sql(f"SELECT 1 FROM grade WHERE manual_score = 6 AND cell_id IN ({how})")
        assert full.exported()["last_seen"]["status"] == "graded"
