"""A student's feedback page: the gradebook's marks, the report's verdicts, then their notebook."""

from dataclasses import dataclass

from propgrade.gradebook.student_record import Mark, StudentRecord
from propgrade.submission.notebook import Cell
from propgrade.views import render
from propgrade.views.cells import Formatter
from propgrade.views.marks import marks_html


@dataclass
class Part:
    """One scored cell."""

    name: str
    mark: Mark
    comments: list[str]
    cell: Cell | None
    verdicts: str

    @property
    def errors(self) -> list[str]:
        """Without the line that raised, which may be a hidden test's."""
        outputs = self.cell.outputs if self.cell else []
        return [output.text.partition("\n")[0] for output in outputs if output.kind == "error"]


def feedback_page(
    title: str, record: StudentRecord, notebook: str, cells: list[Cell], timing: str
) -> str:
    marks, comments = record.marks.get(notebook, {}), dict(record.comments.get(notebook, {}))
    exercises = {f"{exercise.exercise}-tests": exercise for exercise in record.report.exercises}
    named = {cell.grade_id: cell for cell in cells}
    parts = []
    for name in dict.fromkeys([*(name for name in named if name in marks), *marks]):
        short = name.removesuffix("-tests")
        said = [comments.pop(key) for key in dict.fromkeys([name, short]) if key in comments]
        verdicts = marks_html(exercises[name]) if name in exercises else ""
        parts.append(Part(short, marks[name], said, named.get(name), verdicts))
    tests = {name for name, mark in marks.items() if mark.is_automatic}
    return render(
        "feedback.html",
        title=title,
        record=record,
        report=record.report,
        timing=timing,
        parts=parts,
        other_comments=[f"({name}) {comment}" for name, comment in comments.items()],
        cells=[cell for cell in cells if cell.grade_id not in tests],
        formatter=Formatter(),
    )
