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
    sources = [(mistake, exercise.source(mistake)) for mistake in exercise.mistakes]
    for _, source in sources:
        seek_counterexample(runner, source, suite, cases, least_budget)
    suite = suite_of(cases)
    prints = [fingerprint(runner, suite, *mistake, least_budget) for mistake in sources]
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


def seek_counterexample(
    runner: ReferenceRunner, source: str, suite: Suite, cases: list[LawCases], budget: float
) -> None:
    """Adds a shrunk counterexample to the cases, unless they hold one to work by hand."""
    key = digest(source)
    drawn = [law for law in cases if law.law.given is not None]
    if all(key in law.file.searched for law in drawn):
        return
    for law in drawn:
        law.file.searched.append(key)
    invoke = runner.load(suite.exercise, source, budget)
    marks = suite.mark(invoke)
    failed = [
        (law.size_at(verdict.tried - 1), position)
        for position, (law, verdict) in enumerate(zip(cases, marks.verdicts))
        if verdict.status == "fail"
    ]
    if marks.was_stopped or any(not size.is_large for size, _ in failed):
        return
    suspects = [cases[position] for _, position in sorted(failed)][:2] or drawn
    for law in suspects:
        case = shrink(suite, law, invoke, key) if law in drawn else None
        if case and law.bundled[case] not in law.graded():
            law.hidden.append(case)
            return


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


def fingerprint(
    runner: ReferenceRunner, suite: Suite, mistake: KnownAnswer, source: str, budget: float
) -> Fingerprint:
    invoke = runner.load(suite.exercise, source, budget)
    marks = suite.mark(invoke)
    try:
        probes = take_probes(suite, invoke, marks)
    except Stopped:  # it hangs on a case after its first failure, so it is left unnamed
        return Fingerprint(mistake.name, mistake.hint, [], [])
    return Fingerprint(mistake.name, mistake.hint, outcome(marks), probes, mistake.worth)
