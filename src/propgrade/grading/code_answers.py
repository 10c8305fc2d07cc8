"""Runs the code that a person marks, so that they see what it does and not what was saved."""

from contextlib import ExitStack
from dataclasses import dataclass

from msgspec.structs import replace

from propgrade.grading.located import Located, Program
from propgrade.grading.programs import Notebook
from propgrade.grading.readings import Reading
from propgrade.grading.sandbox.process import Notes
from propgrade.grading.sandbox.session import Session, Step, Workspace
from propgrade.model.errors import Ungradable
from propgrade.model.submission.notebook import Cell
from propgrade.model.submission.outputs import Output, Room

NOTHING = Output("text", "It showed nothing.")


@dataclass
class HeadStart:
    """A process that has run a code answer cleanly. Later exercises often need the same slow
    statements, so they may go on in it."""

    session: Session
    ran: set[Located]

    @property
    def end(self) -> int:
        return 1 + max((located.position for located in self.ran), default=-1)

    def serves(self, program: Program) -> bool:
        end = self.end
        return program.end >= end and all(s in self.ran for s in program.steps if s.position < end)


class CodeAnswer:
    """It is shown to the student, so it runs only in processes that have seen no hidden case."""

    def __init__(self, cells: list[Cell], notebook: Notebook, workspace: Workspace) -> None:
        self.cells, self.notebook, self.workspace = cells, notebook, workspace
        self.program = notebook.before(cells)
        self.steps = [notebook.as_shown_step(cell) for cell in cells]
        self.as_written: list[Output] = []

    def run_as_written(self) -> HeadStart | None:
        """The caller closes the session that it is given."""
        with ExitStack() as stack:
            session = stack.enter_context(Reading(self.program).session(self.workspace))
            self.as_written = run(session, self.steps)
            is_clean = not any(notes.failure or notes.obstacles for notes in session.notes.values())
            if is_clean and not has_error(self.as_written):
                stack.pop_all()
                own = (s for s in self.notebook.statements if s.cell in self.cells)
                return HeadStart(session, {*self.program.steps, *own})
        if has_error(self.as_written) and self.program.steps != self.program.whole:
            self.as_written = self.run_in(Reading(self.program.unskipped()))
        return None

    def run_in(self, reading: Reading) -> list[Output]:
        with reading.session(self.workspace) as session:
            return run(session, self.steps)

    def outputs(self, with_stand_ins: Reading | None) -> list[Output]:
        """Each part is under a caption. The saved outputs follow only if the run was not clean."""
        outputs = self.as_written
        shown = [caption("As it ran in grading:"), *(outputs or [NOTHING])]
        if with_stand_ins:
            names = " and ".join(with_stand_ins.stand_ins)
            helped = [caption(f"With a right stand-in for {names}:"), *self.run_in(with_stand_ins)]
            shown += [replace(output, is_for_staff=True) for output in helped]
        saved = [output for cell in self.cells for output in cell.outputs]
        if saved and (has_error(outputs) or not outputs):
            shown += [caption("As it was saved in the notebook, which grading did not check:")]
            shown += saved
        return Room().fit(shown)


def caption(words: str) -> Output:
    return Output("markdown", f"*{words}*")


def has_error(outputs: list[Output]) -> bool:
    return any(output.kind == "error" for output in outputs)


def run(session: Session, steps: list[Step]) -> list[Output]:
    """An earlier statement's error is told only if the answer then fails too."""
    try:
        outputs = [output for step in steps for output in told(session.run(step))]
    except Ungradable as cause:
        return [Output("error", f"Stopped: {cause}")]
    earlier = [n.error for step, n in session.notes.items() if step not in steps and n.error]
    if earlier and has_error(outputs):
        outputs.append(Output("stderr", f"Before this cell: {earlier[0]}"))
    return outputs


def told(notes: Notes) -> list[Output]:
    outputs = [output for output in notes.outputs if output.text.strip() or output.picture]
    return outputs + notes.error_outputs()
