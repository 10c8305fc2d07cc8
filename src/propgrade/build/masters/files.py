"""The files that a master needs: those that it lists, imports, links to or names."""

import ast
import posixpath
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote, urlsplit

from propgrade.author.leaks import without_layout
from propgrade.author.masters.master import Master
from propgrade.build.file_names import is_inside, links_in, strings_in
from propgrade.kit.imports import files_of, modules_imported
from propgrade.kit.syntax import plain_statements
from propgrade.model.errors import Problem

MOST_BYTES = 200 * 2**20
FILE_NAME = re.compile(r"[\w./-]*\w\.[A-Za-z]\w*")
SECRET_NAME = re.compile(r"(?i)(?<![a-z])(solutions?|sol|soln|answers?|keys?|hidden)(?![a-z])")
COURSE_FILES = ("support", "__init__.py", "autotests.yml", "nbgrader_config.py", "gradebook.db")


@dataclass
class Files:
    """By their paths from the master's folder."""

    shipped: dict[str, bytes] = field(default_factory=dict)
    withheld: dict[str, bytes] = field(default_factory=dict)  # only grading gets them
    students_only: list[str] = field(default_factory=list)
    missing: set[str] = field(default_factory=set)  # names that led to no file
    has_patterns: bool = False  # such as *.csv, which would match other lessons' files too
    notes: list[str] = field(default_factory=list)


def files_needed(master: Master) -> Files:
    """A file that only hidden tests use stays with the grader."""
    finder, files = Finder(master), Files()
    shared = finder.listed(master.shared_files)
    graders, students = finder.listed(master.grader_files), finder.listed(master.student_files)
    used, tested = set[str](), set[str]()
    for cell in master.cells:
        is_solution = cell.role in ("work", "answer", "lesson") and cell.kind == "code"
        used |= finder.named_in(cell.in_master if is_solution else cell.source, cell.kind)
        tested |= finder.named_in(cell.in_master, cell.kind) if cell.kind == "code" else set()
    for test_cell in master.test_cells.values():
        for test in test_cell.tests:
            names = finder.named_in(test.source, "code")
            (used if test in test_cell.shipped_tests else tested).update(names)
    files.students_only = sorted(students - shared - graders)
    files.shipped = finder.read(shared | students | (used - graders))
    files.withheld = finder.read((graders | tested) - files.shipped.keys())
    if sum(map(len, (files.shipped | files.withheld).values())) > MOST_BYTES:
        raise Problem(f"{master.file.name} names more than {MOST_BYTES >> 20} MB of files.")
    files.missing, files.notes = finder.missing, list(dict.fromkeys(finder.notes))
    files.has_patterns = finder.has_patterns
    files.notes += dead_links(master, files.shipped)
    for name in sorted(files.withheld.keys() - graders):
        files.notes.append(f"Only hidden tests use {name}, so students do not get it.")
    for name, content in files.shipped.items():
        if reason := why_an_answer_key(master, name, content):
            files.notes.append(f"Students get {name}, which looks like an answer key: {reason}.")
    return files


