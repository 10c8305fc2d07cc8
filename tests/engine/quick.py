"""A course of two assignments that runs the real commands in this process, and no notebook.

Each has an exercise `f` of 4 points and a question `why` of 2. `f` earns as many quarters of its
points as it returns. Only building and running are stood in for. All students are simulated.
"""

import csv
import io
import json
import re
import shutil
import zipfile
from contextlib import closing, nullcontext, redirect_stdout
from datetime import timedelta
from pathlib import Path
from types import SimpleNamespace

import typer
import yaml

from propgrade import cli
from propgrade.model.bundle.contents import ReleaseCell
from propgrade.model.bundle.notebooks import notebook_cell
from propgrade.model.bundle.store import course_digest
from propgrade.model.course.times import now
from propgrade.model.errors import Problem, Ungradable
from propgrade.model.report import Marks, Report, Verdict
from propgrade.model.submission.files import choose_notebook
from propgrade.model.submission.notebook import read_cells
from tests.engine.harness import Classroom

COMMANDS = typer.main.get_command(cli.app)
DUE = {"one": "2020-03-02 12:00", "two": "2020-03-09 12:00"}


def cells_of(assignment, f=4, why=2):
    return [
        ReleaseCell("f", "code", "solution", f"def f_{assignment}(): ..."),
        ReleaseCell("f-tests", "code", "tests", f"check(f_{assignment})", f),
        ReleaseCell("why", "markdown", "answer", "YOUR ANSWER HERE", why),
    ]


def work(quarters=4, why="", assignment="one"):
    """A notebook. With no answer to `why`, it needs no marking."""
    sources = {"f": f"def f_{assignment}(): return {quarters}", "why": why}
    return json.dumps(
        {"cells": [notebook_cell(c, sources.get(c.id)) for c in cells_of(assignment)]}
    )


def in_hours(hours):
    return f"{now() + timedelta(hours=hours):%Y-%m-%d %H:%M}"


def report_on(bundle, submission):
    try:
        name = choose_notebook(submission, f"{bundle.assignment}.ipynb")
        cells = read_cells(name, submission.files[name])
    except Ungradable as cause:
        return Report(ungradable=str(cause))
    code, points = cells[0].source, bundle.cells[1].points
    verdicts = [
        Verdict(f"q{i}", "A quarter.", points / 4, "pass" if i < int(code[-1]) else "fail")
        for i in range(4)
    ]
    marks = Marks("f", points, verdicts, code=code)
    scores = {"f-tests": marks.score} | ({} if cells[2].source else {"why": 0.0})
    return Report([marks], scores={bundle.assignment: scores}, notebooks={bundle.assignment: cells})


class Pool(nullcontext):
    def __init__(self, *_):
        super().__init__()

    def grade(self, bundle, submissions):
        return ((each.student, report_on(bundle, each)) for each in submissions)


class QuickCourse(Classroom):
    def __init__(self, root, monkeypatch, gradebook=None):
        super().__init__(root, "one")
        self.root.mkdir(exist_ok=True)
        self.points = {name: {"f": 4, "why": 2} for name in DUE}
        self.settings = {"seed": 1, "late": {"percent_per_day": 25}}
        self.assignments = {name: {"id": name, "due": due} for name, due in DUE.items()}
        if gradebook:
            shutil.copy(gradebook, self.root)
        monkeypatch.chdir(self.root)
        monkeypatch.setattr("propgrade.cli.grade.Pool", Pool)
        monkeypatch.setattr("propgrade.cli.building.up_to_date", self.bundles)

    def bundles(self, course, ids, redraw=False):
        return [
            SimpleNamespace(
                assignment=name,
                digest=str(points),
                cells=cells_of(name, **points),
                files={},
                inputs=course_digest(course, name, []),
            )
            for name, points in self.points.items()
            if name in ids
        ]

    def run(self, *arguments, fails=False):
        settings = self.settings | {"assignments": list(self.assignments.values())}
        (self.root / "course.yml").write_text(yaml.dump(settings))
        with redirect_stdout(io.StringIO()) as printed:
            try:
                COMMANDS.main(list(map(str, arguments)), standalone_mode=False)
            except (Problem, OSError) as problem:
                assert fails, problem
                return f"{printed.getvalue()}{problem}"
        assert not fails, printed.getvalue()
        return printed.getvalue()

    def hand_in(self, student, notebook=None, time=None, assignment="one"):
        self.assignment = assignment
        self.submit(student, (notebook or work(assignment=assignment)).encode())
        if time:
            (self.folder(student) / "timestamp.txt").write_text(time)
        self.assignment = "one"

    def collect(self, files, *options, assignment="one", day=1, fails=False):
        """`day` dates the files in the zip."""
        with closing(zipfile.ZipFile("download.zip", "w")) as archive:
            for name, content in files.items():
                archive.writestr(zipfile.ZipInfo(name, (2020, 4, day, 0, 0, 0)), content)
        return self.run("collect", assignment, "download.zip", *options, fails=fails)

    def rows(self, assignment="one"):
        self.run("export", assignment, "-o", "grades.csv")
        rows = csv.DictReader(io.StringIO(Path("grades.csv").read_text()))
        return {row["student_id"]: row for row in rows}

    def grades(self, assignment="one"):
        """Each student's final score, or else their status."""
        return {
            student: float(row["score"]) if row["status"] == "graded" else row["status"]
            for student, row in self.rows(assignment).items()
        }

    def fill(self, sheet, *options, assignment="one", fails=False):
        """The filled sheet. What was printed is in `told`."""
        Path("sheet.csv").write_text(sheet)
        Path("out.csv").write_text("")
        command = ["export", *filter(None, [assignment]), "--template", "sheet.csv", *options]
        self.told = self.run(*command, "-o", "out.csv", fails=fails)
        return Path("out.csv").read_text()

    def page(self, student, assignment="one"):
        return (self.root / "feedback" / student / assignment / f"{assignment}.html").read_text()

    def total_on_page(self, student, assignment="one"):
        return re.search(r'class="total">([^<\n]*)', self.page(student, assignment))[1]

    def zipped_feedback(self):
        self.told = self.run("feedback", "-o", "feedback.zip")
        with zipfile.ZipFile("feedback.zip") as archive:
            return sorted(archive.namelist())
