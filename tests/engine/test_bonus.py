"""The guide's `towns`: a new column, a free choice and a plot, out of 5, with a bonus question.

These tests add a bonus exercise and a due date.
"""

import csv
import json
import shutil

import pytest
from nbclient import NotebookClient
from nbformat import reads

from propgrade.model.bundle.store import stored_bundle
from propgrade.model.course.folders import Course
from propgrade.pages.autograder import as_results
from tests.engine.guide import course_from_guide, marks_of, records_of
from tests.engine.harness import cell_named, code
from tests.engine.quick import work

ADDED = {
    "graders/towns.py": "from propgrade.author import StoredAnswer\n"
    "days = StoredAnswer('days', 3, points=2, bonus=True)\n",
    "assignments/towns.md": "\n```python\n# exercise: days\n```\n",
    "course.yml": "    due: 2026-03-04 12:00\nlate: {percent_per_day: 25}\n",
}
COLUMN = 'inches = {}\nreadings["inches"] = inches'
CHART = "def chart(readings):\n    readings.groupby('town').rain.{}().plot.bar({})"
RIGHT = {
    "inches": COLUMN.format("[rain / 25.4 for rain in readings.rain]"),
    "wet_town": "wet_town = 'Ely'",
    "chart": CHART.format("sum", "ylabel='mm'"),
}
STUDENTS = {
    "plain": {},
    "keen": {"days": "days = 3", "drier": "Ely."},
    "late": {"days": "days = 3"},
    "wrong": {
        "inches": COLUMN.format("readings.rain[::-1].to_numpy() / 25.4"),
        "chart": CHART.format("sum", ""),
    },
    "in-table": {"inches": 'inches = ...\nreadings["inches"] = readings.rain / 25.4'},
    "assigned": {"inches": "readings = readings.assign(inches=readings.rain / 25.4)"},
    "wrong-in-table": {"inches": 'readings["inches"] = readings.rain * 25.4'},
    "mean": {"chart": CHART.format("mean", "ylabel='mm'")},
}


@pytest.fixture(scope="module")
def room(tmp_path_factory):
    room = course_from_guide(tmp_path_factory.mktemp("towns") / "course", "towns")
    for file, text in ADDED.items():
        room.append(file, text)
    room.run("build", "towns")
    for student, changes in STUDENTS.items():
        time = "2026-03-05 11:00 UTC" if student == "late" else "2026-03-01 11:00 UTC"
        room.submit(student, room.notebook(answers=RIGHT | changes), **{"timestamp.txt": time})
    room.run("grade", "towns")
    room.mark_by_hand("keen", "drier", 1)
    return room


def test_a_column_and_a_plot_get_their_marks(room):
    scores = room.scores()
    assert scores["plain"] == {"inches": 1, "wet_town": 1, "chart": 3, "days": 0}
    assert scores["wrong"]["inches"] == 0 and scores["wrong"]["chart"] < 3
    assert [scores[s]["inches"] for s in ("in-table", "assigned", "wrong-in-table")] == [1, 1, 0]
    assert not marks_of(records_of(room)["wrong-in-table"], "inches").is_unattempted
    chart = marks_of(records_of(room)["wrong"], "chart")
    assert [verdict.status for verdict in chart.verdicts] == ["pass", "fail", "fail"]
    assert marks_of(records_of(room)["mean"], "chart").mistake == "mean"
    assert "The audit passed" in room.run("audit", "towns", "--seeds", 0)


def test_a_bonus_adds_to_the_score_and_never_to_the_total(room):
    rows = room.exported()
    grades = {s: (rows[s]["score"], rows[s]["max_score"]) for s in ("plain", "keen", "late")}
    assert grades == {"plain": ("5", "5"), "keen": ("8", "5"), "late": ("5.75", "5")}
    assert "days (bonus)" in room.feedback("late") and "5.75 / 5" in room.feedback("late")
    assert json.loads(room.run("show", "towns", "keen", "--json"))["points"] == 5

    (room.root / "sheet.csv").write_text(
        "Student,ID,SIS User ID,SIS Login ID,Section,towns (7)\n"
        "    Points Possible,,,,,100\nKeen,1,keen,keen,A,\n"
    )
    room.run("export", "towns", "--template", "sheet.csv", "-o", "filled.csv")
    assert (room.root / "filled.csv").read_text().strip().endswith(",160")

    room.shell("nbgrader", "export", "--to", "stock.csv")
    stock = csv.DictReader((room.root / "stock.csv").read_text().splitlines())
    totals = {r["student_id"]: (r["score"], r["max_score"]) for r in stock if r["timestamp"]}
    assert totals["keen"] == ("8.0", "5.0") and totals["late"] == ("5.75", "5.0")

    bundle = stored_bundle(Course.at(room.root), room.assignment)
    tests = as_results(bundle, records_of(room)["keen"].report, 2)["tests"]
    assert [sum(test[key] for test in tests) for key in ("score", "max_score")] == [14, 10]


def test_marks_follow_a_question_out_of_the_total_and_back(quick):
    quick.hand_in("simulated-0001", work(quarters=3, why="Because."))
    quick.run("grade", "one")
    quick.mark_by_hand("simulated-0001", "why", 2)
    for bonus, points, expected in (["why"], 2, "5/4"), (["why"], 4, "7/4"), ([], 4, "7/8"):
        quick.graders["one"], quick.points["one"]["why"] = {"bonus": bonus}, points
        quick.run("grade", "one")
        (row,) = quick.rows().values()
        assert f"{row['score']}/{row['max_score']}" == expected


def test_the_students_checks_pass_right_answers_and_miss_no_label(room, tmp_path):
    folder = shutil.copytree(room.root / "release/towns", tmp_path / "home")
    notebook = room.notebook(answers=RIGHT)
    notebook["cells"] += [code(CHART.format("sum", ""), id="a"), code("check('chart')", id="b")]
    notebook = reads(json.dumps(notebook), 4)
    NotebookClient(notebook, resources={"metadata": {"path": folder}}).execute()
    for name in RIGHT:
        (output,) = cell_named(notebook, f"{name}-tests").outputs  # and so no figure
        assert "✓" in output.text and "✗" not in output.text
    assert "needs a label on its y axis" in notebook.cells[-1].outputs[0].text
