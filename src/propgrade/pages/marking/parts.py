"""The parts of an assignment that have points, as their author wrote them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from propgrade.author.kinds.questions import Question
from propgrade.author.loading import load_graders
from propgrade.model.cell_ids import exercise_of
from propgrade.model.course.classic import ClassicCourse
from propgrade.model.course.folders import Course
from propgrade.model.errors import Problem, Ungradable
from propgrade.model.submission.notebook import Cell, read_cells, same_text
from propgrade.pages.advice import DOCSTRING
from propgrade.pages.feedback import question_above
from propgrade.record.decisions import Place
from propgrade.record.gradebook.assignment import Gradebook
from propgrade.record.rubric import Item

DELIMITER = re.compile(r"(?m)^.*(BEGIN|END) (SOLUTION|MARK SCHEME).*\n?")


@dataclass(eq=False)
class Part:
    """A question, which a person marks; or an exercise, whose automatic mark they may override."""

    assignment: str
    notebook: str
    cell: str
    points: float
    is_automatic: bool
    comment_cell: str  # where its comments are stored; "" if nbgrader has no place for them
    question: Cell | None = None
    model: list[Cell] = field(default_factory=list)
    authored: tuple[Item, ...] = ()  # the starting rubric
    problem: str = ""  # why some of this could not be read

    @property
    def name(self) -> str:
        return exercise_of(self.cell)

    @cached_property
    def place(self) -> Place:
        return Place(self.notebook, self.cell)


def source_files(course: Course, book: Gradebook) -> list[Path]:
    """Those that `read_parts` reads."""
    source, graders = course.folder("source", book.name), course.root / "graders" / book.name
    notebooks = [source / f"{name}.ipynb" for name in book.notebooks.values()]
    return [*notebooks, graders.with_name(f"{book.name}.py"), *sorted(graders.rglob("*.py"))]


def read_parts(course: Course, book: Gradebook) -> list[Part]:
    """In the notebooks' order. Marking goes on without whatever cannot be read."""
    questions, problem = questions_of(course, book.name)
    automatic = {book.places[key] for key in book.automatic}
    parts = []
    for notebook, known in sorted(book.source_cells().items()):
        solved = solved_cells(course.folder("source", book.name) / f"{notebook}.ipynb", known)
        order = {cell.grade_id: position for position, cell in enumerate(solved)}
        answer = ""  # the last one so far, which is what a test tests
        for cell in sorted(known, key=lambda cell: order.get(cell.grade_id, len(order))):
            name, is_test = cell.grade_id, (notebook, cell.grade_id) in automatic
            answer = name if cell.nbgrader["solution"] else answer
            if "points" not in cell.nbgrader:
                continue
            points, comment_cell = cell.nbgrader["points"], answer if is_test else name
            part = Part(book.name, notebook, name, points, is_test, comment_cell, problem=problem)
            if comment_cell in order:
                describe(part, solved, solved[order[comment_cell]])
            if question := questions.get(name):
                add_authors_words(part, question)
            parts.append(part)
    return parts


def questions_of(course: Course, assignment: str) -> tuple[Mapping[str, Question], str]:
    if isinstance(course, ClassicCourse):
        return {}, ""
    try:
        return load_graders(course.root, assignment).questions, ""
    except Problem as problem:
        return {}, f"The author's rubrics cannot be read. {problem}"


def solved_cells(file: Path, known: list[Cell]) -> list[Cell]:
    """The instructor's notebook, with the gradebook's settings for each cell."""
    try:
        cells = read_cells(file.name, file.read_bytes())
    except (OSError, Ungradable):
        return []
    settings = {cell.grade_id: cell.nbgrader for cell in known}
    for cell in cells:
        cell.nbgrader = settings.get(cell.grade_id, {})
        cell.source = DELIMITER.sub("", cell.source).strip("\n")
    return cells


def describe(part: Part, solved: list[Cell], model: Cell) -> None:
    if model.nbgrader.get("task"):  # it holds the task and its mark scheme
        part.question = model
    elif part.is_automatic:
        part.model = [Cell(model.kind, DOCSTRING.sub(r"\1", model.source))]
    else:
        part.question, part.model = question_above(solved, model), [model]


def add_authors_words(part: Part, question: Question) -> None:
    """The graders may be newer than the source notebook, or say more than its code does."""
    part.authored = tuple(Item.authored(same_text(c), p) for c, p in question.rubric.items())
    if not any(same_text(question.answer) in same_text(cell.source) for cell in part.model):
        code = [cell for cell in part.model if cell.kind == "code"]
        part.model = [Cell("markdown", question.answer.strip()), *code]
