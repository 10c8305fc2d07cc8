"""Puts together one exercise's checks."""

import contextlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from propgrade.author.exercise import KnownAnswer
from propgrade.build.calibrate import suite_of
from propgrade.build.cases import LawCases
from propgrade.build.checks.right_results import choices_of_examples
from propgrade.build.checks.spare_cases import Check, SpareCases, as_written, passes
from propgrade.build.checks.wrong_results import Hunt, with_names
from propgrade.build.leaks import SHORT_CASE
from propgrade.build.reference_runner import ReferenceRunner
from propgrade.grading.sandbox.codec import decode
from propgrade.grading.suite import Suite
from propgrade.kit.examples import avoids_known_mistakes
from propgrade.kit.failures import KnownMistake
from propgrade.kit.pasting import as_code
from propgrade.kit.subjects import Subject
from propgrade.kit.trial import Case, attempt
from propgrade.model.bundle.contents import HEADROOM, BundledExercise

LARGER_CASES = 6

Checks = list[tuple[Check, list[Case]]]


class Chosen(NamedTuple):
    checks: Checks
    missed: list[str]  # the known mistakes that pass them


def choose_checks(
    runner: ReferenceRunner, laws: list[LawCases], bundled: BundledExercise, seed: int
) -> Chosen:
    public = [(each.law.function, each.public_cases()) for each in laws if each.law.public]
    if not laws[0].exercise.form.is_called:  # any example would tell the answer
        return Chosen(public, [])
    chooser = Chooser(runner, suite_of(laws), SpareCases(laws, seed), bundled)
    right = chooser.right_results()
    if not right:  # the public cases would be all, and a law's first draws are its smallest
        for each, (_, cases) in zip((each for each in laws if each.law.public), public):
            cases += chooser.larger(each) if all(map(is_short, cases)) else []
    wrong, missed = chooser.wrong_results(right)
    return Chosen([*public, *right, *wrong], missed)


def is_short(case: Case) -> bool:
    return len(as_code(case)) <= SHORT_CASE


@dataclass
class Chooser:
    runner: ReferenceRunner
    suite: Suite
    spare: SpareCases
    bundled: BundledExercise

    def subject(self, answer: KnownAnswer, share_of_budget: float = 1) -> Subject:
        exercise, budget = self.suite.exercise, self.bundled.budget * share_of_budget
        source = self.runner.source(exercise, answer)
        return self.suite.subject(self.runner.load(exercise, source, budget))

    def fair(self, check: Check, examples: Sequence[Case]) -> list[Case]:
        """The examples that the reference passes, and each right variation too."""
        exercise = self.suite.exercise
        kept = [example for example in examples if passes(check, exercise.model(), example)]
        for subject in map(self.subject, exercise.variations if kept else ()):
            kept = [example for example in kept if passes(check, subject, example)]
        return kept

    def larger(self, cases: LawCases) -> list[Case]:
        """They are still short, so it is no leak if one is also another exercise's hidden case."""
        spare = map(decode, self.spare.of(cases, 4 * LARGER_CASES))
        return [*filter(is_short, spare)][-LARGER_CASES:]

    def right_results(self) -> Checks:
        for check, examples in choices_of_examples(self.spare):
            if kept := self.fair(check, list(filter(None, map(as_written, examples)))):
                return [(check, kept)]
        return []

    def wrong_results(self, right: Checks) -> Chosen:
        hunts, found = [], []
        for mistake, known in zip(self.suite.exercise.mistakes, self.bundled.fingerprints):
            hunts.append(Hunt(self.suite, self.spare, mistake, self.subject(mistake, 1 / HEADROOM)))
            found.append(hunts[-1].example(known.outcome))
        kept = self.fair(avoids_known_mistakes, list(filter(None, found)))
        examples, missed = [(example, list[KnownAnswer]()) for example in kept], []
        for hunt in (hunt for hunt in hunts if not (hunt.has_hung and hunt.found)):
            subject, fails = self.subject(hunt.mistake, 1 / HEADROOM), hunt.fails_a_public_law
            for example, mistakes in examples:
                with contextlib.suppress(NameError, SyntaxError):
                    failure = attempt(avoids_known_mistakes, subject, example)
                    mistakes += [hunt.mistake] if isinstance(failure, KnownMistake) else []
                    fails |= failure is not None
            if not fails and all(passes(c, subject, e) for c, own in right for e in own):
                missed.append(hunt.mistake.name)
        named = list(with_names(examples))
        return Chosen([(avoids_known_mistakes, named)] if named else [], missed)
