"""Notebook cells with nbgrader's metadata, without paying for nbgrader's import."""

import hashlib
import json
from collections.abc import Iterable
from typing import Any

from propgrade.course.plan import PlanCell

Cell = dict[str, Any]
KERNELSPEC = {"display_name": "Python 3", "language": "python", "name": "python3"}


def settings_of(cell: Cell) -> Any:
    return cell["metadata"].get("nbgrader", {})


def is_test(cell: Cell) -> bool:
    meta = settings_of(cell)
    return bool(meta.get("grade") and not meta.get("solution") and cell["cell_type"] == "code")


def new_cell(kind: str, source: str, identifier: str) -> Cell:
    cell: Cell = {"cell_type": kind, "id": identifier[:64], "metadata": {}, "source": source}
    return cell | {"execution_count": None, "outputs": []} if kind == "code" else cell


def notebook_cell(planned: PlanCell, source: str | None = None) -> Cell:
    """The release's cell, or the same cell with another source."""
    cell = new_cell(planned.kind, planned.source if source is None else source, planned.id)
    if planned.role in ("lesson", "setup"):
        return cell
    grade, solution = planned.role != "solution", planned.role != "tests"
    hashed = [planned.source, planned.kind, grade, solution, not solution, planned.id]
    hashed += [float(planned.points)] if grade else []
    cell["metadata"] = {
        "deletable": False,
        **({} if solution else {"editable": False}),
        "nbgrader": {
            "cell_type": planned.kind,
            "checksum": hashlib.md5("".join(map(str, hashed)).encode()).hexdigest(),
            "grade": grade,
            "grade_id": planned.id,
            "locked": not solution,
            **({"points": planned.points} if grade else {}),
            "schema_version": 3,
            "solution": solution,
            "task": False,
        },
    }
    return cell


def notebook_bytes(cells: Iterable[Cell], indent: int | None = None) -> bytes:
    metadata = {"kernelspec": KERNELSPEC, "language_info": {"name": "python"}}
    notebook = {"cells": list(cells), "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}
    return json.dumps(notebook, indent=indent).encode()
