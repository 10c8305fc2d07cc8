"""A notebook's text and outputs as inert HTML."""

import html
from collections.abc import Iterable

from propgrade.model.submission.notebook import Cell
from propgrade.model.submission.outputs import Output
from propgrade.pages.formulas import set_formulas_aside
from propgrade.pages.macros import defines_macros
from propgrade.pages.markdown import MAX_LENGTH, Markup, picture_address, safe_html

MAX_FORMATTED = 300_000  # characters of Markdown per notebook; the rest is shown as typed
LEAST_CHARGE = 100  # of those, for a cell however short
MAX_DEFINITIONS = 5000  # characters of the formulas that define macros


class Formatter:
    """Formats one notebook's cells, in time that has a bound.

    As in Jupyter, a macro holds in later cells. To show cells out of order, give them all here.
    """

    def __init__(self, cells: Iterable[Cell] = ()) -> None:
        self.room = MAX_FORMATTED
        self.definitions: tuple[str, ...] = ()
        self.room_to_define = MAX_DEFINITIONS
        for cell in cells:
            if cell.kind == "markdown":
                self.learn_macros(cell.source)

    def learn_macros(self, source: str) -> None:
        if defines_macros(source) and self.markup(source) == "markdown":
            for formula in set_formulas_aside(source[:MAX_LENGTH])[1].values():
                is_new = defines_macros(formula.latex) and formula.latex not in self.definitions
                if is_new and len(formula.latex) <= self.room_to_define:
                    self.room_to_define -= len(formula.latex)
                    self.definitions += (formula.latex,)

    def markup(self, source: str) -> Markup:
        return "markdown" if self.affords(min(len(source), MAX_LENGTH)) else "plain"

    def affords(self, characters: int) -> bool:
        self.room -= max(characters, LEAST_CHARGE)
        return self.room > 0

    def text(self, cell: Cell) -> str:
        if cell.kind != "markdown":
            return safe_html(cell.source, cell.attachments, "plain")
        shown = safe_html(cell.source, cell.attachments, self.markup(cell.source), self.definitions)
        self.learn_macros(cell.source)
        return shown

    def output(self, output: Output) -> str:
        if output.kind == "picture":
            return f'<img alt="A figure from the notebook" src="{picture_address(output.picture)}">'
        if output.kind == "markdown":
            return safe_html(output.text, {}, self.markup(output.text), self.definitions)
        if output.kind == "html":  # the time goes on its tags and its formulas
            may_have_formulas = len(output.text) <= MAX_LENGTH and {*output.text} & {*"$\\"}
            cost = len(output.text) if may_have_formulas else 2 * output.text.count("<")
            markup: Markup = "html" if self.affords(cost) else "plain"
            return safe_html(output.text, {}, markup, self.definitions)
        style = ' class="error"' if output.kind == "error" else ""
        return f"<pre{style}>{html.escape(output.text)}</pre>"
