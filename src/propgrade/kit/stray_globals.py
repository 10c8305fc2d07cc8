"""Notices a variable of the notebook that a function uses in place of an argument."""

import dis
import inspect
from collections.abc import Collection, Iterator
from types import CodeType, FunctionType
from typing import Any

import numpy as np


def stray_globals(function: Any, lessons: Collection[str], has_failed: bool) -> list[str]:
    """A note on each of the lesson's variables that the function or a helper reads.

    A variable of the student's own may be a constant, so it is named only if the function has
    failed, and leaves an argument unused or reads an array.
    """
    notes = []
    pending = (
        [*vars(function).values()] if isinstance(function, type) else [inspect.unwrap(function)]
    )
    for reader in pending:
        if not isinstance(reader, FunctionType):
            continue
        code, notebook = reader.__code__, reader.__globals__
        steps = list(instructions_in(code))
        arguments = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
        read = {name for op, name in steps if "LOAD_FAST" in op or op == "LOAD_DEREF"}
        unused = [name for name in arguments if name not in read and name != "self"]
        for name in dict.fromkeys(name for op, name in steps if op == "LOAD_GLOBAL"):
            value = notebook.get(name)
            if getattr(value, "__globals__", None) is notebook and value not in pending:
                pending.append(value)
            if callable(value) or inspect.ismodule(value):
                continue
            is_suspect = value is not None and (unused or isinstance(value, np.ndarray | list))
            if name in lessons or (has_failed and is_suspect):
                meant = [other for other in unused if other.lower() == name.lower()] or unused
                guess = f" Did you mean {' or '.join(meant)}?" if meant else ""
                notes.append(
                    f"{reader.__name__} uses {name}, which is a variable of the notebook and not "
                    f"one of its arguments.{guess}"
                )
    return notes[:3]


def instructions_in(code: CodeType) -> Iterator[tuple[str, Any]]:
    """Each operation with each name that it takes; those of inner functions too."""
    for step in dis.get_instructions(code):
        if isinstance(step.argval, CodeType):
            yield from instructions_in(step.argval)
        for name in step.argval if isinstance(step.argval, tuple) else [step.argval]:
            yield step.opname, name
