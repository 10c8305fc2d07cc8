"""Commands that hand grades and feedback out."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from propgrade.cli.shared import (
    Id,
    Ids,
    OptionalOutput,
    Output,
    Overwrite,
    Partial,
    Student,
    here,
)
from propgrade.model.errors import Problem

app = typer.Typer()


@app.command()
def feedback(ids: Ids = None, student: Student = None, output: OptionalOutput = None) -> None:
    """Put manual marks on the feedback pages; with -o, zip the pages."""
    from propgrade.commands.feedback import feedback

    feedback(here(or_classic=True), ids, student, output)


@app.command()
def export(
    output: Output,
    ids: Ids = None,
    template: Annotated[Path | None, Option(help="The LMS's grade sheet, to fill in.")] = None,
    column: Annotated[str | None, Option(help="The title of the column to fill in.")] = None,
    partial: Partial = False,
    overwrite: Overwrite = False,
    per_question: Annotated[
        bool, Option("--per-question", help="A row for each mark, with its comments.")
    ] = False,
) -> None:
    """Write the grades as CSV, or into the LMS's own sheet."""
    from propgrade.commands.export import export, export_questions

    if per_question:
        if template or column:
            raise Problem("--per-question writes a CSV of its own, and fills in no sheet.")
        export_questions(here(or_classic=True), ids, output)
        return
    export(here(or_classic=True), ids, output, template, column, partial, overwrite)


@app.command()
def post(
    assignment: Id,
    address: Annotated[str | None, Argument(metavar="[URL]", help="Default: as collected.")] = None,
    partial: Partial = False,
    overwrite: Overwrite = False,
    yes: Annotated[bool, Option("--yes", "-y", help="Do not ask first.")] = False,
) -> None:
    """Post grades and feedback pages to Canvas."""
    from propgrade.commands.post import post

    post(here(or_classic=True), assignment, address, partial, overwrite, yes)


@app.command()
def report(ids: Ids = None, output: Output = Path("report.html")) -> None:
    """Write the class report."""
    from propgrade.commands.report import report

    report(here(or_classic=True), ids, output)
