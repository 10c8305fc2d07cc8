"""Puts together one exercise's checks."""

from collections.abc import Sequence
from typing import NamedTuple

from propgrade.build.calibrate import suite_of
from propgrade.build.cases import LawCases
from propgrade.build.checks.right_results import choices_of_examples
from propgrade.build.checks.spare_cases import Check, SpareCases, as_written, passes
from propgrade.build.checks.wrong_results import Hunt
from propgrade.build.reference_runner import ReferenceRunner
from propgrade.grading.suite import Suite
from propgrade.kit.examples import avoids_known_mistakes
from propgrade.kit.trial import Case
from propgrade.model.bundle.contents import HEADROOM, BundledExercise

Checks = list[tuple[Check, list[Case]]]


class Chosen(NamedTuple):
    checks: Checks
    missed: list[str]  # the known mistakes that pass them


def choose_checks(
    runner: ReferenceRunner, laws: list[LawCases], bundled: BundledExercise, seed: int
) -> Chosen:
    public = [(each.law.function, each.public_cases()) for each in laws if each.law.public]
    suite, spare = suite_of(laws), SpareCases(laws, seed)
    exercise = suite.exercise
    if not exercise.form.is_called:  # any example would tell the answer
        return Chosen(public, [])
    hunts, wrong = [], {}
    for mistake, known in zip(exercise.mistakes, bundled.fingerprints):
        invoke = runner.load(exercise, exercise.source(mistake), bundled.budget / HEADROOM)
        hunts.append(Hunt(suite, spare, known, suite.subject(invoke)))
        if example := hunts[-1].example(not mistake.minor):
            wrong[mistake.name] = example
    judge = Variations(runner, suite, bundled.budget)
    kept = judge.passed(avoids_known_mistakes, list(wrong.values()))
    shown = {name for name, example in wrong.items() if any(example is each for each in kept)}
    missed = [
        h.known.mistake for h in hunts if not (h.fails_a_public_law or h.known.mistake in shown)
    ]
    checks = [*public, *right_results(judge, spare), (avoids_known_mistakes, kept)]
    return Chosen([(check, cases) for check, cases in checks if cases], missed)


class Variations(NamedTuple):
    runner: ReferenceRunner
    suite: Suite
    budget: float

    def passed(self, check: Check, examples: Sequence[Case]) -> list[Case]:
        """The examples that the reference passes, and each right variation too."""
        exercise = self.suite.exercise
        kept = [example for example in examples if passes(check, exercise.model(), example)]
        for source in map(exercise.source, exercise.variations) if kept else ():
            subject = self.suite.subject(self.runner.load(exercise, source, self.budget))
            kept = [example for example in kept if passes(check, subject, example)]
        return kept


def right_results(judge: Variations, spare: SpareCases) -> Checks:
    for check, examples in choices_of_examples(spare):
        if kept := judge.passed(check, list(filter(None, map(as_written, examples)))):
            return [(check, kept)]
    return []
