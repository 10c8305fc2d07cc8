"""Reports of formats 1 and 2, which told failures and holds only by their words."""

import contextlib
import re
from typing import Any

import msgspec

from propgrade.model.errors import Ungradable
from propgrade.model.report import Cause, Report
from propgrade.model.submission.files import Submission, choose_notebook
from propgrade.model.submission.notebook import Cell, read_cells
from propgrade.record.upgrade.sentences import hold_in

YOUR_LINE = ["text", "Your line:"]
WITH_STAND_IN = "*With a right stand-in for"
CAPTIONS = WITH_STAND_IN, "*As it was saved in the notebook"
PLACEHOLDERS = (
    *("*[Nothing is written here.", "# [Nothing is written here."),
    *("[This cell was not found.]", "# Not found."),
)


def upgrade_report(stored: dict[str, Any]) -> tuple[Report, list[str]]:
    """Also gives what it said to markers, where no reason to hold says the same today."""
    sentences = [*stored.pop("holds", []), *stored.pop("attention", [])]
    for exercise in stored.get("exercises", []):
        for verdict in exercise.get("verdicts", []):
            if verdict.get("lines"):
                add_failure(verdict)
    report = msgspec.json.decode(msgspec.json.encode(stored), type=Report)
    report.holds = [hold for hold in map(hold_in, sentences) if hold]
    report.is_engine_failure = report.ungradable.startswith("propgrade itself failed")
    return report, [sentence for sentence in sentences if not hold_in(sentence)]


def add_failure(verdict: dict[str, Any]) -> None:
    lines, own_lines = verdict["lines"], []
    if YOUR_LINE in lines:
        at = lines.index(YOUR_LINE)
        lines, own_lines = lines[:at], [words for kind, words in lines[at:] if kind == "code"]
    raised = next(filter(None, (re.match(r"It raised (\w+)", words) for _, words in lines)), None)
    if verdict["status"] == "stopped":
        cause = Cause.STOPPED
    elif raised:
        cause = Cause.RAISED
    elif any(kind == "error" for kind, _ in lines):
        cause = Cause.WRONG_FORM
    else:
        cause = Cause.WRONG_RESULT
    verdict["failure"] = {
        "cause": cause,
        "raised": raised[1] if raised else "",
        "own_lines": own_lines,
    }
    verdict["lines"] = [
        ["result" if kind == "text" and words.startswith("returned ") else kind, words]
        for kind, words in lines
    ]


def upgrade_cells(notebooks: dict[str, list[Cell]]) -> None:
    for cell in (cell for cells in notebooks.values() for cell in cells):
        cell.is_placeholder = cell.source.startswith(PLACEHOLDERS)
        caption = ""
        for output in cell.outputs:
            caption = output.text if output.text.startswith(CAPTIONS) else caption
            output.is_for_staff = caption.startswith(WITH_STAND_IN)
            output.raised = output.text.partition(":")[0] if output.kind == "error" else ""


def as_handed_in(submission: Submission, known: dict[str, list[Cell]]) -> dict[str, list[Cell]]:
    """A report of format 1 has no notebooks. Until it is graded again, the student's stand in."""
    notebooks = {}
    for name, known_cells in known.items():
        settings = {cell.grade_id: cell.nbgrader for cell in known_cells}
        with contextlib.suppress(Ungradable):
            file = choose_notebook(submission, f"{name}.ipynb", len(known) == 1)
            notebooks[name] = read_cells(file, submission.files[file])
            for cell in notebooks[name]:
                cell.nbgrader = settings.get(cell.grade_id, {})
    return notebooks
