"""Cases are redrawn when their strategy's code changes, wherever it lies, and only then."""

from pathlib import Path
from types import SimpleNamespace

import pytest

from propgrade.author.places import PACKAGES, Place
from propgrade.author.sources import CourseSource
from propgrade.build.strategy import strategy_digest

FILES = {
    "graders/week.py": "from graders import cases\n"
    "@mean.law(points=1, given=cases.rows(3))\ndef direct(mean): pass\n"
    "def add(exercise, strategy):\n    exercise.law(1, strategy)(direct)\n"
    "add(mean, cases.rows(4))\n",
    "graders/cases.py": "from .dice import Dice\nfrom reference import week as reference\n"
    "UNUSED = 1\nSIZES = [1]\nSIZES.append(2)\n"
    'def rows(n: int):\n    """Rows."""\n    return Dice().numbers(n, SIZES), reference.mean\n',
    "graders/dice.py": "class Dice:\n    def numbers(self, n, sizes): return n + 5\n",
    "reference/week.py": "def mean(x): return x / 6\ndef other(): return 7\n",
}


def digests(root: Path, old="", new=""):
    for name, text in FILES.items():
        (root / name).parent.mkdir(exist_ok=True)
        (root / name).write_text(text.replace(old, new))
    at = [Place(root / "graders/week.py", line) for line in (2, 5, 6)]
    laws = [
        SimpleNamespace(place=place, callers=callers, cases=9, public=False, arguments=None)
        for place, callers in ((at[0], []), (at[1], [at[2]]))
    ]
    return [strategy_digest(CourseSource(root, PACKAGES), law, 0) for law in laws]


@pytest.mark.parametrize(
    ("old", "new", "redrawn"),
    [
        ("UNUSED = 1", "UNUSED = 2", [False, False]),
        ("Rows.", "Other words.", [False, False]),
        ("n: int", "n: float", [False, False]),
        ("return 7", "return 8", [False, False]),
        ("points=1", "points=2", [False, False]),
        ("n + 5", "n + 6", [True, True]),
        ("x / 6", "x / 7", [True, True]),
        ("append(2)", "append(3)", [True, True]),
        ("rows(4)", "rows(5)", [False, True]),
    ],
)
def test_what_changes_a_strategy(tmp_path, old, new, redrawn):
    assert [a != b for a, b in zip(digests(tmp_path), digests(tmp_path, old, new))] == redrawn
