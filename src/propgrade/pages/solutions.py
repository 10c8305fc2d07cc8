"""A solved lesson as a page, for reading without Jupyter."""

from collections.abc import Mapping

from propgrade.model.submission.notebook import read_cells
from propgrade.pages import render
from propgrade.pages.cells import Formatter


def solutions_page(title: str, notebook: bytes, beside: Mapping[str, bytes]) -> bytes:
    """The lesson's pictures are among the files `beside` it."""
    cells = read_cells(title, notebook)
    for cell in cells:
        cell.attachments |= {start + name: beside[name] for name in beside for start in ("", "./")}
    return render("solutions.html", title=title, cells=cells, formatter=Formatter(cells)).encode()
