"""Markdown as inert HTML, with its mathematics as MathML so that no script is needed."""

import base64
import contextlib
import html
import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, Literal
from urllib.parse import unquote

import mistune
import nh3
from latex2mathml.converter import convert

from propgrade.submission.outputs import file_in, picture_type

MAX_LENGTH = 20_000  # longer text is shown unformatted: some markup takes quadratic time
MAX_SHOWN = 200_000
MATHML = """math mi mn mo ms mspace mtext mrow mfrac msqrt mroot mstyle mpadded mphantom msub msup
    msubsup munder mover munderover mtable mtr mtd menclose"""
MATH_ATTRIBUTES = {"display", "mathvariant", "stretchy", "accent", "fence", "form", "width"}
CLEANER = nh3.Cleaner(
    tags=nh3.ALLOWED_TAGS | set(MATHML.split()),
    attributes={
        **dict.fromkeys(MATHML.split(), MATH_ATTRIBUTES),
        "a": {"href"},
        "img": {"src", "alt", "width"},
    },
    url_schemes={"http", "https", "mailto", "attachment"},
)
INLINE_PICTURE = re.compile(r"data:image/[\w+]+;base64,([A-Za-z0-9+/=]+)")
Markup = Literal["markdown", "html", "plain"]


class Renderer(mistune.HTMLRenderer):
    def inline_math(self, text: str, display: str = "inline") -> str:
        try:
            return convert(text, display=display)
        except Exception:  # each kind of broken LaTeX has its own exception
            return f"<code>{html.escape(text)}</code>"

    def block_math(self, text: str) -> str:
        return self.inline_math(text, "block")


def display_math(md: mistune.Markdown) -> None:
    """`$$…$$` anywhere, as in Jupyter; mistune wants the dollars on lines of their own."""

    def parse(inline: Any, match: re.Match[str], state: Any) -> int:
        state.append_token({"type": "block_math", "raw": match["display_text"]})
        return match.end()

    pattern = r"\$\$(?P<display_text>[^$]+)\$\$"
    md.inline.register("display_math", pattern, parse, before="inline_math")


TO_HTML = mistune.create_markdown(
    renderer=Renderer(escape=False, allow_harmful_protocols=True),
    plugins=["table", "strikethrough", "math", display_math],
)


@lru_cache(maxsize=512)
def cleaned(source: str, markup: Markup) -> str:
    if markup == "html":
        return CLEANER.clean(source)
    if markup == "markdown" and len(source) <= MAX_LENGTH:
        with contextlib.suppress(RecursionError):
            return CLEANER.clean(str(TO_HTML(source)))
    return f"<pre>{html.escape(source)}</pre>"


def picture_address(picture: bytes) -> str:
    """For an `img`, where even an SVG can run no script and load nothing."""
    return f"data:{picture_type(picture)};base64,{base64.b64encode(picture).decode()}"


def safe_html(source: str, attachments: Mapping[str, bytes], markup: Markup) -> str:
    """One line of HTML, which nbgrader's formgrader passes on as it is. Pictures are embedded."""
    pictures = dict(attachments)

    def set_aside(match: re.Match[str]) -> str:
        pictures[name := f"attachment:inline-{len(pictures)}"] = file_in({"": match[1]})
        return name

    def embed(match: re.Match[str]) -> str:
        picture = pictures.pop(unquote(html.unescape(match[2])), b"")
        return f'{match[1]} src="{picture_address(picture)}"' if picture_type(picture) else match[1]

    body = cleaned(INLINE_PICTURE.sub(set_aside, source)[:MAX_SHOWN], markup)
    body = re.sub(r'(<img(?: (?:alt|width)="[^"<]*")*) src="([^"<]*)"', embed, body)
    body = re.sub(r"\r\n?|\n", "&#10;", body).replace("$", "&#36;")
    return f'<div class="tex2jax_ignore">{body}</div>'
