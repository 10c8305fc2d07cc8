"""The student's own definitions behind one exercise, in the notebook or in files beside it."""

import ast
import builtins
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from propgrade.author.exercise import Exercise
from propgrade.grading.located import Program
from propgrade.grading.programs import Notebook
from propgrade.grading.repair.source import Source
from propgrade.grading.shortcuts import DISGUISE
from propgrade.grading.statements import Statement, statements_in
from propgrade.kit.shortcuts import find_shortcuts
from propgrade.kit.syntax import plain_statements

LONGEST = 20_000  # characters; more is not searched


@dataclass
class OwnCode:
    name: str  # the exercise's, as the student typed it
    sources: list[Source]  # each after those that it uses
    defined: Collection[str]  # whatever they may name, besides their own variables
    context: Sequence[str] = ()  # the statements that give those names their meaning
    modules: Mapping[str, str] = field(default_factory=dict)

    def takes_a_shortcut(self, exercise: Exercise, texts: Sequence[str]) -> bool:
        """Whether this version of it calls what is forbidden, or would if it had imported it.
        Candidates run unwatched, so code that could hide such a call counts too."""
        if exercise.forbid and any(re.search(DISGUISE, source.text) for source in self.sources):
            return True
        patterns = [pattern for patterns in exercise.forbid.values() for pattern in patterns]
        libraries = [
            f"import {pattern.partition('.')[0]}" for pattern in patterns if "." in pattern
        ]
        cells = ["import numpy as np", *libraries, *self.context, *texts]
        hits = (
            find_shortcuts(name, exercise.forbid, cells, self.modules, lambda library: ())
            for name in {self.name, exercise.name}
        )
        endings = {pattern.rpartition(".")[2] for pattern in patterns} - {"*"}
        unknown = (name for text in texts for name in self.unknown_calls(text)) if endings else ()
        return any(hits) or any(fnmatchcase(name, end) for name in unknown for end in endings)

    def unknown_calls(self, text: str) -> Iterator[str]:
        """The last part of each called name whose first part nothing defines."""
        for node in plain_statements(text):
            unknown = Statement(text, node).reads - {*self.defined, *dir(builtins)}
            calls = (call.func for call in ast.walk(node) if isinstance(call, ast.Call))
            names = (ast.unparse(function).split(".") for function in calls)
            yield from (parts[-1] for parts in names if parts[0] in unknown)


def own_code(notebook: Notebook, program: Program, name: str) -> OwnCode | None:
    """None if there is too much of it, or if an edit could choose between definitions."""
    exercises = notebook.bundle.exercises.keys()
    reached = [located.statement for located in program.reach]
    own = [s for s in notebook.own_code(program, name) if not s.imports]
    files = {m: statements_in(notebook.modules[m]) for m in modules_run(notebook, program)}
    in_files = definitions_in(files, own, name, exercises)
    found = [*in_files, *((statement, "") for statement in own)]
    if any(isinstance(statement.node, ast.Try | ast.If) for statement, _ in found):
        return None
    if not 0 < sum(len(statement.source) for statement, _ in found) <= LONGEST:
        return None
    around = [*reached, *(statement for file in files.values() for statement in file)]
    defined = {n for s in around if s.is_constant or s in own for n in s.binds} | exercises
    context = [s.source for s in around] + [f"{other} = None" for other in exercises - {name}]
    sources = [Source(statement.source, module) for statement, module in found]
    return OwnCode(name, sources, defined, context, notebook.modules)


def modules_run(notebook: Notebook, program: Program) -> list[str]:
    """The student's modules that a program imports, directly or not."""
    found = [n for step in program.steps for s in statements_in(step.source) for n in s.libraries]
    found = [name for name in dict.fromkeys(found) if name in notebook.modules]
    for module in found:
        inner = (name for s in statements_in(notebook.modules[module]) for name in s.libraries)
        found += [n for n in dict.fromkeys(inner) if n in notebook.modules and n not in found]
    return found


def definitions_in(
    files: Mapping[str, list[Statement]],
    own: list[Statement],
    name: str,
    exercises: Collection[str],
) -> list[tuple[Statement, str]]:
    """Each with its module: the exercise, unless `own` holds it, and the helpers that it uses."""
    latest = {
        bound: (statement, module)
        for module, statements in files.items()
        for statement in statements
        if (statement.is_definition or statement.is_constant) and not statement.imports
        for bound in statement.binds
        if bound == name or bound not in exercises
    }
    wanted, found = [name, *(part for s in own for part in parts_used(s))], []
    taken = {bound for statement in own for bound in statement.binds}
    for used in wanted:
        if used in latest and used not in taken:
            taken.add(used)
            found.append(latest[used])
            wanted += parts_used(latest[used][0])
    return found[::-1]


def parts_used(statement: Statement) -> list[str]:
    """As `helpers.scale` uses `helpers` and `scale`."""
    return sorted({part for dotted, _ in statement.uses for part in dotted.split(".")})
