"""Writes notebooks with nbgrader's metadata, without paying for nbgrader's import."""

import hashlib
import json
from base64 import b64encode
from collections.abc import Iterable
from typing import Any
from urllib.parse import unquote

from propgrade.model.bundle.contents import ReleaseCell
from propgrade.model.submission.outputs import Output, picture_type

CellJson = dict[str, Any]
TEXT_TYPES = {"text": "text/plain", "html": "text/html", "markdown": "text/markdown"}
KERNELSPEC = {"display_name": "Python 3", "language": "python", "name": "python3"}


def settings_of(cell: CellJson) -> Any:
    return cell["metadata"].get("nbgrader", {})


def new_cell(kind: str, source: str, identifier: str) -> CellJson:
    cell: CellJson = {"cell_type": kind, "id": identifier[:64], "metadata": {}, "source": source}
    return cell | {"execution_count": None, "outputs": []} if kind == "code" else cell


def notebook_cell(released: ReleaseCell, source: str | None = None) -> CellJson:
    """The release's cell, or the same cell with another source."""
    cell = new_cell(released.kind, released.source if source is None else source, released.id)
    cell["metadata"] = {"tags": released.tags} if released.tags else {}
    if attachments := attachments_used(released, cell["source"]):
        cell["attachments"] = attachments
    if released.role in ("lesson", "setup"):
        return cell
    grade, task = released.role in ("tests", "answer"), released.role == "task"
    solution = released.role in ("solution", "work", "answer")
    hashed = [released.source, released.kind, grade, solution, not solution, released.id]
    hashed += [float(released.points)] if grade else []
    cell["metadata"] |= {
        "deletable": False,
        **({} if solution else {"editable": False}),
        "nbgrader": {
            "cell_type": released.kind,
            "checksum": hashlib.md5("".join(map(str, hashed)).encode()).hexdigest(),
            "grade": grade,
            "grade_id": released.id,
            "locked": not solution,
            **({"points": float(released.points)} if grade or task else {}),
            "schema_version": 3,
            "solution": solution,
            "task": task,
        },
    }
    return cell


def attachments_used(released: ReleaseCell, source: str) -> dict[str, Any]:
    """The others may belong to a solution."""
    text = unquote(source) if released.kind != "code" else ""
    return {n: file for n, file in released.attachments.items() if f"attachment:{n}" in text}


def saved_output(output: Output) -> dict[str, Any]:
    """As Jupyter saves it. Markup is left as it is, so a student's must be cleaned first."""
    if output.kind in ("stdout", "stderr"):
        return {"output_type": "stream", "name": output.kind, "text": output.text}
    if output.kind == "error":
        lines = output.text.split("\n")
        name, _, value = lines[0].partition(": ")
        return {"output_type": "error", "ename": name, "evalue": value, "traceback": lines}
    if not (media_type := picture_type(output.picture)):
        return display({TEXT_TYPES.get(output.kind, "text/plain"): output.text})
    content = output.picture if media_type == "image/svg+xml" else b64encode(output.picture)
    return display({media_type: content.decode()})


def display(data: dict[str, str]) -> dict[str, Any]:
    return {"output_type": "display_data", "data": data, "metadata": {}}


def notebook_bytes(cells: Iterable[CellJson], indent: int | None = None) -> bytes:
    metadata = {"kernelspec": KERNELSPEC, "language_info": {"name": "python"}}
    notebook = {"cells": list(cells), "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}
    return json.dumps(notebook, indent=indent).encode()
