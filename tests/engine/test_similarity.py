"""Similar work in the class report. All students are simulated."""

import random
import re

import pytest

from benchmarks.disguises import DISGUISES, disguised
from propgrade.build.simulation.answers import definitions_in
from propgrade.model.report import Marks
from propgrade.pages.class_report import report_page
from propgrade.pages.code_hashes import hashes_of
from propgrade.pages.similarity import similar_work
from tests.engine.harness import REPOSITORY
from tests.engine.test_class_report import record, summary

SHORT = """def fit(X, d):
    # The normal equations, as in the lecture, with the pseudo-inverse in case R is singular.
    R = X.T @ X / len(X)
    p = np.mean(X * d[:, None], axis=0)
    return np.linalg.pinv(R) @ p"""
VALUES = f"answer = {[{'choice': 'abcd'[i % 4], 'value': i / 7} for i in range(30)]}"
LONG = """class Median:
    def of(self, xs):
        pool = {i: x for i, x in enumerate(xs)}
        while len(pool) > 2:
            del pool[min(pool, key=pool.get)]
            del pool[max(pool, key=pool.get)]
        rest = [float(x) for x in pool.values() if x is not None]
        return sum(rest) / len(rest) if len(rest) > 1 else rest.pop()"""
WRITTEN = {  # each for another task, so no two are alike
    name: code
    for file in sorted((REPOSITORY / "tests/answers").glob("*.py"))
    for name, code in definitions_in(file).items()
    if code.startswith(("def", "class"))
}


def leads(work, models=()):
    return [lead.students for lead in similar_work(work, models)]


def sharing(code, copies=3, models=()):
    answers = {f"s{i}": {"f": "def f(): return 1"} for i in range(15)}
    for i in range(copies):
        answers[f"s{i}"] = dict.fromkeys("fghij", code.replace("pool", f"p{i}") + f"  # {i}")
    return leads(answers, models)


@pytest.mark.parametrize("copies", [2, 3, 8, 15])
def test_a_long_answer_is_one_lead_however_many_share_it(copies):
    assert sharing(LONG, copies) == [sorted(f"s{i}" for i in range(copies))]
    assert sharing(LONG, copies, models=[LONG]) == []
    assert sharing(SHORT, copies) == sharing(VALUES, copies) == sharing("a = 'b'", copies) == []


@pytest.mark.parametrize("disguise", DISGUISES)
def test_disguised_copies_are_found_and_nobody_else(disguise):
    rng, work = random.Random(0), {name: {"f": code} for name, code in WRITTEN.items()}
    assert leads(work) == []
    longest = sorted(WRITTEN, key=lambda name: -len(WRITTEN[name]))[:12]
    for name in longest:
        work[f"{name} copied"] = {"f": disguised(WRITTEN[name], DISGUISES[disguise], rng)}
    assert sorted(leads(work)) == sorted([name, f"{name} copied"] for name in longest)


def test_renaming_and_comments_change_no_hash():
    steps, rng = DISGUISES["renamed, with comments"], random.Random(0)
    for code in WRITTEN.values():
        assert hashes_of(disguised(code, steps, rng)) == hashes_of(code)


def test_short_answers_count_together():
    both = {"f": SHORT, "g": WRITTEN["inverted_runs"]}
    for name, code in both.items():
        assert leads({"a": {name: code}, "b": {name: code}}) == []
    assert leads({"a": both, "b": both, "c": {"f": SHORT}, "d": {}}) == [["a", "b"]]


@pytest.mark.parametrize(
    "code",
    ["def f(:", "\0", "x = " + "1+" * 5000 + "1", "(" * 5000, "x = '\ud800'", LONG * 99],
    ids=range(6),
)
def test_code_that_cannot_be_read_is_passed_over(code):
    assert sharing(code) == []


def test_the_report_shows_a_group_beside_a_pair():
    codes = [LONG] * 6 + [WRITTEN["train_perceptron"] + "  # <script>"] * 2
    records = [record(f"s{i}", 100, [Marks("f", 100, [], code=c)]) for i, c in enumerate(codes)]
    page = report_page("", [summary(records)], {}).partition("Unusually similar work: 2")[2]
    assert re.findall(r"<summary>([^<:]*)", page) == ["A group of 6", "s6 and s7"]
    assert "# &lt;script&gt;" in page
