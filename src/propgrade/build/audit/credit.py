"""Checks that partial credit cannot be had without work, nor raised by a further bug."""

import ast
import itertools
import re
from collections.abc import Iterator

from propgrade.author.exercise import Exercise
from propgrade.build.reference_runner import ReferenceRunner
from propgrade.grading.credit import examine
from propgrade.grading.diagnosis import diagnose
from propgrade.grading.own_code import OwnCode
from propgrade.grading.repair.search import QUICK
from propgrade.grading.repair.source import Source
from propgrade.grading.suite import Suite
from propgrade.model.bundle.contents import HEADROOM, BundledExercise

ONE_EDIT = 0.65  # any share would do
FILLER = "np.mean({0}, axis=0)", "{0} - np.mean({0}, axis=0)", "{0}.T @ {0}", "np.sum({0} ** 2)"
PAIRED_FILLER = "{0} @ {1}", "{0} * {1}", "{0} - {1}"


def credit_for(
    runner: ReferenceRunner, suite: Suite, bundled: BundledExercise, source: str
) -> tuple[float, bool]:
    """The share that an answer is credited with, and whether an author set it by a `worth`."""
    function = runner.load(suite.exercise, source, bundled.budget / HEADROOM)
    if (marks := suite.mark(function)).is_full:
        return 0, False
    named = diagnose(suite, function, marks, bundled.fingerprints)
    code = OwnCode(suite.exercise.name, [Source(source)], {"np", *runner.solutions})
    evidence = examine(suite, bundled, function, code, marks, named, QUICK)
    function.try_out([], None)
    return evidence.share(ONE_EDIT), evidence.worth is not None


def idle_sources(exercise: Exercise) -> Iterator[tuple[str, str]]:
    yield from exercise.idle_sources()
    definition = ast.parse(exercise.source()).body[-1]
    if isinstance(definition, ast.FunctionDef):
        yield "filler", filler(definition)
        yield "half of the reference with `return 0`", fragment(definition)
    for name, other in exercise.exercises.items():
        if other.has_code and other is not exercise:
            yield f"the solution of {name}", re.sub(rf"\b{name}\b", exercise.name, other.source())


def filler(definition: ast.FunctionDef) -> str:
    """Commonplace values of the arguments, all of which reach the result."""
    names = [argument.arg for argument in definition.args.args]
    values = [form.format(name) for name in names for form in FILLER]
    values += [
        f.format(*pair) for pair in itertools.combinations(names[:3], 2) for f in PAIRED_FILLER
    ]
    tries = (f"try: total += np.sum({value})\nexcept Exception: pass" for value in values)
    return with_body(definition, ast.parse("\n".join(["total = 0", *tries, "return total"])).body)


def fragment(definition: ast.FunctionDef) -> str:
    """Of a two-line function, the first line would be all of the work."""
    body = definition.body
    half = body[: len(body) // 2] if len(body) > 2 else []
    work = itertools.takewhile(lambda line: not returns_a_value(line), half)
    return with_body(definition, [*work, ast.Return(ast.Constant(0))])


def returns_a_value(statement: ast.stmt) -> bool:
    is_helper = isinstance(statement, ast.FunctionDef)
    return not is_helper and any(isinstance(node, ast.Return) for node in ast.walk(statement))


def with_body(definition: ast.FunctionDef, body: list[ast.stmt]) -> str:
    lines = (line for statement in body for line in ast.unparse(statement).split("\n"))
    return "\n    ".join([f"def {definition.name}({ast.unparse(definition.args)}):", *lines])


def with_a_typo(source: str) -> str | None:
    """The first use of a variable is misspelt."""
    own = Source(source)
    uses = (n for n in own.parents if own.is_variable(n) and isinstance(n.ctx, ast.Load))
    if not (use := next(uses, None)):
        return None
    _, end = own.span(use)
    return f"{own.bytes[:end].decode()}_{own.bytes[end:].decode()}"
