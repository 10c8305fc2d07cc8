"""Markdown as inert HTML, with its mathematics as MathML so that no script is needed."""

import base64
import contextlib
import html
import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Literal
from urllib.parse import unquote

import mistune
import nh3

from propgrade.model.submission.outputs import file_in, picture_type
from propgrade.pages.formulas import PLACEHOLDER, Formula, set_formulas_aside
from propgrade.pages.latex import macros_after, mathml
from propgrade.pages.macros import Expander

MAX_LENGTH = 20_000  # longer text is shown unformatted: some markup takes quadratic time
MAX_SHOWN = 200_000
CLEANER = nh3.Cleaner(
    attributes={
        "a": {"href"},
        "img": {"src", "alt", "width"},
        "ol": {"start"},
        **{cell: {"colspan", "rowspan", "style"} for cell in ("td", "th")},
    },
    filter_style_properties={"text-align"},
    url_schemes={"http", "https", "mailto", "attachment"},
)
KNOWN_TAGS = nh3.ALLOWED_TAGS | {"font", "big", "label", "section"}
INLINE_PICTURE = re.compile(r"data:image/[\w+]+;base64,([A-Za-z0-9+/=]+)")
TAG = re.compile(r'(<(?:[^>"]|"[^"]*")*+>)')  # as the cleaner writes them
CODE_DEPTH = {"<code>": 1, "<pre>": 1, "</code>": -1, "</pre>": -1}
Markup = Literal["markdown", "html", "plain"]


class Renderer(mistune.HTMLRenderer):
    def inline_html(self, html: str) -> str:
        """In "a<b and c>d" or "<my guess>", a browser would see a tag and drop the words."""
        tag = re.match(r"</?(\w+)", html)
        if not tag or "=" in html:
            return html
        is_meant = tag[1].lower() in KNOWN_TAGS and not html[tag.end() :].strip(" />")
        return html if is_meant else mistune.escape(html)


TO_HTML = mistune.create_markdown(
    renderer=Renderer(escape=False, allow_harmful_protocols=True),
    plugins=["table", "strikethrough", "url"],
)


@lru_cache(maxsize=512)
def cleaned(source: str, markup: Markup, definitions: tuple[str, ...]) -> str:
    if markup == "html" and len(source) > MAX_LENGTH:
        return CLEANER.clean(source)
    if markup != "plain" and len(source) <= MAX_LENGTH:
        text, formulas = set_formulas_aside(source)
        if markup == "html":
            for formula in formulas.values():
                formula.latex = html.unescape(formula.latex)
        expander = Expander(macros_after(definitions), allowance=1000 + 5 * len(source))
        with contextlib.suppress(RecursionError):
            body = CLEANER.clean(text if markup == "html" else str(TO_HTML(text)))
            return with_formulas(body, formulas, expander)
    return f"<pre>{html.escape(source)}</pre>"


def with_formulas(body: str, formulas: dict[str, Formula], expander: Expander) -> str:
    """Puts each back: typeset in running text, and as it was typed in code or inside a tag."""

    def as_typed(placeholder: re.Match[str]) -> str:
        return html.escape(formulas.pop(placeholder[0], Formula("")).typed)

    def typeset(placeholder: re.Match[str]) -> str:
        formula = formulas.pop(placeholder[0], Formula(""))
        return mathml(formula, expander) if formula.latex else formula.typed.lstrip("\\")

    parts, in_code = [], 0
    for part in TAG.split(body):
        in_code += CODE_DEPTH.get(part, 0)
        parts.append(PLACEHOLDER.sub(as_typed if in_code or part[:1] == "<" else typeset, part))
    return "".join(parts)


def picture_address(picture: bytes) -> str:
    """For an `img`, where even an SVG can run no script and load nothing."""
    return f"data:{picture_type(picture)};base64,{base64.b64encode(picture).decode()}"


def safe_html(
    source: str, attachments: Mapping[str, bytes], markup: Markup, definitions: tuple[str, ...] = ()
) -> str:
    """One line of HTML, which nbgrader's formgrader passes on as it is. Pictures are embedded.

    `definitions` are formulas from elsewhere in the notebook, whose macros hold here too.
    """
    pictures = dict(attachments)

    def set_aside(match: re.Match[str]) -> str:
        pictures[name := f"attachment:inline-{len(pictures)}"] = file_in({"": match[1]})
        return name

    def embed(match: re.Match[str]) -> str:
        picture = pictures.pop(unquote(html.unescape(match[2])), b"")
        return f'{match[1]} src="{picture_address(picture)}"' if picture_type(picture) else match[1]

    body = cleaned(INLINE_PICTURE.sub(set_aside, source)[:MAX_SHOWN], markup, definitions)
    body = re.sub(r'(<img(?: (?:alt|width)="[^"<]*")*) src="([^"<]*)"', embed, body)
    body = re.sub(r"\r\n?|\n", "&#10;", body).replace("$", "&#36;")
    return f'<div class="tex2jax_ignore prose">{body}</div>'
