"""Applies an exercise's rules: the source says what may be a shortcut, and running it what is."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cache

from msgspec.structs import replace

from propgrade.author.exercise import Exercise
from propgrade.grading.sandbox.process import Sandbox
from propgrade.grading.sandbox.session import Session
from propgrade.grading.statements import statements_in
from propgrade.kit.failures import Stopped
from propgrade.kit.imports import module_names
from propgrade.kit.shortcuts import LOOPS, Hit, Use, find_shortcuts, is_forbidden, telling_words
from propgrade.model.report import Cause, Failure, Marks, Verdict

DISGUISE = r"\b(eval|exec|getattr|attrgetter|vars|globals|__dict__|__import__|importlib|modules)\b"


class Watch:
    """Sees which forbidden things an answer uses as it runs, in any process of one session."""

    def __init__(self, exercise: Exercise, suspects: list[Hit], is_blind: bool) -> None:
        """If the code can stop the watch, it `is_blind`, and every suspect counts as used."""
        self.exercise, self.suspects = exercise, suspects
        self.ran: list[tuple[str, str]] = []
        self.used = [hit for hit in suspects if is_blind or not hit.line]  # costs the exercise
        self.used_in_part: list[Hit] = []

    def watching(self, session: Session) -> Session:
        """The same code, in a new session."""
        patterns = [p for patterns in self.exercise.forbid.values() for p in patterns]
        suspects = [(hit.name, hit.line, hit.use.default_of) for hit in self.suspects]

        def prepare(sandbox: Sandbox) -> None:
            session.prepare(sandbox)
            sandbox.shortcuts = self.ran
            sandbox.command("watch_shortcuts", patterns, suspects)

        return Session(session.workspace, session.steps, prepare, session.adjust)

    def take(self) -> list[Hit]:
        """What has run since the last time."""
        hits = [
            Hit(words, name, Use(line))
            for name, line in self.ran
            for words, patterns in self.exercise.forbid.items()
            if is_forbidden(name, patterns)
        ]
        self.ran.clear()
        return hits

    def after_cells(self) -> None:
        """A cell may have kept a shortcut's result. One that only tried a method has not."""
        in_methods = {hit.line for hit in self.suspects if hit.use.is_in_function}
        is_class = self.exercise.keeps_state
        self.used += [hit for hit in self.take() if not (is_class and hit.line in in_methods)]

    def after_law(self, verdict: Verdict) -> Verdict:
        """Of a class, only the laws that ran into the shortcut are lost."""
        if not (hits := self.take()):
            return verdict
        (self.used_in_part if self.exercise.keeps_state else self.used).extend(hits)
        failure = Failure(Cause.SHORTCUT, own_lines=[hits[0].line[:300]])
        return replace(verdict, status="fail", lines=[("error", hits[0].rule)], failure=failure)

    def applied_to(self, marks: Marks) -> Marks:
        if self.used:
            return Marks(marks.exercise, marks.points, shortcut=self.used[0].story)
        return replace(marks, shortcut=self.used_in_part[0].story) if self.used_in_part else marks


def may_stop_the_watch(sources: Iterable[str]) -> bool:
    return any(re.search(r"\b(settrace|f_trace\w*)\b", source) for source in sources)


def may_hide_a_shortcut(exercise: Exercise, sources: Iterable[str]) -> bool:
    """Whether this code may reach a forbidden function by a road that reading cannot follow."""
    words = "|".join(map(re.escape, telling_words(exercise.forbid) - {*LOOPS.values()}))
    pattern = re.compile(rf"{DISGUISE}|(\.|\bimport\b.*\b|\bfrom +)({words})")
    return bool(words) and any(map(pattern.search, sources))


def shortcuts_in(
    session: Session, exercise: Exercise, modules: Mapping[str, str], stand_ins: Sequence[str]
) -> list[Hit]:
    if not exercise.forbid:
        return []
    sources, modules = [], dict(modules)
    for statement in (s for step in session.steps for s in statements_in(step.source)):
        sources.append(statement.source)
        match statement.magic:
            case [_, "run", line] if script := re.search(r"(\w+)\.py\b|^(\w+)$", line):
                sources.append(f"from {script[1] or script[2]} import *")
            case [_, "pylab", *_]:
                sources.append("import numpy\nimport numpy as np\nfrom numpy import *")
            case [_, "writefile" | "file", line, body] if line.split():
                modules |= dict.fromkeys(module_names(line.split()[-1]), body)
    # A stand-in replaces the student's function, so what that function uses is not used.
    sources += [f"{name} = None" for name in stand_ins]

    @cache
    def names_exported(library: str) -> list[str]:
        """Only the student's process may import a library that the student names."""
        try:
            sandbox = session.alive()
            sandbox.meter.allow(60)
            names = sandbox.command("names_exported", library)
        except Stopped:
            return []
        return [name for name in names if type(name) is str] if type(names) is list else []

    return find_shortcuts(exercise.name, exercise.forbid, sources, modules, names_exported)
