"""What an author is told before anything runs confined, and the forms that are derived."""

import importlib
import re
import sys

import numpy as np
import pytest

from propgrade.author.forms import type_of
from propgrade.author.leaks import holds_value
from propgrade.author.loading import course_modules, load_graders
from propgrade.build.cases import stored_cases
from propgrade.build.lesson import read_lesson
from propgrade.build.shipping import shipped_files
from propgrade.model.course.folders import Course
from propgrade.model.errors import Problem

IMPORTS = """import collections, dataclasses, fractions
import numpy as np
import pandas as pd
from propgrade.author import *; from hypothesis import strategies as st
from propgrade.author import laws, strategies as draw
from reference import one as reference
"""
LAW = '''{declared}
@f.law(points=1, given={given}, cases=12)
def holds(f, x):
    """It holds."""
    {body}
'''


@pytest.fixture
def author(tmp_path, monkeypatch):
    def build(result="x", body="f(x)", given="draw.arguments(x=draw.vector())", prose="", **more):
        declared = more.get("declared", "f = Exercise(reference.f)")
        steps = more.get("steps", "pass")
        files = {
            "course.yml": "seed: 1\nassignments: [{id: one}]",
            "reference/one.py": "import collections\nimport numpy as np\n"
            f'def f(x):\n    """Something."""\n    {steps}\n    return {result}',
            "graders/one.py": IMPORTS + LAW.format(declared=declared, given=given, body=body),
            "assignments/one.md": f"# One\n\n{prose}\n\n```python\n# exercise: f\n```\n",
            "graders/__init__.py": "",
            "reference/__init__.py": "",
            "assignments/my data/a (1).csv": "1",
        }
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)
        graders = load_graders(tmp_path, "one")
        stored_cases(Course.at(tmp_path), "one", graders.exercises)
        return graders.exercises["f"], shipped_files(read_lesson(tmp_path, "one", graders))

    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    bundled = {name: sys.modules[name] for name in course_modules()}
    yield build
    for name in course_modules():
        del sys.modules[name]
    sys.modules.update(bundled)


SLIPS = [
    ({"body": "expect_close(f(x), x, 'It', tolerence=1)"}, r"one.py:11: .*'tolerence'"),
    ({"body": "f(x, y=1)"}, r"(?s)one.py:11: the reference fails .*'y'"),
    ({"body": "f(x)[99]"}, r"one.py:11: holds raised IndexError"),
    ({"given": "draw.arguments(y=draw.vector())"}, r"one.py:8: .*argument: 'x'"),
    ({"given": "draw.vector()"}, r"one.py:8: .*must be dicts"),
    ({"body": "f(fractions.Fraction(1, 3))"}, r"one.py:11: .*type Fraction\. Use numbers"),
    ({"body": "f([np.ma.masked_all(2)])"}, r"one.py:11: .*type MaskedArray"),
    ({"body": "f(np.random.RandomState(0))"}, r"one.py:11: .*type RandomState"),
    ({"given": "draw.arguments(x=draw.one_of(collections.deque()))"}, r"one.py:8: .*type deque"),
    ({"result": "(v for v in x)"}, r"one.py:7: f cannot give an object of type generator"),
    ({"declared": "f = MultipleChoice('f', ['x', 'y'], 'c', 1)"}, r"one.py:7: .*from a to b"),
    ({"declared": "f = Exercise(reference.f, builds_on=['g'])"}, r"one.py:7: `builds_on` lists"),
    ({"prose": "![A net](net.png)"}, r"one.md:3: the link to net.png would be dead"),
    ({"prose": '<img src="../reference/one.py">'}, r"one.md:3: .* would be dead"),
]


@pytest.mark.parametrize(("changes", "message"), SLIPS)
def test_a_slip_is_shown_at_its_line(author, changes, message):
    with pytest.raises(Problem) as problem:
        author(**changes)
    assert re.search(message, str(problem.value))


@pytest.mark.parametrize(
    ("result", "returns"),
    [
        ("np.outer(x, [1, 2])", "result: float[len(x), 2]"),
        ("x, len(x), x[x > 0]", "part_1: float[len(x)], part_2: int, part_3: float[:]"),
        ("[np.flatnonzero(x > 0), np.arange(9)]", "result: list[int[:]]"),
        ("collections.Counter(map(str, x))", "result: dict[int]"),
        ("np.where(x > 0, np.nan, x)", "result: optional[len(x)]"),
        ("tuple(range(len(x)))", "result: tuple[int, ...]"),
    ],
)
def test_a_form_is_derived_from_the_results(author, result, returns):
    assert author(result)[0].form.returns == returns


def test_a_length_is_not_fixed_at_one_because_the_cases_are_small():
    calls = [{"values": [4]}, {"values": [7]}]
    assert type_of([np.array([8]), np.array([14])], calls) == "int[len(values)]"
    assert type_of([np.array([8]), np.array([14])], [{"values": [4, 4]}, calls[1]]) == "int[1]"


def test_what_looks_like_a_link_in_code_or_mathematics_is_none(author):
    prose = "$f[i](x)$, `g[0](y)`, [web](https://example.org/a.png), [it](<my data/a (1).csv>)"
    assert list(author(prose=prose)[1]) == ["my data/a (1).csv"]


def test_a_mistakes_edits_can_swap_two_lines(author):
    swap = "f = Exercise(reference.f); f.mistake('m', 'h', {'x + 1': 'x * 2', 'x * 2': 'x + 1'})"
    exercise, _ = author(declared=swap, steps="x = x + 1; x = x * 2")
    assert "x = x * 2; x = x + 1" in exercise.source(exercise.mistakes[0])


def test_a_seed_gives_the_same_cases_whatever_modules_are_loaded(author, tmp_path):
    def drawn():
        exercises = load_graders(tmp_path, "one").exercises
        (cases,) = stored_cases(Course.at(tmp_path), "one", exercises)["f"]
        return cases.hidden

    author(given="draw.arguments(x=st.lists(draw.integer(0, 10**9)))")
    first = drawn()
    (tmp_path / "many_constants.py").write_text(f"NUMBERS = {list(range(12345, 12999))}")
    importlib.import_module("many_constants")
    assert drawn() == first


@pytest.mark.parametrize(
    ("value", "lesson", "is_leak"),
    [
        (48, "best = 48", True),
        (48, "best=48  # from the table", True),
        (48, "You should get `best = 48`.", True),
        ([1, 2], "best = [\n    1,\n    2]", True),
        ("c", 'best = "c"', True),
        (0.064425, "It is about 0.064426.", True),
        (48, "best = 480; best = 48.5; second_best = 48; best = ...", False),
    ],
)
def test_a_stored_answer_in_the_lesson_is_a_leak(value, lesson, is_leak):
    assert holds_value(lesson, "best", value) == is_leak
