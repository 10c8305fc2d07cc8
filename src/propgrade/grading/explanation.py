"""Explains a failing answer: a picture, the name of its mistake, and how far it is from right."""

from collections.abc import Callable
from dataclasses import dataclass

from propgrade.grading.credit import Evidence, examine
from propgrade.grading.diagnosis import diagnose
from propgrade.grading.located import Program
from propgrade.grading.own_code import own_code
from propgrade.grading.programs import Notebook
from propgrade.grading.remote import RemoteFunction
from propgrade.grading.sandbox.session import Session
from propgrade.grading.suite import Suite
from propgrade.kit.unfinished import mistyped_function
from propgrade.model.bundle.contents import HEADROOM, Bundle, Fingerprint
from propgrade.model.report import Marks, NearMiss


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
        marks, exercise = self.marks, self.suite.exercise
        bundled = self.bundle.exercises[marks.exercise]
        function = RemoteFunction(session, exercise, bundled.budget)
        if not marks.was_stopped:
            self.suite.illustrate(function, marks)
        if named := diagnose(self.suite, function, marks, bundled.fingerprints):
            marks.mistake, marks.hint = named.mistake, named.hint
        if named and named.worth is None and not exercise.credits_mistakes:
            named = None
        if exercise.has_code and may_search:
            evidence = self.examine(named)
        else:
            evidence = Evidence(named, exercise.near_miss(function) or NearMiss())
        near_miss = evidence.near_miss
        if (one_edit := self.bundle.near_miss_share) is not None:
            near_miss.earned = near_miss.earned or round(evidence.share(one_edit) * marks.points, 6)
            if evidence.worth is not None:
                near_miss.most = round(evidence.worth * marks.points, 6)
        marks.near_miss = near_miss if near_miss != NearMiss() else None

    def examine(self, named: Fingerprint | None) -> Evidence:
        exercise, bundled = self.suite.exercise, self.bundle.exercises[self.marks.exercise]
        found = self.as_typed()
        if not (found and (code := own_code(self.notebook, *found))):
            return Evidence(named)
        if in_files := [source.text for source in code.sources if source.module]:
            self.marks.helpers = "\n\n".join([*in_files, self.marks.helpers])[:8000]
        with self.afresh(found[0]) as session:
            function = RemoteFunction(session, exercise, bundled.budget / HEADROOM)
            return examine(self.suite, bundled, function, code, self.marks, named)

    def as_typed(self) -> tuple[Program, str] | None:
        """The answer's program and its name, which may be mistyped. None if there is no answer."""
        name, notebook = self.marks.exercise, self.notebook
        if notebook.definitions(name) or (notebook.modules and not self.marks.is_unattempted):
            return self.program, name
        sources = [located.source for located in notebook.statements if located.is_edited]
        if not (found := mistyped_function(name, sources, self.bundle.exercises)):
            return None
        return notebook.needed(len(notebook.statements), found[0].name), found[0].name
