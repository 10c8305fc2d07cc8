"""Turns a lesson into the release's cells."""

import ast
import itertools
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

import jupytext

from propgrade.author.exercise import Exercise
from propgrade.author.kinds.master_function import MasterFunction
from propgrade.author.kinds.test_cell import TestCell
from propgrade.author.loading import Graders
from propgrade.author.masters.master import Master, SavedCell
from propgrade.author.masters.reading import read_master, saved_cells
from propgrade.author.places import Place
from propgrade.author.task import foundations
from propgrade.build.masters.autotests import autotest_cells, write_autotests
from propgrade.build.masters.files import files_needed
from propgrade.build.masters.properties import give_properties
from propgrade.kit.syntax import DEFINITIONS, bindings, outside_scopes, plain_statements, roots_used
from propgrade.kit.wording import clip
from propgrade.model.bundle.contents import ReleaseCell
from propgrade.model.cell_ids import exercise_of
from propgrade.model.course.lessons import lesson_file, lesson_places
from propgrade.model.course.versions import USUALLY_OLDEST, installed_version
from propgrade.model.errors import Problem
from propgrade.model.files import digest

MENTION = re.compile(r"#\s*(exercise|answer|tests)\s*:\s*(\S+)", re.IGNORECASE)
SUPPORT = ("assignments.support", "propgrade.kit")
SUPPORT_IMPORT = """\
try:
    from {module} import (
{names}
    )
except ModuleNotFoundError as error:
    if error.name != "{module}":
        raise
    raise ModuleNotFoundError(
        "Put {module}.py in the same folder as this notebook (in Colab, upload it in the "
        "Files pane), then run this cell again."
    ) from None"""
HOW_TO_WORK = """\
**How to work.** Keep `{assignment}_support.py` in this notebook's folder, and run the cells in
order, from the top. In each exercise, replace the line that raises an error with your code, run
that cell, and then run the check below it. Grading also tries other inputs, so follow the whole
docstring. After a restart, or if a name is "not defined", run the cells above again.

**How to hand in.** Restart the kernel and run all the cells. Then save this notebook, and hand it
in as `{assignment}.ipynb`, with any `.py` file of your own that it imports."""
STUB_FILES = """\
**Files.** Some exercises are written in {0}, and not in this notebook. Save a file
before you run its check. Hand in {0} too."""
VERSIONS = """\
**Versions.** You may use {}. A check tells you if your code may work
otherwise with the versions that grading uses."""


@dataclass
class Lesson:
    file: Path
    cells: list[ReleaseCell] = field(default_factory=list)
    imports: list[tuple[str, str]] = field(default_factory=list)  # support modules and names
    master: Master | None = None  # if it is one
    test_cells: dict[str, TestCell] = field(default_factory=dict)  # by cell id
    versions: dict[str, list[str]] = field(default_factory=dict)  # oldest allowed, and grading's

    def add_import(self, line: str) -> None:
        """So that a counterexample with a table or a tensor can be pasted."""
        setup = next((cell for cell in self.cells if cell.role == "setup"), None)
        if setup and line not in setup.source.split("\n"):
            setup.source = setup.source.replace("as np\n", f"as np\n{line}\n", 1)

    def state_versions(self, oldest: Mapping[str, str], libraries: Collection[str]) -> None:
        """Of the libraries that it uses. The text leaves out the grader's, which may change."""
        text = " ".join([*libraries, *(cell.source for cell in self.cells)])
        used = [name for name in oldest if name in text or name not in USUALLY_OLDEST]
        self.versions = {name: [oldest[name], installed_version(name)] for name in used}
        allowed = " and ".join(f"{name} {oldest[name]} or later" for name in used)
        if not self.master:  # whose wording stays as it is
            self.opening.source += f"\n\n{VERSIONS.format(allowed)}"

    @property
    def opening(self) -> ReleaseCell:
        """The text above the first code cell. What is added there moves no cell."""
        *_, last = itertools.takewhile(lambda cell: cell.kind != "code", self.cells)
        return last

    @property
    def places(self) -> dict[str, Place]:
        """By cell id: those of the test cells, and all of a master's."""
        declared = {name: test_cell.place for name, test_cell in self.test_cells.items()}
        return declared | (self.master.places if self.master else {})

    def place_of(self, text: str) -> Place:
        if self.file.suffix == ".ipynb":
            cells = (cell.place for cell in saved_cells(self.file) if text in cell.source)
            return next(cells, Place(self.file, 1))
        whole = self.file.read_text("utf-8-sig")
        return Place(self.file, whole[: max(0, whole.find(text))].count("\n") + 1)

    def origins(self) -> dict[str, str]:
        """The first cell to define each name, in words that lead a student to it."""
        origins: dict[str, str] = {}
        for cell in self.cells:
            for name, node in names_defined(cell):
                if cell.role == "setup":
                    where = "the first code cell"
                elif cell.role == "solution":
                    where = "the cell that defines it"
                else:
                    line = cell.source.split("\n")[node.lineno - 1].strip()
                    where = f"the cell with the line `{clip(line, 60)}`"
                origins.setdefault(name, where)
        return origins

    def variables(self) -> list[str]:
        """The names that hold the lesson's data."""
        defined = (pair for cell in self.cells for pair in names_defined(cell))
        return sorted({name for name, node in defined if isinstance(node, ast.Name)})


