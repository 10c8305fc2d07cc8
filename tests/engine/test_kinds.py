"""The assignments of the guide to kinds of exercise, built as written, and untidy answers."""

import json
import re
import shutil

import msgspec
import numpy as np
import pandas as pd
import pytest
from nbclient import NotebookClient
from nbformat import reads

from propgrade.grading.sandbox.session import Step
from propgrade.grading.worker import Worker
from propgrade.model.bundle.store import current_bundle, stored_bundle
from propgrade.model.course.folders import Course
from propgrade.model.submission.files import Submission
from propgrade.record.opening import readers
from tests.engine.guide import course_from_guide
from tests.engine.harness import Classroom, cell_named, code, markdown

FULL = {"totals": 2, "random_day": 3, "Anomaly": 3, "wettest": 1, "storm": 2, "spikes": 2}
CLASS = """class Anomaly:
    def __init__(self, unit=1.0):
        self.unit = unit

    def fit(self, values):
        self.usual = sum(values) / len(values)
        return self

    def transform(self, values):
        return [(v - self.usual) / self.unit for v in values]"""
RIGHT = {
    "totals": "def totals(readings):\n"
    "    return readings.fillna({'rain': 0}).pivot_table('rain', 'town', aggfunc='sum')['rain']",
    "random_day": "def random_day(rain, rng):\n"
    "    return int(np.searchsorted(np.cumsum(rain), rng.random() * rain.sum(), side='right'))",
    "Anomaly": CLASS,
    "spikes": "def spikes(values):\n"
    "    return [v for v in Anomaly().fit(values).transform(values) if v > 1e-9]",
    "wettest": "sums = totals(readings)\nwettest = sums.max()",
    "storm": "storm = 'A and C'",
    "rain_chart": "import matplotlib.pyplot as plt\nplt.bar(*zip(*totals(readings).items()))",
}
MEAN = "def totals(readings):\n    return readings.groupby('town')['rain'].mean()"
UNSORTED = """def totals(readings):
    sums = readings.groupby('town')['rain'].sum().reindex(readings.town.unique())
    return sums"""
# Each student's changes to the right answers, and the marks that then differ from full.
STUDENTS = {
    "right": ({}, {}),
    "follows-through": ({"totals": MEAN}, {"totals": 1.3}),
    "frame-for-series": (
        {"totals": "def totals(readings):\n    return readings[['town', 'rain']].tail(0)"},
        {"totals": 0},
    ),
    "forgotten-step": ({"totals": UNSORTED}, {"totals": 1.3}),
    "wrong-dtype": (
        {"totals": MEAN.replace("mean()", "sum().astype('category')")},
        {"totals": 1.3},
    ),
    "result-not-kept": (
        {"totals": UNSORTED.replace("return", "sums.sort_index()\n    return")},
        {"totals": 1.3},
    ),
    "no-return-self": ({"Anomaly": CLASS.replace("return self\n", "")}, {"Anomaly": 1.95}),
    "shared-state": (
        {"Anomaly": CLASS.replace("self.usual =", "Anomaly.usual =")},
        {"Anomaly": 1.95},
    ),
    "wrong-class": (
        {"Anomaly": CLASS.replace("(v - self.usual) / self.unit", "np.exp(v) + 9")},
        {"Anomaly": 0},
    ),
    "patched-class": (
        {"Anomaly": f"{CLASS.replace('def fit', 'def learn')}\n\nAnomaly.fit = Anomaly.learn"},
        {},
    ),
    "global-state": (
        {"random_day": RIGHT["random_day"].replace("rng.random", "np.random.random")},
        {"random_day": 2},
    ),
    "uniform": (
        {"random_day": "def random_day(rain, rng):\n    return rng.choice(np.flatnonzero(rain))"},
        {"random_day": 0},
    ),
    "typed": ({"wettest": "wettest = np.float32(11.501)", "storm": "storm = {'c', 'a'}"}, {}),
    "rounded": (
        {"wettest": "wettest = 11.6", "storm": "storm = ['a']"},
        {"wettest": 0.65, "storm": 1},
    ),
    "named": ({"wettest": "wettest = 7", "storm": "storm = 'abcd'"}, {"wettest": 0.52, "storm": 0}),
    "every-option": (
        {"storm": "storm = 'ac'\ncheck('storm')\nstorm = 'bd'"},
        {"storm": 0},
    ),
    "own-data": ({"rain_chart": "print(1 / 0)"}, {}),
}
SPIKES = {
    "reference/weather.py": '''
def spikes(values):
    """How far each value above the mean lies above it."""
    anomalies = Anomaly().fit(values).transform(values)
    return anomalies[anomalies > 1e-9]
''',
    "graders/weather.py": "spikes = Exercise(reference.spikes, builds_on=[anomaly])\n"
    "laws.agrees(spikes, 2, draw.arguments(values=draw.vector()), cases=20)\n"
    "spikes.equivalent('return anomalies[anomalies >= 1e-09]', 'No anomaly is that small.')\n",
    "assignments/weather.md": "\n```python\n# exercise: spikes\n```\n",
    "assignments/data/unreleased.csv": "a secret",
}


