"""Draws arguments like those of some known calls, and never wider than they are."""

import itertools
import random
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import Any

import numpy as np
from hypothesis import strategies as st

from propgrade.kit.trial import Case

Position = tuple[Any, ...]  # a parameter's name, then the way to a value within its argument
TRIES = 30
ROMAN_NUMERALS = set("IVXLCDM")


def like(calls: Sequence[Case], fixed: Collection[str] = ()) -> st.SearchStrategy[Case]:
    """Keeps the calls' types, signs, ranges, lengths and alphabets. It also keeps what holds in
    every one of them, such as that a list is sorted, or is as long as another.

    fixed: parameters that only take the values that they have in these calls.
    """
    return st.integers(0, 2**32).map(KnownCalls(calls, fixed).draw)


class KnownCalls:
    def __init__(self, calls: Sequence[Case], fixed: Collection[str] = ()) -> None:
        self.calls, self.fixed = calls, fixed
        self.facts = set.intersection(*map(facts_of, calls))
        self.seen: dict[Position, list[Any]] = defaultdict(list)
        for position, value in itertools.chain(*map(parts_of_call, calls)):
            self.seen[position].append(value)

    def draw(self, seed: int) -> Case:
        rng = random.Random(seed)
        call = rng.choice(self.calls)
        for _ in range(TRIES):
            free = [name for name in call if name not in self.fixed and rng.random() < 0.8]
            case = {**call, **{name: self.varied(call[name], (name,), rng) for name in free}}
            if self.facts <= facts_of(case):
                return case
        return call

    def varied(self, value: Any, position: Position, rng: random.Random) -> Any:
        position = (*position, type(value))
        seen = self.seen[position]
        if isinstance(value, np.ndarray):
            entries = [self.varied(entry, position, rng) for entry in value.ravel().tolist()]
            return np.array(entries, value.dtype).reshape(value.shape)
        if isinstance(value, list) and value:
            length = len(value) if rng.random() < 0.6 else length_like(seen, rng)
            originals = itertools.islice(itertools.cycle(value), length)
            items = [self.varied(item, position, rng) for item in originals]
            return sorted(items) if ("ascends", position) in self.facts else items
        if isinstance(value, tuple):
            return tuple(self.varied(v, (*position, at), rng) for at, v in enumerate(value))
        if isinstance(value, dict):
            return {key: self.varied(v, (*position, key), rng) for key, v in value.items()}
        if isinstance(value, str):
            return text_like(value, seen, rng)
        return number_like(value, seen, rng) if is_number(value) else value


def is_number(value: Any) -> bool:
    return type(value) in (int, float)


def length_like(seen: list[Any], rng: random.Random) -> int:
    return rng.randint(min(map(len, seen)), max(map(len, seen)))


def number_like(value: Any, seen: list[Any], rng: random.Random) -> Any:
    """Of about the same size, so that a slow right answer takes about as long as before."""
    reach = max(10, abs(value) * 3 // 4)
    least, most = max(min(seen), value - reach), min(max(seen), value + reach)
    number = rng.randint(least, most) if type(value) is int else rng.uniform(least, most)
    if (short := round(number, 6)) and least <= short <= most:
        return short
    return number if number or 0 in seen else value


def text_like(text: str, seen: list[str], rng: random.Random) -> str:
    """In prose, only the letters change. A date or a formula has a grammar, so it stays."""
    alphabet = sorted(set("".join(seen)))
    if ROMAN_NUMERALS.issuperset(alphabet):
        return text
    are_names = all(each.isalpha() and each.istitle() for each in seen)
    if "".join(alphabet).isalnum() and not are_names:
        return "".join(rng.choices(alphabet, k=length_like(seen, rng)))
    if any(map(str.isdigit, alphabet)):
        return text
    lower = [letter for letter in alphabet if letter.islower()]
    return "".join(rng.choice(lower) if letter.islower() else letter for letter in text)


def parts_of_call(call: Case) -> Iterator[tuple[Position, Any]]:
    for name, value in call.items():
        yield from parts_of(value, (name,))


def parts_of(value: Any, position: Position = ()) -> Iterator[tuple[Position, Any]]:
    """The value, and all that it holds. The items of a list or an array share one position."""
    position = (*position, type(value))
    yield position, value
    if isinstance(value, list | np.ndarray):
        for item in value if isinstance(value, list) else value.ravel().tolist():
            yield from parts_of(item, position)
    elif isinstance(value, tuple | dict):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from parts_of(item, (*position, key))


def facts_of(call: Case) -> set[tuple[Any, ...]]:
    """All that might be a condition on the arguments, and is true of these."""
    values: dict[Position, list[Any]] = defaultdict(list)
    for position, value in parts_of_call(call):
        values[position].append(value.tolist() if isinstance(value, np.ndarray) else value)
    facts: set[tuple[Any, ...]] = set()
    sizes: dict[Position, list[Any]] = {}
    for position, held in values.items():
        facts |= {(trait, position) for trait in set.intersection(*map(traits_of, held))}
        if isinstance(held[0], list | str):
            sizes[position] = [len(each) for each in held]
        elif is_number(held[0]):
            sizes[position] = held
    for one, other in itertools.product(sizes, repeat=2):
        if max(sizes[one]) <= min(sizes[other]):
            facts.add(("at most", one, other))
        if max(sizes[one]) < min(sizes[other]):
            facts.add(("less", one, other))
    for item, items in itertools.permutations(call, 2):
        if isinstance(call[items], list) and repr(call[item]) in map(repr, call[items]):
            facts.add(("among", item, items))
    return facts


def traits_of(value: Any) -> set[str]:
    traits = {}
    if isinstance(value, str):
        traits["is not zero"] = value != "0"
        traits["has no leading zero"] = value == "0" or not value.startswith("0")
    if isinstance(value, list):
        traits["has no repeats"] = len(set(map(repr, value))) == len(value)
        if all(map(is_number, value)) or all(isinstance(item, str) for item in value):
            traits["ascends"] = value == sorted(value)
            traits["descends"] = value == sorted(value, reverse=True)
        if all(map(is_number, value)):
            traits["sums to 1"] = abs(sum(value) - 1) < 1e-6
            traits["counts from 0"] = set(value) == set(range(len(set(value))))
        elif all(isinstance(item, list) for item in value):
            traits["is symmetric"] = value == [list(column) for column in zip(*value)]
    return {trait for trait, holds in traits.items() if holds}
