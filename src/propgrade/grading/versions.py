"""Keeps an answer that is right with the student's library versions from being marked down.

Such an answer is held. If the oldest versions are installed, it is tried with them instead.
"""

import ast
import os
import re
from collections.abc import Mapping
from contextlib import ExitStack
from functools import cached_property

from msgspec.structs import replace

from propgrade.author.exercise import Exercise
from propgrade.grading.layout import Placed
from propgrade.grading.notebook_grader import NotebookGrader
from propgrade.grading.programs import Notebook
from propgrade.grading.sandbox.codec import MARK
from propgrade.grading.sandbox.fork_server import ForkServer
from propgrade.grading.sandbox.proof import prove_confinement
from propgrade.grading.sandbox.session import Workspace
from propgrade.grading.statements import Statement
from propgrade.grading.suite import Suite
from propgrade.kit.pandas_idioms import changed_idioms
from propgrade.kit.syntax import plain_statements
from propgrade.kit.versions import release_of
from propgrade.model.bundle.contents import Bundle
from propgrade.model.course.versions import installed_version
from propgrade.model.errors import Ungradable
from propgrade.model.holds import Hold, Reason
from propgrade.model.policy import Policy
from propgrade.model.report import Marks, Report
from propgrade.model.submission.notebook import Cell


def hold_for_versions(
    report: Report, bundle: Bundle, suites: Mapping[str, Suite], notebook: Notebook
) -> None:
    """The sandbox has reported the errors that may come from a version. This adds the idioms that
    raise nothing, or takes those reports back if the course allows no other version."""
    oldest = {name: release_of(version) for name, version in bundle.oldest_versions.items()}
    used = {"numpy", *bundle.libraries}
    if oldest["pandas"] < (3,):
        held = {hold.subject for hold in report.holds if hold.reason is Reason.OTHER_VERSION}
        for marks in report.exercises:
            if is_failing(marks) and not marks.is_unattempted and marks.exercise not in held:
                report.holds += idiom_holds(bundle, suites[marks.exercise].exercise, notebook)
    elif all(oldest[name] == release_of(installed_version(name)) for name in oldest.keys() & used):
        report.holds = [hold for hold in report.holds if hold.reason is not Reason.OTHER_VERSION]


def is_failing(marks: Marks) -> bool:
    """An exercise that a shortcut rule refused whole has no verdicts."""
    return bool(marks.verdicts) and not (marks.is_full or marks.fault)


def idiom_holds(bundle: Bundle, exercise: Exercise, notebook: Notebook) -> list[Hold]:
    sources = [*own_sources(exercise.name, notebook), *notebook.modules.values()]
    bundled = bundle.exercises[exercise.name]
    passed = [part for law in bundled.cases for c in law for part in (c.values, *c.replies)]
    has_tables = "pandas" in bundle.libraries and (
        exercise.runs_in_its_cell or any(MARK in part for part in passed)
    )
    if not (has_tables or any(re.search(r"\b(pd|pandas)\b", source) for source in sources)):
        return []
    has_categories = exercise.runs_in_its_cell or any(b"category" in part for part in passed)
    tree = ast.Module([node for source in sources for node in plain_statements(source)], [])
    try:
        idioms = changed_idioms(tree, has_categories)
    except RecursionError:
        idioms = [(exercise.name, "is too deeply nested to be searched")]
    details = [f"`{code.splitlines()[0][:120]}` {risk}" for code, risk in idioms[:1]]
    return [Hold(Reason.OTHER_VERSION, exercise.name, (detail,)) for detail in details]


def own_sources(name: str, notebook: Notebook) -> list[str]:
    """The student's statements that define the exercise or what it reads, or that may change such
    a variable. The other exercises answer for themselves."""
    statements = [located.statement for located in notebook.statements]
    variables = {n for s in statements if not (s.is_definition or s.imports) for n in s.binds}
    own = [located.statement for located in notebook.statements if located.is_edited]
    needed, found = {name}, list[Statement]()

    def is_needed(statement: Statement) -> bool:
        may_change = set() if statement.is_definition else statement.reads & variables
        return statement not in found and not needed.isdisjoint({*statement.binds, *may_change})

    while new := list(filter(is_needed, own)):
        found += new
        needed |= {n for s in new for n in s.reads if n not in notebook.bundle.exercises}
    return [statement.source for statement in found]


class OlderLibraries(ExitStack):
    """A second fork server, confined like the first. It starts when an answer first needs it."""

    def __init__(self, bundle: Bundle, suites: Mapping[str, Suite], policy: Policy) -> None:
        super().__init__()
        self.bundle, self.suites = bundle, suites
        self.policy = replace(policy, first_library=bundle.older_libraries)

    @cached_property
    def server(self) -> ForkServer:
        server = self.enter_context(ForkServer(self.policy, self.bundle.libraries))
        prove_confinement(server)
        return server

    @cached_property
    def working(self) -> set[str]:
        """The exercises whose model solution passes here. Elsewhere a failure proves nothing."""
        solved = {name: suite.exercise.solution_cell() for name, suite in self.suites.items()}
        cells = [Placed(Cell(c.kind, solved.get(c.id, c.source)), c) for c in self.bundle.cells]
        files = self.bundle.handout | self.bundle.solved_files
        report = self.grade(Notebook(self.bundle, cells, {}), files)
        return {marks.exercise for marks in report.exercises if marks.is_full}

    def grade(self, notebook: Notebook, files: Mapping[str, bytes]) -> Report:
        workspace = Workspace(self.server, files, self.bundle.limits.submission_seconds)
        try:
            with NotebookGrader(self.bundle, self.suites, notebook, workspace) as grader:
                return grader.grade()
        except Ungradable:
            return Report()

    def try_again(self, report: Report, notebook: Notebook, files: Mapping[str, bytes]) -> None:
        """Each failing exercise gets the better of its two marks."""
        held = {hold.subject for hold in report.holds}
        failing = {
            marks.exercise: position
            for position, marks in enumerate(report.exercises)
            if is_failing(marks) and (marks.exercise in held or not marks.is_unattempted)
        }
        if not (failing and os.path.isdir(self.policy.first_library)):  # a worker may lack it
            return
        second = self.grade(notebook, files)
        for marks in second.exercises:
            if marks.exercise in failing and not marks.fault:
                self.settle(report, failing[marks.exercise], marks, second.holds)

    def settle(self, report: Report, position: int, second: Marks, holds: list[Hold]) -> None:
        """`second` and `holds` are what the older libraries gave."""
        first, name = report.exercises[position], second.exercise
        before = [hold for hold in report.holds if hold.subject == name]
        after = [h for h in holds if h.subject == name and h.reason is not Reason.OTHER_VERSION]
        is_better = second.score > first.score
        has_new_shortcut = second.shortcut and not first.shortcut
        if is_better and self.suites[name].exercise.first_value_counts and not first.has_error:
            # A notebook could give one option to each version.
            kept = [Hold(Reason.RIGHT_WITH_OLDER, name)]
        elif not (second.is_full or name in self.working):
            kept = before + after
        elif is_better or has_new_shortcut or (before and second.score == first.score):
            report.exercises[position], kept = second, after
            versions = " and ".join(map(" ".join, self.bundle.oldest_versions.items()))
            report.notes.append(f"{name} was marked with {versions}.")
        else:
            kept = [hold for hold in before if hold.reason is not Reason.OTHER_VERSION] + after
        others = [hold for hold in report.holds if hold.subject != name]
        report.holds = others + list(dict.fromkeys(kept))
