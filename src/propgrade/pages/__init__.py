"""Everything that is shown as HTML. Students' text is escaped or cleaned here, and only here."""

import base64
import re
from collections.abc import Callable
from typing import Any

import jinja2
from markupsafe import Markup, escape

from propgrade.model.numbers import count_of


def number(value: float | None) -> str:
    return "–" if value is None else f"{round(value, 2) + 0.0:g}"


def with_code(words: str) -> str:
    """Plain words, of which those between backticks are shown as code."""
    return Markup(re.sub(r"`([^`\n]+)`", r"<code>\1</code>", str(escape(words))))


TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("propgrade.pages"),
    autoescape=True,
    auto_reload=False,
    trim_blocks=True,
    lstrip_blocks=True,
    undefined=jinja2.StrictUndefined,
)
FILTERS: dict[str, Callable[..., str]] = {
    "number": number,
    "count_of": count_of,
    "with_code": with_code,
    "base64": lambda data: base64.b64encode(data).decode(),
}
TEMPLATES.filters.update(FILTERS)


def render(template: str, **values: Any) -> str:
    return TEMPLATES.get_template(template).render(values)
