"""A test cell's marks, and what its student is told. No line of a hidden test is ever told."""

import re
from collections.abc import Mapping

from propgrade.grading.sandbox.process import Notes
from propgrade.grading.sandbox.session import Session, Step
from propgrade.grading.test_cells.attempts import MOST_LINES, Call, attempt
from propgrade.grading.test_cells.script import Check
from propgrade.grading.test_cells.steps import TestStep
from propgrade.kit.failures import Raised, Stopped, is_unattempted
from propgrade.kit.wording import clip
from propgrade.model.bundle.contents import PlainTest
from propgrade.model.report import Cause, Failure, Marks, Story, Verdict

MOST_VARIABLES = 3
NOT_EXPECTED = ("text", "That is not what the test expects.")
NO_CALL = ("text", "A hidden test did not get what it expects.")


class Verdicts:
    """`ran` has what each step did. `own_lines` are all that the student wrote."""

    def __init__(
        self, check: Check, shares: list[float], ran: Mapping[Step, Notes], own_lines: set[str]
    ) -> None:
        self.check, self.ran, self.own_lines = check, ran, own_lines
        code = "\n\n".join(cell.source for cell in check.answers)[:8000]
        self.marks = Marks(check.bundled.name, check.bundled.points, code=code, is_plain=True)
        self.failed: dict[TestStep, Verdict] = {}
        for number, (step, share) in enumerate(zip(check.steps, shares), 1):
            self.add(step, share, sentence_of(step.test, number, len(shares)))
        if min(shares) < 1 and check.bundled.is_all_or_nothing:
            for verdict in self.marks.verdicts:
                verdict.status = "withheld" if verdict.status == "pass" else verdict.status

    def add(self, step: TestStep, share: float, sentence: str) -> None:
        """Partial credit makes two verdicts: one for the points earned, and one for the rest."""
        test, notes = step.test, self.ran[step]
        if share:
            words = (
                f"{sentence} {test.success_message}".strip() if share == 1 else "Partial credit."
            )
            self.marks.verdicts.append(Verdict(test.name, words, share * test.points, "pass", 1))
        if share == 1:
            return
        verdict = Verdict(test.name, sentence, (1 - share) * test.points, "fail", 1)
        self.marks.verdicts.append(verdict)
        if self.is_untouched(notes):
            verdict.status = "unattempted"
            return
        if isinstance(notes.failure, Stopped):
            verdict.status = "stopped"
        verdict.failure, verdict.lines = self.failure_of(step)
        verdict.lines = verdict.lines or [NO_CALL if test.is_hidden else NOT_EXPECTED]
        if test.failure_message:
            verdict.lines.append(("text", test.failure_message))
        if test.is_broken:
            verdict.sentence += " The model solution fails it too, so it may be at fault itself."
            verdict.lines, verdict.failure = [], None
        self.failed[step] = verdict

    def is_untouched(self, notes: Notes) -> bool:
        """A student who has only added cells of their own may still have left the stub."""
        answers = self.check.answers
        has_stub = is_unattempted(notes.failure) and not any(cell.is_work for cell in answers)
        return has_stub or not answers

    def failure_of(self, step: TestStep) -> tuple[Failure, Story]:
        test, notes = step.test, self.ran[step]
        failure = self.error_behind(step) or notes.failure
        if isinstance(failure, Stopped):
            return Failure(Cause.STOPPED), [("error", f"It was stopped. {failure}")]
        public: Story = [] if test.is_hidden or test.style == "cell" else [("code", test.source)]
        if not failure:
            return Failure(Cause.WRONG_RESULT), public + wrong_text(test, notes)
        lines = [line for line in failure.line.split("\n") if line]
        own = [line for line in lines if line in self.own_lines]
        public += [("code", line) for line in lines[-1:] if not own and line in self.check.released]
        message = failure.message.strip().partition("\n")[0]
        is_verdict = failure.kind == "AssertionError" or failure.line.startswith("raise ")
        if is_verdict and not own and not is_unattempted(failure):
            said: Story = [("text", f"The test says: {message}")] if message else []
            return Failure(Cause.WRONG_RESULT), public + said
        words = f"It raised {failure.kind}: {message}".rstrip(": ")
        return Failure(Cause.RAISED, failure.kind, own), [*public, ("error", words)]

    def error_behind(self, step: TestStep) -> Raised | Stopped | None:
        """That of an answer's statement which was to give the test one of its names."""
        lacks_a_name = self.ran[step].raised == "NameError"
        for cell in self.check.answers:
            error = self.ran[cell].failure
            line = error.line if isinstance(error, Raised) else ""
            assigned = re.findall(r"\w+", line.partition("=")[0]) if "=" in line else []
            is_unread = cell.is_work and self.ran[cell].raised in (
                "SyntaxError",
                "IndentationError",
            )
            if error and (lacks_a_name or is_unread or step.test.names.intersection(assigned)):
                return error
        return None

    def show_calls(self, session: Session) -> None:
        """Each failing test is run again, to find the call or the value that is wrong."""
        defined = self.check.defined
        for step, verdict in self.failed.items():
            if step.test.is_broken:
                continue
            tried = attempt(session, tests=[step.test], watched=sorted(defined))
            is_cut_short = tried.lines > MOST_LINES and verdict.status != "stopped"
            if not is_cut_short and (call := failing_call(step.test, tried.calls, verdict)):
                result: Story = [("result", f"returned {call.result}")] if call.result else []
                others = [line for line in verdict.lines if line[0] != "code" and line != NO_CALL]
                others = others or [NOT_EXPECTED]
                verdict.lines = [("code", clip(call.code, 2000)), *result, *others]
            elif not tried.calls and verdict.failure and not verdict.failure.own_lines:
                verdict.lines += wrong_values(session, self.check, step.test)


def sentence_of(test: PlainTest, number: int, count: int) -> str:
    if test.style == "cell":
        return "The test cell, with its hidden tests." if test.is_hidden else "The test cell."
    return f"{'Hidden test' if test.is_hidden else 'Test'} {number} of {count}."


def wrong_text(test: PlainTest, notes: Notes) -> Story:
    """What a hidden test expects is not told."""
    if test.style == "cell":
        return [("text", f"It earned {max(0.0, notes.credit or 0.0):g} of {test.points:g}.")]
    if test.is_hidden:
        return []
    shown, expected = (text.strip() or "nothing" for text in (notes.outputs[0].text, test.expected))
    return [("text", f"The test showed {clip(shown, 200)}, and expects {clip(expected, 200)}.")]


def failing_call(test: PlainTest, calls: list[Call], verdict: Verdict) -> Call | None:
    """The one that did not return, or else the last whose result is not the solution's."""
    if calls and not calls[-1].result and verdict.failure and verdict.failure.is_error:
        return calls[-1]
    doubtful = [call for call in calls if call.digest != test.calls.get(call.code)]
    known = [call for call in doubtful if call.code in test.calls]
    uncompared = [call for call in calls if call.result and not call.digest]
    return next(reversed(known or doubtful or uncompared), None)


def wrong_values(session: Session, check: Check, test: PlainTest) -> Story:
    """The student's own values, of the variables that differ from the solution's."""
    names = sorted(test.names & check.defined & check.bundled.probes.keys())
    values = attempt(session, probes=names).values
    return [
        ("result", f"Your {name} is {words}")
        for name, (words, digest) in zip(names, values)
        if words and digest != check.bundled.probes[name]
    ][:MOST_VARIABLES]
