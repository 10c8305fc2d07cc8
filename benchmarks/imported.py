"""Grades varied submissions of one master with propgrade and with its own tool, and compares each
test's verdict and the time taken.

Run it in the repository's root: python -m benchmarks.imported MASTER [--otter FOLDER]

For an otter master, FOLDER is the bin/ of another environment, in which otter-grader is installed.
The submissions are simulated. They are made from the notebook that the other tool hands out.

For the time, the other tool grades a sample, which is scaled up. otter runs two at a time, one for
each core. nbgrader takes one student after another, and its start-up is counted once.
"""

import argparse
import contextlib
import copy
import ctypes
import json
import os
import random
import shutil
import sqlite3
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from shlex import quote
from typing import Any

from benchmarks.timing import Cost, header, row, run, settle_on_two_cores
from propgrade.build.simulation.master_answers import cell_mutants
from propgrade.model.bundle.contents import Bundle
from propgrade.model.bundle.notebooks import new_cell
from propgrade.model.bundle.store import stored_bundle
from propgrade.model.course.folders import Course
from propgrade.model.report import Report
from propgrade.model.submission.notebook import same_text
from propgrade.model.submission.outputs import text_of
from propgrade.record.gradebook.assignment import Gradebook
from propgrade.record.gradebook.database import Database

SET_CHILD_SUBREAPER = 36

Passed = dict[str, list[bool]]  # by question or test cell: whether each test passed
Answers = dict[str, str]  # by cell

# Each changes one right answer. The manual lists where propgrade means to differ on these.
UNTIDY: dict[str, Callable[[str], str]] = {
    "left blank": lambda source: "",
    "a syntax error": lambda source: source.replace(")", "", 1),
    "an error below": lambda source: f"{source}\n1 / 0",
    "an error above": lambda source: f"1 / 0\n{source}",
    "a print": lambda source: f"print('debug')\n{source}",
}
OTTER_VERDICTS = """\
import json, sys
from otter.api import grade_submission
results = grade_submission(sys.argv[1], sys.argv[2], quiet=True).results
passed = {name: [case.passed for case in file.test_case_results] for name, file in results.items()}
json.dump(passed, open(sys.argv[3], "w"))"""
NBGRADER_SCORES = """SELECT s.student_id, c.name, g.auto_score >= p.max_score FROM grade g
    JOIN base_cell c ON c.id = g.cell_id JOIN grade_cells p ON p.id = c.id
    JOIN submitted_notebook n ON n.id = g.notebook_id
    JOIN submitted_assignment s ON s.id = n.assignment_id WHERE p.max_score > 0"""


def timed_run(root: Path, *scripts: str) -> Cost:
    """With the CPU time of their own processes alone, so that the machine need not be idle."""
    ctypes.CDLL(None).prctl(SET_CHILD_SUBREAPER, 1)  # or a process that outlives its parent is lost
    before = sum(os.times()[2:4])
    wall = run(root, *scripts).wall
    with contextlib.suppress(ChildProcessError):
        while True:
            os.wait()
    return Cost(wall, sum(os.times()[2:4]) - before)


def varied_answers(bundle: Bundle) -> Iterator[tuple[str, Answers]]:
    """Right, blank and untidy work, and then any number with one line of the solution changed."""
    cells = [c for c in bundle.cells if c.kind == "code" and c.role in ("work", "answer")]
    right, rng = {cell.id: cell.in_master for cell in cells}, random.Random(0)
    wrong = {c.id: found for c in cells if c.role == "work" and (found := cell_mutants(c))}
    yield from (("right", right), ("blank", {}))
    for words, change in UNTIDY.items():
        name = rng.choice([*wrong])
        yield f"{words} in {name}", right | {name: change(right[name])}
    while True:
        names = rng.sample([*wrong], min(len(wrong), rng.choice([1, 1, 2])))
        changed = {name: rng.choice(wrong[name]) for name in names}
        yield f"changed {' and '.join(names)}", right | changed


def filled_in(handed_out: Any, bundle: Bundle, answers: Answers) -> bytes:
    """This also proves that both tools hand out the same skeletons, in the same order."""
    notebook = copy.deepcopy(handed_out)
    remaining = iter(notebook["cells"])
    for released in (c for c in bundle.cells if c.kind == "code" and c.role in ("work", "answer")):
        skeleton = same_text(released.source)
        cell = next((c for c in remaining if same_text(text_of(c["source"])) == skeleton), None)
        assert cell, f"The other tool hands out no cell like {released.id}:\n{released.source}"
        cell["source"] = answers.get(released.id, released.source)
    notebook["cells"].append(new_cell("code", "print('finished')", "scratch"))
    if notebook["nbformat_minor"] < 5:
        del notebook["cells"][-1]["id"]
    return json.dumps(notebook).encode()


class Nbgrader:
    def __init__(self, master: Path, root: Path) -> None:
        self.root, source = root, root / "source" / "hw"
        shutil.copytree(master.parent, source, ignore=shutil.ignore_patterns("*.ipynb"))
        notebook = json.loads(master.read_bytes())
        notebook["metadata"]["kernelspec"] |= {"name": "python3"}
        (source / "hw.ipynb").write_text(json.dumps(notebook))
        run(root, "nbgrader update source; nbgrader generate_assignment hw")
        self.handed_out = json.loads((root / "release" / "hw" / "hw.ipynb").read_bytes())

    def grade(self, submitted: Path, students: list[str]) -> tuple[dict[str, Passed], Cost]:
        for student in students:
            shutil.copytree(submitted / student, self.root / "submitted" / student)
        cost = timed_run(self.root, "nbgrader autograde hw")
        passed: dict[str, Passed] = {student: {} for student in students}
        with contextlib.closing(sqlite3.connect(self.root / "gradebook.db")) as db:
            for student, cell, is_full in db.execute(NBGRADER_SCORES):
                passed[student][cell] = [bool(is_full)]
        return passed, cost

    def start_up(self) -> Cost:
        """Everyone has been graded by now, so it finds nothing to do."""
        return timed_run(self.root, "nbgrader autograde hw")


