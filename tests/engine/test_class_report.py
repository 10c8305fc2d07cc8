"""The class report, and how pages read in a browser. All students are simulated."""

import re
from pathlib import Path
from urllib.parse import unquote, urlparse

import pytest

from propgrade.build.simulation.answers import definitions_in
from propgrade.model.report import Marks, NearMiss, Report, Verdict
from propgrade.model.submission.notebook import Cell
from propgrade.model.submission.outputs import Output
from propgrade.pages import TEMPLATES
from propgrade.pages.class_report import falling_behind, report_page
from propgrade.pages.class_summary import ClassSummary
from propgrade.pages.failures import grouped
from propgrade.pages.marks import marks_html
from propgrade.record.decisions import Answer, Seen
from propgrade.record.marks import Mark
from propgrade.record.student_record import StudentRecord
from tests.engine.quick import work

WIDE = "$" + "+".join("abcdefghijklmnopqrstuvwxyz" * 2) + "$"
ANSWER = f"{WIDE}\n\n${WIDE}$\n\n{'|wide' * 30}|\n{'|-' * 30}|\n\n{'long' * 50}"
LEAST_CONTRAST = """() => {
  const parts = colour => colour.match(/[\\d.]+/g).map(Number);
  const light = colour => [.2126, .7152, .0722].reduce(
    (sum, weight, i) => sum + weight * (parts(colour)[i] / 255) ** 2.2, .05);
  const behind = element => {
    const colour = getComputedStyle(element).backgroundColor;
    return parts(colour)[3] < 1 ? behind(element.parentElement) : colour;
  };
  const words = [...document.querySelectorAll("body *")].filter(e => e.textContent.length > 1);
  return Math.min(...words.map(e => {
    const ratio = light(getComputedStyle(e).color) / light(behind(e));
    return Math.max(ratio, 1 / ratio);
  }));
}"""


def summary(records, missing=(), notebooks=None):
    records = {record.student: record for record in records}
    return ClassSummary("a", "A", records, records, [*missing], {}, {}, (notebooks or {}).get, [])


def record(student, score, exercises=(), scores=None):
    marks = {"a": {"f-tests": Mark(Seen("", "", Answer("", ""), 100, score, True))}}
    report = Report([*exercises], scores=scores or {})
    return StudentRecord(student, marks=marks, report=report, owner=student, worth=100)


def failure(returned="1", repair=None, **fields):
    lines = [("code", "f()"), ("text", f"returned {returned}")]
    near_miss = repair and NearMiss(1, ["comparison"], ["return x"], [repair])
    verdicts = [Verdict("law", "It is right.", 100, "fail", 1, lines)]
    return Marks("f", 100, verdicts, near_miss=near_miss, **fields)


def test_counts_open_to_links_and_pages_read_anywhere(quick, browser):
    students = [f"s{i}" for i in range(8)]
    for assignment in "one", "two":
        for student in students:
            quick.hand_in(student, work(4, ANSWER, assignment), assignment=assignment)
    quick.hand_in("zero #1?", work(0))
    quick.run("grade")
    Path("out").mkdir()
    quick.run("report", "-o", "out/report.html")
    page = browser.new_page(viewport={"width": 320, "height": 600})
    page.goto(Path("out/report.html").resolve().as_uri())
    text = page.inner_text("body")
    assert "zero #1?: low or missing in 2 of the last 2" in text and "1 not handed in" in text
    assert re.search(r"lowest marks\s+0%\s*zero #1\?", text)

    count = page.locator("details", has_text="8 awaiting marking").first
    count.locator("summary").press("Enter")
    assert count.locator("a:visible").all_inner_texts() == students
    for address in page.eval_on_selector_all("a[href^='..']", "links => links.map(a => a.href)"):
        assert Path(unquote(urlparse(address).path)).is_file()

    advice = marks_html(failure(repair="- a\n+ b", code="def f():\n    return x"), for_staff=True)
    frame = TEMPLATES.from_string(
        '{% extends "page.html" %}{% block body %}{{ advice | safe }}{% endblock %}'
    )
    Path("advice.html").write_text(frame.render(advice=advice))
    for file in "out/report.html", "feedback/s0/one/one.html", "advice.html":
        page.goto(Path(file).resolve().as_uri())
        page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        assert page.evaluate("document.documentElement.scrollWidth") == 320, file
        backgrounds = set()
        for scheme in "light", "dark":
            page.emulate_media(color_scheme=scheme)
            assert page.evaluate(LEAST_CONTRAST) >= 4.5, (file, scheme)
            backgrounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
        assert len(backgrounds) == 2


def test_work_is_missing_only_after_the_students_own_deadline(quick):
    quick.assignments["two"]["extensions"] = {"bob": "2999-01-01 12:00"}
    for student in "ada", "bob", "cy":
        quick.hand_in(student)
    quick.hand_in("ada", assignment="two")
    quick.run("grade")
    quick.run("report", "two")
    assert re.search(r"1 not handed in</summary><p[^>]*>cy</p>", Path("report.html").read_text())


def test_a_withheld_property_is_not_a_failed_one():
    marks = failure()
    marks.verdicts.append(Verdict("weak", "It has the shape.", 0, "withheld"))
    page = report_page("", [summary([record("ada", 0, [marks])])], {})
    assert re.search(r"100%</span>It has the shape\.\s*<div[^>]*>\s*<details>\S*1 withheld", page)
    assert page.count("1 failed") == 1


