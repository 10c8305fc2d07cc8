"""What an answer's values show: how many steps it has, and where it first leaves them."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from propgrade.grading.repair.source import Line
from propgrade.grading.steps.flow import Flow
from propgrade.grading.steps.values import Place, Value, keys_of
from propgrade.model.bundle.contents import Step, WorkedCase

KEYS_PER_STEP = 3


def new_step(value: Value, seen: Collection[int]) -> Step:
    """A few of its numbers that are new; or else their order, if that is new; or nothing."""
    if numbers := [key for key in dict.fromkeys(value.numbers) if key not in seen]:
        return tuple(numbers[:KEYS_PER_STEP])
    return () if value.whole is None or value.whole in seen else (value.whole,)


def steps_among(values: Iterable[Value], given: Iterable[int]) -> list[Step]:
    """The first new value of each expression."""
    seen, steps = set(given), dict[Place, Step]()
    for value in values:
        if value.place not in steps and (step := new_step(value, seen)):
            steps[value.place] = step
        seen.update(value.keys)
    return list(steps.values())


def wrong_values(
    values: Sequence[Value], case: WorkedCase, flow: Flow, sign: Step = ()
) -> list[Value]:
    """In order, the kept values that no right answer has, or that are a mistake's sign. One that
    leads to a later step is left out, since it is only another way there."""
    right, seen = set(case.right), set(case.given)
    wrong: list[Value] = []
    for value in values:
        step, keys = new_step(value, seen), value.keys
        if wrong and step and right.issuperset(step):
            sources = flow.feeding(value.place)
            wrong = [other for other in wrong if flow.expressions[other.place].line not in sources]
        if flow.expressions[value.place].is_kept and (has(value, sign) or not right >= {*keys}):
            wrong.append(value)
        seen.update(right.intersection(keys))
    return wrong


def has(value: Value, step: Step) -> bool:
    return bool(step) and set(step) <= set(value.keys)


@dataclass
class Work:
    """An answer's values on each of the worked cases."""

    cases: Sequence[WorkedCase]
    values: list[list[Value]]
    flow: Flow

    def __post_init__(self) -> None:
        flow = self.flow
        self.values = [[v for v in own if v.place in flow.expressions] for own in self.values]
        self.keys = [keys_of(v for v in own if flow.is_live(v.place)) for own in self.values]

    def count(self, steps: Sequence[Sequence[Step]]) -> tuple[float, float]:
        """Of one known answer's steps on each case, the mean number found, and the mean number.

        Steps of one case that turn up on another do so by chance, and as many are taken off. So
        a flood of guessed numbers gains nothing.
        """
        found = 0.0
        for position, own in enumerate(steps):
            counts = [sum(map(keys.issuperset, own)) for keys in self.keys]
            right = counts.pop(position)
            found += right - sum(counts) / max(len(counts), 1)
        return found / len(steps), sum(map(len, steps)) / len(steps)

    @property
    def counts(self) -> list[tuple[float, float]]:
        """For each known answer. A mistake's steps let us see past that mistake."""
        return [self.count(steps) for steps in zip(*(c.solutions + c.mistakes for c in self.cases))]

    @cached_property
    def right_steps(self) -> float:
        """The most that it has of any right answer's."""
        answers = zip(*(case.solutions for case in self.cases))
        return max((self.count(steps)[0] for steps in answers), default=0)

    @cached_property
    def suspect_lines(self) -> list[Line]:
        """Those where values go wrong, the earliest on the most cases first."""
        votes = Counter[Line]()
        for own, case in zip(self.values, self.cases):
            places = (value.place for value in wrong_values(own, case, self.flow))
            lines = map(self.flow.origin, filter(self.flow.is_live, places))
            for position, line in enumerate(dict.fromkeys(lines)):
                votes[line] += max(4 - position, 1)
        return [line for line, _ in votes.most_common()]

    def with_source(self, lines: list[Line]) -> list[Line]:
        """The first may have been handed a value that is right, but for something else."""
        sources = (self.flow.last_to_set(self.flow.reads[line], line) for line in lines[:1])
        return [*lines, *filter(None, sources)]

    @cached_property
    def sound_lines(self) -> set[Line]:
        """Those that work out values, none of them wrong."""
        lines = {self.flow.expressions[value.place].line for own in self.values for value in own}
        return lines - {*self.suspect_lines}

    def line_of_mistake(self, mistake: int, must_be_placed: bool = False) -> Line | None:
        """Where it keeps a known mistake's sign, if it does on most of the cases that have one."""
        lines: list[Line | None] = []
        for own, case in zip(self.values, self.cases):
            sign = case.signs[mistake]
            if sign.step and (sign.is_placed or not must_be_placed):
                wrong = wrong_values(own, case, self.flow, sign.step)
                places = (value.place for value in wrong if has(value, sign.step))
                lines.append(next(map(self.flow.origin, places), None))
        found = Counter(filter(None, lines))
        return found.most_common(1)[0][0] if found.total() > len(lines) / 2 else None
