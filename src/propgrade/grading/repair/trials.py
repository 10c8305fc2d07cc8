"""Runs candidates in the student's sandbox: on the known counterexamples, on every case, or on the
worked cases for their values."""

import ast
import itertools
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

from propgrade.author.exercise import Law
from propgrade.grading.remote import RemoteFunction
from propgrade.grading.repair.candidate import Candidate
from propgrade.grading.repair.screen import AT_ONCE, Screen
from propgrade.grading.repair.source import Line
from propgrade.grading.sandbox.inside.candidates import TooLong
from propgrade.grading.steps.flow import Flow
from propgrade.grading.steps.matching import Work
from propgrade.grading.steps.values import calls_of, make_calls, values_on
from propgrade.grading.suite import Suite
from propgrade.kit.failures import Raised
from propgrade.kit.subjects import Call, Invoke
from propgrade.model.bundle.contents import WorkedCase
from propgrade.model.report import Marks

FULL_RUNS = 16
MOST_NOTED = 1200  # lines in one call; an answer's first values are those that tell
MOST_DEATHS = 3
LONG_CASE = 20_000  # lines of the reference


class GiveUp(Exception):
    """The candidates have used up their lines, their runs on every case, or their processes."""


@dataclass
class Counterexample:
    """A case that the answer, or an earlier candidate, has failed."""

    law: Law
    values: bytes
    work: int  # the lines that the reference runs on it

    @property
    def allowance(self) -> int:
        """The lines that a candidate may run in one call: plenty for plain loops over the input."""
        return 1000 + 10 * self.work + 4 * len(self.values)

    def cost(self, failure: Exception | None) -> int:
        """About how many lines a try takes that ends in this way."""
        return self.allowance if has_hung(failure) else self.work // 2


