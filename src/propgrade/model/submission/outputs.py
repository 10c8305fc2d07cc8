"""What a cell showed, cut down to the kinds that a page can hold safely."""

import base64
from collections.abc import Iterable
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import replace

MAX_TEXT = 10_000  # characters of plain text in one cell
MAX_MARKUP = 100_000  # characters in one table or other formatted output
MAX_OUTPUTS = 100  # of one cell
MAX_BYTES = 20 * 2**20  # of one notebook
CUT = "\n[output cut]"

Kind = Literal["stdout", "stderr", "error", "text", "markdown", "html", "picture"]
MARKUP: dict[str, Kind] = {
    "text/markdown": "markdown",
    "text/html": "html",
    "text/latex": "markdown",
}
SIGNATURES = {
    "image/png": (0, b"\x89PNG"),
    "image/jpeg": (0, b"\xff\xd8\xff"),
    "image/gif": (0, b"GIF8"),
    "image/webp": (8, b"WEBP"),
    "image/avif": (4, b"ftypavif"),
    "image/bmp": (6, b"\0\0\0\0\x36"),
}


class Output(Struct, omit_defaults=True):
    kind: Kind
    text: str = ""
    picture: bytes = b""
    raised: str = ""  # of an error, the name of the exception's class
    is_for_staff: bool = False  # it comes from a right stand-in, and so may tell an answer


def text_of(value: Any) -> str:
    """A notebook stores text whole, or as a list of lines."""
    lines = value if isinstance(value, list) else [value]
    return "".join(s for s in lines if isinstance(s, str)).encode(errors="replace").decode()


def picture_type(content: bytes) -> str | None:
    """By what the bytes are, whatever they are called."""
    for media_type, (offset, signature) in SIGNATURES.items():
        if content.startswith(signature, offset):
            return media_type
    return "image/svg+xml" if content.lstrip()[:1] == b"<" and b"<svg" in content[:2000] else None


def file_in(formats: Any) -> bytes:
    """The first of the formats of an attachment or a figure, as bytes."""
    content = next(iter(formats.values()), "") if isinstance(formats, dict) else ""
    if isinstance(content, bytes):
        return content
    text = text_of(content)
    try:
        return text.encode() if text.lstrip().startswith("<") else base64.b64decode(text)
    except ValueError:
        return b""


def best_of(formats: Any) -> Output | None:
    """The richest of the forms in which Jupyter offers one output."""
    if not isinstance(formats, dict):
        return None
    picture = file_in({key: value for key, value in formats.items() if str(key)[:6] == "image/"})
    if picture_type(picture):
        return Output("picture", picture=picture)
    for media_type, kind in MARKUP.items():
        if 0 < len(text := text_of(formats.get(media_type))) <= MAX_MARKUP:
            return Output(kind, text)
    return Output("text", text) if (text := text_of(formats.get("text/plain"))) else None


class Room:
    """The space that is left for one notebook's outputs."""

    def __init__(self) -> None:
        self.bytes = MAX_BYTES

    def fit(self, outputs: Iterable[Output]) -> list[Output]:
        """As much of one cell's outputs as the limits allow. Its first error is always kept."""
        kept: list[Output] = []
        characters, is_cut = MAX_TEXT, False
        for output in outputs:
            size = len(output.text) + len(output.picture)
            is_plain = output.kind in ("stdout", "stderr", "text")
            if output.kind == "error" and all(earlier.kind != "error" for earlier in kept):
                kept.append(replace(output, text=output.text[:1000]))
            elif len(kept) >= MAX_OUTPUTS or (characters <= 0 if is_plain else size > self.bytes):
                is_cut = True
            else:
                if is_plain:
                    is_cut |= size > characters
                    output = replace(output, text=output.text[:characters])
                    characters -= size
                self.bytes -= len(output.text) + len(output.picture)
                kept.append(output)
        return [*kept, Output("text", CUT.strip())] if is_cut else kept
