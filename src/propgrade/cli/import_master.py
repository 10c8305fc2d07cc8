"""`propgrade import`."""

import json
import re
from pathlib import Path
from typing import Annotated, Any

import yaml
from typer import Argument, Option

from propgrade.author.loading import graders_files
from propgrade.author.masters.reading import read_master, saved_cells
from propgrade.build.masters.autotests import TEMPLATES, autotest_cells, templates_for
from propgrade.build.masters.files import files_needed
from propgrade.cli.arguments import here
from propgrade.cli.building import build_course, say_notes
from propgrade.model.course.folders import Course
from propgrade.model.course.lessons import lesson_file, lesson_places
from propgrade.model.course.settings import TextLoader, module_name
from propgrade.model.errors import Problem
from propgrade.model.files import write_file
from propgrade.model.terminal import say, say_some


def import_master(
    notebook: Annotated[Path, Argument(metavar="NOTEBOOK", exists=True, dir_okay=False)],
    assignment: Annotated[
        str | None, Option("--id", metavar="ID", help="Default: the notebook's name.")
    ] = None,
) -> None:
    """NOTEBOOK is the instructor's copy, with the solutions and the tests. It is copied into
    assignments/, with the files that it needs. Nothing in the course is replaced."""
    name = checked_id(assignment or re.sub(r"\W+", "_", notebook.stem, flags=re.ASCII))
    files, needs_a_folder = files_to_copy(notebook)
    with (course := here()).locked():
        lesson = place_for(course, name, notebook, files, needs_a_folder)
        new = {lesson.parent / path: content for path, content in files.items()}
        new = {p: c for p, c in (new | {lesson: notebook.read_bytes()}).items() if not p.exists()}
        settings = course.root / "course.yml"
        before = settings.read_bytes()
        try:
            for path, content in new.items():
                write_file(path, content)
            if name not in course.chosen(None):
                write_file(settings, with_assignment(before.decode("utf-8-sig"), name).encode())
            bundles, _ = build_course(Course.at(course.root), [name])
        except BaseException:
            write_file(settings, before)
            for path in new:
                path.unlink(missing_ok=True)
            raise
    say_some("Copied with it", sorted(files))
    say_some("Not copied, as the notebook never names them", left_behind(notebook, files))
    say_notes(bundles)
    say(f"From now on, edit {lesson.relative_to(course.root)}. Students get release/{name}/.")
    say(f"Next, run `propgrade audit {name}`, to see which wrong answers your tests accept.")


def checked_id(name: str) -> str:
    try:
        return module_name(name)
    except ValueError:
        raise Problem(
            f"{name} cannot be an id. Give one with --id: a letter, then letters, digits and _."
        ) from None


def files_to_copy(notebook: Path) -> tuple[dict[str, bytes], bool]:
    """Also whether they need a folder of their own."""
    if not (master := read_master(notebook, cells := saved_cells(notebook))):
        raise Problem(
            f"{notebook.name} is not a master: it has neither otter's `# BEGIN QUESTION` cells nor "
            "nbgrader's graded cells. Give the instructor's copy, and not the students'."
        )
    needed = files_needed(master)
    files = needed.shipped | needed.withheld
    for path in master.config_files:
        is_beside = (notebook.parent / path).resolve().is_relative_to(notebook.parent.resolve())
        files[path if is_beside else Path(path).name] = (notebook.parent / path).read_bytes()
    if marked := autotest_cells(cells):
        files[TEMPLATES] = templates_for(notebook, marked[0]).read_bytes()
    return files, needed.has_patterns


def place_for(
    course: Course, name: str, notebook: Path, files: dict[str, bytes], needs_a_folder: bool
) -> Path:
    """Where the lesson goes, or where this very notebook already is."""
    lesson = lesson_file(course.root, name)
    if lesson.is_file() and lesson.read_bytes() == notebook.read_bytes():
        return lesson
    taken = [*lesson_places(course.root, name), *(course.root / f for f in graders_files(name))]
    taken += [course.folder(step, name) for step in ("source", "release")]
    if lesson.is_file() and lesson.suffix == ".ipynb":
        raise Problem(
            f"{name} is already in this course, and differs from {notebook}. Nothing was changed. "
            f"Copy your notebook over {lesson.relative_to(course.root)}, or choose another --id."
        )
    if any(map(Path.exists, taken)) or name.lower() in map(str.lower, course.chosen(None)):
        raise Problem(f"This course already has {name}. Nothing was changed. Choose another --id.")
    _, beside, apart = lesson_places(course.root, name)
    for lesson in [apart] if needs_a_folder else [beside, apart]:
        if all(is_free(lesson.parent, path, content) for path, content in files.items()):
            return lesson
    raise Problem(f"{apart.parent} holds other files by the same names. Choose another --id.")


def is_free(folder: Path, name: str, content: bytes) -> bool:
    """A folder is never shared, since a lesson that names it gets all that it holds."""
    if "/" in name:
        return not (folder / name.partition("/")[0]).exists()
    file = folder / name
    return file.read_bytes() == content if file.is_file() else not file.exists()


def with_assignment(text: str, name: str) -> str:
    """course.yml with one more assignment, and all else as it was typed."""
    settings: Any = yaml.compose(text, TextLoader)
    entries = {key.value.lower(): value for key, value in settings.value}
    listing = entries["assignments"]
    if listing.flow_style:
        before, after = text[: listing.end_mark.index - 1].rstrip(), text[listing.end_mark.index :]
        comma = ", " if listing.value and not before.endswith(",") else ""
        return f"{before}{comma}{json.dumps(name)}]{after}"
    end = listing.end_mark.index - listing.end_mark.column
    if listing.end_mark.index == len(text):
        end, text = len(text.rstrip()) + 1, text.rstrip() + "\n"
    above = re.sub(r"(?m)(^(#.*)?\n)*\Z", "", text[:end])  # a comment there is the next key's
    return f"{above}{' ' * listing.start_mark.column}- id: {name}\n{text[len(above) :]}"


def left_behind(notebook: Path, files: dict[str, bytes]) -> list[str]:
    copied = {name.partition("/")[0] for name in files}
    names = (path.name for path in sorted(notebook.parent.glob("[!._]*")))
    return [name for name in names if name not in copied and not name.endswith(".ipynb")]
