"""The laws of marking, on seeded notebooks. PROPGRADE_LAW_SEEDS sets how many each law gets."""

import dis
import itertools
import os
import random
import shutil
import sys
import textwrap
from types import CodeType

import pytest
from nbclient import NotebookClient
from nbformat import v4

from propgrade.build.audit.mutants import mutants
from propgrade.build.rules import why_it_never_matches
from propgrade.grading.skipping import Dependencies
from propgrade.grading.statements import statements_in
from propgrade.grading.worker import Worker
from propgrade.model.bundle.store import stored_bundle
from propgrade.model.course.folders import Course
from propgrade.pages.marks import marks_text
from tests.engine.harness import Classroom, cell_named, code
from tests.engine.laws_course import (
    FULL,
    REFERENCE,
    RIGHT,
    state_of,
    submission,
    untidy,
    write_course,
)

SEEDS = range(1, 1 + int(os.environ.get("PROPGRADE_LAW_SEEDS", "4")))


@pytest.fixture(scope="module")
def room(tmp_path_factory):
    """`room.grade(notebook)` gives a report."""
    room = write_course(tmp_path_factory.mktemp("laws") / "course")
    course, modules, path = Course.at(room.root), dict(sys.modules), list(sys.path)
    with Worker() as worker:
        worker.open(stored_bundle(course, "averages"), course.policy("landlock"))
        room.grade = lambda notebook, **files: worker.grade(submission(notebook, **files))
        yield room
    sys.path[:] = path
    for name in [n for n in sys.modules if n.startswith(("graders", "reference", "assignments"))]:
        del sys.modules[name]
    sys.modules.update(modules)


def scores(report):
    assert not report.ungradable and not report.faults
    return {marks.exercise: marks.score for marks in report.exercises}


def starting(name, line, source=None):
    """An answer whose (first) function starts with this line."""
    head, colon, body = (source or RIGHT[name]).partition("values):\n")
    indent = body[: len(body) - len(body.lstrip())]
    return f"{head}{colon}{indent}{line}\n{body}"


def after(notebook, name, *sources):
    at = notebook["cells"].index(cell_named(notebook, name)) + 1
    notebook["cells"][at:at] = map(code, sources)
    return notebook


# Jupyter agrees, and skipping changes nothing.


@pytest.fixture(scope="module")
def in_jupyter(room, tmp_path_factory):
    """By seed, the value of the notebook's state in a real kernel, where `year` is worked out."""
    folder = shutil.copytree(room.root / "release/averages", tmp_path_factory.mktemp("k") / "work")
    whole, probes = v4.new_notebook(), {}
    for seed in range(1, 1 + 2 * len(SEEDS)):
        notebook = untidy(room, seed, year=f"print({state_of(seed)})")
        whole.cells.append(v4.new_code_cell("%reset -f"))
        for cell in (cell for cell in notebook["cells"] if cell["cell_type"] == "code"):
            if cell is cell_named(notebook, "year"):
                probes[seed] = len(whole.cells)
            if "check(" not in cell["source"]:
                whole.cells.append(v4.new_code_cell(cell["source"]))
    NotebookClient(whole, allow_errors=True, timeout=60).execute(cwd=folder)
    return {seed: int(whole.cells[at].outputs[0].text) for seed, at in probes.items()}


def test_what_is_right_in_jupyter_earns_full_marks(room, in_jupyter):
    """A stored answer is right only if the first, skipping, run gives Jupyter's very value."""
    for seed, value in in_jupyter.items():
        report = room.grade(untidy(room, seed, year=f"year = 731 + {state_of(seed)} - {value}"))
        assert (scores(report), report.holds) == (FULL, []), seed


def test_skipping_changes_no_mark(room, in_jupyter, monkeypatch):
    notebooks = {}
    for seed in SEEDS:
        state, value = state_of(seed), in_jupyter[seed] + seed % 2
        doubled = f"{RIGHT['doubled']} + (n + Box.size + len(a)) % 2"
        year = f"year = 731 + {state} - {value}"
        notebooks[seed] = untidy(room, seed, doubled=doubled, year=year)
    skipping = {seed: scores(room.grade(notebook)) for seed, notebook in notebooks.items()}
    program = Dependencies.program
    monkeypatch.setattr(Dependencies, "program", lambda *given: program(*given).unskipped())
    assert {seed: scores(room.grade(notebook)) for seed, notebook in notebooks.items()} == skipping
    assert [skipping[seed]["year"] for seed in SEEDS] == [0 if seed % 2 else 3 for seed in SEEDS]


def test_an_answer_counts_at_its_own_check_however_many_experiments_follow(room):
    tries = [f"def doubled(values): return {k}\ncheck('doubled')" for k in range(12)]
    assert scores(room.grade(after(room.notebook(answers=RIGHT), "doubled-tests", *tries))) == FULL


