"""The student's definitions, with a few edits or none."""

import ast
import difflib
from dataclasses import dataclass, field
from functools import cached_property

from propgrade.grading.repair.source import CERTAIN, Edit, Line, Source
from propgrade.kit.syntax import parses
from propgrade.model.report import NearMiss


@dataclass(eq=False)
class Candidate:
    sources: list[Source]
    parent: "Candidate | None" = None
    edits: list[tuple[int, Edit]] = field(default_factory=list)  # after the position of its source
    failure: Exception | None = None  # on the first counterexample that it fails
    passed: int = 0  # counterexamples
    ran: set[Line] = field(default_factory=set)  # on those that it fails, once it is observed
    raised: Line | None = None  # on the first of them

    def with_edit(self, index: int, edit: Edit) -> "Candidate":
        sources, old = list(self.sources), self.sources[index]
        sources[index] = Source(old.edited(edit), old.module)
        return Candidate(sources, self, [*self.edits, (index, edit)])

    @property
    def history(self) -> list["Candidate"]:
        """From the student's own code to this."""
        return [*self.parent.history, self] if self.parent else [self]

    @property
    def work_done(self) -> int:
        """How many of the edits do more than mend spelling or syntax."""
        return sum(edit.rank != CERTAIN for _, edit in self.edits)

    @property
    def texts(self) -> tuple[str, ...]:
        return tuple(source.text for source in self.sources)

    @property
    def definitions(self) -> list[tuple[str, str]]:
        """As the sandbox takes them."""
        return [(source.module, source.text) for source in self.sources]

    @cached_property
    def broken(self) -> list[int]:
        """The positions of the sources that do not parse."""
        return [index for index, text in enumerate(self.texts) if not parses(text)]

    @property
    def tree(self) -> ast.Module:
        return ast.Module([node for source in self.sources for node in source.tree.body], [])

    def text_at(self, line: Line) -> str:
        return self.sources[line[0]].lines[line[1] - 1].strip()

    def own_lines(self, texts: list[str]) -> list[str]:
        """Those that the student wrote, and that no edit has made."""
        own = {line.strip() for source in self.history[0].sources for line in source.lines}
        return [text for text in dict.fromkeys(texts) if text in own]

    def edited_lines(self) -> list[str]:
        pairs = zip(self.history, self.edits)
        return self.own_lines([before.text_at((index, e.line)) for before, (index, e) in pairs])

    def as_near_miss(self) -> NearMiss:
        changes = [
            f"{line[0]} {line[1:].rstrip()}"
            for old, new in zip(self.history[0].sources, self.sources)
            for line in list(difflib.unified_diff(old.lines, new.lines, n=0, lineterm=""))[2:]
            if not line.startswith("@@")
        ]
        slips = list(dict.fromkeys(edit.slip for _, edit in self.edits))
        return NearMiss(len(self.edits), slips, self.edited_lines(), ["\n".join(changes)])
