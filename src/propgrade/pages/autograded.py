"""The notebooks in `autograded/`, which the formgrader shows. They hold nothing that can run."""

from typing import Any

from propgrade.model.bundle.notebooks import display, new_cell, notebook_bytes, saved_output
from propgrade.model.cell_ids import id_of_tests
from propgrade.model.report import Marks, Report
from propgrade.model.submission.notebook import Cell
from propgrade.model.submission.outputs import Output, picture_type
from propgrade.pages import render
from propgrade.pages.attachments import Attachment, LinkingFormatter
from propgrade.pages.cells import Formatter
from propgrade.pages.marks import marks_html, marks_text

COPIES = "attached"  # the folder, beside the notebook, of the other files that were handed in


def copy_name(attachment: Attachment) -> str:
    """The formgrader serves a file by its ending, so that must be safe."""
    return f"{COPIES}/{attachment.key}.{attachment.safe_ending}"


def autograded_notebook(
    report: Report, concerns: list[str], cells: list[Cell], attachments: list[Attachment]
) -> bytes:
    formatter = LinkingFormatter(attachments, copy_name)
    tests = {id_of_tests(marks.exercise): marks for marks in report.exercises}
    preface = (
        render("for_markers.html", report=report, concerns=concerns, formatter=formatter)
        .replace("\n", " ")
        .replace("$", "&#36;")
    )
    shown = [new_cell("markdown", preface, "for-markers")] if "<p" in preface else []
    for position, cell in enumerate(cells):
        if cell.kind != "code":
            shown.append(new_cell("markdown", formatter.text(cell), f"cell-{position}"))
        else:
            shown.append(new_cell("code", cell.source, f"cell-{position}"))
            shown[-1]["outputs"] = [as_jupyter(output, formatter) for output in cell.outputs]
        if cell.nbgrader:
            shown[-1]["metadata"] = {"nbgrader": cell.nbgrader}
            if cell.grade_id in tests:
                shown[-1]["outputs"] = verdict_outputs(tests[cell.grade_id])
    return notebook_bytes(shown)


def as_jupyter(output: Output, formatter: Formatter) -> dict[str, Any]:
    """Markup, and any picture that might hold some, goes through the formatter."""
    is_plain = output.kind in ("stdout", "stderr", "error", "text")
    if is_plain or picture_type(output.picture) == "image/png":
        return saved_output(output)
    return display({"text/html": formatter.output(output), "text/plain": output.text})


def verdict_outputs(marks: Marks) -> list[dict[str, Any]]:
    """The verdicts, then the score as nbgrader reads partial credit."""
    html, text = marks_html(marks, for_staff=True), marks_text(marks, for_staff=True)
    verdicts = display({"text/html": html, "text/plain": text})
    score = display({"text/plain": repr(marks.score)})
    score |= {"output_type": "execute_result", "execution_count": None}
    return [verdicts] if marks.fault else [verdicts, score]
