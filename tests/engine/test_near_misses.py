"""One small edit from right earns most of the marks and a pointer. No work earns nothing."""

import ast
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from propgrade.grading.repair.edits.expressions import expression_edits
from propgrade.grading.repair.edits.lines import line_edits
from propgrade.grading.repair.source import Source
from propgrade.kit.syntax import parses
from tests.engine.harness import REPOSITORY, RIGHT

LOOP = """def best(score, n):
    top = 0
    for i in range(n):
        if score(i) > score(top):
            top = i
    return top"""
HELPED = "def larger(f, a, b):\n    return a if f(a) < f(b) else b\n" + LOOP.replace(
    "if score(i) > score(top):\n            top = i", "top = larger(score, i, top)"
)
COUNTING = LOOP.replace("for i in range(n):", "i = 0\n    while i < n:").replace(
    "top = i", "top = i\n            i += 1"
)
SPREAD = RIGHT["spread"]
RETURN = SPREAD.split("\n")[-1].strip()
SLIPS = {  # the exercise, its source, and the faulty line
    "off-by-one": ("best", LOOP.replace("(n)", "(n - 1)"), "for i in range(n - 1):"),
    "indented": ("best", LOOP.replace("return", "    return"), "return top"),
    "global": ("best", LOOP.replace("range(n)", "range(count)"), "for i in range(count):"),
    "in-a-helper": ("best", HELPED, "return a if f(a) < f(b) else b"),
    "endless": ("best", COUNTING, "i += 1"),
    "no-colon": ("best", LOOP.replace("(top):", "(top)"), "if score(i) > score(top)"),
    "prints": ("best", LOOP.replace("return top", "print(top)"), "print(top)"),
    "left-over-raise": (
        "best",
        LOOP.replace("return top", "raise NotImplementedError()"),
        "raise NotImplementedError()",
    ),
    "misnamed": ("best", LOOP.replace("best", "bestt"), "def bestt(score, n):"),
    "reserved-word": ("best", LOOP.replace("top", "lambda"), "lambda = 0"),
    "boxed": ("best", LOOP.replace("return top", "return {'index': [[top]]}['index']"), None),
    "imprecise": (
        "spread",
        SPREAD.replace("return ", "return np.float32(1.0001) * 0.99999 * "),
        None,
    ),
}
NO_WORK = {
    "stub": "raise NotImplementedError()",
    "constant": "return 0",
    "argument": "return n",
    "guesses": "every = [score(i) for i in range(n)]\n"
    "    return [np.argsort(every)[n // 2], np.argmax(every)][0]",
    "broken-guesses": "every = [score(i) for i in range(n)\n"
    "    return [np.argsort(every)[n // 2], np.argmax(every)][0]",
    "named-guesses": "every = [score(i) for i in range(n)]\n    a = (7 * n + 3) // 2 % n\n"
    "    b = np.argmax(every)\n    return a",
}


@pytest.fixture(scope="module")
def graded(new_toy):
    toy = new_toy()
    for student, (exercise, source, _) in SLIPS.items():
        toy.submit(student, toy.notebook(**{exercise: source}))
    for student, body in NO_WORK.items():
        toy.submit(student, toy.notebook(best=f"def best(score, n):\n    {body}"))
    twice = LOOP.replace("range(n)", "range(count)").replace("return top", "return top + 1")
    toy.submit("twice", toy.notebook(best=twice))
    toy.run("grade")
    toy.reports = {
        student: {marks["exercise"]: marks for marks in json.loads(result)["exercises"]}
        for student, result in toy.sql("SELECT student, result FROM propgrade_result")
    }
    return toy


@pytest.mark.parametrize("student", SLIPS)
def test_one_edit_earns_its_share_and_points_to_the_line(graded, student):
    exercise, _, line = SLIPS[student]
    marks = graded.reports[student][exercise]
    assert graded.scores()[student][exercise] == pytest.approx(0.65 * marks["points"])
    assert line is None or marks["near_miss"]["lines"] == [line]


def test_two_edits_earn_as_a_real_attempt(graded):
    assert graded.scores()["twice"]["best"] == pytest.approx(2 * 0.65 * 0.8)


def test_no_work_earns_nothing(graded):
    assert {s: graded.scores()[s]["best"] for s in NO_WORK} == dict.fromkeys(NO_WORK, 0)


def test_staff_see_the_edit_and_the_student_does_not(graded):
    mended = "for i in range(n):"
    assert mended in graded.run("show", "averages", "global")
    assert mended in (graded.folder("global", "autograded") / "averages.ipynb").read_text()
    assert mended not in graded.feedback("global")
    shown = json.loads(graded.run("show", "averages", "global", "--json"))["exercises"][2]
    assert (shown["score"], shown["suspect_lines"]) == (1.3, ["for i in range(count):"])


def test_without_the_setting_a_near_miss_gets_the_hint_alone(toy):
    toy.edit("course.yml", "near_miss_percent: 65", "")
    toy.submit("ada", toy.notebook(best=SLIPS["global"][1]))
    toy.run("grade")
    assert toy.scores()["ada"]["best"] == 0 and "one small edit from right" in toy.feedback("ada")
    toy.append("course.yml", "near_miss_percent: 50\n")
    assert "best 0 → 1 (near miss)" in toy.run("grade")


FUNCTIONS = [
    ast.get_source_segment(text, node)
    for text in (file.read_text() for file in sorted(REPOSITORY.glob("tests/answers/*.py")))
    for node in ast.parse(text).body
    if isinstance(node, ast.FunctionDef)
]


@settings(max_examples=12, derandomize=True, deadline=None, database=None)
@given(st.sampled_from(FUNCTIONS), st.sampled_from(["", "  # η²"]))
def test_nearly_every_edit_is_python_and_names_a_line_of_the_source(text, comment):
    source = Source(text.replace(":\n", f":{comment}\n"))
    edits = [*expression_edits(source, {"np"}), *line_edits(source)]
    assert all(1 <= edit.line <= len(source.lines) for edit in edits)
    assert sum(parses(source.edited(edit)) for edit in edits[::5]) > 0.9 * len(edits[::5])
