"""Examples that come with a known mistake's results. A law failed those, so no right answer
gives them, however much choice it has."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from propgrade.build.cases import LawCases
from propgrade.build.checks.spare_cases import MOST_CALLS, SpareCases, as_written, passes
from propgrade.grading.suite import Suite
from propgrade.kit.examples import avoids_known_mistakes, results_of
from propgrade.kit.failures import Stopped
from propgrade.kit.subjects import Subject
from propgrade.kit.trial import Case
from propgrade.model.bundle.contents import Fingerprint

USUAL_CASES = 6
RARE_CASES = 150  # for a serious mistake that nothing else has shown


@dataclass
class Hunt:
    """For one mistake."""

    suite: Suite
    spare: SpareCases
    known: Fingerprint
    subject: Subject
    fails_a_public_law: bool = False
    has_hung: bool = False
    found: list[Case] = field(default_factory=list)

    def example(self, is_serious: bool) -> Case | None:
        """It has two sets of calls where it can, since on one another mistake may look the same."""
        for cases, tried in self.candidates(is_serious):
            self.search(cases, tried)
            if self.found or self.has_hung:
                break
        calls = [example["calls"][0] for example in self.found]
        return {"calls": calls[::-1], "words": self.words} if calls else None

    @property
    def words(self) -> str:
        return f"{self.known.mistake}. {self.known.hint}".strip()

    def candidates(self, is_serious: bool) -> Iterator[tuple[LawCases, Sequence[bytes]]]:
        outcome = self.known.outcome or ["stopped"] * len(self.spare.laws)
        failed = [cases for cases, ended in zip(self.spare.laws, outcome) if ended != "pass"]
        for cases in (cases for cases in failed if cases.law.public):
            yield (
                cases,
                cases.ordered(cases.examples() if cases.law.given is None else cases.file.public),
            )
        yield from ((cases, self.spare.of(cases, USUAL_CASES)) for cases in failed)
        if is_serious and not self.fails_a_public_law:
            yield from ((cases, self.spare.of(cases, RARE_CASES)) for cases in failed)

    def search(self, cases: LawCases, tried: Sequence[bytes]) -> None:
        """Finds the smallest case that will do, and the largest."""
        rest = list(tried)
        for end in 0, -1:
            while rest and not self.has_hung and not self.tries(cases, rest.pop(end)):
                pass

    def tries(self, cases: LawCases, case: bytes) -> bool:
        if not (failure := self.suite.try_case(cases.law, self.subject, case)):
            return False
        is_shipped = case in cases.file.public or cases.law.given is None
        self.fails_a_public_law |= cases.law.public and is_shipped
        self.has_hung = isinstance(failure, Stopped)
        lines = [call.code for call in self.subject.calls]
        example = as_written({"calls": [(lines, results_of(self.subject))], "words": ""})
        if len(lines) > MOST_CALLS or not example:
            return False
        if not passes(avoids_known_mistakes, cases.exercise.model(), example):
            return False
        if self.has_hung or not passes(avoids_known_mistakes, self.subject, example):
            self.found.append(example)
            return True
        return False
