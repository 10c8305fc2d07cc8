"""Runs an exercise's right and wrong answers once, for its budget and its fingerprints."""

import math

from propgrade.author.exercise import KnownAnswer
from propgrade.build.cases import Enough, LawCases, explore
from propgrade.build.reference_runner import ReferenceRunner
from propgrade.build.steps import known_work
from propgrade.grading.diagnosis import outcome, take_probes
from propgrade.grading.sandbox.codec import encode
from propgrade.grading.suite import Suite
from propgrade.kit.failures import Stopped
from propgrade.kit.subjects import Invoke
from propgrade.model.bundle.contents import HEADROOM, BundledExercise, Fingerprint
from propgrade.model.errors import Problem
from propgrade.model.files import digest
from propgrade.model.report import Marks

SHRINK_STEPS = 150


def suite_of(cases: list[LawCases]) -> Suite:
    return Suite(cases[0].root, cases[0].exercise, [law.graded() for law in cases])


def calibrate(
    runner: ReferenceRunner, cases: list[LawCases], least_budget: float
) -> BundledExercise:
    exercise, suite = cases[0].exercise, suite_of(cases)
    budget = max(least_budget, needed_budget(runner, suite))
    prints = fingerprints(runner, suite, cases, least_budget)
    suite = suite_of(cases)
    value = b"" if exercise.value is None else encode(exercise.value)
    form = repr(exercise.form)
    bundled = BundledExercise(exercise.source(), suite.cases, budget, prints, form, value)
    bundled.given, bundled.file = exercise.given, exercise.file
    bundled.work = known_work(runner, suite, budget)
    return bundled


def needed_budget(runner: ReferenceRunner, suite: Suite) -> int:
    """Enough for the slowest right answer. A variation that fails is left for the audit."""
    exercise, slowest = suite.exercise, 0.0
    for source in exercise.right_sources():
        invoke = runner.load(exercise, source, 30)
        start = invoke.sandbox.meter.used()
        marks = suite.mark(invoke)
        if marks.is_full:
            slowest = max(slowest, invoke.sandbox.meter.used() - start)
        elif source in (exercise.source(), exercise.solution_cell()):
            raise Problem(
                f"{exercise.place}: the reference fails when it runs as a student's answer.\n"
                + first_failure(marks)
            )
    return math.ceil(HEADROOM * slowest)


def first_failure(marks: Marks) -> str:
    verdict = next(v for v in marks.verdicts if v.lines)
    return "\n".join([f"  {verdict.law}:", *(f"    {line}" for _, line in verdict.lines)])


def fingerprints(
    runner: ReferenceRunner, suite: Suite, cases: list[LawCases], budget: float
) -> list[Fingerprint]:
    """Each mistake is marked once, unless a counterexample has to be added to the cases."""
    exercise, prints, has_new_cases = suite.exercise, [], False
    for mistake in exercise.mistakes:
        source = runner.source(exercise, mistake)
        invoke = runner.load(exercise, source, budget)
        marks = suite.mark(invoke)
        has_new_cases |= seek_counterexample(suite, cases, invoke, marks, digest(source))
        if not has_new_cases:
            prints.append(fingerprint(suite, mistake, invoke, marks))
    return fingerprints(runner, suite_of(cases), cases, budget) if has_new_cases else prints


def seek_counterexample(
    suite: Suite, cases: list[LawCases], invoke: Invoke, marks: Marks, key: str
) -> bool:
    """Adds a shrunk counterexample to the cases, unless they hold one to work by hand. Says
    whether it did. A mistake, which `key` stands for, is only ever sought once."""
    drawn = [law for law in cases if law.law.given is not None]
    if all(key in law.file.searched for law in drawn):
        return False
    for law in drawn:
        law.file.searched.append(key)
    failed = [
        (law.size_at(verdict.tried - 1), position)
        for position, (law, verdict) in enumerate(zip(cases, marks.verdicts))
        if verdict.status == "fail"
    ]
    if marks.was_stopped or any(not size.is_large for size, _ in failed):
        return False
    suspects = [cases[position] for _, position in sorted(failed)][:2] or drawn
    for law in suspects:
        case = shrink(suite, law, invoke, key) if law in drawn else None
        if case and law.bundled[case] not in law.graded():
            law.hidden.append(case)
            return True
    return False


def shrink(suite: Suite, cases: LawCases, invoke: Invoke, seed: str) -> bytes | None:
    subject = suite.subject(invoke)
    failing: list[bytes] = []
    steps = iter(range(SHRINK_STEPS))

    def fails(case: bytes) -> bool:
        if next(steps, None) is None:
            raise Enough
        failure = cases.size(case) and suite.try_case(cases.law, subject, case)
        if isinstance(failure, Stopped):
            raise Enough
        if failure:
            failing.append(case)
        return bool(failure)

    explore(cases.law, digest(cases.file.strategy, seed), SHRINK_STEPS, fails)
    return next(iter(cases.ordered(failing)), None)


def fingerprint(suite: Suite, mistake: KnownAnswer, invoke: Invoke, marks: Marks) -> Fingerprint:
    try:
        probes = take_probes(suite, invoke, marks)
    except Stopped:  # it hangs on a case after its first failure, so it is left unnamed
        return Fingerprint(mistake.name, mistake.hint, [], [])
    return Fingerprint(mistake.name, mistake.hint, outcome(marks), probes, mistake.worth)
