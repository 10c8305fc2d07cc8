"""Prepares an assignment of an ordinary nbgrader course for grading."""

import json
from pathlib import Path
from typing import Any

import msgspec
from nbgrader.utils import find_all_files

from propgrade.bundle.contents import ClassicBundle
from propgrade.bundle.notebooks import is_test, new_cell, settings_of
from propgrade.bundle.store import bundle_file, engine_digest
from propgrade.classic.grading import PlainScript, examine_plain
from propgrade.course.folders import Course
from propgrade.errors import Problem, Ungradable
from propgrade.files import digest, write_file
from propgrade.gradebook.assignment import Gradebook
from propgrade.gradebook.database import Database
from propgrade.sandbox.fork_server import ForkServer
from propgrade.sandbox.policy import Confinement
from propgrade.submission.files import Submission
from propgrade.submission.notebook import read_cells
from propgrade.workers import shared_server

NOT_RUNNABLE = ("ModuleNotFoundError", "SyntaxError", "[Shell", "Stopped")  # also unconfined


def classic_bundle(course: Any, db: Database, assignment: str) -> ClassicBundle:
    book, settings = Gradebook(db, assignment), course
    source = course.folder("source", assignment)
    kept = settings.exclude_overwriting.get(assignment, [])
    paths = map(Path, find_all_files(str(source), [*settings.ignore, "*.ipynb"]))
    files = {str(path.relative_to(source)): path.read_bytes() for path in sorted(paths)}
    files = {name: content for name, content in files.items() if name not in kept}
    bundle = ClassicBundle(assignment, assignment, "", {}, {}, files, settings.cell_seconds)
    for row in db.rows("notebook", assignment_id=book.assignment.id):
        kernel = json.loads(row.kernelspec or "{}")
        if (kernel.get("language") or "python").lower() != "python":
            raise Problem(
                f"{assignment} is refused: {row.name} is in {kernel['language']}, not Python."
            )
        handed_out = sources_in(course.folder("release", assignment) / f"{row.name}.ipynb")
        order = list(sources_in(source / f"{row.name}.ipynb") or handed_out)
        cells = {
            c.grade_id: new_cell(c.kind, c.source, c.grade_id)
            | {"metadata": {"nbgrader": c.nbgrader}}
            for c in book.source_cells()[row.name]
        }
        names = sorted(cells, key=lambda name: order.index(name) if name in order else len(order))
        bundle.notebooks[row.name] = [cells[name] for name in names]
        bundle.released[row.name] = {n: cells[n]["source"] for n in names} | handed_out
    bundle.digest = digest(engine_digest(), msgspec.msgpack.encode(bundle))
    write_file(bundle_file(course, assignment), msgspec.msgpack.encode(bundle))
    return bundle


def sources_in(notebook: Path) -> dict[str, str]:
    try:
        cells = read_cells(notebook.name, notebook.read_bytes()) if notebook.exists() else []
    except Ungradable as cause:
        raise Problem(f"{notebook.parent}: {cause}") from None
    return {cell.grade_id: cell.source for cell in cells if cell.grade_id}


def check_solution(course: Course, bundle: ClassicBundle, confinement: Confinement) -> None:
    """Refuses an assignment whose own solution needs what a student's process will not have."""
    source = course.folder("source", bundle.assignment)
    files = {str(p.relative_to(source)): p.read_bytes() for p in source.rglob("*") if p.is_file()}
    if not all(f"{notebook}.ipynb" in files for notebook in bundle.notebooks):
        return

    def errors(server: ForkServer) -> list[str]:
        try:
            scripts = examine_plain(server, bundle, Submission("", files)).values()
        except Ungradable as cause:
            raise Problem(
                f"{bundle.assignment} is refused: its own solution fails. {cause}"
            ) from None
        return [error for script in scripts if script for error in errors_that_cost(script)]

    if confined := errors(shared_server(course.policy(confinement))):
        with ForkServer(course.policy("none")) as free:
            is_our_doing = errors(free) != confined
        causes = [e for e in confined if e.startswith(NOT_RUNNABLE)]
        if is_our_doing or causes:
            raise Problem(
                f"{bundle.assignment} is refused: its own solution fails its tests when confined, "
                "with no other programs, no network, and no files outside its folder. "
                f"Nothing was scored.\n{(causes or confined)[0]}"
            )


def errors_that_cost(script: PlainScript) -> list[str]:
    tests = [settings_of(cell) for cell in script.known.values() if is_test(cell)]
    lost = [m["grade_id"] for m in tests if script.scores[m["grade_id"]] != m["points"]]
    texts = [(kind, str(text)) for line in script.lines for kind, text in line.outputs]
    errors = [text for kind, text in texts if kind == "error" or text.startswith("[Shell")]
    return [*errors, *(f"{name} loses points." for name in lost)] if lost else []
