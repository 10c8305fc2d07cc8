"""Right stand-ins for a student's wrong exercises. They run in a sandbox of their own."""

import contextlib
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any

from propgrade.author.exercise import Exercise
from propgrade.grading.sandbox.fork_server import ForkServer
from propgrade.grading.sandbox.process import Sandbox
from propgrade.grading.sandbox.session import Session, Step, Workspace
from propgrade.kit.failures import Raised
from propgrade.kit.fields import as_array
from propgrade.kit.tensors import differentiable, holds_tensors


def model_session(
    server: ForkServer, solutions: Iterable[str], data: Mapping[str, bytes]
) -> Session:
    source = "\n\n".join(["import numpy as np", *solutions])
    imports = re.findall(r"(?m)^\s*(?:from|import) ([\w.]+)", source)
    return Session(Workspace(server, data), [Step(source, imports=imports)])


def as_argument(value: Any) -> Any:
    """A student's own helper may take lists where the model solution takes arrays."""
    if isinstance(value, list) and not holds_tensors(value):
        with contextlib.suppress(ValueError):
            if (array := as_array(value)).dtype.kind in "biuf":
                return array
    return value


def stand_in(model: Sandbox, exercise: Exercise) -> Callable[..., Any]:
    # An answer often asks a function the same thing again. An object may have changed meanwhile.
    ask = model.ask if exercise.keeps_state else lru_cache(maxsize=256)(model.ask)

    def call(*args: Any, **kwargs: Any) -> Any:
        args, kwargs = tuple(map(as_argument, args)), {k: as_argument(v) for k, v in kwargs.items()}
        try:
            return model.outcome_of(ask(model.channel.request(exercise.target, args, kwargs)))[0]
        except Raised as error:
            raise Raised(error.kind, error.message) from None  # without the reference's line

    return differentiable(call)


def install(student: Sandbox, models: Session, bases: Sequence[Exercise], budget: float) -> None:
    """The model's time counts as the student's."""
    if bases:
        model = models.alive()
        model.meter.allow(budget, float("inf"))
        student.meter.helpers.append(model.meter)
    for base in bases:
        student.command(*base.stand_in_command(stand_in(model, base)))
