"""Can this assignment be graded here? Its own solution must do as well as in a real kernel."""

import contextlib
import re
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from propgrade.grading.sandbox.fork_server import ForkServer
from propgrade.grading.sandbox.proof import prove_confinement
from propgrade.grading.test_cells.classic import grade_test_cells
from propgrade.model.bundle.contents import ClassicBundle
from propgrade.model.course.folders import Course
from propgrade.model.errors import Problem, Ungradable
from propgrade.model.files import write_tree
from propgrade.model.holds import Reason
from propgrade.model.policy import Policy
from propgrade.model.report import Report
from propgrade.model.submission.files import Submission
from propgrade.model.submission.notebook import Cell


def check_solution(course: Course, bundle: ClassicBundle, policy: Policy) -> None:
    """A test that fails in a real kernel too is the instructor's own affair."""
    source = course.folder("source", bundle.assignment)
    files = {str(p.relative_to(source)): p.read_bytes() for p in source.rglob("*") if p.is_file()}
    files = {name: content for name, content in files.items() if ".ipynb_checkpoints" not in name}
    if not all(f"{notebook}.ipynb" in files for notebook in bundle.notebooks):
        return
    refused = f"{bundle.assignment} is refused, and nothing was scored: its own solution"
    with ForkServer(policy, bundle.libraries) as server:
        prove_confinement(server)
        try:
            report = grade_test_cells(bundle, server, Submission("", files))
        except Ungradable as cause:
            raise Problem(f"{refused} fails. {cause}") from None
    if lacking := [hold for hold in report.holds if hold.reason is Reason.MISSING_LIBRARY]:
        raise Problem(f"{refused} needs a library that is not installed ({lacking[0].details[0]}).")
    lost = [
        (name, cell)
        for name, cells in report.notebooks.items()
        for cell in cells
        if cell.is_test and report.scores[name][cell.grade_id] != cell.nbgrader["points"]
    ]
    real = in_a_real_kernel(bundle, report, files) if lost else {}
    for name, cell in lost:
        if real[cell] > (report.scores[name][cell.grade_id] or 0):
            causes = [
                d for hold in report.holds if hold.subject == cell.grade_id for d in hold.details
            ]
            causes += [output.text for output in cell.outputs if output.kind == "error"]
            raise Problem(
                f"{refused} passes {cell.grade_id} in a real kernel, but not here, with no other "
                f"programs, no network, and no files outside its folder.\n{''.join(causes[:1])}"
            )


def in_a_real_kernel(
    bundle: ClassicBundle, report: Report, files: dict[str, bytes]
) -> dict[Cell, float]:
    """What each test earns when Jupyter runs the same cells, unconfined, in a copy of source/."""
    from nbclient import NotebookClient
    from nbclient.exceptions import CellTimeoutError, DeadKernelError
    from nbformat import v4

    scores = {}
    with tempfile.TemporaryDirectory() as folder:
        write_tree(Path(folder), files)
        for cells in report.notebooks.values():
            code = {c: v4.new_code_cell(c.source) for c in cells if c.kind == "code"}  # type: ignore[no-untyped-call]
            notebook = v4.new_notebook(cells=list(code.values()))  # type: ignore[no-untyped-call]
            client = NotebookClient(notebook, allow_errors=True, timeout=int(bundle.cell_seconds))
            with contextlib.suppress(CellTimeoutError, DeadKernelError):
                client.execute(cwd=folder, stderr=subprocess.DEVNULL)
            for cell, ran in zip(code, notebook.cells):
                if cell.is_test:
                    scores[cell] = real_score(ran, cell.nbgrader["points"])
    return scores


def real_score(cell: Any, points: float) -> float:
    if not cell.execution_count or any(output.output_type == "error" for output in cell.outputs):
        return 0.0
    results = [
        o.data.get("text/plain", "") for o in cell.outputs if o.output_type == "execute_result"
    ]
    number = re.fullmatch(
        r"(?:[\w.]+\()?(-?[\d.]+(?:e-?\d+)?|(?:np.)?False_?|nan)\)?", "".join(results)
    )
    if not number:
        return points
    return min(float(number[1]), points) if number[1][-1] in "0123456789." else 0.0
