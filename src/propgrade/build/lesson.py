"""Turns a lesson into the release's cells."""

import ast
import itertools
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

import jupytext

from propgrade.author.loading import Graders
from propgrade.author.places import Place
from propgrade.author.questions import CodeQuestion
from propgrade.author.stored import MultipleChoice
from propgrade.build.solutions import Solutions
from propgrade.build.solutions.stored import code_question_cells
from propgrade.grading.stand_ins import foundations
from propgrade.kit.syntax import DEFINITIONS, bindings, outside_scopes, plain_statements, roots_used
from propgrade.kit.wording import clip
from propgrade.model.bundle.contents import ANSWER_STUB, ReleaseCell
from propgrade.model.cell_ids import id_of_tests
from propgrade.model.errors import Problem
from propgrade.model.files import digest

MENTION = re.compile(r"#\s*(exercise|answer)\s*:\s*(\S+)", re.IGNORECASE)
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


@dataclass
class Lesson:
    file: Path
    cells: list[ReleaseCell] = field(default_factory=list)
    imports: list[tuple[str, str]] = field(default_factory=list)  # support modules and names
    model_code: dict[str, str] = field(default_factory=dict)  # of each question that is code

    def import_pandas(self) -> None:
        """So that a counterexample with a table can be pasted."""
        setup = next(cell for cell in self.cells if cell.role == "setup")
        if "import pandas as pd" not in setup.source.split("\n"):
            setup.source = setup.source.replace("as np\n", "as np\nimport pandas as pd\n", 1)

    def place_of(self, text: str) -> Place:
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


def read_lesson(
    root: Path, assignment: str, graders: Graders, solutions: Mapping[str, Solutions]
) -> Lesson:
    lesson = Lesson(root / "assignments" / f"{assignment}.md")
    try:
        text = lesson.file.read_text("utf-8-sig")
    except (FileNotFoundError, UnicodeError):
        raise Problem(f"assignments/{assignment}.md is missing, or is not UTF-8 text.") from None
    for cell in jupytext.reads(text, fmt="md").cells:
        source = cell.source.strip("\n")
        identifier = f"cell-{digest(source, len(lesson.cells))[:10]}"
        mention = MENTION.fullmatch(source.strip())
        if cell.cell_type != "code":
            lesson.cells.append(ReleaseCell(identifier, "markdown", "lesson", source))
            continue
        if all(released.kind != "code" for released in lesson.cells):
            setup = setup_source("" if mention else source, assignment, lesson)
            lesson.cells.append(ReleaseCell("setup", "code", "setup", setup))
            if not mention:
                continue
        if mention:
            lesson.cells += mentioned(mention, lesson, graders, solutions)
        else:
            lesson.cells.append(ReleaseCell(identifier, "code", "lesson", source))
    check_order(lesson, graders, solutions)
    say_how_to_work(lesson, assignment)
    return lesson


def say_how_to_work(lesson: Lesson, assignment: str) -> None:
    """It joins the text above the first code cell, so that every cell keeps its id and place."""
    if lesson.cells[0].kind == "code":
        lesson.cells.insert(0, ReleaseCell("how-to-work", "markdown", "lesson", ""))
    *_, opening = itertools.takewhile(lambda cell: cell.kind != "code", lesson.cells)
    opening.source = f"{opening.source}\n\n{HOW_TO_WORK.format(assignment=assignment)}".lstrip()


def setup_source(source: str, assignment: str, lesson: Lesson) -> str:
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
    block = SUPPORT_IMPORT.format(module=f"{assignment}_support", names=names)
    lines.insert(imports_end if lesson.imports else len(lines), f"\n{block}\n")
    if "import numpy as np" not in lines:
        lines.insert(0, "import numpy as np")
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()


def mentioned(
    mention: re.Match[str], lesson: Lesson, graders: Graders, solutions: Mapping[str, Solutions]
) -> list[ReleaseCell]:
    kind, name = mention[1].lower(), mention[2]
    known = graders.exercises if kind == "exercise" else graders.questions
    if name not in known:
        raise Problem(
            f"{lesson.place_of(mention[0])}: the graders declare no {kind} named {name}. "
            f"They have: {', '.join(known) or 'none'}."
        )
    if any(cell.id == name for cell in lesson.cells):
        raise Problem(f"{lesson.place_of(mention[0])}: {name} is in the lesson twice.")
    if kind == "answer":
        question = graders.questions[name]
        if not isinstance(question, CodeQuestion):
            return [ReleaseCell(name, "markdown", "answer", ANSWER_STUB, question.points)]
        root, others = lesson.file.parents[1], list(graders.exercises)
        stub, lesson.model_code[name] = code_question_cells(root, question, others)
        return [ReleaseCell(name, "code", "answer", stub, question.points)]
    points = graders.exercises[name].points
    # With its own import, a check can say what to do even if the first cell has not been run.
    check = f'from {lesson.file.stem}_support import check\n\ncheck("{name}")'
    cells = [
        ReleaseCell(name, "code", "solution", solutions[name].stub()),
        ReleaseCell(id_of_tests(name), "code", "tests", check, points),
    ]
    if isinstance(choice := graders.exercises[name], MultipleChoice):
        options = "\n".join(f"- **{letter}.** {text}" for letter, text in choice.options.items())
        cells.insert(0, ReleaseCell(f"{name}-options", "markdown", "lesson", options))
    return cells


def check_order(lesson: Lesson, graders: Graders, solutions: Mapping[str, Solutions]) -> None:
    order = [cell.id for cell in lesson.cells]
    for kind, declared in ("exercise", graders.exercises), ("answer", graders.questions):
        for name, item in declared.items():
            if name not in order:
                raise Problem(
                    f"{item.place}: the lesson has no place for {name}. "
                    f"Add a code cell that holds `# {kind}: {name}` to {lesson.file.name}."
                )
    for name, exercise in graders.exercises.items():
        if all(law.weak for law in exercise.laws):
            raise Problem(f"{exercise.place}: {name} needs a property with `given`, and not weak.")
        earlier = [base.name for base in foundations(exercise.builds_on)]
        for base in earlier:
            if base not in order[: order.index(name)]:
                raise Problem(f"{exercise.place}: {name} builds on {base}, which must come first.")
        for used in roots_used(ast.parse(solutions[name].solution_cell())):
            if used in graders.exercises and used not in (name, *earlier):
                raise Problem(f"{exercise.place}: {name} calls {used}; list it in `builds_on`.")
