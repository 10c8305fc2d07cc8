"""A kind of exercise that the engine has never heard of is built, audited and graded."""

import json

from tests.engine.harness import Classroom, cell_named

KIND = '''
from propgrade.author import Exercise
from propgrade.author.exercise import as_answer

from assignments.support.patterns import PatternForm


class Pattern(Exercise):
    """A regular expression that students store. It must match some words, and no others."""

    has_code, runs_in_its_cell = False, True

    def __init__(self, name, pattern, matches, misses, points):
        self.begin(name, pattern, PatternForm("", "pattern: object"), builds_on=[])
        self.matches = matches
        words = [{"word": word} for word in matches + misses]

        @self.law(points, examples=words)
        def sorts_words(stored, word):
            """It matches the right words."""
            assert bool(stored().fullmatch(word)) == (word in matches), f"It is wrong on {word}."

        self.laws[-1].weak = False

    def stub(self):
        return f"# A pattern for {', '.join(self.matches)}.\\n{self.name} = ..."

    def source(self, answer=None):
        return f"{self.name} = {self.reference!r}"

    def solution_cell(self):
        return self.source()

    def is_given_away(self, lesson, support):
        return self.reference in lesson

    def idle_answers(self, first_results):
        yield "a pattern for anything", as_answer(lambda: ".*")


year = Pattern("year", "[0-9]{4}", ["1960", "2027"], ["196", "19600", "abcd"], points=3)
'''
FORM = """
import re

from propgrade.kit.forms import StoredForm


class PatternForm(StoredForm):
    def conform(self, result, args, kwargs):
        assert isinstance(result, str), "It should be a pattern, in quotes."
        return re.compile(result)
"""
COURSE = {
    "course.yml": "seed: 1\nassignments: [dates]",
    "graders/__init__.py": "",
    "graders/dates.py": KIND,
    "assignments/support/patterns.py": FORM,
    "assignments/dates.md": "# Dates\n\n```python\n# exercise: year\n```\n",
}
ANSWERS = {"right": r'year = r"\d\d\d\d"', "loose": 'year = "[0-9]+"', "number": "year = 1960"}


def test_a_kind_that_is_defined_in_a_course(tmp_path):
    for name, text in COURSE.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    course = Classroom(tmp_path, "dates")
    assert "The audit passed" in course.run("audit")
    assert cell_named(course.release(), "year")["source"].startswith("# A pattern for 1960, 2027.")
    assert "class PatternForm" in (tmp_path / "release/dates/dates_support.py").read_text()

    for student, source in ANSWERS.items():
        course.submit(student, course.notebook(answers={"year": source}))
    course.submit("solved", json.loads((tmp_path / "source/dates/dates.ipynb").read_text()))
    course.run("grade")
    scores = {student: marks["year"] for student, marks in course.scores().items()}
    assert scores == {"right": 3, "solved": 3, "loose": 0, "number": 0}
    assert "It is wrong on 196." in course.feedback("loose")
    assert "It should be a pattern, in quotes." in course.feedback("number")
