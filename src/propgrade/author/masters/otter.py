"""otter's format: raw cells mark the questions, and each question's solution and tests."""

import re
from dataclasses import replace

from propgrade.author.kinds.test_cell import TestCell
from propgrade.author.masters import otter_lines
from propgrade.author.masters.master import Master, SavedCell
from propgrade.author.masters.otter_blocks import Question, is_config, sorted_cells
from propgrade.author.masters.otter_config import Config, read_config
from propgrade.author.masters.otter_tests import TEST_CONFIG, tests_of, total_of
from propgrade.model.bundle.contents import ANSWER_STUB, ReleaseCell, Role
from propgrade.model.errors import Problem

QUESTION_KEYS = {"name", "points", "manual", "all_or_nothing", "check_cell", "export"}
STRAY_TEST = re.compile(r"(?i)[#\s]*hidden( tests?)?[#\s]*")


def read_otter(master: Master, cells: list[SavedCell]) -> None:
    parts = list(sorted_cells(master, cells))
    config = read_config(master, [p for p in parts if isinstance(p, SavedCell) and is_config(p)])
    reader = OtterReader(master, config)
    for part in parts:
        if isinstance(part, Question):
            reader.add_question(part)
        elif not is_config(part):
            reader.add_lesson_cell(part)
    if config.points_possible is not None:
        rescale(master, config.points_possible)


def rescale(master: Master, points: float) -> None:
    """The tests together become worth this much."""
    tests = [test for cell in master.test_cells.values() for test in cell.tests]
    factor = points / (sum(test.points for test in tests) or 1)
    for test in tests:
        test.points *= factor
    by_id = {cell.id: cell for cell in master.cells}
    for test_cell in master.test_cells.values():
        by_id[test_cell.cell_id].points = test_cell.points


class OtterReader:
    def __init__(self, master: Master, config: Config) -> None:
        self.master, self.config = master, config
        self.names: set[str] = set()

    def add(self, cell: SavedCell, role: Role, is_solution: bool, name: str = "") -> ReleaseCell:
        cell = replace(cell, source=otter_lines.without_ignored(cell))
        if cell.kind == "code" and (own := otter_lines.without_otter(cell.source)) != cell.source:
            self.master.note(cell, "its calls to otter are left out. Students do not need otter.")
            cell.source = own
        released = cell.source
        if is_solution:
            released = otter_lines.skeleton(cell)
            cell.source = otter_lines.without_prompts(cell.source)
        if cell.kind == "code" and (variable := self.config.seed_variable):
            released = otter_lines.with_seed(released, variable, self.config.student_seed)
        return self.master.add(cell, role, released, name)

    def add_lesson_cell(self, cell: SavedCell) -> None:
        is_code, strips = cell.kind == "code", self.config.strips_all_cells
        if is_code and (TEST_CONFIG.match(cell.source) or STRAY_TEST.fullmatch(cell.first_line)):
            self.master.note(cell, "it is left out: it seems a test, but is in no TESTS block.")
        elif is_code and otter_lines.marks_a_solution(cell.source):
            if not strips:
                self.master.note(
                    cell, "its solution is removed, though it is in no SOLUTION block."
                )
            self.add(cell, "work", True, f"cell-{cell.place.line}")
        else:
            self.add(cell, "lesson", is_code and strips)

    def add_question(self, question: Question) -> None:
        master, name = self.master, self.name_of(question)
        first = len(master.cells)
        tests = tests_of(master, question, name, self.config.is_doctest)
        is_manual = bool(question.config.get("manual"))
        for block, cell in question.cells:
            is_included = "otter_include" in cell.tags
            if block == "wording" or (block == "solution" and is_included):
                self.add_lesson_cell(cell)
            elif block == "prompt":
                self.add(cell, "work", False, name)
            elif block == "solution" and cell.kind == "code":
                self.add(cell, "work", True, name)
        added = master.cells[first:]
        self.check_solution(question, added)
        points = total_of(question.opening, question.config.get("points"), len(tests)) or 0.0
        if is_manual:
            self.mark_by_hand(question, name, added, 0.0 if tests else points)
        elif points and not tests:
            master.note(question.opening, f"{name} earns nothing: it has no tests, nor is manual.")
        if tests:
            test_cell = TestCell.of(name, question.opening.place, tests, None)
            test_cell.is_all_or_nothing = bool(question.config.get("all_or_nothing"))
            test_cell.has_check = bool(question.config.get("check_cell", True))
            master.add_tests(test_cell)
            points = test_cell.points
        wording = [cell for cell in added if (cell.kind, cell.role) == ("markdown", "lesson")]
        if self.config.shows_points and wording and (tests or is_manual):
            wording[-1].source += f"\n\n_Points:_ {points:g}"

    def name_of(self, question: Question) -> str:
        cell, given = question.opening, question.config.get("name")
        if given is None:
            raise Problem(f"{cell.place}: this question needs a `name`.")
        if str(given) in self.names:
            raise Problem(f"{cell.place}: an earlier question is also named {given}.")
        self.names.add(str(given))
        for key in sorted(map(str, question.config.keys() - QUESTION_KEYS)):
            self.master.note(cell, f"a question has no setting `{key}`, so that is not used.")
        name = self.master.new_id(str(given))
        while name in self.master.test_cells:
            name = self.master.new_id(f"{name}_")
        return name

    def check_solution(self, question: Question, added: list[ReleaseCell]) -> None:
        code = [c for c in question.block("solution") if c.kind == "code" and c.source.strip()]
        texts = [cell for cell in question.block("solution") if cell.kind != "code"]
        if texts and not (code or question.config.get("manual")):
            self.master.note(texts[0], "students get no cell for this answer. Add `manual: true`.")
        if code and all(cell.solved is None for cell in added if cell.role == "work"):
            self.master.note(code[0], "no line of it is marked, so students get it as it stands.")

    def mark_by_hand(
        self, question: Question, name: str, added: list[ReleaseCell], points: float
    ) -> None:
        """A question with one cell to fill in is marked there. One with several, or with none,
        gets a task: the marker then reads all that follows it."""
        master = self.master
        texts = [c for c in question.block("solution") if c.kind == "markdown"]
        texts = [cell for cell in texts if "otter_include" not in cell.tags]
        answers = [cell for cell in added if cell.role == "work"]
        if texts and not question.block("prompt"):
            answers.append(master.add(texts[0], "work", ANSWER_STUB, name))
        if texts and (written := [cell for cell in answers if cell.kind == "markdown"]):
            written[-1].solved = "\n\n".join(map(otter_lines.without_ignored, texts))
            for text in texts:
                written[-1].attachments = written[-1].attachments | text.attachments
        if question.block("tests"):
            master.note(question.opening, f"{name} is manual and has tests. They give its points.")
        elif len(answers) == 1:
            answers[0].role, answers[0].points = "answer", points
        else:
            words = f"*A person marks your answer to {name}.*"
            heading = SavedCell(question.opening.place, "markdown", words)
            master.add(heading, "task", words, f"{name}-marked" if answers else name, points)
            if answers:
                master.cells.insert(master.cells.index(answers[0]), master.cells.pop())
        if not (points or question.block("tests")):
            master.note(
                question.opening, f"{name} waits for a marker, but is worth 0. Give it `points`."
            )
