"""Plays random terms against a model. A grade that goes out is the model's, and one that waits has
a reason to.

For a longer search, set TERMS to a range of seeds; a failure prints its term, step by step:

    TERMS=0:5000 pytest -s --basetemp /dev/shm/terms tests/engine/test_random_terms.py
"""

import os
import shutil
import time
import traceback
from collections import Counter
from functools import lru_cache

import dateutil.parser
import pytest
import yaml

from propgrade.pages.marking.redrawing import Redrawer
from tests.engine.canvas_stand_in import TOKEN
from tests.engine.quick import QuickCourse
from tests.engine.terms.commands import Term
from tests.engine.terms.markers import Markers, Visit

# A score that equals its items; a total during a killed collect; one figure on two scales.
RARE = [3253, 4067, 4100]
TERMS = os.environ.get("TERMS")
SEEDS = range(*map(int, TERMS.split(":"))) if TERMS else [*range(30), *RARE]
STEPS = 10


def steps_of(term, markers):
    """Each kind of step, and how often it is taken."""
    return {
        markers.step(Visit.mark): 4,
        markers.step(Visit.change_rubric): 3,
        markers.step(Visit.undo): 3,
        markers.step(Visit.flag): 2,
        markers.step(Visit.edit_tables): 4,
        markers.settle: 1.5,
        markers.undo_any: 1.5,
        markers.restart: 0.5,
        term.resubmit: 6,
        term.collect_again: 0.5,
        term.type_the_times: 0.5,
        term.edit_graders: 4,
        term.regroup: 5,
        term.extend: 1,
        term.delete_cache: 0.5,
        term.grade_one: 0.5,
        term.release: 1,
        term.total: 2,
        term.clear_total: 1,
        term.drop_or_restore: 1,
        term.merge: 3,
        term.fill_sheet: 0.5,
        term.feedback: 0.5,
        term.history: 0.5,
        term.post: 0.2,
    }


def play(term):
    """A term leaves out some kinds of step, so that the others meet more often."""
    random, weeks, markers = term.random, term.model.weeks, Markers(term)
    every = steps_of(term, markers)
    steps = {step: weight for step, weight in every.items() if random.random() < 0.6} or every
    term.start()
    markers.start(weeks[0])
    for step in random.choices(list(steps), list(steps.values()), k=STEPS):
        week, is_killed = random.choice([weeks[0], *weeks]), random.random() < 0.25
        term.dies_after = random.randrange(random.choice([7, 7, 24])) if is_killed else None
        step(week)
        term.dies_after = None
        if term.held(week) and random.random() < 0.2:
            term.release(week)
        if random.random() < 0.25:
            term.export()
        term.counts["steps"] += 1
    term.finish()


def save_time(monkeypatch):
    """Only work that decides nothing is left out, or remembered."""
    monkeypatch.setattr(yaml, "load", lru_cache(yaml.load))
    monkeypatch.setattr(dateutil.parser, "parse", lru_cache(1000)(dateutil.parser.parse))
    monkeypatch.setattr("rich.progress.Progress.track", lambda _, items, *__, **___: items)
    monkeypatch.setattr(Redrawer, "redraw", lambda *_: None)  # as if its process had been killed


@pytest.fixture
def new_course(tmp_path, monkeypatch, empty_gradebook):
    def make():
        os.chdir(tmp_path)
        shutil.rmtree("term", ignore_errors=True)
        return QuickCourse(tmp_path / "term", monkeypatch, empty_gradebook)

    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CANVAS_TOKEN", TOKEN)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    save_time(monkeypatch)
    return make


def test_a_grade_goes_out_as_the_model_has_it_or_waits_for_a_reason(new_course):
    counts, failed = Counter(), []
    for seed in SEEDS:
        term = Term(new_course(), seed)
        try:
            play(term)
        except Exception:  # a long search goes on
            failed.append(seed)
            print(f"TERMS={seed}:{seed + 1}", *term.story, traceback.format_exc(), sep="\n")
        counts += term.counts + Counter(terms=1)
        if counts["terms"] % 100 == 0:
            print(f"After {time.process_time():.0f} s of CPU: {dict(counts)}", flush=True)
    assert not failed
    assert counts["grades"] > len(SEEDS)
