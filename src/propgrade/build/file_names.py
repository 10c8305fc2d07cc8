"""Where a lesson may name a file: in the strings of its code, and the links of its text."""

import ast
import posixpath
import re
from collections.abc import Iterator

from propgrade.kit.syntax import plain_statements

CODE_OR_MATHS = re.compile(
    r"```.*?```|`[^`\n]*`|<!--.*?-->|\$\$.*?\$\$|\$[^$\n]*\$|\\begin\{.*?\\end\{|\\\(.*?\\\)", re.S
)
LINK = re.compile(
    r"""\]\(\s*(?:<([^<>\n]+)>|((?:[^\s()]|\([^\s()]*\))+))|^\[[^]^\n]+\]:\s*(\S+)"""
    r"""|<\w[^<>]*\b(?:src|href)=["']([^"']+)""",
    re.M,
)


def strings_in(source: str) -> Iterator[str]:
    for node in (node for top in plain_statements(source) for node in ast.walk(top)):
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            yield node.value


def is_inside(name: str) -> bool:
    return not posixpath.normpath(name).startswith(("/", "."))


def links_in(text: str) -> Iterator[str]:
    """Those that lead to a file, and not to the web or to a heading."""
    for groups in LINK.findall(CODE_OR_MATHS.sub(" ", text)):
        link = "".join(groups)
        if not re.match(r"#|//|(?!file:|attachment:)[a-z][\w+-]+:", link, re.I):
            yield link
