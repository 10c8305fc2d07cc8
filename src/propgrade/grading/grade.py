"""Grades one submission. The report follows from the bundle and the submission alone."""

import py_compile
import sys
import tempfile
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path

from propgrade.author.loading import load_graders
from propgrade.grading import layout
from propgrade.grading.code_answers import CodeAnswer
from propgrade.grading.notebook_grader import NotebookGrader
from propgrade.grading.programs import Notebook
from propgrade.grading.sandbox.fork_server import ForkServer
from propgrade.grading.sandbox.session import Workspace
from propgrade.grading.stub_files import StubFiles
from propgrade.grading.suite import open_suite
from propgrade.grading.test_cells.classic import text_digest
from propgrade.grading.test_cells.lesson import grade_test_cells
from propgrade.grading.test_cells.placing import with_cells_in_place
from propgrade.grading.versions import OlderLibraries, hold_for_versions
from propgrade.grading.written import gather_answers
from propgrade.kit.imports import module_names
from propgrade.model.bundle.contents import Bundle
from propgrade.model.cell_ids import id_of_tests
from propgrade.model.files import write_file, write_tree
from propgrade.model.holds import Hold, Reason
from propgrade.model.report import Report
from propgrade.model.submission.attached import show_pictures
from propgrade.model.submission.choice import Choice, choose
from propgrade.model.submission.files import SIMULATED, Submission
from propgrade.model.submission.notebook import MAX_CODE


class OpenBundle(ExitStack):
    """A bundle with its graders imported, from its own copy of them, and its own fork server."""

    def __init__(self, bundle: Bundle, server: ForkServer, preloads: bool = False) -> None:
        super().__init__()
        self.contents, self.server = bundle, server
        root = Path(self.enter_context(tempfile.TemporaryDirectory(dir=server.private)))
        write_tree(root, bundle.files)
        self.graders = load_graders(root, bundle.assignment)
        exercises = self.graders.exercises
        self.suites = {n: open_suite(root, exercises[n], e) for n, e in bundle.exercises.items()}
        self.bytecode = bytecode_of_support(bundle, root) if preloads and bundle.support else {}
        self.older = self.enter_context(OlderLibraries(bundle, self.suites, server.policy))


def bytecode_of_support(bundle: Bundle, scratch: Path) -> dict[str, bytes]:
    """It spares each sandbox the compiling. Python uses it only while the source is unchanged."""
    write_file(source := scratch / bundle.support_file, bundle.support.encode())
    name = f"__pycache__/{source.stem}.{sys.implementation.cache_tag}.pyc"
    checked = py_compile.PycInvalidationMode.CHECKED_HASH
    py_compile.compile(str(source), str(scratch / name), source.name, invalidation_mode=checked)
    return {name: (scratch / name).read_bytes()}