def write_weather(root):
    room = course_from_guide(root, "weather")
    for file, text in SPIKES.items():
        room.append(file, f"{text}\n")
    return room


@pytest.fixture(scope="module")
def weather(tmp_path_factory):
    room = write_weather(tmp_path_factory.mktemp("kinds") / "course")
    room.run("build", "weather")
    for student, (changes, _) in STUDENTS.items():
        notebook = room.notebook(answers=RIGHT | changes)
        saved = {"output_type": "stream", "name": "stdout", "text": "SAVED OUTPUT"}
        cell_named(notebook, "rain_chart")["outputs"] = [saved]
        room.submit(student, notebook)
    (room.folder("own-data") / "data").mkdir()
    (room.folder("own-data") / "data" / "rain.csv").write_text("town,rain\nAyr,1")
    room.submit("untouched", room.release())
    room.submit("model", (room.root / "source/weather/weather.ipynb").read_bytes())
    notebook = room.notebook(answers={k: v for k, v in RIGHT.items() if k != "rain_chart"})
    at = notebook["cells"].index(cell_named(notebook, "rain_chart"))
    notebook["cells"].insert(at + 1, code("print('IN A NEW CELL', len(readings))"))
    room.submit("new-cell", notebook)
    notebook = room.notebook(answers=RIGHT)
    notebook["cells"] = [c for c in notebook["cells"] if not c["id"].startswith("spikes")]
    reworded = markdown("Earlier words.") | {"id": "cell-0123456789"}
    at = notebook["cells"].index(cell_named(notebook, "rain_chart"))
    notebook["cells"][at + 1 : at + 1] = [reworded, code("print('OLD LESSON')")]
    room.submit("earlier-release", notebook)
    room.run("grade", "weather")
    return room


@pytest.fixture(scope="module")
def reports(weather):
    found = {}
    for reader in readers(Course.at(weather.root), ["weather"]):
        found = {
            student: msgspec.structs.replace(
                record.report, notebooks=reader.book.notebooks_of(student)
            )
            for student, record in reader.grades().items()
        }
    return found


def marks_of(report, name):
    return next(marks for marks in report.exercises if marks.exercise == name)


def chart_of(report):
    return next(cell for cell in report.notebooks["weather"] if cell.grade_id == "rain_chart")


def test_each_answer_gets_its_marks(weather):
    expected = {student: FULL | lost for student, (_, lost) in STUDENTS.items()}
    expected |= {"model": FULL, "new-cell": FULL, "untouched": dict.fromkeys(FULL, 0)}
    assert weather.scores() == expected | {"earlier-release": FULL | {"spikes": 0}}


def test_two_answers_are_held_and_so_is_an_exercise_that_was_never_given(reports):
    held = {student for student, report in reports.items() if report.holds}
    assert held == {"every-option", "earlier-release"}
    assert all(marks.is_unattempted for marks in reports["untouched"].exercises)


def test_mistakes_are_named_and_their_lines_shown(reports):
    named = {s: [m.mistake for m in r.exercises if m.mistake] for s, r in reports.items()}
    assert {student: names for student, names in named.items() if names} == {
        "follows-through": ["mean"],
        "shared-state": ["shared"],
        "global-state": ["global state"],
        "named": ["one day"],
    }
    assert "precision" not in marks_of(reports["wrong-dtype"], "totals").near_miss.slips
    shared = marks_of(reports["shared-state"], "Anomaly")
    assert shared.suspect_lines == ["Anomaly.usual = sum(values) / len(values)"]
    assert marks_of(reports["wrong-class"], "spikes").stand_ins == ["Anomaly"]
    assert marks_of(reports["follows-through"], "wettest").stand_ins == ["totals"]


def test_a_counterexample_can_be_pasted(reports):
    for student, name in ("shared-state", "Anomaly"), ("follows-through", "totals"):
        lines = marks_of(reports[student], name).verdicts[0].lines
        *setup, last = [words for kind, words in lines if kind == "code"]
        results = []
        for source in RIGHT[name], STUDENTS[student][0][name]:
            exec("\n".join([source, *setup]), notebook := {"np": np, "pd": pd})
            results.append(np.nan_to_num(np.ravel(eval(last, notebook)), nan=99).tolist())
        assert results[0] != results[1]


