"""Lays a student's cells against the release, by metadata where it survives and else by content."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from propgrade.grading.statements import Statement, statements_in
from propgrade.kit.stubs import adds_nothing
from propgrade.kit.syntax import parses
from propgrade.model.bundle.contents import ANSWER_STUB, Bundle, ReleaseCell
from propgrade.model.bundle.notebooks import notebook_cell, settings_of
from propgrade.model.cell_ids import exercise_of, id_of_tests
from propgrade.model.errors import Ungradable
from propgrade.model.submission.notebook import Cell, same_text

LESSON_ID = re.compile(r"cell-[0-9a-f]{10}")  # Jupyter gives no new cell such an id


@dataclass(eq=False)
class Placed:
    """A cell, with the cell of the release that it is or was."""

    cell: Cell
    released: ReleaseCell | None = None
    is_cut_out: bool = False  # of a cell that the student was not meant to change

    @property
    def is_unchanged(self) -> bool:
        released = self.released
        return released is not None and same_text(self.cell.source) == same_text(released.source)

    @property
    def is_outdated(self) -> bool:
        """Whether it is a cell of the lesson as an earlier release had it."""
        return not self.released and bool(LESSON_ID.fullmatch(self.cell.id))

    def has_role(self, role: str) -> bool:
        return bool(self.released and self.released.role == role)


def is_from_a_master(bundle: Bundle, released: ReleaseCell) -> bool:
    """Whether it is one of the cells that plain tests need in their places."""
    return released.role in ("work", "fixed", "task") or released.id in bundle.test_cells


def is_untouched(bundle: Bundle, statement: Statement) -> bool:
    """Whether it is a stub. A class or a skeleton holds code, so the release tells."""
    node = statement.node
    if isinstance(node, ast.ClassDef | ast.FunctionDef) and node.name in bundle.exercises:
        return statement.is_stub or adds_nothing(node, bundle.exercises[node.name].given)
    return statement.is_stub


def definition(bundle: Bundle, name: str, cell: Cell) -> Statement | None:
    """The cell's last statement that binds the name, unless that is an untouched stub."""
    statements = statements_in(cell.source) if cell.kind == "code" and name in cell.source else []
    binders = (s for s in reversed(statements) if name in s.binds)
    return next((s for s in binders if not is_untouched(bundle, s)), None)


def work_in(bundle: Bundle, cells: list[Cell]) -> dict[str, str]:
    """The text of each exercise and question that has been attempted."""
    work = {
        name: same_text(statement.source)
        for cell in cells
        for name in bundle.exercises
        if (statement := definition(bundle, name, cell))
    }
    for placed in (placed for placed in identify(bundle, cells) if not placed.is_unchanged):
        text = same_text(placed.cell.source)
        if placed.released and placed.released.role in ("answer", "work"):
            work[placed.released.id] = text
        elif bundle.test_cells and placed.cell.kind == "code" and not placed.released:
            work[text] = text
    return {name: text for name, text in work.items() if text not in ("", ANSWER_STUB)}


def check_is_this_assignment(bundle: Bundle, cells: list[Cell]) -> None:
    words = set(re.findall(r"\w+", "\n".join(c.source for c in cells if c.kind == "code")))
    shared = len(words & bundle.exercises.keys())
    supports = {word for word in words if word.endswith("_support")}
    is_foreign = bool(supports) and f"{bundle.assignment}_support" not in supports
    if bundle.is_master:
        is_another = (is_foreign and "run_tests" in words) or not is_like_release(bundle, cells)
    else:
        is_few = shared <= len(bundle.exercises) / 2
        is_another = not shared or (is_foreign and "check" in words and is_few)
    if is_another and (bundle.exercises or bundle.is_master):
        raise Ungradable(
            f"The notebook does not hold the exercises of {bundle.assignment}. "
            "Is it another assignment's?"
        )


def is_like_release(bundle: Bundle, cells: list[Cell]) -> bool:
    """Whether it has a third of a master's longer lines, or half of the names that answers bind."""
    text = same_text(" ".join(cell.source for cell in cells))
    lines = {same_text(line) for cell in bundle.cells for line in cell.source.split("\n")}
    longer = [line for line in lines if len(line) > 30]
    if sum(line in text for line in longer) >= len(longer) / 3:
        return True
    answers = (c.in_master for c in bundle.cells if c.role in ("work", "solution"))
    wanted, bound = (
        names_bound_in(answers),
        names_bound_in(c.source for c in cells if c.kind == "code"),
    )
    return len(wanted & bound) >= max(1, len(wanted) / 2)


