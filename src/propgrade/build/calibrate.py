"""Runs an exercise's right and wrong answers once, for its budget and its fingerprints."""

import math

from propgrade.author.exercise import Answer
from propgrade.build.cases import Enough, LawCases, explore
from propgrade.build.reference_runner import ReferenceRunner
from propgrade.build.solutions import Solutions
from propgrade.grading.diagnosis import outcome, take_probes
from propgrade.grading.repair.pointers import functions_called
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
    runner: ReferenceRunner, solutions: Solutions, cases: list[LawCases], least_budget: float
) -> BundledExercise:
    exercise, suite = solutions.exercise, suite_of(cases)
    budget = least_budget
    right = [solutions.source(answer) for answer in (None, *exercise.variations)]
    worked_out = [solutions.solution_cell()] if exercise.kind == "stored" else []
    for source in right + worked_out:
        invoke = runner.load(exercise, source, 30)
        start = invoke.sandbox.meter.used()
        marks = suite.mark(invoke)
        if marks.is_full:
            budget = max(budget, math.ceil(HEADROOM * (invoke.sandbox.meter.used() - start)))
        elif source in (right[0], *worked_out):
            raise Problem(
                f"{exercise.place}: the reference fails when it runs as a student's answer.\n"
                + first_failure(marks)
            )
    sources = [(mistake, solutions.source(mistake)) for mistake in exercise.mistakes]
    for _, source in sources:
        seek_counterexample(runner, source, suite, cases, least_budget)
    suite = suite_of(cases)
    prints = [fingerprint(runner, suite, *mistake, least_budget) for mistake in sources]
    value = encode(exercise.definition) if exercise.kind == "stored" else b""
    graded = [law.graded() for law in cases]
    return BundledExercise(right[0], graded, budget, prints, repr(exercise.form), value)


def first_failure(marks: Marks) -> str:
    verdict = next(v for v in marks.verdicts if v.lines)
    return "\n".join([f"  {verdict.law}:", *(f"    {line}" for _, line in verdict.lines)])


def seek_counterexample(
    runner: ReferenceRunner, source: str, suite: Suite, cases: list[LawCases], budget: float
) -> None:
    """Adds a shrunk counterexample to the cases, unless they hold one to work by hand."""
    key = digest(source)
    drawn = [law for law in cases if law.law.given is not None]
    if all(key in law.stored.searched for law in drawn):
        return
    for law in drawn:
        law.stored.searched.append(key)
    invoke = runner.load(suite.exercise, source, budget)
    marks = suite.mark(invoke)
    failed = [
        (
            law.size(law.graded()[min(verdict.tried, len(law.graded())) - 1].values) or (True, 0),
            index,
        )
        for index, (law, verdict) in enumerate(zip(cases, marks.verdicts))
        if verdict.status == "fail"
    ]
    if marks.was_stopped or (failed and not min(failed)[0][0]):
        return
    suspects = [cases[index] for _, index in sorted(failed)][:2] or drawn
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

    explore(cases.law, digest(cases.stored.strategy, seed), SHRINK_STEPS, fails)
    return next(iter(cases.ordered(failing)), None)


def fingerprint(
    runner: ReferenceRunner, suite: Suite, mistake: Answer, source: str, budget: float
) -> Fingerprint:
    invoke = runner.load(suite.exercise, source, budget)
    marks = suite.mark(invoke)
    try:
        probes = take_probes(suite, invoke, marks)
    except Stopped:  # it hangs on a case after its first failure, so it is left unnamed
        return Fingerprint(mistake.name, mistake.hint, [], [])
    telltales = functions_called(source) - functions_called(runner.solutions[suite.exercise.name])
    return Fingerprint(
        mistake.name, mistake.hint, outcome(marks), probes, mistake.worth, sorted(telltales)
    )
