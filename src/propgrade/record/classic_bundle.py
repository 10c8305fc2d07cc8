"""Makes the bundle of an ordinary nbgrader assignment, from its gradebook and its folders."""

from pathlib import Path

from nbgrader.utils import find_all_files

from propgrade.grading.test_cells.classic import text_digest
from propgrade.grading.test_cells.steps import libraries_to_preload
from propgrade.model.bundle.contents import ClassicBundle
from propgrade.model.bundle.store import engine_digest, pack
from propgrade.model.course.classic import ClassicCourse
from propgrade.model.errors import Problem, Ungradable
from propgrade.model.files import digest
from propgrade.model.submission.notebook import Cell, read_cells, same_text
from propgrade.record.gradebook.assignment import Gradebook
from propgrade.record.gradebook.database import Database


def classic_bundle(course: ClassicCourse, db: Database, assignment: str) -> ClassicBundle:
    book, limits = Gradebook(db, assignment), course.settings.limits
    source, release = (course.folder(step, assignment) for step in ("source", "release"))
    kept = course.exclude_overwriting.get(assignment, [])
    bundle = ClassicBundle(
        assignment,
        files={name: c for name, c in files_in(course, source).items() if name not in kept},
        handed_out={name: text_digest(c) for name, c in files_in(course, release).items()},
        cell_seconds=course.cell_seconds,
        total_seconds=max(600, 10 * course.cell_seconds, limits.submission_seconds),
    )
    for name, known in sorted(book.source_cells().items()):
        if (language := book.kernels[name].get("language") or "python").lower() != "python":
            raise Problem(f"{assignment} is refused: {name} is in {language}, not Python.")
        solved, handed_out = (cells_of(folder / f"{name}.ipynb") for folder in (source, release))
        order = {cell.grade_id: position for position, cell in enumerate(solved or handed_out)}
        bundle.notebooks[name] = sorted(known, key=lambda c: order.get(c.grade_id, len(order)))
        bundle.released[name] = {c.grade_id: c.source for c in known + handed_out if c.grade_id}
        bundle.release_text[name] = same_text(" ".join(c.source for c in known + handed_out))
        bundle.libraries += libraries_to_preload(c.source for c in solved if c.kind == "code")
    bundle.digest = digest(engine_digest(), limits, pack(bundle))
    return bundle


def files_in(course: ClassicCourse, folder: Path) -> dict[str, bytes]:
    paths = map(Path, find_all_files(str(folder), [*course.ignore, "*.ipynb"]))
    return {str(path.relative_to(folder)): path.read_bytes() for path in sorted(paths)}


def cells_of(notebook: Path) -> list[Cell]:
    try:
        return read_cells(notebook.name, notebook.read_bytes()) if notebook.exists() else []
    except Ungradable as cause:
        raise Problem(f"{notebook.parent}: {cause}") from None
