"""Plays random terms against a simple model. Every exported cell is the model's grade, or empty."""

import csv
import io
import math
import os
import tempfile
from collections import namedtuple
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path

import pytest
import sqlalchemy
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    precondition,
    rule,
    run_state_machine_as_test,
)

from tests.engine.quick import DUE, QuickCourse, work

Attempt = namedtuple("Attempt", "number quarters answer hours_late")
KEYS = (1, 2)  # two students with one name
keys, weeks = st.sampled_from(KEYS), st.sampled_from(list(DUE))
attempts = st.tuples(st.integers(1, 4), st.sampled_from(["", "A", "B"]), st.sampled_from([0, 30]))
SHEETS = {
    "Canvas": "Student,ID,One (1),Two (2)\nPoints Possible,,60,60\nLi,1,,\nLi,2,,\n",
    "Brightspace": "OrgDefinedId,Last Name,First Name,One Points Grade <MaxPoints:60>,"
    "Two Points Grade <MaxPoints:60>\n#1,Li,Ming,,\n#2,Li,Ming,,\n",
}


class Crash(BaseException):
    pass


class Model:
    """What the instructor has been given, and has said."""

    def __init__(self, points):
        self.points = points
        self.collected, self.marks, self.extensions, self.dropped = {}, {}, {}, set()

    def days_late(self, week, key):
        attempt = self.collected.get((week, key))
        hours = attempt.hours_late - self.extensions.get((week, key), 0) if attempt else 0
        return max(0, math.ceil(hours / 24))

    def grade(self, week, key):
        attempt, points = self.collected.get((week, key)), self.points[week]
        if not attempt or key in self.dropped:
            return None
        share = self.marks.get((week, key, attempt.answer)) if attempt.answer else 0
        if share is None:
            return None
        marks = attempt.quarters / 4 * points["f"] + share * points["why"]
        grace_days = 1 if week == "one" or not self.days_late("one", key) else 0
        penalty = 0.25 * max(0, self.days_late(week, key) - grace_days)
        return pytest.approx(60 * max(0, marks / sum(points.values()) - penalty), abs=0.006)

    def cells(self):
        return {(week, key): self.grade(week, key) for week in DUE for key in KEYS}


