"""A function that students write."""

import inspect
import itertools
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from hypothesis.strategies import SearchStrategy

from propgrade.author import laws
from propgrade.author.exercise import Exercise, KnownAnswer, as_answer
from propgrade.author.forms import named, parameters_of
from propgrade.author.markers import BEGIN, END, has_markers, with_regions
from propgrade.author.rewriting import (
    UNSOLVED,
    as_docstring,
    indented,
    skeleton_of,
    task_of,
    with_helpers_inside,
)
from propgrade.author.task import foundations
from propgrade.kit.forms import Form
from propgrade.kit.subjects import Invoke
from propgrade.kit.trial import Case


class FunctionExercise(Exercise):
    """As source, it has its helpers inside, so that any mix of answers can share a notebook."""

    is_single_call = True

    def form_of(self, reference: Any, returns: str | Mapping[str, str], may_be_none: bool) -> Form:
        return Form(parameters_of(reference), named(str(returns)), may_be_none)

    def add_usual_laws(self, given: SearchStrategy[Case], points: float) -> None:
        laws.usual(self, given, points)

    def source(self, answer: KnownAnswer | None = None) -> str:
        pieces = self.pieces(answer)
        return re.sub(rf"(?<![\w.]){pieces[-1].name}(?=\()", self.name, with_helpers_inside(pieces))

    def docstring(self) -> str:
        return as_docstring(task_of(self.reference, self.forbid, self.place))

    def with_docstring(self, source: str) -> str:
        top, _, body = source.partition("\n")
        return "\n".join([top, indented(self.docstring()), body])

    def stub(self) -> str:
        if has_markers((pieces := self.pieces(None))[-1].text):
            return self.with_docstring(with_helpers_inside(skeleton_of(pieces)))
        top = self.source().partition("\n")[0]
        return self.with_docstring(f"{top}\n{indented(UNSOLVED)}")

    def solution_cell(self) -> str:
        if has_markers((pieces := self.pieces(None))[-1].text):
            marked = [replace(piece, text=with_regions(piece.text)) for piece in pieces]
            return self.with_docstring(with_helpers_inside(marked))
        top, _, body = self.source().partition("\n")
        return self.with_docstring("\n".join([top, indented(BEGIN), body, indented(END)]))

    @property
    def parameters(self) -> list[str]:
        return list(inspect.signature(self.reference).parameters)

    def with_body(self, *lines: str) -> str:
        return f"def {self.name}({self.form.parameters}):\n{indented(*lines)}"

    def idle_answers(self, first_results: Mapping[str, Any]) -> Iterator[tuple[str, Invoke]]:
        yield "returning None", constant(None)
        for value in 0, 1:
            yield f"returning all {value}s", filled(self.form, value, echo=False)
            yield f"returning its arguments and {value}s", filled(self.form, value, echo=True)
        for position, name in enumerate(self.parameters):
            yield f"returning {name}", argument(position)
        for law, result in first_results.items():
            yield f"the constant that starts {law}", constant(result)

    def idle_sources(self) -> Iterator[tuple[str, str]]:
        yield from super().idle_sources()
        yield "a constant", self.with_body("return 0")
        for name in self.parameters:
            yield f"returning {name}", self.with_body(f"return {name}")
        right = self.source().replace(f"{self.name}(", "right(")
        first = next(iter(self.parameters), 0)
        arguments = ", ".join(f"{name}={name}" for name in self.parameters)
        guesses = f"return [np.size({first}), right({arguments})][0]"
        yield "a list of guesses", self.with_body(right, guesses)

    def delegating_sources(self) -> Iterator[tuple[str, str]]:
        for base in foundations(self.builds_on):
            for call in calls_to(base, self.parameters) if base.is_single_call else ():
                yield call, self.with_body(f"return {call}")


def constant(result: Any) -> Invoke:
    return as_answer(lambda *args, **kwargs: result)


def argument(position: int) -> Invoke:
    return as_answer(lambda *args, **kwargs: [*args, *kwargs.values()][position])


def filled(form: Form, value: float, echo: bool) -> Invoke:
    """Fills the form with one value; with `echo`, with arguments wherever they fit."""

    def function(*args: Any, **kwargs: Any) -> Any:
        fields = []
        for shape in form.shapes(*args, **kwargs):
            fits = [a for a in args if echo and shape and getattr(a, "shape", None) == shape]
            fields.append(fits[-1] if fits else np.full([n or 0 for n in shape], value))
        return tuple(fields) if len(fields) > 1 else fields[0]

    return as_answer(function)


def calls_to(base: Exercise, names: list[str]) -> Iterator[str]:
    """With some of these names as arguments, in some order; for the whole result, or one part."""
    parameters = inspect.signature(base.reference).parameters.values()
    required = sum(p.default is p.empty for p in parameters)
    counts = range(required, min(len(parameters), len(names)) + 1)
    orders = [order for count in counts for order in itertools.combinations(names, count)]
    orders += itertools.islice(itertools.permutations(names, required), 24)
    for order in list(dict.fromkeys(orders))[:40]:
        yield (call := f"{base.name}({', '.join(order)})")
        if len(base.form.fields) > 1:
            yield from (f"{call}[{part}]" for part in range(len(base.form.fields)))
