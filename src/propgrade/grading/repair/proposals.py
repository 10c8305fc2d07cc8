"""Which edits of a candidate to try, and in which order."""

import ast
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from propgrade.grading.repair.candidate import Candidate
from propgrade.grading.repair.edits.expressions import expression_edits
from propgrade.grading.repair.edits.lines import line_edits
from propgrade.grading.repair.edits.tables import table_edits
from propgrade.grading.repair.edits.tokens import token_edits
from propgrade.grading.repair.source import CERTAIN, RARE, Edit, Line, Source, parameters
from propgrade.grading.repair.trials import has_hung
from propgrade.kit.failures import ChangedArgument
from propgrade.kit.tables import is_pandas_table
from propgrade.model.slips import Slip

Proposal = tuple[int, Edit]  # after the position of its source


@dataclass
class Symptoms:
    """What is known of how a candidate fails."""

    failure: Exception | None
    inputs: list[object]  # of the counterexample
    ran: set[Line]
    raised: Line | None
    suspects: list[Line]  # where values go wrong, earliest first; then the source of the first
    sound: set[Line]  # where they are right
    mistaken: list[Line]  # where its known mistake seems to be, likeliest first

    @property
    def slips(self) -> tuple[Slip, ...]:
        """The kinds of slip that fail in this way."""
        if has_hung(self.failure):
            return Slip.COMPARISON, Slip.FLOW
        has_integers = any(isinstance(v, np.ndarray) and v.dtype.kind == "i" for v in self.inputs)
        return (Slip.COPY,) if has_integers or isinstance(self.failure, ChangedArgument) else ()

    def rank(self, line: Line, edit: Edit) -> float:
        """The edit's own, brought forward by the evidence against its line, or put back."""
        if line in self.mistaken[:1] and edit.rank <= RARE:
            return edit.rank - 2.75
        blamed = self.suspects if edit.slip is Slip.MISPLACED_LINE else self.suspects[:1]
        if line == self.raised or edit.slip in self.slips or line in blamed:
            return edit.rank - 1.5
        if line in self.suspects[-1:] or line in self.mistaken:
            return edit.rank - 0.75
        has_values = line in self.sound or line in self.suspects
        return edit.rank + (0.25 if self.suspects and has_values and edit.is_local else 0)


def syntax_edits(candidate: Candidate) -> list[Proposal]:
    index = candidate.broken[0]
    return [(index, edit) for edit in token_edits(candidate.sources[index])]


def renamings(candidate: Candidate, typed: str, name: str) -> Iterator[Proposal]:
    for index, source in enumerate(candidate.sources):
        if source.text.startswith((f"def {typed}", f"class {typed}")):
            text = re.sub(rf"\b{typed}\b", name, source.text)
            yield index, source.rewrite(text, 1, Slip.MISNAMED, CERTAIN)


def parameter_renamings(candidate: Candidate, name: str, declared: str) -> Iterator[Proposal]:
    """Gives the function's parameters the names that are `declared`, as a call by name needs."""
    heading: Any = ast.parse(f"def {name}({declared}): pass").body[0]
    for index, source in enumerate(candidate.sources):
        for node in source.tree.body:
            if isinstance(node, ast.FunctionDef) and node.name == name:
                for typed, right in zip(parameters(node), parameters(heading)):
                    if right not in source.scopes[node]:
                        text = re.sub(rf"(?<![\w.]){typed}\b", right, source.text)
                        yield index, source.rewrite(text, node.lineno, Slip.PARAMETER, CERTAIN)


def likeliest_edits(
    candidate: Candidate, symptoms: Symptoms, defined: Collection[str]
) -> Iterator[Proposal]:
    """An edit within a line that never runs on a counterexample can mend nothing. Where
    values show a fault, a rare edit of another line hardly ever does."""
    ranked = [
        (symptoms.rank((index, edit.line), edit), index, edit)
        for index, source in enumerate(candidate.sources)
        for edit in edits_of(source, symptoms, defined)
        if (index, edit.line) in symptoms.ran or not edit.is_local or "def " not in source.text
    ]
    hopeful = (item for item in ranked if item[0] <= RARE or not symptoms.suspects)
    for _, index, edit in sorted(hopeful, key=lambda item: (item[2].rank != CERTAIN, item[0])):
        if edit.slip is Slip.EMPTY_INPUT and symptoms.raised and symptoms.raised[0] == index:
            edit = edit._replace(line=symptoms.raised[1])
        yield index, edit


def edits_of(source: Source, symptoms: Symptoms, defined: Collection[str]) -> Iterator[Edit]:
    if "pd." in source.text or any(map(is_pandas_table, symptoms.inputs)):
        yield from table_edits(source)
    yield from expression_edits(source, defined)
    yield from line_edits(source)
