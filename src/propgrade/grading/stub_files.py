"""The .py files in which a student wrote exercises, wherever they lie in what was handed in."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePosixPath

from propgrade.grading.layout import Placed, definition
from propgrade.grading.sandbox.inside.obstacles import is_newer_syntax
from propgrade.grading.statements import Statement, statements_in
from propgrade.kit.syntax import parses
from propgrade.model.bundle.contents import Bundle
from propgrade.model.bundle.notebooks import notebook_bytes, notebook_cell
from propgrade.model.holds import Hold, Reason
from propgrade.model.report import Cause, Report
from propgrade.model.submission.choice import cells_in
from propgrade.model.submission.files import Submission
from propgrade.model.submission.notebook import MAX_CODE, Cell, same_text


class StubFiles:
    """An LMS may rename a file or drop its folder, so each is known by its exercises too."""

    def __init__(self, bundle: Bundle, submission: Submission) -> None:
        self.bundle, self.submission = bundle, submission
        self.candidates = {path: self.candidates_for(path) for path in bundle.stub_files}
        self.texts = {
            path: self.text_of(names[0]) if names else bundle.stub_files[path].decode()
            for path, names in self.candidates.items()
        }
        self.names = {name for names in self.candidates.values() for name in names}
        self.lacks_notebook = bool(self.names) and not submission.notebooks()

    def text_of(self, name: str) -> str:
        return cells_in(self.submission, name)[0].source

    def exercises_in(self, path: str) -> list[str]:
        return [name for name, exercise in self.bundle.exercises.items() if exercise.file == path]

    def work_in(self, name: str, path: str) -> dict[str, str]:
        cell = Cell("code", self.text_of(name))
        found = {each: definition(self.bundle, each, cell) for each in self.exercises_in(path)}
        return {each: same_text(s.source) for each, s in found.items() if s and not s.imports}

    def candidates_for(self, path: str) -> list[str]:
        """Those with work come first. Among them the right name decides, and then the most work."""
        ranks = {}
        for name, content in self.submission.files.items():
            if re.search(r"(?i)(?<!_support)\.py(\.txt)?$", name) and len(content) <= MAX_CODE:
                work, is_at_path = len(self.work_in(name, path)), f"/{name}".endswith(f"/{path}")
                is_named = PurePosixPath(name).name == PurePosixPath(path).name
                if work or is_named:
                    ranks[name] = not work, not is_at_path, not is_named, -work, len(name), name
        return sorted(ranks, key=ranks.__getitem__)

    def rest(self) -> Submission:
        """The other files, with the release's notebook if none was handed in."""
        files = {n: content for n, content in self.submission.files.items() if n not in self.names}
        if self.lacks_notebook:
            cells = map(notebook_cell, self.bundle.cells)
            files[f"{self.bundle.assignment}.ipynb"] = notebook_bytes(cells)
        return replace(self.submission, files=files)

    def as_written(self) -> dict[str, bytes]:
        return {path: text.encode() for path, text in self.texts.items()}

    def runnable(self) -> dict[str, bytes]:
        return {path: without_syntax_errors(text).encode() for path, text in self.texts.items()}

    def with_imports(self, cells: list[Placed]) -> list[Placed]:
        """An answer in its file counts even if the cell that imports it was deleted."""
        names = [name for path in self.texts for name in self.exercises_in(path)]
        lost = [n for n in names if not any(definition(self.bundle, n, p.cell) for p in cells)]
        return [
            *cells,
            *(Placed(Cell("code", c.source), c) for c in self.bundle.cells if c.id in lost),
        ]

    def add_to(self, report: Report) -> None:
        """Puts each definition where the pages show an answer, and notes what was odd."""
        shown = {cell.grade_id: cell for cell in report.notebooks[self.bundle.assignment]}
        for marks in (marks for marks in report.exercises if not marks.is_plain):
            path = self.bundle.exercises[marks.exercise].file
            if path and all(statement.imports for statement in statements_in(marks.code)):
                *helpers, own = list(self.code_behind(marks.exercise, path))[::-1] or [""]
                marks.code = own[:8000]
                marks.helpers = "" if marks.is_full else "\n\n".join(helpers)[:8000]
                shown[marks.exercise].source = "\n\n".join([f"# In {path}:", *helpers, own])
        for path, names in self.candidates.items():
            if not names:
                report.notes.append(f"{path} was not handed in.")
            elif PurePosixPath(names[0]).name != PurePosixPath(path).name:
                report.notes.append(f"{names[0]} was graded as {path}.")
            report.holds += self.holds(path, report)
        asks_more = any(
            cell.role == "answer" or (cell.role == "solution" and not self.is_in_a_file(cell.id))
            for cell in self.bundle.cells
        )
        if self.lacks_notebook and asks_more:
            report.holds.append(Hold(Reason.NOTEBOOK_MISSING, self.bundle.assignment))

    def is_in_a_file(self, name: str) -> bool:
        return name in self.bundle.exercises and bool(self.bundle.exercises[name].file)

    def code_behind(self, name: str, path: str) -> Iterator[str]:
        """An exercise's definition, and then each helper and constant of the file that it uses."""
        statements = [s for s in statements_in(self.texts[path]) if not s.imports]
        latest = {bound: statement for statement in statements for bound in statement.binds}
        found: list[Statement] = [latest[name]] if name in latest else []
        for statement in found:
            yield statement.source
            used = sorted((statement.reads & latest.keys()) - self.bundle.exercises.keys())
            found += [s for s in dict.fromkeys(map(latest.__getitem__, used)) if s not in found]

    def holds(self, path: str, report: Report) -> Iterator[Hold]:
        lost = [
            m for m in report.exercises if m.exercise in self.exercises_in(path) and not m.is_full
        ]
        if not self.candidates[path]:
            if any(marks.is_unattempted for marks in lost):
                yield Hold(Reason.STUB_FILE_MISSING, path)
            return
        graded, *others = self.candidates[path]
        work = self.work_in(graded, path).items()
        if lost and (rivals := [n for n in others if not self.work_in(n, path).items() <= work]):
            yield Hold(Reason.RIVAL_FILES, graded, tuple(rivals[:5]))
        is_undefined = (m for m in lost if any(f.cause is Cause.UNDEFINED for f in m.failures))
        if written := [marks.exercise for marks in is_undefined if marks.code]:
            yield Hold(Reason.STUB_FILE_FAILS, path, (" and ".join(written),))


def without_syntax_errors(text: str) -> str:
    """As in a notebook, a definition that is not Python costs only itself. It becomes a stub."""
    if parses(text) or is_newer_syntax(text):
        return text
    stub = "def {}(*args, **kwargs):\n    raise NotImplementedError()"
    return "\n".join(
        statement.source if statement.node else "\n".join(map(stub.format, statement.binds))
        for statement in statements_in(text)
    )
