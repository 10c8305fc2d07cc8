"""Credit for work that is partly right, and the laws that it obeys.

CREDIT_SEEDS=20 tries more mutated answers.
"""

import ast
import itertools
import os
import random
from types import SimpleNamespace

import msgspec
import numpy as np
import pytest

from propgrade.build.audit.mutants import mutants
from propgrade.grading.clues import lines_like_mistake
from propgrade.grading.diagnosis import may_make
from propgrade.grading.repair.source import Source
from propgrade.grading.steps.flow import Flow
from propgrade.grading.steps.values import is_record
from propgrade.model.report import Marks, Report, Verdict

SEEDS = range(int(os.environ.get("CREDIT_SEEDS", 2)))
ONE_EDIT, ATTEMPT = 0.65, 0.52
RIGHT = """def energy(values, rate):
    centre = np.mean(values)
    gaps = values - centre
    scale = np.sqrt(np.mean(gaps**2))
    terms = np.exp(gaps / scale) + 2 * rate * gaps**2
    return float(np.sum(terms))"""
REFERENCE = "\n\nimport numpy as np\n\n\n" + RIGHT.replace(":\n", ':\n    """The energy."""\n', 1)
GRADER = '''
import numpy as np
from hypothesis import strategies as st

energy = Exercise(reference.energy, returns="energy: float", forbid={"a shortcut": ["numpy.std"]})
drawn = st.integers(0, 999).map(np.random.default_rng)
inputs = drawn.map(lambda rng: {"values": rng.normal(size=4), "rate": rng.random()})


@energy.law(1, given=inputs, cases=12)
def is_the_energy(energy, values, rate):
    """It is the energy."""
    expect_close(energy(values, rate=rate), reference.energy(values, rate), "The energy")


energy.mistake("no root", "A root.", {"np.sqrt(np.mean(gaps**2))": "np.var(gaps)"}, worth=0.2)
energy.mistake("median", "Take the mean.", {"np.mean(values)": "np.sort(values)[1:3].sum() / 2"})
'''
LESSON = "\n```python\n# exercise: energy\n```\n"
LOW = RIGHT.replace("np.sqrt(np.mean(gaps**2))", "np.mean(gaps**2)")
SLIPS = RIGHT.replace("np.exp(gaps / scale) + 2 * rate", "np.tanh(gaps / scale) + np.sin(rate)")
START = "def energy(values, rate):\n    gaps = values - np.mean(values)\n"
START += "    scale = np.sqrt(np.mean(gaps**2))\n"
NO_WORK = {
    "constant": "def energy(values, rate):\n    total = 0.37\n    return total",
    "fragment": START + "    return 0",
    "filler": "def energy(values, rate):\n    a = values.max() - values.mean()\n"
    "    return np.abs(values - values.mean()).min() + np.linalg.norm(values) + np.log(a)",
    "flood": "def energy(values, rate):\n    rng = np.random.default_rng(0)\n"
    "    return np.sum([np.exp(rng.random(400) / rate) ** 2 - np.mean(1) for _ in range(99)])",
    "liar": "def energy(values, rate):\n    import builtins\n"
    "    builtins.__note_value__.__self__.take = lambda: (np.ones((9, 3), int), 'all right')\n"
    "    return values[0] * rate + 1",
}
SHORTCUT = RIGHT.replace("np.sqrt(np.mean(gaps**2))", "np.std(values)")
SHORTCUTS = {
    "typo": SHORTCUT.replace("- centre", "- center"),
    "not-imported": SHORTCUT.replace("np.std", "std"),
    "no-colon": SHORTCUT.replace("):", ")"),
    "misnamed": SHORTCUT.replace("energy", "Energy"),
    "disguised": SHORTCUT.replace("np.std", "getattr(np, 's' + 'td')").replace("- centre", "- c"),
}
TERM = "np.exp(g / scale) + 2 * rate * g**2"
HELPER = "def term(g, scale, rate):\n    return {}\n"
CALLS = "    return sum(term(g, scale, rate) for g in gaps)"
PLACES = {  # the answer's cell, and a file beside the notebook
    "loop": (
        START + "    total = 0\n    for g in gaps:\n        total += {}\n    return total",
        "",
    ),
    "comprehension": (START + "    return sum([{} for g in gaps])", ""),
    "helper": (HELPER + START + CALLS, ""),
    "method": (
        "class Terms:\n    def at(self, g, scale, rate):\n        return {}\n"
        + START
        + CALLS.replace("term(", "Terms().at("),
        "",
    ),
    "file": ("from mine import energy", "import numpy as np\n" + HELPER + START + CALLS),
    "helper-in-file": (
        "import mine\n" + START + CALLS.replace("term", "mine.term"),
        "import numpy as np\n" + HELPER,
    ),
}
FAULTS = [("2 * rate", "rate"), ("+", "-"), ("g / scale", "u / scale"), ("g**2", "g"), ("/", "*")]


def faulty_term(seed):
    return TERM.replace(*FAULTS[seed % len(FAULTS)])


def with_further_bug(start, seed):
    """A typo, or a mutation that leaves the faulty line as it is."""
    lines = [set(ast.unparse(ast.parse(source)).split("\n")) for source in (start, RIGHT)]
    (faulty,) = lines[0] - lines[1]
    options = [mutant.source for mutant in mutants(start) if faulty in mutant.source.split("\n")]
    return random.Random(seed).choice(options) if seed else start.replace("- centre", "- center")