def test_the_marker_sees_what_the_code_does(weather, reports):
    def shown(student):
        return [output.text[:14] or "picture" for output in chart_of(reports[student]).outputs]

    assert shown("right") == ["*As it ran in ", "<BarContainer ", "picture"]
    assert shown("follows-through").count("picture") == 2
    for_student = chart_of(reports["follows-through"]).for_student().outputs
    assert [output.kind for output in for_student].count("picture") == 1
    assert shown("own-data")[1:] == ["ZeroDivisionEr", "*As it was sav", "SAVED OUTPUT"]
    assert "IN A NEW CELL 6" in chart_of(reports["new-cell"]).outputs[1].text
    assert "OLD LESSON" not in chart_of(reports["earlier-release"]).source
    scores = weather.cell_scores()
    assert (scores["right"]["rain_chart"], scores["untouched"]["rain_chart"]) == (None, 0)


def test_a_plot_and_the_answers_below_it_share_their_work_but_no_hidden_case(weather, monkeypatch):
    logging = RIGHT["totals"].replace(":\n", ":\n    seen.append(readings)\n", 1)
    slow = "sums = totals(readings)"
    answers = {
        "totals": f"seen = []\n{logging}",
        "rain_chart": "print(len(seen), len(sums), Anomaly.__name__)",
        "wettest": "wettest = sums.max()",
    }
    notebook = weather.notebook(answers=RIGHT | answers)
    cells = notebook["cells"]
    cells.remove(chart := cell_named(notebook, "rain_chart"))
    cells.insert(cells.index(cell_named(notebook, "wettest")), chart)
    cells.insert(cells.index(cell_named(notebook, "Anomaly")) + 2, code(slow))
    ran, run = [], Step.run
    monkeypatch.setattr(
        Step, "run", lambda step, *rest: ran.append(step.source) or run(step, *rest)
    )
    course = Course.at(weather.root)
    with Worker() as worker:
        worker.open(stored_bundle(course, "weather"), course.policy("landlock"))
        report = worker.grade(Submission("", {"weather.ipynb": json.dumps(notebook).encode()}))
    assert {marks.exercise: marks.score for marks in report.exercises} == FULL
    assert ran.count(slow) == 1
    assert chart_of(report).outputs[1].text == "1 2 Anomaly\n"


def test_the_release_holds_the_data_and_no_answer(weather):
    folder = weather.root / "release" / "weather"
    files = {f.relative_to(folder).as_posix(): f for f in folder.rglob("*") if f.is_file()}
    assert files.keys() == {"weather.ipynb", "weather_support.py", "data/rain.csv"}
    text = "".join(file.read_text() for file in files.values())
    assert not re.search(r"11\.5|'a', 'c'|values\.mean|plot\.bar", text)
    assert "self.unit = unit" in cell_named(weather.release(), "Anomaly")["source"]
    assert "11.5" not in weather.feedback("named").partition('id="wettest"')[2][:1500]


def test_the_students_checks_know_only_the_form(weather, tmp_path):
    shutil.copytree(weather.root / "release" / "weather", tmp_path / "work")
    half = CLASS.partition("        return [")[0] + "        raise NotImplementedError()"
    answers = RIGHT | {"wettest": "wettest = 3", "storm": "storm = [1, 3]", "Anomaly": half}
    notebook = reads(json.dumps(weather.notebook(answers=answers)), 4)
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path / "work"}}).execute()
    told = {
        name: "".join(o.text for o in cell_named(notebook, f"{name}-tests").outputs)
        for name in FULL
    }
    assert "wettest is 3.\n  ✓ That is the right form." in told["wettest"]
    assert "✗ It should be a list of letters" in told["storm"]
    assert "✓" in told["totals"] and "✗" not in told["totals"] + told["random_day"]
    assert "transform is not attempted" in told["Anomaly"]


def test_the_audit_passes(weather):
    assert "The audit passed" in weather.run("audit", "weather", "--seeds", "0")


def test_an_edit_to_the_data_is_a_new_bundle(weather, tmp_path):
    course = Course.at(shutil.copytree(weather.root, tmp_path / "course"))
    assert current_bundle(course, "weather") == stored_bundle(course, "weather")
    Classroom(course.root).append("assignments/data/rain.csv", "2026-03-04,Ely,30\n")
    assert current_bundle(course, "weather") is None