def names_bound_in(cells: Iterable[str]) -> set[str]:
    return {n for cell in cells for s in statements_in(cell) if not s.imports for n in s.binds}


def never_given(bundle: Bundle, cells: list[Cell]) -> list[str]:
    """The exercises of which a handed-out notebook has no trace. Jupyter does not let their cells
    be deleted, so it probably comes from a release before they were added."""
    ids = {exercise_of(cell.grade_id) for cell in cells}
    if ids.isdisjoint(bundle.exercises):  # it was not handed out
        return []
    text, unlabelled = "\n".join(c.source for c in cells), bundle.exercises.keys() - ids
    return [n for n in bundle.exercises if n in unlabelled and not re.search(rf"\b{n}\b", text)]


def identify(bundle: Bundle, cells: list[Cell]) -> list[Placed]:
    """Several cells of a release may read the same. Their ids, or else their order, then decide."""
    by_id = {released.id: at for at, released in enumerate(bundle.cells)}
    by_text = defaultdict(list)
    for at, released in enumerate(bundle.cells):
        if same_text(released.source) not in ("", ANSWER_STUB):
            by_text[same_text(released.source)].append(at)
    placed, last = [], -1
    for cell in cells:
        ids = cell.grade_id, cell.id, id_of_tests(cell.grade_id)  # the last is as nbgrader has it
        labelled = [by_id[each] for each in ids if each in by_id][:1]
        alike = by_text.get(same_text(cell.source), [])
        if labelled and (
            labelled[0] in alike or is_from_a_master(bundle, bundle.cells[labelled[0]])
        ):
            alike = labelled
        found = [at for at in alike if at > last] or alike or labelled
        last = found[0] if found else last
        placed.append(Placed(cell, bundle.cells[last] if found else None))
    return placed


def with_answers_as_code(bundle: Bundle, cells: list[Placed]) -> list[Placed]:
    """One key turns a cell into text. Such a cell is code again if it holds the only answer."""
    for name in bundle.exercises:
        if not any(definition(bundle, name, placed.cell) for placed in cells):
            for placed in cells:
                is_own = placed.released and placed.released.id == name
                may_be_code = is_own or (not placed.released and parses(placed.cell.source))
                if may_be_code and definition(bundle, name, Cell("code", placed.cell.source)):
                    placed.cell.kind = "code"
    return cells


def with_setup(bundle: Bundle, cells: list[Placed]) -> list[Placed]:
    """The release's first cell comes first, even if the student has changed or deleted theirs."""
    first = next((placed for placed in cells if placed.cell.kind == "code"), None)
    if not bundle.setup or (first and first.released is bundle.setup and first.is_unchanged):
        return cells
    return [Placed(Cell("code", bundle.setup.source), bundle.setup), *cells]


def as_shown(bundle: Bundle, cells: list[Placed]) -> list[Cell]:
    """The notebook for the formgrader, which needs each solution and test cell exactly once.

    The last cell to define an exercise becomes its solution cell, and its tests follow.
    """
    roles = {
        p.cell: p.released
        for p in cells
        if p.released and (p.has_role("answer") or is_from_a_master(bundle, p.released))
    }
    shown = [p for p in cells if p.cell in roles or not (p.has_role("tests") and p.is_unchanged)]
    by_id = {released.id: released for released in bundle.cells}
    for solution in (released for released in bundle.cells if released.role == "solution"):
        tests = by_id[id_of_tests(solution.id)]
        defining = [p for p in shown if definition(bundle, solution.id, p.cell)]
        labelled = [p for p in shown if p.released is solution and p.cell.kind == "code"]
        placed = next(reversed(defining or labelled), None)
        at = shown.index(placed) + 1 if placed else len(shown)
        if placed is None or placed.cell in roles:
            where = "is defined above" if placed else "has no cell of its own"
            shown.insert(at, placed := Placed(Cell("code", f"# {solution.id} {where}.")))
            at += 1
        shown.insert(at, verdicts := Placed(Cell("code", tests.source)))
        roles |= {placed.cell: solution, verdicts.cell: tests}
    for cell in (placed.cell for placed in shown):
        cell.nbgrader = settings_of(notebook_cell(roles[cell])) if cell in roles else {}
        cell.id, cell.grade_id = "", cell.nbgrader.get("grade_id", "")
    return [placed.cell for placed in shown]
