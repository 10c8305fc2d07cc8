"""Right stand-ins for a student's wrong exercises. They run in a sandbox of their own."""

import contextlib
import re
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import Any

from propgrade.author.exercise import Exercise
from propgrade.kit.forms import as_array
from propgrade.kit.trial import Raised
from propgrade.sandbox.fork_server import ForkServer
from propgrade.sandbox.process import Sandbox
from propgrade.sandbox.session import Session, Step, Workspace


def model_session(server: ForkServer, solutions: Iterable[str]) -> Session:
    source = "\n\n".join(["import numpy as np", *solutions])
    imports = re.findall(r"(?m)^\s*(?:from|import) ([\w.]+)", source)
    return Session(Workspace(server), [Step(source, imports=imports)])


def foundations(exercise: Exercise) -> list[Exercise]:
    """Every exercise that this one builds on, directly or not."""
    found = [deeper for base in exercise.builds_on for deeper in (*foundations(base), base)]
    return list(dict.fromkeys(found))


def as_argument(value: Any) -> Any:
    """A student's own helper may take lists where the model solution takes arrays."""
    if isinstance(value, list):
        with contextlib.suppress(ValueError):
            if (array := as_array(value)).dtype.kind in "biuf":
                return array
    return value


def stand_in(model: Sandbox, name: str) -> Callable[..., Any]:
    @lru_cache(maxsize=256)  # an answer often asks the same thing again
    def ask(request: bytes) -> bytes:
        return model.ask(request)

    def call(*args: Any, **kwargs: Any) -> Any:
        args, kwargs = tuple(map(as_argument, args)), {k: as_argument(v) for k, v in kwargs.items()}
        try:
            return model.outcome_of(ask(model.channel.request(name, args, kwargs)))[0]
        except Raised as error:
            raise Raised(error.kind, error.message) from None  # without the reference's line

    return call


def install(student: Sandbox, models: Session, names: Sequence[str], budget: float) -> None:
    """The model's time counts as the student's."""
    if names:
        model = models.alive()
        model.meter.allow(budget, float("inf"))
        student.meter.helpers.append(model.meter)
        for name in names:
            student.command("define", name, stand_in(model, name))
