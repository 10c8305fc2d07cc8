"""Looks for one edit that repairs an answer, then for two.

The search is bounded by counts, of candidates and of the lines that they run, so it repeats.
"""

import ast
import contextlib
import difflib
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass

import numpy as np

from propgrade.grading.remote import RemoteFunction
from propgrade.grading.repair import honesty
from propgrade.grading.repair.edits.expressions import expression_edits
from propgrade.grading.repair.edits.lines import line_edits
from propgrade.grading.repair.edits.tables import table_edits
from propgrade.grading.repair.edits.tokens import token_edits
from propgrade.grading.repair.results import result_changes
from propgrade.grading.repair.source import CERTAIN, LIKELY, Edit, Source
from propgrade.grading.repair.trials import Candidate, GiveUp, Trials, tree_of
from propgrade.grading.sandbox.codec import decode
from propgrade.grading.suite import GraderFault, Suite
from propgrade.kit.failures import ChangedArgument, Raised, WrongForm
from propgrade.kit.syntax import parses
from propgrade.kit.tables import is_pandas_table
from propgrade.model.report import Marks, NearMiss
from propgrade.model.slips import Slip

WORTH_POINTING = 0.1  # the share of the points that a partial repair must win
LONGEST = 20_000  # characters of code; more is not searched


@dataclass
class Effort:
    first_edits: int  # candidates
    seeds: int  # first edits that helped, to go on from
    second_edits: int  # candidates, for each seed
    lines: int  # that all candidates may run


THOROUGH = Effort(700, 5, 250, 400_000)
BRIEF = Effort(200, 0, 0, 100_000)  # where the mistake has a name, and no repair can raise the mark
USUAL = Effort(450, 2, 120, 200_000)  # where it has a name


