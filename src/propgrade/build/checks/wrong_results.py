"""Examples that come with a known mistake's results. A law failed those, so no right answer
gives them, however much choice it has."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from propgrade.author.exercise import KnownAnswer
from propgrade.build.cases import LawCases
from propgrade.build.checks.spare_cases import MOST_CALLS, SpareCases, as_written, passes
from propgrade.grading.suite import Suite
from propgrade.kit.examples import are_same, avoids_known_mistakes, results_of, runs_on_examples
from propgrade.kit.failures import Stopped
from propgrade.kit.subjects import Subject
from propgrade.kit.trial import Case

USUAL_CASES = 6
RARE_CASES = {True: 30, False: 150}  # for a mistake that those did not show, by whether it is minor


@dataclass
class Hunt:
    """For calls on which one mistake goes wrong."""

    suite: Suite
    spare: SpareCases
    mistake: KnownAnswer
    subject: Subject
    fails_a_public_law: bool = False
    has_hung: bool = False
    found: list[Any] = field(default_factory=list)  # each set of calls, with its results

    def example(self, outcome: Sequence[str]) -> Case | None:
        """It has two sets of calls where it can, since on one another bug may look the same."""
        for cases, tried in self.candidates(outcome or ["stopped"] * len(self.spare.laws)):
            self.search(cases, tried)
            if self.found or self.has_hung:
                break
        return {"calls": self.found[::-1], "words": ""} if self.found else None

    def candidates(self, outcome: Sequence[str]) -> Iterator[tuple[LawCases, Sequence[bytes]]]:
        failed = [cases for cases, ended in zip(self.spare.laws, outcome) if ended != "pass"]
        yield from ((cases, cases.shipped()) for cases in failed if cases.law.public)
        yield from ((cases, self.spare.of(cases, USUAL_CASES)) for cases in failed)
        if not self.fails_a_public_law:
            count = RARE_CASES[self.mistake.minor]
            yield from ((cases, self.spare.of(cases, count)) for cases in failed)

    def search(self, cases: LawCases, tried: Sequence[bytes]) -> None:
        """Finds the smallest case that will do, and the largest."""
        rest = list(tried)
        for end in 0, -1:
            while rest and not self.has_hung:
                if calls := self.wrong_calls(cases, rest.pop(end)):
                    self.found.append(calls)
                    break

    @property
    def results(self) -> list[Any]:
        return results_of(self.subject)

    def varies(self) -> bool:
        return not are_same(*self.results)

    def wrong_calls(self, cases: LawCases, case: bytes) -> Any:
        if not (failure := self.suite.try_case(cases.law, self.subject, case)):
            return None
        self.fails_a_public_law |= cases.law.public and case in cases.shipped()
        self.has_hung = isinstance(failure, Stopped)
        lines = [call.code for call in self.subject.calls]
        if not self.has_hung and any(call.is_backward for call in self.subject.calls):
            passes(runs_on_examples, self.subject, {"lines": lines})  # which go forward once more
        is_repeat = len(lines) == 2 and lines[0] == lines[1]  # whose results are to be the same
        calls = (lines[:1], None) if is_repeat and self.varies() else (lines, self.results)
        example = as_written({"calls": [calls], "words": ""})
        if len(lines) > MOST_CALLS or not example:
            return None
        is_fair = passes(avoids_known_mistakes, cases.exercise.model(), example)
        if is_fair and (self.has_hung or not passes(avoids_known_mistakes, self.subject, example)):
            return example["calls"][0]
        return None


def with_names(examples: Sequence[tuple[Case, list[KnownAnswer]]]) -> Iterator[Case]:
    """Each comes with the mistakes that give its results. The check stops at the first failure,
    so the least ambiguous go first, and the later ones need not name the same mistakes again."""
    named: list[KnownAnswer] = []
    for example, mistakes in sorted(examples, key=lambda pair: len(pair[1])):
        new = [mistake for mistake in mistakes if mistake not in named]
        named += new
        yield {**example, "words": "\nOr: ".join(map(described, new))}


def described(mistake: KnownAnswer) -> str:
    """Students can read the support file, so the rest of the hint, with the cure, stays out."""
    what_it_does = re.split(r"(?<=[.?!])\s", mistake.hint.strip())[0]
    return f"{mistake.name}. {what_it_does}".strip()
