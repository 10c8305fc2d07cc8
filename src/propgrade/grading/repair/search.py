"""Looks for one edit that repairs an answer, then for a second after each edit that helped.

The search is bounded by counts, of candidates and of the lines that they run, so it repeats.
"""

import ast
import contextlib
import itertools
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from propgrade.grading.clues import lines_like_mistake
from propgrade.grading.own_code import OwnCode
from propgrade.grading.repair import honesty
from propgrade.grading.repair.candidate import Candidate
from propgrade.grading.repair.proposals import (
    Proposal,
    Symptoms,
    likeliest_edits,
    parameter_renamings,
    renamings,
    syntax_edits,
)
from propgrade.grading.repair.results import result_changes
from propgrade.grading.repair.source import CERTAIN, Line
from propgrade.grading.repair.trials import GiveUp, Trials
from propgrade.grading.sandbox.codec import decode
from propgrade.grading.suite import GraderFault
from propgrade.kit.failures import Raised, WrongForm
from propgrade.kit.subjects import Invoke
from propgrade.model.report import NearMiss
from propgrade.model.slips import Slip

COMPARED_ON = 2  # worked cases, to tell which edits helped


class Effort(NamedTuple):
    first_edits: int
    blind_edits: int  # in their place, where no value is seen to go wrong
    compared: int  # of those, by their values
    continued: int  # of those that helped
    second_edits: int  # after each of them
    lines: int  # that all candidates may run


THOROUGH = Effort(256, 400, 9, 1, 96, 200_000)
UNGUIDED = Effort(400, 400, 18, 5, 160, 200_000)  # the exercise has too few steps to guide it
NAMED = Effort(160, 208, 0, 0, 0, 100_000)  # a second edit would earn no more than the name does
VALUED = Effort(80, 64, 0, 0, 0, 30_000)  # the mistake has a worth, which no repair can raise
QUICK = Effort(200, 200, 6, 1, 30, 100_000)  # for the audit


