"""Looks for one small edit after which an answer passes its plain tests.

A few tests are easily passed by luck. So the edited answer must also give the solution's results
on the probes: the variables that the tests read, and calls that the tests never make.
"""

import ast
import difflib
import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from propgrade.grading.repair import honesty
from propgrade.grading.repair.edits.expressions import expression_edits
from propgrade.grading.repair.edits.lines import line_edits
from propgrade.grading.repair.edits.tables import table_edits
from propgrade.grading.repair.edits.tokens import token_edits
from propgrade.grading.repair.source import Edit, Source
from propgrade.grading.sandbox.session import Session
from propgrade.grading.statements import Statement
from propgrade.grading.test_cells.attempts import MOST_LINES, agrees_with_solution, attempt
from propgrade.grading.test_cells.script import CellStep, Check
from propgrade.kit.syntax import parses
from propgrade.model.bundle.contents import PlainTest
from propgrade.model.report import NearMiss

MOST_DEATHS = 2
MOST_SECONDS = 10  # only an answer far slower than the solution meets this


@dataclass
class Repair:
    cell: CellStep
    statement: Statement
    edit: Edit
    text: str  # the statement, as edited

    def as_near_miss(self) -> NearMiss:
        old, new = self.statement.source.split("\n"), self.text.split("\n")
        changes = [
            f"{line[0]} {line[1:].rstrip()}"
            for line in list(difflib.unified_diff(old, new, n=0, lineterm=""))[2:]
            if not line.startswith("@@")
        ]
        line = old[min(self.edit.line, len(old)) - 1].strip()
        return NearMiss(1, [self.edit.slip], [line], ["\n".join(changes)])


class Search:
    """`session` stands just before the test cell. `known` has the names defined so far."""

    def __init__(
        self, session: Session, check: Check, failed: list[PlainTest], seeding: str, known: set[str]
    ) -> None:
        self.session, self.check, self.seeding, self.known = session, check, seeding, known
        self.failed = [test for test in failed if not test.is_broken]
        self.statements = check.statements_to_try
        self.lines = min(MOST_LINES, 2000 + 10 * check.bundled.lines)
        self.lines_left, self.deaths, self.seconds = 2 * MOST_LINES, 0, 0.0

    def run(self, earlier: list[Repair]) -> Repair | None:
        """The repair of an earlier answer may be all that this one needs."""
        if not (self.failed and self.check.bundled.most_edits):
            return None
        if earlier and self.works(earlier):
            related = (r for r in reversed(earlier) if self.works([r]))
            return next(related, earlier[-1])
        for repair in itertools.islice(self.candidates(), self.check.bundled.most_edits):
            if self.deaths > MOST_DEATHS or self.lines_left < 0 or self.seconds > MOST_SECONDS:
                break
            if self.works([*earlier, repair]) and self.is_fair(repair):
                return repair
        return None

    def candidates(self) -> Iterator[Repair]:
        """The likeliest first. Only the student's own lines are edited."""
        ranked = [
            (edit, source, cell, statement)
            for cell, statement in self.statements
            if statement.source not in cell.released
            for source in [Source(statement.source)]
            for edit in self.edits_of(source, statement)
            if not is_given(source, edit, cell)
        ]
        seen = set()
        for edit, source, cell, statement in sorted(ranked, key=lambda each: each[0].rank):
            if (text := source.edited(edit)) not in seen and text != source.text:
                seen.add(text)
                yield Repair(cell, statement, edit, text)

    def edits_of(self, source: Source, statement: Statement) -> Iterator[Edit]:
        if not statement.node:
            yield from token_edits(source)
        elif is_worked_out(source.tree):
            if "pd" in self.known:
                yield from table_edits(source)
            yield from expression_edits(source, self.known)
            yield from line_edits(source)

    def is_fair(self, repair: Repair) -> bool:
        if not parses(repair.text):
            return False
        after = ast.parse(repair.text)
        before = ast.parse(repair.statement.source) if repair.statement.node else after
        return is_worked_out(before) and not honesty.picks_a_guess(before, after)

    def works(self, repairs: list[Repair]) -> bool:
        code, tests = self.code_with(repairs), self.check.bundled.sound_tests
        if not self.passes(code, self.failed[:1]) or not self.passes(code, tests):
            return False
        return agrees_with_solution(self.session, self.check.bundled, code)

    def code_with(self, repairs: list[Repair]) -> list[str]:
        edited = {repair.statement: repair.text for repair in repairs}
        own = [edited.pop(s, s.source) for _, s in self.statements]
        return [self.seeding, *edited.values(), *own]

    @cached_property
    def errors(self) -> int:
        """In the answer as it is. An edit is no repair if it only makes a wrong line crash."""
        return attempt(self.session, code=self.code_with([]), lines=self.lines).errors

    def passes(self, code: list[str], tests: list[PlainTest]) -> bool:
        sandbox = self.session.alive()
        start = sandbox.meter.spent()
        tried = attempt(self.session, code=code, tests=tests, lines=self.lines)
        self.lines_left -= tried.lines
        self.seconds += sandbox.meter.spent() - start
        self.deaths += not sandbox.alive
        return tried.passes(tests) and (not tried.errors or tried.errors <= self.errors)


def is_given(source: Source, edit: Edit, cell: CellStep) -> bool:
    """Whether the edit rewrites a line of the skeleton. Adding a line beside one does not."""
    line = source.lines[min(edit.line, len(source.lines)) - 1].strip()
    is_within = edit.is_local and edit.start < edit.end
    return is_within and line in map(str.strip, cell.released.split("\n"))


def is_worked_out(tree: ast.Module) -> bool:
    """A value that was only written down is no attempt, however near it is."""
    if any(isinstance(node, ast.arg) for node in ast.walk(tree)):
        return honesty.most_edits(tree) > 0
    names = [node for node in ast.walk(tree) if isinstance(node, ast.Name)]
    reads = {name.id for name in names if isinstance(name.ctx, ast.Load)} - {"np", "pd"}
    works = any(isinstance(n, honesty.WORK) and not honesty.is_no_work(n) for n in ast.walk(tree))
    return bool(reads) and works
