"""A student's feedback page: the gradebook's marks, the report's verdicts, then their notebook."""

from dataclasses import dataclass

from propgrade.model.cell_ids import exercise_of, id_of_tests
from propgrade.model.numbers import figure
from propgrade.model.submission.notebook import Cell
from propgrade.pages import number, render
from propgrade.pages.cells import Formatter
from propgrade.pages.markdown import safe_html
from propgrade.pages.marks import marks_html, signed
from propgrade.record.gradebook.facts import InLms
from propgrade.record.marks import Mark
from propgrade.record.student_record import StudentRecord


@dataclass
class Part:
    """One scored cell."""

    name: str
    mark: Mark
    question: Cell | None
    cell: Cell | None
    verdicts: str

    @property
    def errors(self) -> list[str]:
        """Without the line that raised, which may be a hidden test's."""
        outputs = self.cell.outputs if self.cell else []
        return [output.text.partition("\n")[0] for output in outputs if output.kind == "error"]


def markdown(text: str) -> str:
    """A marker's or an author's words."""
    return safe_html(text, {}, "markdown")


def question_above(cells: list[Cell], answer: Cell) -> Cell | None:
    """The nearest text above an answer, unless that is another answer. A task states itself."""
    above = [] if answer.nbgrader.get("task") else cells[: cells.index(answer)]
    text = next((c for c in reversed(above) if c.kind == "markdown" and c.source.strip()), None)
    return None if text is None or text.nbgrader.get("solution") else text


def workings(record: StudentRecord, in_lms: InLms) -> str:
    """From the marks to each number that is exported, where they are not all the same."""
    steps = []
    if not record.total and record.points != record.worth:
        steps.append(f"Your marks come to {number(record.score)} / {number(record.points)}")
    in_course = f"{figure(record.grade(), 4)} / {number(record.worth)}"
    is_rescaled = in_lms.points not in (0, record.worth)
    if steps or is_rescaled or figure(record.grade(), 4) != number(record.grade()):
        steps.append(f"which is {in_course}" if steps else f"Your grade is {in_course}")
    if is_rescaled:
        steps.append(f"scaled above to the {number(in_lms.points)} points in {in_lms.system}")
    return ", ".join(steps) + "." if steps else ""


def feedback_page(
    title: str, record: StudentRecord, notebook: str, cells: list[Cell], timing: str, in_lms: InLms
) -> str:
    marks, cells = record.marks.get(notebook, {}), [cell.for_student() for cell in cells]
    exercises = {id_of_tests(exercise.exercise): exercise for exercise in record.report.exercises}
    named = {cell.grade_id: cell for cell in cells}
    parts = []
    for name in dict.fromkeys([*(name for name in named if name in marks), *marks]):
        cell = named.get(name)
        question = question_above(cells, cell) if cell and not marks[name].is_automatic else None
        verdicts = marks_html(exercises[name]) if name in exercises else ""
        label = f"{exercise_of(name)} (bonus)" if name in record.bonus else exercise_of(name)
        parts.append(Part(label, marks[name], question, cell, verdicts))
    tests = {name for name, mark in marks.items() if mark.is_automatic}
    return render(
        "feedback.html",
        title=title,
        record=record,
        report=record.report,
        timing=timing,
        out_of_points=in_lms.points or record.worth,
        workings=workings(record, in_lms),
        parts=parts,
        other_comments={
            p.cell: m.comment for p, m in record.unscored.items() if p.notebook == notebook
        },
        cells=[cell for cell in cells if cell.grade_id not in tests],
        formatter=Formatter(cells),
        markdown=markdown,
        signed=signed,
    )
