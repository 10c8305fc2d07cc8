"""A class that students write. A law holds proxies of its objects."""

import ast
import inspect
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from propgrade.author.exercise import Exercise, KnownAnswer, each_changed
from propgrade.author.forms import derived_form, named, parameters_of
from propgrade.author.markers import BEGIN, END, has_markers, with_regions
from propgrade.author.rewriting import (
    UNSOLVED,
    as_docstring,
    body,
    helpers_behind,
    indented,
    rewritten_class,
    skeleton_of,
    task_of,
    with_helpers_inside,
)
from propgrade.author.sources import Piece
from propgrade.kit.forms import ClassForm, Form
from propgrade.kit.objects import ObjectNumber
from propgrade.kit.subjects import Call, Invoke
from propgrade.model.errors import Problem


def is_private(method: str) -> bool:
    return method.startswith("_") and not method.endswith("__")


def body_of(pieces: list[Piece]) -> str:
    return with_helpers_inside(pieces).partition("\n")[2]


class ClassExercise(Exercise):
    """As source, each method holds the helpers that it needs."""

    keeps_state = True
    form: ClassForm

    def form_of(self, reference: Any, returns: str | Mapping[str, str], may_be_none: bool) -> Form:
        if returns and not isinstance(returns, Mapping):
            raise ValueError("for a class, `returns` is a dict of its members' forms")
        declared = dict(returns or {})
        members = {"": Form(parameters_of(reference), "result: instance")}
        for name, method in inspect.getmembers(reference, inspect.isroutine):
            if name != "__init__" and (inspect.isfunction(method) or inspect.ismethod(method)):
                takes_self = inspect.isfunction(inspect.getattr_static(reference, name))
                result = named(declared.pop(name, ""))
                members[name] = Form(parameters_of(method, takes_self), result, "object" in result)
        methods = [name for name in members if name]
        members |= {name: Form("", named(attribute, name)) for name, attribute in declared.items()}
        return ClassForm(methods=methods, members=members)

    def derive_form(self, calls: Sequence[Call]) -> Form:
        by_member, members = defaultdict(list), dict(self.form.members)
        for call in calls:
            by_member[call.member].append(call)
        for member, own in sorted(by_member.items()):
            field = "result" if member in self.form.methods else member
            method = getattr(self.reference, member, None)
            members[member] = derived_form(self.form.of_member(member), method, own, field)
        return replace(self.form, members=members)

    def written(
        self, answer: KnownAnswer | None, inside: Callable[[list[Piece]], str], words: str = ""
    ) -> str:
        """`inside` gets a method after its helpers, and gives its body as it is to stand."""
        *helpers, main = self.pieces(answer)
        node = ast.parse(main.text).body[0]
        if not isinstance(node, ast.ClassDef):
            raise Problem(f"{main.place}: an answer to {self.name} must be a class.")

        def new_body(method: ast.FunctionDef) -> str:
            own = Piece(method.name, f"def {method.name}():\n{body(method, main.text)}", main.place)
            return inside([*helpers_behind(method.body, helpers), own])

        methods = [member for member in node.body if isinstance(member, ast.FunctionDef)]
        outside: list[ast.AST] = [*node.decorator_list, *node.bases]
        outside += [member for member in node.body if member not in methods]
        outside += [part for m in methods for part in (*m.decorator_list, m.args)]
        text = rewritten_class(main.text, new_body, words)
        text = re.sub(rf"(?<![\w.]){main.name}\b", self.name, text)
        return "\n\n\n".join([*(helper.text for helper in helpers_behind(outside, helpers)), text])

    def source(self, answer: KnownAnswer | None = None) -> str:
        return self.written(answer, body_of)

    def cell(self, inside: Callable[[list[Piece]], str]) -> str:
        """As `written`, with docstrings."""
        module = self.course.module(self.pieces(None)[-1].place.file)
        members = ast.walk(module.bindings[self.name][-1])
        tasks = {m.name: ast.get_docstring(m) for m in members if isinstance(m, ast.FunctionDef)}

        def with_docstring(pieces: list[Piece]) -> str:
            text, words = inside(pieces), indented(as_docstring(tasks[pieces[-1].name] or ""))
            return text and "\n".join(filter(None, [words, text]))

        return self.written(None, with_docstring, task_of(self.reference, self.forbid, self.place))

    def unsolved(self, pieces: list[Piece]) -> str:
        """Private methods are the reference's own affair."""
        method = pieces[-1]
        if method.name in self.provided or has_markers(method.text):
            return body_of(skeleton_of(pieces))
        return "" if is_private(method.name) else indented(UNSOLVED)

    def solved(self, pieces: list[Piece]) -> str:
        method = pieces[-1]
        if method.name in self.provided or has_markers(method.text):
            return body_of([replace(piece, text=with_regions(piece.text)) for piece in pieces])
        return "\n".join([indented(BEGIN), body_of(pieces), indented(END)])

    def stub(self) -> str:
        stub = self.cell(self.unsolved)
        if "# YOUR CODE HERE" not in stub:
            raise Problem(f"{self.place}: it leaves no method for students to write.")
        for method in filter(is_private, re.findall(r"def (\w+)\(", self.source())):
            if f".{method}(" in stub and f"def {method}(" not in stub:
                raise Problem(f"{self.place}: a provided method needs {method} provided.")
        return stub

    def solution_cell(self) -> str:
        return self.cell(self.solved)

    def stand_in_command(self, call_model: Callable[..., Any]) -> tuple[Any, ...]:
        return "define_class", self.name, self.form.methods, call_model

    def idle_answers(self, first_results: Mapping[str, Any]) -> Iterator[tuple[str, Invoke]]:
        """Their objects are made and returned as the reference's are, but hold nothing of use."""

        def filled_with(value: int) -> Callable[[Any], Any]:
            return lambda part: np.full_like(part, value) if np.ndim(part) else type(part)(value)

        for value in 0, 1:
            yield f"a class that gives all {value}s", self.distorted(filled_with(value))

    def with_parts_changed(self, result: Any, change: Callable[[Any], Any]) -> Any:
        if isinstance(result, ObjectNumber | None):
            return result
        return each_changed(result, change) if isinstance(result, tuple) else change(result)
