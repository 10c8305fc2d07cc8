"""Runs plain tests beside the student's code: once for the marks, and then as often as it takes
to find the call that fails, and a repair."""

import ast
import contextlib
import hashlib
import reprlib
import sys
import warnings
from collections.abc import Callable
from functools import lru_cache
from types import CodeType, FrameType
from typing import Any

import numpy as np

from propgrade.grading.sandbox.channel import printable
from propgrade.grading.sandbox.inside.obstacles import is_theirs
from propgrade.grading.sandbox.inside.shell import Shell, credit_of
from propgrade.kit.pasting import as_code
from propgrade.kit.plain_tests import run_plain_test
from propgrade.kit.tables import is_pandas_table

MOST_TEXT = 100_000
MOST_CALLS = 100
MOST_VALUES = 20_000  # in a result that is compared
MOST_WRITTEN = 400  # values in an argument that is written out in full
TRIED = "<tried>"  # the file name of the code that a try runs

Shown = tuple[str, str]  # a value in words, and its digest if it can be compared


class TooLong(BaseException):
    pass


class Tester:
    def __init__(self, shell: Shell) -> None:
        self.shell, self.variables = shell, shell.user_ns

    def run(self, style: str, source: str) -> tuple[str, str]:
        """Gives what `run_plain_test` does. An error is told as a cell's is."""
        try:
            everything, values = run_plain_test(style, source, self.variables)
        except BaseException:
            self.shell.showtraceback()
            return "", ""
        return printable(everything[:MOST_TEXT]), printable(values[:MOST_TEXT])

    def seed(self, source: str) -> None:
        with contextlib.suppress(Exception):
            exec(compiled(source, "exec"), self.variables)

    def attempt(
        self,
        code: list[str],
        tests: list[tuple[str, str]],
        probes: list[str],
        watched: list[str],
        lines: int,
    ) -> dict[str, Any]:
        """Runs some statements, then tests up to the first error, then works out the probes.
        The notebook's names then get their old values back."""
        before, tracer = dict(self.variables), Tracer(lines, self.variables)
        outcomes: list[tuple[str, str, float | None]] = []
        values: list[Shown] = []
        finished = 0
        with warnings.catch_warnings(action="ignore"), contextlib.suppress(BaseException):
            for statement in code:
                with contextlib.suppress(Exception):
                    tracer.run(exec, compiled(statement, "exec"), self.variables)
                    finished += 1
            tracer.watch([(name, self.variables.get(name)) for name in watched])
            for style, source in tests:
                outcomes.append(tracer.run(self.outcome, style, source))
            values += (self.probe(tracer, probe) for probe in probes)
        self.variables.clear()
        self.variables.update(before)
        return {
            "outcomes": outcomes,
            "values": values,
            "calls": tracer.calls,
            "lines": lines - tracer.lines_left,
            "errors": len(code) - finished,
        }

    def outcome(self, style: str, source: str) -> tuple[str, str, float | None]:
        if style != "cell":
            everything, values = run_plain_test(style, source, self.variables)
            return printable(everything[:MOST_TEXT]), printable(values[:MOST_TEXT]), None
        statements, last = compiled_cell(self.shell.transform_cell(source))
        exec(statements, self.variables)
        return "", "", credit_of(eval(last, self.variables))

    def probe(self, tracer: "Tracer", expression: str) -> Shown:
        namespace = self.variables | {"np": np, "pd": sys.modules.get("pandas")}
        try:
            return shown(tracer.run(eval, compiled(expression, "eval"), namespace))
        except Exception:
            return "", ""


@lru_cache(maxsize=512)
def compiled(source: str, mode: str) -> CodeType:
    code: CodeType = compile(source, TRIED, mode)
    return code


@lru_cache(maxsize=16)
def compiled_cell(source: str) -> tuple[CodeType, CodeType]:
    """Its statements, and the expression in which it ends."""
    tree = ast.parse(source)
    last: ast.expr = ast.Constant(None, lineno=1, col_offset=0)
    if tree.body and isinstance(end := tree.body[-1], ast.Expr) and source.rstrip()[-1] != ";":
        last, tree.body = end.value, tree.body[:-1]
    return compile(tree, TRIED, "exec"), compile(ast.Expression(last), TRIED, "eval")