class Otter:
    def __init__(self, master: Path, root: Path, programs: Path) -> None:
        self.root, self.path = root, f"export PATH={quote(str(programs))}:$PATH;"
        shutil.copytree(master.parent, root)
        run(root, f"{self.path} otter assign {quote(master.name)} dist --no-run-tests --no-pdfs")
        self.handed_out = json.loads((root / "dist" / "student" / master.name).read_bytes())
        (self.autograder,) = (root / "dist" / "autograder").glob("*.zip")

    def grade(self, submitted: Path, students: list[str]) -> tuple[dict[str, Passed], Cost]:
        """`otter run` calls this function too, but does not write each test's verdict."""
        grade = f"python -c {quote(OTTER_VERDICTS)}"
        packed = quote(str(self.autograder))
        commands = [f"{grade} {submitted}/{s}/hw/hw.ipynb {packed} {s}.json" for s in students]
        halves = (f"{self.path} {' && '.join(commands[first::2])}" for first in (0, 1))
        cost = timed_run(self.root, *halves)
        return {s: json.loads((self.root / f"{s}.json").read_bytes()) for s in students}, cost

    def start_up(self) -> Cost:
        """It starts afresh for each student, so a class shares nothing."""
        return Cost()


def passed_in(report: Report) -> Passed:
    """Partial credit is a second verdict of the same test."""
    return {
        marks.exercise: [
            all(v.status in ("pass", "withheld") for v in marks.verdicts if v.law == test)
            for test in dict.fromkeys(verdict.law for verdict in marks.verdicts)
        ]
        for marks in report.exercises
    }


def submit(course: Course, student: str, notebook: bytes) -> None:
    (folder := course.folder("submitted", "hw", student)).mkdir(parents=True)
    (folder / "hw.ipynb").write_bytes(notebook)


def reports_of(course: Course) -> dict[str, Report]:
    records = Gradebook(Database(course, writes=False), "hw").records()
    return {student: record.report for student, record in records.items()}


def compare(course: Course, bundle: Bundle, tool: Nbgrader | Otter, count: int) -> Cost:
    """Gives the other tool's time. Answers that hang are left out, since otter would never end."""
    kinds = {}
    for number, (words, answers) in zip(range(count + count // 2), varied_answers(bundle)):
        kinds[student := f"s{number:03}"] = words
        submit(course, student, filled_in(tool.handed_out, bundle, answers))
    run(course.root, "propgrade grade hw")
    reports = reports_of(course)
    students = [s for s in kinds if not any(m.was_stopped for m in reports[s].exercises)][:count]
    theirs, cost = tool.grade(course.root / "submitted", students)
    header("submission", "tests", "passed", "verdicts that differ")
    for student in students:
        ours = passed_in(reports[student])
        shared = {name: tests for name, tests in theirs[student].items() if name in ours}
        differ = [f"{n}: {ours[n]}, not {tests}" for n, tests in shared.items() if tests != ours[n]]
        verdicts = [verdict for name in shared for verdict in ours[name]]
        row(kinds[student], len(verdicts), sum(verdicts), "; ".join(differ) or "none")
    return cost


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("master", type=Path)
    parser.add_argument("--otter", type=Path, metavar="FOLDER")
    parser.add_argument("--students", type=int, default=20, help="graded by both tools")
    parser.add_argument("--timed", type=int, default=100, help="graded by propgrade, for the time")
    options = parser.parse_args()
    if options.otter and options.students % 2:
        parser.error("otter grades two at a time, so --students must be even.")
    master = options.master.resolve()
    settle_on_two_cores()
    with tempfile.TemporaryDirectory() as folder:
        root, other = Path(folder, "course"), Path(folder, "other")
        subprocess.run(["propgrade", "init", "--empty", root], check=True, capture_output=True)
        run(root, f"propgrade import {quote(str(master))} --id hw")
        timed = shutil.copytree(root, root.with_name("timed"))
        bundle = stored_bundle(course := Course.at(root), "hw")
        assert bundle
        tool = Otter(master, other, options.otter) if options.otter else Nbgrader(master, other)
        theirs = compare(course, bundle, tool, options.students)
        once = tool.start_up()
        run(timed, f"propgrade simulate hw --students {options.timed}")
        ours = timed_run(timed, "propgrade grade hw")
    scale = options.timed / options.students
    wall = once.wall + scale * (theirs.wall - once.wall)
    cpu = once.cpu + scale * (theirs.cpu - once.cpu)
    header(f"{options.timed} students", "wall, s", "CPU, s")
    row(f"the other tool, from {options.students} students", f"{wall:.0f}", f"{cpu:.0f}")
    row("propgrade", f"{ours.wall:.1f}", f"{ours.cpu:.1f}")
    row("times faster", f"{wall / ours.wall:.1f}", f"{cpu / ours.cpu:.1f}")


if __name__ == "__main__":
    main()
