"""The examples that the build picks for the student's check."""

import json
import re
import subprocess
import sys

import pytest

from tests.engine.harness import empty_course

REFERENCE = '''
import numpy as np

class Nearest:
    """Labels each query as the nearest point that it was fitted on."""

    def fit(self, points, labels):
        """Remembers them."""
        self.points, self.labels = np.array(points), np.array(labels)
        return self

    def predict(self, queries):
        """Gives a label for each."""
        return self.labels[np.argmin(np.abs(np.subtract.outer(queries, self.points)), axis=1)]

def root(x):
    """Either square root of x."""
    return x**0.5
'''
GRADERS = '''
import numpy as np
from hypothesis import strategies as st
from propgrade.author import Exercise, expect_close
from reference import averages as reference

points = st.lists(st.integers(-9, 9), min_size=3, max_size=3, unique=True)
queries = st.lists(st.integers(-9, 9).map(lambda q: q + 0.25), min_size=2, max_size=2)
nearest = Exercise(reference.Nearest)

@nearest.law(2, st.fixed_dictionaries({"points": points, "queries": queries}), cases=20)
def takes_the_nearest(Nearest, points, queries):
    """No point is nearer."""
    labels = Nearest().fit(points, [0, 1, 2]).predict(queries)
    assert list(labels) == [np.argmin(np.abs(q - np.array(points))) for q in queries]

root = Exercise(reference.root, returns="float")

@root.law(points=2, given=st.fixed_dictionaries({"x": st.integers(2, 900).map(float)}), cases=20,
          examples=[{"x": 12345.0}])
def squares_back(root, x):
    """Its square is x."""
    expect_close(root(x) ** 2, x, "The square")

root.mistake("halved", "You halve it. Take a power.", {"x**0.5": "x * 0.5"})
root.mistake("rare", "You treat one number apart.", {"x**0.5": "x**0.5 - (x == 12345)"})
'''
LESSON = "# Two\n\n```python\n# exercise: Nearest\n```\n\n```python\n# exercise: root\n```\n"
NEAREST = """class Nearest:
    def fit(self, points, labels):
        self.pairs = list(zip(points, labels))
        return self

    def predict(self, queries):
        return [min(self.pairs, key=lambda pair: abs(pair[0] - q))[1] for q in queries]"""
ANSWERS = {
    "right": ("Nearest", NEAREST),
    "farthest": ("Nearest", NEAREST.replace("min(", "max(")),
    "other root": ("root", "root = lambda x: -np.sqrt(x)"),
    "halved": ("root", "root = lambda x: x / 2"),
}
CHECK_EACH = """
import json, sys, numpy, averages_support
told = {}
for key, (name, source) in json.loads(sys.argv[1]).items():
    exec(source, notebook := {"np": numpy})
    told[key] = averages_support.check_result(name, notebook)
print(json.dumps(told))
"""


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    room = empty_course(tmp_path_factory.mktemp("examples") / "course", seed=5)
    (room.root / "reference/averages.py").write_text(REFERENCE)
    (room.root / "graders/averages.py").write_text(GRADERS)
    (room.root / "assignments/averages.md").write_text(LESSON)
    room.run("build")
    return room


@pytest.fixture(scope="module")
def told(course):
    command = [sys.executable, "-B", "-c", CHECK_EACH, json.dumps(ANSWERS)]
    return json.loads(subprocess.check_output(command, cwd=course.root / "release" / "averages"))


def test_a_class_with_no_public_property_is_checked_by_its_values(told):
    assert told["right"][0] and not told["farthest"][0]
    assert "The result should be" in "\n".join(told["farthest"][1])


def test_an_example_does_not_insist_on_one_of_several_right_results(told):
    assert told["other root"][0]


def test_a_known_mistake_fails_and_is_named(told):
    passed, lines = told["halved"]
    assert not passed and "\n".join(lines).count("known mistake: halved. You halve it.\n") == 1


def test_a_hidden_case_is_no_example_so_the_audit_says_what_the_check_misses(course):
    assert "12345" not in (course.root / "release/averages/averages_support.py").read_text()
    printed = course.run("audit", "--seeds", "0", fails=True)
    assert "'rare' passes the student's own check" in printed
    assert "'halved' passes" not in printed


def test_a_check_of_public_properties_alone_has_cases_that_are_not_tiny(toy):
    support = (toy.root / "release" / "averages" / "averages_support.py").read_text()
    lengths = [len(json.loads(values)) for values in re.findall(r"'values': (\[.*?\])", support)]
    assert sum(length >= 4 for length in lengths) >= 4
