"""Commands that take in work and grade it."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from propgrade.cli.shared import (
    Id,
    Ids,
    Jobs,
    Student,
    here,
)

app = typer.Typer()


@app.command()
def collect(
    assignment: Id,
    source: Annotated[str, Argument(metavar="ZIP_DIR_OR_URL")],
    sheet: Annotated[Path | None, Option(help="Moodle's worksheet, for times and teams.")] = None,
    student: Student = None,
    force: Annotated[bool, Option("--force", help="Take it, whatever is there now.")] = False,
) -> None:
    """Turn an LMS download, or an assignment's address in Canvas, into submitted/."""
    from propgrade.commands.collect import collect

    collect(here(or_classic=True), assignment, source, sheet, student, force)


@app.command()
def grade(
    ids: Ids = None,
    jobs: Jobs = None,
    student: Student = None,
    force: Annotated[bool, Option("--force", help="Also what has not changed.")] = False,
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="A Dask scheduler.")] = None,
    unconfined: Annotated[
        bool,
        Option("--unconfined", envvar="PROPGRADE_UNCONFINED", help="For trusted code only."),
    ] = False,
) -> None:
    """Grade what is new in submitted/, and write the feedback."""
    from propgrade.commands.grade import grade

    grade(
        here(or_classic=True),
        ids,
        student=student,
        force=force,
        jobs=jobs,
        scheduler=scheduler,
        confinement="none" if unconfined else "landlock",
    )


@app.command()
def show(
    assignment: Id,
    student: Annotated[str, Argument(metavar="STUDENT")],
    inputs: Annotated[bool, Option("--inputs", help="List every case that was tried.")] = False,
    as_json: Annotated[bool, Option("--json", help="Print the report as JSON.")] = False,
) -> None:
    """Show one student's verdicts, with the inputs behind them."""
    from propgrade.commands.show import show

    show(here(or_classic=True), assignment, student, inputs, as_json)
