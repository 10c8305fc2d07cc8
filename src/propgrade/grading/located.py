"""A notebook's statements, as the steps of a session."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from propgrade.grading.sandbox.session import Step
from propgrade.grading.statements import Statement
from propgrade.model.submission.notebook import Cell


@dataclass(eq=False, kw_only=True)
class Located(Step):
    """A statement at its place in the notebook."""

    statement: Statement
    cell: Cell
    position: int
    is_edited: bool  # the student wrote or changed it
    is_lesson: bool  # one of the lesson's examples or figures, as it was released


@dataclass
class Program:
    """The notebook up to some place, for one exercise."""

    whole: Sequence[Located]
    steps: Sequence[Located]  # those that are run: the others cannot affect the exercise
    reach: Sequence[Located]  # the steps that it needs by name, and not for a side effect

    @property
    def end(self) -> int:
        """The position of the first statement that is too late for it."""
        return self.whole[-1].position + 1 if self.whole else 0

    @property
    def has_state(self) -> bool:
        """Whether it needs a variable that was worked out, or that may have changed."""
        statements = (located.statement for located in self.reach)
        return any(not s.is_constant and (s.reads or s.is_definition) for s in statements)

    def unskipped(self) -> "Program":
        return replace(self, steps=self.whole)
