"""Runs the code that a person marks, so that they see what it does and not what was saved."""

from collections.abc import Callable

from msgspec.structs import replace

from propgrade.grading.located import Program
from propgrade.grading.programs import Notebook
from propgrade.grading.readings import Reading
from propgrade.grading.sandbox.process import Notes
from propgrade.grading.sandbox.session import Step, Workspace
from propgrade.model.errors import Ungradable
from propgrade.model.submission.notebook import Cell
from propgrade.model.submission.outputs import Output, Room


def outputs_of(
    cells: list[Cell],
    notebook: Notebook,
    workspace: Workspace,
    with_stand_ins: Callable[[Program], Reading | None],
) -> list[Output]:
    """Each part is under a caption. The saved outputs follow only if the run was not clean."""
    program = notebook.before(cells)
    steps = [notebook.as_shown_step(cell) for cell in cells]
    outputs = run(Reading(program), steps, workspace)
    if has_error(outputs) and program.steps != program.whole:
        outputs = run(Reading(program.unskipped()), steps, workspace)
    shown = [caption("As it ran in grading:"), *(outputs or [Output("text", "It showed nothing.")])]
    if reading := with_stand_ins(program):
        names = " and ".join(reading.stand_ins)
        helped = [caption(f"With a right stand-in for {names}:"), *run(reading, steps, workspace)]
        shown += [replace(output, is_for_staff=True) for output in helped]
    saved = [output for cell in cells for output in cell.outputs]
    if saved and (has_error(outputs) or not outputs):
        shown += [caption("As it was saved in the notebook, which grading did not check:"), *saved]
    return Room().fit(shown)


def caption(words: str) -> Output:
    return Output("markdown", f"*{words}*")


def has_error(outputs: list[Output]) -> bool:
    return any(output.kind == "error" for output in outputs)


def run(reading: Reading, steps: list[Step], workspace: Workspace) -> list[Output]:
    """An earlier statement's error is told only if the answer then fails too."""
    try:
        with reading.session(workspace) as session:
            outputs = [output for step in steps for output in told(session.run(step))]
            earlier = [
                n.error for step, n in session.notes.items() if step not in steps and n.error
            ]
    except Ungradable as cause:
        return [Output("error", f"Stopped: {cause}")]
    if earlier and has_error(outputs):
        outputs.append(Output("stderr", f"Before this cell: {earlier[0]}"))
    return outputs


def told(notes: Notes) -> list[Output]:
    outputs = [output for output in notes.outputs if output.text.strip() or output.picture]
    return outputs + notes.error_outputs()
