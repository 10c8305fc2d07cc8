"""Keeps a notebook up to date with the .py files in which the student writes exercises."""

import builtins
import importlib
import os
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from propgrade.kit.handout import HANDOUT, is_being_graded
from propgrade.kit.imports import module_names


def saved_files() -> dict[str, str]:
    """The text of each, by its module's name. They are beside the support file."""
    paths = [exercise.file for exercise in HANDOUT.exercises.values() if exercise.file]
    files = {module_names(path)[0]: Path(os.path.dirname(__file__), path) for path in paths}
    return {m: file.read_text("utf-8", "replace") for m, file in files.items() if file.is_file()}


def students_code(notebook: Mapping[str, Any]) -> list[str]:
    """Those files, and then every cell that has been run."""
    return [*saved_files().values(), *notebook.get("In", [])]


class FileFollower:
    def __init__(self, notebook: dict[str, Any]) -> None:
        self.notebook, self.texts = notebook, saved_files()
        self.lost: dict[str, tuple[str, str]] = {}  # variables whose file does not load

    def before_cell(self, *_: Any) -> None:
        if (texts := saved_files()) == self.texts:
            return
        self.texts, imported, self.lost = texts, self.lost | self.imported(), {}
        for module in texts:
            reload_afresh(module)
        for variable, (module, name) in imported.items():
            if hasattr(sys.modules.get(module), name):
                self.notebook[variable] = getattr(sys.modules[module], name)
            else:  # or a check would pass on code that is no longer there
                self.notebook.pop(variable, None)
                self.lost[variable] = module, name

    def imported(self) -> dict[str, tuple[str, str]]:
        """Each variable that holds a function or class of those files, with its module and name."""
        return {
            variable: (value.__module__, value.__name__)
            for variable, value in self.notebook.items()
            if callable(value) and hasattr(value, "__name__")
            if getattr(value, "__module__", None) in self.texts
        }


def reload_afresh(name: str) -> None:
    """Python's own reload would keep what the file no longer defines."""
    try:
        if module := sys.modules.get(name):
            for old in [key for key in vars(module) if not key.startswith("__")]:
                delattr(module, old)
            importlib.reload(module)
        else:
            importlib.import_module(name)
    except Exception as error:
        sys.modules.pop(name, None)
        file = f"{name.replace('.', '/')}.py"
        print(f"{file} does not load. {type(error).__name__}: {error}", file=sys.stderr)


def follow_saved_files() -> None:
    """From now on, each cell that is run uses the files as they were last saved."""
    if saved_files() and hasattr(builtins, "get_ipython") and not is_being_graded():
        sys.dont_write_bytecode = True  # Python's cache misses a small edit within a second
        shell = builtins.get_ipython()
        shell.events.register("pre_run_cell", FileFollower(shell.user_ns).before_cell)