def names_defined(cell: ReleaseCell) -> Iterator[tuple[str, ast.stmt | ast.Name]]:
    """Each global name that a cell binds, with the node that does so, from the top."""
    kinds = (*DEFINITIONS, ast.Import, ast.ImportFrom, ast.Name)
    statements = plain_statements(cell.source) if cell.kind == "code" else []
    nodes = [n for top in statements for n in outside_scopes(top) if isinstance(n, kinds)]
    for node in sorted(nodes, key=lambda node: node.lineno):
        yield from ((name, node) for name in bindings(node))


def read_lesson(root: Path, assignment: str, graders: Graders) -> Lesson:
    if len(files := [file for file in lesson_places(root, assignment) if file.exists()]) > 1:
        raise Problem(f"{assignment} has two lessons, {files[0]} and {files[1]}. Keep one.")
    lesson = Lesson(lesson_file(root, assignment))
    cells = cells_of(lesson.file)
    lesson.master = open_master(lesson.file, cells) if lesson.file.suffix == ".ipynb" else None
    if lesson.master:
        add_masters_cells(lesson, lesson.master, graders)
    else:
        add_cells(lesson, cells, graders)
        say_how_to_work(lesson, assignment, graders)
    check_tasks(lesson, graders)
    lesson.test_cells |= {each.cell_id: each for each in graders.test_cells.values()}
    return lesson


def cells_of(file: Path) -> list[SavedCell]:
    if file.suffix == ".ipynb":
        return saved_cells(file)
    try:
        text = file.read_text("utf-8-sig")
    except (FileNotFoundError, UnicodeError):
        raise Problem(f"assignments/{file.name} is missing, or is not UTF-8 text.") from None
    cells = jupytext.reads(text, fmt="md").cells
    return [SavedCell(Place(file, 1), cell.cell_type, cell.source) for cell in cells]


def open_master(file: Path, cells: list[SavedCell]) -> Master | None:
    if (master := read_master(file, cells)) and autotest_cells(cells):
        files = files_needed(master)
        write_autotests(file, cells, files.shipped | files.withheld)
        return read_master(file, cells)
    return master


def add_masters_cells(lesson: Lesson, master: Master, graders: Graders) -> None:
    functions = [e for e in graders.exercises.values() if isinstance(e, MasterFunction)]
    give_properties(master, functions)
    for cell in master.cells:
        is_code = (cell.kind, cell.role) == ("code", "lesson")
        mention = MENTION.fullmatch(cell.source.strip()) if is_code and graders.tasks else None
        lesson.cells += mentioned(mention, lesson, graders) if mention else [cell]
    replaced = {name for function in functions for name in function.replaces}
    lesson.test_cells = {t.cell_id: t for t in master.test_cells.values() if t.name not in replaced}


