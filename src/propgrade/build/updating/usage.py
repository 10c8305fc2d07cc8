"""Which of a course's files belong together, and which of them an assignment or a demo uses."""

import ast
import re
from collections.abc import Collection, Iterable, Iterator
from functools import cache
from pathlib import PurePosixPath

from propgrade.build.updating.copied import PARTS, Files
from propgrade.kit.imports import files_of, import_targets
from propgrade.kit.syntax import plain_statements

DOTTED = re.compile(rf"\b(?:{'|'.join(PARTS)})(?:\.\w+)+")  # in a lesson, or naming a picture


def lessons_in(paths: Iterable[str]) -> set[str]:
    found = (re.fullmatch(r"assignments/(\w+)\.md", path) for path in paths)
    return {match[1] for match in found if match}


def unit_of(path: str, assignments: Collection[str]) -> str:
    """What is updated as one: an assignment, by its id, or a demo or shared file, by its path."""
    top, *below = path.split("/")
    names = (part.partition(".")[0] for part in below if top != "demos")
    return next((name for name in names if name in assignments), path)


def used_by(target: str, files: Files) -> Files:
    """All that an assignment, or the demo at this path, may import or read. It errs on more."""
    data = [path for path in files if not path.endswith(".py")]
    if "/" in target:
        waiting = [target]
    else:
        waiting = [path for path in data if unit_of(path, [target]) == target]
        waiting += module_files(f"graders.{target}")
    used: Files = {}
    while waiting:
        if (path := waiting.pop()) in files and path not in used:
            content = used[path] = files[path]
            if path.endswith((".py", ".md")):
                waiting += imported_by(path, content)
                waiting += [d for d in data if d.rpartition("/")[2].encode() in content]
    return used


@cache
def imported_by(path: str, content: bytes) -> list[str]:
    """A file with a syntax error is read as far as it can be."""
    text, package = content.decode("utf-8-sig", "replace"), PurePosixPath(path).parent.parts
    nodes = (node for statement in plain_statements(text) for node in ast.walk(statement))
    modules = [target for node in nodes for target in import_targets(node, package).values()]
    modules += DOTTED.findall(text)
    return [file for module in modules for file in module_files(module)]


def module_files(module: str) -> Iterator[str]:
    """Where it may be, and the packages above it."""
    names = module.split(".")
    for length in range(1, len(names) + 1):
        yield from files_of(".".join(names[:length]))
