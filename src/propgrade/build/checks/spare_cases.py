"""Cases that a student may see, and that examples are made of."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from propgrade.build.cases import Enough, LawCases, explore
from propgrade.kit.pasting import as_code, pasting_names
from propgrade.kit.subjects import Subject
from propgrade.kit.trial import Case, attempt
from propgrade.model.files import digest

MOST_CALLS = 8
MOST_CHARACTERS = 6000  # of one example, as code

Check = Callable[..., None]


@dataclass
class SpareCases:
    """Those of one exercise. None of them is a hidden case of any of its laws."""

    laws: Sequence[LawCases]
    seed: int
    drawn: dict[tuple[str, int], list[bytes]] = field(default_factory=dict)

    def of(self, cases: LawCases, count: int) -> list[bytes]:
        """Up to so many, smallest first."""
        if cases.law.given is None:
            return []
        if (key := (cases.law.name, count)) not in self.drawn:
            self.drawn[key] = cases.ordered(self.draw(cases, count))
        return self.drawn[key]

    def draw(self, cases: LawCases, count: int) -> list[bytes]:
        hidden = {case for each in self.laws for case in (*each.hidden, *each.examples())}
        drawn = list[bytes]()

        def keep(case: bytes) -> None:
            if case not in hidden and case not in drawn and cases.size(case):
                drawn.append(case)
            if len(drawn) == count:
                raise Enough

        seed = digest(self.seed, cases.exercise.name, cases.law.name, "examples")
        explore(cases.law, seed, 10 * count, keep)
        return drawn


def as_written(example: Case) -> Case | None:
    """As the support file will hold it, if it can."""
    if len(code := as_code(example)) > MOST_CHARACTERS:
        return None
    try:
        return dict(eval(code, pasting_names()))
    except (NameError, SyntaxError):
        return None


def passes(check: Check, subject: Subject, example: Any) -> bool:
    """A callback's code, for one, may need names that a notebook lacks."""
    try:
        return attempt(check, subject, example) is None
    except (NameError, SyntaxError):
        return False
