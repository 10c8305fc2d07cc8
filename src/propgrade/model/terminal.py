"""All printing. Whatever a student wrote or named reaches the terminal only as inert text."""

import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar

T = TypeVar("T")
CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def inert(text: object) -> str:
    return CONTROLS.sub(lambda match: ascii(match[0])[1:-1], str(text))


def say(text: object = "", stderr: bool = False) -> None:
    print(inert(text), file=sys.stderr if stderr else sys.stdout, flush=True)


def say_some(heading: str, lines: Sequence[str]) -> None:
    if lines:
        say("\n".join([f"{heading} ({len(lines)}):", *(f"  {line}" for line in lines)]))


def say_table(title: str, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table

    table = Table(*columns, title=title, title_justify="left", box=box.SIMPLE_HEAD)
    for row in rows:
        table.add_row(*map(inert, row))
    width = None if sys.stdout.isatty() else 160
    Console(markup=False, highlight=False, emoji=False, width=width).print(table)


def with_progress(items: Iterable[T], total: int, words: str) -> Iterator[T]:
    """A bar with the time remaining, where there is a terminal."""
    if total < 2 or not sys.stderr.isatty():
        yield from items
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    screen = Console(stderr=True, markup=False, highlight=False, emoji=False)
    columns = [*Progress.get_default_columns(), MofNCompleteColumn()]
    with Progress(*columns, console=screen, transient=True) as bar:
        yield from bar.track(items, total, description=words)
