"""Records what a lesson's own cells pass to each exercise, for the student's check to try too.

The recorder runs beside the solved lesson. Only arguments are kept, and no result.
"""

import contextlib
from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from propgrade.kit.lesson_calls import holds_integers, suits_the_lesson
from propgrade.kit.pasting import as_call
from propgrade.kit.subjects import Subject
from propgrade.kit.tensors import tensors_in
from propgrade.kit.trial import attempt, call_here

LONGEST_CALL = 12_000  # characters
MOST_CALLS = 6  # of one exercise
TRIES_PER_KIND = 3


class CallRecorder:
    def __init__(self, notebook: dict[str, Any], exercises: Mapping[str, Any]) -> None:
        self.notebook, self.exercises = notebook, exercises
        self.functions: dict[str, Callable[..., Any]] = {}
        self.seen: dict[tuple[str, str], list[str]] = defaultdict(list)  # by exercise and kind
        self.depth = 0

    def start(self) -> None:
        self.functions = {n: self.notebook[n] for n in self.exercises if n in self.notebook}
        self.notebook.update({name: self.recording(name) for name in self.functions})

    def stop(self) -> None:
        self.notebook.update(self.functions)
        self.functions = {}

    def recording(self, name: str) -> Callable[..., Any]:
        function = self.functions[name]

        def record(*args: Any, **kwargs: Any) -> Any:
            if not self.depth:  # how one model solution calls another is a part of it
                self.note(name, args, kwargs)
            self.depth += 1
            try:
                return function(*args, **kwargs)
            finally:
                self.depth -= 1

        return record

    def note(self, name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
        """One call of each kind is enough; with integers, a few, as one may give a whole result."""
        values = [*args, *kwargs.values()]
        calls = self.seen[name, repr([*map(kind_of, values), *kwargs])]
        room = TRIES_PER_KIND if any(map(holds_integers, values)) else 1
        if len(calls) < room and sum(map(size_of, values)) < LONGEST_CALL / 3:
            call = as_call(name, args, kwargs)
            if len(call) <= LONGEST_CALL and call not in calls:
                calls.append(call)

    def __call__(self) -> dict[str, list[str]]:
        """The shortest calls that can be written as code, and on which the model passes."""
        found: dict[str, list[str]] = defaultdict(list)
        for (name, _), calls in self.seen.items():
            found[name] += [call for call in calls if self.passes(name, call)]
        return {name: sorted(calls, key=len)[:MOST_CALLS] for name, calls in found.items() if calls}

    def passes(self, name: str, call: str) -> bool:
        invoke = call_here(self.notebook[name], lambda file: False)
        model = Subject(name, self.exercises[name].form, invoke)
        with contextlib.suppress(Exception):  # an argument such as a function has no code
            return attempt(suits_the_lesson, model, {"call": call}) is None
        return False


def size_of(value: Any) -> int:
    tensors = sum(tensor.numel() for _, tensor in tensors_in(value))
    return int(tensors or np.prod(getattr(value, "shape", 1)))


def kind_of(value: Any) -> object:
    if isinstance(value, np.ndarray):
        return value.dtype.kind, value.ndim, value.size == 0
    return type(value).__name__, holds_integers(value)
