"""Tries of a test cell that give no mark, and leave the notebook's names as they were."""

from collections.abc import Sequence

import msgspec

from propgrade.grading.sandbox.session import Session
from propgrade.grading.test_cells.steps import compared, share_of
from propgrade.kit.failures import Stopped
from propgrade.model.bundle.contents import BundledTests, PlainTest

MOST_LINES = 300_000  # of the notebook's code, in one try
SECONDS = 5


class Call(msgspec.Struct, array_like=True):
    code: str
    result: str  # empty if it never returned
    digest: str  # empty if the result cannot be compared


class Attempt(msgspec.Struct):
    """As the sandbox claims it went."""

    outcomes: list[tuple[str, str, float | None]] = []  # of the tests before the first error
    values: list[tuple[str, str]] = []  # each probe's, in words and as a digest
    calls: list[Call] = []
    lines: int = 0
    errors: int = 0  # in the statements that ran before the tests

    def passes(self, tests: Sequence[PlainTest]) -> bool:
        shares = [
            share_of(test, compared(test, everything, values), credit)
            for test, (everything, values, credit) in zip(tests, self.outcomes)
        ]
        return shares == [1.0] * len(tests)

    @property
    def digests(self) -> list[str]:
        return [digest for _, digest in self.values]


def attempt(
    session: Session,
    *,
    code: Sequence[str] = (),
    tests: Sequence[PlainTest] = (),
    probes: Sequence[str] = (),
    watched: Sequence[str] = (),
    lines: int = MOST_LINES,
) -> Attempt:
    """Runs the code, then the tests, then the probes. Notes the calls to the watched functions."""
    sandbox, sources = session.alive(), [(test.style, test.source) for test in tests]
    sandbox.meter.allow(SECONDS, 2)
    try:
        reply = sandbox.command("tester.attempt", [*code], sources, [*probes], [*watched], lines)
        return msgspec.convert(reply, Attempt)
    except (Stopped, msgspec.ValidationError):
        return Attempt(lines=lines + 1)


def agrees_with_solution(session: Session, bundled: BundledTests, code: Sequence[str] = ()) -> bool:
    """On every probe, once the code has run."""
    probes = bundled.probes
    return attempt(session, code=code, probes=[*probes]).digests == [*probes.values()]
