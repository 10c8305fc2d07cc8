"""Simulated answers to a master, which lists no mistakes. Mutants of its solution stand in."""

import ast
import random
import textwrap
from collections.abc import Iterator

from propgrade.build.audit.mutants import mutants
from propgrade.build.simulation.answers import Simulated, restyled
from propgrade.kit.syntax import DEFINITIONS, parses
from propgrade.model.bundle.contents import Bundle, ReleaseCell


def cell_mutants(cell: ReleaseCell) -> list[str]:
    """The solved cell, each time with one small change to what students were to write."""
    if not parses(cell.in_master):
        return []
    nodes = ast.parse(cell.in_master).body
    texts = [ast.unparse(node) for node in nodes]
    given = (
        {ast.unparse(node) for node in ast.parse(cell.source).body} if parses(cell.source) else ()
    )
    return [
        "\n".join([*texts[:at], mutant, *texts[at + 1 :]])
        for at, node in enumerate(nodes)
        if texts[at] not in given
        for mutant in statement_mutants(node)
    ]


def statement_mutants(node: ast.stmt) -> list[str]:
    if isinstance(node, DEFINITIONS):
        return [mutant.source for mutant in mutants(ast.unparse(node))]
    wrapped = mutants(f"def cell():\n{textwrap.indent(ast.unparse(node), '    ')}")
    bodies = (ast.parse(mutant.source).body[0].body for mutant in wrapped)  # type: ignore[attr-defined]
    return [ast.unparse(ast.Module(body, [])) for body in bodies]


def simulated_for_master(bundle: Bundle, count: int, seed: int) -> Iterator[Simulated]:
    """About 60% are right, a third have one line changed, and the rest are unfinished."""
    cells = [cell for cell in bundle.cells if cell.role in ("work", "solution", "answer")]
    tested = (cell for cell in cells if cell.kind == "code" and cell.role != "answer")
    wrong = {cell.id: found for cell in tested if (found := cell_mutants(cell))}
    for index in range(1, count + 1):
        rng = random.Random(f"{seed} {bundle.assignment} {index}")
        work = Simulated(f"simulated-{index:04}")
        lot = (index * 0.618034) % 1
        mistaken = rng.choice([*wrong]) if wrong and lot < 1 / 3 else None
        finished = rng.randrange(len(cells) or 1) if 1 / 3 <= lot < 0.41 else len(cells)
        for cell in cells[:finished]:
            if cell.kind != "code":
                work.sources[cell.id] = f"A simulated answer, by {work.student}."
                continue
            source = rng.choice(wrong[cell.id]) if cell.id == mistaken else cell.in_master
            is_plain = parses(source) and source.strip()
            work.sources[cell.id] = restyled(source, rng) if is_plain else source
        yield work
