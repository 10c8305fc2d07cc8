"""Grades an ordinary nbgrader notebook, whose test cells run in the student's own process."""

import math
from dataclasses import dataclass, field

from propgrade.bundle.contents import ClassicBundle
from propgrade.bundle.notebooks import Cell, is_test, settings_of
from propgrade.errors import Ungradable
from propgrade.grading.script import Line, same_text
from propgrade.grading.session import Session
from propgrade.sandbox.fork_server import ForkServer
from propgrade.submission.files import Submission, choose_notebook
from propgrade.submission.notebook import Cell as Read
from propgrade.submission.notebook import read_cells


@dataclass
class PlainScript:
    lines: list[Line] = field(default_factory=list)
    known: dict[Line, Cell] = field(default_factory=dict)  # the gradebook's cell behind a line
    scores: dict[str, float | None] = field(default_factory=dict)


def examine_plain(
    server: ForkServer, bundle: ClassicBundle, submission: Submission
) -> dict[str, PlainScript | None]:
    """A notebook that was not handed in is None, and scores 0 as in nbgrader."""
    scripts: dict[str, PlainScript | None] = dict.fromkeys(bundle.notebooks)
    names = {}
    for notebook in bundle.notebooks:
        try:
            names[notebook] = choose_notebook(submission, f"{notebook}.ipynb", len(scripts) == 1)
        except Ungradable:
            if len(scripts) == 1 or submission.refusal:
                raise
    expected = {*names.values(), *bundle.files}
    if not names or (len(names) < len(scripts) and {*submission.notebooks()} - expected):
        missing = ", ".join(f"{n}.ipynb" for n in scripts if n not in names)
        raise Ungradable(f"No notebook is clearly {missing}.")
    for notebook, name in names.items():
        script = restore(bundle, notebook, read_cells(name, submission.files[name]))
        files = submission.beside(name) | bundle.files
        total = max(600, 10 * bundle.cell_seconds)
        with Session(server, files, total) as session:
            for line in (line for line in script.lines if line.kind == "code"):
                scored = line in script.known and is_test(script.known[line])
                session.run(line, bundle.cell_seconds, strict=scored, again=not scored)
        for line, cell in script.known.items():
            if "points" in (meta := settings_of(cell)):
                released = bundle.released[notebook][meta["grade_id"]]
                script.scores[meta["grade_id"]] = score(line, cell, released)
        scripts[notebook] = script
    return scripts


def restore(bundle: ClassicBundle, notebook: str, cells: list[Read]) -> PlainScript:
    """Locked cells get the gradebook's source back, and deleted ones are put back."""
    known = {settings_of(cell)["grade_id"]: cell for cell in bundle.notebooks[notebook]}
    locked = {name for name, cell in known.items() if settings_of(cell)["locked"]}
    by_text = {same_text(bundle.released[notebook][name]): name for name in sorted(locked)}
    labelled = {cell.grade_id for cell in cells}
    script, found = PlainScript(), {}
    for cell in cells:
        script.lines.append(line := Line(cell.kind, cell.source, None, cell.attachments))
        guess = by_text.get(same_text(cell.source)) if cell.source.strip() else None
        if (name := cell.grade_id if cell.grade_id in known else guess) and (
            name == cell.grade_id or name not in labelled
        ):
            found[name] = line
    if known and not found and not any(cell.source.strip() for cell in cells):
        raise Ungradable(f"{notebook}.ipynb is empty.")
    if labelled - {""} and known and not found:
        raise Ungradable(f"{notebook}.ipynb has none of the expected cells. Is it another one?")
    names = list(known)
    for position, (name, original) in enumerate(known.items()):
        if name not in found:
            later = [script.lines.index(found[n]) for n in names[position:] if n in found]
            lost = (
                "[This cell was not found.]" if original["cell_type"] != "code" else "# Not found."
            )
            found[name] = Line(original["cell_type"], lost)
            is_setup = position == 0 and name in locked and not is_test(original)
            script.lines.insert(
                0 if is_setup else min(later, default=len(script.lines)), found[name]
            )
        found[name].kind = original["cell_type"]
        if name in locked:
            found[name].source = original["source"]
        script.known[found[name]] = original
    return script


def score(line: Line, cell: Cell, released: str) -> float | None:
    """As nbgrader scores a cell, except that stderr costs nothing and nonsense earns nothing."""
    meta = settings_of(cell)
    if not is_test(cell):
        return 0.0 if meta["solution"] and line.source == released else None
    outputs = dict(line.outputs)
    if "error" in outputs:
        return 0.0
    result = str(outputs.get("result", "")).removeprefix("np.float64(").removesuffix(")")
    try:
        credit = 0.0 if result in ("False", "np.False_") else float(result)
    except ValueError:
        return float(meta["points"])
    return 0.0 if math.isnan(credit) else min(max(credit, 0.0), float(meta["points"]))
