"""The tests of an otter question, and their points."""

import ast
import math
import re
from typing import Any

from propgrade.author.masters.master import Master, SavedCell
from propgrade.author.masters.otter_blocks import Question, yaml_in
from propgrade.model.bundle.contents import PlainTest
from propgrade.model.errors import Problem
from propgrade.model.submission.outputs import text_of

TEST_CONFIG = re.compile(
    r"(?is)\s*(?:\w\s*=\s*)?[\"']{1,3}\s*#\s*BEGIN\s*TEST\s*CONFIG[^\n]*\n(.*?)"
    r"[\"']{1,3};?\s*#\s*END\s*TEST\s*CONFIG[^\n]*\n?"
)
HIDDEN = re.compile(r"(?i)\s*#.*\bhidden\b")
TEST_KEYS = {"name", "points", "hidden", "success_message", "failure_message"}


def tests_of(master: Master, question: Question, name: str, is_doctest: bool) -> list[PlainTest]:
    tests, prices = list[PlainTest](), []
    for cell in question.block("tests"):
        if cell.kind != "code" or not cell.source.strip():
            master.note(cell, "it is left out: a TESTS block holds only cells with code.")
            continue
        config, source = split_config(cell)
        if unknown := sorted(map(str, config.keys() - TEST_KEYS)):
            master.note(cell, f"a test has no setting `{unknown[0]}`, so that is not used.")
        test = PlainTest(f"{name}-{len(tests) + 1}", "doctest", source, 0.0)
        test.is_hidden = bool(config.get("hidden", HIDDEN.match(cell.first_line)))
        test.success_message = str(config.get("success_message") or "")
        test.failure_message = str(config.get("failure_message") or "")
        test.cell_number = cell.place.line
        if is_doctest:
            test.expected = saved_text(cell)
        else:
            test.style, test.source = "function", function_in(cell, source)
        tests.append(test)
        prices.append(amount(cell, config.get("points")))
    expects_prints = any(map(printed_text, question.block("tests")))
    for test, points in zip(tests, shared_out(question, prices)):
        test.points, test.reads_prints = points, expects_prints
    return tests


def split_config(cell: SavedCell) -> tuple[dict[str, Any], str]:
    """A test's settings, and its code."""
    source = cell.source.lstrip("\n")
    if HIDDEN.match(source):
        source = source.partition("\n")[2]
    found = TEST_CONFIG.match(source)
    source = source[found.end() :] if found else source
    try:
        ast.parse(source)
    except SyntaxError as error:
        raise Problem(f"{cell.place}: this test is not Python: {error.msg}.") from None
    return yaml_in(cell, found[1]) if found else {}, source.strip("\n")


def function_in(cell: SavedCell, source: str) -> str:
    """The call that may follow it is only for the author's own runs."""
    statements = ast.parse(source).body
    if not 1 <= len(statements) <= 2 or not isinstance(statements[0], ast.FunctionDef):
        raise Problem(f"{cell.place}: with `ok_format: false`, a test is one function.")
    return ast.unparse(statements[0])


def printed_text(cell: SavedCell) -> str:
    return "".join(text_of(o.get("text")) for o in cell.outputs if o.get("name") == "stdout")


def saved_text(cell: SavedCell) -> str:
    """What it printed, then its value. Warnings and figures are not expected."""
    results = (o for o in cell.outputs if o.get("output_type") == "execute_result")
    return printed_text(cell) + "".join(text_of(o["data"].get("text/plain")) for o in results)


def amount(cell: SavedCell, points: Any) -> float | None:
    if points is None:
        return None
    if type(points) not in (int, float) or not 0 <= points < math.inf:
        raise Problem(f"{cell.place}: points must be a number, and not a negative one.")
    return float(points)


def shared_out(question: Question, prices: list[float | None]) -> list[float]:
    """Tests without a price of their own share what is left of the question's points."""
    cell, given = question.opening, question.config.get("points")
    if isinstance(given, list) and prices:
        if len(given) != len(prices):
            raise Problem(f"{cell.place}: `points` lists {len(given)}, for {len(prices)} tests.")
        prices, given = [amount(cell, points) for points in given], None
    total, priced = total_of(cell, given, len(prices)), sum(filter(None, prices))
    if total is None:
        total = priced or 1.0
    if priced > total + 1e-9:
        raise Problem(f"{cell.place}: its tests are worth {priced:g}, but it has {total:g} points.")
    rest = max(0.0, total - priced) / max(1, prices.count(None))
    return [rest if price is None else price for price in prices]


def total_of(cell: SavedCell, given: Any, tests: int) -> float | None:
    if isinstance(given, dict):
        return tests * (amount(cell, given.get("each", 1)) or 0.0)
    if isinstance(given, list):
        return sum(amount(cell, points) or 0.0 for points in given)
    return amount(cell, given)
