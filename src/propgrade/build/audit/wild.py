"""Results that are wild but of the right form. None of them may make a property itself raise."""

import re
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from propgrade.author.exercise import Exercise
from propgrade.kit.subjects import Invoke
from propgrade.kit.tables import is_pandas_table


def wild_answers(exercise: Exercise) -> Iterator[tuple[str, Invoke]]:
    changes: dict[str, Callable[[Any], Any]] = {
        "a negated result": np.negative,
        "a result of zeros": lambda part: np.multiply(part, 0),
        "a far shifted result": lambda part: np.add(part, 10**6),
        "a huge result": lambda part: np.multiply(part, 1e200),
        "a shortened result": shortened,
    }
    if re.search("DataFrame|Series", repr(exercise.form)):
        changes["a table of missing values"] = for_tables(lambda t: t.where(t.isna()))
        changes["a table without its index"] = for_tables(lambda t: t.reset_index(drop=True))
        changes["a table without its first column"] = for_tables(lambda t: t.T.iloc[1:].T)
    return ((name, exercise.distorted(change)) for name, change in changes.items())


def shortened(part: Any) -> Any:
    return part[:-1] if isinstance(part, list | tuple) or np.ndim(part) else part


def for_tables(change: Callable[[Any], Any]) -> Callable[[Any], Any]:
    return lambda part: change(part) if is_pandas_table(part) else part
