"""The other files that a student handed in, in a form that staff can safely open.

A file is known by a key, so a name that the student chose is never part of an address or a path.
"""

import html
import posixpath
import re
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple
from urllib.parse import unquote

from propgrade.model.files import digest
from propgrade.model.submission.notebook import Cell
from propgrade.model.submission.outputs import picture_type
from propgrade.pages.cells import Formatter

TEXT, UNKNOWN = "text/plain; charset=utf-8", "application/octet-stream"
# What a browser may show of a file. None of these can run a script as the site that serves it.
SAFE_TYPES = {
    "pdf": "application/pdf",
    "png": "image/png",
    "gif": "image/gif",
    "webp": "image/webp",
    **dict.fromkeys(["jpg", "jpeg"], "image/jpeg"),
    **dict.fromkeys(["txt", "md", "py", "csv", "tex", "log"], TEXT),
}
LINK = re.compile(r'<a href="([^"]*)"')  # as the cleaner writes one
WEB = ("http:", "https:", "mailto:", "#")


class Attachment(NamedTuple):
    name: str  # as the student wrote it
    key: str  # it changes with the work
    content: bytes | None = None  # of one that is inside a notebook; the rest are in submitted/

    @property
    def ending(self) -> str:
        found = re.search(r"\.([A-Za-z0-9]{1,8})\Z", self.name)
        return found[1].lower() if found else "bin"

    @property
    def safe_ending(self) -> str:
        return {TEXT: "txt", UNKNOWN: "bin"}.get(self.media_type, self.ending)

    @property
    def media_type(self) -> str:
        """Any other file is only to be downloaded."""
        return SAFE_TYPES.get(self.ending, UNKNOWN)


def inside(cell: Cell) -> list[Attachment]:
    """Less its pictures, which the cell shows."""
    return [
        Attachment(name.removeprefix("attachment:"), digest(content), content)
        for name, content in cell.attachments.items()
        if content and not picture_type(content)
    ]


def attachments_of(
    files: Iterable[str], notebooks: Mapping[str, list[Cell]], work: str
) -> list[Attachment]:
    """The named files, and those inside the notebooks. `work` is the submission's digest."""
    cells = [cell for cells in notebooks.values() for cell in cells]
    embedded = {each.key: each for cell in cells for each in inside(cell)}
    return [*(Attachment(name, digest(work, name)) for name in files), *embedded.values()]


def content_of(attachment: Attachment, files: Mapping[str, bytes]) -> bytes | None:
    return attachment.content or files.get(attachment.name)


class LinkingFormatter(Formatter):
    """Points each link to an attached file at the place where it opens."""

    def __init__(
        self,
        attachments: list[Attachment],
        address: Callable[[Attachment], str],
        cells: Iterable[Cell] = (),
    ) -> None:
        super().__init__(cells)
        self.attachments, self.address = attachments, address

    def text(self, cell: Cell) -> str:
        return LINK.sub(lambda link: self.relinked(link, cell), super().text(cell))

    def relinked(self, link: re.Match[str], cell: Cell) -> str:
        if link[1].lower().startswith(WEB):
            return link[0]
        if found := self.named(unquote(html.unescape(link[1])), cell):
            return f"<a {self.attributes(found)}"
        return '<a title="This link leads to no file that was handed in."'

    def named(self, written: str, cell: Cell) -> Attachment | None:
        """Folders are often lost on the way, so a file's own name is enough if it is unique."""
        path = posixpath.normpath(written.removeprefix("attachment:").replace("\\", "/"))
        own_name = posixpath.basename(path.partition("#")[0])
        exact = [each for each in [*inside(cell), *self.attachments] if each.name == path]
        alike = [each for each in self.attachments if posixpath.basename(each.name) == own_name]
        return next(iter(exact), alike[0] if len(alike) == 1 else None)

    def attributes(self, attachment: Attachment) -> str:
        """Of a link that opens it."""
        address = html.escape(self.address(attachment))
        if attachment.media_type == UNKNOWN:
            return f'href="{address}" download="{attachment.key[:8]}.{attachment.ending}"'
        return f'href="{address}" target="_blank"'