class Trials:
    """`lines` is how many all candidates together may run."""

    def __init__(
        self, suite: Suite, function: RemoteFunction, worked: list[WorkedCase], lines: int
    ) -> None:
        self.suite, self.function, self.worked = suite, function, worked
        self.counterexamples: list[Counterexample] = []
        self.lines_left, self.full_runs, self.deaths = lines, 0, 0
        self.calls: list[Call] = []  # on the latest counterexample
        self.screen: Screen | None = None
        self.marked: dict[Candidate, Marks] = {}

    def add_counterexamples(self, marks: Marks) -> bool:
        """Whether any was added. The quickest come first, and a long one only for want of any."""
        found: list[Counterexample] = []
        for _, law, values in self.suite.counterexamples(marks):
            most = LONG_CASE if found or self.counterexamples else self.lines_left
            if (work := self.lines_of_reference(law, values, most)) <= most:
                found.append(Counterexample(law, values, work))
        self.counterexamples += sorted(found, key=lambda case: case.allowance)
        return bool(found)

    def lines_of_reference(self, law: Law, values: bytes, most: int) -> int:
        """The count stops when it has passed `most`."""
        count, file = 0, self.suite.exercise.reference_file

        def trace(frame: Any, *_: Any) -> Any:
            nonlocal count
            count += 1
            if count > most:
                sys.settrace(None)
            return trace if frame.f_code.co_filename == file else None

        earlier = sys.gettrace()
        sys.settrace(trace)
        try:
            self.suite.try_case(law, self.suite.exercise.model(), values)
        finally:
            sys.settrace(earlier)
        return count

    def revive(self) -> None:
        if not self.function.sandbox.alive:
            self.deaths += 1
            if self.deaths > MOST_DEATHS:
                raise GiveUp
            self.function.connect()

    def load(self, candidate: Candidate, allowance: int | None, notes: bool = False) -> bool:
        """Whether its definitions run. With no allowance, it is held to the clock alone."""
        self.revive()
        return self.function.try_out(candidate.definitions, allowance, notes)

    def failure(self, case: Counterexample, invoke: Invoke) -> Exception | None:
        subject = self.suite.subject(invoke)
        failure = self.suite.try_case(case.law, subject, case.values)
        self.calls = subject.calls
        return failure

    def spend(self, lines: int) -> None:
        self.lines_left -= lines
        if self.lines_left < 0:
            raise GiveUp

    def screened(self, candidates: Iterator[Candidate]) -> Iterator[Candidate]:
        """Those that fail the first counterexample for sure come with their failure."""
        while batch := list(itertools.islice(candidates, AT_ONCE)):
            self.revive()
            failures = self.screen.failures(batch) if self.screen else [None] * len(batch)
            for candidate, failure in zip(batch, failures):
                if failure:
                    candidate.failure = failure
                    self.spend(self.counterexamples[0].cost(failure))
                yield candidate

    def passes_counterexamples(self, candidate: Candidate, invoke: Invoke) -> bool:
        for case in self.counterexamples:
            if not self.load(candidate, case.allowance):
                return False
            candidate.failure = self.failure(case, invoke)
            self.spend(case.cost(candidate.failure))
            if candidate.failure:
                return False
            candidate.passed += 1
        return True

    def passes_all(self, candidate: Candidate, invoke: Invoke) -> bool:
        self.full_runs += 1
        if self.full_runs > FULL_RUNS:
            raise GiveUp
        self.load(candidate, None)
        marks = self.suite.mark(invoke, until_failure=True)
        if not (marks.is_full or self.add_counterexamples(marks)):
            self.spend(LONG_CASE)
        return marks.is_full

    def marks_of(self, candidate: Candidate) -> Marks:
        """It leaves the candidate loaded."""
        self.load(candidate, None)
        if candidate not in self.marked:
            self.marked[candidate] = self.suite.mark(self.function)
        return self.marked[candidate]

    def observe(self, candidate: Candidate) -> None:
        """Notes how it fails the counterexamples. Its edits are screened on the first of those."""
        failed: list[tuple[Counterexample, Exception, list[Call], list[Line]]] = []
        for case in self.counterexamples:
            self.load(candidate, case.allowance)
            if failure := self.failure(case, self.function):
                failed.append((case, failure, self.calls, self.function.lines_run()))
        if not failed:
            self.screen = None
            return
        first, candidate.failure, calls, lines = failed[0]
        self.counterexamples.sort(key=lambda case: case is not first)
        self.screen = Screen(self.function, calls, partial(self.failure, first), first.allowance)
        is_raised = isinstance(candidate.failure, Raised) and not has_hung(candidate.failure)
        candidate.raised = lines[-1] if lines and is_raised else None
        candidate.ran = whole_statements(candidate, {line for *_, ran in failed for line in ran})

    def edge_lines(self, candidate: Candidate) -> list[Line]:
        """Those that ran on a counterexample, and run on no worked case."""
        lines = set(candidate.ran)
        for calls in self.worked_calls:
            if lines and self.load(candidate, LONG_CASE):
                make_calls(self.function, calls)
                lines -= whole_statements(candidate, set(self.function.lines_run()))
        return sorted(lines) if lines != candidate.ran else []

    @cached_property
    def worked_calls(self) -> list[list[Call]]:
        return [calls_of(self.suite, case.law, case.case) for case in self.worked]

    def work_of(self, candidate: Candidate, cases: int | None = None) -> Work:
        """On the first few worked cases, or on all."""
        values = [
            values_on(self.function, calls) if self.load(candidate, MOST_NOTED, notes=True) else []
            for calls in self.worked_calls[:cases]
        ]
        return Work(self.worked[:cases], values, Flow(candidate.sources, self.suite.exercise.name))


def has_hung(failure: Exception | None) -> bool:
    return isinstance(failure, Raised) and failure.kind == TooLong.__name__


def whole_statements(candidate: Candidate, lines: set[Line]) -> set[Line]:
    """Those of the lines that exist, with the rest of each simple statement that starts on one."""
    found = set[Line]()
    for index, source in enumerate(candidate.sources):
        found |= lines & {(index, n) for n in range(1, len(source.lines) + 1)}
        for node in (node for node in source.parents if isinstance(node, ast.stmt)):
            if (index, node.lineno) in lines and not hasattr(node, "body"):
                found.update((index, n) for n in range(node.lineno, (node.end_lineno or 0) + 1))
    return found
