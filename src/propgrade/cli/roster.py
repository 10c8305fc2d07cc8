"""Commands that say who is in the course."""

from typing import Annotated

import typer
from typer import Argument

from propgrade.cli.shared import Students, here

app = typer.Typer()


@app.command()
def roster() -> None:
    """List the course's students."""
    from propgrade.commands.roster import list_roster

    list_roster(here(or_classic=True))


@app.command()
def drop(students: Students) -> None:
    """Leave students out of grading, exports and reports. Nothing is deleted."""
    from propgrade.commands.roster import set_dropped

    set_dropped(here(or_classic=True), students, True)


@app.command()
def restore(students: Students) -> None:
    """Bring dropped students back."""
    from propgrade.commands.roster import set_dropped

    set_dropped(here(or_classic=True), students, False)


@app.command()
def merge(
    old: Annotated[str, Argument(metavar="OLD")], new: Annotated[str, Argument(metavar="NEW")]
) -> None:
    """Say that two ids are one person, who keeps the second."""
    from propgrade.commands.roster import merge

    merge(here(or_classic=True), old, new)
