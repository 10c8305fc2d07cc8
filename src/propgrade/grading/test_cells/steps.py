"""Cells and plain tests as the steps of a session, and what a test earns. Imported notebooks and
ordinary nbgrader courses share this."""

import builtins
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import msgspec

from propgrade.grading.sandbox.process import Notes, Sandbox
from propgrade.grading.sandbox.session import Step
from propgrade.grading.statements import statements_in
from propgrade.kit.failures import Stopped
from propgrade.kit.plain_tests import is_expected_text
from propgrade.model.bundle.contents import PlainTest
from propgrade.model.holds import Obstacle, Reason
from propgrade.model.submission.outputs import Output

# Loaded once for the class where the instructor's notebook imports them. They start no thread.
PRELOADED = (
    *("ipywidgets", "matplotlib", "networkx", "numpy", "pandas", "PIL", "scipy", "seaborn"),
    *("sklearn", "statsmodels", "sympy"),
)
DRAWING = (  # with all that `%matplotlib inline` loads
    *("matplotlib.pyplot", "matplotlib_inline.backend_inline", "IPython.core.pylabtools"),
    *("IPython.core.magics.pylab", "IPython.core.magics.execution"),
)


@dataclass(eq=False, kw_only=True)
class TestStep(Step):
    __test__ = False
    test: PlainTest
    is_test: bool = True

    def run(self, sandbox: Sandbox, skipped: Sequence[int]) -> Notes:
        """Any test but a cell gets one output: the text to compare with what is expected."""
        if self.test.style == "cell":
            return super().run(sandbox, skipped)
        notes = sandbox.notes = Notes()
        sandbox.meter.allow(self.seconds, 2)
        try:
            reply = sandbox.command("tester.run", self.test.style, self.source)
            notes.outputs = [Output("text", compared(self.test, *msgspec.convert(reply, Texts)))]
        except Stopped as stop:
            notes.stopped = str(stop)
        except msgspec.ValidationError:
            notes.stopped = str(sandbox.stop_for_garbling())
        sandbox.notes = Notes()
        return notes

    def share(self, notes: Notes) -> float:
        """Of the test's points."""
        text = notes.outputs[0].text if notes.outputs else ""
        return 0.0 if notes.failure else share_of(self.test, text, notes.credit)

    def points(self, notes: Notes) -> float:
        share = self.share(notes)
        return self.test.points if share == 1 else round(share * self.test.points, 12)


Texts = tuple[str, str]


def step_for(test: PlainTest, seconds: float, shows: bool = False) -> TestStep:
    return TestStep(test.source, seconds, libraries_in([test.source]), shows=shows, test=test)


def compared(test: PlainTest, everything: str, values: str) -> str:
    return everything if test.reads_prints else values


def share_of(test: PlainTest, text: str, credit: float | None) -> float:
    """For a test that raised nothing. A cell is scored as nbgrader does, except that stderr costs
    nothing, and nonsense earns nothing."""
    if test.style != "cell":
        return float(is_expected_text(test.expected, text))
    if credit is None or not test.points:
        return 1.0
    return 0.0 if math.isnan(credit) else min(max(credit / test.points, 0.0), 1.0)


def libraries_in(cells: Iterable[str]) -> list[str]:
    return [name for cell in cells for s in statements_in(cell) for name in s.libraries]


def libraries_to_preload(cells: Iterable[str]) -> list[str]:
    return [name for name in libraries_in(cells) if name.partition(".")[0] in PRELOADED]


def obstacles_to(test: TestStep, ran: Mapping[Step, Notes]) -> Iterator[Obstacle]:
    """Those met by the test, by an earlier cell that it may depend on, or by any shell command."""
    steps = list(ran)[: list(ran).index(test) + 1]
    if not any(ran[step].obstacles for step in steps):
        return
    statements = [(step, s) for step in steps for s in statements_in(step.source)][::-1]
    libraries = {name for _, statement in statements for name in statement.imports}
    lacks_a_name = ran[test].raised == "NameError"
    names = test.test.names if test.test.style == "function" else set()
    needed: set[Step] = {test}
    size = 0
    while size < len(needed) + len(names):
        size = len(needed) + len(names)
        variables = names - libraries - vars(builtins).keys()
        for step, statement in statements:
            may_change = not statement.is_function and statement.reads & variables
            may_bind = statement.binds & names or (statement.may_bind_any and lacks_a_name)
            if step is test or may_bind or may_change:
                needed.add(step)
                names |= statement.reads
    for step in steps:
        yield from (
            o for o in ran[step].obstacles if step in needed or o.reason is Reason.SHELL_COMMAND
        )