class Term(RuleBasedStateMachine):
    gradebook = None
    filled = 0

    def __init__(self):
        super().__init__()
        self.patches, self.folder = pytest.MonkeyPatch(), tempfile.TemporaryDirectory()
        self.course = QuickCourse(Path(self.folder.name), self.patches, self.gradebook)
        self.course.settings["late"]["grace_days"] = 1
        self.model = Model(self.course.points)
        self.in_lms, self.downloads, self.shown, self.count = {}, [], {}, 0
        self.is_at_rest = False  # a failure is not followed by the end of term

    def student(self, key):
        query = "SELECT student FROM propgrade_origin WHERE key = ?"
        return self.course.sql(query, str(key))[0][0]

    def time(self, week, hours, seconds=0):
        return datetime.fromisoformat(DUE[week]) + timedelta(hours=hours, seconds=seconds)

    def file_name(self, week, key, attempt):
        if self.system == "Canvas":
            return f"li{'_LATE' * (attempt.hours_late > 0)}_{key}_{attempt.number}_{week}.ipynb"
        time = self.time(week, attempt.hours_late)
        return f"{key}-7 - Ming Li - {time:%d %B %Y %H%M}/{week}.ipynb"

    def hand_in(self, week, key, quarters, answer, wait):
        self.count += 1
        before = self.in_lms.get((week, key), Attempt(0, 0, "", -20)).hours_late
        self.in_lms[week, key] = Attempt(self.count, quarters, answer, before + 1 + wait)

    def download(self, week):
        self.downloads.append((week, {key: self.in_lms[week, key] for key in KEYS}))
        return self.downloads[-1]

    def collect(self, week, download):
        files = {
            self.file_name(week, key, attempt): work(attempt.quarters, attempt.answer, week)
            for key, attempt in download.items()
        }
        for key, attempt in download.items():
            self.model.collected[week, key] = max(
                attempt, self.model.collected.get((week, key), attempt)
            )
        self.course.collect(files, assignment=week)

    def grade(self, only=None):
        self.course.run("grade", *(["--student", self.student(only)] if only else []))
        for (week, key), attempt in self.model.collected.items():
            if key not in self.model.dropped and only in (None, key):
                self.shown[week, key] = attempt.answer

    def exported(self):
        rows = list(csv.reader(io.StringIO(self.course.fill(SHEETS[self.system], assignment=""))))
        return {
            (week, key): float(text) if text else None
            for key, row in zip(KEYS, rows[-2:])
            for week, text in zip(DUE, row[-2:])
        }

    def check(self, *others):
        """`others` are the model's cells before a command that crashed."""
        self.is_at_rest = False
        if self.model.dropped != set(KEYS):
            for (week, key), grade in self.exported().items():
                allowed = [cells[week, key] for cells in (self.model.cells(), *others)]
                assert grade is None or grade in allowed, (week, key, self.course.told)
                if grade is not None:
                    page = self.course.total_on_page(self.student(key), week)
                    assert page == f"{grade:g} / 60"
                    Term.filled += 1
        self.is_at_rest = True

    @initialize(system=st.sampled_from(list(SHEETS)), first=st.tuples(*[attempts] * 4))
    def start(self, system, first):
        self.system, first = system, iter(first)
        for week in DUE:
            for key in KEYS:
                self.hand_in(week, key, *next(first))
            self.collect(*self.download(week))
        self.grade()
        for (week, key), answer in self.shown.items():
            if answer == "A":
                self.mark(week, key, 1)
        self.is_at_rest = True

    @rule(week=weeks, key=keys, attempt=attempts, at_once=st.booleans())
    def resubmit(self, week, key, attempt, at_once):
        self.hand_in(week, key, *attempt)
        download = self.download(week)
        if at_once:
            self.collect(*download)
            self.grade()

    @rule(data=st.data())
    def collect_any_download(self, data):
        self.collect(*data.draw(st.sampled_from(self.downloads)))

    @rule(only=st.none() | keys)
    def regrade(self, only):
        self.grade(only)

    @rule(week=weeks, key=keys, share=st.sampled_from([0, 0.5, 1]))
    def mark(self, week, key, share):
        """The marker reads what was last graded, and marks it out of the gradebook's points."""
        if answer := self.shown[week, key]:
            self.course.assignment = week
            self.course.mark_by_hand(
                self.student(key), "why", share * self.model.points[week]["why"]
            )
            self.model.marks[week, key, answer] = share

    @rule(week=weeks, cell=st.sampled_from(["f", "why"]), points=st.integers(1, 8), only=keys)
    def reweight(self, week, cell, points, only):
        self.course.points[week][cell] = points
        self.grade(only)

    @rule(week=weeks, key=keys, hours=st.sampled_from([0, 24, 72]))
    def extend(self, week, key, hours):
        self.model.extensions[week, key] = hours
        extensions = self.course.assignments[week].setdefault("extensions", {})
        extensions[self.student(key)] = str(self.time(week, hours))

    @precondition(lambda self: self.system == "Canvas")
    @rule()
    def type_the_times(self):
        for (week, key), attempt in self.model.collected.items():
            file = Path("submitted", self.student(key), week, "timestamp.txt")
            file.write_text(str(self.time(week, attempt.hours_late)))

    @rule(key=keys)
    def drop_or_restore(self, key):
        self.course.run("restore" if key in self.model.dropped else "drop", self.student(key))
        self.model.dropped ^= {key}

    @rule(week=weeks, key=keys, attempt=attempts, writes=st.integers(1, 24))
    def crash(self, week, key, attempt, writes):
        """A week's commands die just before some commit or rename, and are then run again."""
        self.hand_in(week, key, *attempt)
        download, before, left = self.download(week), self.model.cells(), iter(range(writes))

        def dying(write):
            def replacement(*arguments):
                if next(left, None) is None:
                    raise Crash
                return write(*arguments)

            return replacement

        with pytest.MonkeyPatch.context() as patch, suppress(Crash):
            for owner, name in (os, "rename"), (os, "replace"), (sqlalchemy.Connection, "commit"):
                patch.setattr(owner, name, dying(getattr(owner, name)))
            self.collect(*download)
            self.grade()
        self.check(before)
        self.collect(*download)
        self.grade()

    @rule()
    def export(self):
        self.check()

    def teardown(self):
        """Once all is graded and timed, nothing is held: every cell is exactly the model's."""
        try:
            if self.is_at_rest and self.model.dropped != set(KEYS):
                self.check()
                if self.system == "Canvas":
                    self.type_the_times()
                self.grade()
                assert self.exported() == self.model.cells(), self.course.told
        finally:
            self.patches.undo()
            self.folder.cleanup()


def test_every_exported_cell_is_the_models_grade_or_empty(empty_gradebook):
    Term.gradebook = empty_gradebook
    terms = int(os.environ.get("TERMS", 8))  # set it higher for a longer search
    options = settings(
        max_examples=terms,
        stateful_step_count=15,
        deadline=None,
        derandomize=True,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(Term, settings=options)
    assert Term.filled > terms
