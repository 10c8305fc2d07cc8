"""An exercise as notebook source: its stub, its model solution, its mistakes and variations."""

import ast
import copy
import inspect
import re
import textwrap
from pathlib import Path

from propgrade.author.exercise import Answer, Exercise
from propgrade.author.loading import PACKAGES
from propgrade.build.sources import Library, Piece, check_flattens
from propgrade.errors import Problem


def header(function: ast.FunctionDef) -> str:
    """The `def` line, without annotations."""
    arguments = copy.deepcopy(function.args)
    for node in ast.walk(arguments):
        if isinstance(node, ast.arg):
            node.annotation = None
    return f"def {function.name}({ast.unparse(arguments)}):"


def bare(piece: Piece, keep_decorators: bool) -> str:
    """A function without annotations or docstring. Its body keeps its layout and comments."""
    function = ast.parse(piece.text).body[0]
    if not isinstance(function, ast.FunctionDef):
        return piece.text
    lines, first = piece.text.split("\n"), function.body[0]
    start = first.end_lineno if ast.get_docstring(function) else first.lineno - 1
    body = "\n".join(lines[start:]).strip("\n")
    if first.lineno == function.lineno:
        body = textwrap.indent("\n".join(map(ast.unparse, function.body)), "    ")
    kept = [d for d in function.decorator_list if keep_decorators and "cache" in ast.unparse(d)]
    return "\n".join([*(f"@{ast.unparse(d)}" for d in kept), header(function), body])


class Solutions:
    """Each source is one function with its helpers inside, so that any mix can share a notebook."""

    def __init__(self, root: Path, exercise: Exercise, others: list[str]) -> None:
        self.library = Library(root, PACKAGES)
        self.exercise = exercise
        self.others = [name for name in others if name != exercise.name]

    def source(self, answer: Answer | None = None) -> str:
        """The reference, or a mistake or variation."""
        function = answer.function if answer and answer.function else self.exercise.reference
        start = [(Path(function.__code__.co_filename), function.__name__)]
        edits = answer.edits if answer else {}
        if answer and not edits and not answer.function:
            raise Problem(f"{answer.place}: {answer.name!r} needs edits, or a function below it.")
        found = dict.fromkeys(edits, 0)

        def rewrite(piece: Piece) -> str:
            original = text = bare(piece, keep_decorators=piece.name != function.__name__)
            for old, new in edits.items():
                found[old] += original.count(old)
                text = text.replace(old, new) if old in original else text
            return text

        try:
            pieces = self.library.gather(start, rewrite, provided=["np", *self.others])
        except SyntaxError as error:
            place = answer.place if answer else self.exercise.place
            raise Problem(f"{place}: the edited source is not Python: {error}") from None
        for old, count in found.items():
            if answer and count != 1:
                raise Problem(
                    f"{answer.place}: {old!r} is in the solution {count} times, not once."
                )
        check_flattens(pieces, [*PACKAGES, "propgrade"], f"an answer to {self.exercise.name}")
        *helpers, main = pieces
        top, _, body = main.text.partition("\n")
        inner = [textwrap.indent(helper.text, "    ") + "\n" for helper in helpers]
        text = "\n".join([top, *inner, body])
        return re.sub(rf"(?<![\w.]){function.__name__}(?=\()", self.exercise.name, text)

    def opening(self) -> str:
        """The signature and docstring that the stub and the solution cell share."""
        exercise = self.exercise
        words = inspect.getdoc(exercise.reference)
        if not words:
            raise Problem(f"{exercise.place}: {exercise.name} needs a docstring: it is the task.")
        if exercise.forbid:
            rule = f"Rule: solve this without {' and without '.join(exercise.forbid)}."
            words += "\n\n" + textwrap.fill(rule, 92)
        words = words.replace("\\", "\\\\").replace('"""', '\\"\\"\\"')
        docstring = textwrap.indent(f'"""{words}\n"""', "    ")
        return self.source().partition("\n")[0] + "\n" + docstring

    def stub(self) -> str:
        return f"{self.opening()}\n    # YOUR CODE HERE\n    raise NotImplementedError()"

    def solution_cell(self) -> str:
        body = self.source().partition("\n")[2]
        return f"{self.opening()}\n    ### BEGIN SOLUTION\n{body}\n    ### END SOLUTION"