class Finder:
    def __init__(self, master: Master) -> None:
        self.master, self.folder = master, master.file.parent
        self.is_shared = (
            self.folder.name == "assignments" and (self.folder.parent / "course.yml").exists()
        )
        self.has_patterns = False
        self.missing: set[str] = set()
        self.notes: list[str] = []

    def read(self, names: Iterable[str]) -> dict[str, bytes]:
        return {name: (self.folder / name).read_bytes() for name in sorted(names)}

    def listed(self, names: list[str]) -> set[str]:
        found = set[str]()
        for name in names:
            if not (files := self.files_at(name, is_listed=True)):
                where = "is missing" if is_inside(name) else "is outside the notebook's folder"
                self.notes.append(f"{self.master.file.name} lists {name}, which {where}.")
            found |= files
        return found

    def named_in(self, source: str, kind: str) -> set[str]:
        """With all that those files name in turn, if they are modules."""
        found: set[str] = set()
        pending = [*(names_in_code(source) if kind == "code" else names_in_text(source))]
        for name in pending:
            for file in sorted(self.files_at(name) - found):
                found.add(file)
                if file.endswith(".py"):
                    text = (self.folder / file).read_text("utf-8-sig", "replace")
                    pending += names_in_code(text, Path(file).parent.parts)
        return found

    def files_at(self, name: str, is_listed: bool = False) -> set[str]:
        """A folder stands for all that it holds, and * for any part of a name. A file that
        may be secret must be named in full."""
        is_name = len(name.encode(errors="replace")) < 200 and name.isprintable()
        if not (is_name and is_inside(name) and re.search(r"\w", name)):
            return set()
        name = re.sub(r"\*+", "*", posixpath.normpath(name))
        is_pattern = "*" in name and "/" not in name
        if is_pattern and self.is_shared:
            return set()
        paths = [*self.folder.glob(name)] if "*" in name else [self.folder / name]
        paths = [file for path in paths for file in (path, *path.rglob("*")) if file.is_file()]
        if not paths and FILE_NAME.fullmatch(name):
            self.missing.add(name)
        names = {path.relative_to(self.folder).as_posix() for path in paths}
        names = {
            each for each in names if is_listed or each == name or not SECRET_NAME.search(each)
        }
        names = {each for each in names if self.may_ship(each, is_listed)}
        self.has_patterns |= is_pattern and bool(names)
        return names

    def may_ship(self, name: str, is_listed: bool) -> bool:
        """Never a lesson, a folder that holds one, or any other part of the course itself."""
        parts = name.split("/")
        if any(part.startswith((".", "__pycache__")) for part in parts):
            return False
        if self.is_shared and (parts[0] in COURSE_FILES or self.is_lesson(parts[0])):
            return False
        is_secret = name.endswith(".ipynb") or name in COURSE_FILES[2:]
        return self.folder / name != self.master.file and (is_listed or not is_secret)

    def is_lesson(self, name: str) -> bool:
        stem = name.removesuffix(".md")
        is_written = name != stem and any((self.folder.parent / "graders").glob(f"{stem}*"))
        return is_written or (self.folder / name / f"{name}.ipynb").exists()


def names_in_code(source: str, package: tuple[str, ...] = ()) -> Iterator[str]:
    """Its strings, the modules that it imports, and the words of its magics and comments."""
    yield from strings_in(source)
    for statement in plain_statements(source):
        for module in modules_imported(statement, package):
            top = module.partition(".")[0]
            yield from (*files_of(module), f"{top}.py", f"{top}/*.py")
        for node in ast.walk(statement):
            if isinstance(node, ast.JoinedStr):
                pattern = "".join(
                    str(p.value) if isinstance(p, ast.Constant) else "*" for p in node.values
                )
                yield from [pattern] if re.search(r"\.\w+$|/", pattern) else []
    for line in re.findall(r"(?m)^\s*[%!].*", source):
        yield from FILE_NAME.findall(line)
    for comment in re.findall(r"#.*", source):
        yield from (name for name in FILE_NAME.findall(comment) if not SECRET_NAME.search(name))


def names_in_text(text: str) -> Iterator[str]:
    yield from (unquote(urlsplit(link).path) for link in links_in(text))
    modules = [f"{name}.py" for name in re.findall(r"\b(?:import|from) (\w+)", text)]
    yield from (name for name in FILE_NAME.findall(text) + modules if not SECRET_NAME.search(name))


def dead_links(master: Master, shipped: dict[str, bytes]) -> Iterator[str]:
    for cell in (cell for cell in master.cells if cell.kind == "markdown"):
        for link in links_in(cell.source):
            name = posixpath.normpath(unquote(urlsplit(link).path))
            is_there = any(f"{file}/".startswith(f"{name}/") for file in shipped)
            if not (is_there or link.startswith("attachment:")):
                yield f"{master.places[cell.id]}: its link to {link} leads to no file of students'."


def why_an_answer_key(master: Master, name: str, content: bytes) -> str:
    """Empty if it does not look like one."""
    if SECRET_NAME.search(name):
        return "its name says so"
    text = content[: 2**20].decode(errors="replace")
    bare = without_layout(text)
    for cell in (cell for cell in master.cells if cell.solved and cell.role != "lesson"):
        given = without_layout(cell.source)
        lines = [without_layout(line.partition("#")[0]) for line in cell.in_master.split("\n")]
        secret = [line for line in lines if len(line) > 15 and line not in given]
        if secret and sum(line in bare for line in secret) >= len(secret) / 2:
            return f"it holds what is hidden in cell {master.places[cell.id].line}"
    if name.endswith(".py") and re.search(r"(?m)^def (test|check)\w*\(", text):
        return "it holds tests, and students can read what those expect"
    return ""
