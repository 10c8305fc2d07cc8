"""Tries a candidate on the known counterexamples, and a survivor on every case."""

import ast
import sys
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from propgrade.author.exercise import Law
from propgrade.grading.remote import RemoteFunction
from propgrade.grading.repair import honesty
from propgrade.grading.repair.source import Edit, Source
from propgrade.grading.suite import Suite
from propgrade.kit.failures import Raised
from propgrade.kit.shortcuts import find_shortcuts
from propgrade.kit.subjects import Invoke
from propgrade.kit.syntax import parses
from propgrade.model.report import Marks

SAMPLE = 30  # cases on which promising first edits are compared
FULL_RUNS = 16
MOST_DEATHS = 3


class GiveUp(Exception):
    pass


@dataclass
class Probe:
    """A case that the answer, or an earlier candidate, has failed."""

    law: Law
    values: bytes
    work: int  # the lines that the reference runs on it

    @property
    def allowance(self) -> int:
        """The lines that a candidate may run in one call: plenty for plain loops over the input."""
        return 1000 + 10 * self.work + 4 * len(self.values)


@dataclass
class Candidate:
    sources: list[Source]
    edits: list[tuple[int, Edit, Source]] = field(default_factory=list)  # with what each edited
    failure: Exception | None = None
    passed: int = 0  # probes

    def with_edit(self, index: int, edit: Edit) -> "Candidate":
        sources, old = list(self.sources), self.sources[index]
        sources[index] = Source(old.edited(edit))
        return Candidate(sources, [*self.edits, (index, edit, old)])


class Trials:
    """`definitions` are the student's own, in order."""

    def __init__(self, suite: Suite, function: RemoteFunction, definitions: list[str]) -> None:
        self.suite, self.function = suite, function
        self.original = Candidate([Source(text) for text in definitions])
        self.probes: list[Probe] = []
        self.lines_left = self.full_runs = self.deaths = 0

    def cases_failed(self, candidate: Candidate) -> int:
        """Of a sample: an edit may pass one small counterexample by luck, and spoil the rest."""
        return sum(
            not self.load(candidate, probe.allowance) or bool(self.failure(self.function, probe))
            for probe in self.sample
        )

    @cached_property
    def sample(self) -> list[Probe]:
        laws, share = self.suite.exercise.laws, 1 + SAMPLE // len(self.suite.cases)
        return [
            Probe(law, case.values, self.lines_of_reference(law, case.values))
            for law, cases in zip(laws, self.suite.cases)
            for case in cases[: 2 * share : 2]
        ]

    def add_probes(self, marks: Marks) -> None:
        for _, law, values in self.suite.counterexamples(marks):
            self.probes.append(Probe(law, values, self.lines_of_reference(law, values)))

    def lines_of_reference(self, law: Law, values: bytes) -> int:
        count, file = 0, self.suite.exercise.reference_file

        def trace(frame: Any, *_: Any) -> Any:
            nonlocal count
            count += 1
            return trace if frame.f_code.co_filename == file else None

        earlier = sys.gettrace()
        sys.settrace(trace)
        try:
            self.suite.try_case(law, self.suite.exercise.model(), values)
        finally:
            sys.settrace(earlier)
        return count

    def lines_run(
        self, candidate: Candidate
    ) -> tuple[set[tuple[int, int]], tuple[int, int] | None]:
        """By definition and number. Also the line that raised on the first failure, if one did."""
        runs, raised = [], None
        for probe in list(self.probes):
            self.load(candidate, probe.allowance)
            if failure := self.failure(self.function, probe):
                lines = self.function.lines_run()
                runs.append(set(lines))
                if len(runs) == 1:
                    candidate.failure = failure
                    self.probes.insert(0, self.probes.pop(self.probes.index(probe)))
                    is_raised = isinstance(failure, Raised) and failure.kind != "TooLong"
                    raised = lines[-1] if lines and is_raised else None
        ran = set.union(*runs) if runs else set()
        for index, source in enumerate(candidate.sources):
            for node in (n for n in source.parents if isinstance(n, ast.stmt)):
                if (index, node.lineno) in ran and not hasattr(node, "body"):
                    ran.update((index, n) for n in range(node.lineno, (node.end_lineno or 0) + 1))
        return ran, raised

    def load(self, candidate: Candidate, allowance: int | None) -> bool:
        """Whether its definitions run. With no allowance, it is held to the clock alone."""
        if not self.function.sandbox.alive:
            if (deaths := self.deaths + 1) > MOST_DEATHS:
                raise GiveUp
            self.deaths = deaths
            self.function.connect()
        return self.function.try_out([source.text for source in candidate.sources], allowance)

    def failure(self, invoke: Invoke, probe: Probe) -> Exception | None:
        failure = self.suite.try_case(probe.law, self.suite.subject(invoke), probe.values)
        has_hung = isinstance(failure, Raised) and failure.kind == "TooLong"
        self.lines_left -= probe.allowance if has_hung else probe.work // 2
        if self.lines_left < 0:
            raise GiveUp
        return failure

    def is_repair(self, candidate: Candidate, invoke: Invoke | None = None) -> bool:
        invoke = invoke or self.function
        for probe in self.probes:
            if not self.load(candidate, probe.allowance):
                return False
            if failure := self.failure(invoke, probe):
                candidate.failure = failure
                return False
            candidate.passed += 1
        if not self.is_honest(candidate):
            candidate.passed = 0
            return False
        if (full_runs := self.full_runs + 1) > FULL_RUNS:
            raise GiveUp
        self.full_runs = full_runs
        self.load(candidate, None)
        marks = self.suite.mark(invoke, until_failure=True)
        self.add_probes(marks)
        return marks.is_full

    def is_honest(self, candidate: Candidate) -> bool:
        exercise, tree = self.suite.exercise, tree_of(candidate)
        texts = ["import numpy as np", *(source.text for source in candidate.sources)]
        if find_shortcuts(exercise.name, exercise.forbid, texts, {}, lambda library: ()):
            return False
        before = self.original
        if not all(parses(source.text) for source in before.sources):
            if honesty.most_edits(tree) < len(candidate.edits):
                return False
            before = before.with_edit(*candidate.edits[0][:2])  # with its syntax mended
            if not all(parses(source.text) for source in before.sources):
                return True
        return not honesty.picks_a_guess(tree_of(before), tree)


def tree_of(candidate: Candidate) -> ast.Module:
    return ast.Module([node for source in candidate.sources for node in source.tree.body], [])
