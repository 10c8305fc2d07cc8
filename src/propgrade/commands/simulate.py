"""`propgrade simulate`: a seeded class of right, mistaken and unfinished work."""

import ast
import random
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from propgrade.build.assignment import Authored
from propgrade.bundle.contents import Bundle
from propgrade.bundle.notebooks import notebook_bytes, notebook_cell
from propgrade.course.folders import Course
from propgrade.errors import Problem
from propgrade.files import replace_folder
from propgrade.terminal import say

MARKER = "simulated.txt"
SUFFIXES = ("", "", "_", "_now", "_val", "_cur", "_tmp", "1", "2", "_new", "_k", "_out")


@dataclass
class Simulated:
    student: str
    sources: dict[str, str] = field(default_factory=dict)  # by cell; a missing one is untouched
    mistakes: dict[str, str] = field(default_factory=dict)  # by exercise

    def notebook(self, bundle: Bundle) -> bytes:
        return notebook_bytes((notebook_cell(c, self.sources.get(c.id)) for c in bundle.cells), 1)


def restyled(source: str, rng: random.Random) -> str:
    """The same function with other names for its local variables."""
    tree = ast.parse(source)
    nodes = list(ast.walk(tree))
    variables = [node for node in nodes if isinstance(node, ast.Name)]
    fixed = {node.arg for node in nodes if isinstance(node, ast.arg)}
    fixed |= {name for node in nodes if isinstance(node, ast.Nonlocal) for name in node.names}
    fixed |= {node.name for node in nodes if isinstance(node, ast.FunctionDef)}
    taken = fixed | {node.id for node in variables}
    renamed = {}
    for name in sorted({n.id for n in variables if isinstance(n.ctx, ast.Store)} - fixed - {"_"}):
        if (new := name + rng.choice(SUFFIXES)) not in taken:
            renamed[name] = new
            taken.add(new)
    for node in variables:
        node.id = renamed.get(node.id, node.id)
    return ast.unparse(tree)


def simulated_class(course: Course, bundle: Bundle, count: int, seed: int) -> Iterator[Simulated]:
    """About 60% are right, a third hold mistakes, and the rest are unfinished."""
    authored = Authored.load(course.root, bundle.assignment)
    right, wrong = {}, {}
    for name, solutions in authored.solutions.items():
        right[name] = [
            solutions.source(answer) for answer in (None, *solutions.exercise.variations)
        ]
        wrong[name] = [(m.name, solutions.source(m)) for m in solutions.exercise.mistakes]
    fallible = [name for name in bundle.exercises if wrong[name]]
    for index in range(1, count + 1):
        rng = random.Random(f"{seed} {bundle.assignment} {index}")
        work = Simulated(f"simulated-{index:04}")
        lot = (index * 0.618034) % 1  # spreads the kinds evenly over even a small class
        slips = (
            rng.sample(fallible, min(len(fallible), rng.choice([1, 1, 2]))) if lot < 1 / 3 else []
        )
        finished = rng.randrange(len(right)) if 1 / 3 <= lot < 0.41 else len(right)
        for name in list(bundle.exercises)[:finished]:
            source = rng.choice(right[name])
            if name in slips:
                work.mistakes[name], source = rng.choice(wrong[name])
            work.sources[name] = restyled(source, rng)
        first = next(cell for cell in bundle.cells if cell.role == "solution")
        work.sources[first.id] = f"# {work.student}\n{work.sources.get(first.id, first.source)}"
        for cell in bundle.cells:
            if cell.role == "answer" and finished == len(right):
                work.sources[cell.id] = f"A simulated answer, by {work.student}."
        yield work


def simulate(course: Course, bundle: Bundle, count: int, seed: int) -> None:
    due = course.assignment(bundle.assignment).due
    deadline = course.settings.moment(due) if due else datetime(2027, 1, 1)
    for index, work in enumerate(simulated_class(course, bundle, count, seed)):
        folder = course.folder("submitted", bundle.assignment, work.student)
        if folder.exists() and not (folder / MARKER).exists():
            raise Problem(f"{folder} holds work that was not simulated. Move it first.")
        files = {
            f"{bundle.assignment}.ipynb": work.notebook(bundle),
            "timestamp.txt": f"{deadline - timedelta(minutes=7 * index + 1)} UTC".encode(),
            MARKER: b"This submission was simulated by propgrade.\n",
        }
        replace_folder(folder, files)
    say(f"{bundle.assignment}: {count} simulated submissions are in submitted/.")