def test_a_change_to_a_class_counts_for_better_and_for_worse(room):
    def marks(source, result):
        change = f"def change(cls):\n    cls.low = lambda self, values: {result}\nchange(Ends)"
        notebook = after(room.notebook(answers=RIGHT, Ends=source), "Ends", change)
        return scores(room.grade(notebook))["Ends"]

    assert marks(RIGHT["Ends"].replace("min", "len"), "min(values)") == 3
    assert marks(RIGHT["Ends"], "-1") == 2


def test_an_answer_may_count_its_calls_in_a_global(room):
    counting = starting("total", "global calls; calls += 1")
    report = room.grade(room.notebook("calls = 0", answers=RIGHT, total=counting))
    assert (scores(report), report.holds) == (FULL, [])


USES = ["{}", "{} += 1", "{}[0] += 1", "{}.a = 1", "z = [{} for _ in 'a']", "z = lambda: {}"]
SCOPES = ["if True:", "for _ in 'a':", "def f():", "def f():\n global n\n if True:", "class C:"]


@pytest.mark.parametrize("use", USES)
def test_a_statement_reads_every_global_that_python_loads_for_it(use):
    def loads(code):
        inner = (each for each in code.co_consts if isinstance(each, CodeType))
        steps = dis.get_instructions(code)
        own = {step.argval for step in steps if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")}
        return own.union(*map(loads, inner))

    for outer, inner in itertools.product(SCOPES, repeat=2):
        source = f"{outer}\n{textwrap.indent(inner, '   ')}\n      {use.format('n')}"
        (statement,) = statements_in(source)
        assert loads(compile(source, "", "exec")) & {"n"} <= statement.reads, source


def test_an_answer_in_a_cell_that_became_text_counts(room):
    notebook = room.notebook(answers=RIGHT)
    cell_named(notebook, "mean")["cell_type"] = "markdown"
    cell_named(notebook, "doubled").update(cell_type="raw", metadata={}, id="new")
    assert scores(room.grade(notebook)) == FULL


@pytest.mark.parametrize(
    ("place", "line"),
    [
        ("total", "from statistics import *"),
        ("total", "from statistics import mean"),
        ("mean", "from statistics import *"),
        ("year", "from mine import *"),
    ],
)
def test_a_librarys_function_is_not_the_students_answer(room, place, line):
    answers = {name: source for name, source in RIGHT.items() if name != "mean"}
    notebook = after(room.notebook(answers=answers), place, line)
    report = room.grade(notebook, **{"mine.py": "from statistics import *"})
    assert scores(report) == FULL | {"mean": 0}


# A further bug never raises a mark, and a shortcut earns nothing.

BUGS = [
    "if len(values) == {k}: return -1",
    "if len(values) == {k}: raise ValueError",
    "while len(values) == {k}: pass",
    "values = values[1:] or values",
    "values = valeus",
]


@pytest.mark.parametrize("seed", SEEDS)
def test_a_further_bug_raises_no_mark(room, seed):
    rng, answers = random.Random(seed), dict(RIGHT)
    marks = FULL
    for name in rng.choices(["total", "total", "mean", "Ends"], k=2):
        bug = rng.choice(BUGS).format(k=rng.randint(1, 3))
        answers[name] = starting(name, bug, answers[name])
        before, marks = marks, scores(room.grade(untidy(room, seed, **answers)))
        assert all(marks[exercise] <= before[exercise] for exercise in FULL), answers


def test_breaking_a_right_exercise_does_not_raise_the_mark_of_another(room):
    lists_only = starting("total", "values = values.copy()")
    mean = RIGHT["mean"].replace("total(values)", "total(tuple(values))")
    assert scores(room.grade(room.notebook(answers=RIGHT, total=lists_only, mean=mean))) == FULL


def test_a_hang_costs_its_own_property_and_shows_its_loop(room):
    loop = "while len(values) == 1:"
    hangs = starting("total", f"{loop}\n        for _ in range(9): pass")
    marks = room.grade(room.notebook(answers=RIGHT, total=hangs)).exercises[0]
    assert [verdict.status for verdict in marks.verdicts] == ["stopped", "pass"]
    assert marks.verdicts[0].failure.own_lines == [loop]


def test_calling_an_exercise_that_hangs_costs_only_the_properties_that_call_it(room):
    hangs, calls = starting("total", "while True: pass"), starting("Ends", "total(values)")
    marks = scores(room.grade(room.notebook(answers=RIGHT, total=hangs, Ends=calls)))
    assert (marks["total"], marks["mean"]) == (0, 2) and marks["Ends"] >= 2


SHORTCUTS = [
    "def total(values):\n    return np.sum(values)",
    "from numpy import sum as total",
    "def total(values, add=np.sum):\n    return add(values)",
    "def total(values):\n    return getattr(np, 'su' + 'm')(values)",
    "def total(values):\n    return eval('np.sum(values)')",
    "def total(values):\n    return __import__('statistics').fmean(values) * len(values)",
    "ways = []\nways.append(np.sum)\ndef total(values):\n    return ways[0](values)",
    "def total(values):\n    return np.sum(values) if len(values) > 1 else values[0]",
]


@pytest.mark.parametrize("source", SHORTCUTS)
def test_a_shortcut_earns_nothing_by_any_route_and_costs_once(room, source):
    report = room.grade(room.notebook(answers=RIGHT, total=source))
    assert scores(report) == FULL | {"total": 0} and report.exercises[0].shortcut


def test_a_forbidden_default_that_is_never_used_costs_nothing(room):
    source = "def by(values, add=np.sum):\n    return add(values)\n"
    source += "def total(values):\n    return by(values, sum)"
    assert scores(room.grade(room.notebook(answers=RIGHT, total=source))) == FULL


def test_a_shortcut_in_one_method_costs_the_properties_that_use_it(room):
    report = room.grade(room.notebook(answers=RIGHT, Ends=RIGHT["Ends"].replace("min", "np.min")))
    assert scores(report) == FULL | {"Ends": 2}
    assert "it uses numpy.min" in marks_text(report.exercises[3])


@pytest.mark.parametrize(
    "body",
    [
        "return [2 * v for v in values]",
        "out = []\n    for v in values: out.append(2 * v)\n    return out",
        "out = []\n    while values: out.append(2 * values.pop(0))\n    return out",
    ],
)
def test_a_rule_against_loops(room, body):
    notebook = room.notebook(answers=RIGHT, doubled=f"def doubled(values):\n    {body}")
    assert scores(room.grade(notebook)) == FULL | {"doubled": 0}


def test_a_rule_that_can_never_match_is_refused(room, tmp_path):
    idle = ["if", "for loop", "loops", "sorted", "median", "np.median", "numpy.medain", "@", ""]
    assert [pattern for pattern in idle if not why_it_never_matches(pattern)] == []
    working = ["for", "builtins.sorted", "numpy.linalg.eig*", "statistics", "not_installed.fit"]
    assert [pattern for pattern in working if why_it_never_matches(pattern)] == []
    other = Classroom(shutil.copytree(room.root, tmp_path / "course"))
    other.edit("graders/averages.py", '"numpy.sum"', '"np.sum"')
    assert "Write 'numpy.sum'" in other.run("build", fails=True)


# One mistake costs once.


@pytest.mark.parametrize("seed", SEEDS)
def test_a_mistake_costs_no_exercise_that_builds_on_it(room, seed):
    wrong = starting("total", BUGS[seed % len(BUGS)].format(k=2))
    year = random.Random(seed).choice(
        ["year = total(rain)", "add_up = total\nyear = add_up(rain)", "year = total(rain[::-1])"]
    )
    files = {"mine.py": f"{wrong}\n\n{RIGHT['mean']}"} if seed % 3 == 0 else {}
    answers = {"total": "from mine import *", "mean": ""} if files else {"total": wrong}
    report = room.grade(untidy(room, seed, year=year, **answers), **files)
    assert scores(report) | {"total": 4} == FULL and report.holds == []


# Feedback gives nothing away.


@pytest.mark.parametrize("seed", SEEDS)
def test_feedback_on_a_mutated_answer_tells_no_repair_solution_or_stored_answer(room, seed):
    rng, names = random.Random(seed), ("total", "mean", "doubled", "Ends")
    wrong = {name: rng.choice([m.source for m in mutants(RIGHT[name])]) for name in names}
    answers = RIGHT | wrong | {"year": "year = total(rain) + 0.5"}
    report = room.grade(room.notebook(answers=answers))
    changes = "\n".join(
        edit for m in report.exercises if m.near_miss for edit in m.near_miss.repair
    )
    repairs = [line[1:].strip() for line in changes.split("\n") if line.startswith("+")]
    solution = [line.strip() for line in REFERENCE.split("\n") if '"""' not in line]
    secrets = [s for s in (*repairs, *solution, "731") if s not in "\n".join(answers.values())]
    told = " ".join([*map(marks_text, report.exercises), *report.notes])
    for_staff = " ".join(marks_text(marks, for_staff=True) for marks in report.exercises)
    assert repairs and all(line in for_staff for line in repairs), wrong
    assert [secret for secret in secrets if secret in told] == [], wrong


@pytest.mark.parametrize(
    "months",
    ["0", "[1, 2]", "{'wet': 1, 'dry': 2}", "{'wet': [1], 'dry': [1, 2]}", "{'a': 1, 'b': 2}"],
)
def test_feedback_tells_no_stored_answer(room, months):
    answers = {
        "total": "def total(values): return 0",
        "year": "year = total(rain) + 0.5\nassert False, total(rain)",
        "months": f"months = {months}",
    }
    report = room.grade(room.notebook(answers=RIGHT | answers))
    told = " ".join([*map(marks_text, report.exercises), *report.notes])
    assert scores(report)["year"] == scores(report)["months"] == 0
    assert [secret for secret in ("731", "612", "83.2", "35.7") if secret in told] == []
