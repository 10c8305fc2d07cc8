"""Answers that do no work of their own, and results that are wild but of the right form."""

import inspect
import itertools
import textwrap
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from propgrade.author.exercise import Exercise
from propgrade.grading.stand_ins import foundations
from propgrade.grading.suite import Suite
from propgrade.kit.trial import Invoke, call_here

Named = tuple[str, Invoke]


def answer(function: Callable[..., Any]) -> Invoke:
    return call_here(function, lambda file: False)


def filled(exercise: Exercise, value: float, echo: bool = False) -> Callable[..., Any]:
    """Fills the declared form with one value; with `echo`, with arguments wherever they fit."""

    def function(*args: Any, **kwargs: Any) -> Any:
        fields = []
        for shape in exercise.form.shapes(*args, **kwargs):
            fits = [a for a in args if echo and shape and getattr(a, "shape", None) == shape]
            fields.append(fits[-1] if fits else np.full([n or 0 for n in shape], value))
        return tuple(fields) if len(fields) > 1 else fields[0]

    return function


def trivial_answers(suite: Suite) -> Iterator[Named]:
    """None of these may earn a mark."""
    exercise = suite.exercise

    def stub(*args: Any, **kwargs: Any) -> Any:
        raise NotImplementedError

    def constant(result: Any) -> Invoke:
        return answer(lambda *args, **kwargs: result)

    def argument(position: int) -> Invoke:
        return answer(lambda *args, **kwargs: [*args, *kwargs.values()][position])

    yield "the untouched stub", answer(stub)
    yield "returning None", constant(None)
    for value in 0, 1:
        yield f"returning all {value}s", answer(filled(exercise, value))
        yield f"returning its arguments and {value}s", answer(filled(exercise, value, echo=True))
    for position, name in enumerate(inspect.signature(exercise.reference).parameters):
        yield f"returning {name}", argument(position)
    for law, cases in zip(exercise.laws, suite.cases):
        suite.try_case(law, model := exercise.model(), cases[0].values)
        yield f"the constant that starts {law.name}", constant(model.calls[0].result)


def wild(exercise: Exercise) -> Iterator[Named]:
    """None of these may make a property itself raise."""

    def distorted(change: Callable[[Any], Any]) -> Invoke:
        def apply(result: Any) -> Any:
            if isinstance(result, tuple) and len(exercise.form.fields) > 1:
                return tuple(part if isinstance(part, bool) else change(part) for part in result)
            return change(result)

        return answer(lambda *args, **kwargs: apply(exercise.reference(*args, **kwargs)))

    yield "a negated result", distorted(np.negative)
    yield "a result of zeros", distorted(lambda part: np.multiply(part, 0))
    yield "a far shifted result", distorted(lambda part: np.add(part, 10**6))
    yield "a huge result", distorted(lambda part: np.multiply(part, 1e200))
    yield "a shortened result", distorted(lambda part: part[:-1] if np.ndim(part) else part)


def delegates(exercise: Exercise) -> Iterator[tuple[str, str]]:
    """Answers that only hand their arguments, in some order, to a stand-in."""
    names = list(inspect.signature(exercise.reference).parameters)
    for base in foundations(exercise):
        parameters = inspect.signature(base.reference).parameters.values()
        required = sum(p.default is p.empty for p in parameters)
        counts = range(required, min(len(parameters), len(names)) + 1)
        orders = [order for n in counts for order in itertools.combinations(names, n)]
        orders += itertools.islice(itertools.permutations(names, required), 24)
        parts = [f"[{i}]" for i in range(len(base.form.fields)) if len(base.form.fields) > 1]
        for order, part in itertools.product(list(dict.fromkeys(orders))[:40], ["", *parts]):
            call = f"{base.name}({', '.join(order)}){part}"
            yield call, f"def {exercise.name}({exercise.form.parameters}):\n    return {call}"


def unrepairable(exercise: Exercise, solution: str) -> Iterator[tuple[str, str]]:
    """The sources of answers that may earn nothing by repair, however close to right they are."""
    header = f"def {exercise.name}({exercise.form.parameters}):\n    "
    names = list(inspect.signature(exercise.reference).parameters)
    yield "the stub", f"{header}raise NotImplementedError()"
    yield "a constant", f"{header}return 0"
    for name in names:
        yield f"returning {name}", f"{header}return {name}"
    right = textwrap.indent(solution.replace(f"{exercise.name}(", "right("), "    ").lstrip()
    guesses = (
        f"[np.size({names[0] if names else 0}), right({', '.join(f'{n}={n}' for n in names)})]"
    )
    yield "a list of guesses", f"{header}{right}\n    return {guesses}[0]"
