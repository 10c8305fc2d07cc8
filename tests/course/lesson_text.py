"""A lesson's words beside its results, so that a test can hold each stated number to account."""

import contextlib
import importlib
import io
import re
from types import SimpleNamespace

import jupytext
import matplotlib.pyplot as plt
import numpy as np

from propgrade.author import Exercise, Question
from propgrade.author.exercise import declared_in
from propgrade.build.lesson import MENTION
from tests.engine.harness import REPOSITORY

# Not part of a name, a subscript or a power: J2, x_1 and e^2 hold no number.
NUMBER = re.compile(r"(?<![\w^{.])-?(?:\d+/\d+|\d+(?:\.\d+)?(?:e[-+]\d+)?)")
NO_QUANTITY = re.compile(r"(?<!\.)\b19\d\d\b|Example 8\.2|\*\*Sources?\.\*\*.*", re.DOTALL)


def plain(text):
    """On one line, without dollars, typographic minus signs, or commas within numbers."""
    text = re.sub(r"(?<=\d),(?=\d{3}\b)", "", text.replace("$", "").replace("−", "-"))
    return " ".join(text.split())


def rounds_to(value, stated):
    """Whether the value is the stated number, to as many places as are stated."""
    if "/" in stated:
        top, bottom = map(int, stated.split("/"))
        return np.isclose(value, top / bottom)
    return abs(value - float(stated)) <= 0.5001 * 10.0 ** -len(stated.partition(".")[2])


class Lesson:
    """Runs a lesson's cells with the reference solutions. Its text includes the model answers."""

    def __init__(self, name):
        graders = vars(importlib.import_module(f"graders.{name}"))
        cells = jupytext.read(REPOSITORY / "assignments" / f"{name}.md", fmt="md").cells
        self.questions = declared_in(graders, Question)
        words = [cell.source for cell in cells if cell.cell_type != "code"]
        words += [" ".join([q.answer, *q.rubric]) for q in self.questions.values()]
        self.text = " ".join(plain(NO_QUANTITY.sub("", part)) for part in words)
        self.checked = set()

        self.results = {}
        reference = importlib.import_module(f"reference.{name}")
        names = {n: getattr(reference, n, None) for n in declared_in(graders, Exercise)}
        for cell in cells:
            if cell.cell_type == "code" and not MENTION.fullmatch(cell.source):
                with (
                    contextlib.redirect_stdout(io.StringIO()) as output,
                    contextlib.chdir(REPOSITORY / "assignments"),
                ):
                    exec(cell.source.replace("with when_ready():", "if True:"), names)
                printed = [float(number) for number in NUMBER.findall(output.getvalue())]
                self.results[cell.source] = SimpleNamespace(**names, printed=printed)
                plt.close("all")

    def after(self, code):
        """The notebook's names after the one cell that holds this code, and the numbers printed."""
        (result,) = (result for source, result in self.results.items() if code in source)
        return result

    def says(self, words, *values):
        """These words stand once in the text, and the next numbers after them are these values."""
        assert self.text.count(words) == 1, f"{words!r} is there {self.text.count(words)} times"
        start = self.text.index(words)
        end = start + len(words)
        for value in np.concatenate([[], *map(np.ravel, values)]):
            stated = NUMBER.search(self.text, end)
            assert rounds_to(value, stated[0]), f"After {words!r}, {stated[0]} should be {value}"
            end = stated.end()
        self.checked.update(range(start, end))

    def unchecked(self):
        """Each number of two digits or more that `says` has not reached, in its context."""
        return [
            self.text[max(0, number.start() - 40) : number.end()]
            for number in NUMBER.finditer(self.text)
            if len(number[0].lstrip("-")) > 1 and number.start() not in self.checked
        ]
