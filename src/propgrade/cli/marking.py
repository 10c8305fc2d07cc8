"""Commands by which a person decides a grade."""

from typing import Annotated

import typer
from typer import Argument, Option

from propgrade.cli.shared import Id, Students, here
from propgrade.errors import Problem

app = typer.Typer()


@app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
def mark(context: typer.Context) -> None:
    """Open nbgrader's formgrader. Options go to JupyterLab."""
    from propgrade.commands.mark import mark

    mark(here(or_classic=True), context.args)


@app.command()
def release(assignment: Id, students: Students) -> None:
    """Let held grades go out as they stand."""
    from propgrade.commands.release import release

    release(here(or_classic=True), assignment, students)


@app.command()
def total(
    assignment: Id,
    student: Annotated[str, Argument(metavar="STUDENT")],
    score: Annotated[str | None, Argument(metavar="[SCORE]", help="As it is exported.")] = None,
    reason: Annotated[str, Option(help="Why. The student sees it.")] = "",
    new: Annotated[bool, Option("--new", help="The student is not on the roster yet.")] = False,
    clear: Annotated[bool, Option("--clear", help="Go back to the marks.")] = False,
) -> None:
    """Set a student's grade by hand."""
    from propgrade.commands.total import clear_total, set_total

    if clear == (score is not None):
        raise Problem("Give either a score and --reason, or --clear.")
    if score is None:
        clear_total(here(or_classic=True), assignment, student)
    else:
        set_total(here(or_classic=True), assignment, student, score, reason, new)
