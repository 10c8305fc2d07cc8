"""An ordinary nbgrader course's test cells as `Marks`, which the class report can group."""

from collections.abc import Iterator

from propgrade.model.report import Marks, Status, Verdict
from propgrade.model.submission.notebook import Cell


def tests_in(cells: list[Cell], scores: dict[str, float | None]) -> Iterator[Marks]:
    """A test is taken to be about the last answer above it."""
    answer = Cell("code", "")
    for cell in cells:
        if is_code_answer(cell):
            answer = cell
        elif cell.kind == "code" and (score := scores.get(cell.grade_id)) is not None:
            points = float(cell.nbgrader.get("points", 0))
            errors = [output.text for output in cell.outputs if output.kind == "error"]
            causes = [o.raised for o in (*answer.outputs, *cell.outputs) if o.kind == "error"]
            status: Status = "pass" if score >= points and not errors else "fail"
            if status == "fail" and causes[:1] == ["NotImplementedError"]:
                status = "unattempted"
            error, _, line = (errors or [f"It earned {score:g} of {points:g}."])[0].partition("\n")
            # As text, the line of the test that failed tells one behaviour from another.
            lines = [("error" if errors else "text", error), ("text", line.strip())]
            verdict = Verdict(cell.grade_id, "", points, status, lines=lines)
            yield Marks(cell.grade_id, points, [verdict], code=answer.source)


def is_code_answer(cell: Cell) -> bool:
    return cell.kind == "code" and bool(cell.nbgrader.get("solution"))
