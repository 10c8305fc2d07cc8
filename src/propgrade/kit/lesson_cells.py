"""What a lesson's cell says when it cannot run: a few plain lines, and no traceback."""

import builtins
import contextlib
import sys
from collections.abc import Iterator
from types import FrameType
from typing import Any

from propgrade.kit.handout import HANDOUT, is_being_graded, is_students_file, students_frames
from propgrade.kit.saved_files import students_code
from propgrade.kit.stray_globals import instructions_in
from propgrade.kit.time_limit import TimeIsUp, stopped_after
from propgrade.kit.trial import as_raised
from propgrade.kit.unfinished import stub_behind, why_unfinished
from propgrade.kit.watched import KeptPrints

CELL_STOPPED = "This cell stopped."


@contextlib.contextmanager
def when_ready() -> Iterator[None]:
    """Ends a lesson's cell with advice if an exercise is unfinished or wrong, or a cell not run."""
    cell = sys._getframe(2)
    notebook, used = cell.f_globals, exercises_used_by(cell)
    endless = [name for name in used if any(notebook.get(name) is f for f in HANDOUT.endless)]
    seconds = max((HANDOUT.exercises[name].seconds for name in endless), default=0)
    try:
        with cut_short(seconds) if endless else contextlib.nullcontext():
            yield
    except NotImplementedError as error:
        stub = stub_behind(error)
        if cause := why_unfinished(stub, students_code(notebook), HANDOUT.exercises):
            print(cause.words)
        print(f"Finish {stub} and run this cell again.")
    except TimeIsUp:
        print(f"{CELL_STOPPED} As its check found, {endless[0]} may never end.", file=sys.stderr)
    except KeyboardInterrupt as interrupt:  # it goes on, to end a Run All, but IPython shows this
        told = [f"Interrupted at: {frame.line}" for frame in students_frames(interrupt)[-1:]]
        vars(interrupt)["_render_traceback_"] = lambda: told
        raise
    except Exception as error:
        if is_being_graded():
            raise
        discard_figures()
        print(CELL_STOPPED, cell_failure(error, used, notebook), file=sys.stderr)


@contextlib.contextmanager
def cut_short(seconds: float) -> Iterator[None]:
    """For a cell that may loop for ever, and print as it does."""
    prints = KeptPrints()
    try:
        with contextlib.redirect_stdout(prints), stopped_after(seconds):
            yield
    finally:
        print(*prints.lines(), sep="\n")


def exercises_used_by(cell: FrameType) -> list[str]:
    names = [name for op, name in instructions_in(cell.f_code) if op.startswith("LOAD_")]
    return [name for name in HANDOUT.exercises if name in names]


def cell_failure(error: Exception, used: list[str], notebook: dict[str, Any]) -> str:
    if advice := HANDOUT.cell_to_run(error) or HANDOUT.file_to_bring(error):
        missing = getattr(error, "name", "")
        is_exercise = missing in HANDOUT.exercises
        cause = is_exercise and why_unfinished(missing, students_code(notebook), HANDOUT.exercises)
        return cause.words if cause else advice
    raised = as_raised(error, is_students_file)
    theirs = [frame.name for frame in students_frames(error) if frame.name in HANDOUT.exercises]
    if theirs:
        advice = f"That line is in your {theirs[-1]}, or in a function that it calls."
    elif used:
        advice = f"A result of your {' or '.join(used)} is probably wrong: see what its check says."
    return f"{raised.kind}: {raised.message}\n    {raised.line}\n{advice}".rstrip()


def discard_figures() -> None:
    """Half a figure would only puzzle."""
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close("all")


def explain_errors() -> None:
    """From now on, a NameError in any cell is followed by the cell to run, if that is known, and
    a missing file of the release is named with no traceback."""

    def on_missing_file(shell: Any, kind: type, error: Exception, *_: Any, **__: Any) -> None:
        if advice := HANDOUT.file_to_bring(error):
            vars(error)["_render_traceback_"] = lambda: [advice]
        shell.showtraceback((kind, error, error.__traceback__))

    def after_cell(result: Any = None) -> None:
        if advice := HANDOUT.cell_to_run(getattr(result, "error_in_exec", None)):
            print(advice, file=sys.stderr)

    if hasattr(builtins, "get_ipython") and not is_being_graded():
        builtins.get_ipython().events.register("post_run_cell", after_cell)
        builtins.get_ipython().set_custom_exc((FileNotFoundError,), on_missing_file)