class Search:
    """`mistake` is the position of the known mistake that the answer behaves like."""

    def __init__(self, trials: Trials, code: OwnCode, effort: Effort, mistake: int | None) -> None:
        self.trials, self.code, self.effort, self.mistake = trials, code, effort, mistake
        self.exercise = trials.suite.exercise
        self.original = Candidate(code.sources)
        self.seen = {self.original.texts}
        self.work_of = cache(trials.work_of)
        self.lines_of_mistake = cache(self.find_mistake)
        self.best = self.original  # after the edits that helped most, without being enough
        self.first_tried: Candidate | None = None
        self.repaired: Candidate | None = None
        self.has_met_a_shortcut = False  # in the student's own code, once its syntax was mended

    def run(self) -> NearMiss | None:
        with contextlib.suppress(GiveUp, GraderFault, RecursionError):
            return self.repair()
        return None

    def repair(self) -> NearMiss | None:
        original, effort = self.original, self.effort
        most = 2 if original.broken else honesty.most_edits(original.tree, self.exercise.given)
        if not (most and self.trials.counterexamples):
            return None
        is_blind = self.runs(original) and not self.work_of(original).suspect_lines
        tried = self.try_edits(original, effort.blind_edits if is_blind else effort.first_edits)
        if not self.repaired and (changed := self.with_changed_result()):
            return changed
        if not self.repaired and most > 1 and effort.continued:
            self.try_second_edits(self.best_of(tried, original))
        return self.repaired.as_near_miss() if self.repaired else None

    def try_second_edits(self, helped: list[Candidate]) -> None:
        """If the first edit only let the code run at all, the best second one is kept as well."""
        self.best = helped[0] if helped else self.original
        for parent in helped:
            tried = self.try_edits(parent, self.effort.second_edits)
            if self.repaired:
                return
            if parent is self.best and not self.runs(self.original):
                self.best = next(iter(self.best_of(tried, parent)), parent)

    def versions(self) -> list[Candidate]:
        """The answer, and what it became with each edit that helped most, short of a repair."""
        best = self.repaired or self.best
        return [c for c in best.history if self.runs(c) and c is not self.repaired]

    def respelt(self) -> list[Candidate]:
        """The answer with a typo mended in the likeliest way, unless a typo is its only fault."""
        is_only_fault = self.repaired and not self.repaired.work_done
        first = self.first_tried
        return [first] if first and not (first.work_done or is_only_fault) else []

    def runs(self, candidate: Candidate) -> bool:
        """Whether it parses, and has the exercise's name."""
        is_misnamed = self.code.name != self.exercise.name and candidate is self.original
        return not (candidate.broken or is_misnamed)

    def line_of_mistake(self, candidate: Candidate) -> Line | None:
        """As its values show."""
        if self.mistake is None:
            return None
        return self.work_of(candidate).line_of_mistake(self.mistake, must_be_placed=True)

    def find_mistake(self, candidate: Candidate) -> list[Line]:
        """By its values, and then by the look of its lines."""
        if self.mistake is None:
            return []
        exercise, flow = self.exercise, self.work_of(candidate).flow
        wrong, right = exercise.source(exercise.mistakes[self.mistake]), exercise.source()
        lines = self.line_of_mistake(candidate), *lines_like_mistake(flow, wrong, right)[:2]
        return [*filter(None, lines)]

    def try_edits(self, parent: Candidate, most: int) -> list[Candidate]:
        """Stops at a repair."""
        tried = []
        candidates = itertools.islice(self.unseen(parent, self.proposals(parent)), most)
        for candidate in self.trials.screened(candidates):
            if not candidate.failure and self.is_repair(candidate, self.trials.function):
                self.repaired = candidate
                break
            tried.append(candidate)
            self.first_tried = self.first_tried or candidate
        return tried

    def proposals(self, parent: Candidate) -> Iterable[Proposal]:
        if parent.broken:
            return syntax_edits(parent)
        if not self.runs(parent):
            return renamings(parent, self.code.name, self.exercise.name)
        work = self.work_of(parent)
        self.trials.observe(parent)
        inputs = [
            v for case in self.trials.counterexamples[:1] for v in decode(case.values).values()
        ]
        symptoms = Symptoms(
            parent.failure,
            inputs,
            parent.ran,
            parent.raised,
            work.with_source(work.suspect_lines),
            work.sound_lines,
            self.lines_of_mistake(parent),
        )
        edits = likeliest_edits(parent, symptoms, self.code.defined)
        if isinstance(parent.failure, Raised):
            name, declared = self.exercise.name, self.exercise.form.parameters
            return itertools.chain(parameter_renamings(parent, name, declared), edits)
        return edits

    def unseen(self, parent: Candidate, proposals: Iterable[Proposal]) -> Iterator[Candidate]:
        for proposal in proposals:
            if (candidate := parent.with_edit(*proposal)).texts not in self.seen:
                self.seen.add(candidate.texts)
                yield candidate

    def is_repair(self, candidate: Candidate, invoke: Invoke) -> bool:
        is_hopeful = self.trials.passes_counterexamples(candidate, invoke)
        return is_hopeful and self.is_fair(candidate) and self.trials.passes_all(candidate, invoke)

    def is_fair(self, candidate: Candidate) -> bool:
        if candidate.broken:
            return False
        before = next(earlier for earlier in candidate.history if not earlier.broken)
        if self.code.takes_a_shortcut(self.exercise, candidate.texts):
            self.has_met_a_shortcut |= candidate is before
            return False
        if honesty.most_edits(before.tree, self.exercise.given) < len(candidate.edits):
            return False
        return not honesty.picks_a_guess(before.tree, candidate.tree)

    def with_changed_result(self) -> NearMiss | None:
        if not (self.exercise.is_single_call and self.runs(self.original)):
            return None
        for change in result_changes(self.exercise):
            if self.is_repair(Candidate(self.code.sources), change.of(self.trials.function)):
                main = self.code.sources[-1]
                returns = [node.lineno for node in main.parents if isinstance(node, ast.Return)]
                is_placed = change.slip in (Slip.RESULT_SHAPE, Slip.RESULT_ORDER)
                lines = [main.lines[returns[0] - 1].strip()] if len(returns) == 1 else []
                return NearMiss(1, [change.slip], lines if is_placed else [], [change.words])
        return None

    def best_of(self, tried: list[Candidate], parent: Candidate) -> list[Candidate]:
        """The edits that reach more steps, or that get further on the counterexamples and lose
        no step. Only the likeliest are compared."""
        progress = {c: self.progress(c, parent) for c in tried}
        hopeful = [c for c in tried if progress[c] or self.may_gain_steps(c, parent)]
        hopeful.sort(key=lambda candidate: -progress[candidate])
        further = [c for c in hopeful if progress[c]][: self.effort.compared // 3]
        others = [c for c in hopeful if not progress[c]][: self.effort.compared - len(further)]
        before = self.work_of(parent, COMPARED_ON).right_steps if self.runs(parent) else 0
        gains = {c: self.work_of(c, COMPARED_ON).right_steps - before for c in further + others}
        helped = [c for c, gain in gains.items() if gain >= 1 or (gain >= 0 and progress[c])]
        helped.sort(key=lambda candidate: (-gains[candidate], -progress[candidate]))
        return list(itertools.islice(filter(self.is_fair, helped), self.effort.continued))

    def may_gain_steps(self, candidate: Candidate, parent: Candidate) -> bool:
        index, edit = candidate.edits[-1]
        has_run = isinstance(candidate.failure, AssertionError) and self.runs(parent)
        return has_run and (index, edit.line) in self.work_of(parent).suspect_lines[:2]

    def progress(self, candidate: Candidate, parent: Candidate) -> float:
        """How much further than its parent it got on the counterexamples."""
        before, after = parent.failure, candidate.failure
        if candidate.passed or not self.runs(parent):
            return 1 + candidate.passed
        if isinstance(before, Raised) and isinstance(after, AssertionError):
            return 0.25 if isinstance(after, WrongForm) else 0.5
        if isinstance(before, WrongForm) and not isinstance(after, WrongForm | Raised | None):
            return 0.5
        is_later = isinstance(before, Raised) and isinstance(after, Raised)
        return 0.2 if is_later and candidate.edits[-1][1].rank == CERTAIN else 0