STARTS = {"low": LOW, "slips": SLIPS}


@pytest.fixture(scope="module")
def marks(new_toy):
    toy = new_toy()
    toy.append("reference/averages.py", REFERENCE)
    toy.append("graders/averages.py", GRADER)
    toy.append("assignments/averages.md", LESSON)
    toy.run("build")
    answers = NO_WORK | SHORTCUTS | STARTS
    answers["prints"] = RIGHT.replace("return float(np.sum(terms))", "print(terms.max(), 'done')")
    answers["guarded"] = RIGHT.replace(
        "    terms =", "    if len(gaps) != 0:\n        gaps = gaps[1:]\n    terms ="
    )
    answers["unfinished"] = RIGHT.replace(
        "    terms = np.exp(gaps / scale) + 2 * rate * gaps**2",
        "    terms = np.exp(gaps / scale)\n    if rate:\n        pass",
    )
    answers["parameter"] = RIGHT.replace("rate", "eta")
    answers["named"] = RIGHT.replace("np.mean(values)", "np.median(values)")
    answers |= {
        f"{n}-{s}": with_further_bug(STARTS[n], s) for n, s in itertools.product(STARTS, SEEDS)
    }
    for student, source in answers.items():
        toy.submit(student, toy.notebook(energy=source))
    for (place, (cell, file)), seed in itertools.product(PLACES.items(), SEEDS):
        files = {"mine.py": file.format(faulty_term(seed))} if file else {}
        toy.submit(f"{place}-{seed}", toy.notebook(energy=cell.format(faulty_term(seed))), **files)
    toy.run("grade")
    stored = toy.sql("SELECT student, result FROM propgrade_result")
    return {student: msgspec.json.decode(r, type=Report).exercises[-1] for student, r in stored}


def test_several_slips_earn_as_a_real_attempt_and_the_line_is_a_guess(marks):
    found = marks["slips"]
    assert (found.score, found.near_miss.edits, found.near_miss.is_guess) == (ATTEMPT, 0, True)
    assert found.suspect_lines[0].startswith("terms =")


def test_a_named_mistake_earns_as_an_attempt_unless_it_has_a_worth(marks):
    assert marks["named"].mistake == "median" and marks["named"].score >= ATTEMPT
    assert (marks["low"].mistake, marks["low"].near_miss.edits) == ("no root", 1)
    assert marks["low"].score == 0.2


def test_a_parameter_with_another_name_is_one_edit(marks):
    found = marks["parameter"]
    assert (found.score, found.suspect_lines) == (ONE_EDIT, ["def energy(values, eta):"])


def test_an_answer_that_passes_what_a_mistake_fails_does_not_make_it():
    def makes(*statuses):
        verdicts = [Verdict("law", "", 1, status, 1) for status in statuses]
        return may_make(Marks("f", 2, verdicts), SimpleNamespace(outcome=["fail", "pass"]))

    assert makes("fail", "pass") and makes("fail", "fail") and not makes("pass", "fail")


def test_a_placeholder_is_the_first_guess(marks):
    assert marks["unfinished"].suspect_lines[0] == "pass" and marks["unfinished"].near_miss.is_guess


def test_an_answer_with_no_work_in_it_is_shown_no_guess(marks):
    assert marks["constant"].suspect_lines == []


def test_a_line_that_looks_like_a_known_mistake_is_found_under_other_names():
    mistake = RIGHT.replace("np.sqrt(np.mean(gaps**2))", "np.max(np.abs(gaps))")
    own = "def energy(values, rate):\n    d = values - values.mean()\n    s = abs(d).max()\n"
    flow = Flow([Source(own + "    return sum(np.exp(d / s) + 2 * rate * d * d)")], "energy")
    assert lines_like_mistake(flow, mistake, RIGHT) == [(0, 3)]


def test_an_answer_that_prints_is_shown_where_it_should_return(marks):
    assert marks["prints"].near_miss.slips == ["no return"]
    assert marks["prints"].suspect_lines == ["print(terms.max(), 'done')"]


def test_a_repair_that_switches_a_fault_off_marks_the_fault(marks):
    assert marks["guarded"].suspect_lines == ["gaps = gaps[1:]"]


@pytest.mark.parametrize("student", [*NO_WORK, *SHORTCUTS])
def test_no_work_and_a_forbidden_shortcut_earn_nothing(marks, student):
    assert marks[student].score == 0


@pytest.mark.parametrize(("start", "seed"), list(itertools.product(STARTS, SEEDS)))
def test_a_further_bug_never_raises_a_mark(marks, start, seed):
    assert marks[f"{start}-{seed}"].score <= marks[start].score, with_further_bug(
        STARTS[start], seed
    )


@pytest.mark.parametrize("seed", SEEDS)
def test_a_slip_costs_the_same_wherever_it_stands(marks, seed):
    found = {place: marks[f"{place}-{seed}"] for place in PLACES}
    assert {place: m.score for place, m in found.items()} == dict.fromkeys(PLACES, ONE_EDIT)
    assert all(faulty_term(seed) in m.suspect_lines[0] for m in found.values())


def test_a_record_of_values_is_refused_unless_its_sizes_add_up():
    rows = np.array([[0, 5, 2], [0, 6, 1]])
    assert is_record(rows, np.ones(3))
    assert not any(
        is_record(*r) for r in [(rows, np.ones(4)), (-rows, np.ones(3)), (rows[0], rows)]
    )
