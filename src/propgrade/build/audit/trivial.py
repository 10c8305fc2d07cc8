"""Answers that do no work of their own, and results that are wild but of the right form."""

import inspect
import itertools
import re
import textwrap
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from propgrade.author.exercise import Exercise
from propgrade.build.solutions import Solutions
from propgrade.grading.stand_ins import foundations
from propgrade.grading.suite import Suite
from propgrade.kit.objects import ObjectNumber
from propgrade.kit.subjects import Invoke
from propgrade.kit.tables import is_pandas_table
from propgrade.kit.trial import as_raised, call_here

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
    if exercise.kind == "class":
        yield from idle_classes(exercise)
    elif exercise.kind == "stored":
        yield "None", answer(lambda: None)
    else:
        yield from idle_functions(suite)


def idle_classes(exercise: Exercise) -> Iterator[Named]:
    """Their objects are made and returned as the reference's are, but hold nothing of use."""

    def filled_with(value: int) -> Callable[[Any], Any]:
        return lambda part: np.full_like(part, value) if np.ndim(part) else type(part)(value)

    for value in 0, 1:
        yield f"a class that gives all {value}s", distorted(exercise, filled_with(value))


def idle_functions(suite: Suite) -> Iterator[Named]:
    exercise = suite.exercise

    def constant(result: Any) -> Invoke:
        return answer(lambda *args, **kwargs: result)

    def argument(position: int) -> Invoke:
        return answer(lambda *args, **kwargs: [*args, *kwargs.values()][position])

    yield "returning None", constant(None)
    for value in 0, 1:
        yield f"returning all {value}s", answer(filled(exercise, value))
        yield f"returning its arguments and {value}s", answer(filled(exercise, value, echo=True))
    for position, name in enumerate(inspect.signature(exercise.reference).parameters):
        yield f"returning {name}", argument(position)
    for law, cases in zip(exercise.laws, suite.cases):
        suite.try_case(law, model := exercise.model(), cases[0].values)
        yield f"the constant that starts {law.name}", constant(model.calls[0].result)


def distorted(exercise: Exercise, change: Callable[[Any], Any]) -> Invoke:
    """The reference, with each part of each result changed."""
    invoke, has_fields = exercise.model().invoke, len(exercise.form.fields) > 1

    def apply(result: Any) -> Any:
        if isinstance(result, ObjectNumber):
            return result
        if isinstance(result, tuple) and (has_fields or exercise.kind == "class"):
            return tuple(part if isinstance(part, bool) else change(part) for part in result)
        return result if result is None and exercise.kind == "class" else change(result)

    def changed(args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple[Any, list[int]]:
        result, positions = invoke(args, kwargs)
        try:
            return apply(result), positions
        except Exception as error:
            raise as_raised(error, lambda file: False) from None

    return changed


def wild(exercise: Exercise) -> Iterator[Named]:
    """None of these may make a property itself raise."""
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
    return ((name, distorted(exercise, change)) for name, change in changes.items())


def shortened(part: Any) -> Any:
    return part[:-1] if isinstance(part, list | tuple) or np.ndim(part) else part


def for_tables(change: Callable[[Any], Any]) -> Callable[[Any], Any]:
    return lambda part: change(part) if is_pandas_table(part) else part


def delegates(exercise: Exercise) -> Iterator[tuple[str, str]]:
    """Answers that only hand their arguments, in some order, to a stand-in."""
    if exercise.kind != "function":
        return
    names = list(inspect.signature(exercise.reference).parameters)
    for base in (base for base in foundations(exercise.builds_on) if base.kind == "function"):
        parameters = inspect.signature(base.reference).parameters.values()
        required = sum(p.default is p.empty for p in parameters)
        counts = range(required, min(len(parameters), len(names)) + 1)
        orders = [order for n in counts for order in itertools.combinations(names, n)]
        orders += itertools.islice(itertools.permutations(names, required), 24)
        parts = [f"[{i}]" for i in range(len(base.form.fields)) if len(base.form.fields) > 1]
        for order, part in itertools.product(list(dict.fromkeys(orders))[:40], ["", *parts]):
            call = f"{base.name}({', '.join(order)}){part}"
            yield call, f"def {exercise.name}({exercise.form.parameters}):\n    return {call}"


def unrepairable(exercise: Exercise, solutions: Solutions) -> Iterator[tuple[str, str]]:
    """The sources of answers that may earn nothing by repair, however close to right they are."""
    yield "the stub", solutions.stub()
    if exercise.kind != "function":
        return
    header = f"def {exercise.name}({exercise.form.parameters}):\n    "
    names = list(inspect.signature(exercise.reference).parameters)
    yield "a constant", f"{header}return 0"
    for name in names:
        yield f"returning {name}", f"{header}return {name}"
    right = textwrap.indent(
        solutions.source().replace(f"{exercise.name}(", "right("), "    "
    ).lstrip()
    guesses = (
        f"[np.size({names[0] if names else 0}), right({', '.join(f'{n}={n}' for n in names)})]"
    )
    yield "a list of guesses", f"{header}{right}\n    return {guesses}[0]"
