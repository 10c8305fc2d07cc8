"""Works a few cases with every known answer, and keeps their steps for partial credit."""

from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from propgrade.build.reference_runner import ReferenceRunner
from propgrade.grading.repair.source import Line, Source
from propgrade.grading.sandbox.inside.recorder import MOST_PER_VALUE, numbers_in
from propgrade.grading.steps.flow import Flow
from propgrade.grading.steps.matching import new_step, steps_among, wrong_values
from propgrade.grading.steps.operations import operations_in
from propgrade.grading.steps.values import Value, calls_of, keys_of, values_in, values_on
from propgrade.grading.suite import Suite
from propgrade.kit.subjects import Call
from propgrade.model.bundle.contents import KnownWork, Sign, WorkedCase

WORKED = 4  # cases
TRIED = 20  # cases, to choose them from
MOST_LINES = 5000  # that a known answer may run in one call
NEAR = 2  # kept values before the first wrong one, that may be a mistake's sign
LONG = 400  # values; a case with more is slow to work


def known_work(runner: ReferenceRunner, suite: Suite, budget: float) -> KnownWork:
    exercise = suite.exercise
    if not exercise.has_code:
        return KnownWork()
    others = [e for e in exercise.exercises.values() if e.has_code and e is not exercise]
    return KnownWork(
        worked_cases(runner, suite, budget),
        [operations_in(flow_of(exercise.name, source)) for source in exercise.right_sources()],
        [operations_in(flow_of(other.name, runner.source(other))) for other in others],
    )


@lru_cache(maxsize=64)
def flow_of(name: str, source: str) -> Flow:
    return Flow([Source(source)], name)


def worked_cases(runner: ReferenceRunner, suite: Suite, budget: float) -> list[WorkedCase]:
    exercise = suite.exercise
    function = runner.load(exercise, reference := runner.source(exercise), budget)

    def noted_by(source: str, cases: Iterable[list[Call]]) -> list[list[Value]]:
        if not function.sandbox.alive:
            function.connect()
        function.try_out([("", source)], MOST_LINES, notes=True)
        return [values_on(function, calls) for calls in cases]

    def worked_by(source: str, cases: Iterable[list[Call]]) -> list[list[Value]]:
        flow, noted = flow_of(exercise.name, source), noted_by(source, cases)
        return [[value for value in values if flow.is_live(value.place)] for values in noted]

    tried = {key: calls_of(suite, *key) for key in spread_cases(suite)}
    keys = richest(dict(zip(tried, worked_by(reference, tried.values()))), tried)
    calls = [tried[key] for key in keys]
    given = zip(map(keys_given, calls), map(keys_of, noted_by(exercise.skeleton(), calls)))
    cases = [WorkedCase(*key, sorted(own | stub)) for key, (own, stub) in zip(keys, given)]
    for source in exercise.right_sources():
        for case, values in zip(cases, worked_by(source, calls)):
            case.solutions.append(steps_among(values, case.given))
            case.right = sorted({*case.right, *case.given, *keys_of(values)})
    for mistake in exercise.mistakes:
        source = runner.source(exercise, mistake)
        flow, edited = flow_of(exercise.name, source), edited_lines(source, reference)
        for case, values in zip(cases, worked_by(source, calls)):
            case.mistakes.append(steps_among(values, case.given))
            case.signs.append(sign_of(values, case, flow, edited))
    function.try_out([], None)
    return cases


def spread_cases(suite: Suite) -> list[tuple[int, int]]:
    """By law and position, evenly through all the cases."""
    every = [(law, case) for law, cases in enumerate(suite.cases) for case in range(len(cases))]
    return every[:: -max(1, len(every) // TRIED)]


def richest(
    values: dict[tuple[int, int], list[Value]], calls: dict[tuple[int, int], list[Call]]
) -> list[tuple[int, int]]:
    """The cases on which the most expressions give a step, with inputs that differ."""
    chosen: list[tuple[int, int]] = []
    used: set[int] = set()

    def merit(key: tuple[int, int]) -> tuple[float, int]:
        steps = steps_among(values[key], keys_given(calls[key]) | used)
        length = max(len(values[key]), LONG)
        return len(steps) * LONG / length, sum(map(len, steps))

    while len(chosen) < min(WORKED, len(values)):
        chosen.append(best := max((key for key in values if key not in chosen), key=merit))
        used |= keys_of(values[best])
    return chosen


def keys_given(calls: list[Call]) -> set[int]:
    arguments = [value for call in calls for value in (*call.args, *call.kwargs.values())]
    parts = [numbers_in(value)[:MOST_PER_VALUE] for value in arguments]
    rows = [(0, 0, len(part)) for part in parts if part]
    return keys_of(values_in(rows, np.array([n for part in parts for n in part], float)))


def edited_lines(source: str, reference: str) -> set[Line]:
    lines = enumerate(source.split("\n"), 1)
    return {(0, number) for number, line in lines if line not in reference.split("\n")}


def sign_of(values: list[Value], case: WorkedCase, flow: Flow, edited: set[Line]) -> Sign:
    """What an edited line keeps, unless that leads on to a step; or else the first wrong value."""
    if not (wrong := wrong_values(values, case, flow)):
        return Sign()
    kept = [value for value in values if flow.expressions[value.place].is_kept]
    before = kept[: kept.index(wrong[0])]
    for value in (value for value in before[::-1][:NEAR] if flow.origin(value.place) in edited):
        step = new_step(value, set(case.given))
        if step and value in wrong_values(values, case, flow, step):
            return Sign(step, is_placed=True)
    return Sign(new_step(wrong[0], set(case.right)), flow.origin(wrong[0].place) in edited)
