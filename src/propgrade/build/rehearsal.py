"""Runs the solved notebook, to prove that it works, and imports the course's libraries."""

import importlib.metadata
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from propgrade.author.loading import Graders
from propgrade.build.lesson import Lesson
from propgrade.grading.sandbox.fork_server import ForkServer
from propgrade.grading.sandbox.process import IMPORT_SECONDS, Notes, Sandbox
from propgrade.grading.statements import statements_in
from propgrade.kit.lesson_cells import CELL_STOPPED
from propgrade.model.bundle.contents import Bundle, ReleaseCell
from propgrade.model.cell_ids import exercise_of
from propgrade.model.errors import Problem
from propgrade.model.submission.outputs import Output

SHIPPING = "A file ships if it is in assignments/, and the lesson links to it or quotes its path."
RECORDER = """\
from propgrade.build.lesson_calls import CallRecorder as _CallRecorder
from {assignment}_support import HANDOUT as _handout
_recorder = _CallRecorder(globals(), {{name: _handout.exercises[name] for name in {names}}})"""


class Rehearsal(NamedTuple):
    slowest: float  # the time of the slowest of the lesson's own cells
    lesson_calls: dict[str, list[str]]  # theirs, to each exercise
    outputs: dict[str, list[Output]]  # of the model code that is marked by hand


def run_lesson(
    server: ForkServer, bundle: Bundle, solved: Mapping[str, str]
) -> Iterator[tuple[ReleaseCell, Notes, float]]:
    """Runs every cell, public checks, figures and all. Gives what each did, and its time."""
    with students_kernel(server, bundle) as sandbox:
        for cell in (cell for cell in bundle.cells if cell.kind == "code"):
            yield cell, *run_timed(sandbox, bundle, solved.get(cell.id, cell.source))


def students_kernel(server: ForkServer, bundle: Bundle) -> Sandbox:
    sandbox = Sandbox(server, bundle.handout | bundle.solved_files)
    sandbox.run_cell("import os; del os.environ['NBGRADER_EXECUTION']", 10)
    return sandbox


def run_timed(sandbox: Sandbox, bundle: Bundle, source: str) -> tuple[Notes, float]:
    sandbox.meter.allow(IMPORT_SECONDS)
    sandbox.command("import_early", [n for s in statements_in(source) for n in s.libraries])
    start = sandbox.meter.spent()
    notes = sandbox.run_cell(source, max(10, bundle.limits.cell_seconds), shows=True)
    return notes, sandbox.meter.spent() - start


def rehearse(
    server: ForkServer, bundle: Bundle, lesson: Lesson, graders: Graders, solved: Mapping[str, str]
) -> Rehearsal:
    recorded = [name for name, exercise in graders.exercises.items() if exercise.is_single_call]
    recorder = RECORDER.format(assignment=bundle.assignment, names=recorded)
    outputs = {}
    slowest, is_past_an_answer = 0.0, False  # a later call could give a stored answer away
    with students_kernel(server, bundle) as sandbox:
        for cell in (cell for cell in bundle.cells if cell.kind == "code"):
            is_lessons = cell.role == "lesson"
            is_past_an_answer |= bool(cell.role == "solution" and bundle.exercises[cell.id].value)
            if is_lessons and not is_past_an_answer:
                sandbox.run_cell("_recorder.start()", 10)
            notes, seconds = run_timed(sandbox, bundle, solved.get(cell.id, cell.source))
            refuse_failure(lesson, cell, notes)
            if is_lessons:
                slowest = max(slowest, seconds)
                sandbox.run_cell("_recorder.stop()", 10)
            elif cell.role == "answer":
                outputs[cell.id] = notes.outputs
            elif cell.role == "setup":
                sandbox.run_cell(recorder, IMPORT_SECONDS)
        sandbox.meter.allow(IMPORT_SECONDS + 100 * slowest)
        return Rehearsal(slowest, sandbox.call("_recorder", (), {})[0], outputs)


def refuse_failure(lesson: Lesson, cell: ReleaseCell, notes: Notes) -> None:
    errors = [output.text for output in notes.outputs if output.kind == "stderr"]
    complaints = [text for text in errors if cell.role == "tests" or CELL_STOPPED in text]
    if trouble := notes.stopped or notes.error or "".join(complaints):
        anchor = cell.source if cell.role == "lesson" else exercise_of(cell.id)
        place = lesson.place_of(anchor)
        advice = f"\n{SHIPPING}" if "FileNotFoundError" in trouble else ""
        raise Problem(f"{place}: this cell fails with the model solutions.\n{trouble}{advice}")
    if cell.role == "answer" and not notes.outputs:
        raise Problem(f"{lesson.place_of(cell.id)}: the model code shows nothing to mark.")


def working_libraries(names: Sequence[str], server: ForkServer) -> list[str]:
    """The modules behind `libraries` in course.yml, each of which has been imported."""
    if not names:
        return []
    provided = importlib.metadata.packages_distributions()
    modules = []
    for name in names:
        package = name.lower().replace("_", "-")
        own = [m for m, owners in provided.items() if package in map(str.lower, owners)]
        public = sorted((m for m in own if m.isidentifier() and m[0] != "_"), key=len)
        spellings = [m for m in public if m.lower() == package.replace("-", "_")]
        modules.append(name if name in provided else (spellings or public or [name])[0])
    for name, module in zip(names, modules):
        with Sandbox(server, {}) as sandbox:
            source = f"import importlib; importlib.import_module({module!r})"
            notes = sandbox.run_cell(source, IMPORT_SECONDS)
        if trouble := notes.stopped or notes.error.partition("\n")[0]:
            raise Problem(
                f"course.yml: libraries: {name} cannot be imported. {trouble}\n"
                "Install it beside propgrade, or take it off the list."
            )
    return modules
