"""Grades an ordinary nbgrader assignment, whose test cells run in the student's own process."""

from functools import partial
from pathlib import PurePosixPath

from propgrade.grading.sandbox.fork_server import ForkServer
from propgrade.grading.sandbox.process import Notes
from propgrade.grading.sandbox.session import Session, Step, Workspace
from propgrade.grading.test_cells.classic_cells import restore, work_in
from propgrade.grading.test_cells.steps import TestStep, obstacles_to, step_for
from propgrade.grading.written import has_prose
from propgrade.model.bundle.contents import ClassicBundle, PlainTest
from propgrade.model.errors import Ungradable
from propgrade.model.files import digest
from propgrade.model.holds import Hold, Obstacle, Reason, holds_for
from propgrade.model.report import Report
from propgrade.model.submission.attached import show_pictures
from propgrade.model.submission.choice import Choice, choose, copies_of
from propgrade.model.submission.files import Submission, read_submission
from propgrade.model.submission.notebook import Cell


def grade_test_cells(bundle: ClassicBundle, server: ForkServer, submission: Submission) -> Report:
    """The notebooks share one folder, in order. One that is missing scores 0, as in nbgrader."""
    report, choices = Report(), choose_notebooks(bundle, submission)
    files = {n: c for choice in choices.values() for n, c in submission.beside(choice.name).items()}
    own = {name for name, content in files.items() if not is_intact(bundle, name, content)}
    own -= {PurePosixPath(name).name for name in submission.notebooks()}
    report.holds += [
        Hold(Reason.FILE_REPLACED, name, (bundle.assignment,))
        for name in sorted(own & bundle.files.keys())
    ]
    report.attached = sorted(own)
    files |= {f"{name}.ipynb": submission.files[choice.name] for name, choice in choices.items()}
    files |= bundle.files
    earlier: list[Obstacle] = []
    for name in bundle.notebooks:
        if not (choice := choices.get(name)):
            report.scores[name] = dict.fromkeys(bundle.released[name], 0.0)
            report.notes.append(f"{name}.ipynb was not handed in.")
            report.holds.append(Hold(Reason.NOTEBOOK_MISSING, name))
            continue
        cells = report.notebooks[name] = restore(bundle, name, choice.cells)
        steps = {cell: step_of(bundle, cell) for cell in cells if cell.kind == "code"}
        ran, files = run_cells(bundle, server, steps, files)
        tests = [step for step in ran if isinstance(step, TestStep)]
        scores = report.scores[name] = {
            cell.grade_id: untested_score(cell, bundle.released[name][cell.grade_id])
            for cell in cells
            if "points" in cell.nbgrader
        }
        scores |= {step.test.name: step.points(ran[step]) for step in tests}
        failed = [step for step in tests if scores[step.test.name] != step.test.points]
        for step in failed:
            report.holds += holds_for(step.test.name, [*obstacles_to(step, ran), *earlier])
        earlier += [
            o for notes in ran.values() for o in notes.obstacles if o.reason is Reason.SHELL_COMMAND
        ]
        report.notes += choice.notes()
        report.holds += choice.holds() if failed else []
        doubt_blanks(bundle, name, cells, scores, bool(own))
        show_pictures(cells, files, own)
    return report


def is_intact(bundle: ClassicBundle, name: str, content: bytes) -> bool:
    """Whether a file is the instructor's own, as it is now or as it was handed out."""
    known = [bundle.handed_out.get(name), name in bundle.files and text_digest(bundle.files[name])]
    return text_digest(content) in known


def text_digest(content: bytes) -> str:
    return digest(content.replace(b"\r\n", b"\n").rstrip())


def choose_notebooks(bundle: ClassicBundle, submission: Submission) -> dict[str, Choice]:
    choices, expected = {}, {f"{name}.ipynb" for name in bundle.notebooks}
    for name in bundle.notebooks:
        file = f"{name}.ipynb"
        candidates = submission.notebooks() if len(expected) == 1 else copies_of(submission, file)
        candidates = [other for other in candidates if other == file or other not in expected]
        if candidates or len(expected) == 1 or submission.refusal:
            choices[name] = choose(submission, file, candidates, partial(work_in, bundle, name))
    placed = {other for choice in choices.values() for other in (choice.name, *choice.others)}
    if not choices or (len(choices) < len(expected) and {*submission.notebooks()} - placed):
        missing = ", ".join(f"{name}.ipynb" for name in bundle.notebooks if name not in choices)
        raise Ungradable(f"No notebook is clearly {missing}.")
    return choices


def step_of(bundle: ClassicBundle, cell: Cell) -> Step:
    if not cell.is_test:
        return Step(cell.source, bundle.cell_seconds, shows=True)
    test = PlainTest(cell.grade_id, "cell", cell.source, float(cell.nbgrader["points"]))
    return step_for(test, bundle.cell_seconds, shows=True)


def run_cells(
    bundle: ClassicBundle, server: ForkServer, steps: dict[Cell, Step], files: dict[str, bytes]
) -> tuple[dict[Step, Notes], dict[str, bytes]]:
    """Gives each code cell its outputs. Also gives the folder as the notebook left it."""
    ran = {}
    with Session(Workspace(server, files, bundle.total_seconds)) as session:
        for cell, step in steps.items():
            notes = ran[step] = session.run(step)
            cell.outputs = notes.outputs + notes.error_outputs()
        if len(bundle.notebooks) > 1:
            scratch = session.alive().scratch
            files = read_submission("", scratch, scratch, 2**40).files or files
    return ran, files


def untested_score(cell: Cell, released: str) -> float | None:
    """An untouched answer earns nothing. Any other waits for a marker."""
    return 0.0 if cell.nbgrader["solution"] and cell.source == released else None


def doubt_blanks(
    bundle: ClassicBundle,
    name: str,
    cells: list[Cell],
    scores: dict[str, float | None],
    has_files: bool,
) -> None:
    """An untouched written answer goes to a marker if anything was added elsewhere."""
    release = bundle.release_text[name]
    if has_files or any(
        has_prose(cell, release) for cell in cells if not cell.nbgrader.get("grade")
    ):
        for cell in cells:
            if cell.grade_id in scores and cell.kind != "code":
                scores[cell.grade_id] = None
