"""The notebooks in `autograded/`, which the formgrader shows. They hold nothing that can run."""

import base64
from collections.abc import Mapping
from typing import Any

from propgrade.course.notebooks import Cell, new_cell, notebook_bytes, notebook_cell
from propgrade.course.plan import PlainPlan, Plan
from propgrade.judge.plain import PlainScript
from propgrade.judge.results import Graded, Marks, Result
from propgrade.judge.script import Line, Script
from propgrade.pages.markdown import safe_html
from propgrade.pages.marks import marks_html, marks_text

MAX_FORMATTED = 300_000  # characters of Markdown per notebook; the rest is shown as typed


def output(kind: str, content: str | bytes) -> dict[str, Any]:
    if isinstance(content, bytes):
        return display({"image/png": base64.b64encode(content).decode(), "text/plain": "<Figure>"})
    if kind in ("stdout", "stderr"):
        return {"output_type": "stream", "name": kind, "text": content}
    if kind == "error":
        lines = content.split("\n") or [""]
        name, _, value = lines[0].partition(": ")
        return {"output_type": "error", "ename": name, "evalue": value, "traceback": lines}
    if kind == "result":
        return display({"text/plain": content}) | {
            "output_type": "execute_result",
            "execution_count": None,
        }
    return display({"text/plain": content})


def display(data: dict[str, str]) -> dict[str, Any]:
    return {"output_type": "display_data", "data": data, "metadata": {}}


def cells_of(lines: list[Line], pictures: Mapping[str, str]) -> list[Cell]:
    cells, room = [], MAX_FORMATTED
    for position, line in enumerate(lines):
        if line.kind == "code":
            cell = new_cell("code", line.source, f"cell-{position}")
            cell["outputs"] = [output(*item) for item in line.outputs]
        else:
            html = safe_html(
                line.source, {**pictures, **line.attachments}, line.kind == "markdown" and room > 0
            )
            room -= min(len(line.source), 20_000)
            cell = new_cell("markdown", html, f"cell-{position}")
        cells.append(cell)
    return cells


def pictures_among(files: Mapping[str, bytes]) -> dict[str, str]:
    endings = (".png", ".jpg", ".jpeg", ".gif")
    return {
        n: base64.b64encode(c).decode() for n, c in files.items() if n.lower().endswith(endings)
    }


def verdict_outputs(marks: Marks) -> list[dict[str, Any]]:
    """The report, then the score as nbgrader reads partial credit."""
    report = display({"text/html": marks_html(marks), "text/plain": marks_text(marks)})
    return [report] if marks.fault else [report, output("result", repr(marks.score))]


def graded_script(plan: Plan, result: Result, script: Script, files: Mapping[str, bytes]) -> Graded:
    cells = cells_of(script.lines, pictures_among(files))
    tests = {f"{marks.exercise}-tests": marks for marks in result.exercises}
    scores: dict[str, float | None] = {}
    for line, cell in zip(script.lines, cells):
        if planned := line.planned:
            cell["metadata"] = notebook_cell(planned)["metadata"]
            if planned.role == "tests":
                marks = tests[planned.id]
                cell["outputs"] = verdict_outputs(marks)
                scores[planned.id] = None if marks.fault else marks.score
                marks.picture = b""  # it is in the notebook now
            elif planned.role == "answer":
                scores[planned.id] = 0.0 if planned.id in script.blank else None
    return Graded(result, {plan.assignment: notebook_bytes(cells)}, {plan.assignment: scores})


def graded_plain(
    plan: PlainPlan, scripts: Mapping[str, PlainScript | None], files: Mapping[str, bytes]
) -> Graded:
    graded = Graded(Result())
    for notebook, script in scripts.items():
        if script is None:
            graded.scores[notebook] = dict.fromkeys(plan.released[notebook], 0.0)
            graded.result.notes.append(f"{notebook}.ipynb was not handed in.")
            graded.result.attention.append(graded.result.notes[-1])
            continue
        cells = cells_of(script.lines, pictures_among({**files, **plan.files}))
        for line, cell in zip(script.lines, cells):
            if line in script.known:
                cell["metadata"] = script.known[line]["metadata"]
        graded.notebooks[notebook], graded.scores[notebook] = notebook_bytes(cells), script.scores
    return graded