def test_the_charts_count_everyone_and_set_unfinished_grades_apart():
    scores = {"ada": 100, "bob": 90, "cy": 0, "held": 100, "waiting": 55, "broken": None}
    records = {name: record(name, score, [failure()]) for name, score in scores.items()}
    records["held"].is_stale = True
    for name, each in records.items():
        mark = Mark(Seen("", "", Answer("", ""), 0, None if name == "waiting" else 0, False))
        each.marks["a"]["why"] = mark
    found = summary(records.values(), missing=["gone"])
    bars = re.findall(r'aria-label="(.*?)"', report_page("", [found, found], {}))
    assert {
        "a: 90–100% (2), 50–89% (1), 0–49% (1), not handed in (1), held (1), ungraded (1)",
        "0–9%: graded (1)",
        "10–19%: nobody",
        "50–59%: awaiting marking (1)",
        "90–100%: graded (2), held (1)",
        "No mark: ungraded (1), not handed in (1)",
        "f: full marks (1), some marks (2), zero (1), held (1), ungraded (1)",
        "why: not attempted (3), awaiting marking (1), held (1), ungraded (1)",
    } <= set(bars)


def test_failures_are_grouped_by_name_repair_or_behaviour():
    failures = {
        "unrepaired": failure("1"),
        "x": failure("1", "- if x < 0:\n+ if x <= 0:"),
        "total": failure("2", "- while total < n:  # mine\n+ while total <= n:  # mine"),
        "other edit": failure("3", "- if x < 0:\n+ if x > 0:"),
        "named": failure("1", mistake="off by one"),
        "named too": failure("4", mistake="off by one"),
    }
    groups = grouped(failures)
    expected = [["x", "unrepaired", "total"], ["named", "named too"], ["other edit"]]
    assert [group.students for group in groups] == expected and groups[0].repair


def test_an_ordinary_courses_failures_are_grouped_by_error():
    errors = {
        "a": "AssertionError\nassert f(1) == 1",
        "b": "AssertionError\nassert f(1) == 1",
        "c": "AssertionError\nassert f(2) == 4",
        "blank": "NotImplementedError\nf(1)",
    }
    notebooks = {}
    for student, error in errors.items():
        answer = Cell("code", f"# by {student}", grade_id="f", nbgrader={"solution": True})
        test = Cell("code", "", grade_id="f-tests", nbgrader={"points": 100})
        test.outputs = [Output("error", error, raised=error.split()[0])]
        notebooks[student] = {"a": [answer, test]}
    records = [record(student, 0, scores={"a": {"f-tests": 0}}) for student in errors]
    found = summary(records, notebooks=notebooks)
    (_, first), (_, second) = found.mistakes()
    assert (first.students, second.students) == (["a", "b"], ["c"])
    assert first.example.code == "# by a" and "f(1) == 1" in first.symptom
    assert found.why_low("blank") == "Did not attempt f-tests."


@pytest.mark.parametrize(
    ("scores", "medians", "reason"),
    [
        ([90, 40, None], [90, 90, 90], "low or missing in 2 of the last 3"),
        ([100, 85, 70], [90, 90, 90], "lost ground twice running"),
        ([90, 0, 90], [90, 90, 90], None),  # one bad week
        ([0, 0, 90, 90], [90, 90, 90, 90], None),  # recovered
        ([90, 40, 30], [90, 40, 30], None),  # hard for everyone
    ],
)
def test_who_is_falling_behind(scores, medians, reason):
    classes = []
    for score, median in zip(scores, medians):
        records = [record(name, median, [failure()]) for name in "xyz"]
        records += [] if score is None else [record("ada", score, [failure()])]
        classes.append(summary(records, missing=["ada"] * (score is None)))
    found = [(concern.student, concern.reason) for concern in falling_behind(classes)]
    assert found == ([("ada", reason)] if reason else [])


def test_students_who_share_a_known_answer_are_not_similar(toy):
    longer = "[float(x) for x in sorted(set(values)) for _ in range(list(values).count(x) or 1)]"
    longer += "[: max(len(values), int(abs(len(values) - 1)))]"
    edit = {"sorted(values)": longer}
    toy.append("graders/averages.py", f"median.variation('counted', {edit})\n")
    toy.run("build")
    answer = definitions_in(toy.root / "reference/averages.py")["median"]
    answer = answer.replace("sorted(values)", longer)
    for student in "ada", "bob":
        toy.submit(student, toy.notebook(answers={"median": answer}))
    toy.run("grade")
    toy.run("report")
    assert "Unusually similar work: none" in (toy.root / "report.html").read_text()
    toy.append("graders/averages.py", "(")
    assert "graders do not load" in toy.run("report")
    assert "Unusually similar work: 1" in (toy.root / "report.html").read_text()


def test_questions_are_listed_in_the_notebooks_order(toy):
    toy.append("graders/averages.py", 'zebra = Question("zebra", 1, "So.")\n')
    toy.append("graders/averages.py", 'aardvark = Question("aardvark", 1, "So.")\n')
    for name in "aardvark", "zebra":
        cell = f"```python\n# answer: {name}\n```\n\n```python\n# exercise: median"
        toy.edit("assignments/averages.md", "```python\n# exercise: median", cell)
    toy.run("simulate", "--students", "1", "--tidy")
    toy.run("grade")
    toy.run("report")
    page = (toy.root / "report.html").read_text().partition("Exercises and questions")[2]
    assert re.findall(r"</span><code>(\w+)", page)[:3] == ["aardvark", "zebra", "median"]