class Tracer:
    """Counts the notebook's lines, so that a hang is cheap. Notes the calls to some functions."""

    def __init__(self, lines: int, variables: dict[str, Any]) -> None:
        self.lines_left, self.variables = lines, variables
        self.watched: dict[CodeType, str] = {}
        self.calls: list[tuple[str, str, str]] = []  # each with its result, as `Shown`
        self.calling: FrameType | None = None
        self.has_raised = False

    def watch(self, functions: list[tuple[str, Any]]) -> None:
        self.watched = {f.__code__: name for name, f in functions if hasattr(f, "__code__")}

    def run(self, function: Callable[..., Any], *args: Any) -> Any:
        sys.settrace(self.enter)
        try:
            return function(*args)
        finally:
            sys.settrace(None)

    def enter(self, frame: FrameType, *_: Any) -> Any:
        code = frame.f_code
        if code in self.watched and not self.calling and len(self.calls) < MOST_CALLS:
            self.calling = frame
            self.calls.append((call_in(frame, self.watched[code], self.variables), "", ""))
        return self.step if code.co_filename == TRIED or is_theirs(code.co_filename) else None

    def step(self, frame: FrameType, event: str, value: Any) -> Any:
        if event == "line":
            self.lines_left -= 1
            if self.lines_left < 0:
                raise TooLong
        if frame is self.calling:
            if event == "return":
                self.calling = None
                if not self.has_raised:
                    self.calls[-1] = (self.calls[-1][0], *shown(value))
            self.has_raised = event == "exception"
        return self.step


def call_in(frame: FrameType, name: str, variables: dict[str, Any]) -> str:
    """The call that has just begun. A large argument goes by its name in the notebook."""

    def argument(value: Any) -> str:
        names = (key for key, held in variables.items() if held is value and key[0] != "_")
        text = written(value)
        return next(names, text) if text.startswith("<") or "..." in text else text

    code, given = frame.f_code, frame.f_locals
    parameters = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
    arguments = [argument(given[each]) for each in parameters[: code.co_argcount]]
    if code.co_flags & 4:  # *args
        arguments += map(argument, given[code.co_varnames[len(parameters)]])
    arguments += [f"{each}={argument(given[each])}" for each in parameters[code.co_argcount :]]
    return printable(f"{name}({', '.join(arguments)})")


def written(value: Any) -> str:
    """As code, if it is small and plain."""
    try:
        if callable(value) and hasattr(value, "__name__"):
            return str(value.__name__)
        return as_code(value) if flattened(value, MOST_WRITTEN) else brief_repr(value)
    except Exception:
        return f"<{type(value).__name__}>"


def brief_repr(value: Any) -> str:
    if type(shape := getattr(value, "shape", None)) is tuple:
        return f"<{type(value).__name__} of shape {shape}>"
    return f"<{type(value).__name__}>" if " at 0x" in repr(value) else reprlib.repr(value)


def shown(value: Any) -> Shown:
    try:
        parts = None if value is None else flattened(value, MOST_VALUES)
    except Exception:
        parts = None
    digest = hashlib.md5(ascii(parts).encode()).hexdigest() if parts else ""
    return printable(written(value)[:2000]), digest


def flattened(value: Any, most: int) -> list[str] | None:
    """Plain data as words, with numbers to six digits. None if it is large, or is not plain."""
    parts, pending = list[str](), [value]
    while pending:
        value = pending.pop()
        if isinstance(value, np.ndarray | np.generic) or is_pandas_table(value):
            if value.size > most:
                return None
            value = table_parts(value) if is_pandas_table(value) else value.tolist()
        if isinstance(value, dict):
            value = [*sorted(value.items(), key=lambda item: repr(item[0]))]
        elif isinstance(value, set | frozenset):
            value = sorted(value, key=repr)
        if isinstance(value, list | tuple):
            parts.append(f"{len(value)} of")
            pending += value[: most + 1]
        elif isinstance(value, float):
            parts.append(f"{round(value, 10) + 0.0:.6g}")
        elif value is None or isinstance(value, int | str | bytes | complex):
            parts.append(repr(value))
        else:
            return None
        if len(parts) + len(pending) > most:
            return None
    return parts


def table_parts(table: Any) -> list[Any]:
    labels = [list(map(str, axis)) for axis in table.axes]
    cells = table.to_numpy().ravel().tolist()
    return [labels, [cell if isinstance(cell, int | float) else str(cell) for cell in cells]]
