"""The .py files beside a notebook in which students write some of its exercises."""

import ast
import importlib.util
import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from propgrade.author.exercise import Exercise
from propgrade.author.places import PACKAGES
from propgrade.author.task import foundations
from propgrade.kit.imports import module_names
from propgrade.model.errors import Problem

HEADING = '"""Write your code here, and check it in {0}.ipynb. Hand this file in too."""'


@dataclass
class StubFile:
    assignment: str
    path: str
    exercises: list[Exercise]

    def released(self) -> str:
        return self.text({})

    def solved(self) -> str:
        return self.text({exercise.name: exercise.solution_cell() for exercise in self.exercises})

    def text(self, answers: Mapping[str, str]) -> str:
        """With a stub for each exercise that has no answer, and with the imports at the top."""
        imports = self.imports()
        any_import = "|".join(map(re.escape, imports))
        sources = (answers.get(exercise.name) or exercise.stub() for exercise in self.exercises)
        definitions = [re.sub(rf"(?m)^ *({any_import})\n+", "", source) for source in sources]
        top = "\n".join([HEADING.format(self.assignment), "", *imports])
        return "\n\n\n".join([top, *definitions]) + "\n"

    def imports(self) -> list[str]:
        """The reference's libraries, what the stubs import, and the exercises of other files."""
        lines = {"import numpy as np"}
        for exercise in self.exercises:
            module = exercise.course.module(Path(exercise.reference_file))
            lines.update(filter(is_of_a_library, imports_among(module.tree.body)))
            lines.update(imports_among(ast.walk(ast.parse(exercise.stub()))))
            bases = (base for base in foundations(exercise.builds_on) if base.file != self.path)
            lines.update(base.import_line for base in bases)
        return sorted(lines, key=lambda line: (line.startswith("from"), line))


def imports_among(nodes: Iterable[ast.AST]) -> list[str]:
    return [ast.unparse(node) for node in nodes if isinstance(node, ast.Import | ast.ImportFrom)]


def is_of_a_library(line: str) -> bool:
    """Not `from … import name`, which could tell how the reference works."""
    keyword, module, *_ = line.split()
    return keyword == "import" and module.partition(".")[0] not in (*PACKAGES, "propgrade")


def stub_files(assignment: str, exercises: Iterable[Exercise]) -> list[StubFile]:
    """`exercises` are in the lesson's order."""
    by_path = defaultdict(list)
    for exercise in (exercise for exercise in exercises if exercise.file):
        check_file(assignment, exercise)
        by_path[exercise.file].append(exercise)
    return [StubFile(assignment, path, own) for path, own in by_path.items()]


def check_file(assignment: str, exercise: Exercise) -> None:
    place, path = exercise.place, exercise.file
    package = module_names(path)[0].partition(".")[0]
    if package == f"{assignment}_support" or is_installed(package):
        raise Problem(f"{place}: {path} would hide the module {package}. Give it another name.")
    for base in (base for base in foundations(exercise.builds_on) if not base.file):
        raise Problem(
            f"{place}: {exercise.name} is in a file, so it cannot use {base.name}, which is in the "
            "notebook. Give that a `file` too."
        )


def is_installed(package: str) -> bool:
    spec = None if package in PACKAGES else importlib.util.find_spec(package)
    return package in sys.stdlib_module_names or bool(spec and "-packages" in (spec.origin or ""))