class Search(Trials):
    """`defined` is whatever the student's definitions may name, besides their own variables."""

    def __init__(
        self,
        suite: Suite,
        function: RemoteFunction,
        definitions: list[str],
        defined: Collection[str],
    ) -> None:
        super().__init__(suite, function, definitions)
        self.defined = defined
        self.seen = {tuple(definitions)}

    def run(self, marks: Marks, effort: Effort = THOROUGH) -> NearMiss | None:
        self.lines_left = effort.lines
        if not 0 < sum(len(source.text) for source in self.original.sources) <= LONGEST:
            return None
        self.add_probes(marks)
        self.probes.sort(key=lambda probe: probe.allowance)
        with contextlib.suppress(GiveUp, GraderFault, RecursionError):
            return self.search(marks, effort)
        return None

    def renaming(self, typed: str) -> NearMiss | None:
        """The one edit of a function that is right, but for its name."""
        for index, source in enumerate(self.original.sources):
            if source.text.startswith((f"def {typed}", f"class {typed}")):
                text = re.sub(rf"\b{typed}\b", self.suite.exercise.name, source.text)
                edit = source.rewrite(text, 1, Slip.MISNAMED, CERTAIN)
                with contextlib.suppress(GiveUp, GraderFault):
                    if self.is_repair(candidate := self.original.with_edit(index, edit)):
                        return self.describe(candidate)
        return None

    def search(self, marks: Marks, effort: Effort) -> NearMiss | None:
        original, tried = self.original, []
        is_broken = not all(parses(source.text) for source in original.sources)
        most = 2 if is_broken else honesty.most_edits(tree_of(original))
        if not most:
            return None
        for candidate in self.edited(original, effort.first_edits):
            if self.is_repair(candidate):
                return self.describe(candidate)
            tried.append(candidate)
        has_one_result = self.suite.exercise.is_single_call
        if has_one_result and not is_broken and (found := self.with_changed_result(original)):
            return found
        progress = {id(candidate): self.progress(candidate, is_broken) for candidate in tried}
        seeds = sorted((c for c in tried if progress[id(c)]), key=lambda c: -progress[id(c)])
        seeds = sorted(seeds[: 3 * effort.seeds], key=self.cases_failed)[: effort.seeds]
        for seed in seeds if most > 1 else ():
            for candidate in self.edited(seed, effort.second_edits):
                if self.is_repair(candidate):
                    return self.describe(candidate)
        return None if is_broken else self.partial_repair(seeds[:2], marks)

    def partial_repair(self, seeds: list[Candidate], marks: Marks) -> NearMiss | None:
        """With no repair, a line is still suspect if an edit of it wins laws and loses none."""
        passed = {v.law for v in marks.verdicts if v.status in ("pass", "withheld")}
        for seed in (seed for seed in seeds if seed.passed and self.load(seed, None)):
            partly = self.suite.mark(self.function)
            wins = {verdict.law for verdict in partly.verdicts if verdict.status == "pass"}
            if wins > passed and partly.score >= marks.score + WORTH_POINTING * marks.points:
                found = self.describe(seed)
                return NearMiss(0, found.slips, found.lines, found.repair)
        return None

    def progress(self, candidate: Candidate, is_broken: bool) -> float:
        """How much an edit that was not enough has helped: it may be one of two."""
        before, after = self.original.failure, candidate.failure
        if is_broken or candidate.passed:
            return 1 + candidate.passed
        if isinstance(before, Raised) and isinstance(after, AssertionError):
            return 0.25 if isinstance(after, WrongForm) else 0.5
        is_later = isinstance(before, Raised) and isinstance(after, Raised)
        return 0.2 if is_later and candidate.edits[0][1].rank < LIKELY else 0

    def edited(self, parent: Candidate, most: int) -> Iterator[Candidate]:
        """The likeliest edits first, of the lines that run on every case that it fails."""
        if broken := [i for i, source in enumerate(parent.sources) if not parses(source.text)]:
            yield from (
                parent.with_edit(broken[0], e) for e in token_edits(parent.sources[broken[0]])
            )
            return
        ran, raised = self.lines_run(parent)
        suited = self.slips_behind(parent.failure)
        edits = [
            (edit.rank - 1.5 * ((index, edit.line) == raised or edit.slip in suited), index, edit)
            for index, source in enumerate(parent.sources)
            for edit in self.edits_of(source)
            if (index, edit.line) in ran or not edit.is_local or "def " not in source.text
        ]
        for _, index, edit in sorted(edits, key=lambda item: item[0]):
            if edit.slip == Slip.EMPTY_INPUT and raised and raised[0] == index:
                edit = edit._replace(line=raised[1])
            candidate = parent.with_edit(index, edit)
            if (texts := tuple(source.text for source in candidate.sources)) not in self.seen:
                self.seen.add(texts)
                yield candidate
                if not (most := most - 1):
                    return

    def failing_inputs(self) -> list[object]:
        return [value for probe in self.probes[:1] for value in decode(probe.values).values()]

    def edits_of(self, source: Source) -> Iterator[Edit]:
        if "pd." in source.text or any(map(is_pandas_table, self.failing_inputs())):
            yield from table_edits(source)
        yield from expression_edits(source, self.defined)
        yield from line_edits(source)

    def slips_behind(self, failure: Exception | None) -> tuple[Slip, ...]:
        """The kinds of slip that a symptom points to."""
        if isinstance(failure, Raised) and failure.kind == "TooLong":
            return Slip.COMPARISON, Slip.FLOW
        arrays = [v for v in self.failing_inputs() if isinstance(v, np.ndarray)]
        has_integers = any(array.dtype.kind == "i" for array in arrays)
        return (Slip.COPY,) if has_integers or isinstance(failure, ChangedArgument) else ()

    def with_changed_result(self, original: Candidate) -> NearMiss | None:
        for change in result_changes(self.suite.exercise):
            if self.is_repair(Candidate(original.sources), change.of(self.function)):
                main = original.sources[-1]
                returns = [n.lineno for n in main.parents if isinstance(n, ast.Return)]
                is_placed = len(returns) == 1 and change.slip not in (
                    Slip.PRECISION,
                    Slip.COLUMN_TYPE,
                )
                lines = [main.lines[returns[0] - 1].strip()] if is_placed else []
                return NearMiss(1, [change.slip], lines, [change.words])
        return None

    def describe(self, candidate: Candidate) -> NearMiss:
        own = {line.strip() for source in self.original.sources for line in source.lines}
        lines = [edited.lines[edit.line - 1].strip() for _, edit, edited in candidate.edits]
        repair = [
            f"{line[0]} {line[1:].rstrip()}"
            for old, new in zip(self.original.sources, candidate.sources)
            for line in list(difflib.unified_diff(old.lines, new.lines, n=0, lineterm=""))[2:]
            if not line.startswith("@@")
        ]
        slips = list(dict.fromkeys(edit.slip for _, edit, _ in candidate.edits))
        pointed = [line for line in dict.fromkeys(lines) if line in own]
        return NearMiss(len(candidate.edits), slips, pointed, ["\n".join(repair)])
