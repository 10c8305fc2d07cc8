"""Drives a course as its users do: through the commands, in other processes."""

import csv
import json
import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

from tests.engine import warm

BIN = Path(sys.executable).parent
USUAL = {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}
SECONDS = 500  # for one command
REPOSITORY = Path(__file__).parents[2]
FULL = {"median": 5, "spread": 3, "best": 2}
RIGHT = {
    "median": "def median(values):\n    v = sorted(values)\n"
    "    return (v[len(v) // 2] + v[(len(v) - 1) // 2]) / 2",
    "spread": "def spread(values):\n    m = median(values)\n"
    "    return median([max(x - m, m - x) for x in values])",
    "best": "def best(score, n):\n    return int(np.argmax([score(i) for i in range(n)]))",
}
WRONG_MEDIAN = "def median(values):\n    return 1000.0"


def code(source, **fields):
    return {"cell_type": "code", "source": source, "metadata": {}, "outputs": [], **fields}


def markdown(source):
    return {"cell_type": "markdown", "source": source, "metadata": {}}


def cell_named(notebook, grade_id):
    cells = notebook["cells"]
    return next(c for c in cells if c["metadata"].get("nbgrader", {}).get("grade_id") == grade_id)


class Classroom:
    """Commands get one core by default: a second worker's start-up outweighs its help.

    `propgrade` and `nbgrader` run in a fork of a warm process. They get a new interpreter, as in a
    shell, from `start`, or if `cold` is set or `environment` has been changed.
    """

    def __init__(self, root, assignment="averages", all_cores=False, cold=False):
        self.root, self.assignment, self.cold = Path(root), assignment, cold
        cores = sorted(os.sched_getaffinity(0))
        home = cores[int(os.environ.get("PYTEST_XDIST_WORKER", "gw0")[2:]) % len(cores)]
        self.cores = cores if all_cores else [home]
        self.prefix = [] if all_cores else ["taskset", "-c", home]
        self.environment = dict(USUAL)

    def start(self, *command, **options):
        return subprocess.Popen(
            [str(part) for part in (*self.prefix, *command)],
            **{"cwd": self.root, "env": os.environ | self.environment, "text": True}
            | {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, **options},
        )

    def shell(self, *command, fails=False, **options):
        is_usual = self.environment == USUAL and not (self.cold or options)
        if is_usual and command[0] in ("propgrade", "nbgrader"):
            script, folder = [BIN / command[0], *map(str, command[1:])], self.root.absolute()
            status, output = warm.run(script, folder, os.environ | USUAL, self.cores, SECONDS)
        else:
            process = self.start(*command, **options)
            output, status = process.communicate(timeout=SECONDS)[0], process.returncode
        assert bool(status) == fails, output
        return output

    def run(self, *arguments, fails=False):
        output = self.shell("propgrade", *arguments, fails=fails)
        assert "Traceback" not in output, output
        return output

    def edit(self, file, old, new):
        path = self.root / file
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new))

    def append(self, file, text):
        with (self.root / file).open("a") as stream:
            stream.write(text)

    def release(self):
        name = self.assignment
        return json.loads((self.root / "release" / name / f"{name}.ipynb").read_text())

    def notebook(self, *extra, answers=RIGHT, **sources):
        """The release, filled in, with extra code cells after the first."""
        notebook = self.release()
        for name, source in (answers | sources).items():
            cell_named(notebook, name)["source"] = source
        notebook["cells"][2:2] = [code(source) for source in extra]
        return notebook

    def folder(self, student, step="submitted"):
        return self.root / step / student / self.assignment

    def submit(self, student, notebook, name=None, **files):
        folder = self.folder(student)
        folder.mkdir(parents=True, exist_ok=True)
        content = notebook if isinstance(notebook, bytes) else json.dumps(notebook).encode()
        (folder / (name or f"{self.assignment}.ipynb")).write_bytes(content)
        for file, text in files.items():
            (folder / file).write_text(text)
        return folder

    def sql(self, statement, *values):
        with closing(sqlite3.connect(self.root / "gradebook.db")) as db, db:
            return db.execute(statement, values).fetchall()

    GRADES = """FROM grade g JOIN base_cell c ON c.id = g.cell_id
        JOIN submitted_notebook n ON n.id = g.notebook_id
        JOIN submitted_assignment s ON s.id = n.assignment_id
        JOIN assignment a ON a.id = s.assignment_id WHERE a.name = ?"""

    def cell_scores(self):
        found = {}
        query = f"SELECT s.student_id, c.name, g.auto_score {self.GRADES}"
        for student, cell, score in self.sql(query, self.assignment):
            found.setdefault(student, {})[cell] = score
        return found

    def scores(self):
        """Each student's automatic score for each exercise, from the gradebook."""
        return {
            student: {c[:-6]: score for c, score in cells.items() if c.endswith("-tests")}
            for student, cells in self.cell_scores().items()
        }

    def mark_by_hand(self, student, cell, score):
        chosen = f"SELECT g.id {self.GRADES} AND s.student_id = ? AND c.name = ?"
        update = f"UPDATE grade SET manual_score = ?, needs_manual_grade = 0 WHERE id = ({chosen})"
        self.sql(update, score, self.assignment, student, cell)

    def feedback(self, student):
        return (self.folder(student, "feedback") / f"{self.assignment}.html").read_text()

    def exported(self):
        self.run("export", self.assignment, "-o", "grades.csv")
        with (self.root / "grades.csv").open(newline="") as file:
            return {row["student_id"]: row for row in csv.DictReader(file)}


def empty_course(root, assignment="averages", seed=1):
    """What `init --empty` makes, with a fixed seed, so that every run draws the same cases."""
    Classroom(root.parent).run("init", root.name, "--empty")
    room = Classroom(root, assignment)
    room.edit("course.yml", "seed: ", f"seed: {seed} # ")
    return room
