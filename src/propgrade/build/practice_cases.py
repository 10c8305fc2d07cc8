"""Makes the bundle for practice: the same graders, with a pool of cases that no grade rests on."""

import math
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

import msgspec
from msgspec.structs import replace

from propgrade.build.calibrate import calibrate
from propgrade.build.cases import LawCases, Size
from propgrade.build.reference_runner import ReferenceRunner
from propgrade.grading.grade import OpenBundle
from propgrade.grading.practice import POOL_FACTOR
from propgrade.grading.sandbox.codec import decode
from propgrade.grading.sandbox.fork_server import ForkServer
from propgrade.grading.suite import GraderFault, Suite
from propgrade.kit.pasting import as_call
from propgrade.kit.syntax import plain_statements
from propgrade.kit.trial import keys_used
from propgrade.model.bundle.contents import (
    Bundle,
    BundledCase,
    BundledExercise,
    BundledTests,
    KnownWork,
    ReleaseCell,
)
from propgrade.model.bundle.store import pack
from propgrade.model.course.folders import Course
from propgrade.model.errors import Problem
from propgrade.model.files import digest, write_file


@dataclass
class PracticeCases(LawCases):
    """A case is discarded if it makes a call with the inputs of a final one. That covers the
    author's fixed examples, and a counterexample that is shrunk. So a law may be left with none."""

    final_inputs: set[str] = field(default_factory=set)

    def measure(self, case: bytes) -> Size | None:
        try:
            size = super().measure(case)
        except Problem:  # the reference fails it, and so might any right answer
            return None
        return size if size and self.final_inputs.isdisjoint(inputs_of(self, case)) else None

    def graded(self) -> list[BundledCase]:
        return [self.bundled[case] for case in self.ordered([*self.examples(), *self.hidden])]


def inputs_of(cases: LawCases, case: bytes) -> list[str]:
    """The law's own arguments, and those of each call as a page would show them. The calls to an
    object make one input together."""
    drawn = keys_used(cases.law.function, decode(case))
    calls = [call for call in cases.calls[case] if call.args or call.kwargs]
    inputs = [as_call("", call.args, call.kwargs) for call in calls]
    if inputs and cases.exercise.keeps_state:
        inputs = ["".join(inputs)]
    return [*inputs, as_call("", [*drawn.values()], {})] if drawn else inputs


def final_inputs(suites: Collection[Suite]) -> set[str]:
    found: set[str] = set()
    for suite in suites:
        for law, bundled in zip(suite.exercise.laws, suite.cases):
            cases = LawCases(suite.root, suite.exercise, law)
            for case in (case.values for case in bundled if cases.size(case.values)):
                found.update(inputs_of(cases, case))
    return found


def pool_file(course: Course, assignment: str) -> Path:
    return course.state(f"{assignment}.practice")


def practice_digest(course: Course, final: Bundle) -> str:
    return digest("practice", final.digest, sorted(course.practice(final.assignment).also))


def stored_practice(course: Course, final: Bundle) -> Bundle | None:
    """The one that was made from this final bundle."""
    try:
        content = pool_file(course, final.assignment).read_bytes()
        bundle = msgspec.msgpack.decode(content, type=Bundle)
    except (FileNotFoundError, msgspec.MsgspecError):
        return None
    return bundle if bundle.digest == practice_digest(course, final) else None


def build_practice(course: Course, final: Bundle) -> tuple[Bundle, list[str]]:
    """With the laws that are left with no case. It imports the graders, so it belongs in a process
    of its own."""
    with ForkServer(course.policy("none")) as server, OpenBundle(final, server) as opened:
        practised = {task.name for task in opened.graders.tasks if task.gets_practice}
        practised.update(course.practice(final.assignment).also)
        salt = course.settings.seed, final.assignment
        exercises = practice_exercises(opened, practised, salt)
    bundle = replace(
        final,
        exercises=exercises,
        test_cells=practice_test_cells(final, practised),
        withheld=final.withheld if practised & {t.name for t in final.test_cells.values()} else [],
        near_miss_share=None,
        is_practice=True,
        digest=practice_digest(course, final),
    )
    write_file(pool_file(course, final.assignment), pack(bundle))
    untried = [
        f"{name}: {law.name}"
        for name, suite in opened.suites.items()
        for law, cases in zip(suite.exercise.laws, exercises[name].cases)
        if name in practised and not cases
    ]
    return bundle, untried


def practice_exercises(
    opened: OpenBundle, practised: set[str], salt: object
) -> dict[str, BundledExercise]:
    final, taken = opened.contents, final_inputs(opened.suites.values())
    models = {name: bundled.solution for name, bundled in final.exercises.items()}
    exercises = {name: without_cases(bundled) for name, bundled in final.exercises.items()}
    with ReferenceRunner(opened.server, models, final.graders_files) as runner:
        for name in (name for name in final.exercises if name in practised):
            laws = drawn_pool(opened.suites[name], taken, salt)
            if any(law.graded() for law in laws):
                try:
                    exercises[name] = calibrate(runner, laws, final.limits.call_seconds)
                except GraderFault as fault:
                    raise Problem(str(fault)) from fault
                exercises[name].budget = final.exercises[name].budget
    return exercises


def drawn_pool(suite: Suite, taken: set[str], salt: object) -> list[LawCases]:
    laws: list[LawCases] = []
    for law in suite.exercise.laws:
        laws.append(cases := PracticeCases(suite.root, suite.exercise, law, final_inputs=taken))
        if law.given is not None:
            cases.file.strategy = digest(salt, "practice")  # the seed of any shrinking
            cases.file.hidden = cases.drawn(
                math.ceil(POOL_FACTOR * law.cases), salt, "practice", set()
            )
    return laws


def without_cases(bundled: BundledExercise) -> BundledExercise:
    """Every answer passes it, so that nothing in a report depends on whether one is right."""
    return replace(bundled, cases=[[] for _ in bundled.cases], fingerprints=[], work=KnownWork())


def practice_test_cells(final: Bundle, practised: set[str]) -> dict[str, BundledTests]:
    test_cells = {}
    for cell in (cell for cell in final.cells if cell.id in final.test_cells):
        tests = final.test_cells[cell.id]
        tests = tests if tests.name in practised else public_part(tests, cell)
        if tests.tests:
            test_cells[cell.id] = tests
    return test_cells


def public_part(bundled: BundledTests, cell: ReleaseCell) -> BundledTests:
    """The tests that students have. Probes would compare their values with the solution's."""
    tests = [test for test in bundled.tests if not test.is_hidden]
    holds_its_tests = cell.solved is not None
    if not tests and holds_its_tests and plain_statements(cell.source):
        tests = [replace(bundled.tests[0], source=cell.source, is_hidden=False)]
    return replace(bundled, tests=tests, probes={})
