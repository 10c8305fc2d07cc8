"""Prepares an assignment of an ordinary nbgrader course for grading."""

import json
from pathlib import Path

import msgspec
from nbgrader.utils import find_all_files

from propgrade.build.staleness import engine_digest, plan_file
from propgrade.confine.nursery import Nursery
from propgrade.confine.policy import Confinement
from propgrade.course.folders import Course
from propgrade.course.notebooks import Cell, is_test, new_cell, settings_of
from propgrade.course.plan import PlainPlan
from propgrade.errors import Problem, Ungradable
from propgrade.files import digest, write_file
from propgrade.judge.plain import PlainScript, examine_plain
from propgrade.judge.submission import Submission, read_cells
from propgrade.record.database import Database
from propgrade.record.gradebook import Gradebook
from propgrade.workers import shared_nursery

NOT_RUNNABLE = ("ModuleNotFoundError", "SyntaxError", "[Shell", "Stopped")  # also unconfined


def plain_plan(course: Course, db: Database, assignment: str) -> PlainPlan:
    book, settings = Gradebook(db, assignment), course.nbgrader
    source = course.folder("source", assignment)
    kept = settings.exclude_overwriting.get(assignment, [])
    paths = map(Path, find_all_files(str(source), [*settings.ignore, "*.ipynb"]))
    files = {str(path.relative_to(source)): path.read_bytes() for path in sorted(paths)}
    files = {name: content for name, content in files.items() if name not in kept}
    plan = PlainPlan(assignment, assignment, "", {}, {}, files, settings.cell_seconds)
    for row in db.rows("notebook", assignment_id=book.assignment.id):
        kernel = json.loads(row.kernelspec or "{}")
        if (kernel.get("language") or "python").lower() != "python":
            raise Problem(
                f"{assignment} is refused: {row.name} is in {kernel['language']}, not Python."
            )
        handed_out = sources_in(course.folder("release", assignment) / f"{row.name}.ipynb")
        order = list(sources_in(source / f"{row.name}.ipynb") or handed_out)
        cells = known_cells(db, book, row.id)
        names = sorted(cells, key=lambda name: order.index(name) if name in order else len(order))
        plan.notebooks[row.name] = [cells[name] for name in names]
        plan.released[row.name] = {n: cells[n]["source"] for n in names} | handed_out
    plan.digest = digest(engine_digest(), msgspec.msgpack.encode(plan))
    write_file(plan_file(course, assignment), msgspec.msgpack.encode(plan))
    return plan


def sources_in(notebook: Path) -> dict[str, str]:
    try:
        cells = read_cells(notebook.name, notebook.read_bytes()) if notebook.exists() else []
    except Ungradable as cause:
        raise Problem(f"{notebook.parent}: {cause}") from None
    return {cell.grade_id: cell.source for cell in cells if cell.grade_id}


def known_cells(db: Database, book: Gradebook, notebook: str) -> dict[str, Cell]:
    """As in nbgrader, the tests come from the gradebook."""
    cells = {}
    for row in db.rows("source_cell", notebook_id=notebook):
        bases = [c for c in book.cells.values() if (c.notebook_id, c.name) == (notebook, row.name)]
        kinds = {base.type for base in bases}
        cells[row.name] = new_cell(row.cell_type, row.source, row.name)
        cells[row.name]["metadata"]["nbgrader"] = {
            **{kind.lower(): f"{kind}Cell" in kinds for kind in ("Grade", "Solution", "Task")},
            **{"points": book.points[base.id] for base in bases if base.id in book.points},  # noqa: B035
            "cell_type": row.cell_type,
            "checksum": row.checksum,
            "grade_id": row.name,
            "locked": row.locked,
            "schema_version": 3,
        }
    return cells


def check_solution(course: Course, plan: PlainPlan, confinement: Confinement) -> None:
    """Refuses an assignment whose own solution needs what a student's process will not have."""
    source = course.folder("source", plan.assignment)
    files = {str(p.relative_to(source)): p.read_bytes() for p in source.rglob("*") if p.is_file()}
    if not all(f"{notebook}.ipynb" in files for notebook in plan.notebooks):
        return

    def errors(nursery: Nursery) -> list[str]:
        try:
            scripts = examine_plain(nursery, plan, Submission("", files)).values()
        except Ungradable as cause:
            raise Problem(
                f"{plan.assignment} is refused: its own solution fails. {cause}"
            ) from None
        return [error for script in scripts if script for error in errors_that_cost(script)]

    if confined := errors(shared_nursery(course.policy(confinement))):
        with Nursery(course.policy("none")) as free:
            is_our_doing = errors(free) != confined
        causes = [e for e in confined if e.startswith(NOT_RUNNABLE)]
        if is_our_doing or causes:
            raise Problem(
                f"{plan.assignment} is refused: its own solution fails its tests when confined, "
                "with no other programs, no network, and no files outside its folder. "
                f"Nothing was scored.\n{(causes or confined)[0]}"
            )


def errors_that_cost(script: PlainScript) -> list[str]:
    tests = [settings_of(cell) for cell in script.known.values() if is_test(cell)]
    lost = [m["grade_id"] for m in tests if script.scores[m["grade_id"]] != m["points"]]
    texts = [(kind, str(text)) for line in script.lines for kind, text in line.outputs]
    errors = [text for kind, text in texts if kind == "error" or text.startswith("[Shell")]
    return [*errors, *(f"{name} loses points." for name in lost)] if lost else []
