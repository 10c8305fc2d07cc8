"""Turns nbgrader's AUTOTEST comments into tests, with nbgrader's own preprocessor."""

import re
import shutil
import tempfile
from pathlib import Path

from propgrade.author.masters.master import SavedCell
from propgrade.model.errors import Problem
from propgrade.model.files import write_tree

AUTOTEST = re.compile(r"(?m)^\s*#.*AUTOTEST")
TEMPLATES = "autotests.yml"
FORGIVING = """\
with __import__("contextlib").suppress(Exception):
    exec(get_ipython().transform_cell({!r}))"""


def autotest_cells(cells: list[SavedCell]) -> list[SavedCell]:
    return [cell for cell in cells if cell.kind == "code" and AUTOTEST.search(cell.source)]


def templates_for(notebook: Path, cell: SavedCell) -> Path:
    """nbgrader looks beside the master, and then in its course's folder, two levels up."""
    for folder in notebook.resolve().parents[:3]:
        if (folder / TEMPLATES).is_file():
            return folder / TEMPLATES
    raise Problem(f"{cell.place}: AUTOTEST needs {TEMPLATES}. Put it beside the notebook.")


def write_autotests(notebook: Path, cells: list[SavedCell], files: dict[str, bytes]) -> None:
    """The solution runs in a real kernel, in a scratch folder that holds these files."""
    from nbclient.exceptions import CellExecutionError
    from nbformat import from_dict
    from nbgrader.preprocessors import InstantiateTests

    marked = autotest_cells(cells)
    needed = cells[: cells.index(marked[-1]) + 1]
    as_json = [{"cell_type": c.kind, "source": c.source, "metadata": c.metadata} for c in needed]
    for cell, saved in zip(as_json, needed):
        if saved not in marked:  # a lesson's cell may raise an error on purpose
            cell["source"] = FORGIVING.format(saved.source)
    whole = from_dict({"cells": as_json, "metadata": {"kernelspec": {"name": "python3"}}})  # type: ignore[no-untyped-call]
    preprocessor = InstantiateTests(enforce_metadata=False)
    with tempfile.TemporaryDirectory() as folder:
        write_tree(Path(folder), files)
        shutil.copy(templates_for(notebook, marked[0]), folder)
        try:
            whole, _ = preprocessor.preprocess(whole, {"metadata": {"path": folder}})
        except (CellExecutionError, KeyError, ValueError) as error:
            reason = getattr(error, "evalue", error)
            raise Problem(f"{marked[0].place}: its AUTOTEST lines fail: {reason}") from None
    for saved, cell in zip(needed, whole.cells):
        if saved in marked:
            saved.source = cell.source
