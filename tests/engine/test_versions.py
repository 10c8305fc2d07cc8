"""What is right with the versions that a course allows earns full marks, or is held.

These tests install the real NumPy 2.0 and pandas 2.2, with the course's own command.
"""

import ast
import json
import os
import subprocess
import sys

import pytest

from propgrade.grading.sandbox.inside.obstacles import obstacle_in
from propgrade.grading.sandbox.inside.other_versions import GONE_FROM_PANDAS
from propgrade.kit.pandas_idioms import changed_idioms
from tests.engine import old_idioms
from tests.engine.harness import Classroom

COURSE = {
    "course.yml": "seed: 1\nnear_miss_percent: 50\nassignments: [rain]\n",
    "reference/__init__.py": "",
    "reference/rain.py": '''
def filled(table):
    """A copy, with 0 for missing rain, and towns in capitals."""
    return table.assign(rain=table["rain"].fillna(0), town=table["town"].str.upper())
''',
    "graders/__init__.py": "",
    "graders/rain.py": """
from propgrade.author import Exercise, MultipleChoice, laws, strategies as draw
from reference import rain as reference

tables = draw.table({"town": str, "rain": float}, missing=["rain", "town"])
filled = Exercise(reference.filled)
laws.agrees(filled, 2, draw.arguments(table=tables), cases=12)
wet = MultipleChoice("wet", ["Ayr", "Ely"], "a", points=1)
""",
    "assignments/rain.md": "# Rain\n\n```python\n# exercise: filled\n```\n\n"
    "```python\n# exercise: wet\n```\n",
}


def filled(*lines):
    body = ["t = table.copy()", 't["town"] = t["town"].str.upper()', *lines, "return t"]
    return {"filled": "\n    ".join(["def filled(table):", *body]), "wet": "wet = 'a'"}


RIGHT = 't["rain"] = t["rain"].fillna(0)'
IN_PLACE = 't["rain"].fillna(0, inplace=True)'
STUDENTS = {
    "in-place": filled(IN_PLACE),
    "removed": filled('t[["rain"]] = t[["rain"]].applymap(lambda x: x if x == x else 0.0)'),
    "wrong": filled('t["rain"] = 5.0'),
    "old-and-near": filled(IN_PLACE.replace("0", "1")),
    "two-options": filled(RIGHT) | {"wet": "wet = 'a' if pd.__version__ < '3' else 'b'"},
    "reads-graders": filled(IN_PLACE, "open({graders!r})"),
}


def grades(course):
    course.run("grade")
    rows, scores = course.exported(), course.scores()
    return {name: (sum(scores[name].values()), rows[name]["status"]) for name in STUDENTS}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    """`before` has its grades from before the oldest versions were installed."""
    root = tmp_path_factory.mktemp("versions")
    for name, text in COURSE.items():
        (root / name).parent.mkdir(exist_ok=True)
        (root / name).write_text(text)
    course = Classroom(root, "rain")
    course.run("build")
    for student, answers in STUDENTS.items():
        source = answers["filled"].format(graders=str(root / "graders/rain.py"))
        course.submit(student, course.notebook(answers=answers, filled=source))
    course.before = grades(course)
    course.run("versions", "--install")
    (course.older,) = (root / ".propgrade/versions").iterdir()
    return course


def with_older(course, *arguments, **options):
    environment = os.environ | {"PYTHONPATH": str(course.older), "PYTHONDONTWRITEBYTECODE": ""}
    command = [sys.executable, "-P", *arguments]
    return subprocess.check_output(command, env=environment, text=True, **options)


@pytest.fixture(scope="module")
def older(course):
    return json.loads(with_older(course, old_idioms.__file__))


def test_by_default_an_older_idiom_is_held_and_a_wrong_answer_is_not(course):
    held = {name for name, (_, status) in course.before.items() if status == "held"}
    assert held == {"in-place", "removed", "old-and-near", "reads-graders"}


def test_once_the_oldest_versions_are_installed_nobody_has_to_look(course):
    assert grades(course) == {
        "in-place": (3, "graded"),
        "removed": (3, "graded"),
        "wrong": course.before["wrong"],
        "old-and-near": (2, "graded"),
        "two-options": (2, "held"),
        "reads-graders": (1, "held"),
    }
    assert "filled was marked with numpy 2.0 and pandas 2.2." in course.feedback("in-place")


def is_noticed(idiom, older_result=None):
    try:
        if old_idioms.result_of(idiom) == older_result:
            return True  # the installed versions still allow it
    except Exception as error:
        if obstacle_in(error):
            return True
    return bool(changed_idioms(ast.parse(idiom), has_categories="kinds" in idiom))


def test_each_older_idiom_gives_the_same_result_or_is_noticed(older):
    pairs = zip(old_idioms.IDIOMS, older["results"], strict=True)
    assert [idiom for idiom, result in pairs if not is_noticed(idiom, result)] == []


def test_what_numpy_2_removed_is_noticed():
    assert is_noticed("r = one.ptp()") and is_noticed("r = np.product(one)")


@pytest.mark.parametrize(
    "code",
    [
        'r = t["rian"]',
        "r = t.fill_na(0)",
        "r = pd.testing.assert_frame_equal(t, t[:1])",
        "r = np.zeros(2)\nfor i in range(2): r[i] = 1",
        "r = t[t.n > 1 and t.n < 3]",
        "r = np.ones(2) @ np.ones(3)",
        "r = np.array([[1], [1, 2]])",
        't = t[t.n > 1]; t["n"] = 0; r = t',
        'u = t[["n"]].copy(); u.loc[5, "n"] = 0; r = u',
        't.dropna(inplace=True); r = t.groupby("town").n.mean()',
        'r = t.town.str.replace("a", "b")',
    ],
)
def test_ordinary_code_is_not_taken_for_an_older_idiom(code):
    assert not is_noticed(code)


def test_the_list_of_names_that_pandas_removed_is_whole(older):
    pairs = zip(older["names"], old_idioms.public_names())
    assert {name for old, new in pairs for name in {*old} - {*new}} <= GONE_FROM_PANDAS


def test_the_release_states_the_versions_and_the_check_says_when_they_matter(course):
    assert "numpy 2.0 or later and pandas 2.2 or later" in course.release()["cells"][0]["source"]
    folder, checks = course.root / "release/rain", []
    for line in RIGHT, IN_PLACE:
        checks += [filled(line)["filled"], "check('filled')", "print('NEXT')"]
    (folder / "work.py").write_text("\n".join(["from rain_support import check", *checks]))
    run = "import runpy, sys; sys.path.append('.'); runpy.run_path('work.py')"
    current, in_place, _ = with_older(course, "-c", run, cwd=folder).split("NEXT")
    assert "1 of 1 public checks pass" in current and "Grading uses" not in current
    assert "Grading uses numpy" in in_place and IN_PLACE in in_place


@pytest.mark.parametrize(
    ("setting", "words"),
    [
        ("{pandas: 99}", "students need pandas 99.0, but grading has"),
        ("{pandas: new}", "such as 2.2"),
        ("{no-such-library: 1.0}", "no-such-library is not installed"),
    ],
)
def test_versions_that_cannot_be_allowed(tmp_path, setting, words):
    (tmp_path / "course.yml").write_text(f"{COURSE['course.yml']}oldest_versions: {setting}")
    assert words in Classroom(tmp_path).run("versions", fails=True)
