"""Measures the student's own check, by running each release's support file.

    python -m benchmarks.own_check COURSE [answers.jsonl ...]

The course must be built. A line of answers holds `assignment`, `exercise`, `source` and `right`.
"""

import argparse
import contextlib
import importlib
import io
import json
import os
import sys
import warnings
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.timing import header, row
from propgrade.author.loading import load_graders
from propgrade.build.audit.mutants import mutants
from propgrade.model.bundle.contents import Bundle
from propgrade.model.bundle.store import stored_bundle
from propgrade.model.course.folders import Course

SECONDS = 0.3  # for a call of a mutant, since many never end

Outcome = tuple[str, bool, str]  # what is counted, whether it held, and of which answer


def checked(bundle: Bundle, name: str, source: str) -> tuple[bool, str]:
    """The other exercises are right."""
    support = importlib.import_module(f"{bundle.assignment}_support")
    assert bundle.setup
    cells = [bundle.setup.source, *(e.solution for e in bundle.exercises.values()), source]
    notebook: dict[str, Any] = {"In": cells, "__name__": "__main__"}
    with contextlib.redirect_stdout(io.StringIO()), warnings.catch_warnings(action="ignore"):
        for cell in cells:
            with contextlib.suppress(Exception):
                exec(cell, notebook)
        passed, lines = support.check_result(name, notebook)
    return passed, "\n".join(lines)


def outcomes(root: Path, answers: list[dict[str, Any]], assignment: str) -> list[Outcome]:
    course, found = Course.at(root), list[Outcome]()
    bundle, exercises = stored_bundle(course, assignment), load_graders(root, assignment).exercises
    assert bundle
    os.chdir(course.folder("release", assignment))
    sys.path.insert(0, os.getcwd())
    sys.dont_write_bytecode = True
    check = partial(checked, bundle)
    for answer in (answer for answer in answers if answer["assignment"] == assignment):
        passed, _ = check(answer["exercise"], answer["source"])
        counted = "right answers pass" if answer.get("right") else "wrong answers fail"
        found.append((counted, passed == bool(answer.get("right")), answer["exercise"]))
    for public in importlib.import_module(f"{assignment}_support").HANDOUT.exercises.values():
        public.seconds = SECONDS
    for name, exercise in exercises.items():
        if not exercise.form.is_called:
            continue
        for mistake in exercise.mistakes:
            passed, told = check(name, exercise.source(mistake))
            kind, which = "minor" if mistake.minor else "serious", f"{name}: {mistake.name}"
            found.append((f"{kind} mistakes fail", not passed, which))
            is_named = f": {mistake.name}." in told
            found.append(("mistakes are named", is_named, which))
            is_misnamed = "known mistake: " in told and not is_named
            found.append(("mistakes are not misnamed", not is_misnamed, which))
        for mutant in mutants(exercise.source(), exercise.given):
            if mutant.name not in exercise.equivalents:
                found.append(("mutants fail", not check(name, mutant.source)[0], mutant.name))
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("course", type=Path)
    parser.add_argument("answers", type=Path, nargs="*")
    parser.add_argument("--verbose", action="store_true")
    options = parser.parse_args()
    answers = [json.loads(line) for f in options.answers for line in f.read_text().splitlines()]
    root, tallies = options.course.resolve(), defaultdict(list)
    assignments = [assignment.id for assignment in Course.at(root).settings.assignments]
    with ProcessPoolExecutor(2, max_tasks_per_child=1) as pool:
        for found in pool.map(partial(outcomes, root, answers), assignments):
            for counted, held, which in found:
                tallies[counted].append(held)
                if options.verbose and not held:
                    print(f"not so: {counted}: {which}", flush=True)
    header("in the student's check", "count")
    for counted, held_each in tallies.items():
        row(counted, f"{sum(held_each)} of {len(held_each)}")


if __name__ == "__main__":
    main()
