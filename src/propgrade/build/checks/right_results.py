"""Examples that come with their right results."""

from collections.abc import Iterator

from propgrade.build.cases import LawCases
from propgrade.build.checks.only_result import TOLERANCE, is_only_result
from propgrade.build.checks.spare_cases import MOST_CALLS, Check, SpareCases
from propgrade.kit.examples import matches_examples, runs_on_examples
from propgrade.kit.objects import ObjectNumber
from propgrade.kit.table_differences import IGNORABLE
from propgrade.kit.tables import is_pandas_table
from propgrade.kit.trial import Case

FROM_EACH_LAW = 6
MOST_LAWS = 3


def choices_of_examples(spare: SpareCases) -> Iterator[tuple[Check, list[Case]]]:
    """The best first: those of the laws that ask for the reference's result; those on which some
    other law leaves no choice; and mere calls."""
    drawn = [each for each in spare.laws if each.law.given is not None and not each.law.weak]
    exercise = spare.laws[0].exercise
    exact = [each for each in drawn if each.law.tolerance is not None][:MOST_LAWS]
    yield exercise.check_on_examples, [e for each in exact for e in with_results(each, spare)]
    if any(each.law.public for each in spare.laws):
        return
    if exercise.essence is None:
        found = (example for each in drawn[:MOST_LAWS] for example in without_choice(each, spare))
        yield matches_examples, list(found)
    for each in drawn[:1]:
        yield runs_on_examples, [{"lines": lines_of(each, c)} for c in cases_of(each, spare)]


def cases_of(cases: LawCases, spare: SpareCases) -> list[bytes]:
    return spare.of(cases, FROM_EACH_LAW) or cases.hidden[:1]  # its strategy has no other to give


def lines_of(cases: LawCases, case: bytes) -> list[str]:
    return [call.code for call in cases.calls[case][:MOST_CALLS]]


def with_results(cases: LawCases, spare: SpareCases) -> Iterator[Case]:
    for case in cases_of(cases, spare):
        lines = lines_of(cases, case)
        result = cases.calls[case][len(lines) - 1].result
        yield {"lines": lines, "result": result, "tolerance": cases.law.tolerance}


def without_choice(cases: LawCases, spare: SpareCases) -> Iterator[Case]:
    for case in spare.of(cases, FROM_EACH_LAW):
        calls = cases.calls[case][:MOST_CALLS]
        giving = [at for at, c in enumerate(calls) if not isinstance(c.raw, ObjectNumber | None)]
        if giving and is_only_result(cases, case, last := giving[-1]):
            lines, result = lines_of(cases, case)[: last + 1], calls[last].result
            ignore = {"ignore": IGNORABLE} if is_pandas_table(result) else {}
            yield {"lines": lines, "result": result, "tolerance": TOLERANCE} | ignore
