"""Audits the plain tests of a master: which wrong answers they accept, and what a draft adds."""

import ast
import contextlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from propgrade.build.audit import drafts
from propgrade.build.audit.drafts import Draft, NoDraft, cases_in, result_of, types_in
from propgrade.build.audit.mutants import Mutant, mutants
from propgrade.build.masters.trial import Trial
from propgrade.grading.sandbox.fork_server import ForkServer
from propgrade.grading.test_cells.attempts import MOST_LINES, attempt
from propgrade.grading.test_cells.running import Run, up_to_last
from propgrade.grading.test_cells.script import CellStep, Check, Script
from propgrade.kit.stubs import statements_given
from propgrade.kit.syntax import parses, roots_used
from propgrade.model.bundle.contents import Bundle
from propgrade.model.course.folders import Course

Shown = tuple[str, str]  # a result in words, and its digest
LOOKS_BEYOND_RESULTS = {"inspect", "ast", "__doc__", "__code__", "time", "timeit", "mock", "stdout"}


@dataclass
class FunctionFindings:
    """What the audit found for one function."""

    name: str
    wrong: int = 0  # mutants that were shown to differ from the solution
    accepted: list[tuple[str, str]] = field(default_factory=list)  # each with a call that shows it
    gained: int = 0  # of the accepted, those that the draft catches
    draft: str = ""
    remark: str = ""


def audit_master(course: Course, bundle: Bundle) -> list[FunctionFindings]:
    solved = {cell.id: cell.solved for cell in bundle.cells if cell.solved is not None}
    with ForkServer(course.policy("none"), bundle.libraries) as server:
        grader = Trial(server, bundle, {}).grader(solved)
        audits = [a for a in function_audits(grader.script) if a.name not in bundle.exercises]
        with_properties = set(bundle.exercises)
        with Run(grader.workspace, bundle.seeding) as run:
            for check in run.checks_of(up_to_last(grader.script, [a.checks[-1] for a in audits])):
                for audit in (audit for audit in audits if check in audit.checks):
                    audit.try_tests(run, check)
                    if check is audit.checks[-1]:
                        audit.conclude(run, with_properties)
                run.test(check)
    return [audit.findings for audit in audits]


def function_audits(script: Script) -> Iterator["FunctionAudit"]:
    """One for each function that students write, with the test cells that name it."""
    latest: dict[str, FunctionAudit] = {}
    found: list[FunctionAudit] = []
    definitions: dict[str, ast.FunctionDef] = {}
    for step in script:
        if isinstance(step, Check):
            for name in names_in(step) & latest.keys():
                latest[name].checks.append(step)
            continue
        for statement in step.statements:
            for name in statement.binds & latest.keys():
                latest.pop(name).is_redefined = True
            if isinstance(node := statement.node, ast.FunctionDef):
                definitions[node.name] = node
                if step.is_work:
                    latest[node.name] = FunctionAudit(node, step, helpers_of(node, definitions))
                    found.append(latest[node.name])
    return (audit for audit in found if audit.checks)


def helpers_of(
    function: ast.FunctionDef, definitions: dict[str, ast.FunctionDef]
) -> list[ast.FunctionDef]:
    """The notebook's functions that it uses, and those that they use."""
    reached = [function]
    for each in reached:
        used = (definitions[name] for name in sorted({*roots_used(each)} & definitions.keys()))
        reached += [helper for helper in used if helper not in reached]
    return reached[1:]


def names_in(check: Check) -> set[str]:
    """The words of its tests, less those in comments."""
    sources = (test.source for test in check.bundled.tests)
    code = (ast.unparse(ast.parse(source)) if parses(source) else source for source in sources)
    return set(re.findall(r"\w+", "\n".join(code)))