def grade(opened: OpenBundle, submission: Submission) -> Report:
    """Raises Ungradable."""
    bundle = opened.contents
    stub_files = StubFiles(bundle, submission)
    choice = choose_work(bundle, rest := stub_files.rest())
    layout.check_is_this_assignment(bundle, choice.cells)
    cells = layout.with_answers_as_code(bundle, layout.identify(bundle, choice.cells))
    cells = with_cells_in_place(bundle, cells)
    files = submission.beside(choice.name) | stub_files.as_written() | bundle.graders_files
    ours, handed_out = {choice.name, *choice.others, SIMULATED}, (*bundle.handout, *bundle.withheld)
    attached = sorted(n for n in rest.files.keys() - ours if not n.endswith(handed_out))
    is_notebook = choice.name in rest.notebooks()
    written = gather_answers(bundle, cells, [*attached, *choice.rivals], is_notebook)

    untested = [p for p in cells if not (p.released and p.released.id in bundle.test_cells)]
    code = layout.with_setup(bundle, stub_files.with_imports(untested))
    notebook = Notebook(bundle, code, modules_among(bundle, files))
    files |= stub_files.runnable() | opened.bytecode
    workspace = Workspace(opened.server, files, bundle.limits.submission_seconds)
    with NotebookGrader(bundle, opened.suites, notebook, workspace) as grader:
        apart = replace(workspace)  # with time of its own, so that a slow plot costs no exercise
        answers = {n: CodeAnswer(parts, notebook, apart) for n, (_, parts) in written.code.items()}
        for answer in answers.values():
            grader.offer(answer.run_as_written())
        report = grader.grade()
        for name, answer in answers.items():
            bases = question.builds_on if (question := opened.graders.questions.get(name)) else []
            with_stand_ins = grader.readings.for_code_answer(bases, answer.program)
            written.code[name][0].outputs = answer.outputs(with_stand_ins)
    hold_for_versions(report, bundle, opened.suites, notebook)
    opened.older.try_again(report, notebook, files)
    if bundle.test_cells:
        grade_test_cells(bundle, cells, workspace, report)

    report.attached = attached
    report.scores[bundle.assignment] = {
        **{id_of_tests(m.exercise): None if m.fault else m.score for m in report.exercises},
        **dict.fromkeys(sorted(written.blank), 0.0),
    }
    shown = report.notebooks[bundle.assignment] = layout.as_shown(bundle, written.cells)
    seen = {name: content for name, content in files.items() if name not in bundle.withheld}
    show_pictures(shown, seen, seen.keys() - bundle.shipped)
    stub_files.add_to(report)

    report.notes += choice.notes()
    report.holds += written.holds
    if choice.rivals:
        report.holds.append(Hold(Reason.OTHER_FILES, choice.name, tuple(choice.others[:5])))
    if not all(marks.is_full for marks in report.exercises):
        report.holds += choice.holds() + changed_modules(bundle, submission.beside(choice.name))
    lost = {marks.exercise for marks in report.exercises if not marks.is_full}
    for name in (name for name in layout.never_given(bundle, choice.cells) if name in lost):
        report.holds.append(Hold(Reason.EXERCISE_ABSENT, name))
    if submission.ignored:
        report.notes.append(f"Links are not followed: {', '.join(submission.ignored[:5])}.")
    return report


def changed_modules(bundle: Bundle, files: Mapping[str, bytes]) -> list[Hold]:
    """A master may ship modules, and grading replaces the student's copies of them."""
    return [
        Hold(Reason.HANDOUT_CHANGED, name)
        for name, content in bundle.graders_files.items()
        if bundle.test_cells and name.endswith(".py") and name in bundle.shipped
        if text_digest(files.get(name, content)) != text_digest(content)
    ]


def choose_work(bundle: Bundle, submission: Submission) -> Choice:
    """A notebook; or a script, if it holds answers and no notebook does."""
    work_in, expected = partial(layout.work_in, bundle), f"{bundle.assignment}.ipynb"
    scripts = [
        name
        for name, content in submission.files.items()
        if name.lower().endswith(".py") and not name.endswith("_support.py")
        if any(f"def {exercise}".encode() in content for exercise in bundle.exercises)
    ]
    notebooks = submission.notebooks()
    choice = choose(submission, expected, notebooks or scripts, work_in)
    if notebooks and scripts and not work_in(choice.cells):
        code = " ".join(cell.source for cell in choice.cells)
        if not any(Path(script).stem in code.replace("_support", "") for script in scripts):
            return choose(submission, expected, notebooks + scripts, work_in)
    return choice


def modules_among(bundle: Bundle, files: Mapping[str, bytes]) -> dict[str, str]:
    """The source of each of the student's own modules, by every name that could import it."""
    return {
        module: content[:MAX_CODE].decode("utf-8-sig", "replace")
        for name, content in sorted(files.items(), key=lambda item: -item[0].count("/"))
        if name != bundle.support_file
        for module in module_names(name)
    }
