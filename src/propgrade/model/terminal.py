"""All printing. Whatever a student wrote or named reaches the terminal only as inert text."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar

from rich import box
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress
from rich.table import Table

T = TypeVar("T")
CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def inert(text: object) -> str:
    return CONTROLS.sub(lambda match: ascii(match[0])[1:-1], str(text))


def console(stderr: bool = False) -> Console:
    plain = Console(stderr=stderr, markup=False, highlight=False, emoji=False)
    if not plain.is_terminal:
        plain.width = 160
    return plain


def say(text: object = "", stderr: bool = False) -> None:
    console(stderr).print(inert(text), soft_wrap=True)


def say_some(heading: str, lines: Sequence[str]) -> None:
    if lines:
        say("\n".join([f"{heading} ({len(lines)}):", *(f"  {line}" for line in lines)]))


def say_table(title: str, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    table = Table(*columns, title=title, title_justify="left", box=box.SIMPLE_HEAD)
    for row in rows:
        table.add_row(*map(inert, row))
    console().print(table)


def with_progress(items: Iterable[T], total: int, words: str) -> Iterator[T]:
    """A bar with the time remaining, where there is a terminal."""
    screen = console(stderr=True)
    columns = [*Progress.get_default_columns(), MofNCompleteColumn()]
    with Progress(*columns, console=screen, transient=True, disable=not screen.is_terminal) as bar:
        yield from bar.track(items, total, description=words)