class FunctionAudit:
    def __init__(
        self, function: ast.FunctionDef, cell: CellStep, helpers: list[ast.FunctionDef]
    ) -> None:
        self.function, self.source = function, ast.unparse(function)
        self.name, self.findings = function.name, FunctionFindings(function.name)
        self.helpers = helpers
        given = statements_given(cell.released) if parses(cell.released) else []
        self.mutants = mutants(self.source, given)
        self.checks: list[Check] = []
        self.is_redefined = False
        self.caught: dict[Check, set[str]] = {}  # the sources of mutants that each test cell fails
        self.known: dict[str, str] = {}  # the calls of those that a draft may replace, with results
        self.replaceable: list[Check] = []
        self.takes_any_order = self.takes_rough_results = True

    def try_tests(self, run: Run, check: Check) -> None:
        tests = check.bundled.sound_tests
        if not (tests and check.bundled.is_quick):
            return
        right = attempt(run, code=[self.source], tests=tests, watched=[self.name])
        if not right.passes(tests):
            return

        def passes(code: str) -> bool:
            return attempt(run, code=[code], tests=tests, lines=room_for(right.lines)).passes(tests)

        self.caught[check] = {m.source for m in self.mutants if not passes(m.source)}
        has_results = right.calls and all(call.digest for call in right.calls)
        if has_results and self.is_about_results(check):
            self.replaceable.append(check)
            self.known |= {call.code: call.result for call in right.calls}
            self.takes_any_order &= passes(self.changed("result[::-1]"))
            self.takes_rough_results &= passes(self.changed("result * 1.0001"))

    def changed(self, change: str) -> str:
        """Code that replaces the function by one whose `result` is changed."""
        call = f"(lambda result: {change})(_right(*args, **kwargs))"
        return f"{self.name} = lambda *args, _right={self.name}, **kwargs: {call}"

    def is_about_results(self, check: Check) -> bool:
        """Of this function alone, so that a property can take the place of the whole test cell."""
        tests = check.bundled.tests
        return not (
            names_in(check) & (check.defined - {self.name} | LOOKS_BEYOND_RESULTS)
            or any(test.is_broken or test.reads_prints for test in tests)
            or any(call.partition("(")[0] != self.name for test in tests for call in test.calls)
        )

    def conclude(self, run: Run, with_properties: set[str]) -> None:
        """`with_properties` names the functions that have some, or a draft. This may join them."""
        findings, caught = self.findings, set[str]().union(*self.caught.values())
        if len(self.caught) < len(self.checks):
            findings.remark = "not audited: a test is too slow to repeat, or your solution fails it"
            return
        draft, calls = None, []
        try:
            draft = self.drafted()
            calls = draft.known() + draft.drawn(drafts.CASES)
            self.vet(run, draft)
            told = self.differences(run, self.mutants, calls, draft.tolerance)
            kept = (self.caught[check] for check in self.caught if check not in self.replaceable)
            if caught.difference(told, *kept):
                raise NoDraft("its tests check more than its results")
            draft.builds_on = [each.name for each in self.helpers if each.name in with_properties]
            with_properties.add(self.name)
            findings.draft, findings.gained = draft.source(), len(told.keys() - caught)
            if not any(check.bundled.points for check in self.replaceable):
                findings.remark = "its tests are worth nothing, so the draft adds 1 point"
        except NoDraft as cause:
            findings.remark, told = f"no draft: {cause}", {}
        others = [m for m in self.mutants if m.source not in caught and m.source not in told]
        calls += [p for c in self.caught for p in c.bundled.probes if p.startswith(f"{self.name}(")]
        told |= self.differences(run, others, calls, draft.tolerance if draft else 1e-5)
        findings.wrong = len(caught | told.keys())
        for mutant in (m for m in self.mutants if m.source in told and m.source not in caught):
            findings.accepted.append((mutant.name, told[mutant.source]))

    def drafted(self) -> Draft:
        if self.is_redefined:
            raise NoDraft("a later cell gives the name to something else")
        if not self.replaceable:
            raise NoDraft("no test cell checks its results and nothing else")
        calls = list(cases_in([*self.known], self.function))
        if len(calls) < len(self.known):
            raise NoDraft("its arguments are not small, plain data")
        points = sum(check.bundled.points for check in self.replaceable) or 1
        draft = Draft(self.function, calls, [c.bundled.name for c in self.replaceable], points)
        if self.takes_rough_results and float in types_in([*self.known.values()]):
            draft.tolerance = 0.01
        return draft

    def vet(self, run: Run, draft: Draft) -> None:
        """Refuses a draft that might reject a right answer."""
        if len(drawn := draft.drawn(drafts.VETTED)) < drafts.LEAST_NEW:
            raise NoDraft("its tests make too few different calls")
        if self.takes_any_order:
            raise NoDraft("its tests take the result in any order")
        used = [self.function, *self.helpers]
        if any(drafts.BREAKS_TIES.search(ast.unparse(each)) for each in used):
            raise NoDraft("a right answer might break ties another way")
        types = types_in([*self.known.values()])
        for call in drawn:
            values = attempt(run, code=[self.source], probes=[call, call]).values
            if len(values) < 2 or not values[0][1]:
                raise NoDraft(f"your solution raises, hangs or gives None on {call}")
            if values[0] != values[1]:
                raise NoDraft("its results are random")
            if not types_in([values[0][0]]) <= types:
                raise NoDraft(f"no test has a result like that of {call}")

    def differences(
        self, run: Run, candidates: Sequence[Mutant], calls: list[str], tolerance: float
    ) -> dict[str, str]:
        """For each mutant that differs from the solution, the shortest call that shows it."""
        if not candidates:
            return {}
        right, lines = {}, 0
        for call in calls:
            tried = attempt(run, code=[self.source], probes=[call, call])
            if len(tried.values) == 2 and tried.digests[0] == tried.digests[1] != "":
                right[call], lines = tried.values[0], lines + tried.lines
            elif not tried.values:
                break
        right = dict(sorted(right.items(), key=lambda item: len(item[0] + item[1][0])))
        found = {}
        for mutant in candidates:
            own = attempt(run, code=[mutant.source], probes=[*right], lines=room_for(lines)).values
            for (call, expected), actual in zip(right.items(), [*own, ("too slow", "")]):
                if not is_same(actual, expected, tolerance):
                    gives = actual[0] or "an error"
                    found[mutant.source] = f"{call} is {gives}, and should be {expected[0]}"
                    break
        return found


def room_for(lines: int) -> int:
    """The lines that a mutant may run, where the solution runs these, before it counts as hung."""
    return MOST_LINES // 30 + 10 * lines


def is_same(actual: Shown, expected: Shown, tolerance: float) -> bool:
    if actual[1] == expected[1]:
        return True
    with contextlib.suppress(TypeError, ValueError):
        ours, theirs = np.array(result_of(actual[0])), np.array(result_of(expected[0]))
        if ours.shape == theirs.shape and theirs.dtype == float:
            return bool(abs(ours - theirs).max() <= tolerance * max(1, abs(theirs).max()))
    return False
