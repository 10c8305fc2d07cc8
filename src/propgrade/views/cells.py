"""A notebook's text and outputs as inert HTML."""

import html

from propgrade.submission.notebook import Cell
from propgrade.submission.outputs import Output
from propgrade.views.markdown import MAX_LENGTH, Markup, picture_address, safe_html

MAX_FORMATTED = 300_000  # characters of Markdown per notebook; the rest is shown as typed


class Formatter:
    """Formats one notebook's cells, in time that has a bound."""

    def __init__(self) -> None:
        self.room = MAX_FORMATTED

    def markup(self, source: str) -> Markup:
        self.room -= min(len(source), MAX_LENGTH)
        return "markdown" if self.room > 0 else "plain"

    def text(self, cell: Cell) -> str:
        markup = self.markup(cell.source) if cell.kind == "markdown" else "plain"
        return safe_html(cell.source, cell.attachments, markup)

    def output(self, output: Output) -> str:
        if output.kind == "picture":
            return f'<img alt="A figure from the notebook" src="{picture_address(output.picture)}">'
        if output.kind == "markdown":
            return safe_html(output.text, {}, self.markup(output.text))
        if output.kind == "html":
            return safe_html(output.text, {}, "html")
        style = ' class="error"' if output.kind == "error" else ""
        return f"<pre{style}>{html.escape(output.text)}</pre>"
