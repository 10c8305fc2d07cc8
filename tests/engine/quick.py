"""A course of two assignments that runs the real commands in this process, and no notebook.

Each has an exercise `f` of 4 points and a question `why` of 2. `f` earns as many quarters of its
points as it returns, and the graders' leniency on top. The graders are a real file; only making a
bundle of them, and running a notebook, are stood in for. All students are simulated.
"""

import csv
import io
import json
import re
import shutil
import zipfile
from concurrent.futures import Future
from contextlib import closing, nullcontext, redirect_stdout
from datetime import timedelta
from functools import cache
from pathlib import Path

import typer

from propgrade import cli
from propgrade.model.bundle.contents import Bundle, ReleaseCell
from propgrade.model.bundle.notebooks import notebook_bytes, notebook_cell
from propgrade.model.bundle.store import store
from propgrade.model.course.times import now
from propgrade.model.errors import Problem, Ungradable
from propgrade.model.files import write_tree
from propgrade.model.report import Marks, Report, Verdict
from propgrade.model.submission.files import choose_notebook
from propgrade.model.submission.notebook import read_cells
from tests.engine.harness import Classroom, markdown

DUE = {"one": "2020-03-02 12:00", "two": "2020-03-09 12:00"}


@cache
def command(name):
    return typer.main.get_command(cli.app).get_command(None, name)


def cells_of(assignment, f=4, why=2):
    return [
        ReleaseCell("f", "code", "solution", f"def f_{assignment}(): ..."),
        ReleaseCell("f-tests", "code", "tests", f"check(f_{assignment})", f),
        ReleaseCell("why", "markdown", "answer", "YOUR ANSWER HERE", why),
    ]


def work(quarters=4, why="", assignment="one", comment="", remark=""):
    """A notebook. With no answer to `why`, it needs no marking."""
    sources = {"f": f"{comment}def f_{assignment}(): return {quarters}", "why": why}
    cells = [notebook_cell(cell, sources.get(cell.id)) for cell in cells_of(assignment)]
    return json.dumps({"cells": [*cells, markdown(remark)] if remark else cells})


def graders_file(assignment):
    return f"graders/{assignment}.json"


def build_assignment(course, assignment, redraw, is_one_of_many=False):
    graders = (course.root / graders_file(assignment)).read_bytes()
    cells = cells_of(assignment, **json.loads(graders)["points"])
    bundle = Bundle(assignment, cells, "", {}, [], {}, files={graders_file(assignment): graders})
    bundle.bonus = json.loads(graders).get("bonus", [])
    notebook = notebook_bytes(map(notebook_cell, cells), 1)
    for step in "source", "release":
        files = bundle.handout | {f"{assignment}.ipynb": notebook}
        write_tree(course.folder(step, assignment), files)
    store(course, bundle)
    return assignment


def in_hours(hours):
    return f"{now() + timedelta(hours=hours):%Y-%m-%d %H:%M}"


def report_on(bundle, submission):
    try:
        name = choose_notebook(submission, f"{bundle.assignment}.ipynb")
        cells = read_cells(name, submission.files[name])
    except Ungradable as cause:
        return Report(ungradable=str(cause))
    code, points = cells[0].source, bundle.cells[1].points
    quarters = int(code[-1]) + json.loads(bundle.files[graders_file(bundle.assignment)])["leniency"]
    verdicts = [
        Verdict(f"q{i}", "A quarter.", points / 4, "pass" if i < quarters else "fail")
        for i in range(4)
    ]
    marks = Marks("f", points, verdicts, code=code)
    scores = {"f-tests": marks.score} | ({} if cells[2].source else {"why": 0.0})
    return Report([marks], scores={bundle.assignment: scores}, notebooks={bundle.assignment: cells})


class Pool(nullcontext):
    """Does each job at once, in this process."""

    def __init__(self, *_):
        super().__init__(self)

    def start(self, bundle):
        pass

    def submit(self, function, *arguments):
        future = Future()
        future.set_result(function(*arguments))
        return future

    def grade(self, bundle, submissions):
        return ((each.student, report_on(bundle, each)) for each in submissions)


class QuickCourse(Classroom):
    def __init__(self, root, monkeypatch, gradebook=None):
        super().__init__(root, "one")
        self.root.mkdir(exist_ok=True)
        self.points = {name: {"f": 4, "why": 2} for name in DUE}
        self.graders, self.saved = {name: {} for name in DUE}, {}
        self.settings = {"seed": 1, "late": {"percent_per_day": 25}}
        self.assignments = {name: {"id": name, "due": due} for name, due in DUE.items()}
        if gradebook:
            shutil.copy(gradebook, self.root)
        monkeypatch.chdir(self.root)
        monkeypatch.setattr("propgrade.cli.grade.Pool", Pool)
        monkeypatch.setattr("propgrade.cli.building.local_pool", Pool)
        monkeypatch.setattr("propgrade.cli.audit.local_pool", Pool)
        monkeypatch.setattr("propgrade.build.assignment.build_assignment", build_assignment)

    def save(self):
        """Writes `course.yml` and the graders, where they have changed."""
        files = {"course.yml": self.settings | {"assignments": list(self.assignments.values())}}
        for name, points in self.points.items():
            files[graders_file(name)] = {"points": points, "leniency": 0} | self.graders[name]
        for name, content in files.items():
            if self.saved.get(name) != (text := json.dumps(content)):
                write_tree(self.root, {name: text.encode()})
                self.saved[name] = text

    def run(self, *arguments, fails=False):
        self.save()
        with redirect_stdout(io.StringIO()) as printed:
            try:
                name, *rest = map(str, arguments)
                command(name).main(rest, name, standalone_mode=False)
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
