"""Records what the solution does in each test cell, for failing answers to be compared with."""

import ast
import random
from typing import Any

from propgrade.grading.test_cells.attempts import MOST_LINES, attempt
from propgrade.grading.test_cells.running import Run
from propgrade.grading.test_cells.script import Check
from propgrade.kit.syntax import parses

VARIED_CALLS = 30
LEAST_VARIED = 5  # calls that no test makes, for a repair of a function to be believed
PROBE_LINES = 5000
MOST_EDITS = 400
SEARCH_SECONDS = 1.0


def record_solution(run: Run, check: Check, functions: set[str]) -> None:
    """`run` stands just before the test cell, in the solved notebook, which has these functions."""
    defined = sorted(check.defined)
    variables = steady_values(run, sorted(check.names.intersection(defined)))
    for test in check.bundled.sound_tests:
        calls = attempt(run, tests=[test], watched=defined).calls
        test.calls = {call.code: call.digest for call in calls}
    made = [call for test in check.bundled.tests for call in test.calls]
    varied = steady_values(run, varied_calls([*filter(parses, made)], functions))
    if not made or len(varied) >= LEAST_VARIED:
        check.bundled.probes = variables | varied


def size_search(run: Run, check: Check) -> None:
    """Works out how many edits there is time for, from one try of the solution."""
    meter, code = run.alive().meter, [s.source for _, s in check.statements_to_try]
    start = meter.spent()
    check.bundled.lines = attempt(run, code=code, tests=check.bundled.sound_tests).lines
    if check.bundled.lines < MOST_LINES / 10:
        check.bundled.most_edits = coarse(SEARCH_SECONDS / max(meter.spent() - start, 1e-4))


def coarse(count: float) -> int:
    """So that the noise of a timing seldom changes the bundle."""
    return next((step for step in (MOST_EDITS, 100, 25) if count >= step), 0)


def steady_values(run: Run, expressions: list[str]) -> dict[str, str]:
    """The digests of those that have a plain value, quickly, and the same one twice."""
    found = {}
    for expression in expressions:
        sandbox = run.alive()
        digests = attempt(run, probes=[expression] * 2, lines=2 * PROBE_LINES).digests
        if not sandbox.alive:
            break
        if len(digests) == 2 and digests[0] == digests[1] != "":
            found[expression] = digests[0]
    return found


def varied_calls(calls: list[str], functions: set[str]) -> list[str]:
    """Calls like these, with other numbers, letters and orders. Signs and shapes are kept."""
    rng, found = random.Random(0), dict[str, None]()
    for _ in range(3 * VARIED_CALLS if calls else 0):
        tree = ast.parse(rng.choice(calls))
        call: Any = tree.body[0]
        part = f"[{rng.randint(0, 9)}::{rng.randint(2, 4)}]"  # of an argument that has a name
        for at, argument in enumerate(call.value.args):
            if isinstance(argument, ast.Name) and argument.id not in functions:
                call.value.args[at] = ast.Name(argument.id + part)
        for node in ast.walk(tree):
            if isinstance(node, ast.Constant) and rng.random() < 0.5:
                node.value = varied_value(node.value, rng)
            elif isinstance(node, ast.List) and rng.random() < 0.3:
                rng.shuffle(node.elts)
        if (text := ast.unparse(tree)) not in calls:
            found[text] = None
    return [*found][:VARIED_CALLS]


def varied_value(value: Any, rng: random.Random) -> Any:
    if type(value) is int:
        return value + rng.choice([1, 1, 2, 3, 5, 8, 13])
    if type(value) is float:
        return round(value * rng.uniform(0.5, 1.5) + rng.uniform(0, 0.3), 3)
    if type(value) is str and value:
        return "".join(rng.choices(value, k=len(value) + rng.randint(0, 1)))
    return value
