"""Applies an exercise's shortcut rule to all the code that a session has run."""

import re
from collections.abc import Mapping, Sequence
from functools import cache

from propgrade.author.exercise import Exercise
from propgrade.grading.sandbox.session import Session
from propgrade.grading.statements import statements_in
from propgrade.kit.failures import Stopped
from propgrade.kit.imports import module_names
from propgrade.kit.shortcuts import Hit, find_shortcuts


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
