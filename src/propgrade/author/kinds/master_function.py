"""A function of a master that is judged by properties, in place of its plain tests."""

import ast
import contextlib
import linecache
import sys
from collections.abc import Iterator, Sequence
from typing import Any

from hypothesis.strategies import SearchStrategy

from propgrade.author.exercise import KnownAnswer
from propgrade.author.kinds.function import FunctionExercise
from propgrade.author.masters.master import Master
from propgrade.author.masters.reading import read_master, saved_cells
from propgrade.author.places import Place, declared_at
from propgrade.author.rewriting import with_helpers_inside
from propgrade.author.sources import Module, Piece
from propgrade.kit.syntax import names_bound, plain_statements, roots_used
from propgrade.kit.trial import Case
from propgrade.model.bundle.contents import ReleaseCell
from propgrade.model.cell_ids import id_of_tests
from propgrade.model.course.lessons import lesson_file
from propgrade.model.errors import Problem

CHECK = 'import {assignment}_support\n\n{assignment}_support.check("{name}")'


class MasterFunction(FunctionExercise):
    """Its reference is the master's own solution, with whatever that needs from the cells above.

    replaces: the test cells that no longer earn marks. By default, those that name the function.
    points: of the usual laws. By default, what those test cells were worth.

    The other options are those of `Exercise`.
    """

    def __init__(
        self,
        name: str,
        returns: str = "",
        *,
        given: SearchStrategy[Case] | None = None,
        replaces: Sequence[str] | None = None,
        points: float | None = None,
        **options: Any,
    ) -> None:
        place = declared_at()
        master = master_of(place)
        self.lesson_folder = master.file.parent
        self.replaces = tests_to_replace(master, name, replaces, place)
        ids = [cell.id for cell in master.cells]
        end = max((ids.index(id_of_tests(n)) + 1 for n in self.replaces), default=len(ids))
        homes = [cell for cell in master.cells[:end] if defines(cell, name)]
        if not homes:
            raise Problem(f"{place}: no answer cell of {master.file.name} defines {name}.")
        self.home = homes[-1].id  # the cell in which students write it
        self.after = ids[end - 1] if self.replaces else self.home  # its check follows that cell
        self.solution = needed_for(name, master.cells[: ids.index(self.after) + 1])
        self.code_file = master.file.with_name(f"{master.file.name}, {name}")  # as errors name it
        worth = sum(master.test_cells[n].points for n in self.replaces)
        points = worth if points is None else points
        reference = self.run_solution(name)
        if not reference.__doc__:
            self.task_is_in = "the question"
        super().__init__(reference, returns, given=given, points=points, **options)

    def run_solution(self, name: str) -> Any:
        file, lines = str(self.code_file), self.solution.splitlines(keepends=True)
        linecache.cache[file] = (len(self.solution), None, lines, file)  # for `inspect.getsource`
        namespace: dict[str, Any] = {}
        sys.path.insert(0, str(self.lesson_folder))
        try:
            with contextlib.chdir(self.lesson_folder):
                exec(compile(self.solution, file, "exec"), namespace)
        finally:
            sys.path.remove(str(self.lesson_folder))
        return namespace[name]

    def pieces(self, answer: KnownAnswer | None) -> list[Piece]:
        self.course.modules[self.code_file] = Module.of(self.solution)
        return super().pieces(answer)

    def source(self, answer: KnownAnswer | None = None) -> str:
        """Helpers stay outside if the first line needs one, as in `def f(x, key=helper)`."""
        *helpers, main = self.pieces(answer)
        header = ast.parse(with_helpers_inside([main])).body[0].args  # type: ignore[attr-defined]
        if {*roots_used(header)} & {helper.name for helper in helpers}:
            return "\n\n".join(piece.text for piece in (*helpers, main))
        return super().source(answer)

    def stub(self) -> str:
        return self.with_body("raise NotImplementedError()")

    def solution_cell(self) -> str:
        return self.source()

    def cells(self, assignment: str) -> list[ReleaseCell]:
        """Only its check: the master has the cell that students fill in."""
        check = CHECK.format(assignment=assignment, name=self.name)
        return [ReleaseCell(id_of_tests(self.name), "code", "tests", check, self.points)]

    def is_given_away(self, lesson: str, support: str) -> bool:
        """A master's skeleton may hold most of it, on purpose."""
        return super().is_given_away("", support)


def master_of(place: Place) -> Master:
    """That of the assignment whose graders are at this place."""
    for path in place.file, *place.file.parents:
        if path.parent.name == "graders":
            file = lesson_file(path.parent.parent, path.stem)
            if file.suffix == ".ipynb" and (master := read_master(file, saved_cells(file))):
                return master
    raise Problem(f"{place}: a MasterFunction belongs in the graders of an imported notebook.")


def tests_to_replace(
    master: Master, name: str, given: Sequence[str] | None, place: Place
) -> list[str]:
    if given is None:
        return list(tests_naming(master, name))
    names = [given] if isinstance(given, str) else list(given)
    if unknown := [each for each in names if each not in master.test_cells]:
        known = ", ".join(master.test_cells)
        raise Problem(f"{place}: there is no test cell {unknown[0]}. Choose from: {known}.")
    return names


def tests_naming(master: Master, name: str) -> Iterator[str]:
    """Those that follow the function's last definition, before any other answer, and name it."""
    homes = [at for at, cell in enumerate(master.cells) if defines(cell, name)]
    by_id = {test_cell.cell_id: test_cell for test_cell in master.test_cells.values()}
    has_passed_tests = False
    for cell in master.cells[homes[-1] + 1 :] if homes else ():
        if cell.role == "work" and has_passed_tests:
            return
        if test_cell := by_id.get(cell.id):
            has_passed_tests = True
            if any(name in test.names for test in test_cell.tests):
                yield test_cell.name


def defines(cell: ReleaseCell, name: str) -> bool:
    statements = plain_statements(cell.in_master) if cell.role == "work" else []
    return any(isinstance(node, ast.FunctionDef) and node.name == name for node in statements)


def needed_for(name: str, cells: Sequence[ReleaseCell]) -> str:
    """The last statement to bind the name, and each name that it leads to, in their order."""
    code = [cell for cell in cells if cell.kind == "code" and cell.role != "tests"]
    statements = [node for cell in code for node in plain_statements(cell.in_master)]
    wanted, kept = [(name, len(statements))], set[int]()
    for used, end in wanted:
        binders = [at for at in range(end) if used in names_bound(statements[at])]
        if binders and (at := binders[-1]) not in kept:
            kept.add(at)
            is_run_later = isinstance(statements[at], ast.FunctionDef)
            wanted += [
                (n, len(statements) if is_run_later else at) for n in roots_used(statements[at])
            ]
    return "\n\n".join(ast.unparse(statements[at]) for at in sorted(kept))
