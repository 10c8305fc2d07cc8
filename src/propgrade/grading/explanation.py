"""Explains a failing answer: a picture, the name of its mistake, and how far it is from right."""

import ast
from collections.abc import Callable
from dataclasses import dataclass

from propgrade.grading.diagnosis import diagnose
from propgrade.grading.located import Program
from propgrade.grading.programs import Notebook
from propgrade.grading.remote import RemoteFunction
from propgrade.grading.repair.pointers import certain_line
from propgrade.grading.repair.search import BRIEF, THOROUGH, USUAL, Effort, Search
from propgrade.grading.sandbox.session import Session
from propgrade.grading.suite import Suite
from propgrade.kit.unfinished import mistyped_function
from propgrade.model.bundle.contents import HEADROOM, Bundle
from propgrade.model.report import Marks, NearMiss

USUAL_SHARE = 0.65  # a course that gives only hints searches as far as one with this share


@dataclass
class FailingAnswer:
    """`afresh` starts a program in a new process, with right stand-ins for what it builds on."""

    bundle: Bundle
    notebook: Notebook
    suite: Suite
    marks: Marks
    program: Program
    afresh: Callable[[Program], Session]

    def explain(self, session: Session, may_search: bool) -> None:
        """`session` is the one that gave the marks."""
        marks, share = self.marks, self.bundle.near_miss_share
        bundled = self.bundle.exercises[marks.exercise]
        function = RemoteFunction(session, self.suite.exercise, bundled.budget)
        if not marks.was_stopped:
            self.suite.illustrate(function, marks)
        if known := diagnose(self.suite, function, marks, bundled.fingerprints):
            marks.mistake, marks.hint = known.mistake, known.hint
        worth = known.worth if known else None
        can_gain = worth is None and marks.score < (share or USUAL_SHARE) * marks.points
        effort = (USUAL if can_gain else BRIEF) if known else THOROUGH
        if not (exercise := self.suite.exercise).has_code:
            near_miss = exercise.near_miss(function)
        else:
            near_miss = self.near_miss(effort) if may_search else None
        if known and exercise.has_code and not (near_miss and near_miss.lines):
            own = self.notebook.own_code(self.program, marks.exercise)
            if lines := certain_line(own, known.telltales):
                near_miss = near_miss or NearMiss(0, [], [], [])
                near_miss.lines = lines
        if share is not None and worth is not None:
            near_miss = near_miss or NearMiss(0, [], [], [])
            near_miss.earned = round(worth * marks.points, 6)
        elif share is not None and near_miss and near_miss.edits:
            near_miss.earned = round(share**near_miss.edits * marks.points, 6)
        marks.near_miss = near_miss

    def near_miss(self, effort: Effort) -> NearMiss | None:
        name, notebook, program = self.marks.exercise, self.notebook, self.program
        if notebook.definitions(name):
            typed = name
        else:
            sources = [located.source for located in notebook.statements if located.is_edited]
            if not (found := mistyped_function(name, sources, self.bundle.exercises)):
                return None
            typed = found[0].name
            program = notebook.needed(len(notebook.statements), typed)
        own = notebook.own_code(program, typed)
        if any(isinstance(statement.node, ast.Try | ast.If) for statement in own):
            return None  # an edit there could choose between definitions
        defined = {n for s in program.reach if s.statement.is_constant for n in s.statement.binds}
        defined |= {n for statement in own for n in statement.binds} | self.bundle.exercises.keys()
        budget = self.bundle.exercises[name].budget / HEADROOM
        with self.afresh(program) as session:
            function = RemoteFunction(session, self.suite.exercise, budget)
            search = Search(self.suite, function, [s.source for s in own], defined)
            return search.run(self.marks, effort) if typed == name else search.renaming(typed)
