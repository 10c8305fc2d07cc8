"""Keeps the exercises' names from being taken: by a library, or back from a stand-in."""

import sys
from collections.abc import Iterator
from types import ModuleType
from typing import Any

from propgrade.grading.sandbox.inside.obstacles import is_theirs

UNBOUND = object()


class Names:
    def __init__(self, variables: dict[str, Any]) -> None:
        self.variables = variables
        self.protected: dict[str, Any] = {}
        self.pinned: dict[str, Any] = {}

    def protect(self, names: list[str]) -> None:
        self.protected = {name: self.variables.get(name, UNBOUND) for name in names}

    def pin(self, name: str, value: Any) -> None:
        self.pinned[name] = value
        self.replace(name, value)

    def restore(self) -> None:
        """After each cell."""
        for name, before in self.protected.items():
            now = self.variables.get(name, before)
            if now is not before and any(m.get(name, UNBOUND) is now for m in modules(own=False)):
                self.variables[name] = before
                if before is UNBOUND:
                    del self.variables[name]
        self.protected = {}
        for name, value in self.pinned.items():
            self.replace(name, value)

    def replace(self, name: str, value: Any) -> None:
        """In the notebook, and in each of the student's files that has the name too."""
        old = self.variables.get(name)
        is_their_function = is_theirs(getattr(getattr(old, "__code__", None), "co_filename", ""))
        scripts = [old.__globals__] if old is not None and is_their_function else []  # as by %run
        for namespace in self.variables, *scripts, *(m for m in modules(own=True) if name in m):
            namespace[name] = value


def modules(own: bool) -> Iterator[dict[str, Any]]:
    """The namespaces of the student's modules, or of the libraries."""
    for module in list(sys.modules.values()):
        if type(module) is ModuleType and vars(module).get("__name__") != "__main__":
            namespace = vars(module)
            if is_theirs(namespace.get("__file__") or "") == own:
                yield namespace
