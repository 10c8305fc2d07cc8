"""Measures marks and pointers on answers that the graders were not written for.

    python -m benchmarks.near_misses answers.jsonl [--course DIR]
    python -m benchmarks.near_misses first-year.zip

A line of the first holds `assignment`, `exercise`, `source`, `right`, `fair`, `kind` and `repair`,
a list of text replacements. The second holds programs named q1/wrong_….py, q2/… and q5/…, for
benchmarks/first_year/.
"""

import argparse
import difflib
import json
import shutil
import statistics
import tempfile
import time
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import psutil

from benchmarks.timing import header, row, run
from propgrade.grading.explanation import FailingAnswer
from propgrade.grading.worker import WORKER
from propgrade.model.bundle.notebooks import notebook_bytes, notebook_cell
from propgrade.model.bundle.store import stored_bundle
from propgrade.model.course.folders import Course
from propgrade.model.report import Marks
from propgrade.model.submission.files import Submission

SEARCH_SECONDS: list[float] = []


def cpu_seconds() -> float:
    """Of this process, and of the students' processes that have ended."""
    return time.process_time() + sum(psutil.Process(WORKER.server.process.pid).cpu_times()[:4])


def time_searches() -> None:
    search = FailingAnswer.examine

    def timed(failure: FailingAnswer, named: Any) -> Any:
        start = cpu_seconds()
        found = search(failure, named)
        if not failure.marks.is_unattempted:
            SEARCH_SECONDS.append(cpu_seconds() - start)
        return found

    FailingAnswer.examine = timed  # type: ignore[method-assign,assignment]


def marks_of(course: Course, assignment: str, sources: dict[str, str]) -> list[Marks]:
    """The model solutions, with these cells replaced."""
    bundle = stored_bundle(course, assignment)
    assert bundle
    WORKER.open(bundle, course.policy("landlock"))
    sources = {name: e.solution for name, e in bundle.exercises.items()} | sources
    notebook = notebook_bytes(notebook_cell(cell, sources.get(cell.id)) for cell in bundle.cells)
    return WORKER.grade(Submission("", {f"{assignment}.ipynb": notebook})).exercises


def faulty_lines(answer: dict[str, Any]) -> set[str]:
    """Those that the known repair changes or moves; for a missing line, those on either side."""
    repaired, lines = answer["source"], answer["source"].split("\n")
    for old, new in answer["repair"] or []:
        repaired = repaired.replace(old, new)
    changes = difflib.SequenceMatcher(None, lines, repaired.split("\n")).get_opcodes()
    spans = [(i - (i == j), j + (i == j)) for kind, i, j, _, _ in changes if kind != "equal"]
    return {line.strip() for start, end in spans for line in lines[max(start, 0) : end]}


class Result(NamedTuple):
    """Of one wrong answer."""

    answer: dict[str, Any]
    share: float
    hits: list[bool]  # for each line shown, whether it is faulty

    @property
    def misleads(self) -> bool:
        """Without a known repair, nobody can say which lines are faulty."""
        return bool(self.answer["repair"] and self.hits and not any(self.hits))


def course_answers(course: Course, file: Path, is_verbose: bool) -> Iterator[tuple[str, str]]:
    answers = sorted(map(json.loads, file.read_text().splitlines()), key=lambda a: a["assignment"])
    sound, wrong = [], list[Result]()
    for answer in answers:
        graded = marks_of(course, answer["assignment"], {answer["exercise"]: answer["source"]})
        marks = next(marks for marks in graded if marks.exercise == answer["exercise"])
        sound.append((marks.score == marks.points) == answer.get("right", False))
        if not answer.get("right"):
            hits = [line in faulty_lines(answer) for line in marks.suspect_lines]
            wrong.append(Result(answer, marks.score / marks.points, hits))
            if is_verbose:
                print(marks.exercise, f"{wrong[-1].share:.2f} for {answer['fair']}", hits)
    yield "mean gap from the fair mark", mean([abs(r.share - r.answer["fair"]) for r in wrong])
    deserving = [result for result in wrong if result.answer["fair"] >= 0.3]
    yield "worth 0.3 or more, and given 0", tally([not result.share for result in deserving])
    yield "shown a faulty line", tally([any(result.hits) for result in wrong])
    yield "shown only misleading lines", tally([result.misleads for result in wrong])
    worthless = [result.share for result in wrong if result.answer.get("kind") == "worthless"]
    yield "worthless answers' mean mark", mean(worthless)
    yield "right answers at full marks, and wrong ones below", tally(sound)


def first_year(
    course: Course, file: Path, every: int, is_verbose: bool
) -> Iterator[tuple[str, str]]:
    repaired: list[bool] = []
    with zipfile.ZipFile(file) as programs:
        for name in sorted(name for name in programs.namelist() if "wrong_" in name)[::every]:
            bundle = stored_bundle(course, task := name.partition("/")[0])
            assert bundle
            *others, last = bundle.exercises
            sources = dict.fromkeys(others, "") | {last: programs.read(name).decode()}
            if failing := [m for m in marks_of(course, task, sources) if not m.is_full]:
                repaired.append(
                    any(m.near_miss and m.near_miss.edits and m.near_miss.lines for m in failing)
                )
                if is_verbose and not repaired[-1]:
                    print(name, *(marks.code for marks in failing), sep="\n")
    yield "failing programs with a line shown, backed by a repair", tally(repaired)


def tally(outcomes: list[bool]) -> str:
    return f"{sum(outcomes)} of {len(outcomes)} ({sum(outcomes) / max(len(outcomes), 1):.0%})"


def mean(values: list[float]) -> str:
    return f"{statistics.mean(values):.3f}" if values else "none to measure"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--course", type=Path, help="a copy of the course, to save building one")
    parser.add_argument("--every", type=int, default=1, help="take every nth program")
    parser.add_argument("--verbose", action="store_true")
    options = parser.parse_args()
    is_programs = options.file.suffix == ".zip"
    time_searches()
    with tempfile.TemporaryDirectory() as folder, WORKER:
        root = options.course or Path(folder, "course")
        if is_programs and not options.course:
            shutil.copytree(Path(__file__).with_name("first_year"), root)
        elif not options.course:
            run(Path(folder), "propgrade init course")
        run(root, "propgrade build")
        course = Course.at(root)
        figures = list(
            first_year(course, options.file, options.every, options.verbose)
            if is_programs
            else course_answers(course, options.file, options.verbose)
        )
    header("figure", "result")
    for figure in figures:
        row(*figure)
    row("CPU of the search per failing exercise, mean", f"{statistics.mean(SEARCH_SECONDS):.2f} s")


if __name__ == "__main__":
    main()