def add_cells(lesson: Lesson, cells: list[SavedCell], graders: Graders) -> None:
    for cell in cells:
        source = cell.source.strip("\n")
        identifier = f"cell-{digest(source, len(lesson.cells))[:10]}"
        has_setup = any(released.role == "setup" for released in lesson.cells)
        if cell.kind != "code":
            lesson.cells.append(ReleaseCell(identifier, "markdown", "lesson", source))
            lesson.cells[-1].attachments = cell.attachments
        elif mention := MENTION.fullmatch(source.strip()):
            if not has_setup:
                lesson.cells.append(setup_cell("", lesson))
            lesson.cells += mentioned(mention, lesson, graders)
        elif has_setup:
            lesson.cells.append(ReleaseCell(identifier, "code", "lesson", source))
        else:
            lesson.cells.append(setup_cell(source, lesson))


def say_how_to_work(lesson: Lesson, assignment: str, graders: Graders) -> None:
    if lesson.cells[0].kind == "code":
        lesson.cells.insert(0, ReleaseCell("how-to-work", "markdown", "lesson", ""))
    opening = lesson.opening
    opening.source = f"{opening.source}\n\n{HOW_TO_WORK.format(assignment=assignment)}".lstrip()
    files = [exercise.file for exercise in graders.exercises.values()]
    opening.source += words_on_files(filter(None, files))


def words_on_files(paths: Iterable[str]) -> str:
    listed = " and ".join(f"`{path}`" for path in sorted(set(paths)))
    return f"\n\n{STUB_FILES.format(listed)}" if listed else ""


def setup_cell(source: str, lesson: Lesson) -> ReleaseCell:
    """The first code cell, with its support imports turned into one from the support file."""
    lines, imports_end = source.split("\n"), 0
    for node in reversed(plain_statements(source)):
        if isinstance(node, ast.ImportFrom) and (node.module or "").startswith(SUPPORT):
            if any(alias.asname for alias in node.names):
                raise Problem(f"{lesson.place_of(lines[node.lineno - 1])}: import it without `as`.")
            lesson.imports += [(node.module or "", alias.name) for alias in node.names]
            del lines[node.lineno - 1 : node.end_lineno]
            imports_end = node.lineno - 1
    names = "\n".join(f"        {n}," for n in sorted({"check", *(n for _, n in lesson.imports)}))
    block = SUPPORT_IMPORT.format(module=f"{lesson.file.stem}_support", names=names)
    lines.insert(imports_end if lesson.imports else len(lines), f"\n{block}\n")
    if "import numpy as np" not in lines:
        lines.insert(0, "import numpy as np")
    source = re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()
    return ReleaseCell("setup", "code", "setup", source)


def mentioned(mention: re.Match[str], lesson: Lesson, graders: Graders) -> list[ReleaseCell]:
    word, name = mention[1].lower(), mention[2]
    known = {task.name: task for task in graders.tasks if task.mention == word}
    if name not in known:
        raise Problem(
            f"{lesson.place_of(mention[0])}: the graders declare no {word} named {name}. "
            f"They have: {', '.join(known) or 'none'}."
        )
    if any(exercise_of(cell.id) == name for cell in lesson.cells):
        raise Problem(f"{lesson.place_of(mention[0])}: {name} is in the lesson twice.")
    return known[name].cells(lesson.file.stem)


def check_tasks(lesson: Lesson, graders: Graders) -> None:
    order = [exercise_of(cell.id) for cell in lesson.cells]
    for task in graders.tasks:
        if task.name not in order:
            raise Problem(
                f"{task.place}: the lesson has no place for {task.name}. "
                f"Add a code cell that holds `# {task.mention}: {task.name}` to {lesson.file.name}."
            )
    for name, exercise in graders.exercises.items():
        check_exercise(exercise, order[: order.index(name)])


def check_exercise(exercise: Exercise, cells_above: list[str]) -> None:
    name, place = exercise.name, exercise.place
    if all(law.weak for law in exercise.laws):
        raise Problem(f"{place}: {name} needs a property with `given`, and not weak.")
    bases = [base.name for base in foundations(exercise.builds_on)]
    for base in bases:
        if base not in cells_above:
            raise Problem(f"{place}: {name} builds on {base}, which must come first.")
    for used in roots_used(ast.parse(exercise.solution_cell())):
        if used in exercise.exercises and used not in (name, *bases):
            raise Problem(f"{place}: {name} calls {used}; list it in `builds_on`.")
