"""The lesson as students get it after the deadline: solved, run, and with nothing for staff."""

import json
import os
import tempfile
from collections.abc import Mapping
from pathlib import Path

import nbformat
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from msgspec.structs import replace
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError

from propgrade.build.lesson import HOW_TO_WORK, words_on_files
from propgrade.build.solved_lesson.marking_notes import ModelAnswer, code_answer, written_answer
from propgrade.kit.lesson_cells import CELL_STOPPED
from propgrade.model.bundle.contents import Bundle
from propgrade.model.bundle.notebooks import (
    CellJson,
    new_cell,
    notebook_bytes,
    notebook_cell,
    settings_of,
)
from propgrade.model.course.folders import Course
from propgrade.model.errors import Problem
from propgrade.model.files import write_tree
from propgrade.model.submission.outputs import text_of

HOW_TO_READ = """\
**Solutions.** Each exercise below has a model answer; other answers can be just as right. To run
this notebook, keep it in one folder with the files that came with it."""
LEAST_CELL_SECONDS = 120


def model_answers(course: Course, bundle: Bundle) -> dict[str, ModelAnswer]:
    """By cell or .py file. Nothing else is taken from source/, where staff may have made notes."""
    file = course.folder("source", bundle.assignment) / f"{bundle.assignment}.ipynb"
    wanted = [cell.id for cell in bundle.cells if settings_of(notebook_cell(cell)).get("solution")]
    try:
        cells = {settings_of(c).get("grade_id"): c for c in json.loads(file.read_bytes())["cells"]}
        answers = {name: for_students(cells[name]) for name in wanted}
    except (ValueError, KeyError):
        raise Problem(f"{file} is damaged. Delete it, and it is built again.") from None
    return answers | {
        path: code_answer(text.decode()) for path, text in bundle.solved_files.items()
    }


def for_students(cell: CellJson) -> ModelAnswer:
    source = text_of(cell["source"])
    return code_answer(source) if cell["cell_type"] == "code" else written_answer(source)


def solved_notebook(bundle: Bundle, answers: Mapping[str, str]) -> bytes:
    """Its cells have none of nbgrader's metadata, so they can be edited."""
    how_to_work = HOW_TO_WORK.format(assignment=bundle.assignment)
    how_to_work += words_on_files(bundle.stub_files)
    cells = [
        notebook_cell(
            replace(cell, role="lesson"),
            answers.get(cell.id, cell.source).replace(how_to_work, HOW_TO_READ),
        )
        for cell in bundle.cells
    ]
    for number, path in enumerate(bundle.solved_files):
        listing = f"## `{path}`\n\n````python\n{answers[path]}\n````"
        cells.append(new_cell("markdown", listing, f"solved-file-{number}"))
    return notebook_bytes(cells)


def run_notebook(bundle: Bundle, content: bytes, beside: Mapping[str, bytes]) -> bytes:
    """In a kernel of this Python, and in a folder that holds only what students will have."""
    notebook = nbformat.reads(content.decode(), 4)  # type: ignore[no-untyped-call]
    unset = ("MPLBACKEND", "NBGRADER_EXECUTION")  # they would silence the figures and the checks
    environment = {name: value for name, value in os.environ.items() if name not in unset}
    with tempfile.TemporaryDirectory() as folder:
        write_tree(Path(folder), beside)
        kernel = AsyncKernelManager(
            kernel_spec_manager=KernelSpecManager(kernel_dirs=[]),
            transport="ipc",
            connection_file=f"{folder}/.kernel.json",
        )
        seconds = max(LEAST_CELL_SECONDS, int(bundle.lesson_seconds))
        client = NotebookClient(
            notebook, kernel, timeout=seconds, record_timing=False, coalesce_streams=True
        )
        client.allow_errors = bundle.is_master  # its cells may fail on purpose
        try:
            client.execute(cwd=folder, env=environment, cleanup_kc=True)
        except (CellExecutionError, CellTimeoutError, DeadKernelError) as error:
            raise Problem(f"The solved {bundle.assignment} does not run: {error}") from None
    for output in (output for cell in notebook.cells for output in cell.get("outputs", [])):
        if CELL_STOPPED in output.get("text", ""):
            raise Problem(f"The solved {bundle.assignment} does not run: {output.text}")
    return json.dumps(notebook, indent=1).encode()
