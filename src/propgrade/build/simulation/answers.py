"""Chooses each simulated student's answers."""

import ast
import random
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from propgrade.author.loading import Graders
from propgrade.build.stub_files import stub_files
from propgrade.kit.syntax import names_bound
from propgrade.model.bundle.contents import Bundle

SUFFIXES = ("", "", "_", "_now", "_val", "_cur", "_tmp", "1", "2", "_new", "_k", "_out")


@dataclass
class Simulated:
    student: str
    sources: dict[str, str] = field(default_factory=dict)  # by cell; a missing one is untouched
    files: dict[str, bytes] = field(default_factory=dict)  # the .py files that they filled in


def restyled(source: str, rng: random.Random) -> str:
    """The same code with other names for its local variables."""
    tree = ast.parse(source)
    nodes = list(ast.walk(tree))
    variables = [node for node in nodes if isinstance(node, ast.Name)]
    fixed = {node.arg for node in nodes if isinstance(node, ast.arg)}
    fixed |= {name for node in nodes if isinstance(node, ast.Nonlocal) for name in node.names}
    fixed |= {node.name for node in nodes if isinstance(node, ast.FunctionDef)}
    scopes: list[ast.Module | ast.ClassDef] = [
        tree,
        *(node for node in nodes if isinstance(node, ast.ClassDef)),
    ]
    fixed |= {name for scope in scopes for part in scope.body for name in names_bound(part)}
    taken = fixed | {node.id for node in variables}
    renamed = {}
    for name in sorted({n.id for n in variables if isinstance(n.ctx, ast.Store)} - fixed - {"_"}):
        if (new := name + rng.choice(SUFFIXES)) not in taken:
            renamed[name] = new
            taken.add(new)
    for node in variables:
        node.id = renamed.get(node.id, node.id)
    return ast.unparse(tree)


def definitions_in(file: Path) -> dict[str, str]:
    nodes = ast.parse(file.read_bytes()).body if file.exists() else []
    return {name: ast.unparse(node) for node in nodes for name in names_bound(node)}


def simulated_class(
    graders: Graders, bundle: Bundle, count: int, seed: int, answers: Path | None
) -> Iterator[Simulated]:
    """About 60% are right, a third hold mistakes, and the rest are unfinished.

    `answers` is a folder of more right answers, with one file per assignment.
    """
    more = definitions_in(answers / f"{bundle.assignment}.py") if answers else {}
    code = {name: source for name, q in graders.questions.items() for source in q.right_sources()}
    right, wrong = {}, {}
    for name, exercise in graders.exercises.items():
        right[name] = exercise.right_sources()
        if name in more:
            right[name].append(more[name])
        wrong[name] = [exercise.source(mistake) for mistake in exercise.mistakes]
    files = stub_files(bundle.assignment, (graders.exercises[name] for name in bundle.exercises))
    fallible = [name for name in bundle.exercises if wrong[name]]
    for index in range(1, count + 1):
        rng = random.Random(f"{seed} {bundle.assignment} {index}")
        work = Simulated(f"simulated-{index:04}")
        lot = (index * 0.618034) % 1  # spreads the kinds evenly over even a small class
        slips = min(len(fallible), rng.choice([1, 1, 2])) if lot < 1 / 3 else 0
        mistaken = rng.sample(fallible, slips)
        finished = rng.randrange(len(right)) if 1 / 3 <= lot < 0.41 else len(right)
        for name in list(bundle.exercises)[:finished]:
            source = rng.choice(wrong[name] if name in mistaken else right[name])
            work.sources[name] = restyled(source, rng)
        for file in files:
            own = {e.name: work.sources.pop(e.name, "") for e in file.exercises}
            work.files[file.path] = file.text(own).encode()
        first = next(cell for cell in bundle.cells if cell.role == "solution")
        work.sources[first.id] = f"# {work.student}\n{work.sources.get(first.id, first.source)}"
        for cell in bundle.cells:
            if cell.role == "answer" and finished == len(right):
                words = f"A simulated answer, by {work.student}."
                work.sources[cell.id] = f"# {words}\n{code[cell.id]}" if cell.id in code else words
        yield work
