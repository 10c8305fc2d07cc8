"""Tells whether two pieces of work hold the same answer, so that a mark can follow it."""

from dataclasses import dataclass

from propgrade.model.cell_ids import id_of_tests
from propgrade.model.files import digest
from propgrade.model.report import Report
from propgrade.model.submission.notebook import Cell, same_text
from propgrade.record.decisions import Answer, Place


@dataclass
class Answers:
    """Those in one graded piece of work."""

    work: str  # its digest
    report: Report  # with its notebooks
    stubs: dict[Place, str]  # each cell as it was handed out

    def at(self, place: Place) -> Answer:
        """Where it is unclear what a marker would judge, the answer is the whole work."""
        for marks in self.report.exercises:
            if place.cell == id_of_tests(marks.exercise):
                code = code_lines(marks.code)
                failing = [verdict.law for verdict in marks.verdicts if verdict.status != "pass"]
                return Answer(digest(code, code_lines(marks.helpers)), digest(code, failing))
        cells = self.report.notebooks.get(place.notebook, [])
        cell = next((cell for cell in cells if cell.grade_id == place.cell), None)
        score = self.report.scores.get(place.notebook, {}).get(place.cell)
        if cell and cell.kind == "code" and cell.nbgrader.get("grade") and not is_answer(cell):
            above = filter(is_answer, cells[: cells.index(cell)])
            tested = [code_lines(each.source) for each in above][-1:]
            return Answer(digest(tested), digest(tested, score))
        if not cell or self.may_be_elsewhere(cell, self.stubs.get(place, ""), score):
            return Answer(self.work, self.work)
        return Answer(content_digest(cell), content_digest(cell))

    def may_be_elsewhere(self, cell: Cell, stub: str, score: float | None) -> bool:
        if cell.is_placeholder or cell.nbgrader.get("task"):
            return True
        if any(file in cell.source for file in self.report.attached):
            return True
        if score == 0:  # it is blank; in an ordinary nbgrader course, nobody searched further
            return not self.report.exercises
        is_untouched = same_text(cell.source) in ("", same_text(stub)) and not cell.attachments
        return is_untouched and score is None and bool(cell.nbgrader.get("grade"))


def content_digest(cell: Cell) -> str:
    text = code_lines(cell.source) if cell.kind == "code" else cell.source.split()
    outputs = cell.outputs if cell.nbgrader.get("grade") else []  # a marker judges those too
    shown = [part for output in outputs for part in (output.kind, output.text, output.picture)]
    return digest(text, *cell.attachments.values(), *shown)


def is_answer(cell: Cell) -> bool:
    return bool(cell.nbgrader.get("solution"))


def code_lines(code: str) -> list[str]:
    return [line.rstrip() for line in code.splitlines() if line.strip()]
