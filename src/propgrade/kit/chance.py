"""What a property can say about a distribution.

Each expectation fails a right answer with a probability below FALSE_ALARM, by a bound that holds
for any number of independent draws. So a property may make 10,000 of them, over all its cases,
and still raise a false alarm less than once in a million.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np

from propgrade.kit.wording import show

FALSE_ALARM = 1e-10


def generators(count: int, seed: int = 0) -> list[np.random.Generator]:
    """Independent generators, one for each call: a call gets a copy, and advances none of these."""
    return [np.random.default_rng(seed * count + index) for index in range(count)]


def as_outcome(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    return tuple(map(as_outcome, value)) if isinstance(value, list | tuple) else value


def surprise_at(share: float, chance: float) -> float:
    """By Chernoff's bound, n draws give a share this far out with probability ≤ exp(-n × this)."""
    pairs = (share, chance), (1 - share, 1 - chance)
    return sum(q * math.log(q / p) if p > 0 else math.inf for q, p in pairs if q > 0)


def expect_frequencies(outcomes: Iterable[Any], probabilities: Any, what: str) -> None:
    """Fails if an outcome is impossible, or comes up too often or too seldom.

    `probabilities` maps each outcome to its own, or lists those of 0, 1, 2 and so on.
    """
    pairs = (
        probabilities.items() if isinstance(probabilities, Mapping) else enumerate(probabilities)
    )
    chances = {as_outcome(outcome): float(chance) for outcome, chance in pairs}
    if not math.isclose(sum(chances.values()), 1):
        raise ArithmeticError(f"the probabilities add up to {sum(chances.values())}, not to 1")
    counts = Counter(map(as_outcome, outcomes))
    draws, limit = counts.total(), math.log(2 * len(chances) / FALSE_ALARM)
    for outcome in counts:
        assert chances.get(outcome), f"{what} was {show(outcome)}, which should never happen."
    for outcome, chance in chances.items():
        share = counts[outcome] / draws
        assert draws * surprise_at(share, min(chance, 1.0)) <= limit, (
            f"{what} was {show(outcome)} in {share:.0%} of {draws} draws, "
            f"but its probability should be {chance:.1%}."
        )


def expect_distribution(samples: Any, cdf: Callable[[Any], Any], what: str) -> None:
    """Fails if numbers stray from a continuous distribution, by the Dvoretzky–Kiefer–Wolfowitz
    bound. `cdf` takes an array."""
    values = np.sort(np.ravel(samples))
    assert len(values), f"{what}: nothing was drawn."
    shares, chances = np.arange(len(values) + 1) / len(values), np.asarray(cdf(values))
    gaps = np.maximum(shares[1:] - chances, chances - shares[:-1])
    at = int(gaps.argmax())
    assert gaps[at] <= math.sqrt(math.log(2 / FALSE_ALARM) / (2 * len(values))), (
        f"{what} was below {show(values[at], 4)} in {shares[at]:.0%} of {len(values)} draws, "
        f"but should be with probability {chances[at]:.1%}."
    )
