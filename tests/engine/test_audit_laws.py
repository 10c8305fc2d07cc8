"""The audit finds graders that break a law of marking."""

from tests.engine.harness import Classroom

GRADER = '''
from propgrade.author import Exercise, laws, strategies as draw
from reference import line as reference

line = Exercise(reference.line, forbid={"a solver": ["numpy.linalg.solve*", "numpy.linalg.slove*"]})
laws.agrees(line, 1, draw.arguments(x=draw.integer(1, 5)), cases=5)


@line.law(points=2, given=draw.arguments(x=draw.integer(1, 5)), cases=5)
def is_odd(line, x):
    """The result is odd."""
    assert line(x) % 2


line.mistake("no offset", "Add 1.", {"+ 1": "+ 0"})
line.mistake("steep", "Double it.", {"2 * x": "(4 * x + 3)"})
'''
COURSE = {
    "course.yml": "seed: 1\nassignments: [line]",
    "reference/__init__.py": "",
    "reference/line.py": 'def line(x):\n    """Twice x, plus 1."""\n    return 2 * x + 1\n',
    "graders/__init__.py": "",
    "graders/line.py": GRADER,
    "assignments/line.md": "# Line\n\n```python\n# exercise: line\n```\n",
}


def test_a_further_bug_that_earns_marks_and_a_rule_that_stops_nothing(tmp_path):
    for name, text in COURSE.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    said = " ".join(Classroom(tmp_path).run("audit", "--seeds", "1", fails=True).split())
    assert "'no offset' and 'steep' earn 2 together, and one of them only 0 alone" in said
    assert "'numpy.linalg.slove*' matches no name" in said and "solve*" not in said
