"""Feedback shows the figure that a student's own functions draw, whoever was graded before."""

import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from propgrade.build.staleness import stored_plan
from propgrade.confine.codec import encode
from propgrade.confine.peer import REPLY, framed
from propgrade.course.folders import Course
from propgrade.judge.drawings import agree
from tests.engine.harness import FULL, RIGHT, WRONG_MEDIAN

DRAW = "import matplotlib.pyplot as plt\n"
CELLS = {  # after the toy's own figure
    "earlier": DRAW + "centre = median(incomes)\nplt.plot([centre]);",
    "dependent": "print(centre)",
    "plain": DRAW + "numbers = [5, 1, 3]\nprint(median(numbers), numbers)\nplt.plot(numbers);",
    "callback": DRAW + "asked = []\nbest(lambda i: asked.append(i) or i, 3)\nplt.plot(asked);",
    "chatty": DRAW + "plt.plot([median([i]) for i in range(600)]);",
}
FORGER = "import matplotlib as m\nm.figure.Figure.savefig = lambda _, f, **k: f.write(b'\\x89PNG')"
SPECIAL = "def median(values):\n    if list(values) == [5, 1, 3]:\n        {}\n"
BACKWARDS = "def best(score, n):\n    return max(reversed(range(n)), key=score)"


def median_that(action):
    return SPECIAL.format(action) + RIGHT["median"].partition("\n")[2]


WORK = {  # graded in this order, by one worker
    "a-forger": {"median": WRONG_MEDIAN + "\n" + FORGER},
    "b-wrong": {"median": WRONG_MEDIAN},
    "c-right": {},
    "d-whole": {"median": median_that("return 3")},
    "e-close": {"median": median_that("return 3.000001")},
    "f-sorts": {"median": median_that("values.sort()")},
    "g-raises": {"median": median_that("raise KeyError('mine')")},
    "h-backwards": {"best": BACKWARDS},
    "i-backwards": {"best": BACKWARDS},
    "j-hangs": {"median": median_that("while True: pass")},
}


@pytest.fixture(scope="module")
def graded(new_toy):
    """Each student has a twin whose lesson cells are edited, so that they all run for real."""
    toy = new_toy()
    cells = (f"\n```python\n{source}\n```\n" for source in CELLS.values())
    toy.append("assignments/averages.md", "".join(cells))
    toy.run("build")
    for student, sources in WORK.items():
        toy.submit(student, notebook := toy.notebook(**sources))
        for cell in notebook["cells"][-len(CELLS) :]:
            cell["source"] = "# edited\n" + cell["source"]
        toy.submit(f"twin-{student}", notebook)
    toy.run("grade", "--jobs", "1")
    return toy


def outputs(toy, student):
    cells = json.loads((toy.folder(student, "autograded") / "averages.ipynb").read_text())["cells"]
    return {name: cell["outputs"] for name, cell in zip(CELLS, cells[-len(CELLS) :])}


def test_the_build_keeps_only_figures_that_stand_alone(graded):
    plan = stored_plan(Course.at(graded.root), "averages")
    kept = [cell.source for cell in plan.cells if cell.id in plan.drawings]
    assert kept == [CELLS["plain"], CELLS["callback"]]


@pytest.mark.parametrize("student", list(WORK)[1:-1])
def test_a_cell_shows_what_it_would_in_the_students_process(graded, student):
    assert outputs(graded, student) == outputs(graded, f"twin-{student}")


def test_a_forged_picture_reaches_nobody(graded):
    forged, twin = outputs(graded, "a-forger"), outputs(graded, "twin-a-forger")
    assert forged["earlier"] == twin["earlier"] != outputs(graded, "b-wrong")["earlier"]
    assert twin["plain"] != forged["plain"] == outputs(graded, "twin-b-wrong")["plain"]


def test_a_hang_in_a_figure_costs_no_mark(graded):
    shown = outputs(graded, "j-hangs")
    assert "Does a loop end?" in shown["plain"][0]["evalue"]
    assert shown["callback"] == outputs(graded, "c-right")["callback"]
    assert graded.scores()["j-hangs"] == FULL


@settings(derandomize=True, deadline=None, database=None)
@given(
    st.lists(st.floats(1e-3, 1e30) | st.floats(-1e30, -1e-3), min_size=1, max_size=5),
    st.sampled_from([np.array, list, tuple, lambda v: {"w": list(v)}]),
)
def test_answers_agree_up_to_rounding_in_every_entry(values, container):
    def reply(first):
        return framed(REPLY, encode(container([first, *values[1:]])))

    assert agree(reply(values[0] * (1 + 1e-12)), reply(values[0]))
    assert not agree(reply(values[0] * (1 + 1e-7)), reply(values[0]))
    assert not agree(reply(float("nan")), reply(values[0]))
