"""Plants disguised copies among independent right answers, and counts what the report finds.

    python -m benchmarks.similarity FOLDER [--half tuning|fresh] [--seed N]

FOLDER holds first-year.zip and any .jsonl files of answers, as `benchmarks.near_misses` describes.
The thresholds were chosen on the tuning half alone. Without --half, both halves make one class.
"""

import argparse
import ast
import difflib
import json
import random
import zipfile
from collections import ChainMap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle, islice, zip_longest
from pathlib import Path

from benchmarks.disguises import DISGUISES, Disguise, disguised
from benchmarks.timing import header, row
from propgrade.author.loading import load_graders
from propgrade.build.simulation.answers import definitions_in
from propgrade.model.course.folders import Course
from propgrade.pages.similarity import similar_work

ROOT = Path(__file__).parent.parent
HALVES = {"tuning": slice(0, None, 2), "fresh": slice(1, None, 2), None: slice(None)}
PLANTED = 40
SMALL_CLASS = 30
GROUP = 12  # students who paste one answer
LEAST_NODES = 100  # of the syntax tree of an answer that is copied: about ten lines
SAME_AUTHOR = 0.9  # of the words

Work = dict[str, str]  # one student's code, by exercise


@dataclass
class Task:
    """Right work on one task by different authors, and the course's own code."""

    works: list[Work]
    models: list[str]

    def long_works(self) -> list[int]:
        return [at for at, work in enumerate(self.works) if size(work) >= LEAST_NODES]

    def leads(self, copies: Sequence[Work] = ()) -> list[set[int]]:
        """Students are numbered, and those who copied come last."""
        work = {str(at): each for at, each in enumerate([*self.works, *copies])}
        return [set(map(int, lead.students)) for lead in similar_work(work, self.models)]

    def flagged(self) -> int:
        return len(set[int]().union(*self.leads()))


def size(work: Work) -> int:
    return sum(1 for code in work.values() for _ in ast.walk(ast.parse(code)))


def one_for_each_author(programs: list[str]) -> list[str]:
    """The data names no authors and has resubmissions, so near-identical texts count as one."""
    kept: dict[str, difflib.SequenceMatcher[str]] = {}
    for program in programs:
        words = ast.unparse(ast.parse(program)).split()
        for earlier in kept.values():
            earlier.set_seq1(words)
        if not any(m.quick_ratio() >= SAME_AUTHOR <= m.ratio() for m in kept.values()):
            kept[program] = difflib.SequenceMatcher(None, [], words, autojunk=False)
    return list(kept)


def first_year(folder: Path, task: str, half: slice) -> Task:
    with zipfile.ZipFile(folder / "first-year.zip") as archive:
        names = sorted(name for name in archive.namelist() if name.startswith(f"{task}/correct"))
        programs = one_for_each_author([archive.read(name).decode() for name in names])
    model = (ROOT / "benchmarks/first_year/reference/tasks.py").read_text()
    return Task([{task: program} for program in programs[half]], [model])


def exercises_of(assignment: str, folder: Path) -> Iterator[Task]:
    """The graders' variations stand for students here, so they are not among the models."""
    lines = (line for file in sorted(folder.glob("*.jsonl")) for line in file.open())
    right = [answer for answer in map(json.loads, lines) if answer["fair"] == 1]
    written = definitions_in(ROOT / "tests/answers" / f"{assignment}.py")
    for name, exercise in load_graders(ROOT, assignment).exercises.items():
        if name in written:
            answers = [written[name], *(a["source"] for a in right if a["exercise"] == name)]
            answers += map(exercise.source, exercise.variations)
            model, *others = one_for_each_author([exercise.source(None), *answers])
            yield Task([{name: other} for other in others], [model, exercise.solution_cell()])


def as_notebooks(exercises: list[Task]) -> Task:
    """The first student has the first answer to each exercise, and so on."""
    rows = zip_longest(*(task.works for task in exercises), fillvalue=Work())
    works = [dict(ChainMap(*answers)) for answers in rows]
    return Task(works, [model for task in exercises for model in task.models])


def caught(tasks: list[Task], steps: list[Disguise], copies: int, rng: random.Random) -> int:
    """Of `PLANTED` works, planted one at a time, how many are in one lead with all their copies."""
    sources = [(task, at) for task in tasks for at in task.long_works()]
    rng.shuffle(sources)
    found = 0
    for task, at in islice(cycle(sources), PLANTED):
        work, first = task.works[at], len(task.works)
        planted = [{e: disguised(work[e], steps, rng) for e in work} for _ in range(copies)]
        found += any(lead >= {at, *range(first, first + copies)} for lead in task.leads(planted))
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--half", choices=["tuning", "fresh"])
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    half, rng = HALVES[options.half], random.Random(options.seed)
    course = [list(exercises_of(name, options.folder)) for name in Course.at(ROOT).chosen(None)]
    sets = {
        "bundled, whole notebooks": list(map(as_notebooks, course))[half],
        "bundled, one exercise": [task for tasks in course for task in tasks][half],
    }
    for name in "q1", "q2", "q5":
        task = first_year(options.folder, name, half)
        sets[f"first-year {name}"] = [task]
        samples = (rng.sample(task.works, SMALL_CLASS) for _ in range(10))
        sets[f"the same, in classes of {SMALL_CLASS} ({name})"] = [
            Task(works, task.models) for works in samples
        ]
    header("answers", "independent", "flagged", "long", *DISGUISES, f"groups of {GROUP}")
    for name, tasks in sets.items():
        counts = [(len(task.works), task.flagged(), len(task.long_works())) for task in tasks]
        pairs = [caught(tasks, steps, 1, rng) for steps in DISGUISES.values()]
        groups = caught(tasks, [*DISGUISES.values()][-1], GROUP - 1, rng)
        row(name, *map(sum, zip(*counts)), *pairs, groups)


if __name__ == "__main__":
    main()
