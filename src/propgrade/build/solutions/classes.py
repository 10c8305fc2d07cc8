"""A class as notebook source. Each method holds the helpers that it needs."""

import ast
import re
from collections.abc import Callable, Iterable

from propgrade.author.exercise import Answer
from propgrade.build.solutions.functions import Solutions
from propgrade.build.solutions.text import (
    BEGIN,
    END,
    UNSOLVED,
    as_docstring,
    body,
    indented,
    rewritten_class,
)
from propgrade.build.sources import Piece
from propgrade.kit.syntax import roots_used
from propgrade.model.errors import Problem


def helpers_behind(nodes: Iterable[ast.AST], helpers: list[Piece]) -> list[str]:
    """Each helper comes after those that it needs, so one pass backwards finds them all."""
    names, needed = {name for node in nodes for name in roots_used(node)}, list[str]()
    for helper in reversed(helpers):
        if helper.name in names:
            needed.insert(0, helper.text)
            names.update(roots_used(ast.parse(helper.text)))
    return needed


def is_private(method: str) -> bool:
    return method.startswith("_") and not method.endswith("__")


class ClassSolutions(Solutions):
    def written(
        self, answer: Answer | None, inside: Callable[[str, str], str], words: str = ""
    ) -> str:
        """`inside(name, body)` gives each method's body as it is to stand."""
        *helpers, main = self.pieces(answer)
        node = ast.parse(main.text).body[0]
        if not isinstance(node, ast.ClassDef):
            raise Problem(f"{main.place}: an answer to {self.exercise.name} must be a class.")

        def with_helpers(method: ast.FunctionDef) -> str:
            own = [indented(text) + "\n" for text in helpers_behind(method.body, helpers)]
            return inside(method.name, "\n".join([*own, body(method, main.text)]))

        methods = [member for member in node.body if isinstance(member, ast.FunctionDef)]
        outside: list[ast.AST] = [*node.decorator_list, *node.bases]
        outside += [member for member in node.body if member not in methods]
        outside += [part for m in methods for part in (*m.decorator_list, m.args)]
        text = rewritten_class(main.text, with_helpers, words)
        text = re.sub(rf"(?<![\w.]){main.name}\b", self.exercise.name, text)
        return "\n\n\n".join([*helpers_behind(outside, helpers), text])

    def source(self, answer: Answer | None = None) -> str:
        return self.written(answer, lambda method, text: text)

    def cell(self, unsolved: Callable[[str, str], str]) -> str:
        """With docstrings, and with each method that is not provided as `unsolved` gives it."""
        module = self.library.module(self.pieces(None)[-1].place.file)
        members = ast.walk(module.bindings[self.exercise.name][-1])
        tasks = {m.name: ast.get_docstring(m) for m in members if isinstance(m, ast.FunctionDef)}

        def inside(method: str, text: str) -> str:
            text = text if method in self.exercise.provided else unsolved(method, text)
            words = indented(as_docstring(tasks[method] or ""))
            return text and "\n".join(filter(None, [words, text]))

        return self.written(None, inside, self.task())

    def stub(self) -> str:
        """Private methods are the reference's own affair."""
        stub = self.cell(lambda method, text: "" if is_private(method) else indented(UNSOLVED))
        if "# YOUR CODE HERE" not in stub:
            raise Problem(f"{self.exercise.place}: it leaves no method for students to write.")
        for method in filter(is_private, re.findall(r"def (\w+)\(", self.source())):
            if f".{method}(" in stub and f"def {method}(" not in stub:
                raise Problem(f"{self.exercise.place}: a provided method needs {method} provided.")
        return stub

    def solution_cell(self) -> str:
        return self.cell(lambda method, text: "\n".join([indented(BEGIN), text, indented(END)]))

    def secret(self) -> str:
        return self.written(None, lambda m, text: "" if m in self.exercise.provided else text)
