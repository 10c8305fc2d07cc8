"""Markdown as inert HTML, with its mathematics as MathML so that no script is needed."""

import html
import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any
from urllib.parse import unquote

import mistune
import nh3
from latex2mathml.converter import convert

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
INLINE_PICTURE = re.compile(r"data:image/(?:png|jpe?g|gif);base64,([A-Za-z0-9+/=]+)")
PICTURE_TYPES = {"iVBOR": "png", "/9j/": "jpeg", "R0lGOD": "gif"}  # how each starts, in base64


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
def cleaned(source: str, formatted: bool) -> str:
    try:
        if formatted and len(source) <= MAX_LENGTH:
            return CLEANER.clean(str(TO_HTML(source)))
    except RecursionError:
        pass
    return f"<pre>{html.escape(source)}</pre>"


def safe_html(source: str, attachments: Mapping[str, str], formatted: bool = True) -> str:
    """One line of HTML, which nbgrader's formgrader passes on as it is. Pictures are embedded."""
    pictures = dict(attachments)

    def set_aside(match: re.Match[str]) -> str:
        pictures[name := f"attachment:inline-{len(pictures)}"] = match[1]
        return name

    def embed(match: re.Match[str]) -> str:
        data = pictures.pop(unquote(html.unescape(match[2])), "").replace("\n", "")
        kind = next((k for start, k in PICTURE_TYPES.items() if data.startswith(start)), None)
        return (
            f'{match[1]} src="data:image/{kind};base64,{html.escape(data)}"' if kind else match[1]
        )

    body = cleaned(INLINE_PICTURE.sub(set_aside, source)[:MAX_SHOWN], formatted)
    body = re.sub(r'(<img(?: (?:alt|width)="[^"<]*")*) src="([^"<]*)"', embed, body)
    body = re.sub(r"\r\n?|\n", "&#10;", body).replace("$", "&#36;")
    return f'<div class="tex2jax_ignore">{body}</div>'
