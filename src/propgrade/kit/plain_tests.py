"""Runs a master's tests that are not cells. A student's check and grading share this code."""

import ast
import contextlib
import inspect
import io
import os
import re
import sys
import textwrap
from functools import lru_cache
from types import CodeType
from typing import Any

NUMPY_SCALAR = re.compile(r"\bnp\.(?:(True|False)_|(?:u?int|float|str_)\d*\(([^()]*)\))")
PUBLIC_TESTS: dict[str, list[dict[str, Any]]] = {}  # by question; the support file fills it


@lru_cache(maxsize=256)
def compiled_test(source: str) -> list[CodeType]:
    """As at Python's prompt, where each expression shows its value."""
    statements = ast.parse(source).body
    return [compile(ast.Interactive([node]), "<test>", "single") for node in statements]


def run_plain_test(style: str, source: str, variables: dict[str, Any]) -> tuple[str, str]:
    """Gives all that it printed and showed, and apart from that the values that it showed."""
    output, values = io.StringIO(), []

    def show_value(value: Any) -> None:
        if value is not None:
            values.append(f"{value!r}\n")
            output.write(values[-1])

    namespace = dict(variables) if style == "doctest" else {}
    usual_hook, sys.displayhook = sys.displayhook, show_value
    try:
        with contextlib.redirect_stdout(output):
            for code in compiled_test(source):
                exec(code, namespace)
            if style == "function":
                call_test_function(next(reversed(namespace.values())), variables)
    finally:
        sys.displayhook = usual_hook
    return ("", "") if style == "function" else (output.getvalue(), "".join(values))


def call_test_function(function: Any, variables: dict[str, Any]) -> None:
    names = inspect.signature(function).parameters
    function(**{name: variables if name == "env" else variables.get(name) for name in names})


def is_expected_text(expected: str, shown: str) -> bool:
    """NumPy 2 shows `np.True_` and `np.float64(0.5)`, where NumPy 1 showed `True` and `0.5`."""
    expected, shown = (NUMPY_SCALAR.sub(r"\1\2", text).rstrip() for text in (expected, shown))
    return expected == shown or (expected, shown) in (("1", "True"), ("0", "False"))


def plain_test_failure(test: dict[str, Any], variables: dict[str, Any]) -> str:
    try:
        everything, values = run_plain_test(test["style"], test["source"], variables)
    except Exception as error:
        return f"It raised {type(error).__name__}: {error}".rstrip(": ")
    shown = everything if test["reads_prints"] else values
    if is_expected_text(test["expected"], shown):
        return ""
    wanted, got = (text.rstrip() or "nothing" for text in (test["expected"], shown))
    return f"Expected: {wanted}\nGot: {got}"


def run_tests(name: str) -> None:
    """Runs a question's public tests. Grading may also run hidden ones."""
    if "NBGRADER_EXECUTION" in os.environ:
        return
    variables, tests, passed = sys._getframe(1).f_globals, PUBLIC_TESTS[name], 0
    for test in tests:
        if failure := plain_test_failure(test, variables):
            details = [test["source"], failure, test["failure_message"]]
            print(
                "✗ This test fails:", textwrap.indent("\n".join(details).rstrip(), "    "), sep="\n"
            )
        else:
            passed += 1
            if test["success_message"]:
                print(f"✓ {test['success_message']}")
    print(f"{name}: {passed} of {len(tests)} public tests passed.")
