"""The files that come with a notebook, as a marker needs them."""

import posixpath
import re
from collections.abc import Iterable, Mapping
from urllib.parse import unquote

from propgrade.model.submission.notebook import Cell
from propgrade.model.submission.outputs import MAX_BYTES, Output, picture_type

ADDRESS = re.compile(r"""\]\(\s*<([^<>\n]{1,300})>|(?:\]\(|\]:|src=["']?)\s*([^\s"'<>]{1,300})""")


def show_pictures(cells: list[Cell], files: Mapping[str, bytes], own: Iterable[str]) -> None:
    """Gives each cell the picture files that it names. The student's others go at the end."""
    pictures = {name: content for name, content in files.items() if picture_type(content)}
    unnamed, room = pictures.keys() & own, MAX_BYTES
    for cell in (cell for cell in cells if pictures and cell.kind == "markdown"):
        for match in ADDRESS.finditer(cell.source):
            written = unquote(match[1] or match[2])
            for address in written, written.rpartition(")")[0]:
                name = posixpath.normpath(address.replace("\\", "/"))
                if name in pictures and (room := room - len(pictures[name])) > 0:
                    cell.attachments[address] = pictures[name]
                    unnamed.discard(name)
    for name in sorted(unnamed):
        if (room := room - len(pictures[name])) > 0:
            caption = f"# {' '.join(name.split())}, a picture that was handed in"
            cells.append(Cell("code", caption, outputs=[Output("picture", picture=pictures[name])]))
