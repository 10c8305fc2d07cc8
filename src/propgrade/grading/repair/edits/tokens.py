"""Edits of one token, for a definition that does not parse."""

import keyword
import re
from collections.abc import Iterator

from propgrade.grading.repair.source import CERTAIN, Edit, Source
from propgrade.kit.syntax import parse_what_parses, parses
from propgrade.model.slips import Slip

TOKEN = re.compile(r"else +if|\w+|[=<>!*/+-]=|=[<>]|&&|\|\||\S")
MISTYPED = {"=": "==", "=>": ">=", "=<": "<=", "&&": "and", "||": "or", "!": "not ", ";": ":"}
MISTYPED |= {")": "]", "]": ")", "else if": "elif", "elseif": "elif", "else": "elif"}
MOST = 400  # edits that are parsed


def token_edits(source: Source) -> Iterator[Edit]:
    """Those that parse, on the line where Python noticed the error and on the one before."""
    error = parse_what_parses(source.text)[1]
    noticed = min((error and error.lineno) or 1, len(source.lines))
    earlier = [n for n in range(1, noticed) if source.lines[n - 1].strip()][-1:]
    edits = (edit for number in (noticed, *earlier) for edit in on_line(source, number))
    yield from (edit for edit, _ in zip(edits, range(MOST)) if parses(source.edited(edit)))


def on_line(source: Source, number: int) -> Iterator[Edit]:
    line = source.lines[number - 1].partition("#")[0].rstrip()
    indents = {other[: len(other) - len(other.lstrip())] for other in source.lines}
    options = [line + mark for mark in ":)]"]
    options += [indent + line.lstrip() for indent in sorted(indents | {"    "})]
    options += [f"{indent}    {line.lstrip()}" for indent in sorted(indents)]
    for token in reversed(list(TOKEN.finditer(line))):
        before, rest = line[: token.start()], line[token.end() :]
        options += [before + MISTYPED[token[0]] + rest] if token[0] in MISTYPED else []
        options += [before + rest, *(before + mark + token[0] + rest for mark in ")](,*")]
    start, end = source.starts[number - 1], source.starts[number] - 1
    yield from (Edit(CERTAIN, Slip.SYNTAX, number, start, end, text, False) for text in options)
    for word in filter(keyword.iskeyword, dict.fromkeys(TOKEN.findall(line))):
        text = re.sub(rf"\b{word}\b", f"{word}_", source.text)
        yield source.rewrite(text, number, Slip.RESERVED_WORD, CERTAIN)
